"""One call to an agent: where it runs, and its record in the ledger."""

import os
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from reviewtui.core.agents import limit_notice, registry
from reviewtui.core.agents.base import Answer, Request
from reviewtui.core.engine import agent_choice, holding, outgoing
from reviewtui.core.engine.effects import prompt_context, rounds, surroundings, workplace
from reviewtui.core.engine.effects.patch_checks import checkers
from reviewtui.core.engine.job import Job, work_folder
from reviewtui.core.engine.live import delivery
from reviewtui.core.process import Cancelled
from reviewtui.core.prompts import prompts
from reviewtui.core.prompts.schemas import SCHEMAS
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.files import read_entry
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.repo.syntax import check_syntax
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Change, Check
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import TASKS
from reviewtui.core.review.rules import review_actions, scheduler
from reviewtui.core.review.rules.scheduler import Step
from reviewtui.core.store import mailbox, workers
from reviewtui.core.text.safe import duration, flowed

ACTIVITY_INTERVAL = 0.25


class Reply(NamedTuple):
    answer: Answer
    characters: int
    made: CopyChanges = CopyChanges()  # by an author, in its scratch copy
    edited: tuple[str, ...] = ()  # by a reviewer, who was to change nothing


def call_key(review: Review, step: Step) -> str:
    """Unchanged when a call is redone after a kill or a timeout, so its mail is sent once."""
    agent = scheduler.agent_of(review, step)
    successor = f"@{agent}" * any(each.agent == agent for each in review.assigned)
    if step.task == "review":
        mine = [each for each in review.round.misses if each.role == step.role]
        unread = sum(each.failure.kind == "bad_reply" for each in mine)
        return f"review/{review.number}/{step.role}/{unread}{successor}"
    tickets = "+".join(f"{n}.{ticket}" for n, ticket in step.tickets[:20])
    return f"{step.task}/{tickets}{successor}"


def ask(
    job: Job,
    role: str,
    write_prompt: Callable[[prompts.Context], str],
    on_delivery: Callable[[], None] | None = None,
) -> Reply:
    """Call an agent. The caller must `conclude`; if this raises, the worker closes the call."""
    review, key, agent = job.review, call_key(job.review, job.step), job.agent
    task = TASKS[job.step.task].known_as or job.step.task
    denied = denied_paths(job)
    with workplace.of(job, denied) as scratch, _private_folder(job) as private:
        cwd = scratch.root if scratch else job.checkout.root
        outgoing.study(job.checkout, review)
        prompt = prompt_context.prompt(
            job, cwd, denied, _no_prompt if agent.is_tool else write_prompt
        )
        request = Request(
            task=task,
            role=role,
            round=review.number,
            findings=tuple(each.n for each in workplace.about(job)),
            prompt=prompt,
            schema=SCHEMAS.get(task),
            cwd=cwd,
            edits=task == "fix",
            attachments=prompt_context.attachments(job),
            private=private,
            timeout=review.settings.timeout,
            cancel=job.cancel,
            on_activity=_reporter(job, key),
            checkout=job.checkout.root,
            repo_config=not review.settings.ignore_repo_config,
            files=review.files,
            own_rules=holding.lint_settings(job.checkout, review) if agent.is_tool else (),
            is_only_reader=all(each.is_tool for each in review.reviewers if each),
            syntax=partial(_syntax, job, cwd),
            surroundings=surroundings.of(job),
            keep_fds=(scratch.lock,) if scratch else (),
        )
        started = ev.CallStarted(
            key, job.step.task, role, agent, job.step.findings, job.ledger.put_text(prompt)
        )
        with job.ledger.transaction():
            now = job.ledger.load(review.id)
            if now.abandoned or not scheduler.still_wanted(now, job.step):
                raise Cancelled
            job.record(lambda _: [started])
            mail = delivery.post(job, agent, key, request) if agent.is_live else None
            workers.report(
                job.ledger, job.review.id, key, "picked up" if mail is None else "queued", ""
            )
        answer = (
            registry.call(agent_choice.spec(job.config, agent), request)
            if mail is None
            else delivery.wait(job, mail, key, on_delivery)
        )
        answer = job.ledger.masker.record(answer)  # before a reader can cut a token in two
        answer = limit_notice.heeded(agent.label, answer)
        said = Reply(_with_timeout_explained(review, answer), len(prompt) + len(answer.text))
        if scratch and task == "fix":
            return said._replace(made=scratch.made())
        if scratch and (job.step.task == "review" or workplace.is_frozen(review)):
            return said._replace(edited=tuple(scratch.edited()))
    if mail is not None and job.step.task == "review" and not answer.failure:
        return said._replace(edited=rounds.edited_in_place(job))
    return said


def conclude(
    job: Job,
    said: Reply,
    decide: Callable[[Review], Iterable[ev.Event]],
    failure: ev.Failure | None = None,
) -> None:
    """Record the reply and what it means in one transaction, so it is acted on exactly once."""
    key, answer = call_key(job.review, job.step), said.answer
    failure = failure or answer.failure
    ended = ev.CallEnded(
        key, job.ledger.put_text(answer.text), answer.usage, failure, said.characters
    )
    tainted = said.edited and workplace.is_frozen(job.review)

    def events(review: Review) -> list[ev.Event]:
        if review.abandoned:
            return [ended]
        return [ended, review_actions.sealed(False)] if tainted else [ended, *decide(review)]

    with job.ledger.transaction() as db:
        job.record(events)
        # A review that timed out stays in the mailbox, so that a late reply is still taken in.
        if not (job.step.task == "review" and failure and failure.kind == "timeout"):
            mailbox.finish(db, job.review.id, key)


def denied_paths(job: Job) -> Callable[[str], bool]:
    return agent_choice.denied(job.config, job.review.settings, job.checkout.root, job.agent)


def _no_prompt(context: prompts.Context) -> str:
    return ""


def _private_folder(job: Job) -> tempfile.TemporaryDirectory[str]:
    parent = work_folder(job.checkout.home, job.review.id) + "-calls"
    os.makedirs(parent, 0o700, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)


def _reporter(job: Job, key: str) -> Callable[[str], None]:
    last = 0.0

    def report(text: str) -> None:
        nonlocal last
        if time.monotonic() - last >= ACTIVITY_INTERVAL:
            last = time.monotonic()
            workers.report(
                job.ledger,
                job.review.id,
                key,
                "working",
                flowed(job.ledger.masker.text(text)[:400]),
            )

    return report


def _syntax(job: Job, cwd: str, path: str) -> Check | None:
    change = Change(path, None, read_entry(cwd, path, blobs := InMemory(job.ledger)))
    return check_syntax(job.checkout.root, change, blobs, checkers(job.config))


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
