"""Settings that a project's own files suggest. Nothing of the project is run to find them."""

import os
import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewtui.core.config import workspaces
from reviewtui.core.config.workspaces import text
from reviewtui.core.formats.json_values import dig
from reviewtui.core.prompts.schemas import json_object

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
# A script that runs the tests of every package itself.
_RUNS_ALL = re.compile(
    r"\b(turbo|lerna|nx run-many|workspaces (run|foreach))\b|\s(--workspaces|-ws|--recursive)\b"
    r"|\bpnpm\b[^&;|]*\s-r\b"
)
_RUNS_SOME = re.compile(r"\s(--filter|-F|--scope|--since|--affected|--projects|--include)\b")
_SCRIPTS = ("*.[jt]s", "*.[jt]sx", "*.[cm][jt]s")


class Proposal(NamedTuple):
    key: str
    value: str | list[str]
    reason: str
    programs: tuple[str, ...] = ()  # what its command starts, as named from the top folder


class _Suite(NamedTuple):
    reason: str
    program: str
    check: str  # empty where another suite's check runs these tests too
    test: str = ""
    names: tuple[str, ...] = ()  # patterns for the files that `test` takes
    folder: str = ""  # where both commands run
    is_workspace: bool = False  # it reaches packages below the top


def propose(root: str, files: Sequence[str]) -> list[Proposal]:
    """`files` are the paths that git does not ignore."""
    suites = [each for find in (_python, _node, _cargo, _go) for each in find(root, files)]
    whole = [each for each in suites if each.check]
    # A Makefile's target is the project's own way to run its suites. Whether it reaches the
    # packages of a workspace cannot be seen.
    if made := [*_make(root)]:
        whole = made + [each for each in whole if each.folder or each.is_workspace]
    found = []
    if whole:
        check = " && ".join(_in(each.folder, each.check) for each in whole)
        found.append(_proposal("check", check, whole))
    if single := [each for each in suites if each.test]:
        found.append(_proposal("test", _by_file(single), single))
    return found


def _proposal(key: str, command: str, suites: Sequence[_Suite]) -> Proposal:
    reasons = "; ".join(dict.fromkeys(each.reason for each in suites))
    return Proposal(key, command, reasons, tuple(each.program for each in suites))


def _in(folder: str, command: str) -> str:
    return f"(cd {shlex.quote(f'./{folder}')} && {command})" if folder else command


def _by_file(suites: Sequence[_Suite]) -> str:
    """One command that gives each test file to the suite that it belongs to."""
    if len(suites) == 1 and not suites[0].folder:
        return suites[0].test
    cases = []
    for each in sorted(suites, key=lambda suite: -len(suite.folder)):  # the innermost first
        prefix = shlex.quote(f"{each.folder}/") if each.folder else ""
        command = each.test.replace("{files}", f'"${{f#{prefix}}}"' if prefix else '"$f"')
        patterns = "|".join(prefix + name for name in each.names)
        cases.append(f"{patterns}) {_in(each.folder, command)};;")
    return f'for f in {{files}}; do case "$f" in {" ".join(cases)} esac || exit; done'


