"""Commands and workers as forks of a process that has imported the product already.

Importing is most of what a short command costs. Each fork is still a process of its own, with the
test's arguments, environment and folder. Where the environment would change how Python starts,
the program is started in the usual way, as it is by every hook, shell and terminal.
"""

import contextlib
import functools
import gc
import importlib
import json
import os
import pkgutil
import runpy
import select
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from reviewtui.core.store import locks

MAIN, WORKER = "reviewtui.tui.cli.main", "reviewtui.core.engine.worker"
LIBRARIES = "concurrent.futures.thread importlib.metadata markdown_it msgspec.toml wcmatch.glob"
STILL_CLOCK = Path(__file__).with_name("still_clock")
_cold_spawn = locks._spawn


def _start_up(env):
    return {k: v for k, v in env.items() if k.startswith(("PYTHON", "LANG", "LC_", "TZ"))}


class WarmStart:
    def __init__(self, folder):
        """`folder` is the tests' PYTHONPATH."""
        self.folder, self.env = folder, {"PYTHONPATH": folder, "LANG": "C.UTF-8"}
        self.argv = [sys.executable, "-P", __file__, folder]

    @contextlib.contextmanager
    def serving(self):
        pipe = subprocess.PIPE
        with subprocess.Popen(self.argv, env=self.env, stdin=pipe, stdout=pipe) as server:
            assert server.stdout.readline(), "the server did not start"
            locks._spawn = self.spawn
            yield self
            locks._spawn = _cold_spawn
            server.kill()

    def suits(self, env):
        clocked = self.env | {"PYTHONPATH": f"{self.folder}:{STILL_CLOCK}"}
        return _start_up(env) in (self.env, clocked)

    def run(self, argv, cwd, env, input, timeout, **_):
        """As `subprocess.run` with text and captured output."""
        with contextlib.ExitStack() as stack:
            files = [stack.enter_context(tempfile.TemporaryFile("w+")) for _ in range(3)]
            os.pwrite(files[0].fileno(), input.encode(), 0)
            code = self._ask(argv, cwd, env, [each.fileno() for each in files], timeout)
            for each in files:
                each.seek(0)
            return subprocess.CompletedProcess(argv, code, files[1].read(), files[2].read())

    def spawn(self, home, name, inherited):
        if not self.suits(os.environ):
            return _cold_spawn(home, name, inherited)
        private = functools.partial(os.open, mode=0o600)
        with open(os.devnull) as nothing, open(locks.log_path(home), "a", opener=private) as log:
            files = [nothing.fileno(), log.fileno(), log.fileno(), inherited]
            return self._ask([WORKER, home, name], "/", os.environ, files, 60)

    def homes(self):
        """For each fork that became a worker, by its pid, the ledger's folder."""
        found = {}
        for each in Path(self.folder).glob("*.worker"):
            with contextlib.suppress(FileNotFoundError):  # a new fork has just got that pid
                found[int(each.stem)] = os.readlink(each)
        return found

    def _ask(self, argv, cwd, env, files, timeout):
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(f"{self.folder}/warm")
            server.settimeout(timeout)
            socket.send_fds(server, [b" "], files)
            server.sendall(json.dumps([argv, cwd, dict(env)], default=os.fspath).encode() + b"\n")
            with server.makefile() as answer:
                return int(answer.read() or 1)  # with no answer, it has left a traceback

    def serve(self):
        """Returns only in a fork, with the connection of whoever asked for it."""
        for package in map(importlib.import_module, ("reviewtui.core", "reviewtui.tui.cli")):
            for each in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
                if not each.name.endswith((".nono", ".cli.dashboard", ".completion")):
                    importlib.import_module(each.name)
        for name in LIBRARIES.split():
            importlib.import_module(name)
        del sys.modules[WORKER]  # it runs as __main__
        locks._spawn = self.spawn
        gc.freeze()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # no fork stays as a zombie
        with socket.create_server(f"{self.folder}/warm", family=socket.AF_UNIX) as listening:
            os.write(1, b"ready\n")
            while True:
                if 0 in select.select([0, listening], [], [])[0]:  # the tests have ended, or died
                    os._exit(0)
                asker, _ = listening.accept()
                if not os.fork():
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    return asker
                asker.close()

    def become(self, asker):
        files = socket.recv_fds(asker, 1, 4)[1]
        with asker.makefile() as request:
            sys.argv, cwd, env = json.loads(request.readline())
        for number in range(3):
            os.dup2(files[number], number)
            os.close(files[number])
        os.environ.clear()
        os.environ.update(env)
        os.chdir(cwd)
        mark = Path(self.folder, f"{os.getpid()}.worker")
        mark.unlink(missing_ok=True)  # pids come round again
        if sys.argv[0] == WORKER:
            os.setsid()
            mark.symlink_to(sys.argv[1])
            sys.argv.append(str(files[3]))
            asker.sendall(b"0")
            asker.close()
            if "STILL_CLOCK" in env:
                sys.orig_argv = sys.argv
                exec((STILL_CLOCK / "sitecustomize.py").read_text(), {})
            runpy.run_module(WORKER, run_name="__main__")
            return
        try:
            sys.modules[MAIN].main()
        except SystemExit as ended:
            asker.sendall(b"%d" % (ended.code or 0))
        finally:
            asker.detach()  # it closes when this process has ended


if __name__ == "__main__":
    warm = WarmStart(sys.argv[1])
    warm.become(warm.serve())
