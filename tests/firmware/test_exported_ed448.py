"""Contexts, Ed448ph and SHAKE256, which no operation measures, from an export on each chip."""

import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from curvebench_common.chips.targets import TARGETS
from curvebench_common.images.plan import Case
from curvebench_common.manifest import Selection, load_manifest
from curvebench_common.operations.reference.openssl import public_key
from curvebench_worker.build import Builder
from curvebench_worker.measuring.checking import Checker
from curvebench_worker.runners.interface import Outcome
from curvebench_worker.sandbox.bubblewrap import Sandbox
from curvebench_worker.simulators.runner import Simulator
from tests.support.ed448_vectors import (
    CONTEXT_SECRET,
    CONTEXT_SIGNATURE,
    PREHASH_SECRET,
    PREHASH_SIGNATURES,
)
from tests.support.projects import ONE_PER_ARCHITECTURE, curvebench

MANIFEST = """
[[strategy]]
name = "exported"
targets = ["{target}"]
sources = ["*.c", "*.S"]
operations = {{ "ed448.sign" = "sign_request", "ed448.verify" = "verify_request" }}
"""


def asking(context, message, prehash=False):
    return bytes([prehash]) + len(context).to_bytes(2, "little") + context + message


def caller(image, session):
    """Return a function from an operation's inputs to its output and its int."""
    checker = Checker(image)

    def call(*inputs):
        case = Case(label="test", inputs=inputs, expected=None, checked=False)
        outcome = session.call(made := checker.call(case))
        assert isinstance(outcome, Outcome), outcome
        assert checker.mistake(case, made, outcome) is None
        return checker.output(case, outcome), outcome.returned

    return call


@pytest.fixture(params=ONE_PER_ARCHITECTURE)
def sign_and_verify(request, tmp_path):
    target, folder, sandbox = request.param, tmp_path / "export", Sandbox.open(required=True)
    chosen = f"--target {target} --strategy fast --operation ed448.sign --operation ed448.verify"
    done = curvebench("export", *chosen.split(), "--out", folder)
    assert done.returncode == 0, done.stderr
    shutil.copy(Path(__file__).with_name("exported_ed448.c"), folder)
    (folder / "curvebench.toml").write_text(MANIFEST.format(target=target))
    manifest = load_manifest(folder)
    builder, simulator = Builder(manifest, sandbox, tmp_path), Simulator(TARGETS[target], sandbox)
    with ExitStack() as exits:
        functions = []
        for recipe in manifest.select(Selection()):
            build = builder.build(recipe)
            assert build.image, f"{build.report.detail}\n{build.report.log}"
            session = exits.enter_context(simulator.load(build.image.program))
            functions.append(caller(build.image, session))
        yield functions


def test_the_vectors_of_rfc_8032_and_the_longest_context(sign_and_verify):
    sign, verify = sign_and_verify
    for secret, asked, signature in (
        (CONTEXT_SECRET, asking(b"foo", b"\x03"), CONTEXT_SIGNATURE),
        (PREHASH_SECRET, asking(b"foo", b"abc", prehash=True), PREHASH_SIGNATURES[b"foo"]),
    ):
        public = public_key(secret)
        assert sign(secret + public, asked)[0] == signature
        assert verify(signature, public, asked)[1] == 0

    longest, too_long = (asking(bytes(length), b"") for length in (255, 256))
    signature, _ = sign(secret + public, longest)
    assert verify(signature, public, longest)[1] == 0
    assert verify(signature, public, asking(bytes(254) + b"\1", b""))[1] != 0
    assert sign(secret + public, too_long)[0] == bytes(114)
    assert verify(signature, public, too_long)[1] != 0
