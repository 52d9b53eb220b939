"""Getting a session to take its mail. The outcome of a wake-up is shown, and decides nothing."""

import time

from reviewtui.core import process
from reviewtui.core.agents import session_status
from reviewtui.core.agents.installed import client_environment, find_client
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.panes.wake_by_typing import Wake, nudge
from reviewtui.core.prompts import live_messages
from reviewtui.core.store import mailbox, sessions

TRIES = 3
INTERVAL = 12.0  # Codex polls its queue every ten seconds
AFTER_FAILURE = 1.0
BUSY_GRACE = 15.0  # with no word from the client, a turn that sent no Stop only looks busy
_QUEUE_TIMEOUT = 20


def wake(checkout: Checkout, session: sessions.Session, tried: int) -> Wake:
    """Through the client's own channel; by its pane where that is missing or has not worked."""
    client = session.client
    if client == "claude" and session.has_bell and tried < TRIES:
        mailbox.ring(session.id)
        if not tried:
            return Wake("sent", "rang its bell")
    elif client == "codex" and session.state != "paused" and not tried:
        if (codex := find_client(client)) is None:
            return nudge(client, checkout.root)
        argv = [codex, "queue", f"--thread={session.id}", f"--message={live_messages.NUDGE}"]
        done = process.run(argv, checkout.root, _QUEUE_TIMEOUT, env=client_environment())
        if done.code == 0:
            return Wake("sent", "through its queue")
        if (typed := nudge(client, checkout.root)).result == "sent":
            return typed
        said = done.last_words(200) or "no answer"
        return Wake("failed", f"`codex queue` failed: {said}")
    return nudge(client, checkout.root)


def _turn(session: sessions.Session) -> session_status.Turn:
    return session_status.latest(session.client, session.transcript, session.pid)


def wake_now(checkout: Checkout, session: sessions.Session) -> None:
    """For a message that nobody waits on. If this fails, it goes at the session's next stop."""
    if session.state == "busy" and _turn(session).state in ("running", "asking"):
        return
    for _ in range(TRIES):
        if wake(checkout, session, tried=0).result != "failed":
            return
        time.sleep(AFTER_FAILURE)


class Waker:
    """Keeps one session's queue moving, whichever review the message at its head belongs to."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._head, self._head_since, self._queued_at = 0, 0.0, 0.0
        self._results: list[Wake] = []
        self._due = self._woken_at = 0.0

    @property
    def failure(self) -> str:
        last = self._results[-1:]
        return last[0].reason if last and last[0].result == "failed" else ""

    def poll(self, mail: mailbox.Mail, session: sessions.Session, awaited: bool) -> str:
        """Do what is due for the message at the head, and say how things stand."""
        now, turn = time.time(), _turn(session)
        if mail.id != self._head:
            self._head, self._head_since = mail.id, now
        if mail.at != self._queued_at:
            self._queued_at, self._results, self._due = mail.at, [], now
        out = mail.state in mailbox.OUT
        if turn.at > mail.at and (out or turn.state == "failed"):
            self._account_for(turn, mail)
            return ""
        if turn.state == "asking":
            return "it waits at a dialog in its pane"
        busy = session.state == "busy" and turn.at <= session.seen
        patient = now < max(self._head_since, session.seen) + BUSY_GRACE
        if busy and (turn.state == "running" or patient):
            return "" if out else "behind its running turn"
        if mail.state in ("sent", "mixed"):
            # The session was restarted; or nobody waits for this one, which holds up later mail.
            if not awaited or (session.state == "idle" and session.seen > mail.at):
                self._account_for(session_status.Turn("ended"), mail)
            return ""
        # A turn has come and gone since the wake-up, so that worked, and the hook did not.
        hookless = bool(self._results) and turn.at > self._woken_at
        # What was skipped is tried again for as long as we wait: a draft may be cleared.
        spent = max(self._count("sent"), self._count("failed")) >= TRIES
        if (hookless or now >= self._due) and not spent:
            tried = 0 if hookless else len(self._results) - self._count("failed")
            self._woken_at = now
            self._results.append(last := wake(self._checkout, session, tried))
            self._due = time.time() + (AFTER_FAILURE if last.result == "failed" else INTERVAL)
        elif hookless:
            return "not picked up: the session's hook did not run. Run `reviewtui doctor`."
        return self._describe(session, now)

    def _account_for(self, turn: session_status.Turn, mail: mailbox.Mail) -> None:
        """The turn is over, and no hook has told us."""
        with self._checkout.ledger.transaction() as db:
            head = mailbox.head(db, mail.session)
            if not head or (head.id, head.at) != (mail.id, mail.at):
                return
            if turn.state == "failed":
                mailbox.fail_turn(db, mail.session, turn.error)
            elif turn.state == "interrupted":
                mailbox.mark(db, mail.id, "failed", mailbox.INTERRUPTED)
            else:
                mailbox.mark(db, mail.id, "queued")

    def _describe(self, session: sessions.Session, now: float) -> str:
        last = self._results[-1]
        if last.result == "sent" and now < self._due:
            return f"wake-up sent, {last.reason}"
        if last.result == "failed" and self._count("failed") < TRIES:
            return "waking it"
        paused = " Esc has paused its queue." if session.state == "paused" else ""
        return (
            f"not picked up; wake-up {last.result}: {last.reason}.{paused} "
            f"Send any prompt in the {session.client} session."
        )

    def _count(self, result: str) -> int:
        return sum(each.result == result for each in self._results)
