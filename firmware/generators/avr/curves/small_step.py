"""The ladder step as the entries of a table, which curves/avr_small_x25519.c interprets."""

from collections.abc import Sequence

from generators.math.formulas import STEP_BY_SQUARES
from generators.math.steps import Step
from generators.portable.calls import calls

_PLAN = """DA:P CB:Q A:sum2 B:dif2 U:sum3 V:dif3 X3:P VV:dif3 Z3:Q S3:sum3 D3:dif3
           AA:sum2 BB:dif2 E:P A4:sum2 B4:dif2 EE:P K:Q S2:sum2 D2:dif2"""
_OFFSETS = {"sum2": "A", "dif2": "B", "sum3": "C", "dif3": "D", "x1": "X1", "P": "P", "Q": "Q"}
_LAST_BYTE = {"sqr": ["1"], "mulc": ["0"]}


def _macro(name: str, steps: Sequence[Step]) -> str:
    entries = []
    for step in steps:
        for kernel, *places in calls(step):
            offsets = [*(_OFFSETS[place] for place in places), *_LAST_BYTE.get(kernel, [])]
            entries.append(f"{f'{kernel.upper()} + ' + ', '.join(offsets) + ',':<20} /* {step} */")
    lines = [f"#define {name}", *entries, "END"]
    return f"#define {name}_ENTRIES {len(entries)}\n" + " \\\n    ".join(lines) + "\n"


def header() -> str:
    """The C swaps the two points before each step, which takes the place of the choices."""
    steps = [step for step in STEP_BY_SQUARES.place(_PLAN) if step.kind != "choice"]
    middle = [step.result.name for step in steps].index("AA")
    return f"{_macro('ADDITION', steps[:middle])}\n{_macro('DOUBLING', steps[middle:])}"
