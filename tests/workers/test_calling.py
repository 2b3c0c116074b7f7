"""Every kind of argument reaches a function as each compiler expects it, also on the boards."""

from dataclasses import replace

import pytest

from curvebench_common.chips.targets import TARGETS
from curvebench_common.manifest import Selection, load_manifest
from curvebench_worker.build import Builder
from curvebench_worker.measuring.measure import measure
from curvebench_worker.simulators.runner import Simulator
from tests.support.boards import ONE_PER_TOOL, sandbox, virtual_board
from tests.support.projects import ONE_PER_ARCHITECTURE, write_files

# After the output's pointer, these fill the registers exactly, skip some, or split across the end.
INTEGERS = {
    "wide": [64, 8, 64, 16, 8, 32, 8, 64],
    "split": [16, 16, 32, 32, 32, 16, 8, 16],
    "left_over": [64, 32, 16, 32],
}

NIST = """
[[operation]]
name = "nist"
returns = "zero"
vectors = "nist.rsp"
random = "coins"
parameters = [
  { output = "c", bytes = "m + 4" }, { length_of = "c", type = "unsigned long long *" },
  { input = "m", secret = true }, { length_of = "m", type = "unsigned long long" },
  { input = "ad" }, { length_of = "ad", type = "unsigned long long" },
  { null = "nsec" }, { input = "npub", bytes = 1 }, { input = "k", bytes = 1, secret = true },
]
"""
NIST_VECTORS = """
m =
ad =
npub = 10
k = 03
coins = c1c2
c = 1300c1c2

m = aabbcc
ad = 0102
npub = 20
k = 05
coins = d1d2
c = aabbcc2502d1d2
"""
NIST_SOURCE = """
#include <string.h>
#include <curvebench_harness.h>
typedef unsigned long long ull;
int nist(uint8_t *c, ull *clen, const uint8_t *m, ull mlen, const uint8_t *ad, ull adlen,
         const void *nsec, const uint8_t *npub, const uint8_t *k) {
    if (nsec || mlen > 3 || adlen > 2) return -1;
    memcpy(c, m, mlen);
    c[mlen] = *npub + *k;
    c[mlen + 1] = adlen ? ad[adlen - 1] : 0;
    cb_random_bytes(c + mlen + 2, 1);
    cb_random_bytes(c + mlen + 3, 1);
    *clen = mlen + 4;
    return 0;
}
"""


def echo(name, widths):
    """Return an operation that copies its integers to the output, with its vector and source."""
    values = [bytes(range(16 * n + 129, 16 * n + 129 + bits // 8)) for n, bits in enumerate(widths)]
    integers = "".join(
        f'{{ integer = "a{n}", type = "uint{bits}_t" }}, ' for n, bits in enumerate(widths)
    )
    table = f'[[operation]]\nname = "{name}"\nvectors = "{name}.rsp"\n'
    table += f'parameters = [{{ output = "out" }}, {integers}]\n'
    vector = "".join(f"a{n} = {int.from_bytes(v, 'little')}\n" for n, v in enumerate(values))
    arguments = "".join(f", uint{bits}_t a{n}" for n, bits in enumerate(widths))
    body = "".join(f"memcpy(out, &a{n}, {len(v)}); out += {len(v)};" for n, v in enumerate(values))
    source = f"void {name}(uint8_t *out{arguments}) {{ {body} }}\n"
    return table, f"{vector}out = {b''.join(values).hex()}\n", source


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    folder = tmp_path_factory.mktemp("calling")
    symbols = ", ".join(f'{name} = "{name}"' for name in ("nist", *INTEGERS))
    manifest = '[[strategy]]\nname = "s"\ntargets = ["*"]\nsources = ["f.c"]\n'
    files = {"nist.rsp": NIST_VECTORS, "f.c": NIST_SOURCE}
    files["curvebench.toml"] = f"{manifest}operations = {{ {symbols} }}\n{NIST}"
    for name, widths in INTEGERS.items():
        table, files[f"{name}.rsp"], source = echo(name, widths)
        files["curvebench.toml"] += table
        files["f.c"] += source
    manifest = load_manifest(write_files(folder / "project", files))
    builder = Builder(manifest, sandbox(), folder / "cache")

    def images(target):
        builds = [builder.build(recipe) for recipe in manifest.select(Selection([target]))]
        assert all(build.image for build in builds), [build.report.detail for build in builds]
        return {build.report.operation: build.image for build in builds}

    return images


@pytest.mark.parametrize("target", ONE_PER_ARCHITECTURE)
def test_in_the_simulators(images, target):
    for name, image in images(target).items():
        result = measure(image, Simulator(TARGETS[target], sandbox()))
        assert result.status == "pass", (name, result.detail)
        assert result.vectors_passed == (2 if name == "nist" else 1)


@pytest.mark.parametrize("target", ONE_PER_TOOL)
def test_on_the_boards_with_the_simulators_count(images, target):
    image = images(target)["nist"]
    vectors = tuple(case for case in image.plan.cases if case.checked)
    image = replace(image, plan=image.plan.model_copy(update={"cases": vectors}))
    with virtual_board(target) as board:
        result = measure(image, board)
    assert (result.status, result.vectors_passed) == ("pass", 2), result.detail
    if target != "msp430f1611":  # mspdebug charges for constant-generator operands
        assert result.vectors == measure(image, Simulator(TARGETS[target], sandbox())).vectors
