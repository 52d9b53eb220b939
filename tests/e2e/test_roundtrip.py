"""Rounds and endings, through the command line."""

from tests.support.calls import most_at_once
from tests.support.project import (
    ADD,
    CALC,
    DIVIDE,
    FIX_ADD,
    FIX_DIVIDE,
    MEAN,
    finding,
    findings,
    until,
)


def ruling(n, word, **more):
    return {"reply": {"rulings": [{"n": n, "ruling": word, "reason": f"I {word}", **more}]}}


def test_fix_skip_refute_and_approval(project):
    before = project.git_state()
    started = project.review(ADD, DIVIDE, MEAN, script={"fix": FIX_ADD})
    assert (started.code, started.status, started.states) == (1, "triage", ["open"] * 3)
    assert project.read() == CALC
    assert project.run("fix", 1).code == 0
    assert project.run("refute", 2, "--note", "b is never zero").code == 0
    last = project.run("skip", 3, "--note", "later")
    assert (last.status, last.states) == ("triage", ["fixed", "refuted", "skipped"])
    done = project.run("submit")
    assert (done.code, done.status, done.json["round"]) == (0, "approved", 2)
    assert project.read() == CALC.replace("a - b", "a + b")
    report = project.calls("review")[1]["prompt"]
    assert "Done." in report and "Not done (skipped)" in report and "deliberate" in report
    assert "is not to be fixed: later" in report
    assert project.git_state() == before
    until(lambda: not project.scratch_copies())


def test_each_ruling(project):
    script = {
        "rule/#2": ruling(2, "restate"),
        "rule/#3": ruling(3, "compromise", suggestion="return None"),
    }
    project.review(ADD, DIVIDE, MEAN, script=script)
    done = project.run("refute", 1, 2, 3, "--note", "no")
    assert (done.code, done.states, done.json["round"]) == (1, ["refuted", "open", "open"], 1)
    assert "I restate" in done.finding(2)["reason"]
    assert done.finding(3)["suggestion"] == "return None"


def test_the_author_drafts_a_rebuttal_or_says_there_is_none(project):
    disagree = {"decisions": [{"n": 1, "decision": "disagree", "reason": "callers negate b"}]}
    project.review(ADD, DIVIDE, script={"judge/#1": {"reply": disagree}})
    done = project.run("refute", 1, 2)
    assert done.states == ["refuted", "open"]
    assert "no rebuttal" in done.finding(2)["reason"]
    assert ["callers negate b" in call["prompt"] for call in project.calls("rule")] == [True]


def test_the_users_own_edit_earns_a_re_review_and_is_reported(project):
    project.review(ADD)
    project.write({"calc.py": "\n\n" + CALC, "notes.json": "{"})
    done = project.run("submit")
    assert (done.status, done.states, done.finding(1)["line"]) == ("triage", ["open"], 4)
    assert "approved" in done.json["reason"] and "above minor" in done.json["reason"]
    prompt = project.calls("review")[1]["prompt"]
    assert "calc.py:4" in prompt and "no recorded fix: calc.py, notes.json" in prompt
    assert "syntax failed" in done.json["report"] and project.read("notes.json") == "{"
    project.run("skip", 1)
    assert project.run("submit").status == "approved"


def test_committing_in_mid_review_loses_nothing(project):
    project.review(ADD, script={"fix": FIX_ADD})
    project.run("fix", 1)
    project.commit()
    assert project.run("submit").json["files"] == ["calc.py"]
    assert "+    return a + b" in project.text("show", "--raw").out.split("Round 2: diff")[1]


def test_a_skipped_finding_stays_skipped_when_it_returns_reworded_and_lower(project):
    first = finding(
        "major", line=6, title="divide crashes when b is zero", body="ZeroDivisionError"
    )
    again = finding("major", line=16, title="Division by zero in divide", body="b can be zero")
    other = finding("major", line=20, title="mean ignores weights")
    project.review(first, script={"review/4": findings(again, other)})
    project.run("skip", 1, "--note", "callers check")
    for lines in (3, 6, 10):
        project.write({"calc.py": "#\n" * lines + CALC})
        done = project.run("submit")
    assert (done.json["round"], done.states) == (4, ["skipped", "open"])
    assert done.finding(1)["repeat"] and not done.finding(2)["repeat"]


def test_a_fixed_finding_that_is_raised_again_reopens(project):
    project.review(ADD, script={"fix": FIX_ADD, "review/2": findings(ADD)})
    project.run("fix", 1)
    done = project.run("submit")
    assert done.states == ["open"] and "Came back" in done.finding(1)["reason"]


def test_the_round_limit_holds_and_resuming_keeps_every_decision(project, clock):
    project.tool("notify-send", f'echo "$@" >> {project.base}/notified')
    project.review(
        ADD,
        DIVIDE,
        MEAN,
        flags=["--max-rounds", 1],
        script={"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE},
    )
    project.run("fix", 1)
    project.run("skip", 3, "--note", "rare")
    held = project.run("submit")
    assert (held.code, held.status, len(project.calls("review"))) == (4, "held", 1)
    summary = project.text("resume")
    assert summary.code == 4 and "rare" in summary.out and "divide fails on zero" in summary.out
    assert project.run("fix", 2).status == "held"
    command = f"reviewtui resume {held.json['id'][:8]} --continue"
    until(lambda: not project.workers())
    assert (project.base / "notified").read_text().count(command) == 1
    done = project.run("resume", "--rounds", 1)
    assert (done.status, done.states) == ("approved", ["fixed", "fixed", "skipped"])
    assert project.calls("review")[1]["prompt"].count("Done.") >= 2
    assert project.text("resume").out.startswith("Approved")


def test_decisions_queue_while_the_reviewer_works(project):
    script = {"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE, "review/2": {"until": "go"}}
    project.review(ADD, DIVIDE, script=script)
    project.run("fix", 1)
    assert project.run("submit", "--detach").code == 0
    until(lambda: len(project.calls("review")) == 2)
    assert project.run("fix", 2, "--detach").status == "reviewing"
    assert project.run("wait", "--timeout", 0).code == 6
    assert len(project.calls("fix")) == 1
    project.release()
    done = project.run("wait")
    assert most_at_once(project) == 1
    # The approval was of the code before the second fix.
    assert (done.status, done.states) == ("triage", ["fixed", "fixed"])


def test_fail_on(project):
    assert project.review(DIVIDE, MEAN, flags=["--fail-on", "critical"]).code == 0
    assert project.review(DIVIDE, MEAN, flags=["--fail-on", "major"]).code == 1
    assert project.review(finding("odd"), flags=["--fail-on", "critical"]).code == 1
