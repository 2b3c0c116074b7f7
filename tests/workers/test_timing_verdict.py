"""Each kind of leak is caught on each architecture, and traced to its instruction and line."""

from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import pytest

from curvebench_common.chips.targets import TARGETS
from curvebench_common.errors import UserError
from curvebench_common.manifest import load_manifest
from curvebench_common.results.leaks import new_declarations
from curvebench_worker.build import Builder
from curvebench_worker.measuring.measure import measure
from curvebench_worker.sandbox.bubblewrap import Sandbox
from curvebench_worker.simulators.runner import Simulator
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
    function select
        it ne
        movne r3, #5  /* select */
        b multiply
"""
STUBS = {
    "atmega2560": AVR,
    "msp430f1611": MSP430,
    "stm32f407": "#define PADDING 1" + ARM,
    "arm1176": "#define PADDING 6" + ARM,
}
C = """\
#include <valgrind/memcheck.h>
#define APART __attribute__((noinline))
#define SPIN(times) for (uint8_t i = times; i; i--) __asm__ volatile("nop")
#define OPERATION(name) void name(uint8_t *out, const uint8_t *a, const uint8_t *b)
APART void multiply(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    unsigned product = (unsigned)*a * *b;
    out[0] = product;
    out[1] = product >> 8;
}
APART void spin(uint8_t times) { SPIN(times); } /* spin */
OPERATION(loop) {
    spin(*a); /* loop */
    multiply(out, a, b);
}
OPERATION(residue) {
    volatile uint8_t copy[16];
    copy[3] = *a;
    multiply(out, (const uint8_t *)&copy[3], b);
}
OPERATION(divide) {
    volatile unsigned quotient = 60000u / (*b | 1u); /* divide */
    multiply(out, a, b);
}
OPERATION(blinded) {
    uint8_t noise;
    cb_random_bytes(&noise, 1);
    spin(noise);
    multiply(out, a, b);
}
OPERATION(marked) {
    uint8_t own = 3;
    CB_SECRET(&own, 1);
    CB_SECRET(a, 1);
    spin(own ^ *a);
    multiply(out, a, b);
}
OPERATION(revealed) {
    uint8_t both[] = {*a, *b};
    VALGRIND_MAKE_MEM_DEFINED(both, 1); /* revealed */
    spin(both[0]);
#ifdef TOO_MUCH
    spin(both[1]);
#endif
    multiply(out, a, b);
}
APART int low_bits(const uint8_t *a) { return *a & 7; }
APART void copy(uint8_t *to, const uint8_t *from) { *to = *from; }
APART void spin_at(const uint8_t *times) { SPIN(*times); }
OPERATION(by_function) {
    uint8_t copied, given = *b;
    SPIN(low_bits(a));
    copy(&copied, a);
    SPIN(copied);
    spin_at(&given);
    spin(*b);
#ifdef ONCE_MORE
    SPIN(low_bits(b));
#endif
    multiply(out, a, b);
}
"""
BY_FUNCTION = """declassify = [
    { function = "low_bits", result = true },
    { function = "copy", output = 1, bytes = 1 },
    { function = "spin_at", argument = 1, bytes = 1 },
    { function = "spin", argument = 1 },
]"""
# Each strategy's function and further keys.
EVERYWHERE = {
    **{name: (name, "") for name in ("multiply", "loop", "branch", "balanced", "lookup")},
    "residue": ("residue", 'expect_wiped = ["stack"]'),
    "revealed": ("revealed", ""),
    "by_function": ("by_function", BY_FUNCTION),
}
ON_ARM = {name: (name, "") for name in ("conditional", "select")}
ON_CORTEX_M4 = {
    **{name: (name, "") for name in ("divide", "blinded", "marked")},
    "too_much": ("revealed", 'defines = ["TOO_MUCH"]'),
    "freed": ("branch", 'declassify = [{ function = "branch", branches = 1 }]'),
    "freed_address": ("lookup", 'declassify = [{ function = "lookup", addresses = 1 }]'),
    "once_more": ("by_function", f'defines = ["ONCE_MORE"]\n{BY_FUNCTION}'),
    "too_few": ("by_function", 'declassify = [{ function = "by_function", branches = 1 }]'),
}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    @cache
    def entries_of(target):
        strategies = EVERYWHERE | (ON_ARM if ARM in STUBS[target] else {})
        strategies |= ON_CORTEX_M4 if target == "stm32f407" else {}
        manifest = "".join(
            strategy(target, function, name=name, sources=["f.c", "stubs.S"], more=more)
            for name, (function, more) in strategies.items()
        )
        files = {"f.c": C, "stubs.S": STUBS[target], "curvebench.toml": manifest}
        entries = measure_project(tmp_path_factory.mktemp(target), files)
        assert [e for e in entries.values() if not e.result or e.result.status != "pass"] == []
        return entries

    return entries_of


def line_of(mark, text, file):
    lines = text.split("\n")
    return f"{file}:{next(n for n, line in enumerate(lines, 1) if f'/* {mark} */' in line)}"


@pytest.mark.parametrize("target", STUBS)
def test_each_leak_is_caught_and_blamed_on_its_line(measured, target):
    entries = measured(target)
    expected = {
        "branch": ("leaks", "branch"),
        "balanced": ("constant-cycles", "branch"),
        "lookup": ("leaks" if target == "arm1176" else "constant-cycles", "address"),
        "conditional": ("leaks", "condition"),
        "select": ("constant-cycles", "condition"),
    }
    for name in expected.keys() & entries.keys():
        result = entries[name].result
        (place,) = result.places
        assert (result.timing, place.kind) == expected[name], name
        assert (place.function, place.sources, result.divergence) == (name, ["a"], None)
        assert entries[name].source_line(place.address) == line_of(name, STUBS[target], "stubs.S")
    uneven = entries["branch"].result
    assert uneven.places[0].spread == uneven.secret_spread > 0


@pytest.mark.parametrize("target", STUBS)
def test_straight_code_is_constant_and_a_secret_loop_in_c_leaks(measured, target):
    straight, loop = measured(target)["multiply"].result, measured(target)["loop"]
    assert (straight.timing, straight.timing_basis, straight.places) == ("constant", "tracked", [])
    assert straight.cycles_min == straight.cycles == straight.cycles_max
    assert loop.result.timing == "leaks"
    for place in loop.result.places:
        (caller,) = place.callers
        assert (place.function, caller.function, place.sources) == ("spin", "loop", ["a"])
        assert loop.source_line(caller.address) == line_of("loop", C, "f.c")
    assert loop.source_line(loop.result.places[0].address) == line_of("spin", C, "f.c")


@pytest.mark.parametrize("target", STUBS)
def test_a_secret_left_on_the_stack_is_noticed(measured, target):
    clean, untidy = measured(target)["multiply"], measured(target)["residue"]
    assert (clean.result.stack_wiped, clean.result.residue.stack_bytes) == (True, 0)
    assert clean.result.residue.register_bytes > 0
    assert (untidy.result.stack_wiped, untidy.result.residue.stack_bytes) == (False, 1)
    assert (clean.figures.fails_on, untidy.figures.fails_on) == (None, "residue")


@pytest.mark.parametrize("target", STUBS)
def test_declared_values_are_public_and_listed(measured, target):
    in_source, in_manifest = measured(target)["revealed"], measured(target)["by_function"].result
    assert (in_source.result.timing, in_manifest.timing) == ("constant", "constant")
    assert in_source.result.secret_spread > 0
    (declared,) = in_source.result.declarations
    assert declared.key == ("source", "1 byte", "revealed")
    assert in_source.source_line(declared.address) == line_of("revealed", C, "f.c")
    used = [each.function for each in in_manifest.declarations if each.used]
    assert used == ["low_bits", "copy", "spin_at", "spin"]


def test_a_declaration_frees_nothing_else(measured):
    results = {name: entry.result for name, entry in measured("stm32f407").items()}
    assert results["too_much"].timing == "leaks"
    assert {source for place in results["too_much"].places for source in place.sources} == {"b"}
    for name in ("freed", "freed_address"):
        assert (results[name].timing, [p.declared for p in results[name].places]) == (
            "constant",
            [True],
        )
    assert results["too_few"].timing == "leaks"
    assert not any(place.declared for place in results["too_few"].places)
    assert [declaration.used for declaration in results["too_few"].declarations] == [False]


def test_a_further_call_of_a_declared_function_is_a_new_declaration(measured):
    before, after = (measured("stm32f407")[name].result for name in ("by_function", "once_more"))
    (new,) = new_declarations(before.declarations, after.declarations)
    assert (after.timing, new.function, new.call_stacks) == ("constant", "low_bits", 2)
    assert new_declarations(after.declarations, before.declarations) == []


def test_divisions_random_bytes_and_marked_bytes_count(measured):
    divide, blinded = measured("stm32f407")["divide"], measured("stm32f407")["blinded"].result
    (place,) = divide.result.places
    assert (divide.result.timing, place.kind, place.sources) == ("leaks", "division", ["b"])
    assert divide.source_line(place.address) == line_of("divide", C, "f.c")
    assert (blinded.timing, blinded.secret_spread) == ("leaks", 0)
    assert blinded.places[0].sources == ["random bytes"]
    assert measured("stm32f407")["marked"].result.places[0].sources == ["a", "marked secret"]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ('{ function = "f" }', "needs exactly one of"),
        ('{ function = "f", output = 1 }', "needs bytes"),
        ('{ function = "f", result = true, bytes = 4 }', "only with argument or output"),
        ('{ function = "f", result = true, operation = "x" }', "'x' is not in 'operations'"),
        ('{ function = "f", reslut = true }', "Did you mean 'result'"),
    ],
)
def test_a_faulty_declaration_is_refused(tmp_path, entry, complaint):
    manifest = strategy("atmega128", more=f"declassify = [{entry}]")
    with pytest.raises(UserError, match=complaint):
        load_manifest(write_files(tmp_path, {"curvebench.toml": manifest, "f.c": ""}))


class Blind:
    """A simulator whose tracker is told of no secret but `b`, or that has none, like a board."""

    def __init__(self, target, has_tracker):
        self._simulator = Simulator(TARGETS[target], Sandbox.open(required=True))
        self._has_tracker = has_tracker
        self.method, self.name = self._simulator.method, self._simulator.name

    @contextmanager
    def load(self, program):
        with self._simulator.load(program) as session:
            tracker = session.tracker(())
            track = tracker.track
            tracker.track = lambda call: track(replace(call, secrets=call.secrets[1:]))
            session.tracker = lambda declassify: tracker if self._has_tracker else None
            yield session


@pytest.mark.parametrize(
    ("function", "has_tracker", "timing", "basis"),
    [
        ("loop", True, "leaks", "tracked"),
        ("loop", False, "leaks", "sampled"),
        ("revealed", False, None, "sampled"),
    ],
)
def test_the_comparison_of_runs_still_judges(
    tmp_path_factory, function, has_tracker, timing, basis
):
    files = {"curvebench.toml": strategy("atmega328p", function), "f.c": C}
    manifest = load_manifest(write_files(tmp_path_factory.mktemp("blind"), files))
    cache_folder = tmp_path_factory.getbasetemp() / "blind-cache"
    builder = Builder(manifest, Sandbox.open(required=True), cache_folder)
    image = builder.build(manifest.recipes[0]).image
    assert ("cb_declassify" in image.program.addresses) == (function == "revealed")
    result = measure(image, Blind("atmega328p", has_tracker))
    assert (result.timing, result.timing_basis, result.places) == (timing, basis, [])
    assert (result.divergence.kind, result.divergence.function) == ("branch", "spin")
