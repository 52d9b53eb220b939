"""A pull request's review comments, as `gh api repos/OWNER/NAME/pulls/N/comments` prints them."""

import re
from collections.abc import Iterator, Sequence

from reviewtui.core.errors import UserError
from reviewtui.core.formats import limits
from reviewtui.core.formats.github.comment import (
    SUPERSEDED,
    comment_claim,
    is_superseded,
    read_comment,
)
from reviewtui.core.formats.github.markup import shown_text
from reviewtui.core.formats.json_values import Record, dig, positive, string
from reviewtui.core.formats.json_values import first as first_given
from reviewtui.core.formats.verdicts import tool_report
from reviewtui.core.review.model.claim import Claim, Reading

_CONTEXT_LINES = 3
# A comment's fields, of which `--jq` may have kept any.
_FIELD = re.compile(
    r"body|path|user|author|login|reactions|_links|author_association|subject_type|(?:\w+_)?(?:id|url)"
    r"|(?:original_)?(?:start_)?(?:line|side|position)|(?:created|updated)_at|in_reply_to"
)


def read_review_comments(values: Sequence[object]) -> Reading | None:
    """One finding for each thread. Pages may come back to back, or in a list."""
    items = list(_flattened(values))
    comments = [item for item in items if isinstance(item, dict) and _is_comment(item)]
    # gh prints the error that stopped it where the next page would be.
    errors = [string(dig(item, "message")) for item in items if not _is_comment(item)]
    if not comments or not all(errors):
        return None
    threads = _threads(comments)
    limits.check_findings(len(threads))
    claims = [claim for thread in threads if (claim := _thread_claim(*thread))]
    if not claims and not errors:
        raise UserError(
            "empty_import",
            "There is nothing to import: every comment is marked as addressed. "
            "That is no approval, so start a review if you need one.",
        )
    return tool_report(claims, errors)._replace(paths_from="root")


def hunk_ending(diff_hunk: str, cited: int) -> str:
    """For `Claim.quoted`: a comment's hunk ends at its last line. Empty if it shows too few."""
    lines = diff_hunk.replace("\r\n", "\n").removesuffix("\r").split("\n")
    new = [line[1:] for line in lines if line[:1] in ("+", " ")]
    quoted = new[-cited - _CONTEXT_LINES :] if len(new) >= cited else []
    return "".join(f"{line}\n" for line in quoted)


def _flattened(value: object) -> Iterator[object]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from _flattened(item)
    else:
        yield value


def _is_comment(item: object) -> bool:
    if not isinstance(item, dict) or not {"path", "body"} <= item.keys():
        return False
    plain = isinstance(item["body"], str) and isinstance(item.get("line"), int | None)
    return "diff_hunk" in item or (plain and all(map(_FIELD.fullmatch, item)))


def _threads(comments: list[Record]) -> list[list[Record]]:
    """Each thread, oldest comment first. A page that was fetched twice counts once."""
    threads: dict[str, dict[str, Record]] = {}
    for index, comment in enumerate(comments):
        own = str(comment.get("id") or f"#{index}")
        threads.setdefault(str(comment.get("in_reply_to_id") or own), {})[own] = comment

    def order(comment: Record) -> tuple[bool, str]:
        return bool(comment.get("in_reply_to_id")), string(comment.get("created_at"))

    return [sorted(each.values(), key=order) for each in threads.values()]


def _thread_claim(first: Record, *replies: Record) -> Claim | None:
    comment = read_comment(string(first["body"]))
    if comment.addressed:
        return None
    unplaced = _why_unplaced(first)
    last = None if unplaced else positive(first.get("line"))
    start = last and min(positive(first.get("start_line")) or last, last)
    # A range that starts among the removed lines has only its end in the new file.
    straddles = first.get("start_side") == "LEFT"
    start = last if straddles else start
    claim = comment_claim(comment, string(first["path"]) or None, start, last)
    hunk = string(first.get("diff_hunk"))
    quoted = hunk_ending(hunk, last - start + 1) if start and last else ""
    later = ((_author(each), string(each["body"])) for each in replies)
    doubt = SUPERSEDED if is_superseded(comment, _author(first), later) else ""
    answers = [f"{_author(each)} replied: {shown_text(string(each['body']))}" for each in replies]
    origin = f"From {_author(first)}: {string(first.get('html_url'))}".removesuffix(": ")
    origin = origin if first.keys() & {"user", "author", "login", "html_url"} else ""
    return claim._replace(
        body="\n\n".join(filter(None, (claim.body, *answers))),
        evidence="\n".join(filter(None, (origin, unplaced, doubt))),
        edits=claim.edits if quoted and not (straddles or doubt) else (),
        quoted=quoted,
    )


def _why_unplaced(comment: Record) -> str:
    line, original = positive(comment.get("line")), positive(comment.get("original_line"))
    if comment.get("subject_type") == "file":
        return "The comment is about the whole file."
    if line is None:
        hunk_known = "diff_hunk" in comment  # without it, the comment may be on a whole file
        was = f" It was on line {original} of an earlier commit." if original else ""
        return f"The comment is outdated.{was}" if hunk_known else f"It names no line.{was}"
    if comment.get("side") == "LEFT":
        return f"The comment is on line {line} of the file as it was before the change."
    return ""


def _author(comment: Record) -> str:
    who = first_given(comment, "user", "author", "login")
    return string(dig(who, "login") or who) or "a deleted user"
