"""Key generation, signing and verification of Ed448 and Ed25519 (RFC 8032)."""

from collections.abc import Iterator
from functools import partial

from curvebench_common.images.plan import Case
from curvebench_common.images.signature import (
    Parameter,
    function,
    length_of,
    output,
    public_input,
    secret_input,
)
from curvebench_common.operations.forgeries import flipped, forgeries
from curvebench_common.operations.operation import Operation
from curvebench_common.operations.reference import openssl
from curvebench_common.operations.reference.data import rfc_vectors
from curvebench_common.operations.reference.eddsa import ED448, ED25519, Scheme
from curvebench_common.operations.secret_cases import (
    FURTHER_CASES,
    TIMED_CASES,
    essential_group,
    further_cases,
    patterned_secrets,
)
from curvebench_common.operations.seeded import Seeded

TIMED_MESSAGE_BYTES = 32
LONGEST_MESSAGE_BYTES = 300
"""Several hash blocks, and still little enough for a chip with 2 KB of RAM."""


def operations() -> Iterator[Operation]:
    for scheme in (ED448, ED25519):
        title, size = scheme.name.capitalize(), scheme.size
        message = public_input("message", None), length_of("message")
        keypair = Parameter(
            name="keypair", kind="input", size=2 * size, secret=((0, size),), setup=True
        )
        yield Operation(
            name=f"{scheme.name}.sign",
            summary=f"out[{2 * size}] = the {title} signature (RFC 8032) of message[len]. "
            f"keypair[{2 * size}] is the secret key, then its public key.",
            signature=function(output(2 * size), keypair, *message),
            make_cases=partial(_sign_cases, scheme),
            make_further_cases=partial(_further_signatures, scheme),
        )
        yield Operation(
            name=f"{scheme.name}.verify",
            summary=f"Returns 0 if signature[{2 * size}] is a valid {title} signature (RFC 8032) "
            f"of message[len] under public_key[{size}], and nonzero if not.",
            signature=function(
                public_input("signature", 2 * size),
                public_input("public_key", size, setup=True),
                *message,
                returns="zero",
            ),
            make_cases=partial(_verify_cases, scheme),
            make_further_cases=partial(_further_verifications, scheme),
        )
        yield Operation(
            name=f"{scheme.name}.keygen",
            summary=f"out[{size}] = the {title} public key (RFC 8032) of secret[{size}].",
            signature=function(output(size), secret_input("secret", size)),
            make_cases=partial(_keygen_cases, scheme),
            make_further_cases=partial(_further_keys, scheme),
        )


def _key(label: str, secret: bytes) -> Case:
    return Case(label=label, inputs=(secret,), expected=openssl.public_key(secret), secret_group=0)


def _further_keys(scheme: Scheme, _first: Case) -> Iterator[Case]:
    return further_cases(_key, scheme.size, Seeded(f"{scheme.name}.keygen/further"))


def _keygen_cases(scheme: Scheme) -> Iterator[Case]:
    case = _key
    first, *known = (
        Case(label=v.note, inputs=(v["secret"],), expected=v["public"], secret_group=0)
        for v in rfc_vectors(scheme.name)
    )
    random = Seeded(f"{scheme.name}.keygen")
    yield from essential_group(case, scheme.size, random, first)
    yield from known
    for label, secret in patterned_secrets(scheme.size).items():
        yield case(label, secret)
    # A conversion from a big number can lose a zero byte at either end of y.
    for end, index in (("low", 0), ("high", _top_byte(scheme))):
        secret = random.find(scheme.size, partial(_key_has_zero, index))
        yield case(f"public key with a zero at its {end} end", secret)
    secret = random.find(scheme.size, lambda each: scheme.secret_scalar(each) % (1 << 12) == 0)
    yield case("scalar that ends in 12 zero bits", secret)


def _top_byte(scheme: Scheme) -> int:
    """Return where a coordinate or a scalar ends; Ed448 has one more byte."""
    return (scheme.curve["p"].bit_length() - 1) // 8


def _key_has_zero(index: int, secret: bytes) -> bool:
    return openssl.public_key(secret)[index] == 0


def _secret_for(scheme: Scheme, random: Seeded, message: bytes, turn: int) -> bytes:
    """Return one whose signature has a zero byte at an end of R or S: another end at each turn.

    A small S is also where a reduction modulo the order needs its last subtraction.
    """
    top = _top_byte(scheme)
    index = (scheme.size + top, top, 0, scheme.size)[turn % 4]
    return random.find(scheme.size, lambda secret: openssl.sign(secret, message)[index] == 0)


