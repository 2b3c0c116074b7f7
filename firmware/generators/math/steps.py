"""The notation of formulas.py, and `Formula.place`, through which every back end reads a formula.

A formula is a list of assignments, each of which is one of these:

    XX = x * x                  a product
    F = BB + (c - 1) * E        a sum with small weights, where c is the field's ladder constant
    A = sum3 if bit else sum2   a choice by the formula's secret bit
    exchange(F, G)              two values change places if that bit is 1

A back end says in which order it wants them, and where each value is kept. `place` checks that,
and returns steps that the back end turns into code one by one.
"""

import ast
import random
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from generators.listing import UnsupportedError

Kind = Literal["product", "sum", "choice", "exchange"]


class Weight(NamedTuple):
    """The number `plain + of_c * c`."""

    plain: int
    of_c: int = 0

    def at(self, c: int) -> int:
        return self.plain + self.of_c * c


class Value(NamedTuple):
    name: str
    place: str = ""
    is_loose: bool = False
    """It is only added and subtracted, so a back end may put off folding its last carries."""


@dataclass(frozen=True)
class Step:
    kind: Kind
    result: Value
    operands: tuple[Value, ...]
    """A choice takes its first if the bit is 1. An exchange has no result of its own."""
    weights: tuple[Weight, ...] = ()

    def __str__(self) -> str:
        names = [operand.name for operand in self.operands]
        if self.kind == "exchange":
            return f"Exchange {names[0]} and {names[1]} if the bit is 1"
        if self.kind == "sum":
            value = " ".join(map(_term, self.weights, names)).removeprefix("+ ")
        elif self.kind == "choice":
            value = f"{names[0]} if the bit is 1, else {names[1]}"
        else:
            value = f"{names[0]}^2" if names[0] == names[1] else " ".join(names)
        return f"{self.result.name} = {value}"


@dataclass(frozen=True)
class Formula:
    summary: str
    source: str
    exceptions: str
    text: str
    outputs: Mapping[str, str]
    """The value that each place holds in the end. An input starts in the place of its own name."""
    steps: tuple[Step, ...] = field(init=False)

    def __post_init__(self) -> None:
        lines = "\n".join(line.strip() for line in self.text.splitlines())
        object.__setattr__(self, "steps", tuple(map(_parse, ast.parse(lines).body)))

    @property
    def inputs(self) -> list[str]:
        results = {step.result.name for step in self.steps}
        read = [*(v.name for step in self.steps for v in step.operands), *self.outputs.values()]
        return [name for name in dict.fromkeys(read) if name not in results]

    @property
    def contract(self) -> str:
        """The comment above the code, in whatever language."""
        products = [len(set(step.operands)) for step in self.steps if step.kind == "product"]
        cost = " + ".join(
            f"{products.count(n)}{x}" for n, x in ((2, "M"), (1, "S")) if n in products
        )
        parts = self.summary, cost and f"It takes {cost}.", self.exceptions, f"({self.source})"
        return textwrap.fill(" ".join(" ".join(parts).split()), 92)

    def evaluate(self, inputs: Mapping[str, int], c: int, bit: int) -> dict[str, int]:
        """Return the outputs by place, over the integers."""
        values = _run(self.steps, inputs, c, bit)
        return {place: values[name] for place, name in self.outputs.items()}

    def place(self, plan: str) -> list[Step]:
        """Return the steps as a plan orders them, such as `S:e XX:P exchange Z3:z/swapped`.

        Each word names a value, and after a colon the place that takes it. A back end that
        allocates places itself gives none. `/swapped` reverses the operands. A sum that the plan
        leaves out becomes part of the sums that use it.
        """
        known = {step.result.name: step for step in self.steps}
        places, steps = {name: name for name in self.inputs}, []
        for word in plan.split():
            name, _, place = word.removesuffix("/swapped").partition(":")
            if name not in known or name in places:
                raise UnsupportedError(f"the plan's {name} is unknown, or comes twice")
            step = _with_sums_inlined(known[name], known, places)
            if word.endswith("/swapped"):
                step = replace(step, operands=step.operands[::-1], weights=step.weights[::-1])
            places[name] = place or name
            steps.append(step)
        solid = {v.name for s in steps if s.kind in ("product", "choice") for v in s.operands}
        solid |= {*self.inputs, *self.outputs.values()}
        values = {name: Value(name, place, name not in solid) for name, place in places.items()}
        placed = [
            replace(
                s, result=values[s.result.name], operands=tuple(values[v.name] for v in s.operands)
            )
            for s in steps
        ]
        self._check_order(placed)
        if ":" in plan:
            self._check_places(placed)
        return placed

    def _check_order(self, steps: Iterable[Step]) -> None:
        """Moving a step across an exchange is allowed only where that changes nothing."""
        rng = random.Random(0)
        inputs, c = {name: rng.getrandbits(64) for name in self.inputs}, rng.getrandbits(64)
        for bit in (0, 1):
            values = _run(steps, inputs, c, bit)
            for place, expected in self.evaluate(inputs, c, bit).items():
                if values.get(self.outputs[place]) != expected:
                    raise UnsupportedError(f"the plan doesn't compute {self.outputs[place]}")

    def _check_places(self, steps: Iterable[Step]) -> None:
        held = {name: name for name in self.inputs}
        for step in steps:
            for name, place, _ in step.operands:
                if held[place] != name:
                    raise UnsupportedError(f"{held[place]} has overwritten {name} before: {step}")
            held[step.result.place] = step.result.name
        for place, name in self.outputs.items():
            if held.get(place) != name:
                raise UnsupportedError(f"the plan doesn't leave {name} in {place}")


