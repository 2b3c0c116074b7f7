"""From an [[operation]] and its vector files to a plan and a yardstick."""

import json
import re
import shutil
from pathlib import Path

import pytest

from curvebench_common.comparison import Figures, SeriesKey, Side, compare
from curvebench_common.errors import UserError
from curvebench_common.files.vectors import MAX_FILE_BYTES, acvp, known_answers
from curvebench_common.manifest import load_manifest
from curvebench_common.manifest.yardstick import yardstick_of
from curvebench_common.operations import find_operation
from curvebench_common.results.yardstick import OwnVectors
from tests.support.projects import strategy, write_files

EXAMPLES = Path(__file__).parents[2] / "examples"

SHORT = """
inputs = [{ name = "key", bytes = 2, secret = true }, { name = "block", bytes = 1 }]
output_bytes = 1
"""
ROWS = [f"{n:04x},{block:02x},{n:02x}" for n, block in enumerate([7, 8, 9, 8, 7, 10, 11], 1)]
TABLE = "\n".join(["key,block,output", *ROWS])
HASH = """
returns = "zero"
parameters = [{ output = "md", bytes = 1 }, { input = "msg", secret = true }, { length_of = "msg" }]
"""
NESTED = "".join(
    f"{headings}\nmsg = {msg}\nmd = 01\n"
    for headings, msg in [
        ("[P-256]\n[L = 1]\n[SHA-256]", "aa"),
        ("[SHA-384]", "bb"),
        ("[L = 2]", "cc"),
        ("[P-384]", "dd"),
    ]
)


@pytest.fixture
def load(tmp_path):
    def load(keys, vectors, name="mine", file="v.txt", **more):
        listed = "" if "vectors =" in keys else f'vectors = "{file}"\n'
        manifest = strategy("stm32f407", operation=name)
        manifest += f'[[operation]]\nname = "{name}"\n{listed}{keys}'
        return load_manifest(
            write_files(tmp_path, {"curvebench.toml": manifest, file: vectors, **more})
        )

    return load


@pytest.fixture
def plan(load):
    return lambda *given, **more: load(*given, **more).operations["mine"].plan()


def answers(plan):
    return [
        (*(data.hex() for data in case.inputs), case.expected and case.expected.hex())
        for case in plan.cases
        if case.checked
    ]


def acvp_file(*groups):
    return json.dumps({"vsId": 7, "testGroups": list(groups)}, indent=2)


def test_rows_are_timed_and_grouped_by_their_public_inputs(plan):
    rows = [case for case in plan(SHORT, TABLE).cases if case.checked]
    assert (rows[0].label, rows[0].inputs, rows[0].expected) == ("row 2", (b"\0\1", b"\7"), b"\1")
    assert all(case.timed for case in rows)
    assert [case.secret_group for case in rows] == [0, 1, 2, 1, 0, 3, 4]


def test_the_rows_are_repeated_with_other_secrets(plan):
    cases = plan(SHORT, TABLE).cases
    added = [case for case in cases if not case.checked]
    groups = {case.inputs[1]: case.secret_group for case in cases if case.checked}
    assert [case.inputs[1][0] for case in added] == [7] * 10 + [8, 9, 8, 7, 10, 11]
    assert all(case.secret_group == groups[case.inputs[1]] and not case.timed for case in added)
    assert len({case.inputs[0] for case in added}) == 16
    assert {b"\0\0", b"\xff\xff"} < {case.inputs[0] for case in added if case.essential}
    assert sum(case.essential for case in cases) == 6


def test_only_the_secret_range_varies(plan):
    cases = plan(SHORT.replace("true", "[[1, 2]]"), TABLE).cases
    assert {case.inputs[0][0] for case in cases} == {0}
    assert b"\0\xff" in {case.inputs[0] for case in cases}


def test_without_secrets_there_are_no_groups(plan):
    cases = plan(SHORT.replace("true", "false"), TABLE).cases
    assert [(case.secret_group, case.checked) for case in cases] == [(None, True)] * 7
    assert sum(case.essential for case in cases) == 5


def test_any_name_gives_valid_c(load):
    keys = SHORT.replace("key", "int").replace("block", "round key")
    operation = load(keys, "int,round key,output\n0000,00,00", "a*/b").operations["a*/b"]
    expected = "void f(uint8_t *out, const uint8_t *in_int, const uint8_t *round_key);"
    assert operation.signature.prototype("f") == expected
    assert "*/" not in operation.summary


