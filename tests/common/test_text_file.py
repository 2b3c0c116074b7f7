import os

import pytest

from curvebench_common.errors import UserError
from curvebench_common.files.text_file import read_text

TEXT = 'name = "café €"\nbytes = 16\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", name) for name in ("utf-8", "cp1252", "utf-16-le", "utf-16-be")]
    + [("\ufeff", name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")],
)
def test_every_encoding_gives_the_same_text(tmp_path, mark, encoding, newline):
    path = tmp_path / "file"
    path.write_bytes((mark + TEXT.replace("\n", newline)).encode(encoding))
    assert read_text(path, 1000) == TEXT


@pytest.mark.parametrize("name", ["\u03bcNaCl", "2⁴⁴⁸ \u2212 1", "a → b", "Großschädl", "*:"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_few_unusual_characters_change_no_encoding(tmp_path, name, encoding):
    text = f"operation,strategy,cycles\nx25519,{name},123456\n"
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file", 1000) == text


def test_the_size_limit_is_exact(tmp_path):
    path = tmp_path / "file"
    path.write_text("x" * 10)
    assert read_text(path, 10) == "x" * 10
    with pytest.raises(UserError, match="limit of 9 bytes"):
        read_text(path, 9)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\x03\x04sheet", "workbook"),
        (b"\x7fELF\x01\x01\x01\x00more bytes", "not text"),
        (b"\xff\xfec\0u\0t", "not text"),
    ],
)
def test_binary_files_are_refused(tmp_path, data, message):
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(UserError, match=message):
        read_text(tmp_path / "file", 1000)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent", "does not exist"),
        (".", "not a regular"),
        ("pipe", "not a regular"),
        ("pipe/x", "can't be read"),
    ],
)
def test_what_is_no_file_is_refused_without_waiting(tmp_path, name, message):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UserError, match=message):
        read_text(tmp_path / name, 1000)
