"""Reads a manifest's [[operation]] tables, with their vector files."""

from collections.abc import Mapping

from curvebench_common.errors import UserError, suggestion
from curvebench_common.files.vectors.records import parse_hex
from curvebench_common.images.calling import largest_integer
from curvebench_common.images.signature import MAX_BUFFER_BYTES, Parameter, Signature
from curvebench_common.manifest.parameters import entries_of, signature_of
from curvebench_common.manifest.paths import ProjectPaths
from curvebench_common.manifest.schema import Drbg, ManifestFile, Match, OwnOperation
from curvebench_common.operations import Operation, find_operation
from curvebench_common.operations.reference.checks import ACCEPTS
from curvebench_common.operations.user_defined import user_operation
from curvebench_common.operations.vector_rows import RETURNED, Definition, Patterns, Source

YIELDING = ("p256.keygen", "p256.ecdh", "p256.sign", "p256.verify", "sha256", "sha512")
"""A manifest that defines an operation under one of these built-in names keeps its own."""


def own_operations(files: Mapping[str, ManifestFile], paths: ProjectPaths) -> dict[str, Operation]:
    tables: dict[str, tuple[OwnOperation, str]] = {}
    for name, file in files.items():
        for own in file.operation:
            place = f"{name}: operation '{own.name}'"
            if find_operation(own.name) and own.name not in YIELDING:
                raise UserError(f"{place} is built in and can't be redefined. Change its 'name'.")
            if own.name in tables:
                raise UserError(f"{place} is defined twice. Change one 'name'.")
            tables[own.name] = own, place
    defined = {name: _definition(own, place, paths) for name, (own, place) in tables.items()}
    operations = {}
    for name, (own, place) in tables.items():
        checker = _checker(own.checked_by, defined, place) if own.checked_by else None
        if checker:
            _check_fit(defined[name].signature, checker, f"{place}, 'checked_by'")
        _check_fields(own, defined[name].signature, checker, place)
        _check_timed(own, defined[name].signature, place)
        source = defined[checker.name].source if checker and not checker.built_in else None
        operations[name] = user_operation(defined[name], own.timed, checker, source)
    return operations


def _definition(own: OwnOperation, place: str, paths: ProjectPaths) -> Definition:
    signature, entries = signature_of(own, place), entries_of(own, place)
    if own.refuse and not signature.returns_status:
        raise UserError(
            f"{place}: 'refuse' needs a function that can refuse. Say what success is, as in "
            'returns = "zero".'
        )
    if len(set(own.columns)) < len(own.columns):
        raise UserError(f"{place}, 'columns' has a name twice. Rename one.")
    by_name = {parameter.name: parameter for parameter in signature.of_kind("input", "integer")}
    drbg = own.random if isinstance(own.random, Drbg) else None
    if drbg and sum(drbg.draws) > MAX_BUFFER_BYTES:
        raise UserError(f"{place}, 'random': 'draws' come to over {MAX_BUFFER_BYTES:,} bytes.")
    random = own.random.seed if isinstance(own.random, Drbg) else own.random
    vectors = _listed(own.vectors)
    source = Source(
        paths=[paths.folder / paths.file(path, f"{place}, 'vectors'") for path in vectors],
        columns=own.columns,
        section=own.section,
        where=_patterns(own.where),
        refuse=_patterns(own.refuse),
        fields={name: _listed(parts) for name, parts in own.fields.items()},
        bits={name: e.bits for e in entries for name in (e.input, e.output) if name and e.bits},
        constants={
            name: _constant(by_name[name], entry.value, place)
            for entry in entries
            if entry.value is not None and (name := entry.input or entry.integer)
        },
        random=() if isinstance(random, bool) else _listed(random),
        draws=drbg.draws if drbg else (),
        earlier_draws=drbg.after if drbg else (),
    )
    return Definition(own.name, signature, source)


