"""Gathers what a format's reader finds into commits, and applies the rules that all share."""

import hashlib
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from curvebench_common.errors import UserError
from curvebench_common.importing.wire import (
    MAX_COMMITS,
    MAX_ENTRIES,
    SERIES_FIELDS,
    ImportedCommit,
    ImportedEntry,
)

UNKNOWN_TARGET = "unknown"
DEFAULT_STRATEGY = "default"

_HASH = re.compile(r"[0-9a-f]{7,64}", re.I)
_UNSEEN_ENDS = re.compile(r"^[\s\u200b\u2060\ufeff]+|[\s\u200b\u2060\ufeff]+$")
_AS_TEXT = re.compile(r'="(.*)"')
_MAX_NOTES = 20

Fields = dict[str, object]


def plain_name(text: str) -> str:
    """Names that look the same name one series. `="0123"` is a spreadsheet's way to keep a text."""
    text = unicodedata.normalize("NFC", _UNSEEN_ENDS.sub("", text).replace("\u00a0", " "))
    return kept[1] if (kept := _AS_TEXT.fullmatch(text)) else text


@dataclass
class FoundCommit:
    committed_at: datetime | None = None
    branch: str | None = None
    author: str = ""
    subject: str = ""
    entries: dict[tuple[object, ...], tuple[str, Fields]] = field(default_factory=dict)
    """By series: where it was first seen, and its fields."""


class Collector:
    """`target` and `commit` stand in wherever the file names none."""

    def __init__(self, path: Path, target: str | None, commit: str | None) -> None:
        self.path = path
        self._given = {"target": target or "", "commit": commit or ""}
        self._unused = {name for name, value in self._given.items() if value}
        self._commits: dict[str, FoundCommit] = {}
        self._notes: Counter[str] = Counter()

    def error(self, place: str, cause_and_remedy: object) -> UserError:
        return UserError(f"{self.path}, {place}: {cause_and_remedy}")

    def note(self, text: str) -> None:
        """Tell the user of something that was skipped or changed. Repeats are counted."""
        self._notes[text] += 1

    @property
    def notes(self) -> list[str]:
        notes = [f"--{name} was not used: the file names its own" for name in sorted(self._unused)]
        notes += [text if n == 1 else f"{text} ({n:,} times)" for text, n in self._notes.items()]
        more = [f"and {len(notes) - _MAX_NOTES:,} more"] * (len(notes) > _MAX_NOTES)
        return notes[:_MAX_NOTES] + more

    def commit(self, name: str = "") -> FoundCommit:
        name = name or self._option("commit")
        name = name.lower() if _HASH.fullmatch(name) else name
        if name not in self._commits:
            self._commits[name] = FoundCommit()
        return self._commits[name]

    def add(self, place: str, commit: FoundCommit, fields: Fields) -> None:
        """Add to a series' entry. The same figure may come again, but not with another value."""
        fields["target"] = fields.get("target") or self._option("target") or UNKNOWN_TARGET
        fields["strategy"] = fields.get("strategy") or DEFAULT_STRATEGY
        series = tuple(fields[name] for name in SERIES_FIELDS)
        first, known = commit.entries.setdefault(series, (place, fields))
        for name, value in fields.items() if known is not fields else ():
            if known.setdefault(name, value) != value:
                raise self.error(
                    place,
                    f"{name} of {fields['operation']} ({fields['strategy']}) is {value}, but "
                    f"{first} has {known[name]} for the same commit and target. Delete one.",
                )

    def reverse_if_newest_first(self) -> None:
        """The server orders commits by time, and those of one time as they come."""
        times = [each.committed_at for each in self._commits.values() if each.committed_at]
        if times and times[0] >= times[-1]:
            self._commits = dict(reversed(self._commits.items()))

    def commits(self) -> list[ImportedCommit]:
        found = {name: commit for name, commit in self._commits.items() if commit.entries}
        if not found:
            skipped = "".join(f" {text[0].upper()}{text[1:]}." for text in list(self._notes)[:5])
            raise UserError(f"{self.path} has no figures in cycles or bytes to import.{skipped}")
        total = sum(len(commit.entries) for commit in found.values())
        if total > MAX_ENTRIES or len(found) > MAX_COMMITS:
            raise UserError(
                f"{self.path} has {total:,} entries of {len(found):,} commits; the limits are "
                f"{MAX_ENTRIES:,} and {MAX_COMMITS:,}. Split it, and import each part."
            )
        commits = [self._checked(name, commit) for name, commit in found.items()]
        if any(entry.target == UNKNOWN_TARGET for each in commits for entry in each.entries):
            self.note(f"no chip is named, so the target is '{UNKNOWN_TARGET}'; --target names one")
        self._note_lookalikes([entry for each in commits for entry in each.entries])
        return commits

    def _note_lookalikes(self, entries: list[ImportedEntry]) -> None:
        """`REF` beside `ref` is likely a slip, which would split one series in two."""
        for kind in ("target", "operation", "strategy"):
            spellings: dict[str, str] = {}
            for name in dict.fromkeys(getattr(entry, kind) for entry in entries):
                key = unicodedata.normalize("NFKC", name).casefold().rstrip(".")
                if (first := spellings.setdefault(key, name)) != name:
                    self.note(f"the {kind} names '{first}' and '{name}' are taken as different")

    def _option(self, name: str) -> str:
        self._unused.discard(name)
        return self._given[name]

    def _checked(self, name: str, commit: FoundCommit) -> ImportedCommit:
        entries = []
        try:
            for place, fields in commit.entries.values():  # noqa: B007, the handler names it
                entries.append(ImportedEntry.model_validate(fields))
            if not name:
                name = _name_by_content(entries)
                self.note(f"no commit is named, so it is filed as '{name}'; --commit names one")
            place = f"commit {name[:40]!r}"
            return ImportedCommit(**vars(commit) | {"name": name, "entries": entries})
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "string_pattern_mismatch":
                cause = "A name can't hold a line break or another control character"
            column = f"{fault['loc'][0]}: " if fault["loc"] else ""
            raise self.error(place, f"{column}{cause}. Correct it.") from None


def _name_by_content(entries: list[ImportedEntry]) -> str:
    """The same figures get the same name, however the file was sorted or saved."""
    lines = sorted(entry.model_dump_json(exclude_defaults=True) for entry in entries)
    return f"file-{hashlib.sha256(''.join(lines).encode()).hexdigest()[:12]}"
