"""Accounting for an edit in place that was cut off. What it changed stays, flagged."""

from reviewtui.core.engine.effects.in_place import measured
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.site import Site
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.rules import fixing
from reviewtui.core.review.rules.scheduler import is_being_edited


def run(job: Job) -> None:
    site = job.site
    with tree_lock(site.checkout, site.cancel):  # an open editor holds this until it is closed
        review = site.ledger.load(job.review.id)  # and has recorded its own edit by then
        fix = review.fix(job.task.fix)
        if not fix.snapshot or is_being_edited(review, fix):
            return
        tasks = (*job.finding.past_tasks, *job.finding.tasks)
        by_hand = any(each.kind == "edit" and each.fix == fix.id for each in tasks)
        by = ev.PERSON if by_hand else review.agents.author.label
        patch = measured(Site(site.checkout, review), job.task, fix.snapshot, by)
        cause = "the edit was interrupted"
        job.finish(lambda now: [ev.EditEnded(fix.id), *fixing.interrupted(now, fix, patch, cause)])