def _run(steps: Iterable[Step], inputs: Mapping[str, int], c: int, bit: int) -> dict[str, int]:
    values = dict(inputs)
    for step in steps:
        operands, name = [values[each.name] for each in step.operands], step.result.name
        if step.kind == "product":
            values[name] = operands[0] * operands[1]
        elif step.kind == "sum":
            values[name] = sum(w.at(c) * x for w, x in zip(step.weights, operands, strict=True))
        elif step.kind == "choice":
            values[name] = operands[1 - bit]
        elif bit:
            values[step.operands[1].name], values[step.operands[0].name] = operands
    return values


def _with_sums_inlined(step: Step, known: Mapping[str, Step], ready: Mapping[str, str]) -> Step:
    missing = [each.name for each in step.operands if each.name not in ready]
    if not missing:
        return step
    if any(each.kind != "sum" for each in (step, *(known[name] for name in missing))):
        raise UnsupportedError(f"the plan needs {' and '.join(missing)} before: {step}")
    terms: list[tuple[Weight, str]] = []
    for weight, (name, *_) in zip(step.weights, step.operands, strict=True):
        if name in ready:
            terms.append((weight, name))
        else:
            inner = _with_sums_inlined(known[name], known, ready)
            both = zip(inner.weights, inner.operands, strict=True)
            terms += [(_times(weight, each), operand.name) for each, operand in both]
    return _sum(step.result, terms)


def _parse(line: ast.stmt) -> Step:
    match line:
        case ast.Expr(ast.Call(ast.Name("exchange"), [ast.Name(first), ast.Name(second)])):
            return Step("exchange", Value("exchange"), (Value(first), Value(second)))
        case ast.Assign([ast.Name(r)], ast.IfExp(ast.Name("bit"), ast.Name(a), ast.Name(b))):
            return Step("choice", Value(r), (Value(a), Value(b)))
        case ast.Assign([ast.Name(r)], ast.BinOp(ast.Name(a), ast.Mult(), ast.Name(b))) if a != "c":
            return Step("product", Value(r), (Value(a), Value(b)))
        case ast.Assign([ast.Name(r)], total):
            return _sum(Value(r), _terms(total))
    raise UnsupportedError(f"a formula can't have the step {ast.unparse(line)}")


def _terms(node: ast.expr) -> list[tuple[Weight, str]]:
    match node:
        case ast.Name(name):
            return [(Weight(1), name)]
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            factor = Weight(1 if isinstance(sign, ast.Add) else -1)
            return [*_terms(left), *((_times(factor, w), name) for w, name in _terms(right))]
        case ast.BinOp(ast.Constant(int(plain)), ast.Mult(), ast.Name(name)):
            return [(Weight(plain), name)]
        case ast.BinOp(factor_of_c, ast.Mult(), ast.Name(name)):
            weights = {"c": Weight(0, 1), "c - 1": Weight(-1, 1)}
            if weight := weights.get(ast.unparse(factor_of_c)):
                return [(weight, name)]
    raise UnsupportedError(f"a formula can't have the term {ast.unparse(node)}")


def _sum(result: Value, terms: Iterable[tuple[Weight, str]]) -> Step:
    total: dict[str, Weight] = {}
    for weight, name in terms:
        before = total.get(name, Weight(0))
        total[name] = Weight(before.plain + weight.plain, before.of_c + weight.of_c)
    return Step("sum", result, tuple(map(Value, total)), tuple(total.values()))


def _times(a: Weight, b: Weight) -> Weight:
    assert not (a.of_c and b.of_c), "no weight has c^2"
    return Weight(a.plain * b.plain, a.plain * b.of_c + a.of_c * b.plain)


def _term(weight: Weight, name: str) -> str:
    sign = -1 if (weight.of_c or weight.plain) < 0 else 1
    plain, of_c = _times(Weight(sign), weight)
    factor = ("(c - 1) " if plain else "c ") if of_c else "" if plain == 1 else f"{plain} "
    return f"{'+' if sign > 0 else '-'} {factor}{name}"
