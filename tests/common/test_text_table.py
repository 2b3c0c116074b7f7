from curvebench_common.files.text_table import format_table


def test_columns_line_up_whatever_the_text_holds():
    rows = [
        ("[red]a[/] :smile:", 1234567, None),
        ("曲线\x1b", 5, "two\nlines"),
        ("", None, "x" * 300),
    ]
    assert format_table(("name", "cycles", "note"), rows).split("\n") == [
        "name                  cycles  note",
        "[red]a[/] :smile:  1,234,567  -",
        "曲线                       5  two lines",
        "                           -  " + "x" * 300,
    ]


def test_a_table_without_rows_is_its_header():
    assert format_table(("a", "b"), []) == "a  b"