@pytest.mark.parametrize("name", ["sha256", "p256.sign"])
def test_a_manifest_keeps_its_own_operation_of_a_newly_built_in_name(load, name):
    assert find_operation(name)
    assert load(SHORT, TABLE, name).operations[name].plan().input_names == ("key", "block")


@pytest.mark.parametrize(
    ("keys", "vectors", "found"),
    [
        (
            HASH,
            "Count = 1\nMsg = \nMD = 01\n\nCount = 2\nMsg = aB\nMD = 02",
            [("", "01"), ("ab", "02")],
        ),
        (
            HASH,
            "msg = aa\r\nmd = 01\r\nmsg = bb\r\n# note\r\nmd = 02\r\n",
            [("aa", "01"), ("bb", "02")],
        ),
        (HASH, 'Hash of a thing\n\nmsg= "12"\nmd= 01\n', [("3132", "01")]),
        (HASH, "msg,md\n,01\naabb,02\n", [("", "01"), ("aabb", "02")]),
        (
            HASH.replace("secret =", 'bits = "Len", secret ='),
            "[L = 1]\n\nLen = 0\nMsg = 00\nMD = 01\n\nLen = 3\nMsg = a0\nMD = 02\n",
            [("", "01")],
        ),
        (
            HASH + 'section = "p-256, sha-256"',
            "[P-256,SHA-256]\n\n[B.4]\nN = 1\n\nmsg = aa\nmd = 01\n\n[P-384]\nmsg = bb\nmd = 02",
            [("aa", "01")],
        ),
        *(
            (HASH + choice, NESTED, [(msg, "01") for msg in found.split()])
            for choice, found in [
                ('section = "P-256"', "aa bb cc"),
                ('section = "SHA-384"', "bb cc dd"),
                ("where = { L = 1 }", "aa bb"),
            ]
        ),
        (
            HASH + "where = { Tlen = [4, 5] }",
            "[Alen = 0, Tlen = 4]\nmsg = aa\nmd = 01\n[Alen = 0, Tlen = 6]\nmsg = bb\nmd = 0202",
            [("aa", "01")],
        ),
        (
            HASH,
            "msg = aa\n\nCount = 0\nmd = 01\n\nmsg = bb\n\nCount = 1\nmd = 02\n",
            [("aa", "01"), ("bb", "02")],
        ),
        (
            HASH + "refuse = { FAIL = true }",
            "n = 1\nmsg = aa\nFAIL\n\nn = 2\nmsg = bb\nmd = 02\n",
            [("bb", "02"), ("aa", None)],
        ),
        (
            HASH + 'fields = { msg = ["a", "CT[:-1]"], md = "CT[-1:]" }',
            "A = 01\nCT = 0203\n",
            [("0102", "03")],
        ),
        (HASH + 'columns = ["msg", "md"]', "# c\n:\n01:\n\naa:02:\n", [("", "01"), ("aa", "02")]),
        (HASH.replace("secret =", 'value = "ff", secret ='), "md = 01\n", [("ff", "01")]),
        (
            HASH + 'where = { mode = "b" }\nrefuse = { testPassed = false }\nfields.msg = "key.x"',
            acvp_file(
                {"mode": "a", "tests": [{"tcId": 1}]},
                {
                    "mode": "b",
                    "key": {"x": "aa"},
                    "tests": [{"tcId": 2, "md": "01"}, {"tcId": 3, "testPassed": False}],
                },
            ),
            [("aa", "01"), ("aa", None)],
        ),
    ],
)
def test_files_as_the_field_ships_them(plan, keys, vectors, found):
    assert answers(plan(keys, vectors)) == found


def test_a_prompt_and_its_expected_results_are_one_set(plan):
    prompt = acvp_file({"tgId": 1, "tests": [{"tcId": 1, "msg": "aa"}, {"tcId": 2, "msg": "bb"}]})
    results = acvp_file({"tgId": 1, "tests": [{"tcId": 2, "md": "02"}, {"tcId": 1, "md": "01"}]})
    keys, prompt = HASH + 'vectors = ["v.txt", "e.json"]', f'[{{"acvVersion": "1.0"}}, {prompt}]'
    assert answers(plan(keys, prompt, **{"e.json": results})) == [("aa", "01"), ("bb", "02")]
    with pytest.raises(UserError, match=re.escape("e.json, line 13 (tcId 1), field 'md': '0x'")):
        plan(keys, prompt, **{"e.json": results.replace('"01"', '"0x"')})


