import os

import pytest

from curvebench_common.errors import UserError
from curvebench_common.manifest import overlay as module
from curvebench_common.manifest.overlay import Overlay, overlaid_manifest_folder, read_overlay
from tests.support.projects import write_files


def test_only_the_files_names_and_contents_decide_its_name(tmp_path):
    files = {"curvebench.toml": "a", "vectors/x.csv": "b"}
    litter = {".git/HEAD": "", ".x.swp": "", "adapter.c~": "", "__pycache__/x.pyc": ""}
    found = read_overlay(write_files(tmp_path, files | litter))
    assert (
        found.packed() == Overlay(files={"vectors/x.csv": b"b", "curvebench.toml": b"a"}).packed()
    )


def test_it_replaces_what_is_in_its_way_and_writes_through_no_link(tmp_path):
    tree = write_files(tmp_path, {"src/a.c": "theirs", "was-file": "", "was-folder/x": ""})
    (tree / "adapter.c").symlink_to("src/a.c")
    (tree / "linked").symlink_to("src")
    write_files(tree, {"firmware/curvebench.toml": ""})
    names = ["adapter.c", "linked/a.c", "was-file/x", "was-folder", "src/b.c"]
    overlay = Overlay(files=dict.fromkeys(names, b"ours"))
    assert overlaid_manifest_folder(tree, None, overlay) == tree / "firmware"
    assert {(tree / name).read_text() for name in names} == {"ours"}
    assert (tree / "src/a.c").read_text() == "theirs"
    with_manifest = Overlay(files={"curvebench.toml": b""})
    assert overlaid_manifest_folder(tree, "firmware", with_manifest) == tree


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda folder: None, "is empty"),
        (lambda folder: folder.rmdir(), "not a folder"),
        (lambda folder: (folder / "out").symlink_to(__file__), "nor a link to a file of the"),
        (lambda folder: os.mkfifo(folder / "pipe"), "neither a file"),
        (lambda folder: write_files(folder, {"a\nb": ""}), "odd or overlong name"),
        (lambda folder: write_files(folder, {"a": "x" * 6, "b": "x" * 5}), "exceeds the limit"),
    ],
)
def test_a_folder_that_can_be_no_overlay_is_refused(tmp_path, monkeypatch, spoil, message):
    monkeypatch.setattr(module, "MAX_OVERLAY_BYTES", 10)
    (folder := tmp_path / "overlay").mkdir()
    spoil(folder)
    with pytest.raises(UserError, match=message):
        read_overlay(folder)
