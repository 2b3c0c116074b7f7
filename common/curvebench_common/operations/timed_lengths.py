"""Chooses the cases that stand for an operation's named lengths, and makes any that is missing."""

from curvebench_common.errors import UserError
from curvebench_common.images.plan import Case, buffer_sizes
from curvebench_common.images.signature import Signature
from curvebench_common.operations.seeded import Seeded

Lengths = dict[str, dict[str, int]]
"""By name, the bytes of some buffers."""


def with_timed_cases(
    operation: str, signature: Signature, rows: list[Case], lengths: Lengths
) -> list[Case]:
    """Without named lengths every accepted row is timed. A timed case comes first."""
    if not lengths:
        cases = [row.model_copy(update={"timed": row.expected is not None}) for row in rows]
    else:
        cases = list(rows)
        accepted = {
            index: buffer_sizes(signature, row)
            for index, row in enumerate(rows)
            if row.expected is not None
        }
        for place, (name, wanted) in enumerate(lengths.items()):
            marks = {"timed": place == 0, "timed_length": name, "essential": True}
            fitting = {i: sizes for i, sizes in accepted.items() if wanted.items() <= sizes.items()}
            shortest = _shortest(fitting or accepted)
            free = [index for index in shortest if fitting and not cases[index].timed_length]
            for index in free:
                cases[index] = cases[index].model_copy(update=marks)
            if not free:
                row = rows[shortest[0]]
                made = row if fitting else _resized(operation, signature, row, name, wanted)
                cases.append(made.model_copy(update=marks | {"label": f"timed length '{name}'"}))
    cases.insert(0, cases.pop(next(index for index, case in enumerate(cases) if case.timed)))
    return cases


def counted_bytes(signature: Signature, sizes: dict[str, int]) -> int:
    """Return what cycles per byte are divided by: the named inputs, or outputs that are longer.

    An output counts if the caller chooses its length, as with SHAKE, or if no input is named.
    """
    inputs = [size for name, size in sizes.items() if name in signature.input_names]
    chosen = {length.of for length in signature.of_kind("length")}
    outputs = [o.name for o in signature.outputs if o.name in chosen or not inputs]
    return max(sum(inputs), sum(sizes.get(name, 0) for name in outputs))


def _shortest(sizes: dict[int, dict[str, int]]) -> list[int]:
    """Buffers that a length doesn't name are as short as the file has them."""
    least = min(sizes.values(), key=lambda each: sum(each.values()))
    return [index for index, each in sizes.items() if each == least]


def _unannounced(signature: Signature, wanted: dict[str, int]) -> list[str]:
    """Return the buffers whose new length the function can't know, as integers keep their values.

    Buffers of equal length may share a `length_of`. An output's length may follow from an input's,
    unless there is an integer that could be what decides it.
    """
    told = {length.of for length in signature.of_kind("length")}
    told |= {output.beyond for output in signature.outputs if output.name in told}
    known = {size for name, size in wanted.items() if name in told}
    outputs_follow = bool(known) and not signature.of_kind("integer")
    return [
        name
        for name, size in wanted.items()
        if size not in known and (name in signature.input_names or not outputs_follow)
    ]


def _resized(
    operation: str, signature: Signature, row: Case, name: str, wanted: dict[str, int]
) -> Case:
    """Return the row with random contents of these lengths. Only a check can judge its answer."""
    for buffer in _unannounced(signature, wanted):
        raise UserError(
            f"No vector of '{operation}' has the timed length '{name}', and no parameter would "
            f"tell the function the new length of '{buffer}'. Describe that parameter as "
            f'{{ length_of = "{buffer}" }}, or time a length that a vector has.'
        )
    random = Seeded("timed-length")
    inputs = tuple(
        random.take(wanted[each]) if each in wanted else data
        for each, data in zip(signature.input_names, row.inputs, strict=True)
    )
    for output in signature.outputs:
        if output.size is None and output.name not in wanted:
            raise UserError(
                f"No vector of '{operation}' has the timed length '{name}', so the length of "
                f"'{output.name}' is unknown. Give that output `bytes`, such as 32 or "
                f'"{next(iter(wanted))} + 16".'
            )
    lengths = tuple(wanted.get(output.name, 0) for output in signature.outputs)
    made = row.model_copy(update={"inputs": inputs, "output_lengths": lengths})
    sizes = buffer_sizes(signature, made)
    return made.model_copy(
        update={
            "expected": b"",
            "output_lengths": tuple(sizes[output.name] for output in signature.outputs),
            "returned": None,
            "compared": False,
            "checked": row.for_check is not None,
        }
    )
