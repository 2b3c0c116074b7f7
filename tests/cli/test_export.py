"""An export compiles by the commands in its header, and then takes the cycles that `run` gave."""

import re
import shlex
import subprocess

import pytest

from curvebench_common.operations import entry_point
from tests.support.exports import export, output_of
from tests.support.firmware import measure_bundled
from tests.support.projects import curvebench, measure_project, strategy, write_files


def exported(out, target, name, operations, *folder):
    export(out, target, name, operations, *folder)
    others = {path.name for path in out.iterdir() if path.suffix not in (".c", ".S", ".h")}
    assert others - {"LICENSE"} == {"CMakeLists.txt", "ORIGIN.txt"}
    for operation in operations:
        header = (out / f"{entry_point(operation)}.h").read_text()
        for command in re.findall(r"(?m)^     (\S.* -c .*)$", header):
            subprocess.run([*shlex.split(command), "-Wall", "-Werror"], cwd=out, check=True)
    # The objects that those commands made go through the linker in an archive.
    objects = sorted(path.name for path in out.glob("*.o"))
    defined = re.findall(r"(?m)^\w+ [TWRV] (\w+)", output_of("nm", *objects, cwd=out))
    assert len(defined) == len(set(defined)) > 0
    output_of("ar", "rcs", "export.a", *objects, cwd=out)
    more = 'ldflags = ["export.a"]'
    manifest = "".join(
        strategy(target, entry_point(op), name=op, operation=op, sources=["use.c"], more=more)
        for op in operations
    )
    use = "".join(f'#include "{header.name}"\n' for header in out.glob("cb_*.h"))
    return measure_project(out, {"curvebench.toml": manifest, "use.c": use})


@pytest.mark.parametrize(
    ("target", "name", "operations"),
    [
        ("stm32f407", "fast", ["x448", "x25519", "ed448.keygen", "ed448.verify"]),
        ("atmega2560", "fast", ["fp448.mul", "fp256.sqr"]),
        ("msp430f1611", "portable", ["fp448.mul", "fp256.mul"]),
        ("arm1176", "fast", ["nums256.xmul", "fp256.inv"]),
    ],
)
def test_bundled_operations_go_into_one_folder(tmp_path, target, name, operations):
    entries = exported(tmp_path / "my export", target, name, operations)
    header = (tmp_path / "my export" / f"{entry_point(operations[0])}.h").read_text()
    assert ("FPU must be" in header) == (target == "stm32f407")
    assert "cb_random_bytes" not in header and "malloc" not in header
    for operation in operations:
        _, measured = measure_bundled(target, operation, name)
        result = entries[operation].result
        assert result, entries[operation].build.log
        assert result.instructions == measured.instructions
        # The ARM11's branch cache goes by addresses, and an archive is linked in another order.
        assert result.cycles == pytest.approx(measured.cycles, abs=10 * (target == "arm1176"))


NESTED = {
    "curvebench.toml": strategy(
        "stm32f407",
        "their_mul",
        sources=["a/code.c", "b/code.s", "unused.c"],
        more='include = ["include"]\ndefines = ["SHIFT=8"]\n'
        'cflags = ["-O1", "-include", "pre.h", "-MMD", "-MP"]',
    ),
    "a/code.c": """
        #include <lib/types.h>
        #include "types.h"
        #include "../b/body.inc"
    """,
    "a/types.h": "typedef unsigned word;\n",
    "include/lib/types.h": "typedef unsigned char byte;\n",
    "pre.h": "unsigned times(unsigned a, unsigned b);\n",
    "b/body.inc": """
        void their_mul(byte *out, const byte *a, const byte *b) {
            word product = times(*a, *b);
            out[0] = product;
            out[1] = product >> SHIFT;
        }
    """,
    "b/code.s": """
        .syntax unified
        # if this were preprocessed, neither it nor the next line would assemble
        .equ SHIFT, 0
        .global times
        .thumb_func
        times: muls r0, r1
        bx lr
    """,
    "unused.c": "int unused;\n",
}


