"""The manual's examples pass, and each way for a function to break its signature is found."""

import inspect
import json
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from curvebench.local.suite import Suite
from curvebench.output.findings import remarks_on, row_of
from curvebench_common.errors import UserError
from curvebench_common.images.stored_plan import read_plan
from curvebench_common.manifest import Selection, load_manifest
from curvebench_common.operations import find_operation
from curvebench_common.operations.reference.checks import ACCEPTS
from curvebench_worker.build import Builder
from curvebench_worker.measuring.checking import Checker
from curvebench_worker.measuring.measure import _measuring_code, measure
from curvebench_worker.runners.interface import Outcome
from tests.support.boards import sandbox, virtual_board
from tests.support.projects import strategy, write_files

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def entries(cache):
    """Each project lies in the same folder in its turn, so that they share the harness."""
    folder = cache.with_name("signatures")

    def entries(files, *operations, start=None):
        shutil.rmtree(folder, ignore_errors=True)
        if start:
            shutil.copytree(start, folder)
        manifest = load_manifest(write_files(folder, files))
        suite = Suite(manifest, sandbox(), cache)
        return {r.operation: suite.entry(r) for r in manifest.select(Selection((), operations))}

    return entries


def image_of(cache, operation, folder=EXAMPLES):
    manifest = load_manifest(folder)
    (recipe,) = manifest.select(Selection((), [operation]))
    return Builder(manifest, sandbox(), cache).build(recipe).image


def test_the_manuals_examples_pass(entries):
    found = entries({}, start=EXAMPLES)
    assert [entry.figures.findings for entry in found.values()] == [[]] * 6
    assert [entry.result.vectors_passed for entry in found.values()] == [7, 6, 7, 9, 5, 2]
    long, short = found["encrypt"].result.lengths
    row = row_of(found["encrypt"], "examples", None, None)
    assert (long.bytes, long.cycles, long.checked) == (1024, row["cycles"], True)
    assert row["cycles_per_byte"] == round(long.cycles / 1024, 2) < short.cycles / 16
    assert "toy_verify" not in [symbol.name for symbol in found["sign"].build.symbols]

    page = (ROOT / "docs/own-operations.md").read_text()
    blocks = re.findall(r"```toml\n(\[\[operation\]\]\n.*?)```", page, re.S)
    assert len(blocks) == 3
    assert all(block in (EXAMPLES / "curvebench.toml").read_text() for block in blocks)


@pytest.mark.parametrize(
    ("operation", "source", "old", "new", "detail"),
    [
        ("sign", "signature.c", "nonce + ", "nonce - ", "fails the check by verify: refused a"),
        (
            "sign",
            "signature.c",
            "return commitment <",
            "return 1 || commitment <",
            "damaged output",
        ),
        ("encrypt", "aead.c", "mlen + 4;", "mlen + 3;", "gave the length of CT as 3, not 4"),
        ("encrypt", "aead.c", "i < mlen;", "i < (mlen & 1023);", "check by decrypt: refused a"),
        ("encrypt", "aead.c", "i < 4;", "i < 5;", "past the end of the 1028-byte buffer for CT"),
        (
            "decrypt",
            "aead.c",
            "return -(int)",
            "return 0 * (int)",
            "returned 0 where it must refuse",
        ),
        ("encapsulate", "kem.c", " ^ key,", ",", "wrong answer in k (case: tcId 1)"),
        ("encapsulate", "kem.c", "key + 4, 4)", "key, 4)", "check by decapsulate: wrong answer"),
    ],
)
def test_a_broken_example_fails(entries, operation, source, old, new, detail):
    text = (EXAMPLES / source).read_text()
    assert old in text
    result = entries({source: text.replace(old, new, 1)}, operation, start=EXAMPLES)[
        operation
    ].result
    assert detail in result.detail
    assert result.status != "pass" and (result.cycles, result.timing) == (None, None)


SEALING = """
[[strategy]]
name = "mine"
targets = ["stm32f407"]
sources = ["f.c"]
operations = { seal = "seal", open = "open" }

[[operation]]
name = "seal"
returns = "length"
vectors = "v.csv"
parameters = [
  { output = "c", bytes = 2 }, { output = "tag", bytes = 1 },
  { input = "m", bytes = 1, secret = false },
]
random = true
checked_by = "open"

[[operation]]
name = "open"
returns = "true"
vectors = "v.csv"
parameters = [
  { input = "c" }, { length_of = "c" }, { input = "tag", bytes = 1 },
  { input = "m", bytes = 1, secret = false },
]
"""


