"""Mirrors repair themselves, and git neither hangs, outlives its caller nor shows a password."""

import os
import shutil
import subprocess
import sys
import zlib

import pytest

from curvebench_common.git import repository as git
from curvebench_common.git.mirror import Mirror
from curvebench_common.git.trees import pack_tree, unpack_tree
from curvebench_server.application import local
from tests.support.github import TOKEN
from tests.support.hanging_host import HangingHost
from tests.support.projects import write_files
from tests.support.services import wait_until

DATABASES = ["sqlite"]


def rewrite(path, content):
    path.unlink()
    path.write_bytes(content)


def cut(*paths):
    assert paths
    for path in paths:
        rewrite(path, path.read_bytes()[: path.stat().st_size // 2])


def loosen(folder):
    """An earlier release kept each object in a file of its own."""
    for pack in list(folder.glob("objects/pack/*.pack")):
        content = pack.read_bytes()
        for file in folder.glob(f"objects/pack/{pack.stem}.*"):
            file.unlink()
        subprocess.run(["git", "-C", folder, "unpack-objects", "-q"], input=content, check=True)
    return folder


def loose(folder, name):
    sha = git.Repository(loosen(folder)).text("rev-parse", name)
    return folder / "objects" / sha[:2] / sha[2:]


DAMAGES = {
    "stale lock": lambda mirror: (mirror / "refs/heads/main.lock").touch(),
    "empty ref": lambda mirror: rewrite(mirror / "refs/heads/main", b""),
    "empty HEAD": lambda mirror: rewrite(mirror / "HEAD", b""),
    "cut pack": lambda mirror: cut(*mirror.glob("objects/pack/*.pack")),
    "cut commit": lambda mirror: cut(loose(mirror, "main")),
    "cut file": lambda mirror: cut(loose(mirror, "main:README")),
    "other file": lambda mirror: rewrite(loose(mirror, "main:README"), zlib.compress(b"blob 1\0x")),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_mirror_is_made_again(api, repository, tmp_path, damage):
    api.admin.post(f"runs/{api.start()}/cancel").raise_for_status()
    DAMAGES[damage](api.server.mirrors / "1.git")
    repository.commit({"new": "two"})
    api.start()
    packed = api.worker.claim("builds").request("tree", method="GET").raise_for_status().content
    unpack_tree(packed, tmp_path / "tree")
    assert {file.name: file.read_text() for file in (tmp_path / "tree").iterdir()} == {
        "README": "one",
        "new": "two",
    }


@pytest.mark.parametrize("packed", [True, False])
def test_a_repair_keeps_what_the_origin_has_lost(repository, tmp_path, packed):
    mirror = Mirror(tmp_path / "mirror", str(repository.folder))
    lost = repository.commit({"README": "lost"})
    mirror.update()
    before = pack_tree(mirror, lost, tmp_path)
    repository.git("reset", "--quiet", "--hard", "HEAD~")
    repository.git("reflog", "expire", "--expire=now", "--all")
    repository.git("gc", "--quiet", "--prune=now")
    rewrite((mirror.folder if packed else loosen(mirror.folder)) / "refs/heads/main", b"")
    mirror.update()
    assert mirror.resolve("main") != lost
    assert pack_tree(mirror, lost, tmp_path) == before


def test_a_repair_reads_on_past_a_bad_object_and_keeps_the_damaged_mirror(repository, tmp_path):
    mirror = Mirror(tmp_path / "mirror", str(repository.folder))
    lost = repository.commit({"README": "lost"})
    repository.commit({"README": "damaged"})
    mirror.update()
    before = pack_tree(mirror, lost, tmp_path)
    repository.git("reset", "--quiet", "--hard", "HEAD~2")
    (pack,) = mirror.folder.glob("objects/pack/*.pack")
    content = pack.read_bytes()
    rewrite(
        pack, content[:12] + b"\x50" + bytes(19) + content[32:]
    )  # the newest commit comes first
    mirror.update()
    mirror.mend(repository.git("rev-parse", "HEAD"))
    assert len(list(tmp_path.glob("mirror.damaged-*"))) == 1
    shutil.rmtree(repository.folder)
    assert pack_tree(mirror, lost, tmp_path) == before


def test_a_damaged_mirror_inside_a_checkout_leaves_that_alone(repository, tmp_path):
    repository.git("clone", "--quiet", ".", tmp_path / "checkout")
    checkout = git.Repository(tmp_path / "checkout")
    checkout.git("checkout", "--quiet", "-b", "mine")
    checkout.git("branch", "unpushed")
    mirror = Mirror(checkout.folder / ".curvebench/1.git", str(repository.folder))
    mirror.update()
    rewrite(mirror.folder / "HEAD", b"")
    mirror.update()
    assert (set(checkout.branches()), set(mirror.branches())) == (
        {"main", "mine", "unpushed"},
        {"main"},
    )


@pytest.mark.parametrize("damage", ["stale lock", "empty ref"])
def test_damaged_snapshots_of_the_bundled_firmware_are_made_again(tmp_path, monkeypatch, damage):
    monkeypatch.setattr(local, "bundled", lambda _: tmp_path / "firmware")
    write_files(tmp_path, {"firmware/a.c": "one"})
    DAMAGES[damage](local.find_source(tmp_path, tmp_path).repository.folder)
    write_files(tmp_path, {"firmware/a.c": "two"})
    source = local.find_source(tmp_path, tmp_path)
    assert source.repository.text("show", f"{source.commit}:a.c") == "two"


def test_a_silent_host_is_given_up_on(tmp_path, monkeypatch):
    monkeypatch.setattr(git, "SILENT_SECONDS", 0.3)
    with HangingHost() as host:
        with pytest.raises(git.GitError, match=r"no answer in 0\.3 s"):
            Mirror(tmp_path / "mirror", host.url).update()
        wait_until(lambda: not host.command_lines(), "git to end")


def test_a_fetch_shows_no_password_and_ends_with_its_caller(tmp_path):
    program = (
        "import os, pathlib; from curvebench_common.git.mirror import Mirror; "
        "Mirror(pathlib.Path('mirror'), os.environ['URL']).update()"
    )
    with HangingHost() as host:
        environment = os.environ | {"URL": host.url.replace("//", "//a-token:hunter2@")}
        with subprocess.Popen(
            [sys.executable, "-c", program], cwd=tmp_path, env=environment
        ) as caller:
            host.await_caller()
            lines = "\n".join(host.command_lines())
            caller.kill()
        assert "remote-http" in lines and "hunter2" not in lines and "a-token" not in lines
        wait_until(lambda: not host.command_lines(), "git to end")


def test_a_urls_credentials_reach_the_host_and_no_store(github, tmp_path, monkeypatch):
    def fetches(credentials):
        url = f"{github.url}/git/closed.git".replace("//", f"//{credentials}@")
        try:
            Mirror(tmp_path / "mirror", url).update()
        except git.GitError:
            return False
        return True

    odd = "a@b:c $(d)%"
    github.tokens[odd] = "someone"
    config, store = tmp_path / "config", tmp_path / "store"
    config.write_text(f"[credential]\nhelper = store --file {store}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    assert fetches("me:a%40b%3Ac%20$(d)%25") and not fetches("me:wrong") and not store.exists()
    store.write_text(github.url.replace("//", f"//me:{TOKEN}@") + "\n")
    assert fetches("me") and not fetches("another")
