"""Working out a stack depth from assembly. The kernels' own tests compare it with the simulator."""

import subprocess

import pytest

from curvebench_common.files.locations import bundled
from curvebench_common.manifest import Selection
from generators.listing import UnsupportedError
from generators.stack import effects
from generators.stack.depths import Depths
from generators.tables import kernel_stack, stack_allowances
from tests.support.firmware import bundled_project
from tests.support.kernels import stated_depth


def assembly(**functions):
    lines = [
        line
        for name, body in functions.items()
        for line in (f".global {name}", f"{name}:", *body.split("; "))
    ]
    return "\n".join(lines)


def test_the_deepest_path_counts_across_files():
    caller = assembly(f="push r4; jz 1; call #g; 1:; sub #6, r1; add #6, r1; pop r4; br #g")
    callee = assembly(g="sub #10, r1; add #10, r1; ret")
    assert Depths([caller, callee], effects.msp430).of("f", 2) == 2 + 2 + 2 + 10


def test_a_skipped_return_is_not_the_end():
    source = assembly(f="sbrc r24, 0; ret; push r2; pop r2; ret")
    assert Depths([source], effects.avr).of("f", 3) == 4


@pytest.mark.parametrize(
    ("reader", "body", "message"),
    [
        (effects.msp430, "1:; push r4; jnz 1; ret", "the stack of f depends on the path"),
        (effects.msp430, "sub r12, r1; ret", "can't follow the stack through `sub r12, r1`"),
        (effects.avr, "icall; ret", "can't follow the stack through `icall"),
        (effects.avr, "call f; ret", "f calls itself"),
        (effects.arm, "str r0, [sp, #-4]!; bx lr", "can't follow the stack"),
        (effects.arm, "bl elsewhere; bx lr", "can't find elsewhere"),
    ],
)
def test_what_cant_be_followed_is_refused(reader, body, message):
    with pytest.raises(UnsupportedError, match=message):
        Depths([assembly(f=body)], reader).of("f", 2)


@pytest.mark.parametrize(("frame", "builds"), [(160, True), (164, False)])
def test_a_look_up_that_outgrows_its_allowance_stops_the_build(tmp_path, frame, builds):
    lookup = f"sub sp, sp, #{frame}; add sp, sp, #{frame}; bx lr"
    (path := tmp_path / "kernels.S").write_text(assembly(cb_lookup=lookup))
    command = [
        "arm-none-eabi-gcc",
        f"-I{bundled('firmware') / 'core'}",
        "-fsyntax-only",
        "-xc",
        "-",
    ]
    source = stack_allowances.generate("arm11", str(path))
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert (done.returncode == 0, "cb_lookup" in done.stderr) == (builds, not builds)


def test_hand_written_kernels_can_state_their_depth():
    assert "size_t cb_fp448_kernel_stack(void) {\n    return 140;" in kernel_stack.generate(
        "fp448", "140"
    )


@pytest.mark.parametrize("target", ["atmega2560", "msp430f1611", "stm32f407", "arm1176"])
def test_operations_over_one_field_agree_on_the_depth_so_that_they_export_together(target):
    recipes = bundled_project().manifest.select(Selection([target], (), ["fast"]))
    found = {
        (file.name, stated_depth(target, recipe.operation, "fast"))
        for recipe in {each.library: each for each in recipes}.values()
        for file in recipe.library().generated
        if file.name.endswith("_stack.c")
    }
    assert len(found) == len(dict(found)) == 5
