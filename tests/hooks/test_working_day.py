"""Live sessions beside editors, other sessions and worktrees, and through restarts."""

import time

import pytest

from reviewtui.core.engine.api.sandbox import request_line
from reviewtui.core.errors import UserError
from reviewtui.core.store import sessions
from tests.hooks.sessions import APPROVED, ask_for_review
from tests.support.project import ADD, BIN, CALC, FIX_ADD, findings
from tests.support.terminal import Terminal

FIXED = CALC.replace("a - b", "a + b")


def worktree(project, name="second"):
    project.git("worktree", "add", "-qb", name, str(path := project.base / name))
    (path / "calc.py").write_text(CALC)
    return path


def test_an_editors_own_files_void_no_approval_and_are_never_sent(project, codex):
    project.write({".other.py.swp": b"b0VIM\0", "other.py~": "OLD = 1\n"})
    ask_for_review(project, "--reviewer", "codex-live")
    codex.receive()
    (project.root / ".other.py.swp").unlink()
    (project.root / ".#calc.py").symlink_to("user@host.1")
    project.write({".calc.py.swp": b"b0VIM\0", "#calc.py#": "x", "calc.py": CALC})
    project.git("add", "calc.py")
    codex.stop(APPROVED)
    done = project.run("wait")
    assert (done.status, done.json["files"]) == ("approved", ["calc.py"])


def test_a_voided_approval_is_explained_above_the_findings(project, codex):
    ask_for_review(project, "--reviewer", "codex-live")
    codex.receive()
    project.write({"other.py": "LIMIT = 2\n"})
    codex.stop(APPROVED)
    assert "await your decision" not in project.text("wait").out
    board = Terminal(project, BIN / "reviewtui")
    try:
        board.expect("Not approved. other.py changed")
    finally:
        board.kill()


def test_a_session_leaves_nothing_until_a_review_is_asked_for(project, session):
    session.chat('REVIEWTUI_REQUEST: {"kind": "code"}')
    assert not (project.root / ".git/reviewtui").exists()
    ask_for_review(project, "--reviewer", f"{session.client}-live")
    assert "[msg-review]" in session.receive()
    session.hook("SessionEnd", reason="other")
    left = [each for each in project.home.glob(".local/state/**/*") if each.is_file()]
    assert [each.parent.name for each in left] == ["repositories"]  # it has a review now


def test_a_session_that_ended_before_the_first_review_is_no_candidate(project, open_session):
    open_session("codex").hook("SessionEnd", reason="other")
    open_session("codex").close()
    assert project.run("review", "--reviewer", "codex-live").status["code"] == "no_session"


def test_reviews_go_to_the_sessions_that_are_free(project, open_session):
    first, second, working = (open_session("codex") for _ in range(3))
    working.prompt("Write the exporter.")
    one = ask_for_review(project, "--reviewer", "codex-live")
    assert one in second.receive()
    other = ask_for_review(project, "--reviewer", "codex-live")
    assert other in first.receive()


def test_a_thread_that_new_may_have_hidden_is_not_taken_for_a_free_one():
    def thread(pid, ago):
        return sessions.Session({"pid": pid, "seen": time.time() - ago})

    old = thread(7, 600)
    assert sessions.may_be_hidden(old, [thread(7, 5), old])
    assert not sessions.may_be_hidden(old, [thread(8, 5), old])
    assert not sessions.may_be_hidden(old, [thread(7, 300), old])  # Codex would have ended it


def test_resume_and_retry_pass_over_a_review_that_has_ended(project, quick):
    held = project.review(ADD, flags=["--max-rounds", 1], script={"fix": FIX_ADD}).json["id"]
    project.run("fix", 1), project.run("submit")
    project.script({"review/1": {"exit": 1}})
    failed = project.run("review").json["id"]
    assert f"Review {held[:8]} is held" in project.text("resume").err
    project.script({})
    assert project.run("review").status == "approved"
    assert [project.run(each).json["id"] for each in ("resume", "retry")] == [held, failed]


def test_retry_goes_on_with_the_one_session_that_has_taken_an_ended_ones_place(
    project, open_session
):
    project.script({"review/1": findings(ADD)})
    old = open_session("claude")
    project.run("review", "--author", "claude-live")
    old.close()
    project.run("fix", 1)
    new, another = open_session("claude"), open_session("claude")
    assert "--author claude-live" in project.run("retry").json["reason"]  # it cannot know which
    another.close()
    assert new.name in project.text("retry", "--detach").err
    assert "add subtracts" in new.receive()


