"""Key generation, ECDH and ECDSA on P-256."""

from collections.abc import Callable, Iterator
from functools import partial

from curvebench_common.images.plan import Case
from curvebench_common.images.signature import (
    Signature,
    function,
    output,
    public_input,
    secret_input,
)
from curvebench_common.operations import p256_edges as edges
from curvebench_common.operations.forgeries import flipped
from curvebench_common.operations.operation import Operation
from curvebench_common.operations.reference import p256
from curvebench_common.operations.reference.p256 import SIZE, G, N, encode
from curvebench_common.operations.secret_cases import FURTHER_CASES, TIMED_CASES, seed_for
from curvebench_common.operations.seeded import Seeded

_SECRET = "Numbers are big-endian. Returns 0, or nonzero for a secret of 0 or of n or more"
_GROUP = {"secret_group": 0}


def operations() -> Iterator[Operation]:
    key, digest = secret_input("secret", SIZE, setup=True), public_input("digest", SIZE)
    verify = Operation(
        name="p256.verify",
        summary="Returns 0 if signature[64], r then s, is a valid ECDSA signature of digest[32] "
        "under public_key[64], x then y, on P-256, and nonzero if not. Numbers are big-endian.",
        signature=function(
            public_input("signature", 2 * SIZE),
            public_input("public_key", 2 * SIZE, setup=True),
            digest,
            returns="zero",
        ),
        make_cases=_verify_cases,
        make_further_cases=_further_verifications,
    )
    yield Operation(
        name="p256.keygen",
        summary=f"public_key[64] = secret[32] * G on P-256, x then y. {_SECRET}.",
        signature=function(
            output(2 * SIZE, "public_key"), secret_input("secret", SIZE), returns="zero"
        ),
        make_cases=_keygen_cases,
        make_further_cases=_further_keys,
    )
    yield Operation(
        name="p256.ecdh",
        summary=f"shared[32] = the x of secret[32] * peer[64] on P-256. {_SECRET}, a coordinate "
        "of p or more, or a point off the curve.",
        signature=function(
            output(SIZE, "shared"), key, public_input("peer", 2 * SIZE), returns="zero"
        ),
        make_cases=_exchange_cases,
        make_further_cases=_further_exchanges,
    )
    yield Operation(
        name="p256.sign",
        summary="signature[64] = any valid ECDSA signature, r then s, of digest[32] under "
        f"secret[32] on P-256. {_SECRET}.",
        signature=Signature(
            parameters=(output(2 * SIZE, "signature"), key, digest), returns="zero", random=True
        ),
        checked_by=verify,
        make_cases=_sign_cases,
        make_further_cases=_further_signatures,
    )
    yield verify


def _secret(random: Seeded) -> bytes:
    return encode(1 + random.below(N - 1))


def _point(random: Seeded) -> bytes:
    return p256.public_key(_secret(random)) or b""


def _secret_cases(case: Callable[[str, bytes], Case], random: Seeded) -> Iterator[Case]:
    """Yield secret group 0, then the secrets that must be refused."""
    for n in range(1, TIMED_CASES + 1):
        timed = case(f"random secret {n}", _secret(random))
        yield timed.model_copy(update={"timed": True, "essential": True, **_GROUP})
    for index, (label, secret) in enumerate(edges.SECRETS.items()):
        each = case(f"secret = {label}", encode(secret))
        yield each.model_copy(update={"essential": index < 2, **_GROUP})
    for index, (label, secret) in enumerate(edges.BAD_SECRETS.items()):
        yield case(f"secret = {label}", encode(secret)).model_copy(update={"essential": index == 0})


def _key(label: str, secret: bytes) -> Case:
    return Case(label=label, inputs=(secret,), expected=p256.public_key(secret))


def _keygen_cases() -> Iterator[Case]:
    random = Seeded("p256.keygen")
    yield from _secret_cases(_key, random)
    for name, index in (("x", 0), ("y", SIZE)):
        secret = random.find(SIZE, partial(_zero_at, p256.public_key, index))
        yield _key(f"{name} with a leading zero byte", secret).model_copy(update=_GROUP)


def _zero_at(answer: Callable[[bytes], bytes | None], index: int, given: bytes) -> bool:
    return (found := answer(given)) is not None and found[index] == 0


def _further_keys(_first: Case) -> Iterator[Case]:
    random = Seeded("p256.keygen/further")
    for n in range(1, FURTHER_CASES + 1):
        yield _key(f"further random {n}", _secret(random)).model_copy(update=_GROUP)


def _exchange(peer: bytes, label: str, secret: bytes) -> Case:
    return Case(label=label, inputs=(secret, peer), expected=p256.exchange(secret, peer))


