"""Pairs transfers to and from the stack frame, as ARM11 moves an aligned doubleword in one cycle.

Two transfers come together where a register is spare in between, and are scheduled as one step.
LDRD and STRD also need an even register and the next, which annealing finds for most pairs. Any
other pair is printed as two instructions.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from generators.arm.backend.kernel import REGISTERS, WORD_BYTES, Place, Slot, Step, Word
from generators.arm.backend.scheduling import pressures
from generators.arm.backend.tenants import Tenant, exchange, kempe_chain

DOUBLEWORD_BYTES = 2 * WORD_BYTES
LARGEST_OFFSET = 255
REGISTER_PAIRS = [(REGISTERS.index(f"r{n}"), REGISTERS.index(f"r{n + 1}")) for n in range(0, 12, 2)]

REACH = 14
"""How many steps a transfer may move."""
SUITORS = 3
"""How many of the slots that are filled next may become a slot's neighbour."""
MOVES_PER_PAIR = 40
AIMLESS_SHARE = 0.3
"""Of the moves. The others aim for the register beside a partner's."""
FIRST_TEMPERATURE = 0.2


def join_transfers(steps: Sequence[Step], arguments: Sequence[Word], registers: int) -> list[Step]:
    """Return the steps with pairs joined. Slots that gain from it become neighbours."""
    return _Joiner(steps, arguments, registers).run()


class _Joiner:
    """To make a pair, the first of two stores is delayed, or the second load is advanced."""

    def __init__(self, steps: Sequence[Step], arguments: Sequence[Word], registers: int) -> None:
        self.steps, self.registers = steps, registers
        self.pressure = pressures(steps, arguments)
        self.last_use = {word: i for i, step in enumerate(steps) for word in step.inputs}
        self.joined: dict[int, Step | None] = {}
        self.of_slot: dict[Slot, list[int]] = defaultdict(list)
        self.of_offset: dict[int, list[int]] = defaultdict(list)
        for i, step in enumerate(steps):
            if isinstance(place := step.place, Slot):
                self.of_slot[place].append(i)
            elif isinstance(place, Place) and not (place.pointer or place.is_argument):
                self.of_offset[place.offset].append(i)

    def run(self) -> list[Step]:
        single = dict(self.of_slot)
        while single:
            lows = single.pop(slot := next(iter(single)))
            gains = {s: len(list(self._pairs(lows, single[s]))) for s in islice(single, SUITORS)}
            if any(gains.values()):
                slot.upper = max(gains, key=gains.__getitem__)
                slot.upper.lower = slot
                self._join(lows, single.pop(slot.upper))
        for offset, lows in self.of_offset.items():
            if offset % DOUBLEWORD_BYTES == 0:
                self._join(lows, self.of_offset.get(offset + WORD_BYTES, []))
        return list(filter(None, (self.joined.get(i, step) for i, step in enumerate(self.steps))))

    def _pairs(self, lows: Sequence[int], highs: Sequence[int]) -> Iterator[tuple[int, int]]:
        left = list(highs)
        for low in lows:
            for high in left:
                if self._can_join(low, high, [*lows, *highs]):
                    left.remove(high)
                    yield low, high
                    break

    def _can_join(self, low: int, high: int, visits: Sequence[int]) -> bool:
        """A load may not move past a store to the same doubleword, nor a store past a load."""
        first, last = sorted((low, high))
        directions = {self.steps[i].mnemonic for i in visits if first <= i <= last}
        return (
            last - first <= REACH
            and len(directions) == 1
            and all(self.pressure[i] < self.registers for i in self._longer_life(first, last))
        )

    def _longer_life(self, first: int, last: int) -> range:
        step = self.steps[first]
        return range(first if step.is_load else self.last_use[step.inputs[0]], last)

    def _join(self, lows: Sequence[int], highs: Sequence[int]) -> None:
        for low, high in self._pairs(lows, highs):
            first, last = sorted((low, high))
            for i in self._longer_life(first, last):
                self.pressure[i] += 1
            a, b = self.steps[low], self.steps[high]
            both = Step(a.mnemonic, a.outputs + b.outputs, a.inputs + b.inputs, halves=(a, b))
            self.joined[first], self.joined[last] = (both, None) if a.is_load else (None, both)


def align_registers(
    steps: Sequence[Step], arguments: Sequence[Word], register: dict[Word, int]
) -> None:
    """Change the choice of registers, but not the arguments', to suit the joined steps."""
    tenant = _tenants(steps, arguments, register)
    pinned = {tenant[word] for word in arguments}
    pairs = [tuple(tenant[w] for w in step.outputs + step.inputs) for step in steps if step.halves]
    pairs_of: dict[Tenant, list[tuple[Tenant, ...]]] = defaultdict(list)
    for pair in pairs:
        for member in pair:
            pairs_of[member].append(pair)
    beside = dict(REGISTER_PAIRS) | {high: low for low, high in REGISTER_PAIRS}
    rng, moves = random.Random(0), MOVES_PER_PAIR * len(pairs)
    for move in range(moves):
        mover, partner = rng.sample(rng.choice(pairs), 2)
        goal = beside.get(partner.register, mover.register)
        if goal == mover.register or rng.random() < AIMLESS_SHARE:
            goal = rng.randrange(len(REGISTERS))
        places = mover.register, goal
        chain = kempe_chain(mover, places)
        if chain & pinned:
            continue
        affected = {pair for member in chain for pair in pairs_of[member]}
        before = _count_aligned(affected)
        exchange(chain, places, register)
        temperature = FIRST_TEMPERATURE * (1 - move / moves)
        if _count_aligned(affected) - before < temperature * math.log(1 - rng.random()):
            exchange(chain, places, register)


def _count_aligned(pairs: Iterable[tuple[Tenant, ...]]) -> int:
    return sum((low.register, high.register) in REGISTER_PAIRS for low, high in pairs)


def _tenants(
    steps: Sequence[Step], arguments: Sequence[Word], register: dict[Word, int]
) -> dict[Word, Tenant]:
    last_use = {word: step for step in steps for word in step.inputs}
    tenant: dict[Word, Tenant] = {}
    live: set[Word] = set()
    for step in (Step("entry", tuple(arguments), ()), *steps):
        live -= {word for word in step.inputs if last_use[word] is step}
        for i, word in enumerate(step.outputs):
            if step.overwritten:
                tenant[word] = tenant[step.overwritten[i]]
            else:
                tenant[word] = Tenant(register[word])
                for rival in live:
                    tenant[word].meet(tenant[rival])
            tenant[word].words.append(word)
            live.add(word)
        live -= {word for word in step.outputs if word not in last_use}
    return tenant
