"""Prints functions' instructions, each with its source line, executions and cycles."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from curvebench.local.suite import Entry
from curvebench_common.errors import UserError, suggestion
from curvebench_common.files.text_table import format_table, printable
from curvebench_common.images.source_lines import SourceMap
from curvebench_common.manifest import Manifest
from curvebench_common.results.instructions import source_text
from curvebench_worker.disassembly.listing import list_instructions
from curvebench_worker.sandbox.bubblewrap import Sandbox


@dataclass(frozen=True)
class Line:
    address: int
    text: str
    executions: int | None
    cycles: int | None
    line: str | None
    source: str | None
    secret: str | None
    """How the instruction depends on a secret."""


Functions = dict[str, list[Line]]


class Disassembler:
    """Lists the functions whose names match, in any number of entries."""

    def __init__(self, patterns: Sequence[str], manifest: Manifest, sandbox: Sandbox) -> None:
        self._patterns, self._manifest, self._sandbox = patterns, manifest, sandbox
        self._names: set[str] = set()
        self._lines_of = cache(self._read)

    def functions(self, entry: Entry) -> Functions:
        if entry.image is None or entry.result is None:
            return {}
        listing = list_instructions(entry.image, entry.result, self._sandbox)
        if listing.problem:
            raise UserError(f"Can't disassemble for {entry.build.target}: {listing.problem}.")
        self._names.update(function.name for function in listing.functions)
        lines = SourceMap(entry.image.elf)
        secrets = {
            place.address: place.describe() + " (declared)" * place.declared
            for place in reversed(entry.result.places)
        }

        def line(address: int, text: str, executions: int, cycles: int) -> Line:
            at = lines.at(address)
            source = at and source_text(self._lines_of(at.path), at.number)
            return Line(
                address,
                text,
                executions if listing.counted else None,
                cycles if listing.counted else None,
                lines.name_at(address),
                source,
                secrets.get(address),
            )

        return {
            function.name: [line(*instruction) for instruction in function.instructions()]
            for function in listing.functions
            if any(fnmatchcase(function.name, pattern) for pattern in self._patterns)
        }

    def check_patterns(self) -> None:
        """Refuse a name that none of the entries so far had."""
        for pattern in self._patterns if self._names else ():
            if not any(fnmatchcase(name, pattern) for name in self._names):
                hint = suggestion(pattern, sorted(self._names))
                raise UserError(f"No image has a function '{pattern}'; it may be inlined. {hint}")

    def _read(self, name: str) -> list[bytes]:
        """The build chose this name, so it is read only if it lies in the project."""
        with suppress(OSError, RuntimeError, ValueError):
            path = Path(self._manifest.folder, name).resolve()
            if path.is_relative_to(self._manifest.root) and path.is_file():
                return path.read_bytes().splitlines()
        return []


def as_json(functions: Functions) -> dict[str, list[dict[str, object]]]:
    return {name: [asdict(line) for line in lines] for name, lines in functions.items()}


def print_functions(entry: Entry, functions: Functions) -> None:
    build = entry.build
    for name, lines in functions.items():
        title = f"{name} in {build.operation} on {build.target}, {build.strategy}"
        if lines[0].cycles is not None:
            title += f": {sum(line.cycles or 0 for line in lines):,} own cycles"
        print(printable(f"\n{title}\n"))
        header = ("address", "instruction", "executions", "cycles", "source")
        print(format_table(header, list(_rows(lines))))


def _rows(lines: Sequence[Line]) -> Iterator[tuple[object, ...]]:
    """A source line is named where it starts, and not again for its next instructions."""
    previous = None
    for line in lines:
        remarks = [line.line, line.source] if line.line != previous else []
        remarks.append(line.secret and f"<- {line.secret}")
        source = "  ".join(filter(None, remarks))
        yield f"{line.address:#x}", line.text, line.executions, line.cycles, source
        previous = line.line