def _listed(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


def _patterns(table: dict[str, Match]) -> Patterns:
    return {
        name: [str(each) for each in (given if isinstance(given, list) else [given])]
        for name, given in table.items()
    }


def _constant(parameter: Parameter, value: int | str, place: str) -> bytes | int:
    place = f"{place}, the 'value' of '{parameter.name}'"
    if parameter.kind == "integer":
        if isinstance(value, str) or not 0 <= value <= largest_integer(parameter):
            raise UserError(f"{place} must be a number from 0 to the largest {parameter.type}.")
        return value
    if isinstance(value, int):
        raise UserError(f"{place} must be hex digits in quotes.")
    try:
        return parse_hex(value, parameter.size)
    except ValueError as error:
        raise UserError(f"{place}: {error}") from None


def _checker(name: str, defined: dict[str, Definition], place: str) -> Operation:
    """One of the manifest's own brings only its signature here: it is judged by its own vectors."""
    if name in defined:
        return Operation(name, "", defined[name].signature, tuple, built_in=False)
    if name in ACCEPTS and (built_in := find_operation(name)):
        return built_in
    hint = suggestion(name, [*defined, *ACCEPTS])
    raise UserError(f"{place}, 'checked_by': '{name}' is no operation that can check. {hint}")


def _check_fit(own: Signature, checker: Operation, place: str) -> None:
    """A check must see every output, and have a way to say no."""
    other, buffers = checker.signature, [each.name for each in own.of_kind("input", "output")]
    seen = [each.name for each in other.of_kind("input", "output")]
    for name in (output.name for output in own.outputs if output.name not in seen):
        raise UserError(
            f"{place}: '{checker.name}' has no parameter '{name}', so that output would go "
            f"unchecked. Give it the same name in both. {suggestion(name, seen)}"
        )
    for name in (output.name for output in other.outputs if output.name not in buffers):
        raise UserError(
            f"{place}: nothing is there to compare '{name}' of '{checker.name}' with. Give it the "
            f"name of the buffer that it must equal. {suggestion(name, buffers)}"
        )
    sizes = {each.name: each.size for each in other.inputs if each.size is not None}
    for each in own.of_kind("input", "output"):
        if each.name in sizes and (each.size, each.beyond) != (sizes[each.name], None):
            raise UserError(
                f"{place}: '{each.name}' has {sizes[each.name]:,} bytes in '{checker.name}'. "
                "Give it the same 'bytes' in both."
            )
    if not any(output.name in other.input_names for output in own.outputs):
        raise UserError(f"{place}: '{checker.name}' takes none of the outputs as an input.")
    if not other.outputs and not other.returns_status:
        raise UserError(f"{place}: '{checker.name}' has no output and can't refuse.")


def _check_fields(
    own: OwnOperation, signature: Signature, checker: Operation | None, place: str
) -> None:
    signatures = [signature, checker.signature] if checker else [signature]
    known = [p.name for each in signatures for p in each.of_kind("input", "output", "integer")]
    known += [RETURNED] * (own.returns == "value")
    for name in (name for name in own.fields if name not in known):
        raise UserError(
            f"{place}, 'fields': '{name}' is no parameter. The parameter goes before the = and "
            f"the file's field after it. {suggestion(name, known)}"
        )


def _check_timed(own: OwnOperation, signature: Signature, place: str) -> None:
    varying = [each.name for each in signature.of_kind("input", "output") if each.size is None]
    for name, sizes in own.timed.items():
        for buffer in (buffer for buffer in sizes if buffer not in varying):
            raise UserError(
                f"{place}, timed length '{name}': '{buffer}' is no buffer of varying length. "
                f"{suggestion(buffer, varying)}"
            )
        for length in signature.of_kind("length"):
            if sizes.get(length.of or "", 0) > largest_integer(length):
                raise UserError(f"{place}, timed length '{name}' doesn't fit a {length.type}.")