@pytest.mark.parametrize(
    ("length", "accepts", "size", "detail"),
    [
        (1, "*c == *m && *tag == *m", "", ""),
        (1, "*c == *m", "", "accepts a damaged output too: tag"),
        (0, "*tag == *m", "", "c is empty"),
        (1, "*c == *m ? *tag == *m : (__builtin_trap(), 0)", "", "breaks down on a damaged c"),
        (1, "*c == *m && *tag == *m", ", bytes = 2", "length of c as 1, but its check takes 2"),
    ],
)
def test_a_check_must_prove_itself_on_each_output(entries, length, accepts, size, detail):
    manifest = SEALING.replace('input = "c"', f'input = "c"{size}')
    source = f"""
    int seal(char *c, char *tag, char *m) {{ *c = *tag = *m; return {length}; }}
    _Bool open(char *c, int n, char *tag, char *m) {{ return {accepts}; }}
    """
    if size:
        manifest = manifest.replace('{ length_of = "c" }', '{ null = "n" }')
    files = {"curvebench.toml": manifest, "f.c": source, "v.csv": "c,tag,m\n0101,01,01"}
    result = entries(files, "seal")["seal"].result
    assert detail in result.detail and (result.status == "pass") == (not detail)


def test_the_fingerprint_covers_the_references_that_judge(monkeypatch):
    before, read = _measuring_code(), Path.read_bytes
    for file in {Path(inspect.getfile(check)) for check in ACCEPTS.values()}:
        monkeypatch.setattr(Path, "read_bytes", lambda p, file=file: read(p) + b"#" * (p == file))
        assert _measuring_code.__wrapped__() != before


def test_a_board_runs_the_check_too(cache):
    image = image_of(cache, "sign")
    cases = tuple(case for case in image.plan.cases if case.checked)[:1]
    other_key = cases[0].for_check.model_copy(update={"inputs": (b"", b"\2\0\0\0", b"")})
    cases += (cases[0].model_copy(update={"label": "other key", "for_check": other_key}),)
    with virtual_board("stm32f407") as board:
        result = measure(replace(image, plan=image.plan.model_copy(update={"cases": cases})), board)
    assert [vector.passed for vector in result.vectors] == [True, False]


def test_a_call_names_its_secret_bytes(cache):
    for operation, name in (("decapsulate", "dk"), ("encapsulate", "random bytes")):
        image = image_of(cache, operation)
        case = image.plan.cases[0]
        call = Checker(image).call(case)
        (secret,) = call.secrets
        content = case.random + case.seed if case.random else case.inputs[1][:4]
        assert (secret.name, call.buffers[secret.offset :][: secret.size]) == (name, content)


RETURNS = """
[[strategy]]
name = "mine"
targets = ["atmega2560"]
sources = ["f.c"]
expect_timing = "leaks"
operations = { trim = "trim", count = "count", twice = "twice", slow = "trim" }

[[operation]]
name = "trim"
returns = "length"
vectors = "v.csv"
parameters = [
  { output = "trimmed", bytes = "text" }, { input = "text", secret = false },
  { length_of = "text" },
]
refuse = { zeros = 2 }

[[operation]]
name = "slow"
returns = "length"
vectors = "v.csv"
parameters = [
  { output = "trimmed", bytes = "text" }, { input = "text", secret = false },
  { length_of = "text" },
]
where = { zeros = [0, 3] }
timed = { long = { text = 20 }, empty = { text = 0 } }

[[operation]]
name = "count"
returns = "value"
vectors = "v.csv"
parameters = [{ input = "text", secret = false }, { length_of = "text", type = "uint8_t" }]
fields = { return = "zeros" }

[[operation]]
name = "twice"
vectors = "v.csv"
parameters = [{ input = "text", output = "doubled", secret = false }, { length_of = "text" }]
"""
RETURNS_SOURCE = """
int count(const char *text, char n) { int i = 0; while (i < n && !text[i]) i++; return i; }
void twice(char *text, int n) { while (n--) text[n] *= 2; }
int trim(char *out, const char *text, int n) {
    int zeros = count(text, n);
    for (int i = zeros; i < n; i++) *out++ = text[i];
    return zeros == n ? -1 : n - zeros;
}
"""


