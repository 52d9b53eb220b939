"""What each hook event does: sessions register, replies are taken, and mail is delivered."""

import json
import os
import zlib

from reviewtui.core.prompts import live_messages
from reviewtui.core.store import database, lobby, mailbox, sessions
from reviewtui.core.store.paths import (
    bell_path,
    end_waiting,
    find_checkout,
    read_waiting,
    renew_nonce,
)

Event = dict[str, object]
WAKE = 2  # the exit code with which a FileChanged hook wakes Claude Code
LONGEST_STREAK = 7  # Claude Code drops the ninth continuation in a row without a word
SNAPSHOT_SECONDS = 20
_STATES = {
    "SessionStart": "idle",
    "UserPromptSubmit": "busy",
    "Stop": "idle",
    "StopFailure": "idle",
    "Interrupt": "paused",  # Codex runs no queued message until someone submits a turn
    "SessionEnd": "gone",
}


def parse(data: bytes) -> Event:
    """The event; an empty one for anything but a JSON object."""
    try:
        value = json.loads(data.decode("utf-8", "replace"), parse_int=float)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def text(event: Event, key: str) -> str:
    value = event.get(key)
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else ""


def say(output: Event) -> None:
    print(json.dumps(output), flush=True)


def handle(client: str, event: Event) -> int:
    name, session = text(event, "hook_event_name"), text(event, "session_id")
    if not (session and (name in _STATES or name in ("FileChanged", "PreToolUse"))):
        return 0
    if (found := _place(client, event)) is None:
        return 0
    checkout, home = found
    if name == "UserPromptSubmit" and client == "codex":  # only Codex has the sandbox
        renew_nonce(session, checkout)
    if name == "SessionEnd":
        lobby.forget(session)
    has_ledger = os.path.exists(database.ledger_path(home))
    if name == "FileChanged":
        return _answer_bell(database.connect(home, 10), session, event) if has_ledger else 0
    if name == "PreToolUse":
        if has_ledger:
            _allow_own_file(database.connect(home, 10), home, session, event)
        return 0
    given = os.environ.get("CLAUDE_PID" if client == "claude" else "REVIEWTUI_PID", "")
    pid = int(given) if given.isdecimal() else None
    compacted = name == "SessionStart" and event.get("source") == "compact"
    state = "busy" if compacted else _STATES[name]
    ephemeral = event.get("transcript_path", "") is None
    transcript = sessions.EPHEMERAL if ephemeral else text(event, "transcript_path")
    if gets_bell := name == "SessionStart" and client == "claude":
        say({"hookSpecificOutput": {"hookEventName": name, "watchPaths": [bell_path(session)]}})
    if not (has_ledger or (name == "Stop" and _asks_for_review(session, event))):
        if name != "SessionEnd":
            lobby.see(home, session, client, checkout, pid, state, transcript, gets_bell)
        return 0
    db = database.connect(home, timeout=10)
    lobby.admit(db, home, only=session)
    database.begin(db)
    if not (name == "SessionEnd" and event.get("reason") in ("clear", "resume")):
        sessions.see(db, session, client, checkout, pid, state, transcript)
    if name == "Stop":
        _stop(db, home, checkout, client, session, event)
        return 0
    if name in ("UserPromptSubmit", "SessionEnd"):
        end_waiting(home, session)
    if gets_bell:
        sessions.update(db, session, has_bell=True)
        if pid:
            mailbox.succeed(db, session, pid)
    mail = mailbox.head(db, session)
    if name == "StopFailure":
        mailbox.fail_turn(db, session, text(event, "last_assistant_message"))
    elif mail and mail.state in mailbox.OUT:
        if name == "Interrupt":
            mailbox.mark(db, mail.id, "failed", mailbox.INTERRUPTED)
        elif name == "UserPromptSubmit" or compacted:
            mailbox.mark(db, mail.id, "mixed")
    db.commit()
    return 0


def _place(client: str, event: Event) -> tuple[str, str] | None:
    """The checkout that a session works in, and our folder in its repository.

    Claude Code's `cwd` follows the agent. That may take the session to another worktree, but the
    session stays with the repository that it was started in.
    """
    here = find_checkout(text(event, "cwd") or ".")
    if client != "claude" or not (project := os.environ.get("CLAUDE_PROJECT_DIR")):
        return here
    began = find_checkout(project)
    return here if here and began and here[1] == began[1] else began


def _asks_for_review(session: str, event: Event) -> bool:
    if (request := live_messages.request_in(text(event, "last_assistant_message"))) is None:
        return False
    from reviewtui.hooks import sandbox_requests

    return sandbox_requests.is_genuine(session, request)


def _answer_bell(db: database.Connection, session: str, event: Event) -> int:
    mail = mailbox.head(db, session)
    # The file is also watched under the name that the session had before /clear.
    ours = os.path.dirname(text(event, "file_path")) == os.path.dirname(bell_path(session))
    if not (ours and mail and mail.state in ("queued", "claimed")):
        return 0
    os.write(2, live_messages.NUDGE.encode())
    return WAKE


def _allow_own_file(db: database.Connection, home: str, session: str, event: Event) -> None:
    """In a linked worktree, the files that our messages name lie outside the session's folder."""
    given = event.get("tool_input")
    if event.get("tool_name") != "Read" or not isinstance(given, dict):
        return
    path, work = os.path.realpath(text(given, "file_path")), os.path.join(home, "work", "")
    review, inside, _ = path.removeprefix(work).partition("/")
    if path.startswith(work) and inside and mailbox.was_given(db, session, review):
        allowed = {"hookEventName": "PreToolUse", "permissionDecision": "allow"}
        say({"hookSpecificOutput": allowed})


