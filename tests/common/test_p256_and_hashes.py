"""OpenSSL's answers agree with the standards, and the vectors catch careless code."""

import pytest

from curvebench_common.images.buffers import lay_out
from curvebench_common.operations import find_operation, p256_edges
from curvebench_common.operations.reference import p256
from curvebench_common.operations.reference.p256 import B, G, N, P, combine, decode, encode
from curvebench_common.operations.seeded import Seeded


def cases(name):
    return {case.label: case for case in find_operation(name).plan().cases}


def on_curve(x, y):
    return (y * y - x**3 + 3 * x - B) % P == 0


def test_signing_is_that_of_rfc_6979():
    """Its section A.2.5, with SHA-256 and the message "sample"."""
    secret = bytes.fromhex("C9AFA9D845BA75166B5C215767B1D6934E50C3DB36E89B127B8A622B120F6721")
    digest = bytes.fromhex("AF2BDBE1AA9B6EC1E2ADE1D694F41FC71A831D0268E9891562113D8A62ADD1BF")
    assert p256.sign(secret, digest).hex().upper() == (
        "EFD48B2AACB6A8FD1140DD9CD45E81D69D2C877B56AAF991C34D0EA84EAF3716"
        "F7CB1C942D657C41D436C7A1B6E29F65F3E900DBB9AFF4064DC4AB2F843ACDA8"
    )


def test_keys_and_shared_secrets_follow_from_the_group_law():
    for case in (*cases("p256.keygen").values(), *cases("p256.ecdh").values()):
        secret = int.from_bytes(case.inputs[0])
        point = decode(case.inputs[1]) if case.inputs[1:] else G
        valid = 0 < secret < N and max(point) < P and on_curve(*point)
        right = (
            encode(*combine((secret, point)))[: 32 if case.inputs[1:] else 64] if valid else None
        )
        assert case.expected == right, case.label


def test_results_have_their_leading_zeros():
    keys, shared, signed = (cases(f"p256.{name}") for name in ("keygen", "ecdh", "sign"))
    assert keys["x with a leading zero byte"].expected[0] == 0
    assert keys["y with a leading zero byte"].expected[32] == 0
    assert shared["shared x is 0"].expected == bytes(32)
    assert signed["s with a leading zero byte, by RFC 6979"].expected[32] == 0
    case = next(case for label, case in signed.items() if label.endswith("are the nonce"))
    k, (secret, digest) = int.from_bytes(case.random), map(int.from_bytes, case.inputs)
    r = combine((k, G))[0]
    assert r < 1 << 248 and (digest + r * secret) * pow(k, -1, N) % N < 1 << 224


def test_openssl_accepts_the_signatures_and_refuses_the_forgeries():
    random = Seeded("any")
    assert all(p256.verify(*signed) for signed in p256_edges.signatures(random).values())
    assert not any(p256.verify(*signed) for signed in p256_edges.forgeries(random).values())


def verify(signature, public, digest, flaw):
    (r, s), (x, y), e = decode(signature), decode(public), int.from_bytes(digest)
    checks = {"r": 0 < r < N, "s": 0 < s < N, "coordinates": max(x, y) < P, "curve": on_curve(x, y)}
    if not all(ok for name, ok in checks.items() if name != flaw) or s % N == 0:
        return False
    if flaw == "digest" and not 0 < e < N:
        return False
    inverse, key = pow(s, -1, N), (x % P, y % P)
    terms = (e * inverse % N, G), (r * inverse % N, key)
    try:
        if flaw == "doubling" and terms[0][0] and combine(terms[0]) == combine(terms[1]):
            return False
        found = combine(*terms)[0]
    except (AssertionError, ValueError):
        return flaw == "infinity"
    if flaw == "wrap":
        return found in (r, (r + N) % P)
    return found == r if flaw == "reduction" else found % N == r % N


@pytest.mark.parametrize(
    ("flaw", "label"),
    [
        ("r", "r + n"),
        ("s", "s + n"),
        ("coordinates", "public key with x = p"),
        ("coordinates", "public key with y above p"),
        ("curve", "public key off the curve"),
        ("digest", "digest = 0"),
        ("digest", "digest = n + 1"),
        ("doubling", "the sum is a doubling"),
        ("infinity", "the sum is infinity"),
        ("reduction", "the sum's x is above n"),
        ("wrap", "r + n wraps around p to the sum's x"),
    ],
)
def test_a_verifier_with_one_flaw_fails_its_vector(flaw, label):
    case = cases("p256.verify")[label]
    assert verify(*case.inputs, None) == (case.expected is not None) != verify(*case.inputs, flaw)


@pytest.mark.parametrize(
    ("name", "abc", "lengths"),
    [
        ("sha256", "ba7816bf8f01cfea", {0, 55, 56, 64}),
        ("sha512", "ddaf35a193617aba", {111, 112, 128}),
    ],
)
def test_hashes_have_the_standards_example_and_the_paddings_edges(name, abc, lengths):
    assert cases(name)["abc"].expected.hex().startswith(abc)
    assert lengths < {len(case.inputs[0]) for case in cases(name).values()}


@pytest.mark.parametrize("name", ["p256.keygen", "p256.ecdh", "p256.sign", "p256.verify", "sha256"])
def test_a_plan_is_well_formed_and_its_thorough_one_fits_the_same_buffers(name):
    plan, thorough = (find_operation(name).plan(thorough) for thorough in (False, True))
    assert plan.cases[0].timed and sum(case.timed for case in thorough.cases) == 3
    assert len({case.label for case in thorough.cases}) == len(plan.cases) + 100
    assert lay_out(plan.of(name, find_operation(name).signature, thorough.cases)) == lay_out(plan)
    group = [case for case in thorough.cases if case.secret_group == 0]
    assert all(case.inputs[1:] == plan.cases[0].inputs[1:] and case.expected for case in group)
