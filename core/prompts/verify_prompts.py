"""The prompt for a skeptic: the claim, its code, and how a test of it is run."""

from reviewtui.core.prompts import prompts
from reviewtui.core.prompts.prompts import Context, fence
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task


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
        fence("claim", prompts.describe(finding, context)),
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
