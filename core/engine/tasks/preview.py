"""Making a fix for a person to read before it is applied."""

from functools import partial

from reviewtui.core.engine.site import require_same_branch
from reviewtui.core.engine.tasks import fix
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.errors import UserError
from reviewtui.core.review.rules import advising
from reviewtui.core.review.rules.scheduler import needs_agent


def run(job: Job) -> None:
    site, author = job.site, job.review.agents.author
    require_same_branch(site.checkout, job.review)
    site.config.require_trust_to_fix()
    if author.is_live and needs_agent(job.review, job.batch):
        raise UserError("refused", f"{author.label} edits in place, so it cannot preview.")
    fix.make(job, partial(advising.previewed, has_check=bool(site.config.check)))
