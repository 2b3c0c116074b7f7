"""Finds instructions' source lines in an image's debug data.

The data comes from users' builds and is read outside the sandbox, so the work is bounded. Whatever
is damaged or beyond the bounds just has no line.
"""

import io
import posixpath
import re
import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from elftools.common.utils import struct_parse
from elftools.construct import ULInt16
from elftools.dwarf.lineprogram import LineProgram
from elftools.dwarf.structs import DWARFStructs
from elftools.elf.elffile import ELFFile

_MAX_DEBUG_BYTES = 64 << 20
_MAX_LINE_BYTES = 4 << 20
_MAX_TABLE_BYTES = 1 << 20
"""Of one source file's lines. Assembly that fills the largest AVR has less."""
_MAX_CPU_SECONDS = 5


class SourceLine(NamedTuple):
    path: str
    """Relative to the manifest's folder, or absolute if it is generated or the toolchain's."""
    number: int
    """0 where the compiler gives none."""

    def __str__(self) -> str:
        name = posixpath.basename(self.path)
        return f"{name}:{self.number}" if self.number else name


class _Range(NamedTuple):
    start: int
    end: int
    line: SourceLine


class SourceMap:
    """One image's lines. Each source file's table is read once, and only when it may be needed."""

    def __init__(self, elf: bytes) -> None:
        self._unread = _ranges_by_table(elf)
        self._ranges: list[_Range] = []
        self._seconds_left: float = _MAX_CPU_SECONDS

    def at(self, address: int) -> SourceLine | None:
        while True:
            index = bisect_right(self._ranges, address, key=attrgetter("start")) - 1
            if index >= 0 and address < self._ranges[index].end:
                return self._ranges[index].line
            started = time.thread_time()
            if self._seconds_left <= 0 or (more := next(self._unread, None)) is None:
                return None
            if more:
                self._ranges = sorted(self._ranges + more)
            self._seconds_left -= time.thread_time() - started

    def name_at(self, address: int) -> str | None:
        """Return `file:line`, if the debug data tells."""
        line = self.at(address)
        return str(line) if line else None


def _ranges_by_table(elf: bytes) -> Iterator[list[_Range]]:
    """Yield after each step, so that the caller can stop. pyelftools may raise anything."""
    tables = []
    with suppress(Exception):
        for table in _line_tables(ELFFile(io.BytesIO(elf))):
            if table["unit_length"] <= _MAX_TABLE_BYTES:
                tables.append(table)
            yield []
    # The largest are those of constants written in assembly, and are seldom needed.
    for table in sorted(tables, key=lambda table: table["unit_length"]):
        ranges: list[_Range] = []
        with suppress(Exception):
            ranges = list(_ranges_in(table))
        yield ranges


def _ranges_in(table: LineProgram) -> Iterator[_Range]:
    path = cache(partial(_path, table))
    starts_sequence = True
    discarded = False
    for row, following in pairwise(entry.state for entry in table.get_entries() if entry.state):
        if starts_sequence:
            discarded = row.address == 0  # where the linker leaves the functions that it dropped
        starts_sequence = row.end_sequence
        if not (row.end_sequence or discarded) and row.address < following.address:
            yield _Range(row.address, following.address, SourceLine(path(row.file), row.line))


def _path(table: LineProgram, index: int) -> str:
    first = 1 if table["version"] < 5 else 0
    file = table["file_entry"][index - first]
    folder = table["include_directory"][file.dir_index - first] if file.dir_index else b""
    path = posixpath.normpath(posixpath.join(folder, file.name))
    return re.sub(r"[\0-\x1f]", "", path.decode(errors="replace"))


def _line_tables(file: ELFFile) -> Iterator[LineProgram]:
    sections = [each for each in file.iter_sections() if "debug" in each.name]
    lines = file.get_section_by_name(".debug_line")
    too_large = sum(each.data_size for each in sections) > _MAX_DEBUG_BYTES
    # The old way to compress a section doesn't say beforehand how large it will be.
    if not lines or too_large or any(each.name.startswith(".z") for each in sections):
        return
    if lines.data_size > _MAX_LINE_BYTES:
        return
    if file["e_machine"] == "EM_MSP430":
        yield from _with_short_addresses(lines.data())
    else:
        dwarf = file.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
        yield from filter(None, map(dwarf.line_program_for_CU, dwarf.iter_CUs()))


def _with_short_addresses(data: bytes) -> Iterator[LineProgram]:
    """pyelftools refuses units with 16-bit addresses, so read the DWARF 4 tables directly."""
    structs = object.__new__(DWARFStructs)  # its constructor returns a shared instance
    vars(structs).update(vars(DWARFStructs(little_endian=True, dwarf_format=32, address_size=4)))
    structs.the_Dwarf_target_addr = ULInt16("")
    stream, start = io.BytesIO(data), 0
    while start < len(data):
        header = struct_parse(structs.Dwarf_lineprog_header, stream, start)
        start += header["unit_length"] + structs.initial_length_field_size()
        yield LineProgram(header, stream, structs, stream.tell(), start)