@pytest.mark.parametrize("order", ["AB", "axby", "abxy"])
def test_different_tests_of_the_same_number_all_run(plan, order):
    tests = {"a": {"msg": "aa"}, "b": {"msg": "bb"}, "x": {"md": "01"}, "y": {"md": "01"}}
    tests |= {"A": tests["a"] | tests["x"], "B": tests["b"] | tests["y"]}
    files = {n: acvp_file({"tgId": 1, "tests": [{"tcId": 1} | tests[n]]}) for n in order}
    made = plan(HASH + f"vectors = {list(order)}", "", **files)
    assert answers(made) == [("aa", "01"), ("bb", "01")]


def test_shared_blocks_never_cut_a_file_short():
    text = "n = 1\n\ne = 3\n\nmsg = aa\nmd = 01\n\n"
    assert len(list(known_answers.records(Path("v"), text * 10, 10))) == 10
    with pytest.raises(UserError, match="or of 30 blocks"):
        list(known_answers.records(Path("v"), ("d = 2\n\n" + text) * 8, 10))


@pytest.mark.parametrize(("more", "counted"), [("", 100), (', { length_of = "md" }', 116)])
def test_timed_bytes_are_inputs_or_outputs_but_not_both(plan, more, counted):
    keys = HASH.replace(", bytes = 1 }", " }" + more) + "timed.long = { msg = 100, md = 116 }"
    assert plan(keys, "msg,md\naa,01").timed_lengths == {"long": counted}


def test_random_bytes_from_nists_generator(plan):
    """Every known-answer file of the post-quantum project starts with these two seeds."""
    keys = HASH + 'random = { seed = "seed", after = [48], draws = [48] }'
    first = plan(keys, f"seed = {bytes(range(48)).hex()}\nmsg =\nmd = 00").cases[0]
    assert first.random.hex().upper().startswith("D81C4D8D734FCBFBEADE3D3F8A039FAA")
    keys = keys.replace("after = [48], ", "")
    first = plan(keys, f"seed = {bytes(range(48)).hex()}\nmsg =\nmd = 00").cases[0]
    assert first.random.hex().upper().startswith("061550234D158C5EC95595FE04EF7A25")


def test_a_timed_length_takes_its_rows_or_else_a_made_input(plan):
    keys = HASH + "timed = { two = { msg = 2 }, long = { msg = 300 } }"
    made = plan(keys, "msg,md\naa,01\nbbbb,02\ncccc,03")
    timed = [(c.label, c.timed_length, c.timed, c.checked) for c in made.cases if c.timed_length]
    assert timed == [
        ("row 3", "two", True, True),
        ("row 4", "two", True, True),
        ("timed length 'long'", "long", False, False),
    ]
    assert (made.timed_lengths, made.room["msg"]) == ({"two": 2, "long": 300}, 300)


GOOD = "Count = 1\nmsg = aa\nmd = 01\n\n"


