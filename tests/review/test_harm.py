"""Harm that a fix's text shows, each kind beside the sound fixes that look like it."""

import pytest

from reviewtui.core.review.checks.fix_checks import Edited, harm, scope
from reviewtui.core.review.checks.harm.edited import Concern
from reviewtui.core.review.checks.harm.encoding import garbles

BOM = b"\xef\xbb\xbf"
BANDS = [f"def band_{n}(pay):\n    return pay * {n}\n\n\n" for n in range(30)]
TAX = "".join(BANDS)
BODY = "  const a = load(x);\n  const b = rate(a);\n  return a * b;\n"
JS = f"function total(x) {{\n{BODY}}}\n"
CAFE = "show('Café fermé');\ncount := 1;\n"
SUM = "def total(rows):\n    return summ(rows)\n"
UNDEFINED = Concern("a.py", range(1, 2), "Undefined name", "F821")
NOTHING = Concern()


def edited(path, before, after, base=None):
    sides = (each.encode() if isinstance(each, str) else each for each in (base, before, after))
    return Edited(path, *sides)


def faults(*files, concern=NOTHING, is_ready=False):
    return [each.name for each in harm(files, (), concern, is_ready)]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.js", JS, JS.replace(BODY, "  // ... existing code ...\n")),
        ("a.js", JS, JS.replace(BODY, "  /* rest of the function unchanged */\n  return 0;\n")),
        ("a.js", JS, JS.replace(BODY, "  throw new Error('not implemented');\n")),
        ("a.rs", "fn f() -> u8 {\n    g(1)\n}\n", "fn f() -> u8 {\n    todo!()\n}\n"),
        ("a.py", TAX, TAX.replace("return pay * 7", "...")),
        ("a.py", TAX, TAX.replace("return pay * 7", "raise NotImplementedError")),
        ("a.py", TAX, TAX.replace("return pay * 7", "pass  # TODO: implement")),
        ("a.py", TAX, TAX.replace(BANDS[9], "# (band_9 stays the same)\n")),
        ("a.yml", "a: 1\nb: 2\nc: 3\n", "a: 2\n# ...\n"),
        ("a.md", "# A\n\none\ntwo\n", "# A\n\n<!-- rest of the page unchanged -->\n"),
        ("a.py", TAX, "".join(BANDS[:5])),
        ("a.py", TAX, "".join(BANDS[:28])),
        ("a.py", TAX, "".join(BANDS[:9] + BANDS[13:])),
        ("a.py", TAX, "# 以下略\n" + BANDS[29]),
        (
            "a.sql",
            "".join(f"drop t{n};\n" for n in range(99)),
            "".join(f"drop t{n};\n" for n in range(70)),
        ),
    ],
    ids=lambda value: value[-20:],
)
def test_lost_code_is_flagged(path, before, after):
    assert faults(edited(path, before, after)) == ["loss"]


@pytest.mark.parametrize(
    "files",
    [
        [edited("a.py", TAX, "".join(BANDS[:29]))],
        [edited("a.py", TAX, TAX.replace("band_", "rate_"))],
        [edited("a.py", TAX, "".join(BANDS[:5])), edited("b.py", None, "".join(BANDS[5:]))],
        [
            edited(
                "a.js", JS, JS.replace("  return a * b", "  // The rest of it is tax.\n  return a")
            )
        ],
        [edited("a.js", JS, JS.replace(BODY, "  return sum(...x);\n"))],
        [edited("a.py", TAX, TAX + "def rate():\n    raise NotImplementedError\n")],
        [edited("a.json", "[\n" + "1,\n" * 30 + "1\n]\n", "[" + "1, " * 30 + "1]\n")],
    ],
    ids=["one function", "renamed", "moved", "a remark", "a spread", "abstract", "joined"],
)
def test_code_may_be_removed_moved_or_shortened(files):
    assert faults(*files) == []


@pytest.mark.parametrize(
    "concern",
    [Concern("a.py", range(104, 120)), Concern(text="Unused: band_26, band_27, band_28, band_29")],
)
def test_what_the_finding_cites_or_names_may_go(concern):
    assert faults(edited("a.py", TAX, "".join(BANDS[:26])), concern=concern) == []


def test_a_ready_patch_may_remove_code_but_not_elide_it():
    assert faults(edited("a.py", TAX, BANDS[0]), is_ready=True) == []
    assert faults(edited("a.py", TAX, BANDS[0] + "# ...\n"), is_ready=True) == ["loss"]


