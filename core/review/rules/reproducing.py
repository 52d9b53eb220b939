"""Putting a finding to a skeptic's test, and holding its fix to that test.

A result labels the finding. It never closes or hides one.
"""

from reviewtui.core.errors import Refused
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import SEVERITIES, at_least
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.message import Message, quote, say
from reviewtui.core.review.model.patch import Change, Patch
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import advising, answers, steps
from reviewtui.core.review.rules.answers import Word
from reviewtui.core.review.rules.spending import spent_budget
from reviewtui.core.review.rules.steps import Events


def written(review: Review, task: Task, test: Reproduction) -> Events:
    """The skeptic has left a test. Its verdict waits until that has been run."""
    return [ev.Tested(task.findings[0], test), *steps.next_task(task, "reproduce")]


def ran(review: Review, task: Task, test: Reproduction, can_be_mended: bool = True) -> Events:
    """A test that tells nothing goes back to the skeptic once."""
    finding = review.finding(task.findings[0])
    if test.result == "inconclusive" and can_be_mended and not task.tries:
        again = steps.next_task(task, "verify", "repair", tries=1)
        return [ev.Tested(finding.n, test._replace(result="pending")), *again]
    events: Events = [ev.Tested(finding.n, test._replace(seq=review.seq))]
    said, why = Word(test.word, test.reason), describe(test)
    if test.result == "reproduced" and said.word != "confirmed":  # a test outweighs a word
        said = Word("confirmed", str(why))
    if finding.advice and not task.blocks and advising.goes_against(finding.advice, test):
        events.append(ev.Advised(finding.n, None))
        if not finding.waits_for("advise"):
            events.append(ev.TaskAdded(steps.task("advise", finding)))
    events += answers.verified(after(review, events), task, test.by, said)
    return [*events, ev.Noted(task.findings, ev.ENGINE, "tested", why)]


def describe(test: Reproduction) -> Message:
    if test.result == "passes":
        return say("test_passes")
    return say("reproduced" if test.result == "reproduced" else "test_inconclusive", test.summary)


def drop_test(review: Review, finding: Finding, note: str) -> Events:
    """A person finds the test wrong. A fix that was held to it is checked again without it."""
    if not (test := finding.reproduction):
        raise Refused(f"Finding {finding.n} has no test.")
    if (task := finding.task) and task.kind != "prove":
        raise Refused(f"Finding {finding.n} is busy ({task.kind}). Try again when that is done.")
    dropped = ev.Tested(finding.n, test._replace(result="dropped"))
    noted = ev.Noted((finding.n,), ev.PERSON, "dropped its test", quote(note))
    if not (fix := finding.standing_fix) or test.result != "reproduced":
        return [dropped, noted]
    findings = review.settled_by(fix)
    numbers = tuple(each.n for each in findings)
    removal = Task("bring_tests", numbers, True, True, fix=fix.id, cause="drop_test")
    return [*steps.reopen(review), dropped, *steps.stop(*findings), ev.TaskAdded(removal), noted]


def brought(
    review: Review,
    task: Task,
    made: tuple[Change, ...],
    patch: Patch,
    tests: dict[int, Reproduction],
) -> Events:
    """`tests` are those that had to take another place or name in the tree."""
    moved = (ev.Tested(n, test) for n, test in tests.items())
    return [*moved, ev.TestsWritten(task.fix, made, patch), *steps.next_task(task, "check")]


def prefetch(review: Review, most: int) -> Events:
    """The dashboard has the most severe findings tested while the person reads."""
    skeptic = review.agents.verifier
    deciding = review.phase == "deciding" and not (review.outcome or review.automatic)
    if not (deciding and skeptic and review.settings.kind == "code"):
        return []
    if review.limit_of(skeptic) or spent_budget(review):
        return []
    asked = {f.n: f.asked_for("verify") for f in review.findings if f.tasks or f.past_tasks}
    this_round = (t for tasks in asked.values() for t in tasks if t.round == review.number)
    room = most - sum(not (t.by_person or t.blocks or t.tries) for t in this_round)
    if room <= 0:
        return []
    taken = {f.group or f.n for f in review.findings if f.test or f.verdict or asked.get(f.n)}
    events: Events = []
    for each in sorted(review.findings, key=lambda each: SEVERITIES.index(each.severity)):
        is_due = at_least(each.severity, "major") and each.undecided and not each.task
        if is_due and each.anchor.source and (each.group or each.n) not in taken:
            taken.add(each.group or each.n)
            events.append(ev.TaskAdded(steps.task("verify", each)))
    return events[:room]
