"""Calls to a session that the user keeps open: post the message, wake the session, wait."""

import os
import sqlite3
import time

from reviewtui.core import process
from reviewtui.core.agents import hook_entries
from reviewtui.core.agents.base import Answer, Request
from reviewtui.core.engine.job import Job, work_folder
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.panes.nudge import Wake, nudge
from reviewtui.core.protocol import messages
from reviewtui.core.review.events import Failure
from reviewtui.core.review.state import Review
from reviewtui.core.store import mailbox
from reviewtui.core.store.places import bell_path, write_private

INLINE_BYTES = 9000  # both clients cut a hook's message at 10,000
WAKE_TRIES = 3
WAKE_INTERVAL = 12.0  # Codex polls its queue every ten seconds
BUSY_GRACE = 15.0  # a turn that ended by Esc or an error sent no Stop, and only looks busy
_POLL = 0.05


def report(job: Job, key: str, stage: str, text: str) -> None:
    with job.ledger.transaction():
        sql = "INSERT OR REPLACE INTO activity VALUES (?, ?, ?, ?, ?)"
        job.ledger.query(sql, job.review.id, key, stage, text, time.time())


def send(
    workspace: Workspace, review: Review, agent: str, key: str, text: str, expects: str
) -> int:
    """Queue a message in the review's thread. The caller holds the transaction."""
    header = messages.header(review.settings.kind, review.id, review.number)
    with workspace.ledger.connection() as db:
        found = mailbox.find_session(db, agent.partition(":")[2])
        session = found["id"] if found else agent.partition(":")[2]
        earlier = mailbox.last_of(db, review.id, session)
        frame = [header, *([f"in_reply_to={earlier}"] if earlier else []), ""]
        data = text.encode("utf-8", "backslashreplace")
        # Codex escapes these three for XML, which would alter code.
        altered = agent.startswith("codex") and any(each in text for each in "<>&")
        if len(data) > INLINE_BYTES or altered:
            name = f"message-{workspace.ledger.put(data)[:12]}.md"
            path = os.path.join(work_folder(workspace.home, review.id), name)
            write_private(path, data)
            data = f"Read all of this file and do what it says: {path}".encode(
                "utf-8", "backslashreplace"
            )
        closing = f"\nOpen your final message with this line, unchanged:\n{header}"
        body = "\n".join([*frame, data.decode()]) + (closing if expects != messages.NOTHING else "")
        return mailbox.post(db, review.id, key, session, header, body, expects)


def post(job: Job, agent: str, key: str, request: Request) -> int:
    hook_entries.repair()
    expects = messages.VERDICT if request.task == "review" else messages.ANSWER
    return send(job.workspace, job.review, agent, key, request.prompt, expects)


def wake(workspace: Workspace, session: sqlite3.Row, tried: int) -> Wake:
    """Through the client's own channel; by its pane where that is missing or has not worked."""
    client = session["client"]
    if client == "claude" and session["has_bell"]:
        write_private(bell_path(workspace.home, session["id"]), f"{time.time()}\n".encode())
        if not tried:
            return Wake("sent", "rang its bell")
    elif client == "codex" and session["state"] != "paused" and not tried:
        argv = ["codex", "queue", "--thread", session["id"], "--message", messages.NUDGE]
        done = process.run(argv, workspace.root, 20)
        if done.code == 0:
            return Wake("sent", "through its queue")
        typed = nudge(client, workspace.root)
        too_old = done.code in (2, 127)
        if typed.result == "sent" or too_old:
            return typed
        return Wake("failed", f"`codex queue` failed: {done.output.strip()[-200:]}")
    return nudge(client, workspace.root)


class _Waker:
    """Wakes the session for one message, three times at most. The outcome decides nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.queued_at = 0.0
        self.last: Wake | None = None
        self._tries = self._sent = 0
        self._due = 0.0

    def tend(self, mail: sqlite3.Row, session: sqlite3.Row) -> str:
        """Wake the session if that is due, and say how things stand."""
        now, client = time.time(), session["client"]
        if mail["at"] != self.queued_at:  # queued afresh, or claimed by a hook that then died
            self.queued_at, self.last, self._tries, self._sent = mail["at"], None, 0, 0
            self._due = now + (2 if mail["state"] == "claimed" else 0)
        if session["state"] == "busy" and now < self.queued_at + BUSY_GRACE:
            return "behind its running turn"
        if now >= self._due and self._tries < WAKE_TRIES:
            self.last = wake(self._workspace, session, self._sent)
            self._tries += 1
            self._sent += self.last.result == "sent"
            self._due = time.time() + (WAKE_INTERVAL if self.last.result != "failed" else 1)
        if self.last is None or self.last.result == "sent":
            return f"wake-up sent, {self.last.reason}" if self.last else ""
        paused = " Esc has paused its queue." if session["state"] == "paused" else ""
        return (
            f"not picked up; wake-up {self.last.result}: {self.last.reason}.{paused} "
            f"Send any prompt in the {client} session."
        )


def wait(job: Job, mail_id: int, key: str) -> Answer:
    deadline, waker, shown = (
        time.monotonic() + job.review.settings.timeout,
        _Waker(job.workspace),
        ("", ""),
    )
    while True:
        late = time.monotonic() > deadline  # noted first, so that a last look follows it
        with job.ledger.connection() as db:
            mail = db.execute("SELECT * FROM mail WHERE id = ?", (mail_id,)).fetchone()
            session = mailbox.find_session(db, mail["session"])
            first = mailbox.head(db, mail["session"])
        if mail["state"] == "answered":
            return Answer(mail["reply"].lstrip().removeprefix(mail["header"]).lstrip())
        if mail["state"] in ("failed", "done"):
            return Answer(
                failure=Failure("interrupted", f"{mail['reply']} Retry to send it again.")
            )
        if session is None or not mailbox.is_alive(session):
            message = "The session has ended. Resume it and retry, or start a new review."
            return Answer(failure=Failure("session_gone", message))
        if late:
            failed = waker.last and waker.last.result == "failed"
            why = f" The wake-up failed: {waker.last.reason}." if waker.last and failed else ""
            return Answer(failure=Failure("timeout", f"{session['client']}-live timed out.{why}"))
        if mail["state"] == "sent":
            now = ("working", "")
        elif mail["state"] == "mixed":
            now = (
                "picked up",
                "another prompt came in between; the request is repeated if it was dropped",
            )
        elif first and first["id"] != mail_id:
            now = ("queued", "behind another message")
        else:
            now = ("queued", waker.tend(mail, session))
        if now != shown:
            report(job, key, *(shown := now))
        if job.cancel.wait(_POLL):
            raise process.Cancelled
