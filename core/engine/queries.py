"""Read-only questions about a review that need the files as well as the ledger."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache, reduce
from typing import TYPE_CHECKING, NamedTuple

from reviewtui.core.engine import outgoing
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.repo.blobs import InMemory, Unkept
from reviewtui.core.repo.files import content, read_bytes, read_entry
from reviewtui.core.review.checks import survival
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fold_fixes import with_fix
from reviewtui.core.review.model.patch import Change, Entry, Patch, Snapshot, blob_key, same
from reviewtui.core.review.model.review import Call, Review
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.store import workers
from reviewtui.core.store.ledger import Ledger
from reviewtui.core.text.decode import source_text
from reviewtui.core.text.safe import duration, one_line
from reviewtui.core.views import json_output, report
from reviewtui.core.views.models import ReviewView

if TYPE_CHECKING:
    from reviewtui.core.text.merge import Hunk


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
    from reviewtui.core.text import merge

    changes = hunks_between(ledger, source, now)
    return lambda line: merge.map_line(changes, line)


def line_in(ledger: Ledger, finding: Finding, now: bytes | None) -> int | None:
    """Where a finding's code is in another version of its file."""
    line = finding.claim.line
    if line is None or now is None or not finding.anchor.source:
        return line
    return _follower(ledger, finding.anchor.source, now)(line)


def lines_under(ledger: Ledger, root: str, findings: Iterable[Finding]) -> dict[int, int | None]:
    read = lru_cache(maxsize=64)(lambda path: read_bytes(root, path))
    return {each.n: line_in(ledger, each, read(each.claim.file)) for each in findings}


@lru_cache(maxsize=256)
def hunks_between(ledger: Ledger, old: str, new: str | bytes) -> Sequence["Hunk"]:
    """From a stored blob to another, or to the content of a file."""
    from reviewtui.core.text import merge

    before, after = (
        ledger.get(old) if old else b"",
        ledger.get(new) if isinstance(new, str) else new,
    )
    return merge.hunks(merge.split(before), merge.split(after))


def code_changed(checkout: Checkout, review: Review, findings: Iterable[Finding]) -> frozenset[int]:
    """Those whose lines have changed since they were raised, by no fix."""
    root, ledger, texts = checkout.of(review).root, checkout.ledger, {"": b""}

    @cache
    def blob_now(path: str | None) -> str:
        data = read_bytes(root, path)
        key = "" if data is None else blob_key(data)
        texts[key] = data or b""
        return key

    in_edited_files = [
        each
        for each in findings
        if each.anchor.source and blob_now(each.claim.file) != each.anchor.source
    ]
    if not in_edited_files:
        return frozenset()
    from reviewtui.core.review.checks import hand_edits

    @cache
    def differ(old: str, new: str) -> Sequence["Hunk"]:
        return () if old == new else hunks_between(ledger, old, texts.get(new, new))

    return frozenset(
        each.n
        for each in in_edited_files
        if hand_edits.touch(each, review.writes, blob_now(each.claim.file), differ)
    )


def excerpt(checkout: Checkout, review: Review, finding: Finding, around: int) -> Excerpt | None:
    """The finding's code where it is now. The text is raw: make it safe before showing it."""
    now = read_bytes(checkout.of(review).root, finding.claim.file)
    line = line_in(checkout.ledger, finding, now)
    if line is None or (now is None and not finding.anchor.source):
        return None
    data = checkout.ledger.get(finding.anchor.source) if now is None else now
    span = min(finding.claim.more_lines, 40)
    first = max(line - around, 1)
    text = (source_text(data) or "").removesuffix("\n")
    lines = text.split("\n", line + span + around)[first - 1 : line + span + around]
    if not (text and lines):
        return None
    texts = tuple(each.removesuffix("\r") for each in lines)
    return Excerpt(first, texts, range(line, line + span + 1), now is not None)


def as_it_is(path: str, data: bytes) -> bytes:
    """For the user's own screen. Whatever leaves takes `outgoing.files` instead."""
    return data


def changes_diff(
    ledger: Ledger, changes: Iterable[Change], shown: outgoing.FileMask, context: int = 3
) -> str:
    """A diff in git's layout. The text is raw: make it safe before showing it."""
    from reviewtui.core.text.patch_text import unified

    parts = []
    for path, *sides in changes:
        name = one_line(path)
        old, new = (source_text(shown(path, content(each, ledger))) for each in sides)
        if old is None or new is None or old == new:
            parts.append(
                f"diff --git a/{name} b/{name}\n{name}: binary content, or only its mode\n"
            )
        else:
            parts.append(
                unified(name, old if sides[0] else None, new if sides[1] else None, context)
            )
    return "".join(parts)