@pytest.mark.parametrize(
    ("keys", "vectors", "message"),
    [
        (HASH, GOOD + "Count = 2\nmsg = aa\nmd = 0101", "v.txt, line 7, field 'md': '0101' has 4"),
        (HASH, GOOD + "Count = 2\nmsg = aaa\nmd = 01", "v.txt, line 6, field 'msg': 'aaa' has 3"),
        (HASH, GOOD + "Count = 2\nmsg = aa\n", "line 5: the vector has no field 'md', only Count"),
        (HASH, GOOD * 2 + "Count = 3\nmsg = aa\nbb\nmd = 01", "line 11: 'bb' is not of the form"),
        (HASH, GOOD * 2 + "other = 1", "line 9: no vector follows"),
        (HASH, "msg = aa\nmd = 01\n\n" * 2 + "k = 1\n\n" * 3, "line 7: the vector has no field"),
        (HASH, "Msg = aa\nMSG = bb\nmd = 01", "'msg' could be Msg or MSG"),
        (HASH, f"msg = {'00' * 65_536}\nmd = 01", "line 1, field 'msg': it has 65,536 bytes"),
        (HASH, "version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"),
        (HASH, '{\n"testGroups": [,]}', "v.txt, line 2: this is not valid JSON"),
        (HASH, '{"algorithms": []}', "has no 'testGroups'"),
        (HASH, '{"testGroups": [{"tests": [1]}]}', "'tests' is missing, or not a list of objects"),
        (HASH, '{"testGroups": []}', "nothing to time"),
        (HASH, '{"a":' + "[" * 100_000, "nests its brackets too deeply"),
        (HASH, '{"a":' + "," * acvp.MAX_VALUES, "limit of 2,000,000 values"),
        (HASH + 'columns = ["msg", "md"]', "aa:01:\nbb:", "line 2: the last vector has 1 values"),
        (HASH + "where = { Count = 2 }", GOOD, "fits `where` of 'mine'. 'Count' is '1'."),
        (HASH + "refuse = { cont = 2 }", GOOD, "None has 'cont'. Did you mean 'Count'?"),
        (HASH + "refuse = { Count = 1 }", GOOD, "nothing to time"),
        (HASH + 'section = "ENCRYPT"', "[DECRYPT]\n" + GOOD, "has no section [ENCRYPT]"),
        (HASH + 'fields = { MD5 = "md" }', GOOD, "'MD5' is no parameter"),
        (HASH + "timed = { a = { md = 4 } }", GOOD, "'md' is no buffer of varying length"),
        (
            HASH.replace("md", "signature") + 'checked_by = "p256.verify"',
            GOOD,
            "'signature' has 64 bytes in 'p256.verify'",
        ),
        (
            HASH.replace('length_of = "msg"', 'integer = "Count"') + "timed.a = { msg = 4 }",
            GOOD,
            "no parameter would tell the function the new length of 'msg'",
        ),
        (
            HASH.replace(", bytes = 1", ' }, { integer = "Count"') + "timed.a = {msg = 4, md = 9}",
            GOOD,
            "the new length of 'md'",
        ),
        (HASH, "[a]\n" * 33 + GOOD, "line 34: over 32 headings apply"),
        (HASH + 'checked_by = "x448"', GOOD, "'x448' is no operation that can check"),
        (HASH + 'checked_by = "p256.verify"', GOOD, "has no parameter 'md'"),
        (
            HASH.replace("zero", "nothing") + "refuse = { a = 1 }",
            GOOD,
            "a function that can refuse",
        ),
        (HASH.replace("= 1 ", '= "m + 1" '), GOOD, "Did you mean 'msg'?"),
        (HASH.replace("true", "[[4, 2]]"), GOOD, "the secret range [4, 2] is empty"),
        (HASH.replace('"msg" }]', '"msg", type = "long" }]'), GOOD, "unknown type 'long'"),
        (HASH.replace('"msg" }]', '"msg", type = "int *" }]'), GOOD, "'msg' is no output"),
        (HASH.replace("bytes = 1", "secret = true"), GOOD, "'secret' doesn't go with 'output'"),
        (
            HASH.replace('"msg" }]', '"msg", type = "uint8_t" }]'),
            f"msg = {'00' * 256}\nmd = 01",
            "line 1, field 'msg': 256 bytes don't fit a uint8_t",
        ),
        (
            HASH.replace('length_of = "msg"', 'integer = "Count", type = "uint8_t"'),
            GOOD.replace("= 1", "= 256"),
            "line 1, field 'Count': 256 is not between 0 and the largest uint8_t",
        ),
        (SHORT.replace("block", "KEY"), TABLE, "a different name"),
        (SHORT.replace("block", "Output"), TABLE, "the name 'output' is taken"),
        (SHORT.replace("output_bytes = 1", ""), TABLE, "both 'inputs' and 'output_bytes'"),
        (SHORT.replace("= 2", "= 65_536"), TABLE, "less than or equal to 65535"),
    ],
    ids=lambda value: value[-30:],
)
def test_what_does_not_fit_is_named(load, keys, vectors, message):
    with pytest.raises(UserError, match=re.escape(message)):
        load(keys, vectors)


