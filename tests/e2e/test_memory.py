"""Nobody rules on the same finding twice, and no old ruling hides a new bug."""

import json

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, MEAN, finding

NOTE = "callers never pass zero"


def imported(project, *items):
    return project.run("import", "-", stdin=json.dumps({"findings": items}))


def test_a_refutation_is_enforced_told_to_the_reviewer_and_shown(project):
    first = project.review(DIVIDE).json["id"]
    assert project.run("refute", 1, "--note", NOTE).states == ["refuted"]
    done = project.review(ADD, DIVIDE)
    assert done.states == ["open", "refuted"]
    assert f"Remembered from review {first[:8]}" in done.finding(2)["reason"]
    told = [DIVIDE["title"] in call["prompt"] for call in project.calls("review")]
    assert told == [False, True]
    assert "Remembered from review" in project.text("show").out


def test_a_skip_carries_over_only_with_a_note(project):
    imported(project, DIVIDE, MEAN)
    project.run("skip", 1, "--note", NOTE)
    project.run("skip", 2)
    done = imported(project, DIVIDE, MEAN)
    assert done.states == ["skipped", "open"] and NOTE in done.finding(1)["reason"]


def test_a_decision_follows_moved_lines_and_new_words_but_covers_no_other_claim(project):
    imported(project, finding(line=6, title="Division by zero in divide when b is 0"))
    project.run("refute", 1, "--note", NOTE)
    project.write({"calc.py": f"import math\n\n\n{CALC}"})
    reworded = finding(line=9, title="divide raises ZeroDivisionError if b is 0")
    other = finding(line=9, title="divide returns a float where callers index with it")
    elsewhere = finding(line=13, title="Division by zero in mean when values is empty")
    assert imported(project, other, elsewhere, reworded).states == ["open", "open", "refuted"]


def test_a_decision_lapses_when_its_code_changes(project):
    imported(project, DIVIDE)
    project.run("refute", 1, "--note", NOTE)
    project.write({"calc.py": CALC.replace("a / b", "a / (b - 1)")})
    assert project.review(DIVIDE).states == ["open"]
    assert NOTE not in project.calls("review")[0]["prompt"]


def test_undoing_a_remembered_decision_forgets_it(project):
    imported(project, DIVIDE)
    project.run("skip", 1, "--note", NOTE)
    assert imported(project, DIVIDE).states == ["skipped"]
    assert project.run("undo", 1).states == ["open"]
    assert imported(project, DIVIDE).states == ["open"]


def test_undoing_the_first_decision_forgets_it_too(project):
    imported(project, DIVIDE)
    project.run("refute", 1, "--note", NOTE)
    project.run("undo", 1)
    assert imported(project, DIVIDE).states == ["open"]


def test_stats_count_each_reviewers_findings_once(project):
    project.review(ADD, DIVIDE, MEAN, script={"fix": FIX_ADD})
    project.run("fix", 1)
    project.run("refute", 2, "--note", NOTE)
    project.run("skip", 3)
    assert imported(project, MEAN).states == ["open"]
    columns = ("reviewer", "reviews", "rounds", "findings", "fixed", "skipped", "refuted", "open")
    rows = project.run("stats").json["reviewers"]
    assert [tuple(row[name] for name in columns) for row in rows] == [
        ("bot", 1, 1, 3, 1, 1, 1, 0),
        ("import", 1, 1, 1, 0, 0, 0, 1),
    ]
    head, bot, _ = (line.split() for line in project.text("stats").out.splitlines())
    shown = dict(zip(head, bot, strict=True))
    assert (shown["REFUTED"], shown["COST"]) == ("1", "unknown")


def test_a_decision_is_about_the_code_as_it_was_when_it_was_made(project):
    imported(project, DIVIDE)
    edited = "import math\n" + CALC.replace("divide(a, b)", "divide(a, b=1)")
    project.write({"calc.py": edited})
    project.run("skip", 1, "--note", NOTE)
    assert imported(project, {**DIVIDE, "line": 7}).states == ["skipped"]
    project.write({"calc.py": CALC})
    assert imported(project, DIVIDE).states == ["open"]


def test_what_is_put_off_comes_back_unasked_until_it_is_settled_or_its_code_is_gone(project):
    project.review(ADD, DIVIDE)
    assert project.run("skip", 1, 2, "--later", "--note", NOTE).finding(1)["deferred"]
    project.commit({"calc.py": "import math\n" + CALC.replace("a / b", "a // b")})
    project.write({"other.py": "LIMIT = 2\n"})
    project.script({"fix": FIX_ADD})
    for _ in range(2):  # a review that leaves it open does not use it up
        back = project.run("review")
        assert (back.status, back.states, back.finding(1)["line"]) == ("triage", ["open"], 3)
    assert NOTE in back.finding(1)["reason"] and NOTE not in project.calls()[-1]["prompt"]

    def listed():
        return [each["title"] for each in project.run("decisions").json["decisions"]]

    assert project.run("fix", 1).states == ["fixed"] and listed() == [DIVIDE["title"]]
    assert project.run("undo", 1).states == ["open"] and len(listed()) == 2


def test_a_forgotten_decision_stays_forgotten_as_its_review_goes_on(project):
    imported(project, DIVIDE)
    project.run("skip", 1, "--note", NOTE)
    (entry,) = project.run("decisions").json["decisions"]
    assert (entry["file"], entry["state"], entry["note"]) == ("calc.py", "skipped", NOTE)
    assert project.run("decisions", "--forget", entry["id"][:3]).code == 2
    assert project.run("decisions", "--forget", entry["id"][:4]).json["decisions"] == []
    project.run("cancel")
    assert imported(project, DIVIDE).states == ["open"]
