"""Checks on the set-up, each with its remedy."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Iterator

from reviewtui.core import process
from reviewtui.core.agents import hook_entries as entries
from reviewtui.core.agents import installed
from reviewtui.core.agents.base import Agent, AgentSpec, Diagnosis
from reviewtui.core.agents.registry import CLIENTS, COMMANDS
from reviewtui.core.config import templates
from reviewtui.core.config.load import Config
from reviewtui.core.engine import agent_choice, role_choice
from reviewtui.core.engine.api import catalog
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.panes import multiplexers, notify
from reviewtui.core.prompts.schemas import json_object
from reviewtui.core.repo import pool
from reviewtui.core.review.model.agent_names import LIVE_CLIENTS
from reviewtui.core.store.paths import find_checkout
from reviewtui.core.text.safe import plural
from reviewtui.hooks import setup

TIMEOUT = 30


def diagnose(cwd: str, brief: bool = False) -> list[Diagnosis]:
    """`brief` starts only the clients that have hooks, since the others take seconds each."""
    found = [*_attempt("repository", _repository(cwd)), _git(cwd)]
    for client, kind in CLIENTS.items():
        if client in LIVE_CLIENTS or not brief:
            found += _attempt(client, _client(AgentSpec(client, kind), cwd))
        elif installed.find_client(client):
            found.append(Diagnosis(client, "ok", "installed"))
        if client in LIVE_CLIENTS:
            found += _attempt(f"{client} hooks", _hooks(client, cwd))
    return [*found, *([] if brief else _added_agents(cwd)), *_surroundings()]


def _surroundings() -> Iterator[Diagnosis]:
    if multiplexer := multiplexers.current():
        yield Diagnosis("terminal", "ok", multiplexer.name)
    else:
        remedy = "Run inside cmux or tmux for `reviewtui pane`, and to wake older clients."
        yield Diagnosis("terminal", "warning", "neither cmux nor tmux", remedy)
    if notifiers := notify.available():
        yield Diagnosis("notifications", "ok", ", ".join(notifiers))
    else:
        remedy = "Install notify-send, or run inside cmux or tmux."
        yield Diagnosis("notifications", "warning", "only the terminal's bell", remedy)


def _attempt(name: str, checks: Iterator[Diagnosis]) -> list[Diagnosis]:
    found: list[Diagnosis] = []
    try:
        found.extend(checks)
    except UserError as error:
        found.append(Diagnosis(name, "failed", error.code.replace("_", " "), error.message))
    except OSError as error:
        found.append(Diagnosis(name, "failed", str(error), "Mend that, then run doctor again."))
    return found


def _git(cwd: str) -> Diagnosis:
    done = process.run(["git", "--version"], cwd, TIMEOUT)
    version, remedy = done.output.strip()[:200], f"Install git {installed.LEAST_GIT} or newer."
    old = installed.is_too_old(installed.LEAST_GIT, version)
    if done.code or old is None:
        return Diagnosis("git", "failed", f"it gives no version: {version or 'no answer'}", remedy)
    if old:
        return Diagnosis("git", "failed", f"{version} is too old", remedy)
    return Diagnosis("git", "ok", version)


def _repository(cwd: str) -> Iterator[Diagnosis]:
    checkout = Checkout.open(cwd)
    checkout.git.status()
    yield Diagnosis("repository", "ok", checkout.root)
    yield from _attempt("configuration", _configuration(checkout))
    yield from _attempt("ledger", _ledger(checkout))
    yield from _attempt("forge", _forge(checkout))


def _configuration(checkout: Checkout) -> Iterator[Diagnosis]:
    config = checkout.config()
    for name in (config.workflow, *config.workflows):
        templates.workflow(config, name)
    if untrusted := config.untrusted:
        detail = f"untrusted commands: {', '.join(untrusted)}"
        yield Diagnosis(
            "configuration", "warning", detail, "Read them, then run `reviewtui trust`."
        )
    else:
        yield Diagnosis("configuration", "ok", "valid")


def _added_agents(cwd: str) -> Iterator[Diagnosis]:
    with contextlib.suppress(UserError):  # the other checks name it
        checkout = Checkout.open(cwd)
        config = checkout.config()
        for name, table in config.agents.items():
            if table.keys() & COMMANDS and f"agents.{name}" not in config.untrusted:
                yield from _attempt(f"{name} settings", _added(config, name, checkout.root))


def _added(config: Config, name: str, root: str) -> Iterator[Diagnosis]:
    """A generator, so that `_attempt` also catches a fault in the agent's table."""
    yield from _own_checks(agent_choice.spec(config, name), root)


def _ledger(checkout: Checkout) -> Iterator[Diagnosis]:
    checkout.ledger.verify()
    yield Diagnosis("ledger", "ok", checkout.home)
    for client in LIVE_CLIENTS:
        ids = [each.id for each in role_choice.open_sessions(checkout) if each.client == client]
        if ids:
            yield Diagnosis(f"{client} session", "ok", ", ".join(ids))
        else:
            remedy = f"For {client}-live, start {client} in this checkout and send it any prompt."
            yield Diagnosis(f"{client} session", "warning", "none is open", remedy)


def _forge(checkout: Checkout) -> Iterator[Diagnosis]:
    if threads := catalog.forge_threads(checkout):
        waiting = plural(len(threads.unadopted()), "thread")
        yield Diagnosis("forge", "ok", f"{waiting} not yet adopted")


