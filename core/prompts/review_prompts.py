"""The prompt for a reviewer: its role, the change, and what earlier rounds have left."""

from collections.abc import Sequence

from reviewtui.core.prompts import prompts, round_report
from reviewtui.core.prompts.prompts import Context, fence
from reviewtui.core.review.model.memory import Memory
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.workflows import Reviewer
from reviewtui.core.text.safe import one_line, place

_TEXT_REPLY = """\
Your final message is the review; run no command to send it. Give each finding as a numbered item,
with its details indented under it:

1. [major] `path/to/file:12` The fault in a few words
   The trigger, the consequence and the evidence. Then what would resolve it.

Number nothing else: every numbered item counts as an open finding. If there were earlier findings,
end each item's first line with `(repeats 3)`, giving the earlier number, or with `(new)`, and name
those whose fixes you have confirmed on a line of its own, such as `RESOLVED: 1, 3`.

End with one line of its own: `REVIEW_RESULT: approved` or `REVIEW_RESULT: findings`, without
the backticks. If you could not review the whole change, say why and end with the line
`REVIEW_RESULT: incomplete` instead."""


def review_prompt(
    review: Review, reviewer: Reviewer, context: Context, memories: Sequence[Memory], live: bool
) -> str:
    settled = "\n".join(
        one_line(f"{place(each.claim.file, each.claim.line)}: {each.claim.title} ({each.reason})")
        for each in memories[: prompts.LISTED_FILES]
    )
    misses = [each for each in review.round.misses if each.role == reviewer.role]
    again = misses and misses[-1].failure.kind == "bad_reply"
    return prompts.compose(
        review,
        "Your last reply could not be read as a review. Answer again, in full, exactly as the "
        "Reply section says." if again else "",
        context.text(f"prompts/{reviewer.prompt}"),
        reviewer.focus and f"Your focus, {reviewer.role}: {reviewer.focus}",
        context.text("prompts/review"),
        prompts.DATA_NOTICE,
        prompts.criteria(review, context),
        review.settings.focus
        and f"Review all of it. The project's owner wants the closest look at: "
        f"{review.settings.focus}",
        prompts.the_change(review, context, to_review=True),
        prompts.spec(context) if reviewer.needs_spec or not review.workflow.confirmed_only else "",
        settled and "Dismissed in earlier reviews, on code that has not changed; do not raise "
        f"these again:\n{fence('dismissed', settled)}",
        _earlier_rounds(review, context) if review.number > 1 else "",
        f"## Reply\n\n{_TEXT_REPLY}" if live else prompts.json_reply("review"),
    )  # fmt: skip


def _earlier_rounds(review: Review, context: Context) -> str:
    style = review.workflow.later_rounds
    findings = round_report.earlier(review, only_unresolved=style == "independent")
    report = round_report.report(review, findings, context.lines, context.diff_of)
    note = review.rounds[-2].note if review.rounds[1:] else ""
    parts = (
        f"## Earlier rounds\n\n{context.text(f'prompts/later-{style}')}\n{fence('report', report)}",
        prompts.owners_decisions(findings),
        note and f"The project's owner says, for this round: {note}",
    )
    return "\n\n".join(filter(None, parts))
