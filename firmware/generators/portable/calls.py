"""Turns a formula's steps into calls of the kernels in fields/field.h."""

from collections.abc import Iterator

from generators.listing import UnsupportedError
from generators.math.steps import Step

Call = tuple[str, ...]
"""A kernel's name, the place of its result, and those of its operands."""


def calls(step: Step) -> Iterator[Call]:
    result, places = step.result.place, [operand.place for operand in step.operands]
    if step.kind == "product":
        yield ("sqr", result, places[0]) if places[0] == places[1] else ("mul", result, *places)
    elif step.kind == "exchange":
        yield "cswap", *places, "bit"
    elif step.kind == "sum":
        yield from _sum(step, result, places)
    else:
        raise UnsupportedError(f"no kernel of field.h can do: {step}")


def _sum(step: Step, result: str, places: list[str]) -> Iterator[Call]:
    """A multiple of c comes first. Each other term is added or subtracted as often as it counts."""
    terms = list(zip(step.weights, places, strict=True))
    scaled = [place for weight, place in terms for _ in range(abs(weight.of_c))]
    rest = [
        ("add" if w.plain > 0 else "sub", place) for w, place in terms for _ in range(abs(w.plain))
    ]
    if not scaled and rest[0][0] == "add":
        (_, first), (kernel, second), *rest = rest
        yield kernel, result, first, second
    elif sum(weight.of_c for weight in step.weights) == len(scaled) == 1:
        yield "mulc", result, scaled[0]
    else:
        raise UnsupportedError(f"the kernels of field.h can't start: {step}")
    for kernel, place in rest:
        if place == result:
            raise UnsupportedError(f"the result overwrites an operand too early in: {step}")
        yield kernel, result, result, place
