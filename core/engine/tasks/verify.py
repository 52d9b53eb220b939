"""Having a skeptic test a finding."""

from reviewtui.core.engine import outgoing
from reviewtui.core.engine.effects import calls, prompt_context
from reviewtui.core.engine.tasks import answer
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.review.rules.scheduler import agent_of
from reviewtui.core.text.decode import source_text

HUNK_MARGIN = 3


def run(job: Job) -> None:
    def write_prompt(context: prompts.Context) -> str:
        return prompts.verify_prompt(job.review, job.finding, context, _hunk(job))

    answer.finish(job, calls.ask(job.site, job.batch, write_prompt))


def _hunk(job: Job) -> str:
    site, finding, claim = job.site, job.finding, job.finding.claim
    denied = calls.denied_paths(site, agent_of(job.review, job.batch))
    if claim.line is None or not finding.anchor.source or denied(claim.file or ""):
        return ""
    diff = prompt_context.readable_diff(site, job.review.round.opened.diff, denied)
    source = outgoing.files(site.checkout)(claim.file or "", site.ledger.get(finding.anchor.source))
    lines = (source_text(source) or "").split("\n")
    first = max(claim.line - HUNK_MARGIN, 1)
    shown = lines[
        first - 1 : min(max(claim.end_line or 0, claim.line), claim.line + 60) + HUNK_MARGIN
    ]
    numbered = "\n".join(f"{number}: {line[:500]}" for number, line in enumerate(shown, first))
    return f"{numbered}\n\n{prompts.hunk_at(diff, claim.file or '', claim.line)}"
