"""What reaches the agents from the repository, from earlier reviews and from the person."""

import re
from pathlib import Path

from tests.support.project import ADD, findings, until

LONG = "".join(f"value_{n} = {n}\n" for n in range(1000))


def last_review(project, *flags, reply=None):
    """The first part and the whole diff, read while the reviewer still has them."""
    count = len(project.calls())
    project.script({"review": {**(reply or {}), "until": f"go{count}"}})
    project.run("review", *flags, "--detach")
    prompt = until(lambda: project.calls()[count:])[0]["prompt"]
    first, _, whole = prompt.partition("Read the whole diff")
    read = [
        "".join(Path(path).read_text() for path in re.findall(r"(?m)^/.*\.diff$", each))
        for each in (first, whole)
    ]
    project.release(f"go{count}")
    return project.run("wait"), *read


def on_a_branch(project, files):
    project.commit()
    project.git("checkout", "-qb", "feature")
    project.write(files)


def test_a_branch_that_was_approved_begins_with_what_is_new_and_is_still_sent_whole(project):
    on_a_branch(project, {"a.py": LONG, "b.py": LONG, "gone.py": "x = 1\n"})
    assert project.run("review").status == "approved"
    (project.root / "gone.py").unlink()
    project.commit({"a.py": LONG + "added = 1\n"})
    result, first, whole = last_review(project, "--branch", reply=findings(ADD))
    assert "+added = 1" in first and "gone.py" in first and "b.py" not in first
    assert len(first) <= len(whole) / 10
    assert whole.count("\n+value_") == 2000 and result.status == "triage"


def test_commits_that_the_approval_never_saw_are_not_passed_off_as_approved(project):
    on_a_branch(project, {})
    project.commit({"a.py": "unseen = 1\n", "c.py": "unseen = 2\n"})
    project.write({"a.py": "unseen = 1\nseen = 1\n", "b.py": LONG})
    assert project.run("review").status == "approved"
    _, first, _ = last_review(project, "--branch")
    assert "+unseen = 1" in first and "+unseen = 2" in first and "b.py" not in first


def test_a_file_that_was_renamed_since_the_approval_is_new(project):
    project.write({"a.py": LONG})
    on_a_branch(project, {"a.py": LONG + "first = 1\n", "b.py": "b = 1\n"})
    assert project.run("review").status == "approved"
    project.git("mv", "a.py", "moved.py")
    project.write({"moved.py": LONG + "first = 1\nsecond = 2\n"})
    _, first, _ = last_review(project)
    assert "+second = 2" in first and "b.py" not in first


def test_rules_under_claude_reach_the_reviewer_in_the_bases_version(project):
    rules = {"REVIEW.md": "a\n", ".claude/CLAUDE.md": "b\n", ".claude/rules/money.md": "Cents.\n"}
    project.write(rules)
    on_a_branch(project, {})
    project.commit({".claude/rules/money.md": "---\npaths: [none]\n---\n", "a.py": "x = 1\n"})
    project.script({"review": {"shell": f"cat .claude/rules/money.md > {project.signals}/rule"}})
    project.run("review", "--branch")
    listed = re.search(r"(?s)\(paths\) =====\n(.*?)\n=====", project.calls()[0]["prompt"])[1]
    assert all(name in listed for name in rules)
    assert (project.signals / "rule").read_text() == "Cents.\n"


def test_ask_prints_the_answer_and_a_note_brings_another_round(project):
    project.review(ADD, script={"ask": {"reply": "Try add(1, 2)."}})
    asked = project.text("ask", 1, "--note", "Which input?")
    assert asked.code == 0 and "Try add(1, 2)." in asked.out
    empty = project.text("ask", 1)
    assert empty.code == 1 and "Try add" not in empty.out
    after = project.run("submit", "--note", "Look at mean.")
    assert after.finding(1)["asked"] == [{"question": "Which input?", "answer": "Try add(1, 2)."}]
    assert "Look at mean." in project.calls("review")[1]["prompt"]