def test_a_reviewer_does_not_take_an_ended_authors_place(project, open_session):
    author, reviewer = open_session("codex"), open_session("codex")
    ask_for_review(project, "--reviewer", reviewer.name, "--author", author.name)
    reviewer.receive()
    reviewer.stop("1. [major] `calc.py:2` add subtracts\n\nREVIEW_RESULT: findings")
    project.run("wait"), author.close(), project.run("fix", 1)
    assert "The session has ended" in project.run("retry").json["reason"]


@pytest.mark.parametrize(
    ("said", "state", "after_undo"),
    [("CHANGED: calc.py", "fixed", "LIMIT = 3\n"), ("", "flagged", "LIMIT = 2\n")],
)
def test_an_edit_of_my_own_during_a_fix_is_kept_or_pointed_out(
    project, claude, said, state, after_undo
):
    project.write({"other.py": "LIMIT = 2\n"})
    project.review(ADD, flags=["--author", "claude-live"])
    project.run("fix", 1, "--detach")
    assert "CHANGED: path" in claude.receive()
    project.write({"calc.py": FIXED, "other.py": "LIMIT = 3\n"})
    claude.stop(f"It adds now.\n{said}")
    done = project.run("wait").finding(1)
    assert done["state"] == state and "other.py changed" in str(done["fix"]["checks"])
    project.run("undo", 1)
    assert (project.read(), project.read("other.py")) == (CALC, after_undo)


def test_claude_follows_into_a_worktree_and_is_told_where_its_files_are(project, claude):
    project.review(ADD, flags=["--author", "claude-live"])
    second = worktree(project)
    project.env["CLAUDE_PROJECT_DIR"] = str(project.root)
    claude.hook("Stop", cwd=str(second))
    assert project.run("review", "--author", "claude-live", cwd=second).status == "triage"
    project.run("fix", 1, "--detach")
    assert f"The files are in {project.root}." in claude.receive()


def test_a_review_follows_its_worktree_and_is_gone_with_it(project, quick):
    project.script({"review/1": findings(ADD), "fix": FIX_ADD})
    review = project.run("review", cwd=worktree(project)).json["id"]
    project.git("worktree", "move", "../second", str(moved := project.base / "moved"))
    assert project.run("fix", 1, "--review", review).states == ["fixed"]
    assert (moved / "calc.py").read_text() == FIXED
    project.git("worktree", "remove", "--force", str(moved))
    assert " gone " in project.text("list").out
    assert f"reviewtui cancel {review[:8]}" in project.text("show", review).out
    board = Terminal(project, BIN / "reviewtui")
    try:
        board.expect("gone")
        board.send("\r")
        board.expect("GONE")
    finally:
        board.kill()
    assert project.run("cancel", review).status == "cancelled"


def test_a_new_worktrees_dashboard_opens_its_first_review(project, quick):
    project.run("review")
    second = worktree(project)
    board = Terminal(project, "sh", "-c", f"cd {second} && exec reviewtui")
    try:
        board.expect("quit")
        project.script({"review/1": findings(ADD)})
        project.run("review", cwd=second)
        board.expect("add subtracts")
    finally:
        board.kill()


def test_a_worktree_takes_untracked_settings_and_says_so_if_it_lacks_tracked_ones(project, quick):
    second = worktree(project)
    project.write({".reviewtui.toml": "check = \"! grep -F 'a + b' calc.py\"\n"})
    project.script({"review/1": findings(ADD), "fix": FIX_ADD})
    assert project.run("review", cwd=second).status["code"] == "untrusted"
    project.run("trust", cwd=second), project.run("review", cwd=second)
    assert project.run("fix", 1, cwd=second).states == ["flagged"]
    project.commit()
    assert "this worktree has none" in str(project.run("review", cwd=second).json["warnings"])


def test_a_sandboxed_session_cannot_ask_for_another_worktrees_review(project, codex, inside):
    codex.prompt()
    assert request_line(str(project.root), codex.id, {"kind": "code"})
    with pytest.raises(UserError, match="only in"):
        request_line(str(worktree(project)), codex.id, {"kind": "code"})
