"""tmux and cmux behind one interface. Pane ids change, so none is kept for typing into."""

import contextlib
import json
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from reviewtui.core import process
from reviewtui.core.disk import remove
from reviewtui.core.terminal import Terminal

TIMEOUT = 15
Pane = tuple[str, ...]  # the arguments that address it
# The new terminal's own shims stay first on PATH, so that cmux follows a client that runs there.
_PROLOGUE = """\
command -p rm -f -- "$0"
shims= IFS=:
for folder in $PATH; do
    case $folder in */cmux-cli-shims/*) shims=$folder: && break ;; esac
done
"""


class PaneError(Exception):
    pass


class Launch(NamedTuple):
    """What a new pane runs."""

    argv: Sequence[str]
    root: str
    env: Mapping[str, str]

    def script(self, before: str = "") -> str:
        exports = "".join(f"export {name}={shlex.quote(v)}; " for name, v in self.env.items())
        return f"{exports}{before}cd {shlex.quote(self.root)} && exec {shlex.join(self.argv)}"


class Multiplexer(Protocol):
    name: str

    def panes_running(self, client: str, root: str) -> list[Pane]: ...

    def read(self, pane: Pane) -> str: ...

    def type(self, pane: Pane, text: str) -> None: ...

    def enter(self, pane: Pane) -> None: ...

    def split(self, launch: Launch, columns: int | None) -> None: ...


def current() -> Multiplexer | None:
    """The one that we run inside. Another, such as a stranger's tmux server, is never used."""
    if os.environ.get("TMUX") and shutil.which("tmux"):
        return Tmux()
    return Cmux() if inside_cmux() else None


def inside_cmux() -> bool:
    marks = ("CMUX_WORKSPACE_ID", "CMUX_SOCKET_PATH")
    return any(map(os.environ.get, marks)) and shutil.which("cmux") is not None


def own_terminal() -> Terminal:
    server = os.environ.get("TMUX", "").rsplit(",", 2)[0]
    names = ("TMUX_PANE", "CMUX_WORKSPACE_ID", "CMUX_SURFACE_ID")
    return Terminal(server, *(os.environ.get(name, "") for name in names))


def surface_of(terminal: Terminal) -> Pane:
    """The cmux terminal, if it is one."""
    surface, workspace = terminal.cmux_surface, terminal.cmux_workspace
    if not surface:
        return ()
    return (*(("--workspace", workspace) if workspace else ()), "--surface", surface)


def has_the_keys(terminal: Terminal) -> bool:
    """tmux tells a program of its focus only if it is set to, so it is asked."""
    return not terminal.tmux_server or _ask_tmux(terminal, "#{window_active}#{pane_active}") == "11"


def side_by_side(one: Terminal, other: Terminal) -> bool:
    """Whether both are in one tmux window, or else in one cmux workspace."""
    if one.tmux_server or other.tmux_server:
        if one.tmux_server != other.tmux_server:
            return False
        window = _ask_tmux(one, "#{window_id}")
        return bool(window) and window == _ask_tmux(other, "#{window_id}")
    return bool(one.cmux_workspace) and one.cmux_workspace == other.cmux_workspace


def _ask_tmux(terminal: Terminal, about: str) -> str:
    """Empty where the server or the pane is no more."""
    pane = ("-t", terminal.tmux_pane) if terminal.tmux_pane else ()
    try:
        return call("tmux", "-S", terminal.tmux_server, "display", "-p", *pane, about).strip()
    except (PaneError, OSError):
        return ""


def call(*argv: str) -> str:
    done = process.run(argv, "/", TIMEOUT)
    if done.code:
        verb = next((each for each in argv[1:] if not each.startswith("-")), "")
        raise PaneError(f"`{argv[0]} {verb}` failed: {done.output.strip()[:200] or 'no answer'}")
    return done.stdout.decode("utf-8", "replace")


def _is_client(program: str, client: str) -> bool:
    name = os.path.basename(program).lower().removesuffix(".js").removesuffix(".exe")
    return name == client or name.startswith(f"{client}-")


def _within(folder: object, root: str) -> bool:
    """In this checkout, and not in a worktree or repository that is nested in it."""
    if not (isinstance(folder, str) and folder):
        return False
    place = os.path.realpath(folder)
    while place.startswith(f"{root}/") and not os.path.lexists(f"{place}/.git"):
        place = os.path.dirname(place)
    return place == root


