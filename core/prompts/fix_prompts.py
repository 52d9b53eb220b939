"""The prompt for a fix: the findings, what surrounds them, and the attempt before, if any."""

from reviewtui.core.prompts import prompts, voices
from reviewtui.core.prompts.prompts import Context, cut_to, fence
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.text.safe import flowed

MOST_NEIGHBOURS = 15
_OUTPUT_LIMIT = 4000
_MAY_ASK = (
    "If the fix turns on a choice that only the project's owner can make, change nothing, and "
    "reply with just the question and the options. You will be called again with the answer."
)


def fix_prompt(review: Review, task: Task, context: Context) -> str:
    findings, note = [review.finding(n) for n in task.findings], task.note
    is_held = any(each.failing_test for each in findings)
    plans = (each.advice.plan for each in findings if each.advice and each.advice.action == "fix")
    other_way = any(f.advice and note in f.advice.alternatives for f in findings)
    plan = "" if other_way else "\n".join(filter(None, plans))
    return prompts.compose(
        review,
        context.text("prompts/fix"),
        context.text("prompts/fix-held") if is_held else "",
        context.text("prompts/fix-test") if context.proves and not is_held else "",
        _MAY_ASK if task.by_person else "",
        _commands(context),
        prompts.DATA_NOTICE,
        "## The change",
        prompts.purpose(review, context),
        "The review's files:\n" + fence("files", prompts.listing(review.files)),
        prompts.docs(context),
        _neighbours(review, findings, context),
        prompts.spec_behind(review, findings, context),
        "## What to fix",
        "These findings seem to share one cause. Your fix must resolve every one of them."
        if findings[1:]
        else "",
        prompts.briefing(findings, context),
        "That suggestion is a compromise that the reviewer has agreed to. Do that, and no more."
        if any(each.suggestion for each in findings) and not note
        else "",
        prompts.dialogue(turn for each in findings for turn in voices.questions(each)),
        plan and f"The plan that you proposed for it:\n{fence('plan', plan)}",
        _last_attempt(review.fix(task.fix), task, context),
        prompts.dialogue(voices.tries_without_a_fix(findings)),
        note and f"The project's owner says, for this fix: {note}",
    )


def _commands(context: Context) -> str:
    commands = (
        context.check
        and f"- The project's check, which your fix must not break: `{context.check}`",
        context.test and f"- Your test files, in place of {{files}}: `{context.test}`",
    )
    lead = "After your fix, these are run for you in the root of a copy of the project:"
    return "\n".join([lead, *filter(None, commands)]) if any(commands) else ""


def _last_attempt(fix: Fix, task: Task, context: Context) -> str:
    if not (task.cause == "repair" or fix.in_tree):
        return ""
    patch = fix.proposal if task.cause == "repair" and fix.proposal else fix.patch
    diff = cut_to(context.diff_of(patch), prompts.HUNK_LIMIT)
    parts = [context.text("prompts/fix-again").strip(), fence("last attempt", diff)]
    if faults := patch.faults:
        said = "\n".join(f"{each.name}: {each.detail}" for each in faults)
        parts += ["It failed these checks:", fence("failures", cut_to(said, _OUTPUT_LIMIT))]
    if (proof := fix.proof) and not proof.proven:
        parts.append(f"Its test proved nothing. {proof.reason}")
    return "\n".join(parts)


def _neighbours(review: Review, findings: list[Finding], context: Context) -> str:
    files, own = {each.claim.file for each in findings} - {None}, {each.n for each in findings}
    others = [f for f in review.findings if f.claim.file in files and f.n not in own]
    lines = [
        f"{voices.heading(f, context.lines)} ({f.state}) {flowed(voices.standing(f))[:300]}"
        for f in others[:MOST_NEIGHBOURS]
    ]
    if not lines:
        return ""
    about = "Other findings in the same file. Leave them alone, and undo none of their fixes:"
    listed = fence("other findings", "\n".join(map(str.strip, lines)))
    dismissed = (each for each in others[:MOST_NEIGHBOURS] if each.state in ("skipped", "refuted"))
    return f"{about}\n{listed}\n{prompts.owners_decisions(dismissed)}"
