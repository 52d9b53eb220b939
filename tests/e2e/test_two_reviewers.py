"""Two reviewers in one list, and agents that reach a usage limit."""

import json

from tests.support.project import (
    ADD,
    CALC,
    DIVIDE,
    FIX_ADD,
    FIX_MEAN,
    USAGE_LIMIT,
    finding,
    findings,
)

EMPTY = finding(line=10, title="mean divides by zero on an empty list of values")
REWORDED = finding(line=10, title="An empty values list makes mean divide by zero")


def both(project, first, second, script=None):
    settings, tasks = project.second_agent("two", second)
    project.configure(settings)
    project.script({"review/1": first, **(script or {})})
    return project.run("review", "--reviewer", "bot,two"), tasks


def number(done, claim):
    return next(f["n"] for f in done.json["findings"] if f["title"] == claim["title"])


def test_one_cause_has_one_fix_and_one_undo_and_stats_know_who_found_what(project):
    second = {"review/1": findings(REWORDED, ADD)}
    done, _ = both(project, findings(EMPTY), second, {"fix": FIX_MEAN})
    one, other, alone = (number(done, each) for each in (EMPTY, REWORDED, ADD))
    assert (
        done.finding(one)["group"] == done.finding(other)["group"] != done.finding(alone)["group"]
    )
    assert sorted(project.run("fix", other).states) == ["fixed", "fixed", "open"]
    (call,) = project.calls("fix")
    assert EMPTY["title"] in call["prompt"] and REWORDED["title"] in call["prompt"]
    rows = project.run("stats").json["reviewers"]
    assert [(r["reviewer"], r["fixed"], r["only"]) for r in rows] == [("bot", 1, 0), ("two", 1, 1)]
    assert (project.run("undo", one).states, project.read()) == (["open"] * 3, CALC)


def test_a_person_splits_and_joins(project):
    both(project, findings(EMPTY), {"review": findings(REWORDED)})
    assert [f["group"] for f in project.run("ungroup", 2).json["findings"]] == [1, 2]
    assert [f["group"] for f in project.run("group", 1, 2).json["findings"]] == [1, 1]
    assert project.run("skip", 1).states == ["skipped", "open"]


def test_approval_needs_both_and_only_the_one_that_failed_is_asked_again(project):
    done, tasks = both(project, findings(verdict="approved"), {"review": [USAGE_LIMIT, {}]})
    assert done.status == "incomplete"
    assert project.run("retry").status == "approved"
    assert (len(project.calls()), tasks()) == (1, ["review"] * 2)


def test_a_rebuttal_goes_to_whoever_raised_it(project):
    _, tasks = both(project, findings(verdict="approved"), {"review": findings(ADD)})
    assert project.run("refute", 1, "--note", "no").states == ["refuted"]
    assert (project.calls("rule"), tasks()) == ([], ["review", "rule"])


def test_an_import_may_name_two_reviewers_for_its_fixes(project):
    settings, tasks = project.second_agent("two", {})
    project.configure(settings)
    project.script({"fix": FIX_ADD})
    text = json.dumps(findings(ADD)["reply"])
    assert project.run("import", "-", "--reviewer", "bot,two", stdin=text).status == "triage"
    project.run("fix", 1)
    assert (project.run("submit").status, tasks()) == ("approved", ["review"])


def test_a_limit_stops_further_calls_and_another_author_takes_over(project):
    settings, tasks = project.second_agent("spare", {"fix/#1": FIX_ADD, "fix/#2": FIX_MEAN})
    project.configure(f"parallel = 1\n{settings}")
    project.review(ADD, EMPTY, script={"fix": USAGE_LIMIT})
    stopped = project.run("fix", 1, 2)
    assert (stopped.status, len(project.calls("fix"))) == ("incomplete", 1)
    assert "It resets at" in stopped.json["reason"]
    assert project.run("retry", "--author", "spare").states == ["fixed"] * 2
    assert (tasks(), len(project.calls("fix"))) == (["fix"] * 2, 1)


def test_findings_before_a_time_out_are_partial_and_are_not_doubled(project, clock):
    (project.base / "said").write_text(f"{json.dumps(ADD)}\n")
    project.script({"review": {"shell": f"cat {project.base}/said; {clock.advancing}; sleep 600"}})
    cut = project.run("review", "--timeout", 1)
    assert (cut.status, cut.finding(1)["partial"]) == ("incomplete", True)
    project.script({"review": findings(ADD, DIVIDE)})
    assert project.run("retry").states == ["open"] * 2
