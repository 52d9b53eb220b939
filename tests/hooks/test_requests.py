"""Who may start a review: requests from a sandbox, and agents that already have a job of ours."""

import json
import os
from unittest import mock

import pytest

from reviewtui.core.store import tokens
from tests.hooks.sessions import APPROVED, ask_for_review, rows
from tests.support.project import ADD, until

MARK = "REVIEWTUI_REQUEST: "


@pytest.fixture(autouse=True)
def bot_reviews(project):
    project.configure('reviewer = "bot"', agents=False)


def sandboxed(session, *arguments, **options):
    ledger, access = session.project.root / ".git", os.access
    # Root may write anywhere, so permissions cannot stand in for the sandbox.
    with mock.patch("os.access", lambda path, mode: path != str(ledger) and access(path, mode)):
        return session.project.text(*arguments, env=session.shell, **options)


def printed(session, *flags, **options):
    line = sandboxed(session, "review", *flags, **options).err.splitlines()[-1]
    assert line.startswith(MARK), line
    return line


def signed(session, fields):
    """A line that the command itself would refuse to print."""
    with session.project.environment():
        return MARK + tokens.signed(session.id, fields)


def filed(project):
    return len(rows(project, "SELECT 1 FROM requests"))


def test_a_request_travels_through_the_hook_once(project, codex):
    project.write({"spec.md": "Add.\n"})
    project.script({"review": {"until": "go"}})
    codex.prompt("Get this reviewed.")
    line = printed(codex, "design", "--files", "calc.py", "--doc", "spec.md", "--auto")
    event = codex.stop_event(f"Requested.\n`{line}`")
    assert [codex.run(event) for _ in range(2)] == [(0, "", "")] * 2  # as if installed twice
    codex.end_turn()
    project.release()
    assert "Approved." in codex.receive()
    (review,) = project.run("list").json["reviews"]
    asked = [review[key] for key in ("kind", "target", "mode", "author")]
    assert asked == ["design", "files", "auto", "codex-live"]
    assert "spec.md" in project.calls()[0]["prompt"]


def test_the_printed_paths_count_from_the_root(project, codex):
    project.write({"sub/a.py": "", "sub/b.py": "", "rules.md": ""})
    codex.prompt()
    line = printed(codex, "--files", "a.py,b.py", "--doc", "../rules.md", cwd=project.root / "sub")
    fields = json.loads(line.removeprefix(MARK))
    assert (fields["files"], fields["docs"]) == (["sub/a.py", "sub/b.py"], ["rules.md"])


def test_a_quoted_altered_or_borrowed_line_starts_nothing(project, codex, open_session):
    other = open_session("codex")
    codex.prompt(), other.prompt()
    line = printed(codex, "--diff")
    fields = json.loads(line.removeprefix(MARK))
    assert other.stop(line) is None
    for false in ({"kind": "code"}, {**fields, "mode": "auto"}, {**fields, "token": "あ"}, []):
        assert codex.stop(MARK + json.dumps(false)) is None
    assert not filed(project)
    codex.stop(MARK + json.dumps(fields, sort_keys=True, separators=(",", ":")))
    assert filed(project) == 1
    assert "out of date" in codex.stop(f"Once more.\n{line}")  # it is used up
    assert filed(project) == 1


def test_a_stale_line_is_refused_once_and_the_command_can_be_run_again(project, codex):
    codex.prompt()
    old = printed(codex)
    assert "run the reviewtui command again" in codex.chat(old)
    assert codex.stop(old) is None and not filed(project)
    assert "run the reviewtui command again" in codex.chat(old)
    codex.stop(printed(codex))
    until(lambda: rows(project, "SELECT 1 FROM reviews"))


def test_a_request_resumes_a_held_review(project, codex):
    project.review(ADD, flags=["--max-rounds", "1"])
    project.run("skip", 1)
    project.write({"calc.py": "x = 1\n"})
    assert project.run("submit").status == "held"
    codex.prompt()
    codex.stop(sandboxed(codex, "resume", "--continue").err)
    until(lambda: project.run("show").status == "approved")


def test_with_no_hook_the_command_says_so_and_prints_no_line(codex):
    said = sandboxed(codex, "review").err
    assert "reviewtui doctor" in said and MARK not in said


@pytest.mark.parametrize(
    "fields",
    [
        {"command": "touch made"},
        {"reviewer": "bot"},
        {"docs": ["../home/.gitconfig"]},
        {"docs": ["link"]},
        {"base": "--output=made"},
        {"files": ["\ud800"]},
        {"max_rounds": True},
        {"target": "files"},
    ],
    ids=str,
)
def test_a_request_holds_only_plain_values_and_a_refusal_starts_no_loop(project, codex, fields):
    (project.root / "link").symlink_to(project.home / ".gitconfig")
    codex.prompt()
    codex.stop(signed(codex, fields))
    codex.wake()
    assert "The request was refused" in codex.stop(signed(codex, fields))
    assert codex.stop(signed(codex, fields)) is None
    assert rows(project, "SELECT done FROM requests") == [(1,)]
    assert not rows(project, "SELECT 1 FROM reviews") and not (project.root / "made").exists()


def test_a_session_that_owes_a_review_starts_none_until_it_has_answered(project, codex):
    ask_for_review(project, "--reviewer", "codex-live")
    codex.receive()
    assert project.run("review", env=codex.shell).status["code"] == "called_agent"
    assert "Review the change yourself" in sandboxed(codex, "review").err
    codex.prompt("And another thing.")
    assert "[msg-review]" in codex.stop(signed(codex, {"kind": "code"}))
    assert not filed(project)
    codex.stop(APPROVED)
    ask_for_review(project, env=codex.shell)


def test_an_agent_that_we_called_may_only_look(project, quick):
    project.review(ADD)
    called = {"REVIEWTUI_TASK": "review"}
    for command in ("", "review", "import calc.py", "skip 1", "cancel", "submit", "trust"):
        refused = project.text(*command.split(), env=called)
        assert refused.code == 2 and "Do the job yourself" in refused.err, command
    for command in ("show", "list", "--help", "review --help"):
        assert project.text(*command.split(), env=called).code == 0, command
    assert project.run("show").states == ["open"]
