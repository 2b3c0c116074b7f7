"""Reduction of a double-length value, on its own: `generate.py avr.fields.reduce fp448`.

It serves the strategies that bring only an integer multiplication.
"""

from generators.avr.backend.kernel import emit_kernel
from generators.avr.backend.program import Program
from generators.avr.fields.shapes import reduction, supported_field
from generators.listing import Listing


def generate(name: str) -> str:
    field = supported_field(name)
    program = Program()
    program.output(
        "r", reduction(field).reduce(program, field, program.input("wide", 2 * field.size))
    )
    out = Listing(f"Incomplete reduction in {name}.")
    contract = f"""
        r = wide modulo the prime, for any value of {2 * field.size} bytes.
        r fills {field.size} bytes, may exceed the prime,
        and doesn't overlap wide, which is destroyed.
    """
    emit_kernel(out, f"cb_{name}_reduce", contract, program, ("r", "wide"), streamed="r")
    return str(out)
