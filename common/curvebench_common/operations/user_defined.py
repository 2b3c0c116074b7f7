"""Operations of the user's own, whose right answers come from vector files."""

from collections.abc import Callable, Iterator
from functools import partial

from curvebench_common.images.plan import Case
from curvebench_common.images.signature import OUTPUT, Parameter, Signature
from curvebench_common.operations.operation import Operation
from curvebench_common.operations.secret_cases import FURTHER_CASES, seed_for
from curvebench_common.operations.seeded import Seeded
from curvebench_common.operations.timed_lengths import Lengths, counted_bytes, with_timed_cases
from curvebench_common.operations.vector_rows import Definition, Source, read_cases

_ESSENTIAL_ROWS = 3
_VARIED_ROWS = 100
_OTHER_SEEDS = 3

_Fill = Callable[[int], bytes]


def user_operation(
    own: Definition,
    timed: Lengths | None = None,
    checked_by: Operation | None = None,
    checkers_source: Source | None = None,
) -> Operation:
    """A fault in a vector file raises UserError at once."""
    checker = None
    if checked_by:
        checker = Definition(checked_by.name, checked_by.signature, checkers_source or Source())
    rows = with_timed_cases(own.name, own.signature, read_cases(own, checker), timed or {})
    return Operation(
        name=own.name,
        summary=_summary(own),
        signature=own.signature,
        make_cases=partial(_cases, own.signature, rows),
        make_further_cases=partial(_further_cases, own.signature),
        checked_by=checked_by,
        timed_lengths={
            name: counted_bytes(own.signature, sizes) for name, sizes in (timed or {}).items()
        },
        built_in=False,
    )


def _summary(own: Definition) -> str:
    def shown(buffer: Parameter) -> str:
        size = "" if buffer.size is None else str(buffer.size)
        if buffer.beyond:
            size = f"length of {buffer.beyond} {buffer.size:+}".removesuffix(" +0")
        name = "out" if buffer.name == OUTPUT else buffer.name
        return f"{'secret ' * bool(buffer.secret)}{name}[{size}]"

    outputs, inputs = (
        ", ".join(map(shown, buffers)) for buffers in (own.signature.outputs, own.signature.inputs)
    )
    summary = f"{outputs}{' = ' * bool(outputs)}{own.name}({inputs})."
    return " ".join(summary.replace("*", " ").split())


def _cases(signature: Signature, rows: list[Case]) -> Iterator[Case]:
    essential = _ESSENTIAL_ROWS if signature.has_secrets else _ESSENTIAL_ROWS + 2
    first_refused = next((row for row in rows if row.expected is None), None)
    groups: dict[object, int] = {}
    marked = []
    for index, row in enumerate(rows):
        lengths = row.output_lengths, len(row.random)
        public = _with_secrets(signature, row, bytes), row.integers, lengths
        update = {
            "essential": row.essential or index < essential or row is first_refused,
            "secret_group": groups.setdefault(public, len(groups))
            if signature.has_secrets
            else None,
        }
        marked.append(row.model_copy(update=update))
    yield from marked
    if signature.random and marked[0].for_check:
        yield from _other_seeds(marked[0])
    if signature.has_secrets:
        yield from _varied_secrets(signature, marked)


def _with_secrets(signature: Signature, row: Case, fill: _Fill) -> tuple[bytes, ...]:
    inputs = []
    for parameter, data in zip(signature.inputs, row.inputs, strict=True):
        changed = bytearray(data)
        for start, end in parameter.secret_ranges(len(data)):
            changed[start:end] = fill(end - start)
        inputs.append(bytes(changed))
    return tuple(inputs)


def _variant(row: Case, label: str, **changes: object) -> Case:
    """Return a case in the row's secret group whose outputs no file knows."""
    unknown = {"expected": b"", "returned": None, "compared": False}
    untimed = {"timed": False, "timed_length": None, "essential": False}
    return row.model_copy(
        update={"label": f"{row.label} with {label}"} | unknown | untimed | changes
    )


def _other_seeds(row: Case) -> Iterator[Case]:
    """The check can judge these, since the keys stay.

    As many bytes are given as in the row: the harness takes longer to make one than to copy one.
    """
    random = Seeded("user-defined/random")
    for n in range(1, _OTHER_SEEDS + 1):
        seed = seed_for(row.seed, bytes([n]))
        given = random.take(len(row.random))
        yield _variant(row, f"other random bytes ({n})", random=given, seed=seed)


def _other_secrets(signature: Signature, row: Case, label: str, fill: _Fill) -> Case:
    inputs = _with_secrets(signature, row, fill)
    case = _variant(row, label, inputs=inputs, checked=False, for_check=None)
    if not signature.random:
        return case
    random = fill(len(row.random))
    return case.model_copy(update={"random": random, "seed": seed_for(row.seed, label.encode())})


def _further_cases(signature: Signature, first: Case) -> Iterator[Case]:
    """Only the file knows answers, so these serve the timing verdict alone."""
    random = Seeded("user-defined/further")
    for n in range(FURTHER_CASES if signature.has_secrets else 0):
        yield _other_secrets(signature, first, f"further random secrets ({n + 1})", random.take)


def _varied_secrets(signature: Signature, rows: list[Case]) -> Iterator[Case]:
    """Yield rows with other secrets, since few files hold enough for a timing verdict.

    Later rows get a turn too: a comparison that ends early shows only on one that matches.
    """
    random = Seeded("user-defined")
    fills: dict[str, _Fill] = {
        "all-zero secrets": bytes,
        "all-one secrets": lambda size: b"\xff" * size,
    }
    fills |= {f"random secrets ({n + 1})": random.take for n in range(8)}
    turns = [(rows[0], label, fill) for label, fill in fills.items()]
    turns += [(row, "random secrets", random.take) for row in rows[1:_VARIED_ROWS]]
    for index, turn in enumerate(turns):
        yield _other_secrets(signature, *turn).model_copy(update={"essential": index < 3})
