"""The cases that every slow operation with one secret starts with."""

from collections.abc import Callable, Iterator
from hashlib import sha256

from curvebench_common.images.plan import SEED_BYTES, Case
from curvebench_common.operations.seeded import Seeded

TIMED_CASES = 3
"""All are essential, so that `--thorough` changes no figure."""
FURTHER_CASES = 100
"""What a thorough plan adds to an operation that takes millions of cycles."""


def essential_group(
    case_for: Callable[[str, bytes], Case], size: int, random: Seeded, known: Case | None = None
) -> Iterator[Case]:
    """Yield secret group 0: three random secrets, which are timed, then all zeros and all ones.

    `known` is a known answer with a random secret and the group's public inputs. It stands in
    for the first random secret, which saves a slow chip one call.
    """
    timed = [known] if known else []
    for n in range(len(timed), TIMED_CASES):
        timed.append(case_for(f"random secret {n + 1}", random.take(size)))
    extremes = [
        case_for("all-zero secret", bytes(size)),
        case_for("all-one secret", b"\xff" * size),
    ]
    for index, case in enumerate(timed + extremes):
        yield case.model_copy(
            update={"timed": index < TIMED_CASES, "essential": True, "secret_group": 0}
        )


def further_cases(
    case_for: Callable[..., Case],
    size: int,
    random: Seeded,
    draw_public: Callable[[], bytes] | None = None,
) -> Iterator[Case]:
    """Yield random secrets in group 0. With `draw_public`, every other has a new public input."""
    for n in range(1, FURTHER_CASES + 1):
        label, secret = f"further random {n}", random.take(size)
        if draw_public and n % 2:
            yield case_for(label, secret, draw_public())
        else:
            yield case_for(label, secret).model_copy(update={"secret_group": 0})


def patterned_secrets(size: int) -> dict[str, bytes]:
    """Return secrets that swap at every step of a ladder, or carry through a signed window."""
    return {f"every byte 0x{byte:02x}": bytes([byte]) * size for byte in (0x55, 0x77, 0x88)}


def seed_for(*content: bytes) -> bytes:
    """Return a case's seed. It follows from the content, so that moving a row changes no figure."""
    digest = sha256(repr(content).encode()).digest()
    return bytes([digest[0] | 1]) + digest[1:SEED_BYTES]  # the harness's generator sticks at 0
