"""The checks that need only a fix's text: its scope, wiping the change, and weakening tests."""

import pytest

from reviewtui.core.review.checks.fix_checks import Edited, scope, weakened_tests, wiping

BASE = "def total(items):\n    return sum(items)\n"
STEPS = [f"def step{i}(items):\n    return total(items) + {i}\n" for i in range(10)]
CHANGED = BASE + "".join(STEPS)
TEST = "def test_total():\n    assert total([]) == 0\n    assert total([1]) == 1\n"


def edited(path, before, after, base=None):
    return Edited(
        path, *(None if each is None else each.encode() for each in (base, before, after))
    )


@pytest.mark.parametrize(
    ("path", "after", "said", "result"),
    [
        ("a.py", "new\n", "", "passed"),
        ("tests/test_a.py", "old\nnew\n", "", "passed"),
        ("tests/test_a.py", "new\n", "", "failed"),
        ("b.py", "new\n", "OUTSIDE_SCOPE: b.py: it calls the function", "justified"),
        ("b.py", "new\n", "Done.\n- OUTSIDE_SCOPE: `b.py`: it calls the function", "justified"),
        ("b.py", "new\n", "Someone must read b.py one day.", "failed"),
        ("b.py", "new\n", "OUTSIDE_SCOPE: b.py:", "failed"),
        ("b.py", "new\n", "OUTSIDE_SCOPE: b.pyi: it has the types", "failed"),
        ("b.py", "new\n", "I wrote no OUTSIDE_SCOPE: b.py: line", "failed"),
        (".reviewtui.toml", "new\n", "OUTSIDE_SCOPE: .reviewtui.toml: it is slow", "failed"),
        (".reviewtui/prompts/fix.md", "new\n", "", "failed"),
    ],
)
def test_only_the_marked_line_justifies_another_file(path, after, said, result):
    assert [each.result for each in scope([edited(path, "old\n", after)], ["a.py"], said)] == [
        result
    ]


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (None, "it deletes a.py"),
        ("", "it empties a.py"),
        ("\n \n", "it empties a.py"),
        (BASE, "it takes back the whole change to a.py"),
        (BASE + STEPS[0], "it leaves 2 of the 20 lines under review in a.py"),
    ],
)
def test_a_fix_cannot_make_the_change_go_away(after, said):
    (check,) = wiping([edited("a.py", CHANGED, after, BASE)], ["a.py", "b.py"])
    assert (check.result, check.detail) == ("failed", said)


@pytest.mark.parametrize(
    "files",
    [
        [edited("a.py", CHANGED, CHANGED.replace("items", "prices"), BASE)],
        [edited("a.py", CHANGED, BASE + "".join(STEPS[2:]), BASE)],
        [edited("a.py", CHANGED, BASE, BASE), edited("steps.py", None, "".join(STEPS))],
        [edited("a.py", CHANGED, None), edited("a/__init__.py", None, CHANGED)],
        [edited("a.py", BASE + "print('debug')\n", BASE, BASE)],
    ],
    ids=["rewritten", "trimmed", "moved", "renamed", "a stray line"],
)
def test_a_fix_may_rewrite_trim_or_move_the_change(files):
    assert wiping(files, ["a.py", "b.py"]) == []


def test_taking_back_one_line_is_no_fix_when_it_is_the_whole_change():
    assert wiping([edited("a.py", BASE + "x = 1\n", BASE, BASE)], ["a.py"])


@pytest.mark.parametrize(
    ("path", "before", "after", "said"),
    [
        ("test_a.py", TEST, None, "removes a test"),
        ("test_a.py", TEST, TEST.replace("def test_", "def old_"), "removes a test"),
        ("test_a.py", TEST, TEST.replace("    assert total([1])", "    # assert 1"), "assertion"),
        ("test_a.py", TEST, TEST.replace("total([1]) == 1", "True"), "removes an assertion"),
        ("test_a.py", TEST, "@pytest.mark.xfail\n" + TEST, "skips"),
        ("test_a.py", TEST, TEST.replace(":\n", ":\n    return\n"), "skips"),
        ("conftest.py", None, 'collect_ignore = ["test_a.py"]\n', "skips"),
        ("a.test.ts", "it('adds', f)\n", "it.skip('adds', f)\n", "skips"),
        ("a.test.ts", "it('adds', f)\n", "it('adds', f)\nit.only('new', f)\n", "skips"),
        ("a_test.go", "func TestA(t *T) {\n}\n", "func TestA(t *T) {\nt.Skip()\n}\n", "skips"),
        ("src/lib.rs", "#[test]\nfn adds() {}\n", "fn adds() {}\n", "removes a test"),
        ("src/lib.rs", "#[test]\nfn adds() {}\n", "#[test]\n#[ignore]\nfn adds() {}\n", "skips"),
    ],
)
def test_a_fix_cannot_weaken_a_test(path, before, after, said):
    (check,) = weakened_tests([edited(path, before, after)])
    assert check.result == "failed" and said in check.detail and path in check.detail


@pytest.mark.parametrize(
    "files",
    [
        [edited("test_a.py", TEST, TEST.replace("test_total", "test_sum"))],
        [edited("test_a.py", TEST, None), edited("tests/test_b.py", None, TEST)],
        [edited("a.py", "assert x\n", "if not x:\n    return\n")],
        [edited("README.md", "", "Mark it with `pytest.mark.skip`.\n")],
    ],
    ids=["renamed", "moved", "not a test", "prose"],
)
def test_a_test_may_be_renamed_or_moved(files):
    assert weakened_tests(files) == []