def test_a_users_nested_project_becomes_flat(tmp_path):
    measured = measure_project(tmp_path / "project", NESTED)["mine"].result
    out = tmp_path / "out"
    entries = exported(out, "stm32f407", "mine", ["int8.mul"], tmp_path / "project")
    assert entries["int8.mul"].result.cycles == measured.cycles > 0
    assert not (out / "unused.c").exists()


DEFAULTS = {
    "curvebench.toml": strategy("stm32f407", sources=["f.c", "fast.S"]),
    "f.c": """
        #define DEFAULT __attribute__((weak, noinline))
        #define HALVES(low, high) \\
            DEFAULT unsigned low(unsigned x) { return x & 0xff; } \\
            DEFAULT unsigned high(unsigned x) { return x >> 8; }
        HALVES(low, high)

        static const unsigned char unused_table[] = {1, 2, '}'};
        static unsigned slowly(unsigned a, unsigned b);
        DEFAULT unsigned times(unsigned a, unsigned b) { return slowly(a, b); }
        static unsigned slowly(unsigned a, unsigned b) { return a * b + unused_table[a & 1] - 1; }

        void f(unsigned char *out, const unsigned char *a, const unsigned char *b) {
            out[0] = low(times(*a, *b));
            out[1] = high(times(*a, *b));
        }
    """,
    "fast.S": """
        .syntax unified
        .global times, low, unused
        .section .text.times, "ax"
        .thumb_func
        times: muls r0, r1
        bx lr
        .section .text.unused, "ax"
        unused: b times
        .section .text.low, "ax"
        .thumb_func
        low: bx lr
    """,
}


def test_a_strategy_of_clangs_is_exported_for_clang_and_a_prebuilt_one_not_at_all(tmp_path):
    source = "void f(short *r, const char *a, const char *b) { *r = *a * *b; }"
    manifest = strategy("stm32f407", more='compiler = "clang"')
    manifest += strategy("stm32f407", name="binary", sources=["f.o"])
    project = write_files(tmp_path / "p", {"curvebench.toml": manifest, "f.c": source, "f.o": ""})
    [entry] = exported(tmp_path / "out", "stm32f407", "mine", ["int8.mul"], project).values()
    assert entry.result.status == "pass"
    assert "clang --target=arm-none-eabi" in (tmp_path / "out/cb_int8_mul.h").read_text()
    wanted = ("--target", "stm32f407", "--operation", "int8.mul", "--strategy", "binary")
    refused = curvebench("export", project, *wanted, "--out", tmp_path / "none")
    assert refused.returncode == 2 and "links the prebuilt f.o" in refused.stderr


def test_replaced_defaults_and_unused_code_stay_behind(tmp_path):
    measured = measure_project(tmp_path / "project", DEFAULTS)["mine"].result
    out = tmp_path / "out"
    result = exported(out, "stm32f407", "mine", ["int8.mul"], tmp_path / "project")[
        "int8.mul"
    ].result
    assert (result.status, result.cycles) == ("pass", measured.cycles)
    symbols = re.findall(r"(?m)^\w+ \w (\w+)", output_of("nm", "export.a", cwd=out))
    assert sorted(symbols) == ["cb_int8_mul", "high", "low", "times"]


def test_a_caller_stays_if_the_measured_code_would_change_without_it(tmp_path):
    source = """
        typedef unsigned char byte;
        static __attribute__((noinline)) byte part(byte a, byte b, int n) { return a * b >> n; }
        byte other(byte a, int n) { return part(a, a, n); }
        void f(byte *out, const byte *a, const byte *b) {
            out[0] = *a * *b;
            out[1] = part(*a, *b, 8);
        }
    """
    project, out = tmp_path / "project", tmp_path / "out"
    files = {"curvebench.toml": strategy("stm32f407"), "f.c": source}
    measured = measure_project(project, files)["mine"].result
    result = exported(out, "stm32f407", "mine", ["int8.mul"], project)["int8.mul"].result
    assert result.cycles == measured.cycles and "other" in (out / "f.c").read_text()


