"""Which session gets a message, and what counts as its reply."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from reviewtui.core.agents.base import Answer
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.live import delivery
from reviewtui.core.prompts import live_messages
from reviewtui.core.review.model.agent_names import named
from reviewtui.core.store import mailbox
from tests.hooks.sessions import APPROVED, ONE_FINDING, ask_for_review, header_of, progress, rows
from tests.support.project import CALC, finding, findings, until


def test_a_request_wakes_its_session_and_the_reply_needs_no_header(project, session):
    review = ask_for_review(project, "design", "--reviewer", f"{session.client}-live")
    until(lambda: "queued: wake-up sent" in progress(project))
    message = session.receive()
    assert header_of(message) == f"[msg-review] design review_id={review} round=1"
    assert "in_reply_to" not in message and "calc.py" in message
    until(lambda: "working" in progress(project))
    assert session.stop(ONE_FINDING) is None
    done = project.run("wait")
    assert (done.status, done.finding(1)["title"]) == ("triage", "add subtracts")
    project.run("refute", 1, "--note", "It is meant to.", "--detach")
    rebuttal = session.receive()
    assert rebuttal.split("\n")[1].startswith("in_reply_to=") and "It is meant to." in rebuttal
    session.stop(f'**{header_of(rebuttal)}**\n{{"rulings": [{{"n": 1, "ruling": "withdraw"}}]}}')
    assert project.run("wait").states == ["refuted"]


def test_a_second_session_and_one_with_no_id_get_nothing(project, open_session):
    other, bound = open_session("codex"), open_session("codex")
    started = project.run("review", "--reviewer", "codex-live", "--detach")
    assert "2 codex sessions are open" in started.err and other.name in started.err
    bound.wake()
    for said in ("ok", ONE_FINDING):  # before the message is delivered, and after
        assert other.chat(APPROVED) is None
        for missing in (None, ""):
            event = {**bound.stop_event(APPROVED), "session_id": missing}
            assert bound.run(event) == (0, "", "")
        assert project.run("show").status == "reviewing"
        bound.stop(said)
    assert project.run("wait").status == "triage" and not other.take_wake()
    ask_for_review(project, "--reviewer", other.name[:20])
    assert "[msg-review]" in other.receive()


def test_ordinary_chat_is_no_reply(project, codex):
    codex.prompt("What does a review end with?")
    ask_for_review(project, "--reviewer", "codex-live")
    until(lambda: "behind its running turn" in progress(project))
    assert not codex.take_wake()
    first = codex.stop(APPROVED)  # said before it had seen the request
    codex.prompt("Never mind that. What is the format?")
    until(lambda: "picked up" in progress(project))
    assert codex.stop(f"It is:\n```\n{APPROVED}\n```") == first
    assert codex.stop(f"[msg-review] code review_id=another round=1\n{APPROVED}") == first
    codex.stop(ONE_FINDING)
    assert project.run("wait").states == ["open"]
    assert project.text("show", "--raw").out.count(": reply") == 1


def test_a_session_that_lost_its_context_is_sent_the_message_again(project, claude):
    ask_for_review(project, "--reviewer", "claude-live")
    first = claude.receive()
    claude.hook("SessionStart", source="compact")
    assert claude.stop("I ran reviewtui show.") == first


def test_a_hook_killed_between_claim_and_print_delivers_again_and_acts_once(project, codex):
    ask_for_review(project, "--reviewer", "codex-live")
    codex.wake()
    reader, full = os.pipe()
    os.set_blocking(full, False)
    with suppress(BlockingIOError):
        while True:
            os.write(full, b".")
    os.set_blocking(full, True)
    with codex.launch(stdout=full) as hook:  # it will block on printing
        hook.stdin.write(json.dumps(codex.stop_event("ok")).encode())
        hook.stdin.close()
        until(lambda: rows(project, "SELECT state FROM mail") == [("claimed",)])
        hook.kill()
    os.close(reader)
    os.close(full)
    codex.end_turn()
    assert "[msg-review]" in codex.receive()
    codex.stop(ONE_FINDING)
    assert codex.chat(ONE_FINDING) is None
    assert project.run("wait").states == ["open"]
    assert project.text("show", "--raw").out.count(": reply") == 1


def test_a_reply_whose_hook_never_ran_is_asked_for_again(project, session):
    ask_for_review(project, "--reviewer", session.name)
    first = session.receive()
    session.end_turn()
    assert session.receive() == first
    session.stop(APPROVED)
    assert project.run("wait").status == "approved"


def test_a_missing_verdict_is_asked_for_once_more(project, codex):
    ask_for_review(project, "--reviewer", "codex-live", "--auto")
    codex.receive()
    again = codex.answer("1. [critical] `calc.py:2` add subtracts")
    assert "could not be read" in again and "REVIEW_RESULT: findings" in again
    assert codex.stop("Looks fine to me!") is None
    done = project.run("wait")
    assert (done.code, done.status, done.states) == (3, "incomplete", [])
    assert "Looks fine to me!" in done.json["reason"]
    assert codex.chat() is None and not project.calls()


def test_a_reply_in_the_waits_last_moment_is_seen(project, codex, monkeypatch):
    checkout = Checkout.open(str(project.root))
    with checkout.ledger.transaction() as db:
        mail = mailbox.post(db, "review", "key", codex.id, "", "Review it.", live_messages.VERDICT)
    readings = []

    def clock():
        readings.append(len(readings) * 100)
        if len(readings) == 2:  # the reply lands just as the deadline is found to have passed
            with checkout.ledger.transaction() as db:
                mailbox.mark(db, mail, "answered", APPROVED)
        return readings[-1]

    monkeypatch.setattr(delivery, "time", SimpleNamespace(monotonic=clock))
    review = SimpleNamespace(settings=SimpleNamespace(timeout=1))
    job = SimpleNamespace(checkout=checkout, ledger=checkout.ledger, review=review)
    assert delivery.wait(job, named(codex.name), "reviewer", mail, "key", None) == Answer(APPROVED)


def test_a_late_reply_is_taken_in(project, codex, late):
    review = ask_for_review(project, "--reviewer", "codex-live", "--timeout", 1)
    until(lambda: project.run("wait").status == "incomplete" and not project.workers())
    reason = project.run("show").json["reason"]
    assert all(word in reason for word in ("code", "--diff", review[:8], "No reply within"))
    assert "wake-up" not in reason
    codex.receive()
    codex.stop(ONE_FINDING)
    until(lambda: rows(project, "SELECT status FROM reviews") == [("triage",)], "the hook's worker")


def test_after_a_retry_on_changed_code_the_old_approval_does_not_count(project, codex, late, clock):
    ask_for_review(project, "--reviewer", "codex-live", "--timeout", 1)
    first = codex.receive()
    assert project.run("wait").status == "incomplete"
    project.write({"calc.py": f"{CALC}\nimport os\n"})
    project.run("retry", "--detach")
    until(lambda: "behind" in progress(project))
    clock.advance()
    assert project.run("wait").status == "incomplete"
    second = codex.stop(APPROVED)
    assert second and second != first and project.run("wait").status == "incomplete"


def test_mail_that_nobody_waits_for_holds_up_no_later_mail(project, open_session, late):
    gone, codex = open_session("codex"), open_session("codex")
    ask_for_review(project, "--reviewer", gone.name, "--timeout", 1)
    until(lambda: not project.workers())
    old = ask_for_review(project, "--reviewer", codex.name, "--timeout", 1)
    until(lambda: not project.workers())
    gone.close()
    assert codex.take_wake()  # and it goes unheard
    new = ask_for_review(project, "--reviewer", "codex-live")
    assert old in codex.receive()
    assert new in codex.answer(ONE_FINDING)
    codex.stop(APPROVED)
    assert project.run("wait", new).status == "approved"
    until(lambda: project.run("show", old).status == "triage")


def test_a_held_request_holds_up_no_later_mail(project, codex):
    held = ask_for_review(project, "--reviewer", "codex-live", "--max-rounds", 1)
    codex.receive()
    codex.stop(ONE_FINDING)
    project.run("wait")
    project.write({"calc.py": CALC.replace("a - b", "a + b")})
    assert project.run("submit").status == "held"
    assert ask_for_review(project, "--reviewer", "codex-live") in codex.receive()
    assert codex.stop(APPROVED) is None
    project.run("resume", held, "--rounds", 1, "--detach")
    assert f"review_id={held} round=2" in codex.receive()


def test_the_same_words_can_answer_two_messages_in_one_turn(project, codex):
    codex.prompt()
    reviews = [ask_for_review(project, "--reviewer", "codex-live") for _ in range(2)]
    until(lambda: len(rows(project, "SELECT 1 FROM mail")) == 2)
    seen = [codex.stop("Done.")]
    while seen[-1]:
        seen.append(codex.stop(APPROVED))
    assert len(seen) <= 4
    assert [project.run("wait", each).status for each in reviews] == ["approved"] * 2


def test_a_hook_installed_twice_gives_no_reply_to_the_wrong_message(project, codex):
    codex.prompt()
    reviews = [ask_for_review(project, "--reviewer", "codex-live") for _ in range(2)]
    until(lambda: len(rows(project, "SELECT 1 FROM mail")) == 2)
    first = codex.stop("Done.")
    reviews.sort(key=lambda each: each not in first)
    for said in (APPROVED, ONE_FINDING):
        event = codex.stop_event(said)
        assert [codex.run(event)[0] for _ in range(2)] == [0, 0]
    assert [project.run("wait", each).status for each in reviews] == ["approved", "triage"]


def test_claude_may_read_the_files_of_its_own_messages_and_no_others(project, claude, open_session):
    ask_for_review(project, "--reviewer", claude.name)
    claude.receive()
    path = Path(re.search(r"do what it says: (.+)", claude.delivered)[1])
    (link := path.with_name("link")).symlink_to(project.home / ".gitconfig")

    def allowed(session, path, tool="Read"):
        said = session.hook("PreToolUse", tool_name=tool, tool_input={"file_path": str(path)})
        return said.get("hookSpecificOutput", {}).get("permissionDecision") == "allow"

    assert allowed(claude, path) and allowed(claude, next(path.parent.glob("*/*.diff")))
    assert not allowed(claude, path, "Write") and not allowed(open_session("claude"), path)
    for other in (link, path.parent / "../../ledger.db", path.parent / "../another/x.md", ""):
        assert not allowed(claude, other)


def test_the_session_that_asked_is_told_the_end_in_one_short_message(project, claude):
    many = [finding(line=n % 10 + 1, title=f"fault number {n} " * 3) for n in range(40)]
    project.script({"review": findings(*many)})
    ask_for_review(project, "--workflow", "sweep", env=claude.shell)
    whole = claude.receive()
    assert "is unresolved in round 1/1" in claude.delivered and "fault number" in whole
    assert "fault number" not in claude.delivered and claude.stop("It is unresolved.") is None


def test_long_messages_and_those_that_codex_would_alter_go_by_file(project, claude, codex):
    for session, purpose in ((claude, "長" * 9000), (codex, "a < b && c")):
        ask_for_review(project, "--reviewer", session.name, "--purpose", purpose)
        assert purpose in session.receive()
        assert len(session.delivered.encode()) < 1000 and "[msg-review]" in session.delivered


def test_a_session_that_never_answers_is_let_go(project, codex):
    ask_for_review(project, "--reviewer", "codex-live")
    codex.receive()
    stray = "[msg-review] code review_id=another round=1"
    repeats = next(n for n in range(30) if codex.stop(stray) is None)
    done = project.run("wait")
    assert repeats < 10 and done.status == "incomplete" and "never answered" in done.json["reason"]
