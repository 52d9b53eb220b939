"""Waiting for a usage limit to reset. The clock on the wall goes on while a laptop sleeps."""

import time

from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.process import Cancelled
from reviewtui.core.review.rules import review_actions


def run(job: Job) -> None:
    planned = job.review.retry_at
    while time.time() < planned:
        if job.site.cancel.wait(1):
            raise Cancelled
    job.finish(lambda now: review_actions.retry(now) if now.retry_at == planned else [])
