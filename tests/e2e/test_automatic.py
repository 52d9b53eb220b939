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


def test_a_cost_budget_counts_reported_cost_or_else_tokens(project):
    for usage in ({"cost_usd": 2}, {"input_tokens": 400_000}):
        project.write({"calc.py": CALC})
        step = findings(ADD)
        step["reply"]["usage"] = usage
        project.script({"review/1": step, **FIXES})
        held = project.run("review", "--auto", "--max-cost", 1)
        assert (held.status, held.states) == ("held", ["open"])
        assert project.run("resume", "--continue").status == "approved"
