"""The `randombytes` behind the known-answer files of NIST's post-quantum project.

It is CTR_DRBG of SP 800-90A with AES-256 and no derivation function. Its state changes after each
call, so the bytes depend on how the calls divide them.
"""

from collections.abc import Iterable, Iterator

SEED_BYTES = 48

_KEY_BYTES, _BLOCK_BYTES = 32, 16


def draws(seed: bytes, sizes: Iterable[int]) -> Iterator[bytes]:
    state = bytes(a ^ b for a, b in zip(_stream(bytes(SEED_BYTES), 0), seed, strict=True))
    for size in sizes:
        stream = _stream(state, size + -size % _BLOCK_BYTES)
        yield stream[:size]
        state = stream[-SEED_BYTES:]


def _stream(state: bytes, size: int) -> bytes:
    """Return so many bytes, and then the next state: a key and a counter."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    counter = ((int.from_bytes(state[_KEY_BYTES:]) + 1) % (1 << 128)).to_bytes(_BLOCK_BYTES)
    cipher = Cipher(algorithms.AES(state[:_KEY_BYTES]), modes.CTR(counter))
    return cipher.encryptor().update(bytes(size + SEED_BYTES))
