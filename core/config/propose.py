"""Settings that a project's own files suggest. Nothing of the project is run to find them."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewtui.core.protocol.schemas import json_object
from reviewtui.core.repo.files import read_bytes

_PYTEST_SIGNS = ("pyproject.toml", "setup.cfg", "tox.ini", "requirements-dev.txt")
_PYTHON_TEST = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|conftest)\.py$")
_PYTHON_RUNNERS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm"}
_NODE_MANAGERS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_NODE_RUNNERS = {
    r"\bvitest\b": "npx --no-install vitest run {files}",
    r"\bjest\b": "npx --no-install jest --runTestsByPath {files}",
    r"\bmocha\b": "npx --no-install mocha {files}",
    r"\bava\b": "npx --no-install ava {files}",
    r"\bnode --test\b": "node --test {files}",
}
_VENDORED = ("vendor", "third_party", "node_modules")
_BUILT = (".min.js", ".min.css", ".js.map", ".css.map")


class Proposal(NamedTuple):
    key: str
    value: str | list[str]
    reason: str


class _Suite(NamedTuple):
    reason: str
    check: str
    test: str = ""


def propose(root: str, files: Sequence[str]) -> list[Proposal]:
    """`files` are the paths that git does not ignore."""
    suites = [each for find in (_python, _node, _cargo, _go) for each in find(root, files)]
    found = []
    # A Makefile's target is the project's own way to run all of its suites.
    if whole := [*_make(root)] or suites:
        reasons = "; ".join(each.reason for each in whole)
        found.append(Proposal("check", " && ".join(each.check for each in whole), reasons))
    if single := next((each for each in suites if each.test), None):
        found.append(Proposal("test", single.test, single.reason))
    if globs := _not_ours(files):
        found.append(Proposal("exclude", globs, "these hold copied or built code"))
    return found


def _text(root: str, path: str) -> str:
    return (read_bytes(root, path) or b"").decode("utf-8-sig", "replace")


def _python(root: str, files: Sequence[str]) -> Iterator[_Suite]:
    signs = [name for name in _PYTEST_SIGNS if re.search(r"\bpytest\b", _text(root, name))]
    signs += [name for name in ("pytest.ini", "pytest.toml") if name in files]
    if not (signs or any(map(_PYTHON_TEST.search, files))):
        return
    installed = (f"{each}/bin/pytest" for each in (".venv", "venv"))
    programs = [
        *(path for path in installed if os.path.isfile(os.path.join(root, path))),
        *(f"{runner} run pytest" for lock, runner in _PYTHON_RUNNERS.items() if lock in files),
        "pytest",
    ]
    reason = f"{signs[0]} names pytest" if signs else "there are Python tests"
    yield _Suite(reason, f"{programs[0]} -q", f"{programs[0]} -q {{files}}")


def _node(root: str, files: Sequence[str]) -> Iterator[_Suite]:
    scripts = json_object(_text(root, "package.json").encode()).get("scripts")
    script = scripts.get("test") if isinstance(scripts, dict) else None
    if not isinstance(script, str) or "no test specified" in script:  # `npm init` writes that
        return
    manager = next((name for lock, name in _NODE_MANAGERS.items() if lock in files), "npm")
    # Without CI, some runners watch for changes and never end.
    check = f"CI=true {manager} run test"
    test = next((each for sign, each in _NODE_RUNNERS.items() if re.search(sign, script)), "")
    yield _Suite(f"the test script in package.json is `{script}`", check, test)


def _cargo(root: str, files: Sequence[str]) -> Iterator[_Suite]:
    if "Cargo.toml" in files:  # cargo takes the names of test targets, and not their files
        test = "cargo test -q $(basename -s .rs {files} | sed 's/^/--test=/')"
        yield _Suite("there is a Cargo.toml", "cargo test -q", test)


def _go(root: str, files: Sequence[str]) -> Iterator[_Suite]:
    if "go.mod" in files:  # a test file compiles only with the rest of its package
        test = "go test -count=1 $(dirname {files} | sed 's|^|./|')"
        yield _Suite("there is a go.mod", "go test ./...", test)


def _make(root: str) -> Iterator[_Suite]:
    for name in ("GNUmakefile", "makefile", "Makefile"):
        for target in ("test", "check"):
            if re.search(rf"(?m)^([\w.-]+ +)*{target}( +[\w.-]+)* *:(?!:?=)", _text(root, name)):
                yield _Suite(f"{name} has a `{target}` target", f"make {target}")
                return


def _not_ours(files: Sequence[str]) -> list[str]:
    """Only folders at the top: deeper down, `vendor` is as likely the project's own word."""
    tops = {path.partition("/")[0] for path in files if "/" in path}
    folders = [f"/{name}/" for name in _VENDORED if name in tops]
    rest = [path for path in files if path.partition("/")[0] not in _VENDORED]
    return folders + [f"*{end}" for end in _BUILT if any(path.endswith(end) for path in rest)]
