"""How a function is called: its parameters, which bytes are secret, and what it returns."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict

MAX_PARAMETERS = 16
MAX_BUFFER_BYTES = 65_535
"""So that every length fits the `size_t` of an 8-bit or 16-bit chip."""

OUTPUT = "output"
"""The name of an operation's only output, unless it has one of its own."""

Kind = Literal["input", "output", "length", "length-pointer", "integer", "null"]
Returns = Literal["nothing", "zero", "nonzero", "true", "length", "value"]
"""`zero`, `nonzero` (both `int`) and `true` (`bool`) say what success is. `length` is that of the
first output, or negative for a refusal. `value` is an `int` that the case knows."""

INTEGER_BYTES: dict[str, int | None] = {
    "size_t": None,
    "int": None,
    "unsigned": None,
    "uint8_t": 1,
    "uint16_t": 2,
    "uint32_t": 4,
    "uint64_t": 8,
    "unsigned long": 4,
    "unsigned long long": 8,
}
"""None stands for the size of a pointer, which these types have on every target."""

ALL_BYTES = ((0, MAX_BUFFER_BYTES),)

_RESULT_TYPES = {"nothing": "void", "true": "bool"}
_TAKEN_IN_C = re.compile(
    "auto|bool|break|case|char|class|const|continue|default|delete|do|double|else|enum|extern|"
    "float|for|goto|if|inline|int|long|new|private|public|register|restrict|return|short|signed|"
    r"sizeof|static|struct|switch|this|typedef|union|unsigned|void|volatile|while|\d.*"
)


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_bytes="hex", val_json_bytes="hex")


class Parameter(Frozen):
    name: str
    kind: Kind
    size: int | None = None
    """The bytes of a buffer. None means that each case has a length of its own."""
    beyond: str | None = None
    """The input to whose length an output's `size` is added."""
    of: str | None = None
    """The buffer that a length belongs to, or the input that an output overwrites in place."""
    type: str = "size_t"
    """Of a length or an integer: a key of INTEGER_BYTES."""
    secret: tuple[tuple[int, int], ...] = ()
    """Byte ranges of an input, each without its end."""
    setup: bool = False
    """Whether an untimed set-up sees this input. It never sees all that decides the answer."""

    @property
    def is_argument(self) -> bool:
        return not (self.kind == "output" and self.of)

    def secret_ranges(self, length: int) -> list[tuple[int, int]]:
        return [(start, min(end, length)) for start, end in self.secret if start < length]


class Signature(Frozen):
    parameters: tuple[Parameter, ...]
    """In the order of the C arguments."""
    returns: Returns = "nothing"
    random: bool = False
    """Whether each case has random bytes of its own, which the harness hands out."""

    def of_kind(self, *kinds: Kind) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.kind in kinds]

    @property
    def inputs(self) -> list[Parameter]:
        return self.of_kind("input")

    @property
    def outputs(self) -> list[Parameter]:
        return self.of_kind("output")

    @property
    def input_names(self) -> tuple[str, ...]:
        return tuple(parameter.name for parameter in self.inputs)

    @property
    def output_bytes(self) -> int:
        """The size of all outputs together, where that is fixed."""
        return sum(output.size or 0 for output in self.outputs)

    @property
    def returns_status(self) -> bool:
        """Whether the function can refuse."""
        return self.returns not in ("nothing", "value")

    @property
    def has_secrets(self) -> bool:
        return self.random or any(parameter.secret for parameter in self.parameters)

    def reports_length(self, output: Parameter) -> bool:
        """Whether the function says how much of this output it has filled."""
        if self.returns == "length" and output == self.outputs[0]:
            return True
        return any(pointer.of == output.name for pointer in self.of_kind("length-pointer"))

    def prototype(self, symbol: str) -> str:
        """Return the C declaration, with its semicolon."""
        overwritten = {output.of for output in self.outputs}
        names: list[str] = []
        declared = []
        for parameter in (each for each in self.parameters if each.is_argument):
            name = "out" if parameter.name == OUTPUT else identifier(parameter.name)
            while _TAKEN_IN_C.fullmatch(name) or name in names:
                name = f"{'out' if parameter.kind == 'output' else 'in'}_{name}"
            names.append(name)
            declared.append(_c_type(parameter, parameter.name in overwritten) + name)
        return (
            f"{_RESULT_TYPES.get(self.returns, 'int')} {symbol}({', '.join(declared) or 'void'});"
        )


def _c_type(parameter: Parameter, overwritten: bool) -> str:
    return {
        "input": "uint8_t *" if overwritten else "const uint8_t *",
        "output": "uint8_t *",
        "null": "void *",
        "length-pointer": f"{parameter.type} *",
    }.get(parameter.kind, f"{parameter.type} ")


def identifier(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)


def output(size: int, name: str = OUTPUT) -> Parameter:
    return Parameter(name=name, kind="output", size=size)


def public_input(name: str, size: int | None, setup: bool = False) -> Parameter:
    return Parameter(name=name, kind="input", size=size, setup=setup)


def secret_input(name: str, size: int | None, setup: bool = False) -> Parameter:
    return Parameter(name=name, kind="input", size=size, setup=setup, secret=ALL_BYTES)


def length_of(buffer: str, name: str = "len") -> Parameter:
    return Parameter(name=name, kind="length", of=buffer)


def function(*parameters: Parameter, returns: Returns = "nothing") -> Signature:
    return Signature(parameters=parameters, returns=returns)
