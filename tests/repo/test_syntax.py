import os
import shutil

import pytest

from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.repo.syntax import check_syntax
from reviewtui.core.review.patches import Change, Entry
from tests.support.project import MACHINE_PATH

RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")
BOM = b"\xef\xbb\xbf"


@pytest.fixture
def check(inside):
    ledger = Workspace.open(str(inside.root)).ledger

    def run(path, after, before=None, checkers=None):
        sides = (data and Entry(0o100644, ledger.put(data)) for data in (before, after))
        return check_syntax(str(inside.root), Change(path, *sides), ledger, checkers or {})

    return run


@pytest.mark.parametrize(
    ("path", "valid", "broken"),
    [
        ("a.py", BOM + b"x = 1\n", b"def f(:\n"),
        ("a.py", b"# coding: latin-1\nx = '\xe9'\n", b"x = '\xe9'\n"),
        ("a.py", b"def f():\r\n    return 1\r\n", b"return 1\n"),
        ("tool", b"#!/usr/bin/env python3\nx = 1\n", b"#!/usr/bin/env python3\nx =\n"),
        ("a.json", BOM + b'{"a": 1}', b'{"a": 1,}'),
        ("a.json", b"[1.5]", b"[NaN]"),
        ("a.toml", b"a = 1\n", b"a = \n"),
        ("a.yml", b"a: !Ref b\n---\nc: [1]\n", b"a: [1\n"),
        ("a.md", b"---\ntitle: x\n---\n# a: [\n", b"---\ntitle: [x\n---\n"),
        ("a.md", b"+++\na = 1\n+++\n", b"---\ntitle: x\n"),
        ("a.sh", b"if true; then :; fi\n", b"if true; then\n"),
    ],
)
def test_built_in_checkers(check, path, valid, broken):
    assert check(path, valid).result == "passed"
    assert check(path, broken, before=valid).result == "failed"


@pytest.mark.parametrize(
    ("tool", "path", "valid", "broken"),
    [
        ("node", "a.js", b"import a from 'a';\n", b"function ( {\n"),
        ("node", "a.js", b"with (a) { return; }\n", b"let a; let a;\n"),
        ("tsc", "a.ts", b"import {b} from './b';\nlet a: number = b;\n", b"let a: = 1;\n"),
        ("gofmt", "a.go", b"package a\nfunc  f() {}\n", b"package a\nfunc f( {\n"),
        ("rustfmt", "a.rs", b"mod b;\nfn  f() {}\n", b"fn f( {\n"),
        ("zsh", "a.zsh", b"for a (1 2) print $a\n", b"if true; then\n"),
        ("fish", "a.fish", b"if true; end\n", b"if true\n"),
    ],
)
def test_a_languages_own_tool_where_installed(inside, check, tool, path, valid, broken):
    os.environ["RUSTUP_HOME"] = RUSTUP_HOME
    missing = check(path, broken)
    assert (missing.result, missing.detail) == ("unchecked", f"{path}: {tool} is not installed")
    if not shutil.which(tool, path=MACHINE_PATH):
        pytest.skip(f"{tool} is not installed")
    for each in {tool, "node"} if tool == "tsc" else {tool}:
        inside.tool(each)
    assert check(path, valid).result == "passed"
    assert check(path, broken, before=valid).result == "failed"
    assert not inside.scratch_copies()


@pytest.mark.parametrize(
    ("declared", "result"), [(">=3.9", "failed"), (">=3.14", "passed"), (">=3.99", "passed")]
)
def test_python_is_read_in_the_projects_version(inside, check, declared, result):
    inside.write({"pyproject.toml": f'[project]\nrequires-python = "{declared}"\n'})
    assert check("a.py", b"type Id = int\nx = t'{Id}'\n").result == result


def test_an_older_error_is_not_blamed_and_hides_no_new_one(check):
    old = b"x = = 1\n"
    assert check("a.py", b"\n\n" + old, before=old).result == "preexisting"
    assert check("a.py", old + b"def f(:\n    pass\n", before=old).result == "failed"


def test_a_configured_checker_gets_a_file_and_replaces_ours(check):
    checkers = {".json": ("grep", "-q", "good", "{file}")}
    assert check("a.json", b"good", checkers=checkers).result == "passed"
    assert check("a.json", b"{}", checkers=checkers).result == "failed"


def test_a_launcher_with_nothing_behind_it_leaves_the_file_unchecked(inside, check):
    inside.tool("rustfmt", "echo 'error: rustup could not choose a version' >&2; exit 1")
    assert check("a.rs", b"fn f() {}\n").result == "unchecked"


def test_a_checker_never_runs_the_file(inside, check):
    assert check("a.sh", f"touch {inside.base}/ran\n".encode()).result == "passed"
    assert not os.path.exists(inside.base / "ran")
