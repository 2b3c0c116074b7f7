"""Each instruction's text, source line, executions and cycles, on every architecture."""

import io
import random
from collections import Counter

import pytest
from elftools.elf.elffile import ELFFile

from curvebench.local.suite import Suite
from curvebench_common.images.source_lines import SourceMap
from curvebench_common.manifest import Selection, load_manifest
from curvebench_common.results.instructions import pack_costs, unpack_costs
from curvebench_worker.disassembly.listing import list_instructions
from curvebench_worker.sandbox.bubblewrap import Sandbox
from tests.support.assembly import assembled
from tests.support.projects import ONE_PER_ARCHITECTURE, strategy, write_files

SOURCE = """\
#include <stdint.h>

__attribute__((noinline)) uint16_t step(uint16_t sum, uint16_t part, uint16_t bit) {
    return sum + (part & -bit);
}

void add(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    uint16_t sum = 0, part = *a, rest = *b;
    for (volatile uint8_t i = 0; i < 8; i++, part <<= 1, rest >>= 1)
        sum = step(sum, part, rest & 1);
    out[0] = (uint8_t)sum;
    out[1] = (uint8_t)(sum >> 8);
}
"""
CALL_LINE = "f.c:10"


@pytest.fixture(scope="module")
def sandbox():
    return Sandbox.open(required=True)


@pytest.fixture(scope="module", params=ONE_PER_ARCHITECTURE)
def project(request, tmp_path_factory):
    files = {"curvebench.toml": strategy(request.param, "add"), "f.c": SOURCE}
    return write_files(tmp_path_factory.mktemp("disassembly") / "project", files)


def measured(project, sandbox):
    manifest = load_manifest(project)
    [recipe] = manifest.select(Selection())
    return Suite(manifest, sandbox, project.with_name("cache"), keep_images=True).entry(recipe)


@pytest.fixture(scope="module")
def entry(project, sandbox):
    return measured(project, sandbox)


def own_cycles(result):
    cycles = Counter()
    for node in result.profile:
        cycles[node.function] += node.self_cycles
    return cycles


def call_of_step(entry, sandbox):
    listing = list_instructions(entry.image, entry.result, sandbox)
    lines = [each for function in listing.functions for each in function.instructions()]
    [call] = [each for each in lines if each.text.endswith("<step>")]
    return call


def test_a_function_may_be_named_like_a_number_and_the_linker_says_nothing(entry):
    assert (entry.result.status, entry.build.log) == ("pass", "")


def test_the_instructions_add_up_to_each_functions_own_cycles(entry, sandbox):
    listing = list_instructions(entry.image, entry.result, sandbox)
    assert {each.name: sum(each.cycles) for each in listing.functions} == own_cycles(entry.result)
    assert sum(sum(each.executions) for each in listing.functions) == entry.result.instructions
    assert not [text for each in listing.functions for text in each.texts if text[0] == "("]


def test_a_comment_moves_the_line_of_a_result_that_is_not_measured_again(project, entry, sandbox):
    call = call_of_step(entry, sandbox)
    assert call.executions == 8
    assert f"{entry.image.program.addresses['step']:#x}" in call.text
    assert SourceMap(entry.image.elf).name_at(call.address) == CALL_LINE

    write_files(project, {"f.c": "/* Two more\nlines. */\n" + SOURCE})
    later = measured(project, sandbox)
    assert (later.image.digest, later.result) == (entry.image.digest, entry.result)
    assert SourceMap(later.image.elf).name_at(call.address) == "f.c:12"


def test_without_a_disassembler_the_cycles_are_still_there(entry, sandbox, monkeypatch):
    monkeypatch.setenv("PATH", "")
    listing = list_instructions(entry.image, entry.result, sandbox)
    assert "is not installed (apt install" in listing.problem
    assert {each.name: sum(each.cycles) for each in listing.functions} == own_cycles(entry.result)


def test_damaged_debug_data_gives_no_error(entry):
    section = ELFFile(io.BytesIO(entry.image.elf)).get_section_by_name(".debug_line")
    chance, address = random.Random(1), entry.image.program.addresses["step"]
    found = set()
    for _ in range(20):
        damaged = bytearray(entry.image.elf)
        damaged[section["sh_offset"] + chance.randrange(12)] = chance.randrange(256)
        found.add(SourceMap(bytes(damaged)).name_at(address))
    assert None in found
    assert SourceMap(b"no ELF file").name_at(address) is None


def test_a_result_that_fails_is_listed_without_counts(entry, sandbox):
    failed = entry.result.model_copy(update={"instruction_costs": ""})
    listing = list_instructions(entry.image, failed, sandbox)
    assert not listing.counted and {each.name for each in listing.functions} == {"add", "step"}


@pytest.mark.parametrize(
    ("target", "code", "expected"),
    [
        # A load takes 2 cycles, a branch 2 if taken and else 1, and a return 4.
        (
            "atmega128",
            "f: movw r30, r24 $ ldi r18, 3\n1: ld r0, Z $ lds r0, 0x100 $ dec r18 $ brne 1b $ ret",
            [(1, 1), (1, 1), (3, 6), (3, 6), (3, 3), (3, 5), (1, 4)],
        ),
        # An immediate or an indirect source takes 2 cycles, a jump always 2, and a return 3.
        (
            "msp430f1611",
            "f: mov #3, r14 $ 1: mov @r12, r15 $ dec r14 $ jnz 1b $ ret",
            [(1, 2), (3, 6), (3, 3), (3, 6), (1, 3)],
        ),
    ],
    ids=["avr", "msp430"],
)
def test_each_instruction_gets_the_cycles_of_the_manual(target, code, expected):
    with assembled(target, code) as chip:
        for _ in range(2):  # nothing is left from the call before
            rows = chip.call("f", chip.buffers, profile=True).instruction_costs
            assert list(unpack_costs(pack_costs(rows)).values()) == expected
