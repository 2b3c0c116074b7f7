import codecs
import csv
import io

from sqlalchemy import update

from curvebench_common.results.columns import COLUMNS
from curvebench_common.results.measurements import Divergence, ProfileNode, SymbolSize, VectorResult
from curvebench_server.projects.models import Project
from curvebench_server.results import rows
from curvebench_server.results.runs import Run
from tests.support.api import ScriptedWorker, build, measurement


def test_csv_and_json_hold_the_same_columns_and_no_formula(api, repository):
    sha = repository.commit(date="2026-03-01T01:30:00+02:00")
    detail = '=HYPERLINK("x"),\n\0next'
    big = measurement(cycles=2**62 + 1, cycles_min=2**62, cycles_max=2**62 + 2, instructions=7)
    big.stack_bytes, big.heap_bytes, big.vectors_passed = 8, 9, 4
    api.measured(build("a", ram_bytes=6), build("b", failure="too-big", detail=detail), result=big)

    reply = api.visitor.get("results.csv")
    assert reply.headers["content-type"] == "text/csv; charset=utf-8"
    assert reply.content.startswith(codecs.BOM_UTF8)
    text = reply.content.decode("utf-8-sig")
    header, first, _ = text.split("\r\n", 2)
    assert header.startswith(",".join(COLUMNS))
    assert first.startswith(
        f"demo,{sha},2026-02-28T23:30:00Z,atmega2560,simulated,sim 1,cc 1,a,portable,pass,,"
        f"{2**62 + 1},{2**62},{2**62 + 2},7,100,6,8,9,4,5,constant,"
    )
    passed, failed = csv.DictReader(io.StringIO(text, newline=""))
    assert (failed["detail"], failed["cycles"]) == ('\'=HYPERLINK("x"),\n\ufffdnext', "")
    as_json = api.get("results")[0]
    assert {name: "" if v is None else str(v) for name, v in as_json.items()} == passed


def test_filters_and_order(api, repository, monkeypatch):
    monkeypatch.setattr(rows, "_ROWS_PER_QUERY", 6)
    builds = [build("x448"), build("fp448.mul"), build("x448", target="atmega128")]
    first = repository.git("rev-parse", "HEAD")
    second = repository.commit(date="2001-01-01T00:00:00Z")  # a clock that was wrong
    repository.git("checkout", "--quiet", "-b", "side/one", first)
    side = repository.commit(date="2002-01-01T00:00:00Z")
    for ref in ("main", first, "side/one"):
        api.measured(*builds, ref=ref)

    def found(column, **query):
        return [row[column] for row in api.get("results", **query)]

    assert found("commit") == [side] * 3 + [second] * 3 + [first] * 3
    assert found("commit", limit=2, offset=5) == [second, first]
    assert found("commit", branch="main", target="*128") == [second, first]
    assert found("commit", commit=[first[:7], "side/one"], operation="fp*") == [side, first]
    assert found("operation", project="demo", commit=first) == ["x448", "fp448.mul", "x448"]
    for nothing in ({"strategy": "fast"}, {"status": "wrong"}, {"timing": "leaks"}):
        assert found("commit", **nothing) == []
    assert found("commit", method="board") == []
    for wrong in ({"project": "none"}, {"commit": "0000000"}, {"branch": "%%%%"}, {"run": 99}):
        assert api.visitor.get("results.csv", params=wrong).status_code == 404


def test_the_newest_entry_counts_and_older_ones_stay_with_their_run(api):
    old = api.measured(build("x448"), build("fp448.mul"), result=measurement(cycles=1))
    api.worker = ScriptedWorker(api.client("worker"), fingerprint="release 2")
    api.measured(build("x448"), result=measurement(cycles=2))
    assert [row["cycles"] for row in api.get("results")] == [1, 2]
    assert [row["cycles"] for row in api.get("results", run=old)] == [1, 1]


def test_an_entry_in_detail_survives_the_loss_of_its_files(api):
    symbol = SymbolSize(name="cb_x448", flash_bytes=100, ram_bytes=0)
    result = measurement(
        timing="leaks",
        divergence=Divergence(kind="branch", address=4, function="f", cases=("a", "b")),
        vectors=[VectorResult(label="zero", passed=True)],
        profile=[ProfileNode(function="f", parent=None, calls=1, self_cycles=1000)],
    )
    posted = build(symbols=[symbol], log="a warning")
    api.measured(posted, result=result)
    path = f"entries/{api.get('results')[0]['entry']}"

    detail = api.get(path)
    assert detail["symbols"] == [symbol.model_dump()]
    assert detail["profile"] == result.model_dump()["profile"]
    assert detail["vectors"] == result.model_dump()["vectors"]
    assert (detail["log"], detail["divergence"]["function"]) == ("a warning", "f")
    assert detail["timing_detail"] == "a branch depends on a secret at 0x4 in f"
    assert api.visitor.get(f"{path}/elf").content == posted[1]

    for file in api.server.artifacts.folder.glob("*/*"):
        file.unlink()
    detail = api.get(path)
    assert (detail["cycles"], detail["log"], detail["has_elf"]) == (1000, "", False)
    assert api.visitor.get(f"{path}/elf").status_code == 404
    assert api.visitor.get("entries/9999999999").status_code == 404


def test_a_result_without_instructions_says_why(api):
    api.measured(build())
    answer = api.get(f"entries/{api.get('results')[0]['entry']}/disassembly")
    assert answer["missing"].startswith("An earlier release measured this result")
    assert answer["instructions"] == []


def test_timed_lengths_and_waivers_reach_rows_and_entries(api):
    lengths = [{"name": "long", "bytes": 64, "cycles": 1000, "checked": False}]
    api.measured(build("sha256"), result=measurement(lengths=lengths, waivers={"abc": "why"}))
    (row,) = csv.DictReader(io.StringIO(api.visitor.get("results.csv").content.decode("utf-8-sig")))
    assert (row["timed_bytes"], row["cycles_per_byte"]) == ("64", "15.62")
    assert row["timed_lengths"].startswith(
        "long: 1,000 cycles for 64 bytes, 15.62 per byte (answer"
    )
    assert row["waived"].endswith("'abc' is waived: why")
    entry = api.get(f"entries/{row['entry']}")
    assert (entry["lengths"], entry["waivers"]) == (lengths, {"abc": "why"})


def test_a_run_keeps_the_folder_that_it_was_built_from(api):
    def move_to(folder):
        with api.server.database.writing() as db:
            db.execute(update(Project).values(manifest_folder=folder))

    move_to("v1")
    run = api.measured(build())
    move_to("v2")
    with api.server.database.reading() as db:
        assert db.get_one(Run, run).manifest_folder == "v1"
