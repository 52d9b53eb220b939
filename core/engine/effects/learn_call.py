"""The call that proposes rules. It belongs to no review, so it has a worker of its own."""

import os
import shutil
import threading
from collections.abc import Callable, Sequence

from reviewtui.core.agents import limit_notice, registry
from reviewtui.core.agents.base import Answer, Request
from reviewtui.core.config import templates
from reviewtui.core.config.load import Config
from reviewtui.core.disk import real_path
from reviewtui.core.engine import agent_choice, outgoing
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import surroundings
from reviewtui.core.engine.effects.failures import failure_of
from reviewtui.core.engine.site import work_folder
from reviewtui.core.errors import UserError
from reviewtui.core.formats.jsontext import json_values
from reviewtui.core.prompts import learn_prompt
from reviewtui.core.prompts.schemas import schema_of
from reviewtui.core.repo import scratch
from reviewtui.core.review.model.lessons import RULES_FILE, Lessons
from reviewtui.core.review.model.memory import Memory, entry_of
from reviewtui.core.review.rules import learning
from reviewtui.core.store import lessons, listing, memories
from reviewtui.core.store.ledger import Ledger
from reviewtui.core.store.paths import folder
from reviewtui.core.store.workers import LEARN
from reviewtui.core.text.safe import flowed

MOST_REASONS = 200


def reasons(checkout: Checkout, config: Config, agent: str) -> list[Memory]:
    """The newest dismissals in the person's own words, on files that the agent may know of."""
    private = checkout.tree(config.exclude).private
    denied = agent_choice.denied_in(config, checkout.root, agent)
    found = memories.in_own_words(checkout.ledger, MOST_REASONS)
    return [
        m for m in found if m.claim.file and not (private(m.claim.file) or denied(m.claim.file))
    ]


def serve(ledger: Ledger) -> None:
    """A request stays due until its answer is recorded, so the next worker redoes a killed call."""
    for checkout_id in lessons.due(ledger):
        asked = lessons.load(ledger, checkout_id)
        checkout = Checkout(asked.root, ledger.home, ledger)
        lessons.update(ledger, checkout_id, _outcome(checkout, asked))
        if not listing.is_going_on(ledger, checkout.root, checkout_id):
            scratch.clear(checkout.root, registry.CLIENTS)


def _outcome(checkout: Checkout, asked: Lessons) -> Callable[[Lessons], Lessons]:
    try:
        return _learn(checkout, asked)
    except Exception as error:
        failure = checkout.ledger.masker.record(failure_of(error, checkout.home))
    return lambda now: now._replace(due=False, failure=failure)


def _learn(checkout: Checkout, asked: Lessons) -> Callable[[Lessons], Lessons]:
    config, masker = checkout.config(), checkout.ledger.masker
    config.require_trust("exclude")
    given = reasons(checkout, config, asked.agent)
    outgoing.note_encrypted_files(checkout)
    masker.look_again()
    for source in {each.anchor.source for each in given}:  # a finding may quote a token in it
        masker.learn(checkout.ledger.get(source))
    try:
        answer = _call(checkout, config, asked, list(map(masker.record, given)))
    finally:
        shutil.rmtree(work_folder(checkout.home, LEARN), ignore_errors=True)
    answer = limit_notice.heeded(asked.agent, masker.record(answer))
    if answer.failure:
        raise UserError(answer.failure.kind, answer.failure.message)
    if (proposals := learn_prompt.read_rules(json_values(answer.text))) is None:
        began = flowed(answer.text)[:200]
        shown = f"It began: {began}" if began else "It was empty."
        raise UserError("bad_reply", f"{asked.agent} gave no readable rules. Try again. {shown}")
    entries = [masker.record(entry_of(each)) for each in given]
    proposals = [(masker.text(text), numbers) for text, numbers in proposals]  # JSON may escape
    return lambda now: learning.answered(now, entries, proposals)


def _call(checkout: Checkout, config: Config, asked: Lessons, given: Sequence[Memory]) -> Answer:
    spec, masker = agent_choice.spec(config, asked.agent), checkout.ledger.masker
    denied = agent_choice.denied_in(config, checkout.root, asked.agent)
    tree, path = checkout.tree(config.exclude), real_path(checkout.root, RULES_FILE)
    rules = outgoing.files(checkout)(path, b"" if denied(path) else tree.read(path) or b"")
    task = templates.text(config, "prompts/learn")
    prompt = learn_prompt.prompt(task, given, asked, rules.decode("utf-8", "replace"))
    work = work_folder(checkout.home, LEARN)
    use = scratch.Use(spec.client, denied, tuple(config.exclude), for_edits=False)
    with scratch.lease(tree, tree.snapshot, masker, use) as copy:
        request = Request(
            task="learn",
            role="learner",
            round=0,
            findings=(),
            prompt=masker.text(prompt),
            schema=schema_of("learn"),
            cwd=copy.root,
            attachments=folder(work, "attachments"),
            private=folder(work, os.urandom(6).hex()),
            timeout=config.timeout,
            cancel=threading.Event(),
            on_activity=lambda _: None,
            checkout=checkout.root,
            surroundings=surroundings.of(checkout),
            keep_fds=(copy.lock,),
        )
        return registry.call(spec, request)
