"""What an agent's answer does to a review."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, cast

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Advice, Claim, Reading, Verdict
from reviewtui.core.review.model.finding import Decision, Finding, Opinion, State
from reviewtui.core.review.model.fold import after
from reviewtui.core.review.model.message import Message, quote, say
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.rules import advising, fixing, steps
from reviewtui.core.review.rules.steps import Events


def missed(review: Review, role: str, failure: ev.Failure) -> ev.Missed:
    """A reply that cannot be read is asked for once more; other failures only where set."""
    mine = [each for each in review.round.misses if each.role == role]
    second = bool(mine) and not mine[-1].final
    again = failure.kind == "bad_reply" or (
        review.workflow.retry_failed and failure.kind != "limit"
    )
    return ev.Missed(role, failure, final=second or not again)


def unusable(reading: Reading, asked_for_verdict_line: bool) -> str | None:
    """Why a reply is no review. Findings speak for themselves; an approval must be stated."""
    if not reading.complete:
        return None  # it is readable, and says itself that it is no whole review
    if reading.outcome == "cut_off":
        return "The reply was cut off."
    if reading.outcome == "unreadable":
        return "The reply holds no readable review."
    if reading.verdict is None and (asked_for_verdict_line or not reading.claims):
        return "The reply gives no verdict."
    return None


def reviewed(
    review: Review, role: str, reading: Reading, edited: tuple[str, ...] = ()
) -> ev.Reviewed | ev.Missed:
    """`review` holds this reply's findings already."""
    if not reading.complete:
        said = " ".join(filter(None, (reading.examined, reading.not_examined or reading.summary)))
        why = f"It did not complete the review. {said[:600]}".strip()
        return ev.Missed(role, ev.Failure("not_examined", why), final=True)
    approved = reading.outcome in ("clean", "approved_with_findings")
    verdict: Verdict = "approved" if approved else "findings"
    imported = review.settings.target.kind == "import" and review.number == 1
    unseen = {write.patch for write in review.round_writes}
    named = (f for f in review.findings if f.n in reading.resolved and f.state == "fixed")
    fixes = {f.n: f.standing_fix for f in named if review.number not in f.rounds}
    resolved = tuple(n for n, fix in fixes.items() if fix and fix.write not in unseen)
    return ev.Reviewed(
        role,
        verdict,
        reading.summary,
        reading.examined,
        reading.not_examined,
        unstated=reading.verdict is None and not imported,
        edited=edited,
        resolved=resolved,
    )


class Word(NamedTuple):
    """What an agent says of one finding, in a reply with a shape."""

    word: str
    reason: str
    suggestion: str = ""
    plan: str = ""
    alternatives: tuple[str, ...] = ()
    same_as: int = 0


def with_words(
    review: Review, tasks: Sequence[Task], by: str, words: Mapping[int, Word], missing: ev.Failure
) -> Events:
    """A finding that gets no word has failed; none is ever assumed."""
    agreed: dict[int, Decision] = {}

    def on(now: Review, task: Task) -> Events:
        if (said := words.get(task.findings[0])) is None:
            return unread(now, task, by, missing)
        if (task.kind, said.word) == ("judge", "agree"):
            agreed[task.findings[0]] = Decision("agree", by, reason=quote(said.reason))
        return _ON_WORD[task.kind](now, task, by, said)

    events = steps.in_turn(review, tasks, on)
    # Only now, because the same reply may have put some of them into one group.
    return events + fixing.begin_unattended(after(review, events), agreed)


def failed(review: Review, task: Task, by: str, failure: ev.Failure) -> Events:
    optional = not (task.by_person or review.workflow.confirmed_only or failure.kind == "limit")
    if task.kind in ("verify", "reproduce") and task.blocks and optional:
        return _with_opinion(
            review, task, by, Opinion("uncertain", say("skeptic_failed", failure.message))
        )
    return steps.failed(task, by, failure)


def unread(review: Review, task: Task, by: str, failure: ev.Failure) -> Events:
    """An answer in prose is asked for once more, in the format."""
    is_needed = task.blocks and task.kind != "verify"
    if failure.kind == "bad_reply" and is_needed and task.cause != "unread":
        return steps.next_task(task, task.kind, "unread")
    return failed(review, task, by, failure)


def _answer_to(finding: Finding, act: str, by: str, state: State, why: Message) -> Decision:
    """An agent's answer goes back to the person's action, if one asked for it."""
    asked = finding.decision if finding.decision.act in ("refute", "disagree") else Decision()
    return asked._replace(act=act, by=by, state=state, reason=why)


def _with_opinion(
    review: Review, task: Task, by: str, opinion: Opinion, state: State = "open", then: str = ""
) -> Events:
    finding = review.finding(task.findings[0])
    decision = _answer_to(finding, opinion.word, by, state, opinion.reason)
    following = steps.task(then, finding) if then else None
    return [ev.Heard(finding.n, opinion), *steps.decide(finding, decision, following)]


