"""The prompt for a skeptic: the claim, its code, and how a test of it is run."""

import re

from reviewtui.core.prompts import prompts, voices
from reviewtui.core.prompts.prompts import HUNK_LIMIT, Context, fence
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task

HUNK_MARGIN = 3


def verify_prompt(review: Review, task: Task, context: Context, excerpt: str, writes: bool) -> str:
    """Unless it `writes` a test, the skeptic only reads."""
    finding = review.finding(task.findings[0])
    earlier = finding.test if task.cause == "repair" else None
    return prompts.compose(
        review,
        context.text("prompts/verify"),
        context.text("prompts/verify-test" if writes else "prompts/verify-read"),
        f"Your files stand for {{files}} in the command that runs them: `{context.test}`"
        if writes
        else "",
        prompts.DATA_NOTICE,
        fence("claim", voices.claim(finding, context.lines)),
        excerpt and fence("code", excerpt),
        task.note and f"The project's owner adds: {task.note}",
        _to_mend(earlier) if earlier else "",
        prompts.the_change(review, context),
        prompts.spec_behind(review, [finding], context),
        prompts.json_reply("verify"),
    )


def _to_mend(test: Reproduction) -> str:
    said = f"Files: {', '.join(test.paths)}\n{test.summary}\n{test.output}"
    return f"Your test, which is in place, told nothing. Mend it.\n{fence('its run', said)}"


def excerpt_of(claim: Claim, line: int, source: str, diff: str) -> str:
    """The cited lines with their numbers, and the hunk that holds the first."""
    first, last = max(line - HUNK_MARGIN, 1), line + min(claim.more_lines, 60) + HUNK_MARGIN
    shown = enumerate(source.split("\n")[first - 1 : last], first)
    numbered = "\n".join(f"{number}: {text[:500]}" for number, text in shown)
    return f"{numbered}\n\n{_hunk_at(diff, claim.file or '', line)}"


def _hunk_at(diff: str, file: str, line: int) -> str:
    """The hunk of a diff that holds a line of the new file, if there is one of modest size."""
    for section in re.split(r"(?m)^diff --git ", diff):
        if not section.partition("\n")[0].endswith(f" b/{file}"):
            continue
        for hunk in re.split(r"(?m)^(?=@@ )", section)[1:]:
            span = re.match(r"@@ \S+ \+(\d+)(?:,(\d+))?", hunk)
            if span and 0 <= line - int(span[1]) < int(span[2] or 1) and len(hunk) < HUNK_LIMIT:
                return hunk
    return ""
