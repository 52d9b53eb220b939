"""What becomes of a review when its session fails, is interrupted, is cleared or ends."""

import pytest

from tests.hooks.sessions import APPROVED, ONE_FINDING, ask_for_review, header_of, progress, rows
from tests.support.project import until

LIMIT = "You’ve hit your usage limit. Try again at 11:03 AM."


@pytest.mark.parametrize("delivered", [False, True])
def test_a_usage_limit_spends_no_round_and_lets_the_author_stop(
    project, open_session, session, delivered
):
    author = open_session("claude")
    ask_for_review(project, "--reviewer", session.name, "--author", author.name, env=author.shell)
    session.receive() if delivered else session.wake()
    session.fail(LIMIT)
    done = project.run("wait")
    assert (done.status, done.json["round"]) == ("incomplete", 1) and LIMIT in done.json["reason"]
    assert [author.stop("I am done.") for _ in range(10)] == [None] * 10
    project.run("retry", "--detach")
    assert "round=1" in session.receive()


def test_escape_ends_the_call_and_retry_sends_it_again(project, session):
    ask_for_review(project, "--reviewer", session.name)
    session.receive()
    session.escape()
    done = project.run("wait")
    assert done.status == "incomplete" and "interrupted. Retry" in done.json["reason"]
    assert session.chat(APPROVED) is None
    project.run("retry", "--detach")
    assert "round=1" in session.receive()


def test_a_codex_paused_by_escape_says_what_to_do(project, codex):
    codex.prompt()
    codex.escape()
    ask_for_review(project, "--reviewer", "codex-live")
    until(lambda: "Esc has paused its queue. Send any prompt" in progress(project))
    assert "not picked up; wake-up skipped" in progress(project) and not codex.take_wake()
    assert "[msg-review]" in codex.chat()


def test_a_claude_that_only_looks_busy_after_escape_is_woken(project, claude):
    claude.prompt()
    claude.escape()
    ask_for_review(project, "--reviewer", "claude-live")
    assert "[msg-review]" in claude.receive()


def clear(claude):
    claude.hook("SessionEnd", reason="clear")
    claude.begin("clear")


def test_mail_follows_claude_through_clear_and_a_restart(project, claude, open_session):
    ask_for_review(project, "--reviewer", "claude-live")
    first = claude.receive()
    clear(claude)
    (bell,) = claude.started["hookSpecificOutput"]["watchPaths"]
    assert bell.endswith(claude.id) and claude.receive() == first
    claude.stop(ONE_FINDING)
    assert project.run("wait").status == "triage"
    claude.hook("SessionEnd", reason="prompt_input_exit")
    resumed = open_session("claude")
    resumed.id = claude.id
    resumed.hook("SessionStart", source="resume")
    clear(resumed)
    project.run("refute", 1, "--note", "It is meant to.", "--detach")
    assert "It is meant to." in resumed.receive()


def test_after_new_a_review_stays_with_its_thread_and_the_next_takes_the_new_one(project, codex):
    old_review = ask_for_review(project, "--reviewer", "codex-live")
    codex.wake()
    old_thread = codex.id
    codex.begin("startup")
    assert codex.chat() is None
    assert ask_for_review(project, "--reviewer", "codex-live") in codex.receive()
    codex.id, codex.continued = old_thread, False
    assert old_review in codex.stop("ok")


@pytest.mark.parametrize("how", ["quits", "is killed"])
def test_a_session_that_ends_is_missed_without_the_wait(project, session, how):
    ask_for_review(project, "--reviewer", session.name)
    session.receive()
    session.hook("SessionEnd", reason="other") if how == "quits" else session.close()
    done = project.run("wait", "--timeout", 30)
    assert done.status == "incomplete" and "The session has ended" in done.json["reason"]
    refused = project.run("review", "--reviewer", f"{session.client}-live")
    assert (refused.code, refused.status["code"]) == (2, "no_session")
    assert f"Start {session.client} here" in refused.status["message"]


def test_a_session_that_is_reopened_takes_its_review_up_again(project, open_session, session):
    ask_for_review(project, "--reviewer", session.name)
    first = session.receive()
    session.close()
    assert f"resume {session.id}`" in project.run("wait").json["reason"]
    reopened = open_session(session.client)
    reopened.id = session.id
    reopened.hook("SessionStart", source="resume")
    project.run("retry", "--detach")
    assert header_of(reopened.receive()) == header_of(first)
    reopened.stop(APPROVED)
    assert project.run("wait").status == "approved"


def test_the_default_reviewer_is_an_open_codex_but_never_the_one_that_asked(project, codex):
    project.configure(agents=False)
    assert project.run("review", "--detach").json["reviewer"] == "codex-live"
    asked = project.run("review", "--detach", env=codex.shell).json
    assert (asked["reviewer"], asked["author"]) == ("codex", "codex-live")
    refused = project.run("review", "--reviewer", "codex-live", env=codex.shell)
    assert "other than the one that asked" in refused.status["message"]


def test_two_sessions_of_one_client_take_a_part_each(project, open_session):
    author, reviewer = open_session("claude"), open_session("claude")
    ask_for_review(project, "--reviewer", "claude-live", "--author", "claude-live")
    reviewer.receive()
    reviewer.stop(APPROVED)
    assert "Approved." in author.receive()


def test_a_session_in_another_worktree_is_no_candidate(project, codex):
    project.git("worktree", "add", "-q", str(project.base / "second"))
    (project.base / "second/new.py").write_text("x = 1\n")
    refused = project.run("review", "--reviewer", "codex-live", cwd=project.base / "second")
    assert refused.status["code"] == "no_session"


def test_a_failing_wake_up_is_tried_three_times_and_decides_nothing(project, codex, clock):
    project.tool("codex", f"echo try >> {project.base}/tries; echo no rollout found >&2; exit 1")
    ask_for_review(project, "--reviewer", "codex-live")
    until(lambda: "wake-up failed: `codex queue` failed: no rollout found" in progress(project))
    assert (project.base / "tries").read_text() == "try\n" * 3
    assert codex.chat() and codex.stop(APPROVED) is None
    assert project.run("wait").status == "approved"
    project.tool("codex", f"{clock.advancing}; echo no rollout found >&2; exit 1")
    late = project.run("review", "--reviewer", "codex-live", "--timeout", 1)
    assert "The wake-up failed: `codex queue` failed: no rollout found" in late.json["reason"]


def test_a_killed_worker_sends_nothing_twice(project, codex):
    ask_for_review(project, "--reviewer", "codex-live")
    codex.receive()
    project.close()
    until(lambda: not project.workers())
    assert codex.stop(ONE_FINDING) is None
    assert project.run("wait").states == ["open"]
    assert rows(project, "SELECT state, deliveries FROM mail") == [("done", 1)]


def test_a_session_whose_hook_has_stopped_running_is_woken_three_times_at_most(project, codex):
    ask_for_review(project, "--reviewer", "codex-live")
    for _ in range(3):
        until(codex.take_wake)
        codex.end_turn()
    until(lambda: "hook did not run. Run `reviewtui doctor`" in progress(project))
    assert not codex.take_wake()