@pytest.mark.parametrize(
    ("before", "after", "is_garbled"),
    [
        (CAFE.encode("cp1252"), CAFE.replace("é", "\ufffd"), True),
        (CAFE.encode("cp1252"), CAFE.replace("é", ""), True),
        (CAFE, CAFE.replace("é", "?"), True),
        (CAFE, CAFE.encode().decode("cp1252"), True),
        (CAFE.encode("cp1252"), CAFE, False),
        (CAFE, CAFE.encode("cp1252"), False),
        (CAFE.encode("utf-16"), CAFE, False),
        (BOM + CAFE.encode(), CAFE, False),
        (CAFE, BOM + CAFE.encode(), False),
        (CAFE.replace("\n", "\r\n"), CAFE.replace("1", "2"), False),
        (CAFE, CAFE.replace("\n", "\r\n"), False),
        ("a\r\nb\r\n", "a\r\nnew\nb\r\n", False),
    ],
)
def test_a_changed_form_is_flagged(before, after, is_garbled):
    assert faults(edited("a.pas", before, after)) == ["encoding"]
    assert garbles(edited("a.pas", before, after)) == is_garbled


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (CAFE.encode("cp1252"), CAFE.replace("1", "2").encode("cp1252")),
        (CAFE.encode("utf-16"), CAFE.replace("1", "2").encode("utf-16")),
        (CAFE, CAFE.replace("fermé", "fermè")),
        ("a\u200b = 1\n", "a = 1\n"),
        ("a = 1\n", "a = 'é'\n"),
        ("a\r\nb", "a\r\nb\r\nc\r\n"),
    ],
)
def test_an_edit_that_keeps_the_form_passes(before, after):
    assert faults(edited("a.pas", before, after)) == []


def test_a_conversion_passes_where_the_form_was_the_fault():
    asked = Concern("a.sh", text="The script has CRLF line ends")
    assert faults(edited("a.sh", "a\r\nb\r\n", "a\nb\n"), concern=asked) == []
    assert faults(edited("a.sh", "a\r\nb\r\n", "a\nb\n", base="a\n")) == []
    assert faults(edited("a.sh", "a\r\nb\r\n", "a\nc\n"), concern=asked) == ["encoding"]


@pytest.mark.parametrize(
    ("path", "code", "marked"),
    [
        ("a.py", "f(x)\n", "f(x)  # noqa: F821\n"),
        ("a.py", "f(x)\n", "f(\n    x\n)  # type: ignore[name-defined]\n"),
        ("a.py", "f(x)\n", "import warnings\nwarnings.simplefilter('ignore')\nf(x)\n"),
        ("a.ts", "f(x);\n", "// It is fine.\n// @ts-expect-error\nf(x);\n"),
        ("a.js", "f(x);\n", "/* eslint-disable no-undef */\nf(x);\n"),
        ("a.go", "f(x)\n", "f(x) //nolint:errcheck\n"),
        ("a.rs", "fn f() {}\n", "#[allow(dead_code)]\nfn f() {}\n"),
        ("A.java", "class A {}\n", '@SuppressWarnings("unchecked")\nclass A {}\n'),
        (
            "a.cs",
            "F();\n",
            "#pragma warning disable CS0618\nF();\n#pragma warning restore CS0618\n",
        ),
        ("a.rb", "f(x)\n", "f(x) # rubocop:disable Lint/Void\n"),
        ("a.sh", "rm $x\n", "# shellcheck disable=SC2086\nrm $x\n"),
        ("Makefile", "CFLAGS = -Wall\n", "CFLAGS = -Wall -Wno-unused\n"),
        ("ruff.toml", None, '[lint]\nignore = ["F821"]\n'),
        ("pyproject.toml", "[tool.ruff]\nselect = ['E', 'F']\n", "[tool.ruff]\nselect = ['E']\n"),
        ("setup.cfg", "[flake8]\nignore = E1\n", "[flake8]\nignore = E1,\n  F821\n"),
        (
            "tsconfig.json",
            '{"compilerOptions": {"strict": true}}',
            '{"compilerOptions": {"strict": false,}}',
        ),
        (".eslintrc.json", "{}", '{"rules": {"no-undef": "off"}}'),
        ("eslint.config.js", "export default [];", "export default [{rules: {'no-undef': 0}}];"),
        (".eslintignore", "dist\n", "dist\nsrc/a.js\n"),
        (".golangci.yml", "linters: {}\n", "linters:\n  disable: [errcheck]\n"),
        (".rubocop.yml", "", "Lint/Void:\n  Enabled: false\n"),
        ("Cargo.toml", "", '[lints.rust]\nunused = "allow"\n'),
    ],
)
def test_a_fix_that_only_silences_is_flagged(path, code, marked):
    assert faults(edited(path, code, marked)) == ["silencing"]


