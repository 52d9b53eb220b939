"""What each hook event does: sessions register, replies are taken, and mail is delivered."""

import json
import os
import sqlite3
import zlib

from reviewtui.core.protocol import messages
from reviewtui.core.store import database, mailbox
from reviewtui.core.store.places import bell_path, find_checkout

WAKE = 2  # the exit code with which a FileChanged hook wakes Claude Code
LONGEST_STREAK = 7  # Claude Code drops the ninth continuation in a row without a word
_STATES = {
    "SessionStart": "idle",
    "UserPromptSubmit": "busy",
    "Stop": "idle",
    "StopFailure": "idle",
    "Interrupt": "paused",  # Codex runs no queued message until someone submits a turn
    "SessionEnd": "gone",
}
Event = dict[str, object]


def handle(client: str, event: Event) -> int:
    name, session = _text(event, "hook_event_name"), _text(event, "session_id")
    # Claude Code's `cwd` follows the agent's `cd`.
    project = os.environ.get("CLAUDE_PROJECT_DIR") if client == "claude" else None
    found = find_checkout(project or _text(event, "cwd") or ".")
    if not (session and found and (name in _STATES or name == "FileChanged")):
        return 0
    checkout, home = found
    db = database.connect(home, timeout=10)
    if name == "FileChanged":
        return _ring(db, home, session, event)
    pid = os.environ.get("CLAUDE_PID" if client == "claude" else "REVIEWTUI_PID", "")
    db.execute("BEGIN IMMEDIATE")
    cleared = name == "SessionEnd" and event.get("reason") in ("clear", "resume")
    if not cleared and not (name == "SessionStart" and event.get("source") == "compact"):
        mailbox.see_session(
            db, session, client, checkout, int(pid) if pid.isdecimal() else None, _STATES[name]
        )
    if name == "Stop":
        _stop(db, home, checkout, client, session, event)
        return 0
    mail = mailbox.head(db, session)
    if name == "SessionStart" and client == "claude":
        db.execute("UPDATE sessions SET has_bell = 1 WHERE id = ?", (session,))
        if pid.isdecimal():
            mailbox.succeed(db, session, int(pid))
        _say(
            {
                "hookSpecificOutput": {
                    "hookEventName": name,
                    "watchPaths": [bell_path(home, session)],
                }
            }
        )
    elif mail and mail["state"] in mailbox.OUT:
        if name == "UserPromptSubmit":
            mailbox.mark(db, mail["id"], "mixed")
        elif name in ("Interrupt", "StopFailure"):
            said = _text(event, "last_assistant_message")[:300]
            why = (
                f"The session's turn failed: {said}"
                if name == "StopFailure"
                else "The turn was interrupted."
            )
            mailbox.mark(db, mail["id"], "failed", why)
    db.execute("COMMIT")
    return 0


def _text(event: Event, key: str) -> str:
    value = event.get(key)
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else ""


def _say(output: Event) -> None:
    data = json.dumps(output).encode() + b"\n"
    while data:
        data = data[os.write(1, data) :]


def _ring(db: sqlite3.Connection, home: str, session: str, event: Event) -> int:
    mail = mailbox.head(db, session)
    # The file is also watched under the name that the session had before /clear.
    ours = os.path.dirname(_text(event, "file_path")) == os.path.dirname(bell_path(home, session))
    if not (ours and mail and mail["state"] in ("queued", "claimed")):
        return 0
    os.write(2, messages.NUDGE.encode())
    return WAKE


def _stop(
    db: sqlite3.Connection, home: str, checkout: str, client: str, session: str, event: Event
) -> None:
    """Take the reply, if this is one, and deliver the next message. A transaction is open."""
    text, continued = _text(event, "last_assistant_message"), event.get("stop_hook_active") is True
    turn_id = _text(event, "turn_id") or _text(event, "prompt_id")
    turn = f"{turn_id} {continued} {zlib.crc32(text.encode())}"
    workers = []
    mail = mailbox.head(db, session)
    if mail and mail["state"] in mailbox.OUT and _is_reply(mail, text, continued, turn):
        awaited = mail["expects"] != messages.NOTHING
        mailbox.mark(db, mail["id"], "answered" if awaited else "done", text if awaited else "")
        workers += [mail["review"]] if awaited else []
    elif (request := messages.request_in(text)) is not None:
        # Named after its turn, so a hook that is installed twice asks once.
        seed = f"{session} {turn if turn_id else os.urandom(8).hex()}".encode()
        import hashlib

        row = (
            hashlib.sha256(seed).hexdigest()[:32],
            session,
            os.fsencode(checkout),
            request[:20000],
        )
        db.execute(
            "INSERT OR IGNORE INTO requests (id, session, checkout, body) VALUES (?, ?, ?, ?)", row
        )
        workers.append(mailbox.INTAKE)
    mail = _next_mail(db, client, session, continued)
    if mail:
        mailbox.claim(db, mail["id"], turn)
    # The claim commits before the message is printed, so even a hook that can write nothing more
    # delivers a bounded number of times. A claim that is never marked sent is delivered again.
    db.execute("COMMIT")
    for name in workers:
        from reviewtui.core.store.locks import start_worker

        start_worker(home, name)
    if mail:
        _say(_continuation(client, mail))
        mailbox.mark(db, mail["id"], "sent")


def _is_reply(mail: sqlite3.Row, text: str, continued: bool, turn: str) -> bool:
    """Ordinary chat is no reply: it must answer our own continuation, or say that it is one."""
    if mail["turn"] == turn:  # the very event that the message was delivered on
        return False
    if mail["expects"] == messages.NOTHING:
        return continued or mail["state"] == "mixed"
    if header := messages.read_header(text):
        return header == messages.read_header(mail["header"])
    if mail["expects"] == messages.VERDICT and messages.has_verdict_line(text):
        return True
    return continued and bool(mail["state"] == "sent")


def _next_mail(
    db: sqlite3.Connection, client: str, session: str, continued: bool
) -> sqlite3.Row | None:
    while (mail := mailbox.head(db, session)) and mail["deliveries"] >= mailbox.MOST_DELIVERIES:
        mailbox.mark(db, mail["id"], "failed", "The session never answered the message.")
    if mail is None:
        return None
    streak = (
        db.execute("SELECT streak FROM sessions WHERE id = ?", (session,)).fetchone()[0]
        if continued
        else 0
    )
    if client == "claude" and streak >= LONGEST_STREAK:
        mailbox.mark(db, mail["id"], "queued")  # the worker wakes the session for it
        return None
    db.execute("UPDATE sessions SET streak = ?, state = 'busy' WHERE id = ?", (streak + 1, session))
    return mail


def _continuation(client: str, mail: sqlite3.Row) -> Event:
    # Claude Code shows a block as a problem and sends its text twice, so context is tried first.
    if client == "claude" and not mail["deliveries"]:
        return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": mail["body"]}}
    return {"decision": "block", "reason": mail["body"]}
