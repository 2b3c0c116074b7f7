"""Tells the curves how much stack a strategy's kernels take, so that they can wipe it.

`tables.kernel_stack fp448 avr generated:*.S` works that out from the strategy's assembly. For
kernels written by hand, `tables.kernel_stack fp448 140` takes their largest `stack_bytes`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from generators.listing import require
from generators.math.fields import Field, find_field
from generators.stack import effects
from generators.stack.depths import Depths


class _Architecture(NamedTuple):
    reader: effects.Reader
    return_bytes: dict[str, int]
    """What a call pushes, under each condition for the preprocessor. The last holds otherwise."""
    product_saves: int
    """The bytes of registers that field_product_template.h saves: r, and a frame pointer."""


_ARM = _Architecture(effects.arm, {"": 0}, 16)
_ARCHITECTURES = {
    "avr": _Architecture(effects.avr, {"__AVR_3_BYTE_PC__": 3, "": 2}, 4),
    "msp430": _Architecture(effects.msp430, {"": 2}, 4),
    "cortex-m4": _ARM,
    "arm11": _ARM,
}

_ALLOWANCES = {
    r"cb_keccak_permute": ("keccak.h", "CB_KECCAK_STACK_BYTES + CB_FRAME_BYTES"),
    r"cb_(\w+_)?lookup\w*|cb_\w+_comb_entry": ("lookup.h", "CB_LOOKUP_STACK_BYTES"),
    r"cb_\w+_(divstep|safegcd_)\w+": ("secrets.h", "3 * CB_FRAME_BYTES"),
}
"""The routines that stand in for C, whose callers wipe as deep as that C would go."""


def generate(name: str, depth_or_architecture: str, *paths: str) -> str:
    field = find_field(name)
    if depth_or_architecture.isdecimal():
        return _source(field, {"": int(depth_or_architecture)}, [])
    chosen = require("the depth or architecture", depth_or_architecture, _ARCHITECTURES)
    architecture = _ARCHITECTURES[chosen]
    depths = Depths((Path(path).read_text() for path in paths), architecture.reader)
    # Like `stack_bytes`, this leaves out the return address, which CB_FRAME_BYTES counts.
    deepest = {
        condition: max(_kernel_depths(field, depths, pushed, architecture.product_saves)) - pushed
        for condition, pushed in architecture.return_bytes.items()
    }
    pushed = max(architecture.return_bytes.values())
    checks = [
        (header, f'_Static_assert({depths.of(each, pushed)} <= {allowed}, "{each}");\n')
        for pattern, (header, allowed) in _ALLOWANCES.items()
        for each in depths.exported
        if re.fullmatch(pattern, each)
    ]
    return _source(field, deepest, checks)


def _kernel_depths(field: Field, depths: Depths, pushed: int, product_saves: int) -> Iterator[int]:
    """Those that only verification calls see no secret, and don't count."""
    prefix, others = f"cb_{field.name}_", "|".join([*_ALLOWANCES, r"\w+_public_\w+"])
    for each in depths.exported:
        if each.startswith(prefix) and not re.fullmatch(others, each):
            yield depths.of(each, pushed)
    if f"{prefix}mul" not in depths.exported:
        callees = f"cb_int{field.bits}_mul", f"cb_int{field.bits}_sqr", f"{prefix}reduce"
        frame = pushed + product_saves + 2 * field.size
        yield from (frame + depths.of(each, pushed) for each in callees)


def _source(field: Field, deepest: dict[str, int], checks: list[tuple[str, str]]) -> str:
    body = f"    return {deepest['']};\n"
    for condition in filter(None, deepest):
        body = f"#ifdef {condition}\n    return {deepest[condition]};\n#else\n{body}#endif\n"
    includes = "".join(f'#include "{header}"\n' for header in sorted({h for h, _ in checks}))
    assertions = "".join(assertion for _, assertion in checks)
    if checks:
        assertions = f"\n/* These are wiped by their callers, to a fixed depth. */\n{assertions}"
    return f"""\
/* The most stack that a kernel of this strategy takes. Entry points wipe that far down. */
#include <stddef.h>
{includes}
size_t cb_{field.name}_kernel_stack(void) {{
{body}}}
{assertions}"""
