"""A reviewer that fails never passes."""

import itertools
import json
import os
import signal
import sys
from types import SimpleNamespace

import pytest

from reviewtui.tui.cli import output
from reviewtui.tui.cli.main import main
from tests.support.project import ADD, CALC, alive, findings, until


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "my-agent v1.2 (c) starting up",
        "Sorry, I was unable to review this.",
        '{"verdict": "approved", "findings": [{"severity": "crit',
        "Looks fine to me.",
        "End with:\n```\nREVIEW_RESULT: approved\n```",
    ],
)
def test_no_review_is_asked_for_once_more_and_then_incomplete(project, reply):
    project.script({"review": {"reply": reply}})
    done = project.run("review", "--auto")
    assert (done.code, done.status) == (3, "incomplete")
    assert ["could not be read" in call["prompt"] for call in project.calls()] == [False, True]
    assert reply in project.text("show", "--raw").out
    assert project.run("submit").code == 3
    project.script({})
    assert project.run("retry").status == "approved"
    assert (project.run("retry").code, len(project.calls())) == (0, 3)


def test_prose_where_json_was_asked_for_is_read(project):
    project.script({"review": {"reply": "1. **Critical** `calc.py:2` add subtracts\n"}})
    done = project.run("review")
    assert (done.status, done.finding(1)["severity"], done.finding(1)["line"]) == (
        "triage",
        "critical",
        2,
    )


def test_a_findings_verdict_with_nothing_readable_keeps_the_text(project):
    project.script({"review": {"reply": "Something is off.\n\nREVIEW_RESULT: findings"}})
    found = project.run("review").finding(1)
    assert found["severity"] == "unclassified" and "Something is off." in found["body"]


@pytest.mark.parametrize(
    ("said", "advice"),
    [
        ("401 Unauthorized", "not logged in"),
        ("You've hit your usage limit", "usage limit. Retry when"),
        ("Prompt is too long", "ran out of context"),
        ("segfault", "Mend the cause"),
    ],
)
def test_a_non_zero_exit_fails_even_with_an_approval_and_is_told_apart(project, said, advice):
    project.script({"review": {"exit": 1, "stderr": said}})
    done = project.run("review")
    assert (done.code, done.json["round"], len(project.calls())) == (3, 1, 1)
    assert advice in done.json["reason"] and said in done.json["reason"]


def test_a_timeout_names_kind_target_id_and_time(project, clock):
    project.script({"review": {"stderr": "one line", "shell": f"{clock.advancing}; sleep 600"}})
    done = project.run("review", "design", "--timeout", 1)
    assert done.code == 3
    assert all(
        part in done.json["reason"] for part in ("design", "--diff", done.json["id"][:8], "1s")
    )
    assert not alive(project.calls()[0]["pid"]) and "one line" in project.text("show", "--raw").out


def test_usage_that_came_before_a_timeout_is_kept_as_partial(project, clock):
    message = {"id": "m", "content": [], "usage": {"input_tokens": 70, "output_tokens": 5}}
    said = json.dumps({"type": "assistant", "message": message})
    project.tool("claude", f"echo '{said}'; {clock.advancing}; sleep 600")
    usage = project.run("review", "--reviewer", "claude", "--timeout", 1).json["usage"]
    assert (usage["tokens"], usage["cost"], usage["partial"]) == (75, None, True)


def hang_with_a_child(project):
    child = project.base / "child"
    project.script({"review": {"shell": f"sh -c 'trap \"\" TERM; echo $$ > {child}; sleep 600'"}})
    project.run("review", "--detach")
    return int(until(lambda: child.exists() and child.read_text()))


def test_cancel_ends_the_whole_process_group(project):
    child = hang_with_a_child(project)
    assert project.run("cancel").status == "cancelled"
    until(lambda: not alive(child))
    assert (project.run("wait").code, project.run("retry").code) == (3, 3)


def test_a_killed_worker_takes_its_agents_along_and_the_review_goes_on(project):
    child = hang_with_a_child(project)
    os.kill(project.workers()[0], signal.SIGKILL)
    until(lambda: not alive(child))
    project.script({"review": findings(ADD)})
    assert project.run("wait").states == ["open"]


def test_a_reviewer_cannot_write_to_the_users_tree(project):
    project.script({"review": findings(ADD, write={"calc.py": "", "new.txt": "x"})})
    project.run("review")
    assert (project.read(), project.git("status", "--short")) == (CALC, "M calc.py")


def test_progress_comes_every_ten_seconds_off_a_terminal(inside, monkeypatch, capsys):
    inside.script({"review": {"stderr": "reading calc.py", "until": "go"}})
    line = "s round 1 reviewing bot as reviewer: working, reading calc.py"
    seconds, said = itertools.count(), {}

    def clock():
        """A second passes at each look."""
        now = next(seconds)
        if "round 1" in (err := capsys.readouterr().err):
            said[now - 1] = err
        if sum(line in each for each in said.values()) == 2:
            inside.release()
        return now

    monkeypatch.setattr(output, "time", SimpleNamespace(monotonic=clock))
    monkeypatch.setattr(sys, "argv", ["reviewtui", "review", "--json"])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert len(said) >= 2 and list(said) == [10 * n for n in range(1, len(said) + 1)]


def test_a_reply_can_be_handed_in(project):
    project.script({"review": {"until": "never"}})
    review = project.run("review", "--detach").json["id"]
    until(project.calls)
    assert project.run("import", "-", "--review", review, stdin="hello").code == 2
    done = project.run("import", "-", "--review", review, stdin=json.dumps(findings(ADD)["reply"]))
    assert (done.json["id"], done.status, done.states) == (review, "triage", ["open"])
    late = project.run("import", "-", "--review", review, stdin="REVIEW_RESULT: approved")
    assert late.status["code"] == "not_waiting"


def test_a_notifier_that_fails_or_hangs_blocks_nothing(project):
    project.tool("notify-send", "sleep 60")
    assert project.review(ADD).status == "triage"
    assert project.run("skip", 1).states == ["skipped"]
