"""Keccak-f[1600] (FIPS 202), two rounds to a pass of the loop, on bit-interleaved lanes.

A lane is a word of its even bits and one of its odd bits, so rotating it rotates two words. That
is put off until they are operands, which rotate for free. Only the lanes of SHAKE256's rate are
converted on the way in and out. The others stay in this form.
"""

from dataclasses import dataclass
from functools import reduce

from generators.arm.backend.allocation import FREE_FLOATS, Allowance, allocate
from generators.arm.backend.chips import Chip, find_chip
from generators.arm.backend.kernel import WORD_BITS, WORD_BYTES, Kernel, Number, Word, number_at
from generators.arm.backend.routines import ArmListing, Frame
from generators.math.keccak import ROUNDS, rotation_offsets, round_constants

ROUNDS_A_PASS = 2
LANE_BYTES = 8
RATE_LANES = 17
HALVES = (0, 1)
POSITIONS = [(x, y) for y in range(5) for x in range(5)]
# Exchanging the two words' blocks of each length in turn, after their halfwords, interleaves them.
BLOCK_MASKS = {8: 0x00FF00FF, 4: 0x0F0F0F0F, 2: 0x33333333, 1: 0x55555555}

Position = tuple[int, int]


@dataclass(frozen=True)
class Half:
    """A word that is yet to be rotated left."""

    word: Word
    owed: int = 0


State = dict[Position, list[Half]]


def _source(x: int, y: int) -> Position:
    """Return the lane that pi moves here."""
    return (x + 3 * y) % 5, x


def _turn(offset: int, half: int) -> tuple[int, int]:
    """Return from which half of a lane a half of the rotated lane comes, and how far that turns."""
    return half ^ offset % 2, (offset + 1 - half) // 2 % WORD_BITS


def _stored(lanes: Word) -> State:
    """Between passes, each word is stored without the last rotation of rho."""
    offsets, state = rotation_offsets(), {}
    for i, position in enumerate(POSITIONS):
        words = number_at(lanes, f"lane {i}, half ", 2, LANE_BYTES * i)
        state[position] = [Half(words[h], _turn(offsets[_source(*position)], h)[1]) for h in HALVES]
    return state


class Permutation(Kernel):
    def round(self, state: State, constant: Number, *, is_last: bool) -> State:
        """The last round of a pass leaves undone the rotations that `_stored` gives."""
        self.explain("Theta: the parities of the columns.")
        parities = [
            [self._sum([state[x, y][h] for y in range(5)]) for h in HALVES] for x in range(5)
        ]
        changes = [[self._change(parities, x, h) for h in HALVES] for x in range(5)]
        if is_last:
            changes = [[Half(self.rotated(h.word, h.owed)) for h in lane] for lane in changes]
        result: State = {position: [] for position in POSITIONS}
        for y in range(5):
            for h in HALVES:
                self.explain(f"Theta, rho, pi and chi, for half {h} of the new row {y}.")
                row = [self._moved(state, changes, _source(x, y), h) for x in range(5)]
                for x in range(5):
                    new = self._combine("eor", row[x], self._combine("bic", row[x - 3], row[x - 4]))
                    if x == y == 0:
                        new = self._combine("eor", new, Half(constant[h]))
                    result[x, y].append(new)
        return result

    def rotated(self, word: Word, left: int) -> Word:
        return self.compute("ror", word, -left % WORD_BITS) if left else word

    def exchange_halfwords(self, low: Word, high: Word) -> tuple[Word, Word]:
        return (
            self.compute("pkhbt", low, high, "lsl #16"),
            self.compute("pkhtb", high, low, "asr #16"),
        )

    def exchange_blocks(
        self, low: Word, high: Word, length: int, mask: Word | int
    ) -> tuple[Word, Word]:
        change = self.compute("and", self.compute("eor", high, low, f"lsr #{length}"), mask)
        return self.compute("eor", low, change, f"lsl #{length}"), self.compute("eor", high, change)

    def block_masks(self, chip: Chip) -> dict[int, Word | int]:
        """Only Thumb can take these constants as immediates."""
        return {n: m if chip.is_thumb else self.constant(m) for n, m in BLOCK_MASKS.items()}

    def _combine(self, mnemonic: str, a: Half, b: Half) -> Half:
        right = (a.owed - b.owed) % WORD_BITS
        shift = [f"ror #{right}"] if right else []
        return Half(self.compute(mnemonic, a.word, b.word, *shift), a.owed)

    def _sum(self, halves: list[Half]) -> Half:
        """If any term has no rotation pending, the sum has none either."""
        terms = sorted(halves, key=lambda half: half.owed != 0)
        return reduce(lambda a, b: self._combine("eor", a, b), terms)

    def _change(self, parities: list[list[Half]], x: int, half: int) -> Half:
        origin, turn = _turn(1, half)
        right = parities[(x + 1) % 5][origin]
        return self._sum([parities[x - 1][half], _owing(right, turn)])

    def _moved(self, state: State, changes: list[list[Half]], lane: Position, half: int) -> Half:
        origin, turn = _turn(rotation_offsets()[lane], half)
        return _owing(self._combine("eor", changes[lane[0]][origin], state[lane][origin]), turn)


