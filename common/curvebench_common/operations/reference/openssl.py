"""X25519, X448, Ed25519 and Ed448 by OpenSSL, which is loaded only when an answer is wanted."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed448 import Ed448PrivateKey
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def exchange(scalar: bytes, u: bytes) -> bytes:
    """Return X448 or X25519, by the scalar's length. OpenSSL refuses a u of low order."""
    from cryptography.hazmat.primitives.asymmetric import x448, x25519

    if len(scalar) == 56:
        key448 = x448.X448PrivateKey.from_private_bytes(scalar)
        return key448.exchange(x448.X448PublicKey.from_public_bytes(u))
    key = x25519.X25519PrivateKey.from_private_bytes(scalar)
    return key.exchange(x25519.X25519PublicKey.from_public_bytes(u))


def public_key(secret: bytes) -> bytes:
    return _signing_key(secret).public_key().public_bytes_raw()


def sign(secret: bytes, message: bytes) -> bytes:
    return _signing_key(secret).sign(message)


def verify(signature: bytes, public: bytes, message: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric import ed448, ed25519

    kind = ed448.Ed448PublicKey if len(public) == 57 else ed25519.Ed25519PublicKey
    try:
        kind.from_public_bytes(public).verify(signature, message)
    except (InvalidSignature, ValueError):
        return False
    return True


def _signing_key(secret: bytes) -> "Ed448PrivateKey | Ed25519PrivateKey":
    from cryptography.hazmat.primitives.asymmetric import ed448, ed25519

    if len(secret) == 57:
        return ed448.Ed448PrivateKey.from_private_bytes(secret)
    return ed25519.Ed25519PrivateKey.from_private_bytes(secret)
