"""Tells the curves how much stack a strategy's kernels take, so that they can wipe it.

`tables.kernel_stack fp448 avr FILE...` works that out for the functions `cb_fp448_*` in those
assembly files, or for all their functions if the field is the tower's `fq32`. For kernels that it
can't read, `tables.kernel_stack fp448 140` takes their largest `stack_bytes`.
"""

import re
from collections.abc import Iterator

from generators.listing import UnsupportedError
from generators.math.fields import find_field
from generators.stack.architectures import find_architecture
from generators.stack.depths import Depths
from generators.tables.stack_allowances import ALLOWANCES

_NOT_COUNTED = re.compile("|".join([*ALLOWANCES, r"\w+_public_\w+"]))
"""The `public` routines serve verification, and see no secret."""
_TOWER = "fq32"


def generate(name: str, depth_or_architecture: str, *paths: str) -> str:
    field = name if name == _TOWER else find_field(name).name
    if depth_or_architecture.isdecimal():
        return _source(field, {"": int(depth_or_architecture)})
    architecture = find_architecture(depth_or_architecture)
    try:
        depths, saves = architecture.depths(paths), architecture.product_saves
        # Like `stack_bytes`, this leaves out the return address, which CB_FRAME_BYTES counts.
        deepest = {
            macro: max(_kernel_depths(field, depths, pushed, saves)) - pushed
            for macro, pushed in architecture.return_bytes.items()
        }
    except UnsupportedError as error:
        advice = f"In place of the part kernel-stack, generate `tables.kernel_stack {field} BYTES`"
        raise UnsupportedError(f"{error}. {advice}") from None
    return _source(field, deepest)


def _kernel_depths(name: str, depths: Depths, pushed: int, product_saves: int) -> Iterator[int]:
    if name == _TOWER:
        yield from (depths.of(each, pushed) for each in depths.exported)
        return
    field = find_field(name)
    prefix = f"cb_{field.name}_"
    for each in depths.exported:
        if each.startswith(prefix) and not _NOT_COUNTED.fullmatch(each):
            yield depths.of(each, pushed)
    if f"{prefix}mul" not in depths.exported:  # then it is C, around a product of integers
        callees = f"cb_int{field.bits}_mul", f"cb_int{field.bits}_sqr", f"{prefix}reduce"
        frame = pushed + product_saves + 2 * field.size
        yield from (frame + depths.of(each, pushed) for each in callees)


def _source(field: str, deepest: dict[str, int]) -> str:
    body = f"    return {deepest['']};\n"
    for macro in filter(None, deepest):
        body = f"#ifdef {macro}\n    return {deepest[macro]};\n#else\n{body}#endif\n"
    return f"""\
/* The most stack that a kernel of this strategy takes. Entry points wipe that far down. */
#include <stddef.h>

size_t cb_{field}_kernel_stack(void) {{
{body}}}
"""