def _owing(half: Half, more: int) -> Half:
    return Half(half.word, (half.owed + more) % WORD_BITS)


def _enter(chip: Chip, variables: Number) -> Kernel:
    lanes, constants = arguments = Word(), Word()
    kernel = Permutation(arguments)
    end = kernel.compute("add", constants, ROUNDS * LANE_BYTES)
    kernel.store(variables, [lanes, constants, end])
    kernel.explain("Interleave the rate.")
    masks = kernel.block_masks(chip)
    for lane in list(_stored(lanes).values())[:RATE_LANES]:
        old = [half.word for half in lane]
        words = kernel.exchange_halfwords(*old)
        for length, mask in masks.items():
            words = kernel.exchange_blocks(*words, length, mask)
        kernel.store(old, [kernel.rotated(words[h], -lane[h].owed) for h in HALVES])
    return kernel


def _two_rounds(lanes: Word, constants: Word, end: Word) -> Kernel:
    """Ends with the zero flag set after the last pass."""
    kernel = Permutation()
    state = old = _stored(lanes)
    for i in range(ROUNDS_A_PASS):
        constant = number_at(constants, "round constant, half ", 2, LANE_BYTES * i)
        state = kernel.round(state, constant, is_last=i == ROUNDS_A_PASS - 1)
    for position, lane in state.items():
        kernel.store([half.word for half in old[position]], [half.word for half in lane])
    following = kernel.compute("add", constants, ROUNDS_A_PASS * LANE_BYTES)
    kernel.store([constants], [following])
    kernel.emit("cmp", [], following, end)
    return kernel


def _leave(chip: Chip, lanes: Word) -> Kernel:
    kernel = Permutation()
    kernel.explain("Give the rate back as it is read.")
    masks = kernel.block_masks(chip)
    for lane in list(_stored(lanes).values())[:RATE_LANES]:
        low, high = (kernel.rotated(half.word, half.owed) for half in lane)
        for length, mask in reversed(masks.items()):
            low, high = kernel.exchange_blocks(low, high, length, mask)
        kernel.store([half.word for half in lane], kernel.exchange_halfwords(low, high))
    return kernel


def _interleaved(lane: int) -> int:
    return sum((lane >> i & 1) << i // 2 + i % 2 * WORD_BITS for i in range(2 * WORD_BITS))


def generate(chip_name: str) -> str:
    chip = find_chip(chip_name)
    listing = ArmListing(chip, "Keccak-f[1600].")
    variables = number_at(None, "", 3)
    kernels = _enter(chip, variables), _two_rounds(*variables), _leave(chip, variables[0])
    allowances = [Allowance(for_early_loads=n, floats=FREE_FLOATS) for n in (1, 2)]
    first, repeated, last = bodies = [allocate(kernel, chip, allowances) for kernel in kernels]
    frame = Frame(bodies, WORD_BYTES * len(variables))
    repeat, table = listing.new_label("rounds"), listing.new_label("constants")
    contract = "Takes the lanes and the table of round constants."
    with listing.framed_function("keccak_rounds", contract, frame, exported=False):
        listing.body(first, frame)
        listing.label(repeat)
        listing.body(repeated, frame)
        listing.emit("bne", repeat)
        listing.body(last, frame)
    with listing.function("cb_keccak_permute", "Permutes 25 lanes, as keccak.h describes them."):
        listing.emit("adr", "r1", table)
        listing.emit("b", "keccak_rounds")
        listing.emit(".balign", WORD_BYTES)
        listing.label(table)
        for constant in round_constants():
            listing.emit(".quad", f"{_interleaved(constant):#018x}")
    return str(listing)
