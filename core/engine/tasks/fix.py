"""Making a fix: from the finding's own replacement, in a scratch copy, or in place."""

from collections.abc import Callable
from functools import partial

from reviewtui.core.engine.effects import calls
from reviewtui.core.engine.effects.in_place import measured, snapshot_before_edit
from reviewtui.core.engine.effects.patch_checks import make_patch
from reviewtui.core.engine.effects.replacements import ready_patch
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.site import require_same_branch
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.prompts import fix_prompts
from reviewtui.core.prompts.live_messages import LIST_YOUR_FILES
from reviewtui.core.prompts.prompts import Context
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Patch
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import fixing
from reviewtui.core.review.rules.scheduler import edits_in_place, uses_replacement
from reviewtui.core.review.rules.steps import Events
from reviewtui.core.text import merge


def run(job: Job) -> None:
    require_same_branch(job.site.checkout, job.review)
    if edits_in_place(job.review, job.batch):
        with tree_lock(job.site.checkout, job.site.cancel):
            _fix_in_place(job)
    else:
        make(job, fixing.proposed)


def make(job: Job, made: Callable[[Review, Task, Patch], Events]) -> None:
    """Away from the user's tree. `made` is the rule that takes the patch."""
    if uses_replacement(job.review, job.task):
        try:
            ready = ready_patch(job.site, job.task)
        except merge.Conflict:
            path = job.finding.claim.file or ""
            job.finish(job.each(lambda now, task: fixing.conflicted(now, task, path)))
        else:
            job.finish(job.each(lambda now, task: made(now, task, ready)))
        return
    reply = calls.ask(job.site, job.batch, partial(fix_prompts.fix_prompt, job.review, job.task))
    if failure := reply.answer.failure:
        job.finish(job.each(lambda now, t: fixing.author_failed(now, t, reply.by, failure)), reply)
    else:
        patch = make_patch(job.site, job.task, reply.made, reply.by, reply.answer.text)
        job.finish(job.each(lambda now, task: made(now, task, patch)), reply)


def _fix_in_place(job: Job) -> None:
    site, fix, before = job.site, job.fix, job.fix.snapshot  # a killed worker may have taken it

    def begin() -> None:
        """What a busy author wrote before the request reached it is no part of the fix."""
        nonlocal before
        if not before:
            started = ev.EditStarted(fix.id, snapshot_before_edit(site, job.finding))
            now = site.ledger.update(job.review.id, job.each(lambda *_: [started]))
            before = now.fix(fix.id).snapshot

    def write_prompt(context: Context) -> str:
        return f"{fix_prompts.fix_prompt(job.review, job.task, context)}\n\n{LIST_YOUR_FILES}"

    reply = calls.ask(site, job.batch, write_prompt, on_delivery=begin)
    by, failure = reply.by, reply.answer.failure
    patch = measured(site, job.task, before, by, reply.answer.text) if before else Patch((), by)

    def decide(now: Review, task: Task) -> Events:
        if not failure:
            return fixing.proposed(now, task, patch)
        if patch.to_write:
            return fixing.interrupted(now, now.fix(fix.id), patch, failure.message)
        return fixing.author_failed(now, task, by, failure)

    job.finish(job.each(lambda now, task: [ev.EditEnded(fix.id), *decide(now, task)]), reply)
