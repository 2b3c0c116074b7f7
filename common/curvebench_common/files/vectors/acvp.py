"""Reads the JSON of NIST's ACVP: `testGroups`, each with its `tests`. Wycheproof's is the same."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from curvebench_common.errors import UserError
from curvebench_common.files.vectors.records import Record

MAX_VALUES = 2_000_000

_MAX_FIELDS = 200
_DEEPEST = 3

Tests = dict[tuple[str, ...], list[Record]]
"""Those of the files read so far, by vector set, group and number. Each file adds at most one."""


def is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() == ".json" or bool(re.match(r'\s*(\[\s*)?\{\s*"', text))


def records(path: Path, text: str, known: Tests) -> Iterator[Record]:
    """Yield each test with its group's fields. One that agrees with a known one completes it.

    So `prompt.json` and `expectedResults.json` together are one set of vectors.
    """
    added: dict[tuple[str, ...], Record] = {}
    for vector_set in _vector_sets(path, text):
        name = tuple(str(vector_set.get(key)) for key in ("vsId", "algorithm", "mode"))
        for group in _objects(path, vector_set, "testGroups"):
            shared = _flattened(path, group)
            for index, test in enumerate(_objects(path, group, "tests"), 1):
                own = _flattened(path, test)
                number, group_number = own.get("tcId", str(index))[:20], shared.get("tgId", "")
                place = partial(_place, path, text, number, group_number, frozenset(own))
                record, key = Record(f"tcId {number}", shared | own, place), (*name, group_number)
                earlier = known.get((*key, number), []) if "vsId" in vector_set else []
                if same := _same_test(record, earlier):
                    same.place = partial(_either, same.place, frozenset(same.values), place)
                    same.values = record.values | same.values
                else:
                    added[*key, number] = record
                    yield record
    for numbers, record in added.items():
        known.setdefault(numbers, []).append(record)


def _same_test(new: Record, earlier: list[Record]) -> Record | None:
    """Unrelated files use the same numbers, so the fields that both have must agree too."""
    agreeing = [
        old
        for old in earlier
        if all(
            old.values.get(name, text).lower() == text.lower() for name, text in new.values.items()
        )
    ]
    incomplete = [old for old in agreeing if new.values.keys() - old.values.keys()]
    return next(iter(incomplete or agreeing), None)


def _vector_sets(path: Path, text: str) -> list[dict[str, Any]]:
    """A file straight from an ACVP server is a list, with the protocol's version first."""
    if sum(map(text.count, ",{[")) > MAX_VALUES:
        raise UserError(f"{path} has more than the limit of {MAX_VALUES:,} values. Shorten it.")
    try:
        content = json.loads(text, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise UserError(
            f"{path}, line {error.lineno}: this is not valid JSON: {error.msg}. "
            "Get the file again, or correct it."
        ) from None
    except RecursionError:
        raise UserError(f"{path} nests its brackets too deeply.") from None
    parts = content if isinstance(content, list) else [content]
    if not (found := [part for part in parts if isinstance(part, dict) and "testGroups" in part]):
        raise UserError(
            f"{path} has no 'testGroups'. Of ACVP's files, name internalProjection.json, or both "
            "prompt.json and expectedResults.json."
        )
    return found


def _objects(path: Path, parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = parent.get(key)
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise UserError(f"{path}: '{key}' is missing, or not a list of objects. Correct it.")
    return found


def _flattened(path: Path, content: dict[str, Any], depth: int = 1) -> dict[str, str]:
    """The fields of an inner object are named as in `publicKey.wx`. Lists are left out."""
    values: dict[str, str] = {}
    for name, value in content.items():
        if isinstance(value, dict) and depth < _DEEPEST:
            inner = _flattened(path, value, depth + 1)
            values |= {f"{name}.{key}": text for key, text in inner.items()}
        elif isinstance(value, str | bool):
            values[name] = value if isinstance(value, str) else json.dumps(value)
        if len(values) > _MAX_FIELDS:
            raise UserError(f"{path}: a test has over {_MAX_FIELDS} fields. Remove some.")
    return values


def _place(
    path: Path, text: str, test: str, group: str, own: frozenset[str], field: str | None
) -> str:
    """A parser keeps no positions, so the line is looked up once there is an error to report."""
    position = _start_of(text, "tgId", group, 0)
    if field is None or field in own:
        position = _start_of(text, "tcId", test, position)
    if field:
        position = max(position, text.find(f'"{field.partition(".")[0]}"', position))
    return f"{path}, line {text.count(chr(10), 0, position) + 1} (tcId {test})"


def _start_of(text: str, key: str, number: str, start: int) -> int:
    """Return where the object with this number opens."""
    found = re.compile(rf'"{key}"\s*:\s*"?{re.escape(number)}\b').search(text, start)
    return max(start, text.rfind("{", start, found.start())) if found and number else start


def _either(
    first: Callable[[str | None], str],
    first_fields: frozenset[str],
    second: Callable[[str | None], str],
    field: str | None,
) -> str:
    return first(field) if field is None or field in first_fields else second(field)
