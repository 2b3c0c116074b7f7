"""Compares two commits, and decides whether the second may be merged.

`compare`, `submit`, GitHub and the Compare page all get their verdict from here.
"""

from curvebench_common.comparison.changes import KINDS, Change, Kind, judge
from curvebench_common.comparison.figures import SeriesKey, relative_change
from curvebench_common.comparison.objection import Objection
from curvebench_common.comparison.verdict import Acceptance, Comparison, Outcome, Side, compare
from curvebench_common.results.judging import Figures

__all__ = [
    "KINDS",
    "Acceptance",
    "Change",
    "Comparison",
    "Figures",
    "Kind",
    "Objection",
    "Outcome",
    "SeriesKey",
    "Side",
    "compare",
    "judge",
    "relative_change",
]
