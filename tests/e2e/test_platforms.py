"""Other Python builds, cmux's shims and old clients, played by stand-ins."""

import json
import os
import subprocess

import pytest

from reviewtui.core.agents.installed import find_client
from reviewtui.hooks import doctor
from tests.support.project import BIN, findings, until


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def check(project, name):
    return next(each for each in project.run("doctor").json["checks"] if each["name"] == name)


def test_the_worker_leaves_the_callers_session_and_holds_its_lock(project):
    project.env["TZ"] = "UTC"  # so that the worker is no fork of the tests' warm start
    project.script({"review": findings(verdict="approved", until="go")})
    project.run("review", "--detach")
    until(project.calls)
    project.run("list")
    (worker,) = project.workers()
    assert os.getsid(worker) != os.getsid(0)
    project.release()
    assert project.run("wait").status == "approved" and len(project.calls()) == 1


def test_a_client_is_found_past_every_kind_of_shim(inside, monkeypatch):
    folders = ["T/cmux-cli-shims/1", "cmux.app/Contents/Resources/bin", "named"]
    shims = [program(inside.base / folder / "codex", "exit 127") for folder in folders]
    (inside.home / "codex").symlink_to(shims[1])
    path = [*(each.parent for each in shims), inside.home, inside.bin]
    monkeypatch.setenv("PATH", ":".join(map(str, path)))
    monkeypatch.setenv("CMUX_CODEX_WRAPPER_SHIM_ROOT", f"{shims[2].parent}/")
    assert find_client("codex") is None
    real, own = (program(folder / "codex", "") for folder in (inside.bin, inside.base / "own"))
    for chosen, found in ((own, own), (shims[0], real), (inside.base, real), ("", real)):
        monkeypatch.setenv("CMUX_CUSTOM_CODEX_PATH", str(chosen))
        assert find_client("codex") == str(found)


def test_nothing_runs_a_shim_or_takes_it_for_a_client(project):
    shims, log = project.base / "cmux-cli-shims/1", project.base / "log"
    for name in ("codex", "claude"):
        program(shims / name, f"echo shim >> {log}; exit 127")
    project.env["PATH"] = f"{shims}:{project.bin}"
    project.configure(agents=False)
    assert project.run("review").json["reviewer"] == "lint"
    assert project.run("review", "--reviewer", "claude").status["code"] == "not_installed"
    assert check(project, "codex")["detail"] == "not installed" and not log.exists()

    project.tool("codex", f'echo "$1 $CMUX_CODEX_HOOKS_DISABLED" >> {log}')
    project.run("setup")
    project.run("doctor")
    project.run("review", "--reviewer", "codex")
    project.run("cancel")
    event = {"hook_event_name": "SessionStart", "session_id": "s1", "cwd": str(project.root)}
    hook = [BIN / "reviewtui-hook", "codex"]
    subprocess.run(hook, input=json.dumps(event).encode(), env=project.env, check=True)
    project.run("review", "--reviewer", "codex-live", "--detach")
    until(lambda: "queue" in log.read_text())
    expected = {f"{verb} 1" for verb in ("--version", "app-server", "sandbox", "exec", "queue")}
    assert set(log.read_text().splitlines()) == expected


@pytest.mark.parametrize(
    ("client", "printed", "status"),
    [
        ("claude", "2.1.258 (Claude Code)", "failed"),
        ("claude", "2.1.259 (Claude Code)", "ok"),
        ("claude", "2.10.0 (Claude Code)", "ok"),
        ("claude", "nightly", "warning"),
        ("codex", "codex-cli 0.99.0", "warning"),
        ("codex", "codex-cli 1.0.0-alpha.1", "ok"),
    ],
)
def test_doctor_compares_the_clients_version(project, client, printed, status):
    project.tool(client, f"echo '{printed}'")
    found = check(project, client)
    assert (found["status"], bool(found["remedy"])) == (status, status != "ok")


@pytest.mark.parametrize(
    ("printed", "status"),
    [("2.31.8", "failed"), ("2.32.0", "ok"), ("2.39.5 (Apple Git-154)", "ok"), ("", "failed")],
)
def test_doctor_compares_gits_version(project, printed, status):
    git = (project.bin / "git").resolve()
    (project.bin / "git").unlink()
    project.tool("git", f'[ "$1" = --version ] || exec {git} "$@"; echo "git version {printed}"')
    found = check(project, "git")
    assert (found["status"], "2.32" in found["remedy"]) == (status, status != "ok")


def test_a_codex_whose_sandbox_cannot_start_is_reported_and_never_paid_for(project):
    broken = "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1"
    project.tool("codex", f'case "$1" in sandbox) {broken};; exec) touch ~/paid;; esac')
    found = check(project, "codex sandbox")
    assert found["status"] == "failed" and "uid map" in found["detail"]
    done = project.run("review", "--reviewer", "codex")
    assert done.status == "incomplete" and found["remedy"] in done.json["reason"]
    assert not (project.home / "paid").exists()


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_doctor_bears_a_refusal_to_end_a_group_of_zombies(inside, monkeypatch):
    def refuse(*_):
        inside.release()
        raise PermissionError

    inside.tool("codex", f"until [ -e {inside.agent}/go ]; do sleep 0.05; done")
    monkeypatch.setattr(doctor, "TIMEOUT", 0)
    monkeypatch.setattr(os, "killpg", refuse)
    assert doctor._codex_trust(str(inside.bin / "codex"), "/").status == "warning"
