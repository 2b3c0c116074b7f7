"""The numbers, points and signatures at which P-256 code goes wrong and random inputs don't tell.

Project Wycheproof describes most of these kinds. The values are constructed here.
"""

from curvebench_common.operations.reference.p256 import G, N, P, Point, combine, encode, point_from
from curvebench_common.operations.seeded import Seeded

Signed = tuple[bytes, bytes, bytes]
"""A signature, a public key and a digest."""

_TOP = 1 << 256

SECRETS = {
    "2^255": 1 << 255,
    "2^255 - 1": (1 << 255) - 1,
    # The last step of a ladder reaches infinity here, or that of a signed window doubles.
    "1": 1,
    "2": 2,
    "34": 34,
    "n - 1": N - 1,
    "n - 2": N - 2,
    "n - 34": N - 34,
    "(n - 1) / 2": (N - 1) // 2,
    # Code that fixes the scalar's length adds n from here up, and 2n below.
    "2^256 - n": _TOP - N,
    "2^256 - n - 1": _TOP - N - 1,
    "every byte 0x88": int.from_bytes(b"\x88" * 32),
}
BAD_SECRETS = {"0": 0, "n": N, "n + 5": N + 5, "2^256 - 1": _TOP - 1}
DIGESTS = {"0": 0, "1": 1, "n": N, "n + 1": N + 1, "2^256 - 1": _TOP - 1}

_WITH_Y_1 = (0x09E78D4EF60D05F750F6636209092BC43CBDD6B47E11A9DE20A9FEB2A50BB96C, 1)
"""Its x is a root of x^3 - 3x + b - 1."""


def points() -> dict[str, Point]:
    return {
        "is G": G,
        "is -G": (G[0], P - G[1]),
        "with x = 0": point_from(0),
        "with x just below p": point_from(P - 1, -1),
        "with y = 1": _WITH_Y_1,
        "with y = p - 1": (_WITH_Y_1[0], P - 1),
    }


def _unreduced_points() -> dict[str, Point]:
    """Each is on the curve once its coordinates are reduced."""
    x, y = point_from(1)
    return {
        "with x = p": (P, point_from(0)[1]),
        "with x above p": (x + P, y),
        "with y above p": (_WITH_Y_1[0], P + 1),
    }


def bad_points() -> dict[str, Point]:
    return _unreduced_points() | {
        "off the curve": (G[0], G[1] + 1),
        "off the curve, with y = 0": (G[0], 0),
        "of zeros": (0, 0),
    }


def results() -> dict[str, Point]:
    """Results with leading zeros still fit in 256 bits when p is added."""
    return {
        "is 0": point_from(0),
        "is tiny": point_from(1),
        "has four leading zero bytes": point_from((1 << 223) + 1),
        "is just below p": point_from(P - 1, -1),
    }


def _with_digest_to_fit(key: Point, u1: int, u2: int, shown: Point | None = None) -> Signed:
    """Return a signature whose verification computes u1 G + u2 key. It takes no secret."""
    r = combine((u1, G), (u2, key))[0] % N
    s = r * pow(u2, -1, N) % N
    return encode(r, s), encode(*(shown or key)), encode(u1 * s % N)


def _forced(random: Seeded, point: Point, r: int, s: int) -> Signed:
    """Return (r, s) with the key under which its verification computes `point`."""
    digest, inverse = random.below(N), pow(r, -1, N)
    key = combine((s * inverse % N, point), (-digest * inverse % N, G))
    return encode(r, s), encode(*key), encode(digest)


def signatures(random: Seeded) -> dict[str, Signed]:
    """These are valid."""
    u1, u2, secret, s = (1 + random.below(N - 1) for _ in range(4))
    key, tiny, above_n = combine((secret, G)), point_from(1), point_from(N + 1)
    found = {
        f"public key {label}": _with_digest_to_fit(point, u1, u2)
        for label, point in points().items()
    }
    return found | {
        "the sum is a doubling": _with_digest_to_fit(key, u2 * secret % N, u2),
        "public key is G, and u1 = u2": _with_digest_to_fit(G, u1, u1),
        "public key is -G, and the sum starts at infinity": _with_digest_to_fit(
            points()["is -G"], u1, u1 ^ 0xFFFF
        ),
        "u1 = u2 = 1": _with_digest_to_fit(key, 1, 1),
        "u1 = u2 = n - 1": _with_digest_to_fit(key, N - 1, N - 1),
        "tiny r, and s = 1": _forced(random, tiny, tiny[0], 1),
        "s = n - 1": _forced(random, key, key[0] % N, N - 1),
        "the sum's x is above n": _forced(random, above_n, above_n[0] - N, s),
    }


def forgeries(random: Seeded) -> dict[str, Signed]:
    """These must be refused. Each is made to pass a verifier that lacks one check."""
    u1, u2, secret, s, digest = (1 + random.below(N - 1) for _ in range(5))
    key, tiny = combine((secret, G)), point_from(1)
    r, public = tiny[0], encode(*key)
    _, tiny_key, tiny_digest = _forced(random, tiny, r, 1)

    def altered(r: int, s: int) -> Signed:
        return encode(r, s), tiny_key, tiny_digest

    found = {
        f"public key {label}": _with_digest_to_fit((point[0] % P, point[1] % P), u1, u2, point)
        for label, point in _unreduced_points().items()
    }
    only_g = combine((digest * pow(s, -1, N) % N, G))[0] % N
    x_is_0 = point_from(0)
    return found | {
        "r + n": altered(r + N, 1),
        "s + n": altered(r, 1 + N),
        "r = s = 0": altered(0, 0),
        "r = s = n": altered(N, N),
        "s = 0": altered(r, 0),
        "s = n": altered(r, N),
        # With r = 0 the key drops out, and with this digest the sum is infinity.
        "r = 0, and digest = 0": (encode(0, s), public, encode(0)),
        "r + n wraps around p to the sum's x": _forced(random, tiny, r + P - N, s),
        "r = p, and the sum's x is 0": _forced(random, x_is_0, P, s),
        "the sum is infinity": (encode(u1, s), public, encode(-u1 * secret % N)),
        # With u1 = 0 the whole sum stays on the curve that the key lies on.
        "public key off the curve": _with_digest_to_fit((key[0], key[1] + 1), 0, u2),
        "public key of zeros, signed as infinity": (
            encode(only_g, s),
            encode(0, 0),
            encode(digest),
        ),
    }