def _signing(timed_message: bytes, label: str, secret: bytes, message: bytes | None = None) -> Case:
    message = timed_message if message is None else message
    inputs = (secret + openssl.public_key(secret), message)
    return Case(label=label, inputs=inputs, expected=openssl.sign(secret, message))


def _any_message(random: Seeded) -> bytes:
    return random.take(random.below(LONGEST_MESSAGE_BYTES + 1))


def _further_signatures(scheme: Scheme, first: Case) -> Iterator[Case]:
    random, case = Seeded(f"{scheme.name}.sign/further"), partial(_signing, first.inputs[1])
    return further_cases(case, scheme.size, random, partial(_any_message, random))


def _further_verifications(scheme: Scheme, _first: Case) -> Iterator[Case]:
    """Every other signature has one bit flipped: in itself, in the key or in the message."""
    random = Seeded(f"{scheme.name}.verify/further")
    for n in range(1, FURTHER_CASES + 1):
        secret, message = random.take(scheme.size), _any_message(random)
        inputs = [openssl.sign(secret, message), openssl.public_key(secret), message]
        if damaged := n % 2 == 0:
            index = random.below(3 if message else 2)
            inputs[index] = flipped(inputs[index], random.below(8 * len(inputs[index])))
        label = f"further random {n}"
        yield Case(label=label, inputs=tuple(inputs), expected=None if damaged else b"")


def _sign_cases(scheme: Scheme) -> Iterator[Case]:
    random = Seeded(f"{scheme.name}.sign")
    timed_message = random.take(TIMED_MESSAGE_BYTES)
    case = partial(_signing, timed_message)
    yield from essential_group(case, scheme.size, random)
    for index, v in enumerate(rfc_vectors(scheme.name)[:-1]):
        inputs = (v["secret"] + v["public"], v["message"])
        yield Case(label=v.note, inputs=inputs, expected=v["signature"], essential=index == 0)
    short = 1 << 8 * (_top_byte(scheme) - 1)
    secret = random.find(scheme.size, lambda each: scheme.nonce(each, timed_message) < short)
    yield case("nonce with two leading zero bytes", secret).model_copy(update={"secret_group": 0})
    # The nonce's hash takes one string of `size` bytes before the message, the challenge's two.
    for turn, length in enumerate(sorted({*_boundaries(scheme, 1), *_boundaries(scheme, 2)})):
        message = random.take(length)
        yield case(
            f"message of {length} bytes", _secret_for(scheme, random, message, turn), message
        )


def _boundaries(scheme: Scheme, strings: int) -> list[int]:
    """Return message lengths around which the hash needs another block, and the longest."""
    ends = (scheme.hash_room, scheme.hash_room + 1, max(scheme.hash_block, scheme.hash_room + 2))
    before = len(scheme.domain) + strings * scheme.size
    return [*(end - before for end in ends), LONGEST_MESSAGE_BYTES]


def _verify_cases(scheme: Scheme) -> Iterator[Case]:
    random = Seeded(f"{scheme.name}.verify")

    def signed(secret: bytes, message: bytes) -> tuple[bytes, bytes, bytes]:
        return openssl.sign(secret, message), openssl.public_key(secret), message

    for n in range(TIMED_CASES):
        inputs = signed(random.take(scheme.size), random.take(TIMED_MESSAGE_BYTES))
        label = f"random signature {n + 1}"
        yield Case(label=label, inputs=inputs, expected=b"", timed=True, essential=True)
    v = rfc_vectors(scheme.name)[0]
    inputs = (v["signature"], v["public"], v["message"])
    yield Case(label=v.note, inputs=inputs, expected=b"", essential=True)
    for turn, length in enumerate(_boundaries(scheme, 2)):
        message = random.take(length)
        inputs = signed(_secret_for(scheme, random, message, turn), message)
        yield Case(label=f"message of {length} bytes", inputs=inputs, expected=b"")
    refusals = forgeries(scheme, random, TIMED_MESSAGE_BYTES)
    for index, (label, inputs) in enumerate(refusals.items()):
        yield Case(label=label, inputs=inputs, expected=None, essential=index == 0)
