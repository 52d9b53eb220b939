"""Advice and previews: asking for them, taking them in, and what the dashboard asks by itself."""

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import SEVERITIES, Advice
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.patch import Check, Patch
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import fixing, groups, steps
from reviewtui.core.review.rules.auto_fix_threshold import can_fix
from reviewtui.core.review.rules.scheduler import uses_replacement
from reviewtui.core.review.rules.spending import spent_budget
from reviewtui.core.review.rules.steps import Events

MOST_UNASKED = 50  # findings in the call for advice that the dashboard makes by itself
_NO_AUTHOR = "No author agent is available. Name one with `reviewtui retry --author`."


def _require_open(review: Review, finding: Finding) -> None:
    steps.require_undecided(finding)
    if review.is_being_sent:
        raise Refused("The round is being sent. Ask again when the reply is in.")
    if limit := review.limit_of(review.agents.author):
        raise Refused(limit.message)


def _will_run(review: Review, task: Task | None) -> bool:
    return task is not None and (task.by_person or not spent_budget(review))


def advise(review: Review, finding: Finding, note: str) -> Events:
    _require_open(review, finding)
    if not review.agents.author:
        raise Refused(_NO_AUTHOR)
    asked = finding.waits_for("advise")
    if asked and _will_run(review, asked) and note in ("", asked.note):
        return []
    earlier = (ev.TaskEnded(each.id) for each in finding.tasks if each.kind == "advise")
    return [*earlier, ev.TaskAdded(steps.task("advise", finding, by_person=True, note=note))]


def preview(review: Review, finding: Finding, note: str) -> Events:
    _require_open(review, finding)
    author = review.agents.author
    if not can_fix(review, finding):
        raise Refused(_NO_AUTHOR)
    members = groups.to_fix_with(review, finding)
    known = fixing.preview_for(review, tuple(each.n for each in members))
    is_coming = known and (known.attempts or _will_run(review, finding.waits_for("preview")))
    if known and is_coming and note in ("", known.note):
        return []
    events = _new_preview(review, members, True, note if author else "")
    added = after(review, events)
    if author.is_live and not uses_replacement(added, added.tasks[-1]):
        raise Refused(
            f"{author.label} edits your files in place, so it cannot preview. A headless author "
            f"can: hand the fixes to one with `reviewtui retry --author {author.headless}`."
        )
    return events


def _new_preview(review: Review, members: list[Finding], by_person: bool, note: str) -> Events:
    numbers = tuple(each.n for each in members)
    earlier = [ev.TaskEnded(t.id) for f in members for t in f.tasks if t.fix and not t.blocks]
    outdated = [event for each in members for event in steps.drop_previews(each)]
    task = Task("preview", numbers, False, by_person, note, len(review.fixes) + 1, "preview")
    return [*steps.once([*earlier, *outdated]), ev.FixBegun(numbers, note), ev.TaskAdded(task)]


def advised(review: Review, n: int, advice: Advice, same_as: int) -> Events:
    return [ev.Advised(n, advice), *groups.suggested(review, n, same_as, advice.by)]


def goes_against(advice: Advice, test: Reproduction) -> bool:
    return (test.result, advice.action) in (
        ("reproduced", "refute"),
        ("reproduced", "skip"),
        ("passes", "fix"),
    )


def previewed(review: Review, task: Task, patch: Patch, has_check: bool) -> Events:
    """If a person has asked for the fix meanwhile, it goes on as any other."""
    if review.fix(task.fix).apply_when_ready:
        return fixing.proposed(review, task, patch)
    if not patch.changes:
        why = (
            fixing.faults_of(patch)
            if patch.faults
            else f"The author said: {patch.explanation[:300]}"
        )
        failure = ev.Failure("no_change", f"There is no preview: nothing was changed. {why}")
        return fixing.with_reply(steps.failed(task, patch.by, failure), task, patch)
    made = ev.PatchMade(task.fix, fixing.as_judged(patch, by_person=True))
    return [made, *(steps.next_task(task, "trial") if has_check else [ev.TaskEnded(task.id)])]


def preview_checked(review: Review, task: Task, check: Check) -> Events:
    return [ev.PreviewChecked(task.fix, check), ev.TaskEnded(task.id)]


def ready_preview(review: Review, finding: Finding) -> Fix | None:
    """The preview that a fix of this finding would apply."""
    fix = finding.preview if finding.undecided else None
    fits = fix and fix.findings == tuple(each.n for each in groups.to_fix_with(review, finding))
    return fix if fits else None


def unadvised(review: Review) -> list[int]:
    return [each.n for each in review.findings if each.undecided and not each.advice]


def prefetch(review: Review, advice: bool, prepare: bool) -> Events:
    """What a dashboard asks for unbidden: advice once a round, and the advised fixes' previews."""
    author = review.agents.author
    deciding = review.phase == "deciding" and not (review.outcome or review.automatic)
    if not (deciding and author) or review.limit_of(author) or spent_budget(review):
        return []
    waiting = [each for each in review.findings if each.undecided and not each.task]
    waiting.sort(key=lambda each: SEVERITIES.index(each.severity))
    events: Events = []
    asked = (task for each in review.findings for task in each.asked_for("advise"))
    if advice and not any(task.round == review.number and not task.by_person for task in asked):
        lacking = [each for each in waiting if not (each.advice or each.asked_for("advise"))]
        events += (ev.TaskAdded(steps.task("advise", each)) for each in lacking[:MOST_UNASKED])

    def prepared(now: Review, n: int) -> Events:
        members = groups.to_fix_with(now, now.finding(n))
        known = any(each.asked_for("preview") for each in members)
        return [] if known else _new_preview(now, members, False, "")

    to_fix = [each.n for each in waiting if each.advice and each.advice.action == "fix"]
    return events + steps.in_turn(
        review, to_fix if prepare and not author.is_live else (), prepared
    )
