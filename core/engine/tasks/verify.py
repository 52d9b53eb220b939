"""Having a skeptic test a finding."""

from reviewtui.core.engine import outgoing
from reviewtui.core.engine.effects import calls, prompt_context
from reviewtui.core.engine.effects.rulings import ask_for_rulings
from reviewtui.core.engine.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.review.model.review import Finding
from reviewtui.core.review.rules import answers
from reviewtui.core.text.decode import source_text

HUNK_MARGIN = 3


def run(job: Job) -> None:
    (finding,) = job.findings
    ask_for_rulings(
        job,
        "verify",
        "skeptic",
        lambda context: prompts.verify_prompt(job.review, finding, context, _hunk(job, finding)),
        lambda now, each, by, said: [answers.verified(now, each, by, said.word, said.reason)],
    )


def _hunk(job: Job, finding: Finding) -> str:
    claim, denied = finding.claim, calls.denied_paths(job)
    if claim.line is None or not finding.anchor.source or denied(claim.file or ""):
        return ""
    diff = prompt_context.readable_diff(job, job.review.round.opened.diff, denied)
    source = outgoing.files(job.checkout)(claim.file or "", job.ledger.get(finding.anchor.source))
    lines = (source_text(source) or "").split("\n")
    first = max(claim.line - HUNK_MARGIN, 1)
    shown = lines[
        first - 1 : min(max(claim.end_line or 0, claim.line), claim.line + 60) + HUNK_MARGIN
    ]
    numbered = "\n".join(f"{number}: {line[:500]}" for number, line in enumerate(shown, first))
    return f"{numbered}\n\n{prompts.hunk_at(diff, claim.file or '', claim.line)}"
