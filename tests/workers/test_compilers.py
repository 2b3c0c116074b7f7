"""The choice of compiler, the float ABIs, and objects that someone else has compiled."""

import shutil
import subprocess
from pathlib import Path

import pytest

from curvebench_common.chips.targets import TARGETS
from curvebench_common.errors import UserError
from curvebench_common.manifest import Selection, load_manifest
from curvebench_worker.build.toolchains import find_toolchain
from tests.support.projects import measure_project, strategy, write_files

PRODUCT = """
#include <stdint.h>
#include <string.h>
unsigned product_of(unsigned a, unsigned b);
void f(uint8_t *out, const uint8_t *a, const uint8_t *b) {
    const uint16_t product = product_of(*a, *b);
    memcpy(out, &product, 2);
}
"""
TIMES = "unsigned product_of(unsigned a, unsigned b) { return a * b; }\n"
BY_FLOATS = "unsigned product_of(unsigned a, unsigned b) { return (float)a * (float)b; }\n"
SOURCES = ("f.c", "times.c")


def compiled(folder, target, name, source, *flags):
    toolchain = find_toolchain(TARGETS[target])
    command = [toolchain.compiler, *toolchain.machine_flags, *flags, "-O2", "-c", "-xc", "-"]
    folder.mkdir(exist_ok=True)
    subprocess.run([*command, "-o", folder / name], input=source.encode(), check=True)


@pytest.mark.parametrize("target", ["stm32f407", "arm1176"])
def test_one_matrix_compares_compilers(tmp_path, target):
    matrix = 'compiler = "{cc}"\nmatrix = { cc = ["gcc", "clang"] }'
    only_clang = "#ifdef __clang__\nvolatile int built_by_clang;\n#define A (a + built_by_clang)\n"
    times = only_clang + "#else\n#define A a\n#endif\n" + TIMES.replace("a * b", "A * b")
    manifest = strategy(target, name="{cc}", sources=SOURCES, more=matrix)
    files = {"curvebench.toml": manifest, "f.c": PRODUCT, "times.c": times}
    gcc, clang = measure_project(tmp_path / "project", files).values()
    assert (gcc.result.status, clang.result.status) == ("pass", "pass")
    assert (gcc.build.ram_bytes, clang.build.ram_bytes) == (0, 4)
    assert gcc.build.toolchain.startswith("arm-none-eabi-gcc ")
    assert clang.build.toolchain.startswith("clang ") and clang.build.log == ""


def test_clang_optimises_at_link_time_and_its_errors_are_the_codes(tmp_path):
    clang = 'compiler = "clang"\ncflags = ["-flto"]'
    manifest = strategy("stm32f407", name="lto", sources=SOURCES, more=clang)
    manifest += strategy("stm32f407", name="broken", more=clang)
    files = {"curvebench.toml": manifest, "f.c": PRODUCT, "times.c": TIMES}
    lto, broken = measure_project(tmp_path / "project", files).values()
    assert lto.result.status == "pass"
    assert [symbol.name for symbol in lto.build.symbols] == ["f"]
    assert broken.build.failure == "build-error" and "`product_of'" in broken.build.detail


@pytest.mark.parametrize(
    ("target", "compiler", "message"),
    [
        ("atmega2560", "clang", "atmega2560 is built with gcc only. Keep clang to its own targets"),
        ("msp430f1611", "gcc", "msp430f1611 is built with clang only"),
        ("stm32f407", "iar", "'iar' is unknown"),
    ],
)
def test_a_compiler_that_a_target_lacks_is_refused(tmp_path, target, compiler, message):
    manifest = strategy(target, more=f'compiler = "{compiler}"')
    write_files(tmp_path, {"curvebench.toml": manifest, "f.c": ""})
    with pytest.raises(UserError, match=f"strategy 'mine', 'compiler': {message}"):
        load_manifest(tmp_path).select(Selection())


