"""Verification's group law and root in variable time: `generate.py avr.curves.public_points`."""

from generators.avr.curves.placing import Element
from generators.avr.curves.points import twisted_add, twisted_double
from generators.avr.curves.public_placing import PublicPlacer
from generators.listing import Listing
from generators.math.fields import find_field


def generate() -> str:
    out = Listing("For Ed448's verification alone: everything here takes variable time.")
    placer = PublicPlacer(out, find_field("fp448"))
    twisted_double(placer, "public")
    twisted_add(placer, "public")
    _inverse_root(placer)
    placer.emit_kernels()
    return str(out)


def _inverse_root(placer: PublicPlacer) -> None:
    name, contract = "cb_fp448_public_inverse_root", "r = a^((p - 3) / 4). xN is a^(2^N - 1)."
    with placer.function(name, contract, ("r", "a", "counter"), wide=3) as (p, q, place):
        square = place.narrow("square")

        def step(r: Element, a: Element, squarings: int, factor: Element) -> Element:
            placer.multiply(square, a, a)
            if squarings > 1:
                with placer.repeat(squarings - 1, "counter"):
                    placer.multiply(square, square, square)
            placer.multiply(r, square, factor)
            return r

        x1 = Element("a", "a")
        x2 = step(p.narrow("x2"), x1, 1, x1)
        x3 = step(p.narrow("x3"), x2, 1, x1)
        x6 = step(q.narrow("x6"), x3, 3, x3)
        x9 = step(q.narrow("x9"), x6, 3, x3)
        x18 = step(p.narrow("x18"), x9, 9, x9)
        x19 = step(q.narrow("x19"), x18, 1, x1)
        x37 = step(q.narrow("x37"), x19, 18, x18)
        x74 = step(p.narrow("x74"), x37, 37, x37)
        x111 = step(p.narrow("x111"), x74, 37, x37)
        x222 = step(q.narrow("x222"), x111, 111, x111)
        x223 = step(p.narrow("x223"), x222, 1, x1)
        step(Element("r", "r"), x223, 223, x222)
