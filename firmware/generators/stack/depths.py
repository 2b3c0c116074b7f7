"""Follows every path through some assembly files, and through the calls among them."""

import re
from collections.abc import Iterable, Iterator

from generators.listing import UnsupportedError
from generators.stack.effects import Effect, Line, Reader

_PARAGRAPH = re.compile(r"(?ms)^/\*.*?\*/")
_WITHOUT_FPU = re.compile(r"(?ms)^#ifndef __ARM_FP$.*?^#endif$|^#else$.*?^#endif$")
"""core/secrets.h adds what stands in for the FPU."""


class Depths:
    def __init__(self, files: Iterable[str], reader: Reader) -> None:
        self._effects: list[Effect] = []
        self._labels: dict[tuple[int, str], int] = {}
        self._file_of: list[int] = []
        self.exported: dict[str, int] = {}
        for number, text in enumerate(files):
            for effect in (*reader(_lines(text)), Effect("end")):
                if effect.kind == "label":
                    self._labels[number, effect.target] = len(self._effects)
                self._effects.append(effect)
                self._file_of.append(number)
            for name in re.findall(r"(?m)^\s*\.global\s+(\w+)", text):
                self.exported[name] = self._labels[number, name]

    def of(self, function: str, return_bytes: int) -> int:
        """Return the bytes from the caller's stack pointer down, the return address included."""
        if function not in self.exported:
            raise UnsupportedError(f"can't find {function} in the generated assembly")
        return self._from(self.exported[function], return_bytes, ())

    def _from(self, start: int, return_bytes: int, callers: tuple[int, ...]) -> int:
        if start in callers:
            raise UnsupportedError(f"{self._effects[start].target} calls itself")
        seen: dict[int, int] = {}
        deepest, pending = return_bytes, [(start, return_bytes)]
        while pending:
            at, depth = pending.pop()
            if at in seen:
                if seen[at] != depth:
                    name = self._effects[start].target
                    raise UnsupportedError(f"the stack of {name} depends on the path through it")
                continue
            seen[at], effect = depth, self._effects[at]
            depth += effect.amount
            below = 0
            if effect.kind == "call":
                below = self._from(self._target(at), return_bytes, (*callers, start))
            elif effect.kind in ("jump", "branch"):
                pending.append((self._target(at), depth))
            if effect.kind not in ("jump", "end") or effect.is_skipped:
                pending.append((at + 1, depth))
            deepest = max(deepest, depth + below)
        return deepest

    def _target(self, at: int) -> int:
        name = self._effects[at].target
        found = self._labels.get((self._file_of[at], name), self.exported.get(name))
        if found is None:
            raise UnsupportedError(f"can't find {name} in the generated assembly")
        return found


def _lines(text: str) -> Iterator[Line]:
    for line in _WITHOUT_FPU.sub("", _PARAGRAPH.sub("", text)).splitlines():
        code, _, note = line.partition("/*")
        mnemonic, _, operands = code.strip().partition(" ")
        if mnemonic.endswith(":"):
            yield Line(":", mnemonic[:-1], "")
        elif mnemonic[:1].isalpha():
            yield Line(mnemonic, operands.strip(), note.removesuffix("*/").strip())
