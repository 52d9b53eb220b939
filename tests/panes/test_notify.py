"""Notifications when a review needs its user."""

import sys
import time

from reviewtui.core.panes import notify
from reviewtui.core.store import dashboards
from tests.support.project import ADD, BIN, DIVIDE, FIX_ADD, findings, until
from tests.support.terminal import Terminal

DESKTOP = "osascript" if sys.platform == "darwin" else "notify-send"
FOCUS, BLUR = "\x1b[I", "\x1b[O"


def spy(project, name, then=""):
    log = project.base / f"{name}.log"
    log.touch()
    project.tool(name, f'echo "$*" >> {log}; {then}')
    return lambda: log.read_text().splitlines()


def settled(project, *command):
    done = project.run(*command)
    until(lambda: not project.workers(), "the worker to finish")
    return done


def test_findings_a_hold_a_failure_and_the_end_are_each_told_once(project, clock):
    told = spy(project, DESKTOP, "exit 1")
    failing = [{"exit": 1}, {"exit": 1}, {}]
    project.script({"review/1": findings(ADD), "fix": FIX_ADD, "review/2": failing})
    short = settled(project, "review", "--max-rounds", 1).json["id"][:8]
    settled(project, "fix", 1)
    assert [settled(project, each).status for each in ("submit", "retry")] == ["held"] * 2
    assert settled(project, "resume", "--continue").status == "incomplete"
    assert [settled(project, "retry").status for _ in range(2)] == ["incomplete", "approved"]
    retry = f"reviewtui retry {short}"
    expected = ["1 finding to", f"reviewtui resume {short} --continue", retry, retry, "Approved"]
    assert all(words in line for words, line in zip(expected, told(), strict=True))
    assert not any(ADD["title"] in line for line in told())  # an agent's words never go out


def test_one_call_comes_when_the_work_has_settled_and_something_needs_the_person(project):
    told = spy(project, DESKTOP)
    broken, question = {"replace": [["calc.py", "a - b", "a -"]]}, {"reply": "Raise, or give 0?"}
    ruling = {"reply": {"rulings": [{"n": 2, "ruling": "restate", "reason": "It stands."}]}}
    project.review(ADD, DIVIDE, script={"fix/#1": broken, "fix/#2": question, "rule": ruling})
    settled(project, "fix", 1, 2)
    settled(project, "undo", 1)  # the question that is left is no news
    settled(project, "refute", 2, "--note", "Callers check.")
    assert [line.partition("round 1: ")[2] for line in told()] == [
        "2 findings to decide.",
        "a fix is flagged; the author has a question; 2 findings to decide.",
        "a rebuttal has its answer; 2 findings to decide.",
    ]


def test_none_comes_while_a_person_looks_at_that_review(project, inside):
    def is_watched():
        return any(
            each.review and each.watched_until > time.time() for each in dashboards.open_now()
        )

    told = spy(project, DESKTOP)
    project.script({"review/1": findings(ADD), "fix": {"reply": "Which way?"}})
    first = settled(project, "review").json["id"]
    dashboard = Terminal(project, BIN / "reviewtui")
    try:
        dashboard.expect("add subtracts")
        dashboard.send(FOCUS)
        until(is_watched)
        settled(project, "fix", 1)
        assert len(told()) == 1
        settled(project, "review")  # another review
        assert len(told()) == 2
        dashboard.send(BLUR)
        until(lambda: not is_watched())
        settled(project, "fix", 1, "--review", first)
        assert "has a question" in told()[2]
    finally:
        dashboard.kill()


def test_it_can_be_turned_off(project):
    told = spy(project, DESKTOP)
    project.configure("notify = false")
    assert settled(project, "review").status == "approved" and not told()


def test_cmux_is_notified_and_its_sidebar_follows_the_review(project, cmux):
    project.script({"review/1": findings(ADD, until="go")})
    key = "reviewtui-" + project.run("review", "--detach").json["id"][:8]
    here, text = {"--workspace": "workspace:1"}, "reviewing, round 1/10 · repo (main)"
    until(lambda: cmux.calls("set-progress"))
    assert cmux.calls("set-status", "set-progress") == [
        ["set-status", key, text, here],
        ["set-progress", "0.10", {"--label": text, **here}],
    ]
    project.release()
    settled(project, "wait")
    assert "1 finding to decide" in cmux.calls("notify")[0][1]["--body"]
    assert cmux.calls("set-status", "clear-status")[-1][2].startswith("triage, round 1/10")
    assert cmux.calls("set-progress", "clear-progress")[-1][0] == "clear-progress"
    project.script({})
    settled(project, "review")
    assert cmux.calls("clear-status") and key not in str(cmux.calls("clear-status"))
    project.env["CMUX_WORKSPACE_ID"] = "workspace:2"
    settled(project, "cancel", key[-8:])
    assert cmux.calls("set-status", "clear-status")[-1] == ["clear-status", key, here]


