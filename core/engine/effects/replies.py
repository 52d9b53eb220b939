"""Reading a reviewer's reply, and working out what it does to the review."""

from collections.abc import Callable

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import locate_findings
from reviewtui.core.engine.effects.recalling import Reader
from reviewtui.core.engine.site import Decide
from reviewtui.core.errors import UserError
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.claim import Reading
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import answers
from reviewtui.core.review.rules.scheduler import unanswered


def usable_reading(text: str, needs_verdict_line: bool) -> Reading | ev.Failure:
    # Slow to import, and a worker that only fixes never needs it.
    from reviewtui.core.formats.reply import read_reply

    try:
        reading = read_reply(text)
        why = answers.unusable(reading, needs_verdict_line)
    except UserError as error:
        return ev.Failure("too_large", error.message)
    if why:
        start = " ".join(text[:400].split())[:200]
        shown = f"It began: {start}" if start else "It was empty."
        return ev.Failure(
            "bad_reply", f"{why} Retry, or read it with `reviewtui show --raw`. {shown}"
        )
    return reading


def taking_reply(
    checkout: Checkout,
    began: Review,
    role: str,
    reading: Reading | ev.Failure,
    edited: tuple[str, ...] = (),
) -> Decide:
    if isinstance(reading, ev.Failure):
        return lambda now: [answers.missed(now, role, reading)]
    read = locate_findings.round_reader(checkout, began)
    admit = admitting(checkout, began, role, reading, read)
    bring_back = locate_findings.plan_returns(checkout, began, read)

    def events(now: Review) -> list[ev.Event]:
        arrived = admit(now)
        if set(unanswered(now)) <= {role}:  # so that no reviewer raises one of them a second time
            arrived += bring_back(fold.after(now, arrived))
        return [*arrived, answers.reviewed(fold.after(now, arrived), role, reading, edited)]

    return events


def admitting(
    checkout: Checkout, began: Review, role: str, reading: Reading, read: Reader
) -> Callable[[Review], list[ev.Event]]:
    resolve = locate_findings.resolver(checkout, began.files)
    agent = began.agent_of(role)
    saw_copy = bool(agent) and not (agent.is_live or agent.is_tool)
    located = locate_findings.locate(checkout, reading.claims, resolve, read, saw_copy)
    # A replacement goes in with no author, so it must not reach beyond what was under review.
    scope = set(began.files)
    located = [
        each if each.claim.file in scope else each._replace(claim=each.claim._replace(edits=()))
        for each in located
    ]
    return locate_findings.plan_intake(
        checkout, began, role, located, read, reading.outcome == "cut_off"
    )
