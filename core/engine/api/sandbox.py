"""Requests for a review from a live session. A sandboxed one's reach us through its hook."""

import json
import os
import threading
from typing import Any

from reviewtui.core.disk import is_within
from reviewtui.core.engine import role_choice
from reviewtui.core.engine.api import actions, catalog, start
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.live import wake
from reviewtui.core.errors import UserError
from reviewtui.core.prompts import live_messages
from reviewtui.core.store import mailbox, requests, sessions, tokens
from reviewtui.core.store.ledger import Ledger
from reviewtui.core.store.paths import note_waiting, read_nonce
from reviewtui.core.views import progress


def request_line(root: str, session: str, fields: dict[str, Any]) -> str:
    """What a session must end its message with. Raises UserError for what cannot travel so."""
    from reviewtui.core.engine.api import sandbox_fields

    sandbox_fields.read(fields)
    if (request := tokens.signed(session, fields)) is None:
        raise UserError(
            "no_hook",
            "This sandbox cannot write the review's record, and reviewtui's hook has not seen "
            "this session's prompt. Ask the user to run `reviewtui doctor`, then to ask again.",
        )
    if (own := read_nonce(session)[2]) != root:  # the hook would review that one instead
        raise UserError(
            "other_checkout",
            f"This sandboxed session can ask for reviews only in {own}. Ask the user to run the "
            f"command in {root}, or to start a session there.",
        )
    return f"{live_messages.REQUEST_MARK} {request}"


def require_not_reviewing(checkout: Checkout) -> None:
    """A session that was asked for a review must not hand that job on to another review."""
    if (session := role_choice.calling_session(checkout)) is None:
        return
    with checkout.ledger.connection() as db:
        mail = mailbox.head(db, session.id)
    if mail and mail.expects == live_messages.VERDICT and mail.deliveries:
        raise UserError(
            "called_agent",
            f"This session is the reviewer of review {mail.review[:8]}, so it cannot start a "
            "review of its own. Review the change yourself, and end your turn with your verdict.",
        )


def serve(ledger: Ledger) -> None:
    with ledger.connection() as db:
        waiting = requests.waiting(db)
    for name, asker, root, fields in waiting:
        checkout = Checkout(root, ledger.home, ledger)
        with ledger.connection() as db:
            session = sessions.find(db, asker)
        problem = None
        try:
            # The review takes the request's id, so one that is served twice starts once.
            if session and not ledger.has(name):
                _start(checkout, name, json.loads(fields), session)
        except (UserError, OSError, ValueError) as error:  # such as a name that no file can have
            problem = f"{live_messages.PREFIX} The request was refused. Tell the user why: {error}"
        with ledger.transaction() as db:
            requests.finish(db, name)
            if problem:
                body = ledger.masker.text(problem.encode("utf-8", "backslashreplace").decode())
                body = ledger.masker.text(body[: live_messages.LONGEST])
                mailbox.post(db, name, mailbox.REFUSAL, asker, "", body, live_messages.NOTHING)
        if problem and session:
            threading.Thread(target=wake.wake_now, args=(checkout, session)).start()


def _start(checkout: Checkout, review_id: str, body: object, asker: sessions.Session) -> None:
    from reviewtui.core.engine.api import sandbox_fields

    fields = sandbox_fields.read(body)
    if fields.resume is not None:
        held = catalog.resolve(checkout, fields.resume, stuck="held")
        if fields.reviewer or fields.author:
            actions.hand_over(checkout, held, fields.reviewer, fields.author, asker.agent)
            actions.retry(checkout, held)
        review = actions.resume(checkout, held, fields.max_rounds)
    else:
        _require_inside(checkout.root, [*fields.docs, fields.spec or "."])
        given: dict[str, Any] = fields.for_start()
        planned = start.plan(checkout, start.StartOptions(**given, asker=asker.agent))
        review = start.start(checkout, planned, review_id)
    if fields.wait:
        note_waiting(checkout.home, asker.id, review.id, progress.rounds_reviewed(review) + 1)


def _require_inside(root: str, paths: list[str]) -> None:
    for path in paths:
        if not is_within(os.path.realpath(os.path.join(root, path)), root):
            raise UserError("bad_request", f"{path} leads outside the repository.")
