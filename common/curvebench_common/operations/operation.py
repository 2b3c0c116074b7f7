"""What every operation has: a signature, and cases with their right answers."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from curvebench_common.images.plan import Case, Check, Modulus, Plan
from curvebench_common.images.signature import Signature, identifier
from curvebench_common.operations.plan_cache import stored_plan


def entry_point(name: str) -> str:
    """Return the C symbol under which the library and its exports offer an operation."""
    return f"cb_{identifier(name)}"


@dataclass(frozen=True)
class Operation:
    name: str
    summary: str
    """One line with sizes and encodings, fit for a C comment."""
    signature: Signature
    make_cases: Callable[[], Iterable[Case]] = field(compare=False, repr=False)
    make_further_cases: Callable[[Case], Iterable[Case]] = field(
        default=lambda _: (), compare=False, repr=False
    )
    """Makes the random cases of a thorough plan. It is given the plan's first case."""
    modulus: Modulus | None = None
    checked_by: "Operation | None" = None
    """A built-in one is answered by the host's reference, any other by the strategy's function."""
    timed_lengths: dict[str, int] = field(default_factory=dict, compare=False)
    notice: str = ""
    """A warning that goes wherever the operation is shown."""
    built_in: bool = True
    _plans: dict[bool, Plan] = field(default_factory=dict, init=False, compare=False, repr=False)

    def plan(self, thorough: bool = False) -> Plan:
        """A thorough plan is the ordinary one, then many random cases that are not timed.

        Both need the same buffers, so one linked program serves both.
        """
        if thorough not in self._plans:
            make, name = partial(self._make_plan, thorough), self.name + "-thorough" * thorough
            self._plans[thorough] = stored_plan(name, make) if self.built_in else make()
        return self._plans[thorough]

    def _make_plan(self, thorough: bool) -> Plan:
        if thorough:
            plan = self.plan()
            further = self.make_further_cases(plan.cases[0])
            return plan.model_copy(update={"cases": (*plan.cases, *further)})
        cases = list(self.make_cases())
        plan = Plan.of(
            self.name, self.signature, cases, modulus=self.modulus, timed_lengths=self.timed_lengths
        )
        if self.checked_by is None:
            return plan
        return plan.model_copy(update={"check": _check(plan, self.checked_by)})


def _check(plan: Plan, checker: Operation) -> Check:
    """Its buffers have room for the longest that any case can bring."""
    signature, given = checker.signature, [c.for_check for c in plan.cases if c.for_check]
    longest = Case(
        label="longest",
        inputs=tuple(bytes(plan.room.get(name, 0)) for name in signature.input_names),
        expected=None,
        output_lengths=tuple(plan.room[output.name] for output in signature.outputs),
    )
    sized = Plan.of(checker.name, signature, [longest, *given])
    return Check(plan=sized.model_copy(update={"cases": ()}), by_reference=checker.built_in)
