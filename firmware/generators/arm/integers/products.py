"""The word products of a multiplication or squaring, and their sum by UMAAL in any order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from generators.arm.backend.kernel import Kernel, Number, Word

Cell = tuple[int, int]
"""The word product (i, j), which belongs to column i + j."""

Multiplier = Callable[[Kernel, Number, Number], list[Word]]
"""Returns the double-length product of two numbers, and squares if they are the same object."""


class Multiplication:
    """Cell (i, j) is a[i] b[j]."""

    def __init__(self, a: Number, b: Number) -> None:
        self.a, self.b = a, b
        self.cells = [(i, j) for i in range(len(a)) for j in range(len(b))]

    def has_addend(self, cell: Cell) -> bool:
        return False

    def terms(self, cell: Cell) -> Sequence[Word]:
        """Return the cell's two factors, and then its addend if it has one."""
        return self.a[cell[0]], self.b[cell[1]]


class Squaring(Multiplication):
    """With the doubled operand d = 2a, cell (i, j) is d[i] a[j] for i < j.

    Word j of `a` is to meet twice the words below it. That is d[0..j-1] and the bit that left
    a[j-1], which weighs as much as a[j]: so the diagonal cell is a[j] a[j] + bit a[j].
    """

    def __init__(self, kernel: Kernel, a: Number) -> None:
        super().__init__(a, a)
        self.cells = [(i, j) for i, j in self.cells if i <= j]
        self._kernel = kernel
        self._doubled: dict[int, Word] = {}
        self._bit_products: dict[int, Word] = {}
        self._carry_is_from: int | None = None

    def has_addend(self, cell: Cell) -> bool:
        return cell[0] == cell[1] > 0

    def terms(self, cell: Cell) -> Sequence[Word]:
        i, j = cell
        if i < j:
            return self._double(i), self.a[j]
        return (self.a[j], self.a[j], self._bit_product(j)) if j else (self.a[0], self.a[0])

    def _bit_product(self, j: int) -> Word:
        if j not in self._bit_products:
            self._bit_products[j] = self._kernel.compute(
                "and", self.a[j], self.a[j - 1], "asr #31", note=f"word {j} by the bit below it"
            )
        return self._bit_products[j]

    def _double(self, i: int) -> Word:
        """Nothing else in a sum by UMAAL touches the flags, so one carry chain runs through it."""
        if i not in self._doubled:
            self._bit_product(i + 1)  # first, so that d[i] may take the register of a[i]
            if i and self._carry_is_from != i - 1:
                self._kernel.emit("cmn", [], self.a[i - 1], self.a[i - 1])
            word = self._kernel.compute("adcs" if i else "adds", self.a[i], self.a[i])
            word.name = f"d{i}"
            self._doubled[i], self._carry_is_from = word, i
        return self._doubled[i]


def product_of(kernel: Kernel, a: Number, b: Number) -> Multiplication:
    return Squaring(kernel, a) if a is b else Multiplication(a, b)


class Columns:
    """The words that are still to be added up, by column.

    UMAAL takes two words from a column and gives back one, with another for the next column.
    It can't overflow, so there are no carries to lose. Each row leaves one word in a column.
    The lower half of the columns has room for an addend besides, in the place of zeros.
    """

    def __init__(self, kernel: Kernel, product: Multiplication, addend: Number = ()) -> None:
        self._kernel = kernel
        self._product = product
        self._words = defaultdict(list, {column: [word] for column, word in enumerate(addend)})

    def add_row(self, cells: Sequence[Cell]) -> None:
        vacancies = self._vacancies(cells)
        for cell in cells:
            column = sum(cell)
            x, y, *addends = self._product.terms(cell)
            words = self._words[column]
            if len(words) + len(addends) >= 2 or vacancies[column] < 2 or addends:
                while words and len(addends) < 2:
                    addends.append(words.pop())  # the newest is the likeliest to be in a register
            vacancies[column] -= 2 - len(addends)
            low, high = self._kernel.multiply(x, y, *addends)
            words.append(low)
            self._words[column + 1].append(high)

    def _vacancies(self, cells: Sequence[Cell]) -> Counter[int]:
        """Count each column's unused addends. UMULL saves two, but a single one needs a zero."""
        vacancies = Counter({column: 1 - len(self._words[column]) for column in map(sum, cells)})
        for cell in cells:
            vacancies[sum(cell)] += 1 - self._product.has_addend(cell)
            vacancies[sum(cell) + 1] -= 1
        return vacancies

    def total(self) -> list[Word]:
        return [word for _, (word,) in sorted(self._words.items())]
