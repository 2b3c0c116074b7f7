"""Each kind of leak is caught on each architecture, and traced to its instruction and line."""

import pytest

from tests.support.projects import measure_project, strategy, write_files

# Each stub gets `out` and the two secrets of int8.mul, misbehaves, and goes on to `multiply`.
# The comment on a line names the function in which that line must be blamed.
AVR = """
    .macro secret
        movw r30, r22
        ld r18, Z
    .endm
    .global branch, balanced, lookup
    branch: secret
        lsr r18
        brcs 1f  /* branch */
        nop
        nop
    1:  jmp multiply
    balanced: secret
        lsr r18
        brcs 1f  /* balanced */
        nop
    1:  jmp multiply
    lookup: secret
        andi r18, 1
        movw r30, r24
        add r30, r18
        adc r31, r1
        ld r18, Z  /* lookup */
        jmp multiply
"""
MSP430 = """
    .global branch, balanced, lookup
    branch: bit.b #1, 0(r13)
        jz 1f  /* branch */
        nop
    1:  br #multiply
    balanced: bit.b #1, 0(r13)
        jz 1f  /* balanced */
        br #multiply
    1:  br #multiply
    lookup: mov.b @r13, r15
        and #1, r15
        add r12, r15
        mov.b @r15, r15  /* lookup */
        br #multiply
"""
ARM = """
    .syntax unified
    .macro function name
        .global \\name
        .type \\name, %function
    \\name: ldrb r3, [r1]
        ands r3, #1
    .endm
    function branch
        beq 1f  /* branch */
        .rept 12
        nop
        .endr
    1:  b multiply
    function balanced
        beq 1f  /* balanced */
        .rept PADDING
        mov r12, r12
        .endr
        b multiply
        .balign 4
    1:  b multiply
    function lookup
        ldrb r3, [r0, r3]  /* lookup */
        b multiply
    function conditional
        it ne
        ldrbne r3, [r0]  /* conditional */
        b multiply
"""
STUBS = {
    "atmega2560": AVR,
    "atmega128": AVR,
    "atmega328p": AVR,
    "msp430f1611": MSP430,
    "stm32f407": "#define PADDING 1" + ARM,
    "arm1176": "#define PADDING 6" + ARM,
}
C = """\
#include <stdint.h>
void multiply(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    unsigned product = (unsigned)*a * *b;
    out[0] = product;
    out[1] = product >> 8;
}
void loop(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    for (uint8_t i = *a; i; i--) __asm__ volatile("nop");
    multiply(out, a, b);
}
void residue(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    volatile uint8_t copy[16];
    copy[3] = *a;
    multiply(out, (const uint8_t *)&copy[3], b);
}
"""


@pytest.fixture(scope="module", params=STUBS)
def measured(request, tmp_path_factory):
    target = request.param
    names = ["multiply", "loop", "residue", "branch", "balanced", "lookup"]
    names += ["conditional"] * ("conditional" in STUBS[target])
    manifest = "".join(strategy(target, n, name=n, sources=["f.c", "stubs.S"]) for n in names)
    folder = write_files(tmp_path_factory.mktemp(target), {"f.c": C, "stubs.S": STUBS[target]})
    entries = measure_project(folder, {"curvebench.toml": manifest})
    assert [entry for entry in entries.values() if not entry.result] == []
    return entries, STUBS[target].split("\n")


def test_each_leak_is_caught_and_blamed_on_its_line(measured):
    entries, lines = measured
    expected = {
        "branch": ({"leaks"}, "branch"),
        "balanced": ({"constant-cycles"}, "branch"),
        "lookup": ({"constant-cycles"}, "address"),
        "conditional": ({"constant-cycles", "leaks"}, "condition"),
    }
    for name in expected.keys() & entries.keys():
        result = entries[name].result
        verdicts, kind = expected[name]
        line = next(i for i, text in enumerate(lines, 1) if f"/* {name} */" in text)
        assert result.timing in verdicts, (name, result.cycles_min, result.cycles_max)
        assert (result.divergence.kind, result.divergence.function) == (kind, name)
        assert (
            entries[name].source_line(entries[name].result.divergence.address) == f"stubs.S:{line}"
        )


def test_straight_code_is_constant_and_a_secret_loop_in_c_leaks(measured):
    entries, _ = measured
    straight, loop = entries["multiply"].result, entries["loop"].result
    assert (straight.timing, straight.divergence) == ("constant", None)
    assert straight.cycles_min == straight.cycles == straight.cycles_max
    assert (loop.timing, loop.divergence.function) == ("leaks", "loop")
    assert loop.cycles_min < loop.cycles < loop.cycles_max
    assert entries["loop"].source_line(entries["loop"].result.divergence.address) == "f.c:8"


def test_a_secret_left_on_the_stack_is_noticed(measured):
    entries, _ = measured
    assert entries["multiply"].result.stack_wiped is True
    assert entries["residue"].result.stack_wiped is False


def test_a_comparison_that_ends_early_leaks_though_only_a_later_row_matches(tmp_path):
    files = {
        "curvebench.toml": strategy("stm32f407", operation="equal")
        + '[[operation]]\nname = "equal"\noutput_bytes = 1\nvectors = "equal.csv"\n'
        'inputs = [{ name = "tag", bytes = 2, secret = true }, { name = "guess", bytes = 2 }]\n',
        "equal.csv": "tag,guess,output\n0102,0902,00\n0102,0102,01\n",
        "f.c": """
            void f(char *out, const volatile char *tag, const char *guess) {
                *out = tag[0] == guess[0] && tag[1] == guess[1];
            }
        """,
    }
    result = measure_project(tmp_path, files)["mine"].result
    assert (result.status, result.timing) == ("pass", "leaks")
    assert result.divergence.cases == ("row 3", "row 3 with random secrets")
