"""Scanning the prompts of the likely next fixes, while this worker has the scanner loaded.

Only the scans are kept, by hash. A fix whose prompt comes out the very same then starts its author
without waiting for the scanner, and any other prompt is scanned as always.
"""

import contextlib
from functools import partial

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import calls, prompt_context
from reviewtui.core.engine.site import Site
from reviewtui.core.errors import UserError
from reviewtui.core.prompts.fix_prompts import fix_prompt
from reviewtui.core.repo import pool
from reviewtui.core.review.model.claim import SEVERITIES
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import decisions, scheduler, status

MOST_PROMPTS = 10


def scan_fix_prompts(checkout: Checkout, review: Review) -> None:
    author = review.agents.author
    if status.status(review) != "triage" or not author or author.is_live:
        return
    undecided = (each for each in review.findings if each.undecided)
    worst_first = sorted(undecided, key=lambda each: SEVERITIES.index(each.severity))
    with contextlib.suppress(UserError, OSError):  # the fix itself meets it again, and reports it
        for finding in worst_first[:MOST_PROMPTS]:
            events, _ = decisions.take(review, "fix", [finding.n], "")
            _scan(Site(checkout, after(review, events)))


def _scan(site: Site) -> None:
    """`site` has the review as it would be after the decision, which nobody has made."""
    review = site.review
    for batch in scheduler.pending(review):
        if batch.kind == "fix" and scheduler.needs_agent(review, batch):
            denied = calls.denied_paths(site, review.agents.author)
            write = partial(fix_prompt, review, batch.tasks[0])
            with pool.temporary_folder() as attached:
                prompt_context.prompt(site, batch, site.checkout.root, attached, denied, write)
