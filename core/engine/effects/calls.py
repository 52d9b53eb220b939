"""One call to an agent: where it runs, and its record in the ledger."""

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from typing import NamedTuple

from reviewtui.core.agents import limit_notice, registry
from reviewtui.core.agents.base import Answer, Request
from reviewtui.core.engine import agent_choice, holding, outgoing
from reviewtui.core.engine.effects import prompt_context, rounds, surroundings, workplace
from reviewtui.core.engine.live import delivery
from reviewtui.core.engine.site import Site, work_folder
from reviewtui.core.errors import UserError
from reviewtui.core.process import Cancelled
from reviewtui.core.prompts import prompts
from reviewtui.core.prompts.schemas import schema_of
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.files import read_entry
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.repo.syntax import check_syntax
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.agent_names import AgentName
from reviewtui.core.review.model.patch import Change, Check
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import KINDS
from reviewtui.core.review.rules import scheduler
from reviewtui.core.review.rules.scheduler import Batch
from reviewtui.core.store import workers
from reviewtui.core.text.safe import duration, flowed

ACTIVITY_INTERVAL = 0.25
_LAUNCH_SECONDS = 0.5  # an import before then would take turns with the agents' launch
# By task: what reads its reply, where that is slow to import.
_READERS = {"review": "reviewtui.core.formats.reply"}


class Reply(NamedTuple):
    by: str
    answer: Answer
    characters: int
    made: CopyChanges = CopyChanges()  # by an author, in its scratch copy
    edited: tuple[str, ...] = ()  # by a reviewer, who was to change nothing


def call_key(review: Review, batch: Batch) -> str:
    """Unchanged when a call is redone after a kill or a timeout, so its mail is sent once."""
    agent = scheduler.agent_of(review, batch)
    successor = f"@{agent}" if any(each.agent == agent for each in review.assigned) else ""
    if batch.kind == "review":
        mine = [each for each in review.round.misses if each.role == batch.role]
        unread = sum(each.failure.kind == "bad_reply" for each in mine)
        return f"review/{review.number}/{batch.role}/{unread}{successor}"
    tasks = "+".join(f"{each.findings[0]}.{each.id}" for each in batch.tasks[:20])
    return f"{batch.kind}/{tasks}{successor}"


def _role(review: Review, batch: Batch) -> str:
    part = KINDS[batch.kind].agent
    if part == "reviewer":
        return batch.role or review.finding(batch.findings[0]).roles[0]
    return "author" if part == "author" else "skeptic"


def ask(
    site: Site,
    batch: Batch,
    write_prompt: Callable[[prompts.Context], str],
    role: str = "",
    on_delivery: Callable[[], None] | None = None,
) -> Reply:
    """Call an agent, and record that the call has begun. The job records how it ended."""
    review, key, kind = site.review, call_key(site.review, batch), KINDS[batch.kind]
    if not (agent := scheduler.agent_of(review, batch)):
        why = f"No agent is available as {kind.agent}. Start a review with --{kind.agent}."
        raise UserError("no_agent", why)
    task, role = kind.reply or batch.kind, role or _role(review, batch)
    denied = denied_paths(site, agent)
    edits = kind.edits and (batch.kind != "verify" or (site.config.can_test and not agent.is_live))
    with workplace.of(site, batch, agent, denied) as scratch, _private_folder(site) as private:
        cwd = scratch.root if scratch else site.checkout.root
        outgoing.study(site.checkout, review, has_looked=scratch is not None)
        attached = prompt_context.attachments(site, agent)
        prompt = prompt_context.prompt(
            site, batch, cwd, attached, denied, (lambda _: "") if agent.is_tool else write_prompt
        )
        request = Request(
            task=task,
            role=role,
            round=review.number,
            findings=batch.findings,
            prompt=prompt,
            schema=schema_of(task),
            cwd=cwd,
            edits=edits,
            attachments=attached,
            private=private,
            timeout=review.settings.timeout,
            cancel=site.cancel,
            on_activity=_reporter(site, key),
            checkout=site.checkout.root,
            repo_config=not review.settings.ignore_repo_config,
            files=review.files,
            own_rules=holding.lint_settings(site.checkout, review) if agent.is_tool else (),
            is_only_reader=all(each.is_tool for each in review.reviewers if each),
            syntax=partial(_syntax, site, cwd),
            surroundings=surroundings.of(site.checkout),
            keep_fds=(scratch.lock,) if scratch else (),
        )
        started = ev.CallStarted(
            key, batch.kind, role, agent, batch.findings, site.ledger.put_text(prompt)
        )
        with site.ledger.transaction():
            now = site.ledger.load(review.id)
            if now.abandoned or not scheduler.still_wanted(now, batch):
                raise Cancelled
            site.ledger.update(review.id, lambda _: [started])
            mail = delivery.post(site, agent, key, request) if agent.is_live else None
            workers.report(
                site.ledger, site.review.id, key, "picked up" if mail is None else "queued", ""
            )
        with _importing_meanwhile(_READERS.get(task)):
            answer = (
                registry.call(agent_choice.spec(site.config, agent), request)
                if mail is None
                else delivery.wait(site, agent, kind.agent, mail, key, on_delivery)
            )
        answer = site.ledger.masker.record(answer)  # before a reader can cut a token in two
        answer = limit_notice.heeded(agent.label, answer)
        reply = Reply(
            agent.label, _with_timeout_explained(review, answer), len(prompt) + len(answer.text)
        )
        if scratch and edits:
            return reply._replace(made=scratch.made())
        if scratch and (batch.kind == "review" or review.is_frozen):
            return reply._replace(edited=tuple(scratch.edited()))
    if mail is not None and batch.kind == "review" and not answer.failure:
        return reply._replace(edited=rounds.edited_in_place(site))
    return reply


@contextlib.contextmanager
def _importing_meanwhile(module: str | None) -> Iterator[None]:
    timer = threading.Timer(_LAUNCH_SECONDS, import_module, [module])
    if module:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()


def denied_paths(site: Site, agent: AgentName) -> Callable[[str], bool]:
    return agent_choice.denied(site.config, site.review.settings, site.checkout.root, agent)


def _private_folder(site: Site) -> tempfile.TemporaryDirectory[str]:
    parent = work_folder(site.checkout.home, site.review.id) + "-calls"
    os.makedirs(parent, 0o700, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)


def _reporter(site: Site, key: str) -> Callable[[str], None]:
    last = 0.0

    def report(text: str) -> None:
        nonlocal last
        if time.monotonic() - last >= ACTIVITY_INTERVAL:
            last = time.monotonic()
            line = flowed(site.ledger.masker.text(text)[:400])
            workers.report(site.ledger, site.review.id, key, "working", line)

    return report


def _syntax(site: Site, cwd: str, path: str) -> Check | None:
    from reviewtui.core.engine.effects.patch_checks import checkers  # slow, and few calls ask

    change = Change(path, None, read_entry(cwd, path, blobs := InMemory(site.ledger)))
    return check_syntax(site.checkout.root, change, blobs, checkers(site.config))


def _with_timeout_explained(review: Review, answer: Answer) -> Answer:
    if answer.failure is None or answer.failure.kind != "timeout":
        return answer
    settings = review.settings
    message = (
        f"{answer.failure.message} No reply within {duration(settings.timeout)} to the "
        f"{settings.kind} review {review.short_id} of {settings.target.describe()} "
        f"(--{settings.target.kind}). Retry, or start it with a longer --timeout."
    )
    return answer._replace(failure=ev.Failure("timeout", message))
