"""What a reviewer is told of the earlier rounds: each finding as done or not done, and why."""

from collections.abc import Callable

from reviewtui.core.prompts import voices
from reviewtui.core.prompts.prompts import HUNK_LIMIT, LISTED_FILES
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.patch import Patch
from reviewtui.core.review.model.review import Review
from reviewtui.core.text.safe import flowed, one_line

# In all. A live session reads its prompt from a file, which must stay small.
FIX_DIFFS_LIMIT = 12_000


def earlier(review: Review, only_unresolved: bool) -> list[Finding]:
    """A compromise is always told, or the reviewer would find the fault again."""
    found = (each for each in review.findings if each.rounds[0] < review.number)
    return [f for f in found if not only_unresolved or f.state != "fixed" or f.suggestion]


def report(
    review: Review, findings: list[Finding], lines: voices.Lines, diff_of: Callable[[Patch], str]
) -> str:
    """It ends with the changes that no fix accounts for."""
    entries, room = [], FIX_DIFFS_LIMIT
    for finding in findings:
        entry = [voices.heading(finding, lines), *(f"  {each}" for each in _outcome(finding))]
        fix = finding.standing_fix
        if fix and not fix.confirmed and finding.state == "fixed" and fix.findings[0] == finding.n:
            entry += _evidence(fix)
            diff = diff_of(fix.patch)
            if len(diff) <= min(room, HUNK_LIMIT):
                room -= len(diff)
                entry.append(diff.rstrip("\n"))
            else:
                names = ", ".join(one_line(each.path) for each in fix.patch.changes[:20])
                entry.append(f"  Its diff is too long to give here. It changed {names}.")
        entries.append("\n".join(entry))
    closed = review.rounds[-2].closed if len(review.rounds) > 1 else None
    if closed and closed.stray:
        stray = "Also changed, by no recorded fix: " + ", ".join(closed.stray[:LISTED_FILES])
        failed = (f"  Failed check: {c.detail}" for c in closed.checks if c.result == "failed")
        entries.append("\n".join([stray, *failed]))
    return "\n\n".join(entries) or "None."


def _outcome(finding: Finding) -> list[str]:
    is_done, fix = finding.state == "fixed", finding.fix
    outcome = "Done." if is_done else f"Not done ({finding.state})."
    said = fix.patch.explanation[:600] if fix and is_done else ""
    # The owner's instruction for the fix may be an answer, which says little by itself.
    asked = finding.answered("fix", "preview")[-1:] if is_done and finding.decision.note else []
    lines = (
        flowed(finding.claim.body)[:400],
        *(f"Before the fix, the author asked: {each.answer[-600:]}" for each in asked),
        finding.suggestion and f"The reviewer agreed that this would do: {finding.suggestion}",
        f"{outcome} {voices.standing(finding)}",
        said and f"The author said: {said}",
    )
    return [flowed(each).strip() for each in lines if each]


def _evidence(fix: Fix) -> list[str]:
    lines = []
    if check := fix.project_check:
        about = check.detail.partition("\n")[0]
        lines.append(f"  The project's check: {check.result} ({about})")
    if fix.evidence == "proven":
        lines.append("  Its test fails without the fix and passes with it.")
    return lines