def _python(root: str, files: Sequence[str]) -> Iterator[_Suite]:
    signs = [name for name in _PYTEST_SIGNS if re.search(r"\bpytest\b", text(root, name))]
    signs += [name for name in ("pytest.ini", "pytest.toml") if name in files]
    tests = [path for path in files if _PYTHON_TEST.search(path)]
    if not (signs or tests):
        return
    members = workspaces.uv_members(root, files)
    installed = (f"{each}/bin/pytest" for each in (".venv", "venv"))
    program, *arguments = [
        *(path for path in installed if os.path.isfile(os.path.join(root, path))),
        *(["uv run --all-packages pytest"] if members else []),
        *(f"{runner} run pytest" for lock, runner in _PYTHON_RUNNERS.items() if lock in files),
        "pytest",
    ][0].split()
    # Each member runs by itself: it has its own settings, and may name its tests as another does.
    owners = {
        max((each for each in members if path.startswith(f"{each}/")), key=len, default="")
        for path in tests
        if not (members and path.endswith("conftest.py"))
    }
    reason = f"{signs[0]} names pytest" if signs else "there are Python tests"
    for folder in ["", *members]:
        start = posixpath.relpath(program, folder or ".") if "/" in program else program
        command = [start, *arguments, "-q"]
        inner = (posixpath.relpath(each, folder or ".") for each in members if each != folder)
        ignored = [f"--ignore={each}" for each in inner if not each.startswith("..")]
        check = shlex.join(command + ignored) if folder in (owners or {""}) else ""
        why = "pyproject.toml lists a uv workspace" if folder else reason
        yield _Suite(why, program, check, f"{shlex.join(command)} {{files}}", ("*.py",), folder)


def _node(root: str, files: Sequence[str]) -> Iterator[_Suite]:
    manager = next((name for lock, name in _NODE_MANAGERS.items() if lock in files), "npm")
    manager = "pnpm" if "pnpm-workspace.yaml" in files else manager
    top = _test_script(root, "")
    runs_all = _RUNS_ALL.search(top) and not _RUNS_SOME.search(top)
    for folder in ["", *workspaces.node_members(root, files)]:
        if not (script := _test_script(root, folder)):
            continue
        # Without CI, some runners watch for changes and never end.
        check = "" if folder and runs_all else f"CI=true {manager} run test"
        test = next((each for sign, each in _NODE_RUNNERS.items() if re.search(sign, script)), "")
        reason = f"the test script in package.json is `{script}`"
        reason = "the workspace's packages have test scripts" if folder else reason
        yield _Suite(reason, manager, check, test, _SCRIPTS, folder)


def _test_script(root: str, folder: str) -> str:
    manifest = json_object(text(root, posixpath.join(folder, "package.json")))
    script = dig(manifest, "scripts", "test")
    if not isinstance(script, str) or "no test specified" in script:  # `npm init` writes that
        return ""
    return script


def _cargo(root: str, files: Sequence[str]) -> Iterator[_Suite]:
    folders = [""] if "Cargo.toml" in files else workspaces.folders_with("Cargo.toml", files)
    for folder in folders:
        if any(folder.startswith(f"{each}/") for each in folders):
            continue
        is_workspace = workspaces.cargo_workspace(root, folder) is not None
        check = "cargo test -q --workspace" if is_workspace else "cargo test -q"
        # cargo takes the names of test targets, and not their files
        test = f"{check} $(basename -s .rs {{files}} | sed 's/^/--test=/')"
        yield _Suite("there is a Cargo.toml", "cargo", check, test, ("*.rs",), folder, is_workspace)


def _go(root: str, files: Sequence[str]) -> Iterator[_Suite]:
    """`./...` stops at the edge of a module, even in a workspace."""
    used = workspaces.go_members(root)
    for folder in ([""] if "go.mod" in files else []) + workspaces.folders_with("go.mod", files):
        prefix = f"{folder}/" if folder else ""
        if folder and not any(path.startswith(prefix) and path.endswith(".go") for path in files):
            continue  # it only pins tools, and `go test` fails where there is no package
        go = "GOWORK=off go" if "go.work" in files and folder not in used else "go"
        # A test file compiles only with the rest of its package.
        test = f"{go} test -count=1 $(dirname {{files}} | sed 's|^|./|')"
        yield _Suite("there is a go.mod", "go", f"{go} test ./...", test, ("*.go",), folder)


def _make(root: str) -> Iterator[_Suite]:
    for name in ("GNUmakefile", "makefile", "Makefile"):
        for target in ("test", "check"):
            if re.search(rf"(?m)^([\w.-]+ +)*{target}( +[\w.-]+)* *:(?!:?=)", text(root, name)):
                yield _Suite(f"{name} has a `{target}` target", "make", f"make {target}")
                return