def test_a_default_that_cant_be_taken_out_is_refused(tmp_path):
    both = ".text\n.global low\n.thumb_func\nlow: bx lr\n.weak high\nhigh: bx lr\n"
    source = """
        unsigned low(unsigned x);
        __attribute__((noinline)) unsigned high(unsigned x) { return x >> 8; }
        void f(char *out, char *a, char *b) { out[0] = low(*a * *b), out[1] = high(*a * *b); }
    """
    write_files(tmp_path, {**DEFAULTS, "f.c": source, "fast.S": both})
    options = shlex.split("--target stm32f407 --strategy mine --operation int8.mul --out out")
    assert "both define high" in curvebench("export", *options, cwd=tmp_path).stderr


def test_it_names_its_commit_and_carries_the_licence(tmp_path):
    project = write_files(tmp_path / "project", {**NESTED, "COPYING": "Mine."})

    def origin():
        out = export(tmp_path / "out", "stm32f407", "mine", ["int8.mul"], project, "--force")
        assert (out / "COPYING").read_text() == "Mine."
        return re.search("Commit: (.*)", (out / "ORIGIN.txt").read_text())[1]

    assert origin().startswith("unknown")
    for command in ("init", "add .", "-c user.name=A -c user.email=a@example.org commit -m A"):
        output_of("git", *command.split(), cwd=project)
    commit = output_of("git", "rev-parse", "HEAD", cwd=project).strip()
    assert origin() == commit
    (project / "unused.c").write_text("")
    assert origin() == f"{commit}, with uncommitted changes"


def test_the_header_warns_where_the_place_in_a_program_moves_the_cycles(tmp_path):
    source = """
        void f(unsigned char *out, const unsigned char *a, const unsigned char *b) {
            __asm__ volatile("nop.w; nop.w; nop.w");
            out[0] = *a * *b;
            out[1] = *a * *b >> 8;
        }
    """
    manifest = strategy("stm32f407", more='cflags = ["-Os"]')
    project = write_files(tmp_path / "project", {"curvebench.toml": manifest, "f.c": source})
    out = tmp_path / "out"
    first = exported(out, "stm32f407", "mine", ["int8.mul"], project)["int8.mul"]
    before = '__asm__(".section .text.before, \\"axR\\"; nop");'
    shifted = measure_project(out, {"use.c": before})["int8.mul"]
    assert shifted.result.cycles != first.result.cycles
    assert "more or fewer cycles" in " ".join((out / "cb_int8_mul.h").read_text().split())


def test_an_edited_file_is_kept_unless_forced(tmp_path):
    write_files(tmp_path, {**NESTED, "out/code.c": "mine"})
    command = shlex.split(
        "export --target stm32f407 --operation int8.mul --strategy mine --out out"
    )
    assert "add --force" in curvebench(*command, cwd=tmp_path).stderr
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["mine"]
    assert curvebench(*command, "--force", cwd=tmp_path).returncode == 0


def test_an_export_compiles_and_links_without_optimisation(tmp_path):
    options = shlex.split("--target atmega2560 --strategy small --operation ed448.sign")
    assert curvebench("export", *options, "--out", tmp_path).returncode == 0
    main = '#include "cb_ed448_sign.h"\nint main(void) { cb_ed448_sign(0, 0, 0, 0); }\n'
    sources = sorted(write_files(tmp_path, {"main.c": main}).glob("*.[cS]"))
    subprocess.run(["avr-gcc", "-mmcu=atmega2560", *sources], cwd=tmp_path, check=True)


def test_the_header_names_what_the_harness_gave_and_no_standard_header_is_hidden(tmp_path):
    source = """
        #include <curvebench_harness.h>
        #include <stdlib.h>
        void f(uint8_t **out) { cb_random_bytes(*out = malloc(4), 4); }
    """
    write_files(tmp_path, {"curvebench.toml": strategy("msp430f1611"), "f.c": source})
    options = shlex.split("--target msp430f1611 --strategy mine --operation int8.mul --out out")
    assert curvebench("export", *options, cwd=tmp_path).returncode == 0
    header = " ".join((tmp_path / "out/cb_int8_mul.h").read_text().split())
    assert "must define cb_random_bytes" in header and "your malloc" in header
    assert not (tmp_path / "out/stdlib.h").exists()
