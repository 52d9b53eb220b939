"""The hook as a program: it is light, and whatever it is given, the agent's turn ends normally."""

import json
import random
import subprocess
import sys

import pytest

from reviewtui.core.agents import hook_entries
from reviewtui.hooks import handlers
from tests.hooks.sessions import APPROVED, ask_for_review, rows
from tests.support.project import BIN

# Runs the hook, and reports what it loaded and whether it started anything.
OBSERVED = """
import os, sys
before, started, leave = set(sys.modules), [], os._exit
spawning = ("subprocess", "os.exec", "os.fork", "os.posix_spawn", "os.spawn", "os.system")
sys.addaudithook(lambda event, _: event.startswith(spawning) and started.append(event))
def report(code):
    print(" ".join(started), " ".join(set(sys.modules) - before), sep="|", file=sys.stderr)
    leave(code)
os._exit = report
from reviewtui.hooks.main import main
main()
"""


def observe(session, said):
    done = subprocess.run(
        [sys.executable, "-c", OBSERVED, session.client],
        input=json.dumps(session.stop_event(said)),
        env=session.project.env,
        capture_output=True,
        text=True,
    )
    started, modules = done.stderr.split("|")
    return done.stdout, started.split(), set(modules.split())


def test_it_loads_little_and_starts_nothing_until_there_is_a_reply(project, codex):
    quiet = observe(codex, "Done.")
    ask_for_review(project, "--reviewer", "codex-live")
    codex.wake()
    delivering = observe(codex, "ok")
    replying = observe(codex, APPROVED)
    assert quiet[:2] == ("", []) and "[msg-review]" in delivering[0] and not delivering[1]
    for _, _, modules in (quiet, delivering, replying):
        assert {name.partition(".")[0] for name in modules} - sys.stdlib_module_names == {
            "reviewtui"
        }
        assert len([name for name in modules if name.startswith("reviewtui")]) <= 16
        assert not modules & {"typing", "reviewtui.core.engine"}
    assert "subprocess" not in quiet[2] | delivering[2]


@pytest.mark.parametrize("client", ["codex", "claude"])
@pytest.mark.parametrize("fault", ["missing", "exits 2", "lost its package"])
def test_an_uninstalled_or_broken_program_ends_the_turn_normally(project, client, fault):
    program = project.bin / "broken"
    if fault == "exits 2":
        project.tool("broken", "echo usage >&2; exit 2")
    elif fault == "lost its package":
        project.tool("broken", f"exec {sys.executable} -S {BIN / 'reviewtui-hook'} $1")
    for event in hook_entries.EVENTS[client]:
        command = hook_entries.handler(client, event, str(program))["command"]
        done = subprocess.run(
            command, shell=True, input=b"{}", capture_output=True, env=project.env
        )
        if event != "FileChanged":
            assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
        elif fault != "exits 2":  # which is the wake-up itself
            assert done.returncode != 2


@pytest.mark.parametrize("arguments", [[], ["--help"], ["gemini"], ["codex", "more"]])
def test_a_bad_argument_exits_0(project, arguments):
    argv = [BIN / "reviewtui-hook", *arguments]
    done = subprocess.run(argv, input=b"{}", capture_output=True, env=project.env)
    assert (done.returncode, done.stdout) == (0, b"") and b"usage" in done.stderr


def test_a_corrupt_ledger_ends_the_turn_and_is_left_alone(project, codex):
    project.run("list")
    for path in project.root.glob(".git/reviewtui/ledger.db-*"):
        path.unlink()
    ledger = project.root / ".git/reviewtui/ledger.db"
    ledger.write_bytes(b"not a database" * 100)
    code, out, err = codex.run(codex.stop_event("Done."))
    assert (code, out, ledger.read_bytes()) == (0, "", b"not a database" * 100) and err
    for command in ("list", "show", "review"):
        assert project.run(command).status["code"] == "ledger_corrupt"
    assert ledger.read_bytes() == b"not a database" * 100


@pytest.mark.parametrize("mark", [{"REVIEWTUI_TASK": "fix"}, {"CLAUDE_CODE_SESSION_ATTENDED": "0"}])
def test_a_headless_run_is_no_session(project, open_session, mark):
    project.env |= mark
    assert open_session("claude").started == {}
    assert not (project.root / ".git/reviewtui").exists()


def test_a_bell_wakes_only_for_mail_and_only_if_it_is_ours(project, claude):
    (bell,) = claude.started["hookSpecificOutput"]["watchPaths"]
    assert not claude.ring(bell)
    ask_for_review(project, "--reviewer", "claude-live")
    claude.wake()
    assert claude.ring(bell) and not claude.ring(project.root / ".envrc")


def test_anything_but_an_object_is_an_empty_event():
    assert handlers.parse(' {"a": ["é"]}\n'.encode()) == {"a": ["é"]}
    assert [handlers.parse(each) for each in (b"[]", b"{", b"[" * 100_000)] == [{}] * 3


def test_odd_input_never_blocks_and_never_takes_another_sessions_mail(project, codex):
    ask_for_review(project, "--reviewer", "codex-live")
    codex.wake()
    chance = random.Random(7)
    odd = [None, True, 1e999, 10**30, "", "\0", "\ud800", "../..", "/", "x" * 99_999, [], {"a": []}]
    odd += ["[msg-review] a review_id= round=²", "REVIEWTUI_REQUEST: [", APPROVED]
    samples = [b"", b"null", b"[" * 99_999, b"\xff\xfe{}", b'{"session_id": ']
    for _ in range(55):
        name = chance.choice([*hook_entries.EVENTS["claude"], "Interrupt", "Stop", "Stop"])
        event = codex.event(name, session_id="stranger", last_assistant_message=APPROVED)
        for key in chance.sample([*event, "stop_hook_active", "source", "file_path"], 3):
            event[key] = chance.choice(odd)
        data = json.dumps(event).encode()
        samples.append(data[: chance.randrange(len(data))] if chance.random() < 0.1 else data)
    for data in samples:
        argv = [BIN / "reviewtui-hook", chance.choice(["codex", "claude"])]
        done = subprocess.run(
            argv, input=data, capture_output=True, env=project.env, cwd=project.root
        )
        assert done.returncode == 0 and b"[msg-review] code" not in done.stdout, data[:300]
        assert not done.stdout or json.loads(done.stdout)
    assert rows(project, "SELECT state FROM mail WHERE session = ?", codex.id) == [("queued",)]
    assert "[msg-review]" in codex.stop("ok")