def _stop(
    db: database.Connection, home: str, checkout: str, client: str, session: str, event: Event
) -> None:
    """Take the reply, if this is one, and deliver the next message. A transaction is open."""
    said, continued = text(event, "last_assistant_message"), event.get("stop_hook_active") is True
    turn_id = text(event, "turn_id") or text(event, "prompt_id")
    turn = f"{turn_id} {continued} {zlib.crc32(said.encode())}"
    known = sessions.find(db, session)
    streak = known.streak if known and continued else 0
    mail, worker = mailbox.head(db, session), None
    # Our hook may be installed twice, and then sees the event that it delivered on once more.
    echo = bool(mail and mail.turn == turn)
    replied = bool(mail and not echo and _is_reply(mail, said, continued))
    answered, asked = mail if replied else None, False
    if mail and replied and mail.expects != live_messages.NOTHING:
        mailbox.answer(db, mail, said)
        worker = mail.review
    else:
        if mail and replied:
            mailbox.mark(db, mail.id, "done")
        if (request := live_messages.request_in(said)) is not None:
            from reviewtui.hooks import sandbox_requests

            if sandbox_requests.may_ask(mail, replied, streak):
                asked = sandbox_requests.file(db, home, session, checkout, turn, request, streak)
                worker = mailbox.INTAKE if asked else None
    mail = _next_mail(db, session)
    postponed = client == "claude" and streak >= LONGEST_STREAK
    if mail and not postponed and mail.expects in (live_messages.EDIT, live_messages.EDIT_DUE):
        mail = _after_snapshot(db, home, mail, worker)
    if mail and postponed:
        mailbox.mark(db, mail.id, "queued")
    elif mail:
        # A third event like this one is no echo: the agent has said the same thing again.
        mailbox.claim(db, mail.id, "" if echo else turn)
        streak += 1
    reminder = ""
    if (answered or asked) and not (mail or postponed):
        reminder = _reminder(db, home, session, answered)
        streak += bool(reminder)
    state = "busy" if reminder or (mail and not postponed) else "idle"
    sessions.update(db, session, streak=streak, state=state)
    # The claim commits before the message is printed, so even a hook that can write nothing more
    # delivers a bounded number of times. A claim that is never marked sent is delivered again.
    db.commit()
    if mail and not postponed:
        say(_continuation(client, mail.body, again=bool(mail.deliveries)))
        mailbox.mark(db, mail.id, "sent")
    elif reminder:
        say(_continuation(client, reminder, again=False))
    elif mail and mail.expects == live_messages.NOTHING:  # no worker waits to wake the session
        mailbox.ring(session)
    if worker:
        from reviewtui.core.store.locks import start_worker

        start_worker(home, worker)


def _after_snapshot(
    db: database.Connection, home: str, mail: mailbox.Mail, other_worker: str | None
) -> mailbox.Mail | None:
    """Hold a request to edit until the worker has recorded the tree that the session now leaves."""
    import time

    from reviewtui.core.store.locks import start_worker

    mailbox.expect(db, mail.id, live_messages.EDIT_DUE)
    sessions.update(db, mail.session, state="busy")
    db.commit()
    deadline = time.monotonic() + SNAPSHOT_SECONDS
    for name in filter(None, (other_worker, mail.review)):
        start_worker(home, name)
    while time.monotonic() < deadline:
        now = mailbox.head(db, mail.session)
        if now is None or now.expects != live_messages.EDIT_DUE:
            break
        time.sleep(0.01)
    database.begin(db)
    now = _next_mail(db, mail.session)
    if now is None or now.expects not in (live_messages.EDIT, live_messages.EDIT_DUE):
        return now
    mailbox.expect(db, now.id, live_messages.EDIT)  # the worker wakes the session for it again
    return None


def _is_reply(mail: mailbox.Mail, said: str, continued: bool) -> bool:
    """Ordinary chat is no reply: it must answer our own continuation, or say that it is one."""
    if not mail.deliveries:
        return False
    if mail.expects == live_messages.NOTHING:
        return bool(mail.state == "mixed" or (continued and mail.state in mailbox.OUT))
    if header := live_messages.read_header(said):
        return header == live_messages.read_header(mail.header)
    if mail.expects == live_messages.VERDICT and live_messages.has_verdict_line(said):
        return True
    return continued and bool(mail.state == "sent")


def _reminder(
    db: database.Connection, home: str, session: str, answered: mailbox.Mail | None
) -> str:
    """Sends a session back to the wait that it left in order to take a message."""
    waiting = read_waiting(home, session)
    if not (waiting and mailbox.is_under_way(db, waiting[0])):
        return ""
    review, number = waiting
    # A sandboxed wait cannot note how far it has come, but work comes only from a finished round.
    if answered and answered.review == review and answered.expects == live_messages.ANSWER:
        header = live_messages.read_header(answered.header)
        number = max(number, header[2] + 1 if header else 0)
    return live_messages.go_on_waiting(review, number)


def _next_mail(db: database.Connection, session: str) -> mailbox.Mail | None:
    while (mail := mailbox.head(db, session)) and mail.deliveries >= mailbox.MOST_DELIVERIES:
        mailbox.mark(db, mail.id, "failed", "The session never answered the message.")
    return mail


def _continuation(client: str, body: str, again: bool) -> Event:
    # Claude Code shows a block as a problem and sends its text twice, so context is tried first.
    if client == "claude" and not again:
        return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": body}}
    return {"decision": "block", "reason": body}
