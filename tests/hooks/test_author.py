"""A live author: its fixes, and what it is told."""

import pytest

from tests.hooks.sessions import ask_for_review, header_of, rows
from tests.support.project import ADD, CALC, DIVIDE, finding, findings, until

FIXED = CALC.replace("a - b", "a + b")


@pytest.fixture(autouse=True)
def bot_reviews(project):
    project.configure('reviewer = "bot"', agents=False)


def told_to_fix(project, author):
    project.script({"review/1": findings(ADD, DIVIDE)})
    ask_for_review(project, env=author.shell)
    assert project.run("wait").json["author"] == f"{author.client}-live"
    project.run("fix", 1, "--detach")
    message = author.receive()
    assert "add subtracts" in message and "About: divide fails" not in message
    return message


def test_its_fix_is_measured_and_undone_around_later_edits(project, session):
    before = project.git_state()
    told_to_fix(project, session)
    project.write({"calc.py": FIXED})
    session.stop("It adds now. I also rewrote other.py.")
    done = project.run("wait").finding(1)
    assert (done["state"], done["fix"]["files"]) == ("fixed", ["calc.py"])
    assert ("syntax", "passed") in [(c["name"], c["result"]) for c in done["fix"]["checks"]]
    project.write({"calc.py": f"{FIXED}# mine\n"})
    assert project.run("undo", 1).code == 0
    assert (project.read(), project.git_state()) == (f"{CALC}# mine\n", before)


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ({"calc.py": CALC.replace("a - b", "a +")}, "syntax"),
        ({"calc.py": FIXED, "other.py": "LIMIT = 2\n"}, "other.py"),
        ({"calc.py": CALC.replace("a - b", "a * b")}, "check"),
    ],
)
def test_a_bad_fix_stays_in_the_tree_flagged_until_it_is_undone(project, claude, edits, cause):
    project.configure("reviewer = 'bot'\ncheck = '! grep -F \"a * b\" calc.py'", agents=False)
    told_to_fix(project, claude)
    project.write(edits)
    claude.stop("Fixed, and all tests pass.")
    flagged = project.run("wait").finding(1)
    assert flagged["state"] == "flagged" and cause in flagged["reason"]
    assert project.read() == edits["calc.py"]
    assert project.run("undo", 1).code == 0
    assert (project.read(), project.read("other.py")) == (CALC, "LIMIT = 1\n")


def test_a_claim_with_no_change_is_no_fix_and_an_interrupted_one_is_flagged(project, codex):
    told_to_fix(project, codex)
    codex.stop("Fixed.")
    assert project.run("wait").states[0] == "open"
    project.run("fix", 1, "--detach")
    codex.receive()
    project.write({"calc.py": FIXED})
    codex.escape()
    assert project.run("wait").states[0] == "flagged" and project.read() == FIXED


def test_an_author_that_waits_is_handed_its_work_and_learns_the_outcome(project, session):
    project.script({"review/1": findings(ADD)})
    session.prompt("Get this reviewed.")
    started = project.run("review", "--auto", env=session.shell)
    assert started.code == 6 and "End your turn now" in started.err
    waited = project.run("wait", env=session.shell)  # this would keep its own Stop from firing
    assert waited.code == 6 and "End your turn now" in waited.err
    judge = session.stop("Requested.")
    fix = session.answer(f'{header_of(judge)}\n{{"decisions": [{{"n": 1, "decision": "agree"}}]}}')
    assert "Fix the finding" in fix
    project.write({"calc.py": FIXED})
    outcome = session.answer("It adds now.")
    assert "round=2" in header_of(outcome) and "Approved." in outcome
    assert session.stop("It was approved.") is None and session.chat() is None


def test_an_outcome_that_is_no_longer_true_is_not_delivered(project, claude):
    project.script({"review/1": findings(ADD)})
    ask_for_review(project, "--max-rounds", 1, env=claude.shell)
    project.run("wait")
    project.run("skip", 1)
    project.write({"calc.py": FIXED})
    assert project.run("submit").status == "held"
    until(lambda: rows(project, "SELECT 1 FROM mail"))
    assert project.run("resume", "--continue").status == "approved"
    until(lambda: not project.workers())
    assert "Approved." in claude.receive() and claude.stop("Approved.") is None


def test_claude_is_never_given_the_continuation_that_it_would_drop(project, claude):
    many = [finding(line=n, title=f"fault {word}") for n, word in enumerate("abcdefghi", 1)]
    project.script({"review/1": findings(*many)})
    ask_for_review(project, env=claude.shell)
    project.run("wait")
    claude.prompt()
    project.run("refute", *range(1, 10), "--detach")
    streaks, said = [0], "ok"
    while sum(streaks) < 9:
        until(lambda: rows(project, "SELECT 1 FROM mail WHERE state = 'queued'"))
        if message := claude.stop(said):
            streaks[-1] += 1
            said = f"{header_of(message)}\nAnswer {sum(streaks)}"
        else:
            streaks, said = [*streaks, 0], "ok"
            claude.wake()
    assert streaks == [7, 2]
