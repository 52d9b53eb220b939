"""Reviews made elsewhere: starting from one, or handing one in as the reply that is awaited."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial

from reviewtui.core.config import templates
from reviewtui.core.engine import holding, outgoing
from reviewtui.core.engine.api import catalog, new_settings, start
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import locate_findings
from reviewtui.core.engine.effects.calls import call_key
from reviewtui.core.engine.effects.replies import taking_reply, usable_reading
from reviewtui.core.engine.effects.rounds import stored_event
from reviewtui.core.errors import UserError
from reviewtui.core.formats.reply import read_import
from reviewtui.core.repo import diffs
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import IMPORTED, Target
from reviewtui.core.review.rules import answers
from reviewtui.core.review.rules.intake import Located
from reviewtui.core.review.rules.scheduler import Batch, unanswered


def recorded(checkout: Checkout, role: str, text: str) -> list[ev.Event]:
    key = f"import/{time.time()}"
    return [
        ev.CallStarted(key, "review", role, IMPORTED),
        ev.CallEnded(key, checkout.ledger.put_text(text)),
    ]


def _require_text(text: str) -> None:
    if not text.strip():
        raise UserError(
            "empty_import", "There is nothing to import: the text is empty. Check the file."
        )


def beginning(
    checkout: Checkout, asked: start.StartOptions, located: Sequence[Located], pull: str = ""
) -> list[tuple[float, ev.Event]]:
    """The first events of a review of the files that these findings name."""
    status = checkout.git.status()
    files = tuple(
        sorted({each.claim.file for each in located if each.claim.file and each.anchor.source})
    )
    target = Target("import", status.head, files=files, pull=pull)
    held = holding.held(checkout, target, status.head, asked.ignore_repo_config)
    config = checkout.config(asked.ignore_repo_config, held)
    tree = checkout.tree(config.exclude)
    workflow = templates.workflow(config._replace(workflows={}), "roundtrip")
    settings_for = partial(
        new_settings.of, checkout, config, workflow=workflow, target=target, status=status
    )
    settings = settings_for(asked, needs_reviewer=False)
    if config.reviewer and not (asked.reviewer or asked.verifier or config.verifier):
        # The usual reviewer can still split a text up, but an import must not depend on it.
        with suppress(UserError):
            settings = settings_for(asked._replace(verifier=config.reviewer), needs_reviewer=False)
    settings = new_settings.with_docs(settings, config, files, held)
    opened = stored_event(checkout, tree, 1, diffs.collect(tree, target, status, True))
    now = time.time()
    return [(now, ev.Started(settings)), (now, opened._replace(held=held))]


def start_from(
    checkout: Checkout, asked: start.StartOptions, text: str, saved: float | None = None
) -> Review:
    """`saved` is when the text's file was written, if it came from one."""
    _require_text(text)
    text = checkout.ledger.masker.text(text)  # before a reader can cut a token in two
    reading = answers.whole_import(read_import(text), text)
    config = checkout.config(asked.ignore_repo_config)
    config.require_trust("exclude")
    tree = checkout.tree(config.exclude)
    read = cache(tree.read)
    reading = locate_findings.from_root(checkout, reading, asked.cwd, read, saved)
    located = locate_findings.locate(
        checkout, reading.claims, locate_findings.resolver(checkout), read
    )
    timeline = beginning(checkout, asked, located)
    checkout.enlist()
    with checkout.ledger.transaction():
        review = checkout.ledger.create(start.new_id(), timeline)
        admit = locate_findings.plan_intake(checkout, review, IMPORTED, located, read)
        review = checkout.ledger.update(
            review.id,
            lambda new: [
                *recorded(checkout, IMPORTED, text),
                *admit(new),
                *(answers.reviewed(new, each.role, reading) for each in new.workflow.reviewers),
            ],
        )
    checkout.revive()
    return review


def hand_in(
    checkout: Checkout,
    review_id: str,
    text: str,
    cwd: str | None = None,
    saved: float | None = None,
) -> Review:
    """For a reply that reached the user another way, such as in a session whose hook is off."""
    _require_text(text)
    began = catalog.adopt(checkout, review_id)
    text = outgoing.text(checkout, began, text)
    reading = usable_reading(text, needs_verdict_line=False)
    if isinstance(reading, ev.Failure):
        raise UserError(
            reading.kind, f"That is no complete review, so it was not taken in. {reading.message}"
        )

    def awaited(review: Review) -> str:
        roles = [*unanswered(review), *(each.role for each in review.round.failed)]
        if not roles or review.abandoned:
            raise UserError("not_waiting", f"Review {review.short_id} is waiting for no reply.")
        return roles[0]

    role = awaited(began)
    if reading.paths_from == "folder":
        read = locate_findings.round_reader(checkout, began)
        reading = locate_findings.from_root(checkout, reading, cwd, read, saved)
    take = taking_reply(checkout.of(began), began, role, reading)

    def events(review: Review) -> list[ev.Event]:
        batch = Batch("review", role=role)
        if (awaited(review), call_key(review, batch)) != (role, call_key(began, batch)):
            raise UserError("not_waiting", "Another reply has just come in. Look at it first.")
        call = recorded(checkout, role, text)
        return [*call, *take(after(review, call))]

    review = checkout.ledger.update(review_id, events)
    checkout.revive()
    return review