def test_every_float_abi_links_with_its_own_libraries(tmp_path):
    more = 'compiler = "{cc}"\ncflags = ["-mfloat-abi={abi}"]\n'
    more += 'matrix = { cc = ["gcc", "clang"], abi = ["soft", "softfp"] }'
    manifest = strategy("stm32f407", name="{cc} {abi}", sources=SOURCES, more=more)
    files = {"curvebench.toml": manifest, "f.c": PRODUCT, "times.c": BY_FLOATS}
    for name, entry in measure_project(tmp_path / "project", files).items():
        assert entry.result.status == "pass", entry.result.detail
        in_software = any("mul" in symbol.name for symbol in entry.build.symbols)
        assert in_software == name.endswith("soft")


@pytest.mark.parametrize("target", ["atmega328p", "msp430f1611", "stm32f407"])
def test_prebuilt_objects_and_archives_are_sources(tmp_path, target):
    project = tmp_path / "project"
    compiled(project, target, "times.o", TIMES)
    compiled(project, target, "unused.o", "char unused[300] = {1};")
    subprocess.run(["ar", "rcs", "libtimes.a", "times.o", "unused.o"], cwd=project, check=True)
    manifest = "".join(
        strategy(target, name=name, sources=[name, "f.c"]) for name in ("times.o", "libtimes.a")
    )
    for entry in measure_project(project, {"curvebench.toml": manifest, "f.c": PRODUCT}).values():
        assert (entry.result.status, entry.build.ram_bytes) == ("pass", 0)
        assert entry.build.toolchain.endswith(", prebuilt objects")
        assert "product_of" in [symbol.name for symbol in entry.build.symbols]

    compiled(project, target, "times.o", TIMES.replace("*", "+"))
    assert measure_project(project)["times.o"].result.status == "wrong"


def test_a_pattern_takes_objects_only_if_it_asks_for_them(tmp_path):
    manifest = strategy("stm32f407", name="all", sources=["src/*"])
    manifest += strategy("stm32f407", name="objects", sources=["src/*.o"])
    write_files(tmp_path, {"curvebench.toml": manifest, "src/f.c": "", "src/f.o": ""})
    libraries = [recipe.library() for recipe in load_manifest(tmp_path).recipes]
    found = [(library.sources, library.prebuilt) for library in libraries]
    assert found == [(("src/f.c",), ()), ((), ("src/f.o",))]


def test_a_prebuilt_file_that_does_not_fit_is_explained(tmp_path):
    project = tmp_path / "project"
    compiled(project, "stm32f407", "soft.o", TIMES, "-mfloat-abi=soft")
    compiled(project, "atmega328p", "avr.o", TIMES)
    shutil.copy(project / "soft.o", project / "free.harness")
    subprocess.run(["ar", "rcs", "hidden.a", "free.harness"], cwd=project, check=True)
    subprocess.run(["ar", "rcsT", "thin.a", "soft.o"], cwd=project, check=True)
    causes = {
        "soft.o": 'add cflags = ["-mfloat-abi=soft"]',
        "avr.o": "avr.o",
        "hidden.a": "ends in .harness",
        "thin.a": "thin archive",
        "pointer.a": "Git LFS pointer",
        "script.o": "not an ELF object",
    }
    manifest = "".join(strategy("stm32f407", name=name, sources=["f.c", name]) for name in causes)
    soft = 'cflags = ["-mfloat-abi=soft"]'
    files = {
        "curvebench.toml": manifest + strategy("stm32f407", sources=["f.c", "soft.o"], more=soft),
        "f.c": PRODUCT,
        "pointer.a": "version https://git-lfs.github.com/spec/v1\n",
        "script.o": "INPUT(soft.o)",
    }
    entries = measure_project(project, files)
    assert entries["mine"].result.status == "pass"
    for name, cause in causes.items():
        assert entries[name].build.failure == "build-error" and cause in entries[name].build.detail


def test_debug_data_of_dropped_code_does_not_break_an_msp430_build(tmp_path):
    fault = Path(__file__).parents[1] / "faults" / "unused-debug-info"
    entries = measure_project(shutil.copytree(fault, tmp_path / "project"))
    assert {name: entry.result.status for name, entry in entries.items()} == {
        "s-O2": "pass",
        "s-g0": "pass",
    }
