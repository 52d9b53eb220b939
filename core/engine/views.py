"""Read-only questions about a review that need the files as well as the ledger."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.protocol import documents, summary
from reviewtui.core.protocol.wording import one_line
from reviewtui.core.repo.files import content, read_bytes
from reviewtui.core.review.patches import Patch
from reviewtui.core.review.state import Call, Finding, Review
from reviewtui.core.store.ledger import Ledger, blob_key


class Excerpt(NamedTuple):
    first: int  # the number of its first line
    lines: tuple[str, ...]
    focus: range  # the finding's own lines
    current: bool  # false: the file is gone, and this is the code as it was reviewed


class Activity(NamedTuple):
    call: Call
    stage: str  # queued, picked up or working
    text: str
    at: float  # when the agent was last heard from


@lru_cache(maxsize=16)
def _follower(ledger: Ledger, source: str, now: bytes) -> Callable[[int], int]:
    if blob_key(now) == source:
        return lambda line: line
    from reviewtui.core.review import merge

    changes = merge.hunks(merge.split(ledger.get(source)), merge.split(now))
    return lambda line: merge.follow(changes, line)


def line_in(ledger: Ledger, finding: Finding, now: bytes | None) -> int | None:
    """Where a finding's code is in another version of its file."""
    line = finding.claim.line
    if line is None or now is None or not finding.anchor.source:
        return line
    return _follower(ledger, finding.anchor.source, now)(line)


def lines_under(ledger: Ledger, root: str, findings: Iterable[Finding]) -> dict[int, int | None]:
    read = lru_cache(maxsize=64)(lambda path: read_bytes(root, path))
    return {each.n: line_in(ledger, each, read(each.claim.file)) for each in findings}


def lines_now(workspace: Workspace, review: Review) -> dict[int, int | None]:
    return lines_under(workspace.ledger, workspace.of(review).root, review.shown_findings)


def excerpt(workspace: Workspace, review: Review, finding: Finding, around: int) -> Excerpt | None:
    """The finding's code where it is now. The text is raw: make it safe before showing it."""
    now = read_bytes(workspace.of(review).root, finding.claim.file)
    line = line_in(workspace.ledger, finding, now)
    if line is None or (now is None and not finding.anchor.source):
        return None
    data = workspace.ledger.get(finding.anchor.source) if now is None else now
    span = min(max((finding.claim.end_line or 0) - (finding.claim.line or 0), 0), 40)
    first = max(line - around, 1)
    lines = data.removesuffix(b"\n").split(b"\n", line + span + around)[
        first - 1 : line + span + around
    ]
    if not lines or b"\0" in data[:8000]:
        return None
    texts = tuple(
        each.decode("utf-8", "replace").removesuffix("\r").removeprefix("\ufeff") for each in lines
    )
    return Excerpt(first, texts, range(line, line + span + 1), now is not None)


def patch_diff(ledger: Ledger, patch: Patch) -> str:
    """A unified diff. The text is raw: make it safe before showing it."""
    import difflib

    parts = []
    for change in patch.changes:
        old, new = content(change.before, ledger), content(change.after, ledger)
        if b"\0" in old or b"\0" in new or old == new:
            parts += [f"{one_line(change.path)}: binary content, or only its mode"]
            continue
        a, b = (
            each.decode("utf-8", "replace").replace("\r\n", "\n").removesuffix("\n").split("\n")
            if each
            else []
            for each in (old, new)
        )
        was, now = (one_line(change.path) if each else "/dev/null" for each in change[1:])
        parts += difflib.unified_diff(a, b, was, now, n=2, lineterm="")
    return "\n".join(parts)


def activity(ledger: Ledger, review: Review) -> list[Activity]:
    """The agent calls that are under way."""
    rows = {r["key"]: r for r in ledger.query("SELECT * FROM activity WHERE review = ?", review.id)}
    found = []
    for call in (each for each in review.calls if each.result is None):
        row = rows.get(call.request.key)
        known = (row["stage"], row["text"], row["at"]) if row else ("queued", "", call.started)
        found.append(Activity(call, *known))
    return found


def document(workspace: Workspace, review: Review) -> documents.Document:
    lines = lines_now(workspace, review)
    report = summary.report(review, lines)
    return documents.review_document(review, lines, report, summary.notes(review))
