"""`learn`: a masked call that outlasts a kill, and a write that needs a yes and can be undone."""

import os
import signal
import subprocess
import sys

from tests.support.credentials import password
from tests.support.project import BIN, DIVIDE, MEAN, finding, until
from tests.support.terminal import Terminal

RULE = "Callers check their arguments."
RULES = {"reply": {"rules": [{"text": RULE, "decisions": [1]}]}}


def dismissed(project, step):
    project.review(DIVIDE, MEAN, script={"learn": step})
    project.run("skip", 1, "--note", "callers never pass zero")
    project.run("skip", 2, "--later", "--note", "after the release")
    project.run("cancel")


def test_the_rules_that_were_shown_are_written_on_a_yes_and_can_be_undone(project):
    assert "nothing to learn from" in project.text("learn").out
    project.write({"REVIEW.md": (ours := "# Ours\n\nBe brief.\n\nBe kind.\n")})
    dismissed(project, [RULES, {"reply": {"rules": [{"text": "Another."}]}}])
    shown = project.text("learn").out
    assert RULE in shown and "callers never pass zero" in shown
    assert project.read("REVIEW.md") == ours
    assert project.run("learn", "--yes").json["written"]
    assert not project.run("learn", "--yes").json["written"]
    (call,) = project.calls("learn")
    assert "Be brief." in call["prompt"] and "after the release" not in call["prompt"]
    project.write({"REVIEW.md": project.read("REVIEW.md").replace("Ours", "Mine")})
    assert RULE in project.read("REVIEW.md")
    project.run("prune", "--days", 0, "--keep", 0)
    assert project.run("learn", "--undo").code == 0
    assert project.read("REVIEW.md") == ours.replace("Ours", "Mine")
    assert project.run("learn", "--yes").json["rules"][0]["text"] == RULE


def test_on_a_terminal_each_rule_is_accepted_edited_rejected_or_left(project):
    dismissed(project, {"reply": {"rules": [{"text": f"Rule {n}."} for n in "ABCD"]}})
    terminal = Terminal(project, str(BIN / "reviewtui"), "learn")
    try:
        terminal.expect("[a]ccept")
        terminal.send("a\ne\nMy own.\nr\n\n")
        terminal.expect("Added 2 rules")
    finally:
        terminal.kill()
    assert project.read("REVIEW.md").endswith("\n- Rule A.\n- My own.\n")
    assert [each["text"] for each in project.run("learn").json["rules"]] == ["Rule D."]


def test_the_call_is_masked_and_made_in_a_copy_and_a_bad_reply_writes_nothing(project):
    project.review(DIVIDE, finding(file="other.py", line=1, title="the limit is low"))
    project.run("skip", 1, "--note", f"the key {password()} is only for tests")
    project.run("skip", 2, "--note", "the vendor sets it")
    project.write({".env": f"DB_PASSWORD={password()}\n"})  # it becomes a secret only now
    project.configure('exclude = ["other.py"]')
    look = "test -f calc.py && ! test -e .env && ! test -e other.py && touch stray"
    project.script({"learn": [{"shell": look, "reply": "No idea."}, RULES]})
    failed = project.run("learn", "--yes")
    assert (failed.code, failed.json["error"]["code"]) == (3, "bad_reply")
    prompt = project.calls("learn")[0]["prompt"]
    assert "MASKED_" in prompt and password() not in prompt and "vendor" not in prompt
    assert not {"stray", "REVIEW.md"} & set(os.listdir(project.root))
    again = project.run("learn")
    assert again.json["rules"][0]["text"] == RULE and password() not in again.out


def test_the_call_goes_on_after_its_command_and_its_worker_are_killed(project):
    dismissed(project, {**RULES, "until": "go"})
    with subprocess.Popen([BIN / "reviewtui", "learn"], cwd=project.root, env=project.env) as first:
        until(lambda: project.calls("learn"))
        first.kill()
    for pid in project.workers():
        os.kill(pid, signal.SIGKILL)
    until(lambda: not project.workers())
    project.run("list")
    until(lambda: len(project.calls("learn")) == 2)
    project.release()
    assert project.run("learn").json["rules"][0]["text"] == RULE
    assert len(project.calls("learn")) == 2


def test_the_next_command_puts_back_what_a_killed_yes_has_written(project):
    dismissed(project, RULES)
    project.run("learn")
    script = """if True:
        import os
        from reviewtui.core.engine.api import learn
        learn.lessons.update = lambda *_: os.kill(os.getpid(), 9)
        learn.accept(learn.Checkout.open(os.getcwd()), {1: "Half done."})"""
    subprocess.run([sys.executable, "-c", script], cwd=project.root, env=project.env)
    assert "Half done." in project.read("REVIEW.md")
    project.run("list")
    assert project.git("status", "--short") == "M calc.py"
