"""Turning measured changes into a patch with the checks that need no run of the project."""

from collections.abc import Sequence

from reviewtui.core.engine.config import Config, words
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.repo.files import content
from reviewtui.core.repo.syntax import check_syntax
from reviewtui.core.review import merge
from reviewtui.core.review.patches import Change, Check, Patch, check_scope
from reviewtui.core.review.state import Review

PARSED_FILES = 200  # a fix touches a few; a branch merged in mid-round may bring thousands
EXPLANATION_LIMIT = 4000


def checkers(config: Config) -> dict[str, tuple[str, ...]]:
    return {ending: words(command) for ending, command in config.checkers.items()}


def static_checks(
    workspace: Workspace, config: Config, review: Review, changes: Sequence[Change], said: str
) -> tuple[Check, ...]:
    blobs, scope = workspace.ledger, {*review.files, *review.patched_files}

    def only_adds(change: Change) -> bool:
        old, new = (merge.split(content(each, blobs)) for each in (change.before, change.after))
        return all(hunk.start == hunk.end for hunk in merge.hunks(old, new))

    only_added = {each.path for each in changes if each.path not in scope and only_adds(each)}
    checks = check_scope((each.path for each in changes), scope, only_added, said)
    for change in changes[:PARSED_FILES]:
        if check := check_syntax(workspace.root, change, blobs, checkers(config)):
            checks.append(check)
    if len(changes) > PARSED_FILES:
        checks.append(Check("syntax", "unchecked", f"{len(changes) - PARSED_FILES} more files"))
    return tuple(checks)


def make_patch(
    workspace: Workspace,
    config: Config,
    review: Review,
    changes: Sequence[Change],
    by: str,
    said: str = "",
    in_place: bool = False,
) -> Patch:
    checks = (
        *static_checks(workspace, config, review, changes, said),
        *_reversals(workspace, review, changes),
    )
    return Patch(tuple(changes), by, said.strip()[-EXPLANATION_LIMIT:], checks, in_place)


def _reversals(workspace: Workspace, review: Review, changes: Sequence[Change]) -> list[Check]:
    """A fix that takes back an earlier one means that the reviewer is going round in circles."""

    def pair(change: Change) -> tuple[bytes, bytes]:
        return content(change.before, workspace.ledger), content(change.after, workspace.ledger)

    in_tree = {patch for finding in review.findings for patch in finding.applied}
    return [
        Check(
            "history",
            "failed",
            f"needs a person: it takes back in {new.path} the fix of finding {write.n}",
        )
        for write in review.writes
        if write.patch in in_tree
        for old in write.changes
        for new in changes
        if old.path == new.path
        and pair(new)[0] != pair(new)[1]
        and merge.reverses(pair(old), pair(new))
    ]
