"""The built-in operations that can check another's outputs on the host, by OpenSSL."""

from collections.abc import Callable

from curvebench_common.operations.reference import openssl, p256

ACCEPTS: dict[str, Callable[[bytes, bytes, bytes], bool]] = {
    "ed448.verify": openssl.verify,
    "ed25519.verify": openssl.verify,
    "p256.verify": p256.verify,
}
"""Each takes the operation's inputs, in their order."""
