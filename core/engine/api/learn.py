"""Proposing rules from the person's own reasons, and writing those that they accept."""

import time
from collections.abc import Callable, Collection, Mapping
from functools import partial

from reviewtui.core.disk import real_path
from reviewtui.core.engine import agent_choice
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import learn_call, tree_writer
from reviewtui.core.errors import Refused, UserError
from reviewtui.core.repo import patching
from reviewtui.core.repo.files import content, read_entry
from reviewtui.core.review.model.lessons import RULES_FILE, Lessons, Rule
from reviewtui.core.review.model.patch import PLAIN_FILE, Change, Entry, is_inside
from reviewtui.core.review.rules import learning
from reviewtui.core.store import lessons
from reviewtui.core.store.locks import log_path, start_worker
from reviewtui.core.store.workers import LEARN
from reviewtui.core.text.safe import flowed

POLL_SECONDS = 0.1
MOST_STARTS = 5


def state(checkout: Checkout) -> Lessons:
    return lessons.load(checkout.ledger, checkout.id)


def ask(checkout: Checkout, agent: str | None = None) -> Lessons:
    """Start the call, unless the last answer was to these very reasons and no agent is named."""
    config, before = checkout.config(), state(checkout)
    config.require_trust("exclude")
    chosen = agent_choice.for_learning(config, agent)
    given = learn_call.reasons(checkout, config, chosen)
    is_same = [(m.key, m.reason) for m in given] == [(e.key, e.note) for e in before.given]
    if before.due or not given or (is_same and not (before.failure or agent)):
        return before
    asked = lessons.update(
        checkout.ledger,
        checkout.id,
        lambda now: now._replace(root=checkout.root, agent=chosen, due=True, failure=None),
    )
    start_worker(checkout.home, LEARN)
    return asked


def wait(checkout: Checkout, asked: Lessons, on_tick: Callable[[], bool | None]) -> Lessons:
    """Until the agent has answered, or `on_tick` returns true. A failed call is raised."""
    if not asked.due:
        return asked
    starts = 0
    while (now := state(checkout)).due and not on_tick():
        starts += start_worker(checkout.home, LEARN)
        if starts > MOST_STARTS:
            message = f"The worker keeps stopping; {log_path(checkout.home)} says why. Mend that."
            raise UserError("worker_failed", message, 70)
        time.sleep(POLL_SECONDS)
    if now.failure:
        raise UserError(now.failure.kind, now.failure.message, 3)
    return now


def accept(checkout: Checkout, texts: Mapping[int, str]) -> list[str]:
    """Add these rules, by their ids and as the person has worded them. Returns what was written."""
    ledger = checkout.ledger
    texts = {rule: ledger.masker.text(flowed(text)) for rule, text in texts.items()}
    if not all(texts.values()):
        raise Refused("A rule cannot be empty. Reject it instead.")
    path = real_path(checkout.root, RULES_FILE)
    if not is_inside(path):
        raise Refused(
            f"{RULES_FILE} is a link that leads out of the checkout. Add the rules by hand."
        )
    with tree_writer.tree_lock(checkout, None):
        learning.require_proposed(state(checkout), texts)
        before = read_entry(checkout.root, path, ledger)
        data = learning.with_rules(content(before, ledger), list(texts.values()))
        mode = before.mode if before else PLAIN_FILE
        change = Change(path, before, Entry(mode, ledger.put(data)))
        _write(checkout, [change], partial(learning.accepted, texts=texts, change=change))
    return list(texts.values())


def reject(checkout: Checkout, ids: Collection[int]) -> None:
    lessons.update(checkout.ledger, checkout.id, partial(learning.rejected, ids=ids))


def undo(checkout: Checkout) -> list[Rule]:
    """Take the last write out of the file, and leave every other edit. Returns its rules."""
    with tree_writer.tree_lock(checkout, None):
        rules = learning.last_written(now := state(checkout))
        path, before, after = now.writes[-1]
        try:
            changes = patching.applying(
                checkout.root, [Change(path, after, before)], checkout.ledger
            )
        except patching.PatchConflict:
            why = f"The undo conflicts with later changes to {path}; nothing was changed."
            raise Refused(f"{why} Remove the rules by hand.") from None
        _write(checkout, changes, learning.undone)
    return rules


def _write(checkout: Checkout, changes: list[Change], record: Callable[[Lessons], Lessons]) -> None:
    update = partial(lessons.update, checkout.ledger, checkout.id, record)
    try:
        tree_writer.write(checkout, changes, lambda: True, update)
    except tree_writer.TreeMoved:
        raise Refused(
            f"{RULES_FILE} was saved just then. Nothing was changed; try again."
        ) from None
    except patching.PatchConflict:
        why = "it is unreadable or too large, or something else has its name"
        raise Refused(f"Cannot write {RULES_FILE}: {why}. Mend that and try again.") from None
