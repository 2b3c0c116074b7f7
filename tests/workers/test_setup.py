"""An untimed set-up may prepare a key, and can't do the operation's work."""

from dataclasses import replace

import pytest

from curvebench_common.operations import catalogue, find_operation
from curvebench_worker.measuring.measure import measure
from tests.support.boards import image_of, virtual_board
from tests.support.projects import measure_project, strategy

XOR = """
[[operation]]
name = "xor"
inputs = [{ name = "block", bytes = 1 }, { name = "key", bytes = 1, secret = true }]
output_bytes = 1
vectors = "xor.csv"
"""
SOURCE = """
#include <stdint.h>
#define FUNCTION(name) void name(uint8_t *out, const uint8_t *block, const uint8_t *key)
static uint8_t kept;
FUNCTION(keep_key) { kept = *key; }
FUNCTION(use_key) { *out = kept ^ *block; }
FUNCTION(keep_block) { kept = *block; }
FUNCTION(use_block) { *out = kept ^ *key; }
FUNCTION(keep_answer) { kept = *block ^ *key; }
FUNCTION(use_answer) { *out = kept; }
FUNCTION(write_answer) { *out = *block ^ *key; }
FUNCTION(change_key) { ++*(uint8_t *)key; }
FUNCTION(nothing) {}
"""
WROTE = "wrote to the output or an input, in the set-up function"


def measure_pairs(folder, target, pairs, operation=XOR):
    """Return a result for each set-up, run before the function that `pairs` gives for it."""
    manifest = operation + "".join(
        strategy(target, symbol, name=setup, operation="xor", more=f'setup = {{ xor = "{setup}" }}')
        for setup, symbol in pairs.items()
    )
    rows = "block,key,output\n01,10,11\n0f,33,3c\n"
    files = {"curvebench.toml": manifest, "f.c": SOURCE, "xor.csv": rows}
    return {name: entry.result for name, entry in measure_project(folder, files).items()}


@pytest.mark.parametrize("target", ["atmega2560", "stm32f407"])
def test_a_set_up_sees_the_key_alone_and_writes_no_buffer(tmp_path, target):
    pairs = {"keep_key": "use_key", "keep_answer": "use_answer"}
    pairs |= {"write_answer": "nothing", "change_key": "write_answer"}
    results = measure_pairs(tmp_path, target, pairs)
    assert [result.status for result in results.values()] == ["pass", "wrong", "crash", "crash"]
    assert "after a set-up that can't see block" in results["keep_answer"].detail
    assert WROTE in results["write_answer"].detail and WROTE in results["change_key"].detail


def test_the_manifest_can_show_it_another_input_instead(tmp_path):
    operation = XOR.replace("bytes = 1 }", "bytes = 1, setup = true }")
    pairs = {"keep_block": "use_block", "keep_key": "use_key"}
    results = measure_pairs(tmp_path, "stm32f407", pairs, operation)
    assert [result.status for result in results.values()] == ["pass", "wrong"]


@pytest.mark.parametrize(
    ("target", "place", "status", "detail"),
    [
        ("atmega128", "kept", "wrong", "can't see a or b"),
        ("msp430f1611", "kept", "wrong", "can't see a or b"),
        ("atmega128", "*out", "crash", WROTE),
    ],
)
def test_a_board_hides_the_same(tmp_path, target, place, status, detail):
    source = f"""
    #include <stdint.h>
    static uint16_t kept;
    void prepare(uint16_t *out, uint8_t *a, uint8_t *b) {{ {place} = (uint16_t)*a * *b; }}
    void f(uint16_t *out) {{ *out = {place}; }}
    """
    image = image_of(tmp_path, target, source, 'setup = { "int8.mul" = "prepare" }')
    first = image.plan.model_copy(update={"cases": image.plan.cases[:1]})
    with virtual_board(target) as board:
        result = measure(replace(image, plan=first), board)
    assert result.status == status and detail in result.detail


def test_no_built_in_operation_shows_it_all_of_its_inputs():
    for operation in (*catalogue(), find_operation("int8.mul"), find_operation("int8.sqr")):
        assert not all(each.setup for each in operation.signature.inputs), operation.name
