"""`--wait`, in a shell and inside a session's turn."""

import json
import os
import re
import subprocess
from unittest import mock

from tests.hooks.sessions import rows
from tests.hooks.test_requests import printed
from tests.support.project import ADD, BIN, CALC, DIVIDE, FIX_ADD, findings, until

FIXED = CALC.replace("a - b", "a + b")


def next_wait(text):
    return re.search(r"reviewtui (wait \w+ --until-round \d+)", text)[1].split()


def test_it_outlasts_triage_and_returns_at_a_hold_a_failure_and_the_end(project):
    project.script({"review/1": findings(ADD, DIVIDE), "fix": FIX_ADD, "review/2": {"exit": 1}})
    argv = [BIN / "reviewtui", "review", "--wait", "--max-rounds", "1", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, cwd=project.root, env=project.env, **pipes) as waiting:
        assert "Round 1/1: 2 findings (1 critical, 1 major).\n" in iter(waiting.stderr.readline, "")
        project.run("fix", 1), project.run("skip", 2)
        assert waiting.poll() is None
        project.run("submit")
        assert (json.load(waiting.stdout)["status"], waiting.wait()) == ("held", 4)
    failed = project.run("resume", "--continue", "--wait")
    assert (failed.status, failed.code) == ("incomplete", 3) and "Round 2" not in failed.err
    project.script({})
    ended = project.run("retry", "--wait")
    assert (ended.status, ended.code) == ("approved", 0) and "no findings." in ended.err
    assert project.run("review", "--wait", "--detach").code == 2


def test_a_session_is_free_while_a_person_decides(project, claude):
    project.configure('reviewer = "bot"', agents=False)
    project.script({"review/1": findings(ADD)})
    claude.prompt("Get this reviewed.")
    first = project.text("review", "--wait-round", env=claude.shell)
    assert first.code == 6 and "Round 1/10: 1 finding (1 critical)." in first.err
    assert "End your turn now" in first.err and "To go on waiting" not in first.err
    project.run("fix", 1, "--detach")
    assert "add subtracts" in claude.answer("The findings wait in the dashboard.")
    project.write({"calc.py": FIXED})
    assert claude.stop("It adds now.") is None
    assert project.run("wait").states == ["fixed"]


def test_unattended_a_session_waits_fixes_and_hears_the_end_in_one_turn(project, claude):
    project.configure('reviewer = "bot"', agents=False)
    project.script(
        {"review/1": findings(ADD), "review/2": findings(verdict="approved", until="go")}
    )
    claude.prompt("Get this reviewed.")
    assert "has work" in project.text("review", "--auto", "--wait", env=claude.shell).err
    claude.stop("Work is due.")
    if "wait" in (message := claude.stop('{"decisions": [{"n": 1, "decision": "agree"}]}'))[-40:]:
        assert "has work" in project.text(*next_wait(message), env=claude.shell).err
        message = claude.stop("A fix is due.")
    assert "add subtracts" in message
    project.write({"calc.py": FIXED})
    reminder = claude.stop("It adds now.")
    project.release()
    last = project.text(*next_wait(reminder), env=claude.shell)
    assert last.code == 0 and "Round 2/10: no findings." in last.err and "Approved." in last.out
    assert claude.stop("It is approved.") is None and claude.chat() is None


def test_a_new_prompt_takes_the_session_back_and_the_end_comes_by_message(project, claude):
    project.configure('reviewer = "bot"', agents=False)
    project.script({"review/1": findings(ADD)})
    claude.prompt()
    project.text("review", "--wait-round", env=claude.shell)
    assert claude.chat() is None
    project.run("fix", 1, "--detach")
    claude.receive()
    project.write({"calc.py": FIXED})
    assert claude.stop("It adds now.") is None
    project.run("wait"), project.run("submit")
    assert "Approved." in claude.receive()


def test_a_sandboxed_session_is_sent_to_wait_and_its_wait_writes_nothing(project, codex):
    project.configure('reviewer = "bot"', agents=False)
    project.script({"review/1": findings(ADD)})
    codex.prompt()
    assert "The request was refused" in codex.stop(printed(codex, "--commit", "no", "--wait"))
    assert codex.stop("It was refused.") is None
    codex.prompt()
    command = next_wait(codex.stop(printed(codex, "--wait-round")))
    home, access = str(project.ledger_file.parent), os.access

    def wait(*arguments):
        with mock.patch("os.access", lambda path, mode: path != home and access(path, mode)):
            return project.text(*arguments, env=codex.shell)

    first = wait(*command)
    assert first.code == 6 and "Round 1/10: 1 finding" in first.err
    assert wait("wait").code == 1
    project.run("fix", 1, "--detach")
    until(lambda: rows(project, "SELECT 1 FROM mail WHERE state = 'queued'"))
    assert "End your turn now" in first.err and "has work" in wait(*command).err
    codex.stop("A fix is due.")
    project.write({"calc.py": FIXED})
    command = next_wait(codex.stop("It adds now."))
    assert command[-1] == "2"
    project.run("wait"), project.run("submit", "--detach")
    last = wait(*command)
    assert last.code == 0 and "follows as a message" in last.err
    assert "Approved." in codex.stop("Done.") and codex.stop("It is approved.") is None
    until(lambda: rows(project, "SELECT DISTINCT state FROM mail") == [("done",)])
