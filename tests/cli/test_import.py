import csv
import io
import subprocess
import sys

from curvebench_common.results.columns import COLUMNS, LAST_COLUMNS
from tests.support.commands import Command, tiny_repository


def test_what_run_prints_is_imported_once(tmp_path):
    repository = tiny_repository(tmp_path / "tiny")
    file, data = tmp_path / "results.csv", tmp_path / "data"

    def curvebench(*arguments, **environment):
        with Command(*arguments, cwd=tmp_path, logs=tmp_path, **environment) as command:
            return command.process.wait(120), command.output

    run = [sys.executable, "-m", "curvebench", "run", "--format", "csv"]
    printed = subprocess.run(run, cwd=repository.folder, stdout=subprocess.PIPE, check=True).stdout
    (measured,) = csv.DictReader(io.StringIO(printed.decode()))

    with (
        Command("serve", "--port", 0, "--data", data, cwd=tmp_path, logs=tmp_path) as server,
        server.expect("token is in") and server.api(data / "admin-token") as api,
    ):
        address = {
            "CURVEBENCH_URL": str(api.base_url).removesuffix("/api/v1/"),
            "CURVEBENCH_TOKEN": (data / "admin-token").read_text(),
        }
        file.write_bytes(printed + b"Total,,,\r\n")
        code, output = curvebench("import", file, "--project", "tiny", **address)
        assert code == 2
        assert output.startswith(f"error: {file}, row 3: it names no operation")
        assert api.get("projects").json() == []

        file.write_bytes(printed)
        for counts in (f"1 added to the commit {measured['commit']}, 0", "0 added, 1"):
            code, output = curvebench("import", file, "--project", "tiny", **address)
            assert code == 0
            assert output.endswith(f"results.csv (Curvebench CSV): {counts} there already.\n")
        (stored,) = csv.DictReader(io.StringIO(api.get("results.csv").content.decode("utf-8-sig")))

    assert list(measured) == [*COLUMNS, *LAST_COLUMNS]
    assert list(measured) == [*list(stored)[: len(COLUMNS)], *list(stored)[-len(LAST_COLUMNS) :]]
    assert {name: stored[name] for name in measured} == measured | {"method": "imported"}
    assert stored["source"] == measured["method"] == "simulated"
