"""The prompt for a fix: the findings, what surrounds them, and the attempt before, if any."""

from reviewtui.core.prompts import prompts
from reviewtui.core.prompts.prompts import Context, cut_to, fence
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.text.safe import flowed

MOST_NEIGHBOURS = 15
_OUTPUT_LIMIT = 4000


def fix_prompt(review: Review, task: Task, context: Context) -> str:
    findings, note = [review.finding(n) for n in task.findings], task.note
    plans = (each.advice.plan for each in findings if each.advice and each.advice.action == "fix")
    other_way = any(f.advice and note in f.advice.alternatives for f in findings)
    plan = "" if other_way else "\n".join(filter(None, plans))
    return prompts.compose(
        review,
        context.text("prompts/fix"),
        context.text("prompts/fix-test") if context.proves else "",
        prompts.DATA_NOTICE,
        "These findings seem to share one cause. Your fix must resolve every one of them."
        if findings[1:]
        else "",
        fence("finding", "\n\n".join(prompts.describe(each, context) for each in findings)),
        plan and f"The plan that you proposed for it:\n{fence('plan', plan)}",
        _last_attempt(review.fix(task.fix), task, context),
        note and f"The user's instruction for this fix: {note}",
        _neighbours(review, findings, context),
        "The review's files:\n" + fence("files", prompts.listing(review.files)),
        prompts.docs(context),
    )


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
    lines = []
    for each in (f for f in review.findings if f.claim.file in files and f.n not in own):
        why = each.reason or (str(each.ruling.reason) if each.ruling else "")
        lines.append(f"{prompts.heading(each, context)} ({each.state}) {flowed(why)[:300]}".strip())
    if not lines:
        return ""
    about = "Other findings in the same file. Leave them alone, and undo none of their fixes:"
    return f"{about}\n{fence('other findings', chr(10).join(lines[:MOST_NEIGHBOURS]))}"
