"""Proving that the code under a frozen review has not changed."""

from reviewtui.core.engine.effects.rounds import reviewed_snapshot, reviews_commit
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.review.rules import review_actions


def run(job: Job) -> None:
    tree, review = job.site.tree, job.review
    moved = not reviews_commit(review) and tree.since(reviewed_snapshot(tree, review))
    job.finish(job.if_still_due(review_actions.sealed(not moved)))
