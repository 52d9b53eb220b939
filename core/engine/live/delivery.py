"""Calls to a session that the user keeps open: post the message, wake the session, wait."""

import os
import time
from collections.abc import Callable
from datetime import datetime

from reviewtui.core import process
from reviewtui.core.agents import hook_entries, limits
from reviewtui.core.agents.base import Answer, Request
from reviewtui.core.disk import write_private
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.live.wake import Waker
from reviewtui.core.engine.site import Site, work_folder
from reviewtui.core.prompts import live_messages
from reviewtui.core.review.model.agent_names import AgentName
from reviewtui.core.review.model.events import Failure
from reviewtui.core.review.model.masks import Masked
from reviewtui.core.review.model.review import Review
from reviewtui.core.store import mailbox, sessions, workers
from reviewtui.core.store.locks import start_worker

_POLL, _POLL_BEHIND = 0.05, 0.15
_REVIVE_SECONDS = 2.0
_REOPEN = {
    "codex": "Run `codex resume {}`, send it any prompt",
    "claude": "Run `claude --resume {}`",
}
_MIXED = "another prompt came in between; the request is repeated if it was dropped"


def send(
    checkout: Checkout,
    review: Review,
    agent: AgentName,
    key: str,
    text: str,
    expects: str,
    gist: str,
) -> int:
    """Queue a message in the review's thread. The caller holds the transaction.

    A text that is too long goes into a file, and the message gives its `gist` and the path.
    """
    header = live_messages.header(review.settings.kind, review.id, review.number)
    masker = checkout.ledger.masker
    text = masker.text(text)
    with checkout.ledger.connection() as db:
        found = sessions.find(db, agent.session)
        session = found.id if found else agent.session
        earlier = mailbox.last_of(db, review.id, session)

        def framed(content: str) -> Masked:
            lines = [header, *([f"in_reply_to={earlier}"] if earlier else []), "", content]
            if expects != live_messages.NOTHING:
                lines.append(live_messages.where(checkout.root))
                lines += ["Open your final message with this line, unchanged:", header]
            return masker.text("\n".join(lines).encode("utf-8", "backslashreplace").decode())

        body = framed(text)
        # Codex escapes these three for XML, which would alter code.
        altered = agent.startswith("codex") and any(each in text for each in "<>&")
        if len(body) > live_messages.LONGEST or altered:
            data = text.encode("utf-8", "backslashreplace")
            name = f"message-{checkout.ledger.put(data)[:12]}.md"
            path = os.path.join(work_folder(checkout.home, review.id), name)
            write_private(path, data)
            body = framed(f"{gist}\nRead all of this file and do what it says: {path}")
        return mailbox.post(db, review.id, key, session, header, body, expects)


def post(site: Site, agent: AgentName, key: str, request: Request) -> int:
    hook_entries.repair()
    numbers = ", ".join(map(str, request.findings[:20]))
    gist = f"reviewtui has a task for you: {request.task}{numbers and f' (finding {numbers})'}."
    if request.task != "review":
        expects = live_messages.EDIT if request.edits else live_messages.ANSWER
        return send(site.checkout, site.review, agent, key, request.prompt, expects, gist)
    last = next((c for c in reversed(site.review.calls) if c.request.key == key), None)
    if last and last.result and last.result.failure and last.result.failure.kind == "timeout":
        # The request that timed out is still in the mailbox. Its reply counts only for that code.
        has_diff = site.review.settings.target.has_diff
        same_prompt = last.request.prompt == site.ledger.put_text(request.prompt)
        with site.ledger.connection() as db:
            if same_prompt and (has_diff or site.review.round.at <= last.started):
                mailbox.send_again(db, site.review.id, key)
            else:
                mailbox.finish(db, site.review.id, key)
    return send(site.checkout, site.review, agent, key, request.prompt, live_messages.VERDICT, gist)


def wait(
    site: Site,
    agent: AgentName,
    part: str | None,
    mail_id: int,
    key: str,
    on_delivery: Callable[[], None] | None,
) -> Answer:
    """`on_delivery` runs while the hook holds a request to edit, about to hand it over."""
    deadline = time.monotonic() + site.review.settings.timeout
    waker, shown, revival = Waker(site.checkout), ("", ""), 0.0
    while True:
        late = time.monotonic() > deadline  # noted first, so that a last look follows it
        with site.ledger.connection() as db:
            mail = mailbox.get(db, mail_id)
            head = mailbox.head(db, mail.session) or mail
            awaited = mailbox.first_awaited(db, mail.session) or mail
            # Read last: a session that has just been given the message must not look idle.
            session = sessions.find(db, mail.session)
        if mail.expects == live_messages.EDIT_DUE and on_delivery:
            on_delivery()
            with site.ledger.transaction() as db:
                mailbox.expect(db, mail_id, live_messages.ANSWER)
            continue
        if mail.state == "answered":
            return Answer(live_messages.without_header(mail.reply))
        if mail.state in ("failed", "done"):
            why = f"{mail.reply} Retry to send it again.".strip()
            limit = limits.failure(agent.label, mail.reply, datetime.now().astimezone())
            return Answer(failure=limit or Failure("interrupted", why))
        if session is None or not sessions.is_alive(session):
            how = _REOPEN[session.client].format(session.id) if session else "Reopen it"
            why = (
                f"The session has ended. {how} and retry, or start a new one here and retry. "
                f"If several are open: `reviewtui retry --{part} {agent.label}`."
            )
            return Answer(failure=Failure("session_gone", why))
        if late:
            why = waker.failure and f" The wake-up failed: {waker.failure}."
            return Answer(failure=Failure("timeout", f"{session.client}-live timed out.{why}"))
        first, note = head.id == mail_id, ""
        if awaited.id == mail_id:
            note = waker.poll(head, session, awaited=first)
        elif awaited.review != site.review.id and time.monotonic() > revival:
            revival = time.monotonic() + _REVIVE_SECONDS
            start_worker(site.checkout.home, awaited.review)  # in case that one was killed
        if not first:
            now = ("queued", "; ".join(filter(None, ("behind another message", note))))
        elif mail.state == "mixed":
            now = ("picked up", note or _MIXED)
        else:
            now = ("working" if mail.state == "sent" else "queued", note)
        if now != shown:
            workers.report(site.ledger, site.review.id, key, *(shown := now))
        if site.cancel.wait(_POLL if awaited.id == mail_id else _POLL_BEHIND):
            raise process.Cancelled
