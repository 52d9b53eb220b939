"""Our entries in the clients' hook files. Other entries, and their order, are never touched."""

import contextlib
import copy
import json
import os
import re
import shlex
import shutil
import sys
from typing import Any, Literal

from reviewtui.core.agents import claude_files, codex_files
from reviewtui.core.disk import write_private
from reviewtui.core.errors import UserError

PROGRAM = "reviewtui-hook"
EVENTS = {
    "codex": ("SessionStart", "UserPromptSubmit", "Stop", "Interrupt", "SessionEnd"),
    "claude": (
        "SessionStart",
        "UserPromptSubmit",
        "Stop",
        "StopFailure",
        "FileChanged",
        "PreToolUse",
        "SessionEnd",
    ),
}
Json = dict[str, Any]


def client_folder(client: str) -> str:
    return claude_files.config_folder() if client == "claude" else codex_files.config_folder()


def hooks_file(client: str) -> str:
    return os.path.join(
        client_folder(client), "settings.json" if client == "claude" else "hooks.json"
    )


def own_program() -> str:
    beside = os.path.join(os.path.dirname(sys.executable), PROGRAM)
    return beside if os.path.exists(beside) else shutil.which(PROGRAM) or PROGRAM


def handler(client: str, event: str, program: str) -> Json:
    """Exit 2 from a Stop hook sends the agent round again without end, so `|| true` hides it."""
    call = f"{shlex.quote(program)} {client}"
    if event == "FileChanged":  # here exit 2 is the wake-up itself, once for each ring
        return {
            "type": "command",
            "command": f"command -v {shlex.quote(program)} >/dev/null || exit 0; {call}",
            "asyncRewake": True,
            "rewakeSummary": "reviewtui has a message",
            "rewakeMessage": "From reviewtui:",
        }
    own_process = "REVIEWTUI_PID=$PPID " if client == "codex" else ""
    entry = {"type": "command", "command": f"{own_process}{call} 2>/dev/null || true"}
    # Claude Code starts the hook for no other tool call.
    return {**entry, "if": "Read(//**/reviewtui/work/**)"} if event == "PreToolUse" else entry


def read(client: str) -> Json:
    path = hooks_file(client)
    try:
        with open(path, "rb") as file:
            data = file.read()
        settings = json.loads(data) if data.strip() else {}
        if not (isinstance(settings, dict) and isinstance(settings.get("hooks", {}), dict)):
            raise ValueError("it, or its `hooks`, is no JSON object")
        for groups in settings.get("hooks", {}).values():
            if not isinstance(groups, list) or not all(
                isinstance(g.get("hooks", []), list) for g in groups
            ):
                raise ValueError("`hooks` has an unexpected shape")
        ours(settings)  # fails on an entry that is no object
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, AttributeError, RecursionError) as error:
        message = f"{path} cannot be read ({error}). It was left alone: mend it, then run setup."
        raise UserError("broken_hooks", message) from error
    if client == "codex" and (extra := set(settings) - {"hooks", "description"}):
        message = f"Codex ignores {path} because of its key `{min(extra)}`. Remove that key."
        raise UserError("broken_hooks", message)
    return dict(settings)


def _is_ours(entry: Json) -> bool:
    return bool(re.search(rf"{PROGRAM}['\"]? (codex|claude)\b", str(entry.get("command", ""))))


def ours(settings: Json) -> dict[str, list[Json]]:
    found = {
        event: [each for group in groups for each in group.get("hooks", []) if _is_ours(each)]
        for event, groups in settings.get("hooks", {}).items()
    }
    return {event: entries for event, entries in found.items() if entries}


def _program_in(settings: Json) -> str | None:
    for entry in (each for entries in ours(settings).values() for each in entries):
        with contextlib.suppress(ValueError):
            for word in shlex.split(str(entry["command"])):
                if word.endswith(PROGRAM) and shutil.which(word):
                    return word
    return None


def with_entries(settings: Json, client: str, program: str) -> Json:
    """Ours are changed in place or appended: Codex's trust in a hook covers its position."""
    settings = copy.deepcopy(settings)
    for event in EVENTS[client]:
        wanted = handler(client, event, program)
        if present := ours(settings).get(event):
            present[0].update(wanted)
        else:
            settings.setdefault("hooks", {}).setdefault(event, []).append({"hooks": [wanted]})
    return settings


def without_entries(settings: Json) -> Json:
    settings = copy.deepcopy(settings)
    for event in (events := ours(settings)):
        groups = []
        for group in settings["hooks"][event]:
            others = [each for each in group.get("hooks", []) if not _is_ours(each)]
            if others or not group.get("hooks"):
                groups.append({**group, "hooks": others} if others else group)
        settings["hooks"][event] = groups
        if not groups:
            del settings["hooks"][event]
    if events and not settings["hooks"]:
        del settings["hooks"]
    return settings


def save(client: str, old: Json, new: Json) -> bool:
    if new == old:
        return False
    path = os.path.realpath(hooks_file(client))  # it is often a link into a dotfiles repository
    os.makedirs(os.path.dirname(path), exist_ok=True)
    draft = f"{path}.{os.urandom(4).hex()}"
    text = json.dumps(new, indent=2, ensure_ascii=False)
    write_private(draft, f"{text}\n".encode("utf-8", "backslashreplace"))
    if os.path.exists(path):
        shutil.copymode(path, draft)
    os.replace(draft, path)
    return True


def condition(client: str) -> Literal["absent", "damaged", "sound"]:
    settings = read(client)
    if not ours(settings):
        return "absent"
    program = _program_in(settings)
    if program is None:
        return "damaged"
    return "sound" if with_entries(settings, client, program) == settings else "damaged"


def repair() -> None:
    """Mend entries that setup once made. A program path that works is kept, and so is its trust."""
    for client in EVENTS:
        # A file that cannot be mended is for `doctor` to explain; it must not stop a request.
        with contextlib.suppress(UserError, OSError):
            if ours(settings := read(client)):
                save(
                    client,
                    settings,
                    with_entries(settings, client, _program_in(settings) or own_program()),
                )
