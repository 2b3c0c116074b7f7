import json
import logging

import pytest

from curvebench.hosting.logs import formatter
from curvebench_common.errors import UserError
from curvebench_common.files.text_table import format_table

SECRET = "hunter2hunter2hunter2hunter2"


def line(form, message, error=None, **fields):
    record = {"msg": message, "levelname": "WARNING", **fields}
    record["exc_info"] = error and (type(error), error, None)
    return formatter(form).format(logging.makeLogRecord(record))


def test_an_event_is_one_line_with_its_fields():
    event = json.loads(line("json", "Two\nlines", run=3, job=7))
    assert event.pop("timestamp").endswith("Z")
    assert event == {"event": "Two\nlines", "level": "warning", "run": 3, "job": 7}
    assert line("text", "Job done", run=3, job=7).endswith(" run=3 job=7")
    with pytest.raises(UserError, match="text or json"):
        formatter("xml")


@pytest.mark.parametrize("form", ["text", "json"])
def test_no_secret_is_logged(form):
    for text in (
        f"redis://:{SECRET}@redis:6379/0",
        f"postgresql://host/name?password={SECRET}",
        f"Authorization: Bearer {SECRET}",
        *(f"{kind}_{SECRET}" for kind in ("cbt", "ghp", "ghs", "github_pat")),
    ):
        logged = line(form, f"Said {text} today", ValueError(text), cause=text)
        assert "hunter2" not in logged
        assert "today" in logged and "ValueError" in logged


def test_a_name_can_not_break_a_line_of_the_log_or_of_a_table():
    name = "one\ntwo\r\u2028three" + "!" * 5000
    for text, lines in ((line("text", name, worker=name), 1), (format_table(["a"], [[name]]), 2)):
        assert len(text.splitlines()) == lines and "one two three" in text and len(text) < 4200