def verified(review: Review, task: Task, by: str, said: Word) -> Events:
    """In a workflow that has a skeptic, the verdict decides. On the side it is only heard."""
    finding = review.finding(task.findings[0])
    kind = {"refuted": "skeptic_refutes", "confirmed": "skeptic_confirms"}.get(said.word)
    falls = task.blocks and review.workflow.confirmed_only and not task.by_person
    kind = kind or ("skeptic_cannot_confirm" if falls else "skeptic_uncertain")
    opinion = Opinion(said.word, say(kind, said.reason))
    if not task.blocks and (finding.task or finding.reproduction or not task.by_person):
        noted = ev.Noted(task.findings, by, said.word, opinion.reason)
        return [ev.Heard(finding.n, opinion), ev.TaskEnded(task.id), noted]
    ended = [] if task.blocks else [ev.TaskEnded(task.id)]
    if said.word == "confirmed":
        then = "" if task.by_person else "gate"
        return [*ended, *_with_opinion(review, task, by, opinion, finding.state, then)]
    state: State = "refuted" if said.word == "refuted" else "skipped" if falls else "open"
    return [*ended, *_with_opinion(review, task, by, opinion, state)]


def advised(review: Review, task: Task, by: str, said: Word) -> Events:
    advice = Advice(cast(Any, said.word), said.reason, said.plan, said.alternatives, by)
    test = review.finding(task.findings[0]).reproduction
    if (
        task.kind == "advise"
        and test
        and task.id <= test.seq
        and advising.goes_against(advice, test)
    ):
        return steps.next_task(task, "advise")  # its author had not seen the result
    return [
        *advising.advised(review, task.findings[0], advice, said.same_as),
        ev.TaskEnded(task.id),
    ]


def judged(review: Review, task: Task, by: str, said: Word) -> Events:
    events = advised(review, task, by, said)
    finding = after(review, events).finding(task.findings[0])
    if said.word == "ignore":
        decision = Decision("ignore", by, "skipped", say("unneeded", said.reason))
        return events + steps.decide(finding, decision)
    return events + ([] if said.word == "agree" else _objects(review, finding, task, by, said))


def drafted(review: Review, task: Task, by: str, said: Word) -> Events:
    """A draft was asked to take one side, so it is no advice."""
    finding = review.finding(task.findings[0])
    if said.word == "disagree":
        return _objects(review, finding, task, by, said)
    why = say("no_rebuttal", said.reason)
    return steps.decide(finding, _answer_to(finding, "no rebuttal", by, "open", why))


def _objects(review: Review, finding: Finding, task: Task, by: str, said: Word) -> Events:
    act = "disagree" if said.word == "disagree" else "proposes"
    if not review.agent_for("rule", finding):
        return steps.decide(finding, Decision(act, by, "open", say("author_objects", said.reason)))
    rebuttal = said.reason or "The author disagrees."
    dispute = steps.task("rule", finding, task.by_person, rebuttal)._replace(note_is_authors=True)
    return steps.decide(finding, _answer_to(finding, act, by, "open", quote(rebuttal)), dispute)


def ruled(review: Review, task: Task, by: str, said: Word) -> Events:
    suggestion = said.suggestion if said.word == "compromise" else ""
    opinion = Opinion(said.word, say(said.word, said.reason), suggestion)
    if said.word == "withdraw":
        return _with_opinion(review, task, by, opinion, "refuted")
    if said.word == "intended" and not task.note_is_authors:
        return _with_opinion(review, task, by, opinion, "skipped")
    if said.word == "intended":  # two agents cannot settle what the project means to do
        opinion = opinion._replace(reason=say("said_to_be_intended", said.reason))
    n = task.findings[0]
    events = steps.outdate(review.finding(n))
    if said.word == "compromise" and not task.by_person:
        accepted = {n: Decision("compromise", by, reason=opinion.reason)}
        return [
            *events,
            ev.Heard(n, opinion),
            *fixing.begin_unattended(after(review, events), accepted),
        ]
    return events + _with_opinion(after(review, events), task, by, opinion)


_ON_WORD: dict[str, Callable[[Review, Task, str, Word], Events]] = {
    "verify": verified,
    "advise": advised,
    "judge": judged,
    "draft": drafted,
    "rule": ruled,
}


def answered(review: Review, task: Task, by: str, text: str) -> Events:
    """A reply in prose stays with its task, and changes nothing else."""
    if not text:
        return failed(review, task, by, ev.Failure("bad_reply", f"{by} said nothing."))
    return [ev.TaskEnded(task.id, answer=text), ev.Noted(task.findings, by, "answer", quote(text))]


def split_up(review: Review, task: Task, by: str, arrivals: Events) -> Events:
    """The text gives way to its parts. They are for the person who asked, so they pass no gate."""
    finding = review.finding(task.findings[0])
    parts = sorted({each.n for each in arrivals if isinstance(each, ev.Reported)} - {finding.n})
    if not parts:
        return steps.decide(finding, Decision("left", by, finding.state, say("not_split")))
    events: Events = [each for each in arrivals if not isinstance(each, ev.TaskAdded)]
    why = say("split", ", ".join(map(str, parts)))
    finding = after(review, events).finding(finding.n)
    return events + steps.decide(finding, Decision("split", by, "skipped", why))


def whole_import(reading: Reading, text: str) -> Reading:
    """Nothing read never means clean: what could not be read stays whole, as one finding."""
    titles = {
        "unreadable": "A review that could not be read",
        "cut_off": "The review is cut off, so findings may be missing",
    }
    if reading.outcome not in titles:
        return reading
    whole = Claim("unclassified", titles[reading.outcome], text.strip())
    return Reading(
        "findings",
        claims=(*reading.claims, whole),
        paths_from=reading.paths_from,
        wide_columns=True,
    )
