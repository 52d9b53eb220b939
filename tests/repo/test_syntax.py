import os
import shutil

import pytest

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.repo.syntax import check_syntax
from reviewtui.core.review.model.patch import Change, Entry
from tests.support.project import MACHINE_PATH

RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")
BOM = b"\xef\xbb\xbf"


@pytest.fixture
def check(inside):
    ledger = Checkout.open(str(inside.root)).ledger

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


@pytest.mark.parametrize(
    ("path", "text", "result"),
    [
        ("web/tsconfig.app.json", b'{"a": "//", /* b */ "c": [1,], // d\n}', "passed"),
        (".vscode/settings.json", b'{"a": 1 // b\n', "failed"),
        ("data.json", b'{"a": 1} // b\n', "unchecked"),
        ("package.json", b'{"a": 1} // b\n', "failed"),
        ("chart/a.yaml", b"{{- if .Values.a }}\na: 1\n{{- end }}\n", "unchecked"),
        ("a.yml", b"a: {{ name }}-web\n", "unchecked"),
        ("a.yml", b"a: '{{ name }}'\nb: [\n", "failed"),
        ("a.yml", b"a: ${{ b }}\n c: d\n", "failed"),
        ("a.yml", b"a: &x 1\nb: &x 2\nc: *x\n", "passed"),
        ("a.yml", b"a: *x\n", "failed"),
        ("templates/a.py", b"{% if a %}\nx = 1\n{% endif %}\n", "unchecked"),
        ("testdata/bad.json", b"{", "unchecked"),
        ("a.sh", b"#!/usr/bin/env ksh\nif\n", "unchecked"),
    ],
)
def test_an_open_dialect_gets_no_verdict(check, path, text, result):
    assert check(path, text).result == result


@pytest.mark.parametrize(
    ("tools", "path", "text", "result"),
    [
        ("node", "a.js", b"export const A = () => <p>Hello</p>;\n", "unchecked"),
        ("node", "a.js", b"@sealed\nclass A {}\n", "unchecked"),
        ("node", "a.js", b"if (a < ) {}\nconst b = '<p>';\n", "failed"),
        ("node tsc", "a.js", b"export const A = () => <p>Hello</p>;\n", "passed"),
        ("node tsc", "a.js", b"export const A = () => <p>Hello</b>;\n", "failed"),
        ("node tsc", "a.ts", b"class S { constructor(@Inject('A') a: string) {} }\n", "passed"),
        ("node tsc", "a.d.ts", b"export const version: string;\n", "passed"),
        ("rustfmt", "a.rs", b"fn f() { let async = 1; }\n", "passed"),
    ],
)
def test_a_dialect_is_no_error(inside, check, tools, path, text, result):
    os.environ["RUSTUP_HOME"] = RUSTUP_HOME
    for tool in tools.split():
        if not shutil.which(tool, path=MACHINE_PATH):
            pytest.skip(f"{tool} is not installed")
        inside.tool(tool)
    assert check(path, text).result == result


def test_a_package_declares_its_own_python(inside, check):
    declared = '[project]\nrequires-python = ">={}"\n'.format
    inside.write({"pyproject.toml": declared("3.9"), "new/pyproject.toml": declared("3.12")})
    assert check("new/a.py", b"type Id = int\n").result == "passed"


@pytest.mark.skipif(not shutil.which("gofmt", path=MACHINE_PATH), reason="gofmt is not installed")
def test_gofmt_writes_nothing_in_the_users_folders(inside, check):
    inside.tool("gofmt")
    assert check("a.go", b"package a\n").result == "passed"
    assert not list(inside.base.rglob("telemetry"))
