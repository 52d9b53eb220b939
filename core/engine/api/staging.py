"""One fix by itself, as a change to what git's index holds. The index is only read."""

import os
import stat
from collections.abc import Iterator
from typing import NamedTuple

from reviewtui.core.engine.api.changes import version_of
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.repo import patching
from reviewtui.core.repo.blobs import InMemory
from reviewtui.core.repo.files import is_unread
from reviewtui.core.repo.filters import Filters
from reviewtui.core.repo.git import Git, fields, pathspec
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.patch import Blobs, Change, Entry
from reviewtui.core.review.model.review import Review
from reviewtui.core.views.changes import FileChange


class Staging(NamedTuple):
    changes: list[FileChange]
    warnings: list[str]


def fix_of(review: Review, n: int) -> Fix:
    finding = review.finding(n)
    if fix := finding.fix or finding.preview:
        return fix
    raise UserError("no_fix", f"Finding {n} has no fix. `reviewtui fix {n}` makes one.")


def staging(checkout: Checkout, review: Review, fix: Fix) -> Staging:
    """A neighbouring fix that is not staged stays out of this one's context, so the patch applies.

    Where a file does not fit the index, it is given as the fix made it, with a warning.
    """
    own, blobs = checkout.of(review), InMemory(checkout.ledger)
    changes, private = sorted(_with_formatting(review, fix, blobs)), own.tree_of(review).private
    paths = [each.path for each in changes]
    staged = dict(_staged(own.git, paths, blobs)) if os.path.isdir(own.root) else {}
    # Whatever prints these cleans them.
    filtered = Filters(own.git).among(paths) if staged else set()
    result = Staging([], [])
    for change in changes:
        path = change.path
        if not (path in filtered or private(path)):
            try:
                wanted = _with_line_ends_of(staged.get(path), change, blobs)
                if merged := patching.merging_in(staged.get, [wanted], blobs):
                    change = merged[0]
                else:
                    result.warnings.append(f"the index already holds this fix to {path}")
            except patching.PatchConflict:
                result.warnings.append(
                    f"the index lacks the lines that this fix changes in {path}. "
                    "Stage what it builds on first."
                )
        old, new = (version_of(side, blobs) for side in change[1:])
        if private(path):
            old, new = (side and side._replace(data=None) for side in (old, new))
        result.changes.append(FileChange(path, old, new, left_out=private(path)))
    return result


def _with_formatting(review: Review, fix: Fix, blobs: Blobs) -> list[Change]:
    """What a formatter did to the fix's own lines is a part of it."""
    changes = list(fix.patch.changes)
    writes = [each for each in review.writes if fix.in_tree and each.patch == fix.write]
    if writes[1:]:
        changes = []
        for write in writes:
            changes = patching.composed(changes, write.changes, blobs)
    return changes


def _staged(git: Git, paths: list[str], blobs: Blobs) -> Iterator[tuple[str, Entry]]:
    for record in fields(git.run("ls-files", "--stage", "-z", *pathspec(paths))):
        about, _, path = record.partition("\t")
        octal, name, stage = about.split()
        mode = int(octal, 8)
        if path in paths and stage == "0" and (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
            yield path, Entry(mode, blobs.put(git.run("cat-file", "blob", name)))


def _with_line_ends_of(staged: Entry | None, change: Change, blobs: Blobs) -> Change:
    """Git may keep LF in the index for a file that has CRLF in the work tree."""
    before = change.before
    if not (staged and before) or is_unread(before) or is_unread(change.after):
        return change
    data = blobs.get(staged.blob)
    if b"\r\n" in data or b"\0" in data or b"\r\n" not in blobs.get(before.blob):
        return change
    old, new = (
        side and side._replace(blob=blobs.put(blobs.get(side.blob).replace(b"\r\n", b"\n")))
        for side in (before, change.after)
    )
    return Change(change.path, old, new)
