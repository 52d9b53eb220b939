"""Requests from a sandboxed session, which reach us through its hook.

They come from a model's message, so they hold only plain values from a short list: never a
command, an agent's definition or a path outside the repository.
"""

import json
import os
import threading
from typing import Any

from reviewtui.core.engine import actions, live, roster, start, waking
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import UserError
from reviewtui.core.protocol import messages
from reviewtui.core.protocol.answers import json_object
from reviewtui.core.review.patches import is_inside
from reviewtui.core.review.settings import KINDS, LINT
from reviewtui.core.store import mailbox
from reviewtui.core.store.ledger import Ledger

_AGENTS = (*roster.CLIENTS, *(f"{each}-live" for each in roster.CLIENTS), LINT)
_WORDS = {
    "kind": KINDS,
    "target": ("diff", "branch", "files", "commit"),
    "mode": ("interactive", "auto-critical", "auto"),
    "reviewer": _AGENTS,
    "author": _AGENTS,
    "verifier": _AGENTS,
}
_NAMES = ("workflow", "base", "commit", "resume")
_AMOUNTS = ("timeout", "max_minutes", "max_cost")
_PATHS = ("files", "docs", "spec")


def request_line(fields: dict[str, Any]) -> str:
    """What a session must end its message with. Raises UserError for what cannot travel so."""
    _validate(fields)
    return f"{messages.REQUEST_MARK} {json.dumps(fields)}"


def _validate(fields: dict[str, Any]) -> None:
    if not fields:
        raise UserError("bad_request", "The request is not a JSON object with a kind or a target.")
    for key, value in fields.items():
        if key in _WORDS:
            good = value in _WORDS[key]
        elif key in _PATHS:
            paths = value if key != "spec" else [value]
            good = isinstance(paths, list) and all(
                _is_text(p) and (p == "." or is_inside(p)) for p in paths
            )
        elif key == "max_rounds":
            good = type(value) is int and 0 < value <= 100
        elif key in _AMOUNTS:
            good = type(value) in (int, float) and 0 < value < 1e6
        elif key in _NAMES:
            good = _is_text(value) and not value.startswith("-")
        else:
            good = key == "purpose" and _is_text(value)
        if not good:
            raise UserError(
                "bad_request",
                f"`{key}` = {value!r} cannot travel through the hook. Leave it out, or set it in "
                "the configuration.",
            )


def _is_text(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value


def serve(ledger: Ledger) -> None:
    for row in ledger.query("SELECT * FROM requests WHERE NOT done"):
        workspace = Workspace(os.fsdecode(row["checkout"]), ledger.home, ledger)
        with ledger.connection() as db:
            session = mailbox.find_session(db, row["session"])
        problem = None
        try:
            # The review takes the request's id, so one that is served twice starts once.
            if session and not ledger.has(row["id"]):
                _start(workspace, row["id"], json_object(row["body"]), roster.live_name(session))
        except (UserError, OSError, ValueError) as error:  # such as a name that no file can have
            problem = f"{messages.PREFIX} The request was refused. Tell the user why: {error}"
        with ledger.transaction() as db:
            db.execute("UPDATE requests SET done = 1 WHERE id = ?", (row["id"],))
            if problem:
                text = problem.encode("utf-8", "backslashreplace")[: live.INLINE_BYTES]
                body, key = text.decode("utf-8", "ignore"), mailbox.REFUSAL
                mailbox.post(db, row["id"], key, row["session"], "", body, messages.NOTHING)
        if problem and session:
            threading.Thread(target=waking.rouse, args=(workspace, session)).start()


def _start(workspace: Workspace, review_id: str, fields: dict[str, Any], asker: str) -> None:
    _validate(fields)
    if "resume" in fields:
        actions.resume(workspace, workspace.resolve(fields["resume"]), fields.get("max_rounds"))
        return
    for path in (*fields.get("docs", ()), fields.get("spec", ".")):
        real = os.path.realpath(os.path.join(workspace.root, path))
        if not f"{real}/".startswith(f"{workspace.root}/"):
            raise UserError("bad_request", f"{path} leads outside the repository.")
    given: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in fields.items()}
    given.setdefault("target", next((k for k in ("files", "commit") if given.get(k)), None))
    start.start(workspace, start.plan(workspace, start.Asked(**given, asker=asker)), review_id)