class Tmux:
    name = "tmux"

    def panes_running(self, client: str, root: str) -> list[Pane]:
        terminals = set()
        for row in call("ps", "-Aww", "-otty=,pgid=,tpgid=,args=").split("\n")[:-1]:
            tty, group, foreground, *words = row.split()
            script = words[1:2] if words and os.path.basename(words[0]) == "node" else []
            if group == foreground and any(
                _is_client(each, client) for each in [*words[:1], *script]
            ):
                terminals.add(f"/dev/{tty}")
        layout = "#{pane_id} #{pane_tty} #{pane_current_path}"
        rows = (
            row.split(" ", 2)
            for row in call("tmux", "-u", "list-panes", "-a", "-F", layout).splitlines()
        )
        found = {
            row[0]
            for row in rows
            if len(row) == 3 and row[1] in terminals and _within(row[2], root)
        }
        return [("-t", pane) for pane in sorted(found)]

    def read(self, pane: Pane) -> str:
        about = "#{pane_in_mode}#{pane_synchronized} #{pane_title}"
        modes, _, title = call("tmux", "-u", "display-message", "-p", *pane, about).partition(" ")
        if "1" in modes:
            return ""  # keys would be copy-mode commands, or go to the other panes too
        # Codex hides its status line while it writes an answer, but its title keeps a spinner.
        running = "\nesc to interrupt" if "\u2800" <= title[:1] <= "\u28ff" else ""
        return call("tmux", "-u", "capture-pane", "-p", *pane).rstrip() + running

    def type(self, pane: Pane, text: str) -> None:
        call("tmux", "send-keys", *pane, "-l", "--", text)

    def enter(self, pane: Pane) -> None:
        call("tmux", "send-keys", *pane, "Enter")

    def split(self, launch: Launch, columns: int | None) -> None:
        here = ["-t", os.environ["TMUX_PANE"]] if os.environ.get("TMUX_PANE") else []
        size = ["-f", "-l", str(columns)] if columns else []
        call("tmux", "split-window", "-h", "-d", *size, *here, "/bin/sh", "-c", launch.script())


class Cmux:
    name = "cmux"

    def _ask(self, *arguments: str) -> Any:
        try:
            return json.loads(call("cmux", *arguments, "--json", "--id-format", "uuids"))
        except ValueError as error:
            raise PaneError(f"`cmux {arguments[0]}` did not answer in JSON") from error

    def panes_running(self, client: str, root: str) -> list[Pane]:
        try:
            return [
                ("--workspace", space["id"], "--surface", surface)
                for space in self._ask("workspace", "list")["workspaces"]
                if _within(space.get("current_directory"), root)
                for surface in self._surfaces(space["id"], client, root)
            ]
        except (KeyError, TypeError, AttributeError) as error:
            raise PaneError(f"cmux answered in a form that is not known: {error!r}") from error

    def _surfaces(self, workspace: str, client: str, root: str) -> Iterator[str]:
        here = {
            each["id"]
            for each in self._ask("list-panels", "--workspace", workspace)["surfaces"]
            if _within(each.get("requested_working_directory"), root)
            or _within((each.get("resume_binding") or {}).get("cwd"), root)
        }
        top = self._ask("top", "--workspace", workspace, "--processes")
        spaces = (space for window in top["windows"] for space in window["workspaces"])
        for surface in (s for space in spaces for pane in space["panes"] for s in pane["surfaces"]):
            attached = (
                p for p in surface["processes"] if p.get("cmux_surface_id") == surface["id"]
            )
            if surface["id"] in here and any(_is_client(each["name"], client) for each in attached):
                yield surface["id"]

    def read(self, pane: Pane) -> str:
        return call("cmux", "read-screen", *pane)

    def type(self, pane: Pane, text: str) -> None:
        call("cmux", "send", *pane, "--", text)

    def enter(self, pane: Pane) -> None:
        call("cmux", "send-key", *pane, "enter")

    def split(self, launch: Launch, columns: int | None) -> None:
        opening = ("new-split", "right", "--focus", "false")
        with _starter(launch) as line:
            if self._takes("new-split", "--command"):
                call("cmux", *opening, "--command", line)
            else:  # up to 0.64.22, which refuses that flag or ignores it
                self._start_in(self._ask(*opening), "surface_id", line)

    def dock(self, launch: Launch) -> None:
        if not self._takes("new-pane", "--placement"):
            raise PaneError("This cmux cannot open a pane in its Dock, and needs an update")
        opening = ("new-pane", "--type", "terminal", "--placement", "dock", "--focus", "false")
        with _starter(launch) as line:
            self._start_in(self._ask(*opening), "dock_surface_id", line)

    def _takes(self, verb: str, flag: str) -> bool:
        return flag in process.run(["cmux", verb, "--help"], "/", TIMEOUT).output

    def _start_in(self, reply: object, key: str, line: str) -> None:
        surface = reply.get(key) if isinstance(reply, dict) else None
        if not (surface and isinstance(surface, str)):  # old builds would type into any pane
            raise PaneError("cmux did not say which pane it opened, so nothing was typed")
        self.type(("--surface", surface), line)
        self.enter(("--surface", surface))


@contextlib.contextmanager
def _starter(launch: Launch) -> Iterator[str]:
    """A short line that starts the program through a script, which removes itself.

    cmux types the line into a shell that is still starting, and macOS keeps 1,024 bytes of it.
    """
    descriptor, path = tempfile.mkstemp(prefix="reviewtui-", suffix=".sh")
    with open(descriptor, "wb") as file:
        file.write(os.fsencode(_PROLOGUE + launch.script(before='PATH="$shims$PATH"; ') + "\n"))
    try:
        yield f"exec /bin/sh {shlex.quote(path)}"
    except PaneError:
        remove(path)
        raise