def _exchange_cases() -> Iterator[Case]:
    random = Seeded("p256.ecdh")
    yield from _secret_cases(partial(_exchange, _point(random)), random)
    for label, peer in (edges.points() | edges.bad_points()).items():
        yield _exchange(encode(*peer), f"peer {label}", _secret(random))
    for label, shared in edges.results().items():
        secret = _secret(random)
        peer = p256.combine((pow(int.from_bytes(secret), -1, N), shared))
        yield _exchange(encode(*peer), f"shared x {label}", secret)


def _further_exchanges(first: Case) -> Iterator[Case]:
    random = Seeded("p256.ecdh/further")
    for n in range(1, FURTHER_CASES + 1):
        peer = _point(random) if n % 2 else first.inputs[1]
        case = _exchange(peer, f"further random {n}", _secret(random))
        yield case if n % 2 else case.model_copy(update=_GROUP)


def _signing(digest: bytes, label: str, secret: bytes, random: bytes = b"") -> Case:
    """`expected` is the signature of RFC 6979, but any that OpenSSL accepts is right."""
    public = p256.public_key(secret)
    check = Case(label=label, inputs=(b"", public, b""), expected=b"") if public else None
    return Case(
        label=label,
        inputs=(secret, digest),
        expected=p256.sign(secret, digest),
        compared=False,
        for_check=check,
        random=random,
        seed=seed_for(secret, digest),
    )


def _sign_cases() -> Iterator[Case]:
    random = Seeded("p256.sign")
    digest, secret = random.take(SIZE), _secret(random)
    yield from _secret_cases(partial(_signing, digest), random)
    for label, value in edges.DIGESTS.items():
        yield _signing(encode(value), f"digest = {label}", _secret(random))
    yield _signing(digest, "first random bytes are above n", secret, b"\xff" * SIZE)
    for name, index in (("r", 0), ("s", SIZE)):
        found = random.find(SIZE, partial(_zero_at, partial(p256.sign, secret), index))
        yield _signing(found, f"{name} with a leading zero byte, by RFC 6979", secret)
    # These bytes are the same nonce in either byte order.
    half = random.find(SIZE // 2, partial(_zero_at, lambda h: p256.public_key(h + h[::-1]), 0))
    nonce = half + half[::-1]
    k, d = int.from_bytes(nonce), int.from_bytes(secret)
    r, s = p256.combine((k, G))[0], random.below(1 << 8 * (SIZE - 4))
    label = "r and s with leading zero bytes, if the first random bytes are the nonce"
    yield _signing(encode((s * k - r * d) % N), label, secret, nonce)


def _further_signatures(first: Case) -> Iterator[Case]:
    random = Seeded("p256.sign/further")
    for n in range(1, FURTHER_CASES + 1):
        digest = random.take(SIZE) if n % 2 else first.inputs[1]
        case = _signing(digest, f"further random {n}", _secret(random))
        yield case if n % 2 else case.model_copy(update=_GROUP)


def _signed(random: Seeded, digest: bytes | None = None) -> edges.Signed:
    secret, digest = _secret(random), digest or random.take(SIZE)
    return p256.sign(secret, digest) or b"", p256.public_key(secret) or b"", digest


def _verification(label: str, inputs: edges.Signed, **flags: bool) -> Case:
    case = Case(label=label, inputs=inputs, expected=b"" if p256.verify(*inputs) else None)
    return case.model_copy(update=flags)


def _damaged(signed: edges.Signed, index: int, bit: int) -> edges.Signed:
    inputs = list(signed)
    inputs[index] = flipped(inputs[index], bit)
    return inputs[0], inputs[1], inputs[2]


def _verify_cases() -> Iterator[Case]:
    random = Seeded("p256.verify")
    for n in range(1, TIMED_CASES + 1):
        yield _verification(f"random signature {n}", _signed(random), timed=True, essential=True)
    for index, (label, value) in enumerate(edges.DIGESTS.items()):
        signed = _signed(random, encode(value))
        yield _verification(f"digest = {label}", signed, essential=index == 0)
    for label, signed in edges.signatures(random).items():
        yield _verification(label, signed)
    signed = _signed(random)
    for name, index, bit in (("the digest", 2, 8 * SIZE - 8), ("r", 0, 0), ("s", 0, 8 * SIZE)):
        damaged = _damaged(signed, index, bit)
        yield _verification(f"bit flipped in {name}", damaged, essential=index == 2)
    for label, signed in edges.forgeries(random).items():
        yield _verification(label, signed)


def _further_verifications(_first: Case) -> Iterator[Case]:
    """Every other signature has one bit flipped: in itself, in the key or in the digest."""
    random = Seeded("p256.verify/further")
    for n in range(1, FURTHER_CASES + 1):
        signed, index = _signed(random), random.below(3)
        if n % 2 == 0:
            signed = _damaged(signed, index, random.below(8 * len(signed[index])))
        yield _verification(f"further random {n}", signed)