def test_returned_lengths_and_values_and_work_in_place(entries):
    vectors = "text,trimmed,zeros,doubled\n0000,,2,0000\n0102,0102,0,0204\n000304,0304,1,000608"
    files = {"curvebench.toml": RETURNS, "f.c": RETURNS_SOURCE, "v.csv": vectors}
    results = {name: entry.result for name, entry in entries(files).items()}
    assert results.pop("slow").detail.startswith("refused the random input of a length")
    assert [(each.status, each.vectors_passed) for each in results.values()] == [("pass", 3)] * 3

    files["v.csv"] = vectors.replace("0102,0,0204", "01,3,0205")
    details = [e.result.detail.split(" (")[0] for e in entries(files, "t*", "count").values()]
    assert details == [
        "gave the length of trimmed as 2, not 1",
        "returned 0, not 3",
        "wrong answer",
    ]

    files |= {"v.csv": vectors, "curvebench.toml": RETURNS.replace(", empty = { text = 0 }", "")}
    assert remarks_on(entries(files, "slow")["slow"])[0].endswith("(answer not checked)")


def test_a_known_answer_file_passes_once_its_output_is_named(entries):
    fault = ROOT / "tests/faults/kat-file"
    with pytest.raises(
        UserError, match=r"line 5: .* no field 'output', only .*CIPHERTEXT.*fields ="
    ):
        entries({}, start=fault)
    manifest = (fault / "curvebench.toml").read_text() + 'fields = { output = "CIPHERTEXT" }'
    entry = entries({"curvebench.toml": manifest}, start=fault)["xor16"]
    assert (entry.figures.findings, entry.result.vectors_passed) == ([], 3)


def test_a_waived_vector_is_left_out_and_shown(entries):
    source = "void f(short *o, unsigned char *a, unsigned char *b) { *o = *a * *b | !(*a | *b); }"

    def waiving(vector):
        waive = f'waive = [{{ operation = "int8.mul", vector = "{vector}", reason = "by design" }}]'
        manifest = strategy("stm32f407", more=f'expect_timing = "leaks"\n{waive}')
        return entries({"curvebench.toml": manifest, "f.c": source})["int8.mul"]

    assert "(case: zero)" in waiving("largest operands").result.detail
    entry = waiving("zero")
    total = len(find_operation("int8.mul").plan().cases)
    assert (entry.result.status, entry.result.coverage) == ("pass", "full"), entry.result.detail
    assert entry.result.vectors_total == total - 1
    assert "'zero' is waived: by design" in remarks_on(entry)
    for vector, message in (("zer", "Did you mean 'zero'"), ("random 1", "gives the cycles")):
        with pytest.raises(UserError, match=message):
            waiving(vector)


def test_openssl_judges_a_p256_signature(cache, tmp_path):
    files = {"curvebench.toml": strategy("stm32f407", operation="p256.sign"), "f.c": "void f() {}"}
    image = image_of(cache, "p256.sign", write_files(tmp_path, files))
    checker, case = Checker(image), image.plan.cases[0]
    call, at = checker.call(case), 16

    def mistake(signature):
        buffers = call.buffers[:at] + signature + call.buffers[at + 64 :]
        return checker.mistake(case, call, Outcome(buffers, 0, 1))

    order = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
    r, s = case.expected[:32], int.from_bytes(case.expected[32:])
    assert mistake(case.expected) is mistake(r + (order - s).to_bytes(32)) is None
    assert mistake(r + (s ^ 1).to_bytes(32)).cause == "OpenSSL's p256.verify refuses its output"
    accepts, key = ACCEPTS["p256.verify"], checker.case_for_check(case, {"signature": b""}).inputs
    assert accepts(case.expected, *key[1:]) and not accepts(r + s.to_bytes(33), *key[1:])


def test_the_plans_that_8f88da7_stored_are_still_read():
    with zipfile.ZipFile(ROOT / "tests/released/8f88da7/data.zip") as data:
        files = [data.read(name) for name in data.namelist() if "artifacts/" in name]
    texts = [text.decode() for text in files if text.startswith(b'{"operation"')]
    assert texts
    for text in texts:
        stored, plan = json.loads(text), read_plan(text)
        assert (list(plan.input_names), plan.output_bytes) == (
            stored["input_names"],
            stored["output_bytes"],
        )
        assert plan.has_secrets == any(case["secret_group"] == 0 for case in stored["cases"])
        assert read_plan(plan.model_dump_json()) == plan
