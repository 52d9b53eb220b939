"""A pull request's unresolved threads, and what bots said outside them, as findings."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewtui.core.formats import limits
from reviewtui.core.formats.github.comment import (
    SUPERSEDED,
    Comment,
    comment_claim,
    is_superseded,
    may_be_mangled,
    read_comment,
)
from reviewtui.core.formats.github.markup import shown_text
from reviewtui.core.formats.github.rest import hunk_ending
from reviewtui.core.formats.github.review_body import findings_in_body
from reviewtui.core.pulls.publishing import is_our_answer
from reviewtui.core.pulls.pull_request import PullRequest, Remark, Span, Thread
from reviewtui.core.review.model.claim import Claim, Posting
from reviewtui.core.text.placing import Placed

_SHOWN_LINES = 4


class Said(NamedTuple):
    """A finding whose lines still count in a commit, and not yet in the work tree."""

    claim: Claim  # with no lines and no replacement
    news: dict[str, str]  # for each mark in its posting, how that comment reads as news
    span: Span | None
    quoted: str = ""
    hunk: str = ""
    ready: Comment | None = None  # set if a suggestion in it may replace those lines


def read_pull_request(pull: PullRequest, bodies: Sequence[Remark]) -> list[Said]:
    found = [_of_thread(each) for each in pull.threads if not each.resolved]
    # A bot repeats in its next review what it has said in a thread that is still open.
    known = {_gist(each.claim) for each in found}
    found += (each for each in _of_bodies(bodies) if _gist(each.claim) not in known)
    limits.check_findings(len(found))
    return found


def placed_claim(said: Said, placed: Placed | None, may_quote: bool) -> Claim:
    """The finding at its lines in the work tree. Code that is not there any more is quoted."""
    claim, notes = said.claim, []
    if placed:
        claim = claim._replace(line=placed.first, end_line=placed.last)
    if placed and placed.unchanged:
        ready = said.ready and comment_claim(said.ready, claim.file, placed.first, placed.last)
        return claim._replace(edits=ready.edits if ready else ())
    if span := said.span:
        fate = "has changed since" if placed else "was not found in the work tree"
        notes.append(
            f"It is about line {span.last} of {span.commit[:7] or 'a commit'}, which {fate}."
        )
    if said.hunk and may_quote:
        notes += [line[:500] for line in said.hunk.splitlines()[-_SHOWN_LINES:]]
    return claim._replace(evidence="\n".join([claim.evidence, *notes]))


def _digest(*texts: object) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest()[:12]


def _gist(claim: Claim) -> tuple[object, ...]:
    return claim.posting and claim.posting.author, claim.file, claim.title


def _of_thread(thread: Thread) -> Said:
    first, *replies = thread.remarks
    comment = read_comment(first.body)
    words = (comment.title, comment.body, comment.suggestions)
    edited = comment.body if comment.title in comment.body else f"{comment.title}\n{comment.body}"
    answers = {
        _digest(each.id, text): f"{each.author} replied: {text}"
        for each in replies
        if not is_our_answer(each) and (text := shown_text(each.body))
    }
    news = {_digest(first.id, words): f"{first.author} edited it to: {edited}", **answers}
    later = ((each.author, each.body) for each in replies if not is_our_answer(each))
    superseded = is_superseded(comment, first.author, later)
    marks = (
        (True, f"From {first.author}: {first.url}"),
        (thread.outdated, "The comment is outdated."),
        (thread.on_removed, "The comment is on lines that the change removed."),
        (not (thread.span or thread.on_removed), "The comment is about the whole file."),
        (superseded, SUPERSEDED),
        (
            any(map(may_be_mangled, comment.suggestions)),
            "gh may have altered its suggestion, so that is not applied as it stands.",
        ),
    )
    claim = comment_claim(comment, thread.path)._replace(
        body="\n\n".join(filter(None, (comment.body, *answers.values()))),
        evidence="\n".join(text for applies, text in marks if applies),
        posting=Posting(thread.id, first.url, first.author, True, tuple(news), "open"),
    )
    span = thread.span
    quoted = hunk_ending(thread.hunk, span.last - span.first + 1) if span else ""
    ready = None if thread.outdated or thread.on_removed or superseded else comment
    return Said(claim, news, span, "" if may_be_mangled(quoted) else quoted, thread.hunk, ready)


def _of_bodies(bodies: Sequence[Remark]) -> Iterator[Said]:
    """These have no ids. One is known by its body, file and title, and its rank among the like."""
    earlier: set[tuple[object, ...]] = set()
    for body in (each for each in bodies if each.by_bot):
        ranks, here = Counter[object](), set()
        for claim in findings_in_body(body.body):
            ranks[name := (claim.file, claim.title)] += 1
            here.add(whole := (body.author, name, claim.body, ranks[name]))
            if whole not in earlier:
                yield _of_body(body, claim, f"{body.id}/{_digest(name, ranks[name])}")
        earlier |= here


def _of_body(body: Remark, claim: Claim, key: str) -> Said:
    news = {_digest(claim.body): f"{body.author} edited it to: {claim.body}"}
    span = Span(body.commit, claim.line, claim.end_line or claim.line) if claim.line else None
    claim = claim._replace(
        line=None,
        end_line=None,
        evidence=f"From {body.author}, outside any thread: {body.url}",
        posting=Posting(key, body.url, body.author, False, tuple(news), "open"),
    )
    return Said(claim, news, span)