def test_a_dangling_link_and_a_file_past_the_limit_are_named(load, tmp_path):
    (tmp_path / "kat").symlink_to("submodule/kat")
    with pytest.raises(UserError, match="'kat' is a dangling link: 'submodule/kat' doesn't exist"):
        load(HASH + 'vectors = "kat/a.rsp"', GOOD)
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(UserError, match="limit of 67,108,864 bytes"):
        load(HASH + 'vectors = "huge"', GOOD)


def objections(operation, base, head):
    figures = {SeriesKey("stm32f407", operation, "toy", "modelled"): Figures("pass", cycles=1)}
    (change,) = compare(Side(figures, yardstick=base), Side(figures, yardstick=head)).changes
    return "; ".join(change.failures)


@pytest.mark.parametrize(
    ("operation", "old", "new", "objection"),
    [
        ("decapsulate", "[[0, 4]]", "[[0, 3]]", "bytes of its input 'dk' are no longer secret"),
        ("decapsulate", "[[0, 4]]", "[[0, 2], [2, 5]]", ""),
        ("sign", "4, secret = true", "4, secret = [[1, 4]]", "bytes of its input 'd' are no"),
        ("verify", 'returns = "true"', 'returns = "zero"', "rule for the return value changed"),
        ("verify", 'refuse = { Result = "F*" }', 'where = { Result = "P" }', "2 of its 6 vectors"),
        ("encapsulate", 'checked_by = "decapsulate"', "", "check by another operation changed"),
        ("encapsulate", 'random = "m"', "random = true", "vectors changed"),
        ("encrypt", "PT = 1024", "PT = 512", "its timed lengths changed"),
        ("encrypt", "{ long", "{ first = { PT = 1 }, long", "its timed lengths changed"),
        ("encrypt", "PT = 16 }", "PT = 16 }, last = { PT = 1 }", ""),
        ("encrypt", '"unsigned long long *"', '"uint8_t *"', "list of parameters changed"),
        ("encrypt", '"nsec"', '"unused"', ""),
    ],
)
def test_the_yardstick_notices(tmp_path, operation, old, new, objection):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    file = tmp_path / "curvebench.toml"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))
    for vectors in ("SigVer.rsp", "AEAD_KAT.txt"):  # moving the rows changes nothing
        (tmp_path / vectors).write_text("# moved\n" + (tmp_path / vectors).read_text())
    found = objections(operation, *(yardstick_of(load_manifest(f)) for f in (EXAMPLES, tmp_path)))
    assert objection in found and bool(objection) == bool(found)


def test_the_yardstick_notices_other_counted_bytes_for_the_same_buffers(load):
    keys = HASH.replace('"msg" }]', '"msg" }, { input = "ad" }]') + "timed.a = { msg = 1%s }"
    sides = [yardstick_of(load(keys % ad, "msg,ad,md\naa,bb,01")) for ad in ("", ", ad = 1")]
    assert objections("mine", *sides) == "its timed lengths changed"


def test_the_yardstick_notices_own_code_in_the_place_of_openssl(load):
    reference = find_operation("p256.verify").signature
    signature, key, digest = reference.input_names
    sign = f"""
    parameters = [
      {{ output = "{signature}", bytes = 64 }}, {{ input = "{digest}", bytes = 32, secret = true }},
    ]
    checked_by = "p256.verify"
    vectors = "v.txt"
    """
    listed = (f'{{input = "{i.name}", bytes = {i.size}, secret = false}}' for i in reference.inputs)
    verify = f"""
    [[operation]]
    name = "p256.verify"
    vectors = "v.txt"
    returns = "{reference.returns}"
    parameters = [{", ".join(listed)}]
    {strategy("stm32f407", operation="p256.verify")}
    """
    vectors = f"{signature} = {'01' * 64}\n{key} = {'02' * 64}\n{digest} = {'03' * 32}"
    sides = [yardstick_of(load(keys, vectors)) for keys in (sign, sign + verify)]
    assert objections("mine", *sides) == "its check by another operation changed"


def test_a_yardstick_that_8f88da7_stored_equals_todays(load):
    head = yardstick_of(load(SHORT, "key,block,output\n0001,07,01"))
    stored = OwnVectors(rows=["dbb18480b7a7f84d86a0"], secrets={0: "key"}, set_up={0: "key"})
    assert objections("mine", head.model_copy(update={"operations": {"mine": stored}}), head) == ""
