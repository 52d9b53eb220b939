"""A day in one pane of 45 columns: three reviews in two repositories, with the real clients."""

import pytest

from tests.clients.models import Session, headless
from tests.clients.test_live import FIXED, open_claude, open_codex
from tests.support.project import ADD, until


@pytest.fixture
def project(project):
    project.root = project.root.rename(project.base / "shop")
    return project


def either(session, first_words):
    """One server answers the open session, known by its first prompt, and the headless calls."""
    called = headless(session.client, [ADD])
    return lambda request: (session if first_words in request.text else called)(request)


def test_three_reviews_reach_approval_from_one_narrow_pane(project, clients, tmux):
    billing = project.another_repository("billing")
    refunds = project.another_worktree("refunds", of=billing)
    project.git("checkout", "-qb", "feat/cart")
    assert project.run("setup").code == 0
    first, second = Session("codex"), Session("codex")
    author = Session("claude", "reviewtui review --max-rounds 1")
    clients.codex.respond = either(first, "Hello")
    clients.claude.respond = either(author, "please get a review")
    board = tmux.open("env", "COLORTERM=truecolor", "reviewtui", "--all", cwd=project.home)
    tmux("resize-window", "-t", board, "-x", "45", "-y", "20")

    def sees(*texts):
        def is_shown():
            words = " ".join(tmux.screen(board).split())
            return all(each in words for each in texts)

        try:
            until(is_shown, repr(texts), 100)
        except AssertionError as error:
            raise AssertionError(f"{error}\n{tmux.screen(board)}") from None

    def press(keys, *then):
        tmux("send-keys", "-t", board, *keys.split())
        sees(*then)

    # A command starts the first review, the pane the second, and an open session the third.
    sees("No review in any repository")
    assert project.run("review", "--detach", cwd=billing).code == 0
    codex, claude = open_codex(project, tmux), open_claude(project, tmux)
    sees("billing · main", "add subtracts")
    press("N", "worktree", "agent call")
    press("Down Down Enter", "billing · refunds")
    press("Down Enter", "worktree billing · refunds ▼ purpose")
    press("C-s", "billing · refunds", "round 1/")
    tmux.submit(claude, "/msg-review please get a review")
    sees("add subtracts", "+2 active")

    press("f", "all decided", "triage")
    press("b", "Needs you", "▲ shop · feat/cart")
    press("g Enter", "shop · feat/cart", "add subtracts")
    press("f", "all decided", "triage")
    press("n", "Hold it here")
    press("Down Enter", "HELD")
    tmux("kill-pane", "-t", codex)
    clients.codex.respond = either(second, "Hello")
    codex = tmux.open("codex", "--no-daemon", "--ask-for-approval", "never", "Hello")

    press("Tab", "billing · refunds")
    press("n Enter", "APPROVED")
    press("b", "held", "triage", "approved")
    (project.base / "screen.ansi").write_text(tmux("capture-pane", "-peN", "-t", board))
    press("Tab", "shop · feat/cart", "HELD")
    tmux.expect(codex, "Worked for")
    press("c", "APPROVED")
    tmux.expect(claude, "Outcome: Approved")

    press("Tab", "billing · main", "add subtracts")
    press("f", "all decided", "triage")
    press("n Enter", "APPROVED")
    rows = project.run("list", "--all", cwd=project.home).json["reviews"]
    assert [(r["checkout"], r["status"], r["round"], r["reviewer"], r["author"]) for r in rows] == [
        (str(project.root), "approved", 2, "codex-live", "claude-live"),
        (str(refunds), "approved", 2, "codex", "claude"),
        (str(billing), "approved", 2, "codex", "claude"),
    ]
    assert {(root / "calc.py").read_text() for root in (project.root, billing, refunds)} == {FIXED}
    assert (first.tasks, second.tasks) == (["verdict"], ["verdict"])
