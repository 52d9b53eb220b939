"""What a check cannot reach, at both levels. Each guard is also opened, to show that it is one."""

import contextlib
import json
import os
import random
import socket
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from reviewtui.core import process
from reviewtui.core.runner import bubblewrap
from tests.runner.conftest import at_level, check, passes, python
from tests.support.project import ADD, FIX_ADD, until
from tests.support.terminal import Terminal

TRIES = """
import json, sys
done = {}
for name, code in %r.items():
    try:
        exec(code)
        done[name] = True
    except OSError:
        done[name] = False
print(json.dumps(done))
"""


def succeeded(project, tries, settings=""):
    """The names of the statements that raised no OSError."""
    project.write({"tries.py": TRIES % tries})
    said = passes(project, [sys.executable, "tries.py"], settings)
    return {name for name, done in json.loads(said).items() if done}


def put(path, text="made-up"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def test_the_users_files_cannot_be_read_but_their_toolchains_can(confined):
    home, base = confined.home, confined.base
    closed = [
        home / ".ssh/id_ed25519",
        home / ".cargo/credentials.toml",
        home / ".local/share/keyrings/login",
        home / ".config/pypoetry/auth.toml",
        home / "notes.txt",
        base / "another/project.txt",
        confined.root / ".git/reviewtui/marker",
    ]
    opened = [home / ".cargo/registry/index", home / ".rustup/settings.toml", home / "crates/a"]
    put(home / ".cargo/config.toml", '[source.mine]\ndirectory = "crates"')
    for folder in (home / ".cargo/bin", home / ".local/bin", home):
        put(folder / "tool")
        confined.env["PATH"] += f":{folder}"
    for script in (home / "Documents/backup", home / "src/other/bin/deploy"):
        put(script), script.chmod(0o755)
        (home / ".local/bin" / script.name).symlink_to(script)
    put(home / "src/other/.git/HEAD")
    closed += [home / "Documents/taxes.txt", home / "src/other/.env"]
    opened += [home / "Documents/backup", home / "src/other/lib/code.sh"]
    tries = {str(path): f"open({put(path)!r}).read()" for path in (*closed, *opened)}
    assert succeeded(confined, tries) == set(map(str, opened))
    wider = succeeded(confined, tries, 'sandbox.read = ["~/.ssh", "../another"]')
    assert wider == {*map(str, opened), str(closed[0]), str(closed[5])}


def test_no_write_reaches_the_checkout_the_home_or_a_toolchain(confined):
    confined.write({".gitignore": "data/\n", "data/results.csv": "a week of work\n"})
    places = [confined.home / "note", confined.home / ".cargo/registry/a", confined.base / "note"]
    places += [confined.root / name for name in ("other.py", "data/results.csv", ".git/marker")]
    tries = {put(path): f"open({str(path)!r}, 'w').write('stray')" for path in places}
    before = confined.git_state()
    succeeded(confined, tries)
    passes(confined, "rm -r data && git commit -qam fixture && git tag stray && git stash -qu")
    assert {path.read_text() for path in places} == {"made-up"} and confined.git_state() == before
    succeeded(confined, tries, f'sandbox.write = ["{confined.base}"]')
    assert [path.read_text() for path in places] == ["stray"] * 3 + ["made-up"] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has no loopback of the run's own")
def test_this_machines_servers_are_closed_and_a_tests_own_is_not(confined):
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listener = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        listener.bind(("127.0.0.1", 0))
        udp = f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {listener.getsockname()!r})"
        own = (
            "s = socket.create_server(('127.0.0.1', 0)); socket.create_connection(s.getsockname())"
        )
        tries = {
            "database": f"import socket; socket.create_connection({server.getsockname()!r}, 30)",
            "udp": f"import socket; {udp}",
            "own": f"import socket; {own}",
        }
        assert succeeded(confined, tries) - {"udp"} == {"own"}
        with pytest.raises(BlockingIOError):
            listener.recv(1, socket.MSG_DONTWAIT)
        assert succeeded(confined, tries, "sandbox.network = true") == set(tries)


def test_the_users_sockets_are_closed_at_the_full_level(full):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as agent:
        agent.bind(path := f"{folder}/agent")
        agent.listen()
        tries = {"agent": f"import socket; socket.socket(socket.AF_UNIX).connect({path!r})"}
        assert succeeded(full, tries, "sandbox.network = true") == set()
        assert succeeded(full, tries, f'sandbox.write = ["{folder}"]') == {"agent"}


def test_credentials_are_withheld_also_from_a_look_at_the_parent_process(confined):
    confined.env |= {"DEPLOY_TOKEN": "made-up-1", "SSH_AUTH_SOCK": "made-up-2", "COLOUR": "green"}
    look = "{ env; cat /proc/$PPID/environ 2>/dev/null; } | tr -d '\\0' | tr 12 XY"
    said = passes(confined, look)
    assert "COLOUR=green" in said and "made-up" not in said
    said = passes(confined, look, 'sandbox.env = ["DEPLOY_TOKEN"]')
    assert "made-up-X" in said and "made-up-Y" not in said