def _program(kind: Agent, cwd: str) -> Diagnosis:
    client, least = kind.program, kind.least_version
    if (program := installed.find_client(client)) is None:
        return Diagnosis(client, "warning", "not installed", f"Run `{kind.install}`.")
    done = process.run([program, "--version"], cwd, TIMEOUT, env=installed.client_environment())
    if done.code:
        said = done.last_words(200) or "no answer"
        remedy = f"Install it again with `{kind.install}`."
        return Diagnosis(client, "failed", f"it does not start: {said}", remedy)
    version = done.stdout.decode("utf-8", "replace").strip()
    old = installed.is_too_old(least, version) if least else False
    if old is None:
        detail = f"its version is unknown: it said `{version[:200]}`"
        return Diagnosis(client, "warning", detail, f"Check that it is {least} or newer.")
    if old:
        detail = f"{version} is older than {least}, the least version that is supported"
        remedy = f"Update it with `{kind.install}`."
        return Diagnosis(client, "failed" if kind.older_fails else "warning", detail, remedy)
    return Diagnosis(client, "ok", version)


def _client(spec: AgentSpec, cwd: str) -> Iterator[Diagnosis]:
    yield (started := _program(spec.kind, cwd))
    if started.status != "failed" and installed.find_client(spec.client):
        yield from _own_checks(spec, (find_checkout(cwd) or [cwd])[0])


def _own_checks(spec: AgentSpec, root: str) -> Iterator[Diagnosis]:
    try:
        with pool.temporary_folder() as folder:
            yield from spec.kind.doctor(spec, root, folder)
    except UserError as error:  # it bars one agent, which the user may never call
        yield Diagnosis(f"{spec.name} settings", "warning", "it cannot be called", error.message)


def _hooks(client: str, cwd: str) -> Iterator[Diagnosis]:
    name, condition, plugin = f"{client} hooks", entries.condition(client), setup.has_plugin(client)
    if conflict := setup.switched_off(client) or _switched_off_here(client, cwd):
        yield Diagnosis(name, "failed", "switched off", conflict)
    elif plugin and condition != "absent":
        yield Diagnosis(name, "warning", "installed twice", "Run `reviewtui setup --remove`.")
    elif plugin and not shutil.which(entries.PROGRAM):
        yield Diagnosis(name, "failed", "the plugin cannot find reviewtui-hook", "Put it on PATH.")
    elif condition == "damaged":
        yield Diagnosis(name, "failed", "outdated or incomplete", "Run `reviewtui setup`.")
    elif condition == "absent" and not plugin:
        yield Diagnosis(
            name, "warning", "not installed", f"For {client}-live, run `reviewtui setup`."
        )
    else:
        if not plugin and setup.has_older_skills(client):
            yield Diagnosis(name, "warning", "from another release", "Run `reviewtui setup`.")
        else:
            yield Diagnosis(name, "ok", "from the plugin" if plugin else entries.hooks_file(client))
        if client == "codex" and (program := installed.find_client(client)):
            yield _codex_trust(program, cwd)


def _switched_off_here(client: str, cwd: str) -> str | None:
    if client != "claude" or (found := find_checkout(cwd)) is None:
        return None
    for name in ("settings.json", "settings.local.json"):
        path = os.path.join(found[0], ".claude", name)
        with contextlib.suppress(OSError), open(path, "rb") as file:
            if json_object(file.read()).get("disableAllHooks"):
                return f"`disableAllHooks` in {path} turns hooks off. Remove it."
    return None


def _codex_trust(program: str, cwd: str) -> Diagnosis:
    name, remedy = "codex hook trust", "Start Codex and choose to trust the hooks, or use /hooks."
    places = _codex_hooks(program, cwd).get("data", [])
    listed = [hook for each in places for hook in each.get("hooks", [])]
    ours = (hook for hook in listed if entries.PROGRAM in str(hook.get("command")))
    states = {h.get("trustStatus") if h.get("enabled", True) else "disabled" for h in ours}
    if not states:
        return Diagnosis(name, "warning", "Codex did not say whether it trusts them", remedy)
    if states <= {"trusted", "managed"}:
        return Diagnosis(name, "ok", "trusted")
    return Diagnosis(name, "failed", ", ".join(sorted(map(str, states - {"trusted"}))), remedy)


def _kill_group(leader: int) -> None:
    # macOS refuses to signal a group that holds only zombies.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _codex_hooks(program: str, cwd: str) -> entries.Json:
    """Ask `codex app-server`, which drops its requests if stdin closes before it has answered."""
    requests = (
        {
            "id": 1,
            "method": "initialize",
            "params": {"clientInfo": {"name": "reviewtui", "version": "1"}},
        },
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [cwd]}},
    )
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        [program, "app-server"],
        env=installed.client_environment(),
        stdin=pipe,
        stdout=pipe,
        stderr=quiet,
        bufsize=0,
        start_new_session=True,
    ) as server:
        assert server.stdin and server.stdout
        deadline = threading.Timer(TIMEOUT, _kill_group, (server.pid,))
        deadline.start()
        try:
            server.stdin.write("".join(f"{json.dumps(each)}\n" for each in requests).encode())
            answers = (json_object(line) for line in server.stdout)
            return dict(
                next((each.get("result", {}) for each in answers if each.get("id") == 2), {})
            )
        except BrokenPipeError:
            return {}
        finally:
            server.terminate()
            server.wait()  # the deadline still stands over one that will not go
            deadline.cancel()
