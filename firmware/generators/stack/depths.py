"""Follows every path through some assembly files, and through the calls among them."""

from collections.abc import Iterable

from generators.listing import UnsupportedError
from generators.stack.effects import Effect, Reader
from generators.stack.statements import statements


class Depths:
    def __init__(self, files: Iterable[str], reader: Reader) -> None:
        self._effects: list[Effect] = []
        self._labels: dict[tuple[int, str], int] = {}
        self._file_of: list[int] = []
        self.exported: dict[str, int] = {}
        for number, text in enumerate(files):
            effects = [*reader.effects(statements(text, reader.syntax))]
            exports = {effect.target for effect in effects if effect.kind == "export"}
            for effect in (*effects, Effect("unknown", "the end of the file")):
                if effect.kind == "label":
                    self._define(number, effect.target, is_exported=effect.target in exports)
                self._effects.append(effect)
                self._file_of.append(number)

    def _define(self, file: int, name: str, *, is_exported: bool) -> None:
        if (file, name) in self._labels or (is_exported and name in self.exported):
            raise UnsupportedError(f"{name} is defined twice")
        self._labels[file, name] = len(self._effects)
        if is_exported:
            self.exported[name] = len(self._effects)

    def of(self, function: str, return_bytes: int) -> int:
        """Return the bytes from the caller's stack pointer down, the return address included."""
        if function not in self.exported:
            raise UnsupportedError(f"can't find {function} in the assembly")
        return self._from(self.exported[function], return_bytes, ())

    def _from(self, start: int, return_bytes: int, callers: tuple[int, ...]) -> int:
        name = self._effects[start].target
        if start in callers:
            raise UnsupportedError(f"{name} calls itself")
        seen: dict[int, int] = {}
        deepest, pending = return_bytes, [(start, return_bytes)]
        while pending:
            at, depth = pending.pop()
            if at in seen:
                if seen[at] != depth:
                    raise UnsupportedError(f"the stack of {name} depends on the path through it")
                continue
            seen[at], effect = depth, self._effects[at]
            if effect.kind == "unknown":
                raise UnsupportedError(
                    f"can't follow the stack through `{effect.target}` in {name}"
                )
            if effect.is_conditional:
                pending.append((at + 1, depth))
            depth += effect.amount
            below = 0
            if effect.kind == "return" and depth != return_bytes:
                raise UnsupportedError(f"{name} returns with the stack pointer moved")
            if effect.kind == "call":
                below = self._from(self._target(at), return_bytes, (*callers, start))
            elif effect.kind in ("jump", "branch"):
                pending.append((self._target(at), depth))
            if effect.kind not in ("jump", "return", "end"):
                pending.append((at + 1, depth))
            deepest = max(deepest, depth + below)
        return deepest

    def _target(self, at: int) -> int:
        name = self._effects[at].target
        found = self._labels.get((self._file_of[at], name), self.exported.get(name))
        if found is None:
            raise UnsupportedError(f"can't find {name} in the assembly")
        return found
