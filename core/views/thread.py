"""A review as the messages that were exchanged: each with its gist, and its raw text's key."""

from collections.abc import Iterator
from typing import NamedTuple

from reviewtui.core.review.model.agent_names import named
from reviewtui.core.review.model.finding import Finding, HistoryEntry
from reviewtui.core.review.model.review import Call, Review
from reviewtui.core.review.model.task import KINDS
from reviewtui.core.text.safe import plural


class Post(NamedTuple):
    """One message of the thread."""

    key: str
    round: int
    name: str
    agent: str
    about: str  # the role, or the findings
    raw: str  # a blob
    call: Call | None = None  # None: the round's diff
    is_reply: bool = False

    @property
    def failed(self) -> bool:
        return bool(self.is_reply and self.call and self.call.result and self.call.result.failure)


class Gist(NamedTuple):
    lead: str
    findings: list[tuple[Finding, HistoryEntry]]  # each with what this message says of it


def messages(review: Review) -> list[Post]:
    timed: list[tuple[float, Post]] = []
    for each in review.rounds:
        if (opened := each.opened).diff:
            size = f"{plural(len(opened.files), 'file')} +{opened.added} -{opened.removed}"
            diff = Post(f"diff {each.number}", each.number, "diff", "", size, opened.diff)
            timed.append((each.at, diff))
    for index, call in enumerate(review.calls):
        timed += _of_call(index, call)
    return [message for _, message in sorted(timed, key=lambda pair: pair[0])]


def _of_call(index: int, call: Call) -> Iterator[tuple[float, Post]]:
    asked = call.request
    out, back = KINDS[asked.task].messages
    if asked.task == "review" and call.round > 1:
        out = "report"
    role = "" if asked.role == "reviewer" else asked.role
    about = ", ".join(f"#{n}" for n in asked.findings) or role
    agent = named(asked.agent).label
    sent = Post(f"sent {index}", call.round, out, agent, about, asked.prompt, call)
    yield call.started, sent
    if call.result and call.ended is not None:
        reply = sent._replace(key=f"reply {index}", name=back, raw=call.result.reply, is_reply=True)
        yield call.ended, reply


def gist(review: Review, message: Post) -> Gist:
    call = message.call
    if call is None:
        return Gist(message.about, [])
    return _reply(review, call) if message.is_reply else _request(review, call)


def _request(review: Review, call: Call) -> Gist:
    numbers = call.request.findings
    concerned = [f for f in review.shown_findings if not numbers or f.n in numbers]
    as_sent = ((f, [e for e in f.history if e.at <= call.started]) for f in concerned)
    said = [
        (finding, story[-1])
        for finding, story in as_sent
        if story and (numbers or finding.rounds[0] < call.round)
    ]
    settings = review.settings
    what = f"A {settings.kind} review of {settings.target.describe()} is asked for."
    lead = "" if numbers else "A re-review is asked for." if said else what
    note = next((each.note for each in review.rounds if each.number == call.round - 1), "")
    return Gist(f"{lead} Your note: {note}" if note and not numbers else lead, said)


def _reply(review: Review, call: Call) -> Gist:
    assert call.result is not None
    asked = call.request
    if call.result.failure:
        return Gist(f"Failed: {call.result.failure.message}", [])
    # A reply and what it does to the findings are recorded at one instant.
    effects = ((f, [e for e in f.history if e.at == call.ended]) for f in review.shown_findings)
    said = [(finding, entries[0]) for finding, entries in effects if entries]
    if asked.task != "review":
        return Gist("", [pair for pair in said if pair[0].n in asked.findings] or said)
    answers = (a for each in review.rounds if each.number == call.round for a in each.answers)
    answer = next((each for each in answers if each.role == asked.role), None)
    lead = f"Verdict: {answer.verdict}. {answer.summary}".strip() if answer else ""
    return Gist(lead, [pair for pair in said if pair[1].act.startswith("raised")])
