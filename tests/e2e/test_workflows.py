"""loop, converge, and a repository's own workflow."""

import re

import pytest

from tests.e2e.workflows import APPEND, FIXES, new_each_round, run, tasks
from tests.support.project import (
    ADD,
    CALC,
    DIVIDE,
    FIX_ADD,
    FIX_MEAN,
    MEAN,
    finding,
    findings,
)


def test_loop_has_rulings_in_one_call_before_any_fix(project):
    words = ("agree", "compromise", "agree", "disagree", "disagree", "ignore")
    rulings = {2: "compromise", 4: "withdraw", 5: "restate"}
    more = [
        finding("minor", line=line, title=f"topic {'xyz'[i]}") for i, line in enumerate((1, 5, 9))
    ]
    script = {
        **FIXES,
        "review/1": findings(ADD, DIVIDE, MEAN, *more),
        "judge": {
            "reply": {
                "decisions": [
                    {"n": n, "decision": w, "reason": "so"} for n, w in enumerate(words, 1)
                ]
            }
        },
        "rule": {
            "reply": {
                "rulings": [
                    {"n": n, "ruling": w, "reason": "so", "suggestion": "guard it"}
                    for n, w in rulings.items()
                ]
            }
        },
    }
    done = run(project, "loop", script)
    assert done.states == ["fixed", "fixed", "fixed", "refuted", "open", "skipped"]
    assert tasks(project) == ["review", "judge", "rule", "fix", "fix", "fix", "review"]
    assert "Suggestion: guard it" in project.calls("fix")[1]["prompt"]
    second = project.calls("review")[1]["prompt"]
    assert (
        "afresh" in second
        and "Finding 5" in second
        and "Finding 1 " not in second
        and "+10 -0" in second
    )
    raw = project.text("show", "--raw").out
    assert all(f"Round 1: {part}" in raw for part in ("diff", "review", "judge", "rule"))


def test_loop_makes_no_ruling_call_when_all_agree_and_holds_at_three_rounds(project):
    done = run(project, "loop", {**new_each_round(), "fix": APPEND})
    assert (done.status, done.json["round"]) == ("held", 3) and "rule" not in tasks(project)


def test_loop_ends_on_a_round_of_minor_findings_or_one_that_fixed_nothing(project):
    assert run(project, "loop", {"review": findings(MEAN)}).states == ["excluded"]
    assert tasks(project) == ["review"]
    done = run(project, "loop", {"review": findings(ADD)})
    assert (done.status, done.json["round"]) == ("unresolved", 1)


def test_loop_holds_when_the_scope_drifts_but_not_for_a_kept_fix(project):
    fix = {
        **FIX_ADD,
        "write": {"tests/test_add.py": "assert True\n"},
        "shell": f"touch {project.root}/stray.py",
    }
    held = run(project, "loop", {"review/1": findings(ADD), "fix": fix})
    assert (
        held.status == "held"
        and "stray.py" in held.json["reason"]
        and "test_add" not in held.json["reason"]
    )
    assert project.run("resume", "--continue").status == "approved"


def test_converge_joins_two_reviewers_and_fixes_without_a_judge(project):
    same_line = finding("major", title="belongs in the maths module")
    script = {
        "review/code/1": findings(ADD, MEAN, until="design"),
        "review/design/1": findings(ADD, same_line, shell=f"touch {project.agent}/design"),
        "fix": [FIX_ADD, APPEND],
    }
    done = run(project, "converge", script)
    assert (done.code, done.status, sorted(done.states)) == (
        0,
        "converged",
        ["excluded", "fixed", "fixed"],
    )
    assert sorted(done.finding(1)["raised_by"]) == ["code", "design"] and "judge" not in tasks(
        project
    )
    report = done.json["report"]
    assert (
        report.startswith("self_review: complete")
        and "unchecked" in report
        and MEAN["body"] in report
    )
    assert "confirmation round" in project.calls("review")[-1]["prompt"]


def test_converge_tries_a_failed_reviewer_once_more_and_retry_repeats_only_it(project):
    done = run(project, "converge", {"review/code": findings(MEAN), "review/design": {"exit": 1}})
    assert (done.code, done.states) == (3, ["open"])
    assert re.match(
        r"self_review: incomplete \(No review from design \(bot\) in round 1", done.json["report"]
    )
    project.script({})
    assert project.run("retry").status == "converged"
    assert sorted(call["role"] for call in project.calls()) == [
        "code",
        "design",
        "design",
        "design",
    ]


@pytest.mark.parametrize("check", ["false", "no-such-tool", "! grep -q 'a + b' calc.py"])
def test_converge_stops_when_the_check_fails_for_any_cause(project, check):
    project.configure(f'check = "{check}"')
    done = run(project, "converge", {"review/code/1": findings(ADD), **FIXES})
    assert (done.status, done.json["round"]) == ("unresolved", 1)
    assert done.states != ["fixed"] and "need a person" in done.json["reason"]


def test_converge_ends_after_three_repairs_with_the_major_finding_listed(project):
    project.configure('check = "true"')
    done = run(project, "converge", {**new_each_round("code/"), "fix": APPEND})
    assert (done.status, done.json["round"], done.states) == (
        "unresolved",
        4,
        [*["fixed"] * 3, "open"],
    )
    assert "cookie" in done.json["report"] and "unchecked:" not in done.json["report"]


@pytest.mark.parametrize("workflow", ["loop", "converge", "sweep", "adversarial"])
def test_interactive_lets_a_person_decide_in_any_workflow(project, workflow):
    project.script({"review/1": findings(ADD), **FIXES})
    done = project.run("review", "--workflow", workflow, "--interactive")
    assert (done.status, done.finding(1)["state"], project.read()) == ("triage", "open", CALC)
    project.run("fix", 1)
    assert project.run("submit").code == 0


def test_a_repository_defines_its_own_workflow_and_prompts(project):
    project.write(
        {
            ".reviewtui.toml": '[workflows.strict]\nextends = "converge"\n'
            'threshold = "minor"\nskeptic = "all"\nreviewers = [{role = "code"}, '
            '{role = "security", prompt = "security", agent = "bot"}]\n',
            ".reviewtui/prompts/security.md": "Think like an attacker.",
        }
    )
    done = run(project, "strict", {"review/security/1": findings(MEAN), "fix": FIX_MEAN})
    assert (done.status, done.states, tasks(project).count("verify")) == ("converged", ["fixed"], 1)
    assert {c["role"] for c in project.calls() if "like an attacker" in c["prompt"]} == {"security"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("rounds = 2", "`extends` must name"),
        ('extends = "adversarial"\nskeptic = "none"', 'skeptic must be "all"'),
        ('extends = "sweep"\nrounds = 3', "rounds must be 1"),
        ('extends = "loop"\nreviewers = []', "no reviewers"),
        ('extends = "loop"\nreviewers = [{role = "a"}, {role = "a"}]', "same role"),
        ('extends = "converge"\ngate = "critical"', "cannot have a gate"),
        ('extends = "converge"\nreviewers = [{role = "a", agent = "codex-live"}]', "fresh context"),
        ('extends = "loop"\nreviewers = [{role = "a", prompt = "nope"}]', "no prompt"),
    ],
)
def test_a_contradictory_workflow_is_refused_before_any_call(project, table, cause):
    project.configure(f"[workflows.mine]\n{table}")
    done = project.run("review", "--workflow", "mine")
    assert (done.code, project.calls()) == (2, []) and cause in done.status["message"]