def test_what_a_run_writes_into_git_is_never_run_outside_the_sandbox(confined):
    marker = confined.base / "escaped"
    for _ in range(2):
        passes(confined, f"git config core.fsmonitor 'touch {marker}'")
    assert not marker.exists()


def test_a_link_that_a_run_leaves_is_not_followed_when_its_copy_is_used_again(confined):
    confined.write({"docs/page.txt": "ours"})
    put(outside := confined.base / "outside/mine.txt")
    for _ in range(2):
        passes(confined, f"grep ours docs/page.txt && rm -r docs && ln -s {outside.parent} docs")
    assert list(outside.parent.iterdir()) == [outside]


@pytest.mark.skipif(sys.platform != "linux", reason="macOS cannot tell whose orphan a process is")
def test_a_server_that_a_run_detaches_ends_with_it(confined):
    mark = str(confined.base / "daemon")
    daemon = [sys.executable, "-c", "import time; time.sleep(200)", mark]
    passes(
        confined, python(f"import subprocess; subprocess.Popen({daemon}, start_new_session=True)")
    )
    until(lambda: not confined.processes(mark), "the server to end")


def test_a_sandbox_ends_with_its_group_although_its_parent_died_as_it_started(full):
    mark, delay = str(full.base / "early"), random.Random(0).uniform
    argv = bubblewrap._argv({"/": ("--ro-bind", "/"), **bubblewrap._OWN}, network=False)
    argv += ["/bin/sh", "-c", "sleep 40; :", mark]

    def kill_early(seconds):
        with open(os.devnull) as nothing, process.started(argv, "/", None, nothing.fileno()) as run:
            time.sleep(seconds)
            run.kill()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(kill_early, [delay(0, 0.03) for _ in range(400)]))
    until(lambda: not full.processes(mark), "the sandboxes to end", 10)


def test_the_users_terminal_is_out_of_reach(confined):
    tries = "(: </dev/tty) 2>/dev/null && echo open-$? || echo shut-$((1 + 1))"
    confined.configure(f"check = {json.dumps(tries)}")
    own_terminal = "import fcntl, os, termios; os.setsid(); fcntl.ioctl(0, termios.TIOCSCTTY, 0)"
    for argv, wanted in ((["sh", "-c", tries], "open-0"), (["reviewtui", "check"], "shut-2")):
        terminal = Terminal(confined, *python(f"{own_terminal}; os.execvp({argv[0]!r}, {argv})"))
        try:
            assert terminal.expect_any(["open-0", "shut-2"]) == wanted
        finally:
            terminal.kill()


def test_unconfined_it_still_runs_in_a_copy_and_without_credentials(project):
    project.env["DEPLOY_TOKEN"] = "made-up"
    stray = f'rm calc.py && touch {project.base}/marker && test -z "$DEPLOY_TOKEN"'
    done = check(project, stray, "sandbox.enabled = false")
    assert (done["result"], done["sandbox"]) == ("passed", "off")
    assert (project.base / "marker").exists() and (project.root / "calc.py").exists()


def test_the_level_is_told_by_check_by_doctor_and_with_each_fix(confined):
    assert check(confined, python("pass"))["sandbox"] == confined.level
    (said,) = (each for each in confined.run("doctor").json["checks"] if each["name"] == "sandbox")
    assert said["detail"].startswith(confined.level)
    assert bool(said["remedy"]) == (confined.level == "partial")
    confined.review(ADD, script={"fix": FIX_ADD})
    levels = {
        c["name"]: c.get("sandbox") for c in confined.run("fix", 1).finding(1)["fix"]["checks"]
    }
    assert levels == {"scope": None, "syntax": None, "project check": confined.level}


def test_where_no_sandbox_starts_nothing_runs_and_a_retry_goes_on(project):
    at_level(project, "partial")
    put(project.base / "site/sitecustomize.py", "import sys; sys.modules['nono_py'] = None")
    project.env["PYTHONPATH"] = str(project.base / "site")
    done = check(project, f"touch {project.base}/ran")
    assert done["result"] == "unchecked" and "enabled = false" in done["reason"]
    (said,) = (each for each in project.run("doctor").json["checks"] if each["name"] == "sandbox")
    assert said["remedy"].startswith("The checks' sandbox cannot start")
    project.review(ADD, script={"fix": FIX_ADD})
    failed = project.run("fix", 1)
    assert (failed.status, failed.finding(1)["fix"]["evidence"]) == ("incomplete", "applied")
    assert "sandbox cannot start" in failed.json["reason"] and not (project.base / "ran").exists()
    check(project, "true", "sandbox.enabled = false")
    assert project.run("retry").finding(1)["fix"]["evidence"] == "checked"
