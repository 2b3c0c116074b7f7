"""No manifest takes unbounded time or memory to read."""

import glob
import subprocess

import pytest

from curvebench_common.errors import UserError
from curvebench_common.manifest import Selection, limits, load_manifest
from curvebench_common.manifest.paths import ProjectPaths
from curvebench_common.manifest.survey import survey
from tests.support.projects import write_files

STRATEGY = '[[strategy]]\nname = "s{n}"\ntargets = ["stm32f407"]\noperations = ["x448"]\n'


def costly(folder, flag):
    """Each of 2,000 strategies gets 5,000 flags of its own."""
    flags = ", ".join(f'"-D{flag}{k}={{n}}"' for k in range(5_000))
    keys = f'sources = ["a.c"]\nmatrix = {{ n = {list(range(2_000))} }}\ncflags = [{flags}]\n'
    return write_files(folder, {"curvebench.toml": STRATEGY + keys, "a.c": ""})


@pytest.mark.parametrize("pattern", ["**/*.S", "**/**/**/*.S", "*/" * 30 + "src/*.S"])
def test_links_that_loop_give_each_file_once(tmp_path, pattern):
    write_files(tmp_path, {"curvebench.toml": f'{STRATEGY}sources = ["{pattern}"]', "src/a.S": ""})
    for name in ("here", "there"):
        (tmp_path / name).symlink_to(".")
    (recipe,) = load_manifest(tmp_path).select(Selection())
    (source,) = recipe.library().sources
    assert (tmp_path / source).resolve() == tmp_path / "src/a.S"
    assert source == "src/a.S" or not pattern.startswith("**")


@pytest.mark.parametrize(
    "pattern",
    ["**", "**/*.c", "a/**", "a/**/b/*.c", "*/*.c", "*/.h/*", "[ab]/**/?.c", "a/l/**/*.c"],
)
def test_patterns_match_what_glob_does(tmp_path, pattern):
    names = ("x.c", ".y.c", "a/x.c", "a/b/x.c", "a/c/b/x.c", "a/.h/x.c", "b/x.h", ".away/d/z.c")
    write_files(tmp_path, dict.fromkeys(names, ""))
    (tmp_path / "a/l").symlink_to("../.away")
    matches = glob.glob(pattern, root_dir=tmp_path, recursive=True)  # noqa: PTH207
    expected = sorted(match for match in matches if (tmp_path / match).is_file())
    assert ProjectPaths(tmp_path, tmp_path).files(pattern, "here") == expected


@pytest.mark.parametrize("part", ["a", '"a"', " 'a' ", r'"\""'])
def test_a_key_of_many_parts_is_refused(tmp_path, part):
    write_files(tmp_path, {"curvebench.toml": "\n" + ".".join([part] * 20_000) + " = 1"})
    with pytest.raises(UserError, match="line 2: a key has over 32 parts"):
        load_manifest(tmp_path)


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [("MAX_SECONDS", 0.1, "0.1 s"), ("MAX_MEMORY_BYTES", 1 << 20, "1 MiB")],
)
def test_reading_ends_at_a_limit(tmp_path, monkeypatch, limit, value, cause):
    manifest = load_manifest(costly(tmp_path, "X" * 150))
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match=f"more than {cause}, which is the limit"):
        manifest.select(Selection())


def test_a_cancel_ends_a_survey(tmp_path, monkeypatch):
    class Cancelled(Exception):
        pass

    def cancel_at_the_second_look():
        if looks.pop():
            raise Cancelled

    def start(*arguments, **options):
        readers.append(popen(*arguments, **options))
        return readers[-1]

    looks, readers, popen = [True, False], [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", start)
    with pytest.raises(Cancelled):
        survey(costly(tmp_path, "X"), tmp_path, Selection(), cancel_at_the_second_look)
    assert [reader.returncode for reader in readers] == [-9]
