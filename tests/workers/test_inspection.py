"""Reading linked images, which come from other people's code and flags."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from curvebench_common.images import elf
from curvebench_common.manifest import Selection, load_manifest
from curvebench_worker.build import Builder
from curvebench_worker.build.builder import TRIAL
from tests.support.boards import sandbox


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    manifest, cache = load_manifest(TRIAL), tmp_path_factory.mktemp("cache")
    (recipe,) = manifest.select(Selection(["stm32f407"], (), ["plain"]))
    return lambda: Builder(manifest, sandbox(), cache).build(recipe)


def test_an_image_that_was_built_before_is_not_read_again(build, monkeypatch):
    first = build()
    digest = replace(first.image).digest
    monkeypatch.delattr(elf, "ELFFile")
    again = build()
    assert (again.report, again.image.digest) == (first.report, digest)


def test_damage_gives_no_other_error_than_a_value_error(build):
    whole, chance = build().image.elf, random.Random(1)
    with pytest.raises(ValueError, match="damaged"):
        elf.read_program(whole[:-100])
    headers = [*range(6, 180), *range(int.from_bytes(whole[32:36], "little"), len(whole))]
    for _ in range(60):
        damaged = bytearray(whole)
        for place in chance.sample(headers, 8):
            damaged[place] = chance.choice([0, 1, 2, 6, 0xFF])
        with suppress(ValueError):
            elf.read_program(bytes(damaged))


@pytest.mark.parametrize("limit", ["MAX_SECTIONS", "MAX_SYMBOLS"])
def test_an_image_past_a_limit_is_refused(build, monkeypatch, limit):
    image = build().image
    monkeypatch.setattr(elf, limit, 5)
    with pytest.raises(ValueError, match="more than the limit of 5"):
        elf.read_program(image.elf)
