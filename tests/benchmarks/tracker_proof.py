"""Proves the tracker on random programs: `python -m tests.benchmarks.tracker_proof [PROGRAMS]`.

It tries that many for each instruction set, 4,000 by default, and fails on the first in which a
secret changes anything that the tracker has not marked. tests/support/random_programs.py says how.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from tests.support.random_programs import TARGET_NAMES, prover


def prove(count, target):
    with prover(target) as proving:
        outcomes = proving.prove(range(count))
    return (
        f"{target:12} {outcomes['values']:,} programs with every changed bit marked, "
        f"{outcomes['places']:,} with a secret branch or address, "
        f"{outcomes['unknown']:,} with an unknown instruction"
    )


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        programs = int(sys.argv[1]) if sys.argv[1:] else 4000
        print(*pool.map(partial(prove, programs), TARGET_NAMES), sep="\n")
