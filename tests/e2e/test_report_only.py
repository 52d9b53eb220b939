"""sweep and adversarial, which report and fix nothing."""

import re

import pytest

from tests.e2e.workflows import run, tasks, verdict
from tests.support.calls import most_at_once
from tests.support.project import (
    ADD,
    CALC,
    DIVIDE,
    FIX_ADD,
    MEAN,
    finding,
    findings,
    until,
)


def test_sweep_reports_every_class_and_fixes_nothing(project):
    project.configure('[defects]\nwrong-sign = "An operator is the wrong way round."')
    script = {
        "review/wrong-sign": findings({**ADD, "confidence": "confirmed"}),
        "review/half-done": findings({**DIVIDE, "confidence": "plausible"}),
        "verify": verdict("refuted"),
        "fix": FIX_ADD,
    }
    done = run(project, "sweep", script)
    rows = {row["role"]: row["result"] for row in done.json["coverage"]}
    assert (done.status, len(rows), project.read()) == ("unresolved", 15, CALC)
    assert "15 agent calls" in done.err and tasks(project).count("verify") == 1
    assert (rows["wrong-sign"], rows["half-done"], rows["silent-cut"]) == ("found", "none", "none")
    (n,) = [each["n"] for each in done.json["findings"] if each["state"] == "open"]
    project.run("fix", n)
    again = project.run("submit")
    assert (again.status, again.json["workflow"], tasks(project).count("review")) == (
        "approved",
        "sweep",
        16,
    )


def test_a_class_that_could_not_be_swept_makes_it_incomplete(project):
    blind = {
        "reply": {
            "verdict": "approved",
            "findings": [],
            "examined": "",
            "not_examined": "no access",
        }
    }
    done = run(project, "sweep", {"review/half-done": {"exit": 1}, "review/empty-pass": blind})
    unswept = [
        row["role"] for row in done.json["coverage"] if row["result"] == "could not be swept"
    ]
    assert (done.code, unswept) == (3, ["half-done", "empty-pass"])
    project.script({})
    assert (project.run("retry").status, len(project.calls())) == ("approved", 16)


def test_parallel_agents_keep_to_the_limit(project):
    project.configure("parallel = 3")
    run(project, "sweep", {"review": {"until": "go"}}, "--detach")
    until(lambda: len(project.calls()) == 3)
    assert (project.run("wait", "--timeout", 0).code, len(project.calls())) == (6, 3)
    project.release()
    assert (project.run("wait").status, most_at_once(project)) == ("approved", 3)


def test_adversarial_reports_only_what_a_skeptic_confirms(project):
    script = {
        "review/finder-1": findings(ADD, DIVIDE, MEAN),
        "review/finder-2": findings(finding("minor", title="wrong operator"), until="go"),
        "review/standards": findings(finding(title="breaks the arithmetic rule"), until="go"),
        "verify/#2": verdict("refuted"),
        "verify/#3": verdict("uncertain"),
    }
    run(project, "adversarial", script, "--detach", "--purpose", "Add maths")
    until(lambda: len(project.run("show").states) == 3)
    project.release()
    done = project.run("wait")
    assert (done.code, done.states) == (1, ["open", "refuted", "skipped", "skipped"])
    assert tasks(project).count("verify") == 3 and "wrong operator" in done.finding(1)["body"]
    report = done.json["report"]
    assert re.match(
        r"CHANGES_REQUIRED\nbaseline \w{7} · snapshot \w{7}\n"
        r".*finder-1 1.*contract skipped · uncertain: 1",
        report,
    )
    assert ADD["title"] in report and DIVIDE["title"] not in report and MEAN["title"] not in report
    assert all(call["cwd"] != str(project.root) for call in project.calls())
    assert "Add maths" in project.calls()[0]["prompt"]
    until(lambda: not project.scratch_copies())


def test_adversarial_passes_with_only_uncertain_candidates_in_the_configured_language(project):
    project.configure('language = "ja"')
    done = run(
        project, "adversarial", {"review/finder-1": findings(ADD), "verify": verdict("uncertain")}
    )
    assert done.code == 0 and done.json["report"].startswith("PASS\n基準")


def test_adversarial_is_incomplete_when_a_skeptic_fails(project):
    done = run(
        project, "adversarial", {"review/finder-1": findings(MEAN), "verify": {"reply": "hm"}}
    )
    assert done.code == 3 and "PASS" not in done.json["report"]
    project.script({})
    assert (project.run("retry").status, tasks(project).count("review")) == ("unresolved", 3)


@pytest.mark.parametrize("source", ["spec.md", "specs", "login", "#12"])
def test_a_spec_adds_a_contract_reviewer_who_gets_it_whole_with_its_skeptic(project, source):
    text = "add MUST add.\n"
    project.write(
        {
            ".git/info/exclude": ".mjun\n",
            "spec.md": text,
            "specs/a.md": text,
            ".mjun/specs/login/a.md": text,
        }
    )
    project.tool("gh", f'test "$3" = 12 && echo "{text}"')
    run(project, "adversarial", {"review/contract": findings(ADD)}, "--spec", source)
    assert sorted(c["role"] for c in project.calls() if text in c["prompt"]) == [
        "contract",
        "skeptic",
    ]


def test_an_unreadable_spec_is_a_skipped_axis(project):
    done = run(project, "adversarial", {}, "--spec", "nope")
    assert done.code == 0 and "contract axis was skipped: nope is no file" in done.json["report"]


@pytest.mark.parametrize("where", ["calc.py", "{root}/calc.py"])
def test_adversarial_is_stale_if_either_tree_moves(project, where):
    edit = {"shell": f"echo '# x' >> {where.format(root=project.root)}"}
    done = run(project, "adversarial", {"review/finder-1": findings(ADD), "verify": edit})
    assert (done.code, done.status, done.states) == (3, "stale", [])
    assert (
        ADD["title"]
        not in project.text("show").out + project.text("show", "--format", "markdown").out
    )
    assert project.run("fix", 1).code == 1
    until(lambda: not project.scratch_copies())


def test_a_crash_leaves_no_frozen_checkout_after_the_next_start(project):
    run(project, "adversarial", {"review": {"until": "go"}}, "--detach")
    until(lambda: len(project.calls()) == 3)
    (foreign := project.home / ".cache/reviewtui/not-ours/keep").mkdir(parents=True)
    project.close()
    project.release()
    assert project.run("wait").status == "approved"
    until(lambda: project.scratch_copies() == [foreign])
