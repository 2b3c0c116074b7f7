"""P-256 of FIPS 186-5. Numbers are big-endian; a point is x then y, and a signature r then s.

OpenSSL gives every answer. The arithmetic here only constructs inputs that chance would not bring.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric import ec

SIZE = 32
P = 2**256 - 2**224 + 2**192 + 2**96 - 1
N = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
B = 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B
G = (
    0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)

Point = tuple[int, int]


def encode(*numbers: int) -> bytes:
    return b"".join(value.to_bytes(SIZE) for value in numbers)


def decode(data: bytes) -> tuple[int, int]:
    return int.from_bytes(data[:SIZE]), int.from_bytes(data[SIZE:])


def public_key(secret: bytes) -> bytes | None:
    """None, here and below, is a refusal."""
    if (key := _private_key(secret)) is None:
        return None
    point = key.public_key().public_numbers()
    return encode(point.x, point.y)


def exchange(secret: bytes, peer: bytes) -> bytes | None:
    from cryptography.hazmat.primitives.asymmetric import ec

    key, other = _private_key(secret), _public_key(peer)
    return key.exchange(ec.ECDH(), other) if key and other else None


def sign(secret: bytes, digest: bytes) -> bytes | None:
    """Return the signature of RFC 6979 with SHA-256."""
    from cryptography.hazmat.primitives.asymmetric import utils

    key = _private_key(secret)
    return encode(*utils.decode_dss_signature(key.sign(digest, _ecdsa(True)))) if key else None


def verify(signature: bytes, public: bytes, digest: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric import utils

    if len(signature) != 2 * SIZE or (key := _public_key(public)) is None:
        return False
    try:
        key.verify(utils.encode_dss_signature(*decode(signature)), digest, _ecdsa(False))
    except InvalidSignature:
        return False
    return True


def _ecdsa(deterministic: bool) -> "ec.ECDSA":
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec, utils

    return ec.ECDSA(utils.Prehashed(hashes.SHA256()), deterministic_signing=deterministic)


def _private_key(secret: bytes) -> "ec.EllipticCurvePrivateKey | None":
    from cryptography.hazmat.primitives.asymmetric import ec

    value = int.from_bytes(secret)
    return ec.derive_private_key(value, ec.SECP256R1()) if 0 < value < N else None


def _public_key(point: bytes) -> "ec.EllipticCurvePublicKey | None":
    from cryptography.hazmat.primitives.asymmetric import ec

    try:
        return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), b"\4" + point)
    except ValueError:
        return None


def point_from(x: int, step: int = 1) -> Point:
    """Return the point with this x, or with the next one in that direction that has a point."""
    square = (x**3 - 3 * x + B) % P
    y = pow(square, (P + 1) // 4, P)
    return (x, y) if y * y % P == square else point_from(x + step, step)


def combine(*terms: tuple[int, Point]) -> Point:
    """Return a sum of multiples, which must not be infinity.

    The formulas don't use b, so they also work on the other curves that a bad point may lie on.
    """
    total = None
    for bit in reversed(range(8 * SIZE)):
        total = _add(total, total)
        for factor, point in terms:
            if factor >> bit & 1:
                total = _add(total, point)
    assert total
    return total


def _add(left: Point | None, right: Point | None) -> Point | None:
    if left is None or right is None:
        return left or right
    (x1, y1), (x2, y2) = left, right
    if x1 != x2:
        slope = (y2 - y1) * pow(x2 - x1, -1, P)
    elif (y1 + y2) % P:
        slope = 3 * (x1 * x1 - 1) * pow(2 * y1, -1, P)
    else:
        return None
    x3 = (slope * slope - x1 - x2) % P
    return x3, (slope * (x1 - x3) - y1) % P
