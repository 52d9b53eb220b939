"""What goes back to a pull request: one answer for each decision, and none twice.

GitHub has no key that makes a reply safe to repeat. So each reply ends in a hidden mark that names
the decision, and the thread itself is the record of what has been posted.
"""

import hashlib
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from reviewtui.core.errors import Refused
from reviewtui.core.pulls.harmless import LONGEST_COMMENT, harmless
from reviewtui.core.pulls.pull_request import PullRequest, Remark, Thread
from reviewtui.core.review.model.finding import SETTLED, Finding
from reviewtui.core.review.model.review import Review

_MARK = re.compile(r"<!-- reviewtui:\w+:[0-9a-f]+ -->")
_EVIDENCE = {
    None: "It was kept although it failed a check.",
    "applied": "No check vouches for the fix.",
    "checked": "The project's check passed with the fix.",
    "confirmed": "A later review confirmed the fix.",
    "proven": "A test fails without the fix and passes with it.",
}
_TESTED = {
    "reproduced": "\n\nA test that was written for this comment reproduces it.",
    "passes": "\n\nA test that was written for this comment passes.",
}


class Answer(NamedTuple):
    """What is to be done in one finding's thread."""

    n: int
    thread: str
    url: str
    reply: str  # empty if it has been posted already
    resolve: bool


class Plan(NamedTuple):
    answers: tuple[Answer, ...]
    withheld: dict[int, str]  # by finding: why a decision is not sent


class Outcome(NamedTuple):
    replied: bool = False
    resolved: bool = False
    error: str = ""
    exit_code: int = 0


class Published(NamedTuple):
    review: Review
    plan: Plan
    outcomes: Mapping[int, Outcome] | None = None  # by finding; None in a dry run

    @property
    def exit_code(self) -> int:
        """A cause that needs the user, such as a login, goes before a passing failure."""
        codes = (each.exit_code for each in (self.outcomes or {}).values())
        return min(filter(None, codes), default=0)


def plan(
    review: Review, pull: PullRequest, in_head: Collection[int], mask: Callable[[str], str]
) -> Plan:
    """`in_head` are the findings whose fixes the pull request's head holds."""
    if pull.has_draft:
        raise Refused(
            f"You have a pending review on {pull.heading.url}. Replies would join that draft, "
            "where nobody sees them. Submit or discard it on GitHub, then publish again."
        )
    threads = {each.id: each for each in pull.threads}
    answers, withheld = [], {}
    for finding in review.findings:
        posting = finding.claim.posting
        if posting is None or finding.state not in SETTLED:
            continue
        thread = threads.get(posting.key)
        if not posting.has_thread:
            if posting.state != "closed":
                withheld[finding.n] = "It came in a review's body, so it has no thread to answer."
        elif thread and not thread.resolved:
            outcome = _answer(finding, thread, pull.heading.head, finding.n in in_head, mask)
            if isinstance(outcome, Answer):
                answers.append(outcome)
            elif outcome:
                withheld[finding.n] = outcome
    return Plan(tuple(answers), withheld)


def as_agreed(now: Plan, shown: Collection[Answer]) -> Plan:
    why = "Its answer is no longer the one that was shown. Publish again to see it."
    changed = {each.n: why for each in now.answers if each not in shown}
    return Plan(tuple(each for each in now.answers if each in shown), now.withheld | changed)


def _answer(
    finding: Finding, thread: Thread, head: str, in_head: bool, mask: Callable[[str], str]
) -> Answer | str | None:
    """The answer, or why there is none, or None if all has been said."""
    assert finding.claim.posting
    answer = Answer(finding.n, thread.id, finding.claim.posting.url, "", False)
    if finding.state != "fixed":
        # Only words that the person wrote, or adopted by following advice, go out in their name.
        if not (note := finding.decision.note):
            return (
                "You have given no reason to post. Add one with "
                f"`reviewtui skip {finding.n} --note TEXT`."
            )
        lead = "Not changed" if finding.state == "skipped" else "I disagree"
        mark = _mark(finding.state, note)  # of the stored words, so that none is posted twice
        if _posted(thread.remarks, mark):
            return None
        tested = _TESTED.get(finding.reproduction.result, "") if finding.reproduction else ""
        return answer._replace(reply=f"{_worded(lead, mask(note) + tested)}\n\n{mark}")
    patches = (each.patch for each in finding.applied)
    mark = _mark(
        "fixed", *(f"{c.path} {c.after and c.after.blob}" for p in patches for c in p.changes)
    )
    since = _posted(thread.remarks, mark)
    if since and (finding.claim.posting.state != "open" or not all(each.mine for each in since)):
        return "Its thread has gone on or was reopened since the answer, so it is left open."
    if not in_head:
        return (
            f"Its fix is not in the pull request's head ({head[:7]}). Commit and push it. "
            "If you have reworked its lines since, answer it on GitHub."
        )
    reply = f"Fixed as of {head[:7]}. {_EVIDENCE[finding.evidence]}\n\n{mark}"
    return answer._replace(reply="" if since else reply, resolve=True)


def _worded(lead: str, note: str) -> str:
    """The reply's text, cut to GitHub's limit before it is made harmless: a cut can end code."""
    opens_block = note.lstrip().startswith(("```", "~~~"))
    text = f"{lead}:\n\n{note}" if opens_block else f"{lead}: {note}"
    while len(posted := harmless(text)) > LONGEST_COMMENT:
        text = text[: len(text) * LONGEST_COMMENT // len(posted) - 2] + "…"
    return posted


def _mark(decision: str, *particulars: str) -> str:
    digest = hashlib.sha256("\n".join(particulars).encode("utf-8", "backslashreplace"))
    return f"<!-- reviewtui:{decision}:{digest.hexdigest()[:12]} -->"


def _posted(remarks: Sequence[Remark], mark: str) -> Sequence[Remark]:
    """Our reply with this mark and all that follows it, if there is one."""
    found = (i for i, each in enumerate(remarks) if each.mine and mark in each.body)
    return remarks[next(found, len(remarks)) :]


def has_landed(answer: Answer, remarks: Sequence[Remark]) -> bool:
    return bool(_posted(remarks, answer.reply.rpartition("\n")[2]))


def is_our_answer(remark: Remark) -> bool:
    return remark.mine and bool(_MARK.search(remark.body))


def resolved_by_us(pull: PullRequest) -> list[str]:
    return [t.id for t in pull.threads if t.resolved and any(map(is_our_answer, t.remarks))]
