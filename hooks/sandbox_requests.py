"""Filing the request with which a sandboxed session ends its message. A transaction is open."""

import hashlib
import json
import time

from reviewtui.core.prompts import live_messages
from reviewtui.core.store import database, mailbox, requests, sessions, tokens
from reviewtui.core.store.locks import start_worker
from reviewtui.core.store.paths import renew_nonce

START_SECONDS = 20
_STALE = "stale"  # the key of the message below
_RUN_AGAIN = (
    f"{live_messages.PREFIX} That request line is out of date, so nothing was started. If the user "
    "wants it now, run the reviewtui command again and end your message with the line it prints."
)


def is_genuine(session: str, request: str) -> bool:
    """Whether a command printed this line for this session, just now or earlier."""
    return tokens.examine(session, request)[0] != tokens.FALSE


def may_ask(mail: mailbox.Mail | None, replied: bool, streak: int) -> bool:
    """An agent that answers our message, or the wake-up for a refusal, by asking must come to rest.

    The one exception is the agent that we have just told to ask again.
    """
    if mail and replied and mail.key == _STALE:
        return True
    unanswered = None if replied else mail
    refused = unanswered and unanswered.key in (mailbox.REFUSAL, _STALE)
    reviewing = unanswered and unanswered.expects == live_messages.VERDICT and unanswered.deliveries
    return not (streak or refused or reviewing)


def file(
    db: database.Connection,
    home: str,
    session: str,
    checkout: str,
    turn: str,
    request: str,
    streak: int,
) -> bool:
    """Whether the request was filed. Only a turn's first try is told that it is stale."""
    # Named after its turn, so a hook that is installed twice asks once.
    name = hashlib.sha256(f"{session} {turn}".encode()).hexdigest()[:32]
    if requests.has(db, name):
        return False
    standing, fields = tokens.examine(session, request)
    if standing == tokens.STALE and not streak:
        # These are our own fixed words, and the hook has no time for a scan.
        mailbox.post(db, name, _STALE, session, "", _RUN_AGAIN, live_messages.NOTHING)  # type: ignore[arg-type]
    if standing != tokens.FRESH:
        return False
    renew_nonce(session, checkout)
    requests.add(db, name, session, checkout, fields)
    if json.loads(fields).get("wait"):
        _see_it_started(db, home, session, name)
    return True


def _see_it_started(db: database.Connection, home: str, session: str, name: str) -> None:
    """Keep the turn open, so that the session can wait for the review in it or hear the refusal."""
    sessions.update(db, session, state="busy")
    db.commit()
    start_worker(home, mailbox.INTAKE)
    deadline = time.monotonic() + START_SECONDS
    while not requests.is_done(db, name) and time.monotonic() < deadline:
        time.sleep(0.02)
    database.begin(db)
