"""The comparing step of action.yml, run as a runner would on a shallow checkout."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.commands import TINY_SOURCE, tiny_repository
from tests.support.repositories import GitRepository

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SLOWER = {"xor.c": TINY_SOURCE.replace("}", '    __asm__ volatile("nop");\n}')}


@pytest.fixture(scope="module")
def pull(tmp_path_factory):
    """Main has become as slow as the pull request, so only the merge base shows the slowdown."""
    folder = tmp_path_factory.mktemp("action")
    origin = tiny_repository(folder / "origin")
    base = origin.git("rev-parse", "HEAD")
    head = origin.commit_aside(base, SLOWER | {"notes": "a pull request"})
    origin.commit(SLOWER)
    origin.git("checkout", "--quiet", "--detach")
    origin.git("merge", "--quiet", "--no-edit", head)
    origin.git("update-ref", "refs/pull/1/merge", "HEAD")
    checkout = GitRepository(folder / "checkout")
    checkout.git("remote", "add", "origin", origin.folder.as_uri())
    checkout.git("fetch", "--quiet", "--depth=1", "origin", "refs/pull/1/merge")
    checkout.git("checkout", "--quiet", "FETCH_HEAD")
    return checkout.folder, base, head


def run_step(checkout, temporary, head, **inputs):
    """Return its status, its outputs and the job's summary."""
    context = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
    context |= {f"inputs.{name}": value for name, value in inputs.items()}
    context["github.event.pull_request.head.sha"] = head
    context["github.event.pull_request.base.ref"] = "main"

    def filled(text):
        names = re.fullmatch(r"\$\{\{ (.*) \}\}", text)[1].split(" || ")
        return next(filter(None, map(context.get, names)), "")

    [step] = [step for step in ACTION["runs"]["steps"] if step.get("id") == "compare"]
    (temporary / "curvebench").symlink_to(sys.prefix)
    runner = {
        "RUNNER_TEMP": temporary,
        "GITHUB_ACTION_PATH": ROOT,
        "GITHUB_ACTOR": "octocat",
        "GITHUB_OUTPUT": temporary / "output",
        "GITHUB_STEP_SUMMARY": temporary / "summary",
    }
    done = subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
        cwd=checkout / filled(step["working-directory"]),
        env={**os.environ, **runner, **{name: filled(text) for name, text in step["env"].items()}},
        check=False,
    )
    outputs = dict(line.split("=", 1) for line in runner["GITHUB_OUTPUT"].read_text().splitlines())
    assert outputs.keys() == ACTION["outputs"].keys()
    return done.returncode, outputs["verdict"], runner["GITHUB_STEP_SUMMARY"].read_text()


def test_a_slower_pull_request_fails_against_its_merge_base(pull, tmp_path):
    checkout, base, head = pull
    status, verdict, summary = run_step(checkout, tmp_path, head, targets=" atmega*\n\narm1176\n")
    assert (status, verdict) == (1, "fail")
    assert summary.startswith("### Fail") and f"`{head[:12]}` against `{base[:12]}`" in summary


def test_it_passes_once_accepted(pull, tmp_path):
    status, verdict, summary = run_step(pull[0], tmp_path, pull[2], accept="true")
    assert (status, verdict) == (0, "pass") and "octocat" in summary


def test_a_wrong_input_stays_text_and_is_explained_in_the_summary(pull, tmp_path):
    status, verdict, summary = run_step(pull[0], tmp_path, pull[2], operations="$(exit) *")
    assert (status, verdict) == (2, "error")
    assert "\n    error: No operation matches '$(exit) *'" in summary


def test_another_event_fails_the_job(pull, tmp_path):
    status, verdict, summary = run_step(pull[0], tmp_path, "")
    assert (status, verdict) == (2, "error") and "needs a pull_request" in summary
