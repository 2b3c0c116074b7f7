"""SHA-256 and SHA-512 of FIPS 180-4. The message counts as secret, since keys are hashed too."""

import hashlib
from collections.abc import Iterator
from functools import partial

from curvebench_common.images.plan import Case
from curvebench_common.images.signature import function, length_of, output, secret_input
from curvebench_common.operations.operation import Operation
from curvebench_common.operations.secret_cases import FURTHER_CASES, essential_group
from curvebench_common.operations.seeded import Seeded

_LONG, _SHORT = 576, 64
"""Two of the lengths that eBACS reports. The longer still fits a chip with 2 KB of RAM."""


def operations() -> Iterator[Operation]:
    for name, size in (("sha256", 32), ("sha512", 64)):
        yield Operation(
            name=name,
            summary=f"digest[{size}] = SHA-{8 * size} (FIPS 180-4) of message[length].",
            signature=function(
                output(size, "digest"),
                secret_input("message", None),
                length_of("message", "length"),
            ),
            timed_lengths={"long": _LONG, "short": _SHORT},
            make_cases=partial(_cases, name),
            make_further_cases=partial(_further_cases, name),
        )


def _case(name: str, label: str, message: bytes) -> Case:
    return Case(label=label, inputs=(message,), expected=hashlib.new(name, message).digest())


def _cases(name: str) -> Iterator[Case]:
    random, case, block = Seeded(name), partial(_case, name), hashlib.new(name).block_size
    for each in essential_group(case, _LONG, random):
        yield each.model_copy(update={"timed_length": "long" if each.timed else None})
    short = case(f"message of {_SHORT} bytes", random.take(_SHORT))
    yield short.model_copy(update={"timed_length": "short", "essential": True})
    yield case("abc", b"abc")
    # The padding takes a byte, and the length an eighth of a block. At 32 bytes the count of bits
    # outgrows one byte, and at 256 so does the count of bytes.
    last_to_fit = block - block // 8 - 1
    lengths = {0, 1, 31, 32, last_to_fit, last_to_fit + 1, block - 1, block, block + 1, 256, 257}
    for length in sorted({*lengths, block + last_to_fit, block + last_to_fit + 1} - {_SHORT}):
        yield case(f"message of {length} bytes", random.take(length))
    message = random.find(block, lambda each: hashlib.new(name, each).digest()[0] == 0)
    yield case("digest with a leading zero byte", message)


def _further_cases(name: str, _first: Case) -> Iterator[Case]:
    random = Seeded(f"{name}/further")
    for n in range(1, FURTHER_CASES + 1):
        yield _case(name, f"further random {n}", random.take(1 + random.below(_LONG)))