def test_the_newer_sidebar_verbs_are_used_only_where_the_usual_ones_are_gone(project, cmux):
    cmux.set(unknown=["set-status", "set-progress", "clear-status", "clear-progress"])
    project.script({"review/1": findings(ADD)})
    settled(project, "review")
    assert cmux.calls("workspace status set")[-1][2].startswith("triage, round 1/10")
    settled(project, "cancel")
    assert cmux.calls("workspace status clear") and cmux.calls("workspace progress clear")
    refused = spy(project, "cmux", "echo Access denied >&2; exit 1")
    settled(project, "review")
    assert refused() and not any(line.startswith("workspace") for line in refused())


def test_where_cmux_refuses_the_desktop_is_told_which_repository_and_branch(project, cmux):
    told, tree = spy(project, DESKTOP), project.base / "elsewhere"
    settled(project, "review")
    assert cmux.calls("notify") and not told()
    spy(project, "cmux", "echo Access denied >&2; exit 1")
    project.git("worktree", "add", "-b", "graft-pears", tree)
    (tree / "new.py").write_text("x = 1\n")
    project.run("review", cwd=tree)
    assert "reviewtui · repo (graft-pears)" in until(told)[0]


def test_a_notification_leads_to_the_dashboard_while_that_is_open(project, cmux):
    def surfaces_told():
        before = len(cmux.calls("notify"))
        settled(project, "review")
        return [call[-1].get("--surface") for call in cmux.calls("notify")[before:]]

    cmux.set(side={})
    settled(project, "review")
    dashboard = Terminal(project, "env", "CMUX_SURFACE_ID=side", BIN / "reviewtui")
    try:
        dashboard.expect("APPROVED")
        dashboard.send(BLUR)
        assert surfaces_told() == ["side"]
        cmux.set()  # cmux no longer knows that pane
        assert surfaces_told() == ["side", None]
    finally:
        dashboard.kill()
    assert surfaces_told() == [None]


def test_a_notifier_that_hangs_holds_up_no_step(project):
    project.env["CMUX_WORKSPACE_ID"] = "workspace:1"
    tried = spy(project, "cmux", "exec sleep 600")
    assert project.review(ADD, script={"fix": FIX_ADD}).status == "triage"
    assert project.run("fix", 1).states == ["fixed"]
    assert project.run("submit").status == "approved" and until(tried)


def test_the_sidebar_is_drawn_aside_and_a_hanging_notifier_is_ended(cmux, inside, monkeypatch):
    tried = spy(inside, "cmux", f"until [ -e {inside.agent}/go ]; do sleep 0.05; done")
    monkeypatch.setattr(notify, "TIMEOUT", 0.2)
    notify.notify("held", "repo")
    monkeypatch.setattr(notify, "TIMEOUT", 600)
    entry = notify.Entry("3f2a", "")
    notify.show_in_sidebar(entry, "first", None)
    until(lambda: "set-status reviewtui-3f2a first" in tried())
    for status in ("second", "third"):
        notify.show_in_sidebar(entry, status, None)
    inside.release()
    until(lambda: tried().count("clear-progress") == 2)
    assert tried()[-2] == "set-status reviewtui-3f2a third"


def test_on_macos_the_text_is_an_argument_and_never_part_of_the_script(inside, monkeypatch):
    monkeypatch.setattr(notify, "TIMEOUT", 60)
    inside.tool("osascript", f'for each; do echo "$each"; done > {inside.base}/said')
    monkeypatch.setattr(sys, "platform", "darwin")
    notify.notify('a "quoted" word', "repo")
    *script, text, title = (inside.base / "said").read_text().splitlines()
    assert (text, title) == ('a "quoted" word', "reviewtui · repo") and "quoted" not in str(script)


def test_tmux_shows_it_to_an_attached_client(project, tmux, inside, monkeypatch):
    monkeypatch.setattr(notify, "TIMEOUT", 60)
    attach = ["tmux", "-S", tmux.socket, "attach", "-t", "watched"]
    tmux("new-session", "-d", "-s", "watched", "sh")
    viewer = tmux.open("env", "-u", "TMUX", *attach)
    until(lambda: tmux("list-clients"))
    notify.notify("#{pane_id} is 100%d held", "repo")
    tmux.expect(viewer, "repo: #{pane_id} is 100%d held")


def test_a_dashboard_of_all_repositories_is_led_to_and_counts_as_open(project, cmux):
    cmux.set(side={})
    elsewhere = f"cd {project.home} && CMUX_SURFACE_ID=side exec reviewtui --all"
    dashboard = Terminal(project, "sh", "-c", elsewhere)
    try:
        dashboard.expect("quit")
        dashboard.send(BLUR)
        settled(project, "review")
        assert [call[-1].get("--surface") for call in cmux.calls("notify")] == ["side"]
        assert project.run("pane").json["opened"] == []
    finally:
        dashboard.kill()