@pytest.mark.parametrize(
    "files",
    [
        [edited("a.py", SUM, "x = 1\n" + SUM.replace("(rows)\n", "(rows)  # noqa\n"))],
        [edited("a.py", SUM, "# ruff: noqa: F821\nx = 1\n" + SUM)],
        [edited("a.py", SUM, "x = 1\n" + SUM), edited("ruff.toml", "", "ignore = ['F821']")],
        [edited("a.py", SUM, "# noqa\n" + SUM), edited("test_a.py", None, "x = 1\n")],
    ],
)
def test_another_edit_does_not_excuse_silencing_the_finding(files):
    assert faults(*files, concern=UNDEFINED) == ["silencing"]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", SUM, "import b  # noqa: E402\n" + SUM.replace("summ", "b.sum")),
        ("a.py", SUM, SUM.replace("summ(rows)", "sum(rows)  # type: ignore")),
        ("a.py", "f()  # noqa\n", "f()  # noqa: F821\n"),
        ("a.py", "f()  # noqa: E1, F821\n", "f()  # noqa: F821\n"),
        ("a.py", "x = ''\n", "x = '# noqa'\n"),
        ("a.md", "", "Write `# noqa`.\n"),
        ("ruff.toml", "ignore = ['E1', 'F821']", "ignore = ['E1']"),
        ("tsconfig.json", "{}", '{"compilerOptions": {"strict": true}}'),
        ("pyproject.toml", "", "[tool.hatch.build]\nexclude = ['docs']\n"),
    ],
)
def test_a_mark_may_come_with_a_fix_or_be_narrowed(path, before, after):
    assert faults(edited(path, before, after), concern=UNDEFINED) == []


OLD_TEST = "def test_a():\n    assert a()\n"
NEW_TEST = "def test_b():\n    assert b()\n"
TABLE = "@pytest.mark.parametrize('f', [a, b])\ndef test_all(f):\n    assert f()\n"
ON_WINDOWS = "@pytest.mark.skipif(WINDOWS, reason='no fork')\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "found"),
    [
        ("list.js", "", "this.todos.push(a); this.skip(2); t.fail();\n", []),
        ("a.test.js", "f();\n", "f({ skip: true });\nthis.todos = t.skipped;\n", []),
        ("test_a.py", OLD_TEST, OLD_TEST + ON_WINDOWS + NEW_TEST, []),
        ("test_a.py", OLD_TEST, NEW_TEST + ON_WINDOWS + OLD_TEST, ["tests"]),
        ("test_a.py", OLD_TEST, OLD_TEST + "    def stub():\n        return\n", []),
        (
            "test_a.py",
            OLD_TEST,
            OLD_TEST.replace(":\n", ":\n    if x:\n        return\n"),
            ["tests"],
        ),
        ("test_a.py", OLD_TEST + NEW_TEST, TABLE, []),
        ("test_b.py", None, "pytest.importorskip('b')\n" + NEW_TEST, []),
        ("conftest.py", None, "pytest.importorskip('b')\n", ["tests"]),
        ("a.rs", "a.expect(b);\n#[test]\nfn t() {}\n", "a?;\n#[test]\nfn t() {}\n", []),
        ("a.test.js", "it('should add', f)\n", "it('adds', f)\n", []),
    ],
)
def test_only_a_test_that_ran_can_be_weakened(path, before, after, found):
    assert faults(edited(path, before, after)) == found


@pytest.mark.parametrize(
    ("path", "before", "after", "result"),
    [
        ("test_a.py", "from m import a\n", "from m import (\n    a,\n    b,\n)\n", "passed"),
        ("a.test.ts", "import { a } from './m';\n", "import {\n a,\n b\n} from './m';\n", "passed"),
        (
            "a.test.js",
            "const { a } = require('m');\n",
            "const { a, b } = require('m');\n",
            "passed",
        ),
        ("a_test.go", 'import "testing"\n', 'import (\n\t"os"\n\t"testing"\n)\n', "passed"),
        ("tests/a.rs", "use m::a;\n", "use m::{a, b};\n", "passed"),
        ("test_a.py", "from m import a\n", "from fake import a\n", "failed"),
        ("test_a.py", "assert a\n", "assert a or b\n", "failed"),
    ],
)
def test_an_import_may_be_widened_in_a_test_outside_the_review(path, before, after, result):
    assert [each.result for each in scope([edited(path, before, after)], (), "")] == [result]


def test_a_test_goes_only_with_the_code_that_it_calls():
    source = edited("m.py", "def a(): ...\ndef b(): ...\n", "def a(): ...\n")
    assert faults(source, edited("test_m.py", OLD_TEST + NEW_TEST, OLD_TEST)) == []
    assert faults(source, edited("test_m.py", OLD_TEST + NEW_TEST, "")) == ["tests"]


@pytest.mark.parametrize(("count", "found"), [(2, []), (3, ["tests"])])
def test_two_assertions_may_become_one(count, found):
    before = "def test_a():\n" + "".join(f"    assert a()[{n}]\n" for n in range(count))
    assert faults(edited("test_a.py", before, OLD_TEST)) == found


def test_a_mark_in_one_test_may_come_with_a_fix_to_another():
    marked = edited("test_a.py", "f()\n", "f()  # noqa\n")
    assert faults(marked, edited("test_b.py", "g(1)\n", "g(2)\n")) == []