def patch_diff(ledger: Ledger, patch: Patch, shown: outgoing.FileMask) -> str:
    """The same with fewer lines, for reading."""
    diffs = (changes_diff(ledger, [each], shown, 2) for each in patch.changes)
    return "".join(each.partition("\n")[2] for each in diffs)


def changed_since_approval(checkout: Checkout, review: Review) -> list[str]:
    if review.outcome not in ("approved", "converged") or not review.round.opened.snapshot:
        return []
    if checkout.of(review).is_gone:
        return []
    root, commit = checkout.of(review).root, review.settings.target.commit
    if commit and review.number == 1:
        tree = checkout.of(review).tree(())._replace(blobs=Unkept())
        approved: Mapping[str, Entry | None] = tree.committed(commit, set(review.files))
    else:
        approved = Snapshot.load(review.round.opened.snapshot, checkout.ledger).entries
    return [p for p in review.files if not same(approved.get(p), read_entry(root, p, Unkept()))]


def fixes_that_left(checkout: Checkout, review: Review) -> set[int]:
    """The patches that the record has in the tree, and that the user has taken out by hand."""
    if not (patches := review.applied):
        return set()
    root, blobs = checkout.of(review).root, InMemory(checkout.ledger)
    now = cache(lambda path: read_entry(root, path, blobs))
    return survival.gone(patches, review.writes, now, blobs)


def as_in_the_tree(checkout: Checkout, review: Review) -> Review:
    """A fix that has left the tree shows no evidence. A review that has ended tells what was."""
    left = set() if review.outcome else fixes_that_left(checkout, review)
    gone = (each._replace(gone=True) for each in review.fixes if each.write in left)
    return reduce(with_fix, gone, review)


def uncommitted_fixes(checkout: Checkout, review: Review) -> dict[str, list[Finding]]:
    """By file. Git is asked, since the user may have committed them by now."""
    from reviewtui.core.views import ending  # it brings all the rules, which `show` does without

    files, own = ending.fixed_files(review), checkout.of(review)
    if not (files and os.path.isdir(own.root)):
        return {}
    now = own.git.status()
    differ = {*now.dirty, *now.untracked}
    return {path: findings for path, findings in files.items() if path in differ}


def activity(ledger: Ledger, review: Review) -> list[Activity]:
    """The agent calls that are under way."""
    heard, calls = workers.reports(ledger, review.id), (c for c in review.calls if not c.result)
    return [Activity(c, *heard.get(c.request.key, ("queued", "", c.started))) for c in calls]


def silences(ledger: Ledger, review: Review) -> list[str]:
    """A warning for each agent that has said nothing for longer than `stall`."""
    limit, now = review.settings.stall, time.time()
    if not limit or all(call.result for call in review.calls):
        return []
    heard = {each.call.agent.label: each.at for each in activity(ledger, review)}
    return [
        f"{agent} has been silent for {duration(now - at)}. It is left running."
        for agent, at in heard.items()
        if now - at > limit
    ]


def local_view(checkout: Checkout, review: Review) -> ReviewView:
    """For the dashboard, which stays on the user's screen and must not wait for a scan."""
    return ReviewView(
        as_in_the_tree(checkout, review),
        lines_under(checkout.ledger, checkout.of(review).root, review.shown_findings),
        changed_since_approval(checkout, review),
        silences(checkout.ledger, review),
        checkout_gone=checkout.of(review).is_gone,
        code_changed=code_changed(checkout, review, review.shown_findings),
    )


def view(checkout: Checkout, review: Review) -> ReviewView:
    """What every report and export is made from, so it is masked."""
    local, shown = (
        local_view(checkout, review),
        cache(lambda: outgoing.files(checkout.of(review))),
    )
    return local._replace(
        review=outgoing.record(checkout, local.review),
        diff_of=lambda patch: changes_diff(checkout.ledger, patch.changes, shown()),
    )


def report_text(checkout: Checkout, review: Review) -> str:
    return report.report(view(checkout, review))


def document(checkout: Checkout, review: Review) -> Document:
    fields = json_output.review_document(view(checkout, review))
    own = checkout.of(review)
    return {**fields, "checkout": own.root, "checkout_gone": own.is_gone}
