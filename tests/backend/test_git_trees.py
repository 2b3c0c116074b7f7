import io
import os
import shutil
import tarfile

import pytest

from curvebench_common.errors import UserError
from curvebench_common.git import trees
from curvebench_common.git.mirror import Mirror
from curvebench_common.git.repository import Repository
from curvebench_common.git.submodules import submodule_url
from curvebench_common.git.trees import pack_tree, unpack_tree
from curvebench_common.manifest.overlay import Overlay
from curvebench_common.manifest.paths import ProjectPaths
from tests.support.repositories import GitRepository


def files_in(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_a_tree_has_the_pinned_files_of_nested_submodules(repository, tmp_path):
    inner, outer = GitRepository(tmp_path / "inner"), GitRepository(tmp_path / "outer")
    inner.commit({"a.c": "pinned"})
    outer.git("submodule", "--quiet", "add", "../inner", "deep")
    outer.commit()
    repository.git("submodule", "--quiet", "add", "../outer", "lib/outer")
    sha = repository.commit({".gitattributes": "README export-ignore", "é\tb c": "odd"})
    inner.commit({"a.c": "later"})

    mirror = Mirror(tmp_path / "mirror", str(repository.folder))
    mirror.update()
    packed = pack_tree(mirror, sha, tmp_path / "mirrors")
    unpack_tree(packed, tmp_path / "tree")
    expected = {"lib/outer/deep/a.c": "pinned", "README": "one", "é\tb c": "odd"}
    assert files_in(tmp_path / "tree").items() >= expected.items()
    assert pack_tree(Repository(repository.folder), sha, tmp_path / "mirrors") == packed

    shutil.rmtree(inner.folder)
    with pytest.raises(UserError, match="Can't fetch the submodule 'deep'"):
        pack_tree(mirror, sha, tmp_path / "no-mirrors-yet")


@pytest.mark.parametrize(
    ("origin", "url", "expected"),
    [
        ("https://host.invalid/a/b.git", "../c.git", "https://host.invalid/a/c.git"),
        ("https://me:pw@host.invalid/a", "../../../c", "https://me:pw@host.invalid/c"),
        ("git@host.invalid:a/b.git", "../c.git", "git@host.invalid:a/c.git"),
        ("/src/a", "./b", "/src/a/b"),
    ],
)
def test_a_relative_submodule_stays_on_the_host_of_its_parent(origin, url, expected):
    assert submodule_url(origin, url) == expected


@pytest.mark.parametrize("url", ["/srv/private.git", "file:///srv/private.git", "private.git"])
def test_a_remote_repository_cannot_name_a_folder_of_the_server(url):
    with pytest.raises(UserError, match="folder on the server"):
        submodule_url("https://host.invalid/a.git", url)


def archive(*members):
    """Each member is the name of a file, or the name and destination of a link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as file:
        for member in members:
            info = tarfile.TarInfo(member if isinstance(member, str) else member[0])
            if not isinstance(member, str):
                info.type, info.linkname = tarfile.SYMTYPE, member[1]
            file.addfile(info)
    return packed.getvalue()


def test_links_that_lead_out_of_a_tree_are_dropped(tmp_path):
    (tmp_path / "secret").touch()
    inside = [("kept", "file"), ("here", ".")]
    outside = [("up", "../secret"), ("abs", str(tmp_path)), ("via", "here/.."), ("loop", "loop")]
    unpack_tree(archive("file", *inside, *outside), tmp_path / "tree")
    assert sorted(path.name for path in (tmp_path / "tree").iterdir()) == ["file", "here", "kept"]


def test_a_dangling_link_is_named_and_can_never_lead_out(tmp_path):
    tree = tmp_path / "tree"
    (tmp_path / "secret").touch()
    links = [("kat", "sub/kat"), ("deep", "a/b"), ("sly", "deep/../../secret"), ("up", "../none")]
    unpack_tree(archive(*links), tree)
    with pytest.raises(UserError, match="'kat' is a dangling link: 'sub/kat' doesn't exist"):
        ProjectPaths(tree, tree).file("kat/a.rsp", "vectors")
    Overlay(files={"deep/file": b""}).lay_over(tree)
    assert not (tree / "sly").exists() and not (tree / "up").is_symlink()


def test_nothing_is_written_outside_a_tree(tmp_path):
    for number, packed in enumerate(
        [
            archive("../escaped"),
            archive(str(tmp_path / "escaped")),
            archive(("link", ".."), "link/escaped"),
            archive(("link", ".."), ("link/escaped", "x")),
            b"not an archive",
        ]
    ):
        with pytest.raises(UserError):
            unpack_tree(packed, tmp_path / str(number))
        assert not os.path.lexists(tmp_path / "escaped")


def test_a_tree_has_a_size_limit(repository, tmp_path, monkeypatch):
    sha = repository.commit({"large": "x" * 20_000})
    packed = pack_tree(Repository(repository.folder), sha, tmp_path)
    monkeypatch.setattr(trees, "MAX_TREE_BYTES", 10_000)
    with pytest.raises(UserError, match="exceed"):
        pack_tree(Repository(repository.folder), sha, tmp_path)
    with pytest.raises(UserError, match="exceed"):
        unpack_tree(packed, tmp_path / "tree")
