"""`init`: what it proposes for a project, and that it writes and trusts only what was agreed."""

import json

import pytest

from reviewtui.core.config.propose import propose
from tests.support.project import ADD, BIN
from tests.support.terminal import Terminal

PYTEST = {"pyproject.toml": "[tool.pytest.ini_options]\n"}


def package(script):
    return {"package.json": json.dumps({"scripts": {"test": script}})}


@pytest.mark.parametrize(
    ("files", "key", "value"),
    [
        (PYTEST, "test", "pytest -q {files}"),
        ({"tests/test_a.py": "", "uv.lock": ""}, "check", "uv run pytest -q"),
        ({**PYTEST, "uv.lock": "", ".venv/bin/pytest": ""}, "check", ".venv/bin/pytest -q"),
        ({"pyproject.toml": "[project]"}, "check", None),
        ({**package("vitest"), "pnpm-lock.yaml": ""}, "check", "CI=true pnpm run test"),
        (package("tsc && vitest"), "test", "npx --no-install vitest run {files}"),
        (package("./own-runner"), "test", None),
        (package('echo "Error: no test specified" && exit 1'), "check", None),
        ({"package.json": '{"scripts": ['}, "check", None),
        ({"package.json": '{"scripts": []}'}, "check", None),
        ({"Cargo.toml": "", "go.mod": ""}, "check", "cargo test -q && go test ./..."),
        ({**PYTEST, "Makefile": "all test: build\n\tpytest\n"}, "check", "make test"),
        ({"Makefile": "test := 1\n.PHONY: test\npretest:\n"}, "check", None),
        ({"vendor/a.min.css": "", "web/a.min.js": ""}, "exclude", None),
    ],
)
def test_a_project_is_offered_its_own_commands(tmp_path, files, key, value):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert {each.key: each.value for each in propose(str(tmp_path), [*files])}.get(key) == value


def test_nothing_is_written_without_a_yes_and_a_yes_also_trusts(project):
    project.commit(PYTEST)
    shown = project.text("init", stdin="y\n")
    assert 'check = "pytest -q"' in shown.out and "`pytest` is not on PATH" in shown.err
    assert not project.run("init").json["written"] and not project.git("status", "-s")
    assert project.run("init", "--yes").json["trusted"]
    assert project.read(".reviewtui.toml") == 'check = "pytest -q"\ntest = "pytest -q {files}"\n'
    again = project.run("init", "--yes").json
    assert (again["proposed"], again["kept"], again["trusted"]) == ([], ["check", "test"], True)


def test_the_check_is_tried_after_the_yes_and_not_before(project):
    project.commit(PYTEST)
    project.configure("# It may write to {signals}.")
    project.tool("pytest", f"touch {project.signals}/ran; echo no database; exit 1")
    project.text("init")
    assert not (project.signals / "ran").exists()
    said = project.text("init", "--yes")
    assert said.code == 0 and "no database" in said.out and "[sandbox] setting" in said.out


def test_a_yes_keeps_the_file_and_trusts_nothing_that_it_did_not_show(project):
    own = '# Ours.\ncheck = "./own"\n[checkers]\n".go" = "gofmt -e"\n'
    project.write({**PYTEST, ".reviewtui.toml": own})
    assert "reviewtui trust" in project.text("init", "--yes").out
    assert project.read(".reviewtui.toml") == 'test = "pytest -q {files}"\n' + own
    assert project.review(ADD).status["code"] == "untrusted"


@pytest.mark.parametrize(("answer", "said"), [("y\n", "Wrote"), ("\n", "Nothing was written")])
def test_a_terminal_is_asked(project, answer, said):
    project.write(PYTEST)
    terminal = Terminal(project, BIN / "reviewtui", "init")
    try:
        terminal.expect("[y/N]")
        terminal.send(answer)
        terminal.expect(said)
    finally:
        terminal.kill()
    assert (project.root / ".reviewtui.toml").exists() == (said == "Wrote")


def test_a_file_keeps_its_line_ends(project):
    project.write({**PYTEST, ".reviewtui.toml": "# Ours\r\nadvice = false\r\n"})
    project.run("init", "--yes")
    text = project.read(".reviewtui.toml")
    assert text.endswith('"\r\n# Ours\r\nadvice = false\r\n')
    assert text.count("\n") == text.count("\r\n")


def test_only_the_first_review_with_no_check_points_to_init(project):
    assert "reviewtui init" in project.review(ADD).err
    assert "reviewtui init" not in project.review(ADD).err
