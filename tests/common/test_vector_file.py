import re

import pytest

from curvebench_common.errors import UserError
from curvebench_common.files import vectors
from curvebench_common.files.vectors import read_records

SIZES = {"key": 4, "output": 2}
VALUES = {"key": bytes.fromhex("00a1b2c3"), "output": bytes.fromhex("12e3")}


@pytest.fixture
def read(tmp_path):
    def read(text, sizes=SIZES, encoding="utf-8"):
        path = tmp_path / "my vectors.csv"
        path.write_bytes(text.encode(encoding))
        return {
            row.label: {name: row.data(name, size) for name, size in sizes.items()}
            for row in read_records([path], list(sizes))
        }

    return read


@pytest.mark.parametrize(
    "text",
    [
        "key,output\n00a1b2c3,12e3",
        "\ufeffkey,output\r\n00A1B2C3,12E3\r\n",
        "OUTPUT; Key \n12e3; 00 a1 b2 c3\n",
        "key\toutput\n0x00a1b2c3\t0X12E3\n",
        "key        output\n00a1b2c3   12e3\n",
        "sep=:\nkey:output\n00a1b2c3:12e3\n",
        'key,output\n"{0x00, 0xa1, 0xb2, 0xc3}",\\x12\\xe3\n',
        "key;output\n00:a1:b2:c3;12-e3\n",
        'key,output\n="00a1b2c3",\'12e3\n',
        "key,output\n00a1\u00a0b2c3\u200b,12e3\n",
        'key,output\n"00a1\nb2c3",12e3\n',
        "Keys, and their output,,\n,,\n,key,output\n\n,00a1b2c3,12e3\n,,\n",
        "# key,output\n# one, two\n#ffffffff,0000\n00a1b2c3,12e3\n# key,output\n",
        "case,key,output\n#1,00a1b2c3,12e3\n# 2,ffffffff,0000\n#end\n",
        'key,output,note\n00a1b2c3,12e3,"two\nlines, and a comma"\n',
        "key,output,note\n00a1b2c3,12e3,commas, in, a, note\n",
    ],
)
def test_forms_that_people_save(read, text):
    assert list(read(text).values()) == [VALUES]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_rows_are_numbered_as_in_a_spreadsheet(read, encoding):
    rows = read("Clés\r\n\r\nkey\toutput\r\n\r\n00a1b2c3\t12e3\r\n", encoding=encoding)
    assert rows == {"row 5": VALUES}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1.23E+15;12e3", "column 'key': a spreadsheet seems to have turned it into the number"),
        ("00a1b2c3;1,20E+04", "column 'output': a spreadsheet seems to have turned"),
        ("123;12e3", "column 'key': '123' has 3 hex digits, but 4 bytes take 8. A spreadsheet"),
        ("00a1b2c3d4;12e3", "column 'key': '00a1b2c3d4' has 10 hex digits"),
        ("00a1b2cO;12e3", "column 'key': '00a1b2cO' holds 'O'"),
        ("#NUM!;12e3", "column 'key': '#NUM!' holds '#'"),
        ("0 0a1 b2c3;12e3", "column 'key': '0 0a1 b2c3' is split within a byte"),
        ("00a1b2c3", "column 'output': the value is missing"),
    ],
)
def test_a_bad_value_is_named_by_file_row_and_column(read, row, message):
    with pytest.raises(UserError, match=re.escape(f"my vectors.csv, row 3, {message}")):
        read(f"key;output\n00a1b2c3;12e3\n{row}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("00a1b2c3,12e3\n", "names the columns: key,output"),
        ("Title\nkey;result\n", "row 2: the header has no column 'output'"),
        ("key,output,KEY\n", "row 1: two columns are named 'key'"),
        ("key,output\n\n", "no vectors under its header in row 1"),
        ("key,output\n00,a1,b2,c3,12e3\n", "more cells than the header"),
        ('key,output,note\n00a1b2c3,12e3,"oops\n00a1b2c3,12e3,\n', "row 2: a quote is not closed"),
    ],
)
def test_a_bad_table_is_refused(read, text, message):
    with pytest.raises(UserError, match=re.escape(message)):
        read(text)


def test_the_limits(read, monkeypatch):
    monkeypatch.setattr(vectors, "MAX_VECTORS", 1000)
    full = "key,output\n" + "00a1b2c3,12e3\n" * 1000
    assert len(read(full)) == 1000
    with pytest.raises(UserError, match="limit of 1,000 vectors"):
        read(full + "00a1b2c3,12e3\n")
    with pytest.raises(UserError, match="limit of 1,000,000 lines"):
        read("key,output\n" + "\n" * vectors.MAX_LINES)
    with pytest.raises(UserError, match="row 2: field larger than"):
        read("key,output\n" + "0" * 200_000)


def test_the_widest_row_is_read_whatever_its_delimiter(read):
    sizes = dict.fromkeys("abcdefgh", 65_535)
    rows = read(";".join(sizes) + "\n" + ";".join(["5a" * 65_535] * 8), sizes)
    assert rows == {"row 2": dict.fromkeys(sizes, b"\x5a" * 65_535)}
