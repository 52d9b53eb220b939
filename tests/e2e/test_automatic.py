"""The gate, the author's judgement, and budgets."""

from tests.support.project import (
    ADD,
    CALC,
    DIVIDE,
    FIX_ADD,
    FIX_DIVIDE,
    MEAN,
    finding,
    findings,
)

FIXES = {"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE}
TOPICS = [
    "cache",
    "socket",
    "parser",
    "cookie",
    "thread",
    "buffer",
    "locale",
    "signal",
    "quota",
    "cursor",
    "anchor",
    "bucket",
]
APPEND = {"shell": 'echo "x$REVIEWTUI_FINDINGS = 1" >> calc.py'}


def decisions(*words):
    items = [{"n": n, "decision": word, "reason": f"I {word}"} for n, word in enumerate(words, 1)]
    return {"reply": {"decisions": items}}


def rounds_of(*counts, **step):
    topics = iter(enumerate(TOPICS, 1))
    return {
        f"review/{number}": findings(
            *(
                finding(line=line, title=f"{t} leaks", body=t)
                for line, t in (next(topics) for _ in range(count))
            ),
            **step,
        )
        for number, count in enumerate(counts, 1)
    }


def test_auto_admits_critical_and_major(project):
    done = project.review(ADD, DIVIDE, MEAN, flags=["--auto"], script=FIXES)
    assert (done.code, done.status, done.states) == (0, "approved", ["fixed", "fixed", "excluded"])
    assert project.calls("judge")[0]["findings"] == "1,2"
    criteria = "Wrong results"
    assert (
        criteria in project.calls("judge")[0]["prompt"]
        and criteria in project.calls("review")[0]["prompt"]
    )


def test_an_approval_that_leaves_a_major_or_unclassified_finding_is_unresolved(project):
    done = project.review(
        ADD, DIVIDE, finding("odd", line=9), flags=["--auto-critical"], script=FIXES
    )
    assert (done.code, done.status, done.states) == (
        1,
        "unresolved",
        ["fixed", "excluded", "excluded"],
    )
    assert "approved" in done.json["reason"] and "Needs a person" in done.finding(3)["reason"]
    assert project.run("fix", 2).status == "triage"
    project.run("skip", 3)
    assert project.run("submit").status == "approved"


def test_the_author_agrees_ignores_or_rebuts(project):
    script = {**FIXES, "judge": decisions("agree", "ignore", "disagree")}
    done = project.review(
        ADD, DIVIDE, {**MEAN, "severity": "major"}, flags=["--auto"], script=script
    )
    assert (done.status, done.states) == ("approved", ["fixed", "skipped", "refuted"])
    assert (
        "I ignore" in done.finding(2)["reason"]
        and "I disagree" in project.calls("rule")[0]["prompt"]
    )


def test_a_finding_that_the_judge_passes_over_is_not_assumed(project):
    done = project.review(
        ADD, DIVIDE, flags=["--auto"], script={**FIXES, "judge": decisions("agree")}
    )
    assert (done.code, done.status, done.states) == (3, "incomplete", ["fixed", "open"])
    project.script(FIXES)
    assert project.run("retry").status == "approved"


def test_only_minor_findings_start_no_fix_and_no_round(project):
    done = project.review(MEAN, flags=["--auto"])
    assert (done.status, [call["task"] for call in project.calls()]) == ("unresolved", ["review"])


def test_a_fix_that_fails_a_check_is_dropped(project):
    project.configure("check = \"! grep -q 'else 0' calc.py\"")
    script = {"fix/#1": {"replace": [["calc.py", "a - b", "(("]]}, "fix/#2": FIX_DIVIDE}
    done = project.review(ADD, DIVIDE, flags=["--auto"], script=script)
    assert (done.status, done.states, project.read()) == ("unresolved", ["open", "open"], CALC)
    assert "syntax" in done.finding(1)["reason"] and "project check" in done.finding(2)["reason"]


def test_a_file_outside_the_scope_needs_the_authors_justification(project):
    outside = {"write": {"other.py": "LIMIT = 2\n"}}
    script = {
        "fix/#1": {**outside, "reply": "Changed other.py."},
        "fix/#2": {**outside, "reply": "OUTSIDE_SCOPE: other.py: the limit is defined there"},
    }
    done = project.review(ADD, DIVIDE, flags=["--auto"], script=script)
    assert done.states == ["open", "fixed"]
    assert "the limit is defined there" in done.json["report"]


def test_lint_needs_no_judge(project):
    project.write({"calc.py": "import os\nx = 1\n"})
    done = project.run("review", "--auto", "--reviewer", "lint")
    assert (done.status, project.read(), project.calls()) == ("approved", "x = 1\n", [])


def test_endless_findings_are_held_and_the_summary_shows_why(project):
    project.script({**rounds_of(3, 3, 3), "fix": APPEND})
    held = project.run("review", "--auto", "--max-rounds", 3)
    assert (held.code, held.status) == (4, "held")
    assert [(r["new"], r["fixed"], r["open"]) for r in held.json["rounds"]] == [(3, 3, 0)] * 3
    assert "calc.py has had findings in 3 of 3 rounds" in held.json["report"]
    assert "cost unknown" in held.json["report"] and held.json["usage"]["cost"] is None
    done = project.run("resume", "--continue")
    assert (done.status, done.states) == ("approved", ["fixed"] * 9)


def test_no_trend_stops_a_review(project):
    project.script({**rounds_of(6, 2, 1), "fix": APPEND})
    done = project.run("review", "--auto")
    assert (done.status, done.json["round"]) == ("approved", 4)


def test_a_time_budget_holds_and_resume_extends_it(project):
    project.script({"review/1": findings(ADD, sleep=0.7), **FIXES})
    held = project.run("review", "--auto", "--max-minutes", 0.01)
    assert (held.code, len(project.calls())) == (4, 1) and "time budget" in held.json["reason"]
    while (done := project.run("resume", "--continue")).status == "held":
        assert len(project.calls()) <= 4
    assert done.status == "approved"


def test_a_cost_budget_counts_reported_cost_or_else_tokens(project):
    for usage in ({"cost_usd": 2}, {"input_tokens": 400_000}):
        project.write({"calc.py": CALC})
        step = findings(ADD)
        step["reply"]["usage"] = usage
        project.script({"review/1": step, **FIXES})
        held = project.run("review", "--auto", "--max-cost", 1)
        assert (held.status, held.states) == ("held", ["open"])
        assert project.run("resume", "--continue").status == "approved"
