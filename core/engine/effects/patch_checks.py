"""Turning measured changes into a patch with the checks that need no run of the project."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from reviewtui.core.config.load import Config
from reviewtui.core.config.values import words
from reviewtui.core.engine import queries
from reviewtui.core.engine.site import Site
from reviewtui.core.prompts.schemas import split_subject
from reviewtui.core.repo import patching
from reviewtui.core.repo.files import content, is_unread
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.repo.syntax import check_syntax
from reviewtui.core.review.checks import fix_checks
from reviewtui.core.review.checks.harm.edited import Concern
from reviewtui.core.review.checks.harm.encoding import garbles
from reviewtui.core.review.model import masks
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.patch import Blobs, Change, Check, Entry, Patch
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import Task
from reviewtui.core.text import merge

PARSED_FILES = 200  # a fix touches a few; a branch merged in mid-round may bring thousands
EXPLANATION_LIMIT = 4000
_SPREAD = "it copies a mask into {}, which puts the real credential there"


def checkers(config: Config) -> dict[str, tuple[str, ...]]:
    return {ending: words(command) for ending, command in config.checkers.items()}


def make_patch(
    site: Site,
    task: Task,
    made: CopyChanges,
    by: str,
    said: str = "",
    in_place: bool = False,
    ready: bool = False,
) -> Patch:
    """Every fix comes through here, whoever made it. A `ready` one is the finding's own edit.

    A revision is checked together with the attempt that it builds on.
    """
    tree, config, review = site.tree, site.config, site.review
    base = review.fix(task.fix) if review.fix(task.fix).in_tree else None
    if not in_place:  # a skeptic's test joins the fix as it was written, whatever the author did
        theirs = {
            path for n in task.findings if (t := review.finding(n).failing_test) for path in t.paths
        }
        made = made._replace(changes=tuple(c for c in made.changes if c.path not in theirs))
    made = _without_masks(site, made, in_place, ready)
    said = site.ledger.masker.text(said)  # before it is cut short
    title, said = split_subject(said)
    changes, step, said = made.changes, made.changes if base else (), said.strip()
    broken = [f"git ignores {path}, so it would not be committed" for path in made.ignored]
    fate = "undone" if in_place else "brought into your tree"
    broken += [f"its change to {path} cannot be {fate}" for path in made.lost]
    held = "is in your tree" if in_place else "was left out"
    broken += [
        f"its change to {p} writes a mask for a credential, and {held}" for p in made.garbled
    ]
    if base and step:
        changes = tuple(patching.composed(base.patch.changes, step, tree.blobs))
        kept = (c.detail for c in base.patch.faults if c.name == "whole" and base.patch.in_place)
        broken += kept
        if not changes:
            broken.append("the revision takes the whole fix back")
    has_base = review.settings.target.has_diff and not ready
    files = edited(tree, review.base if has_base else None, changes)
    reasons = f"{base.patch.explanation}\n{said}" if base else said
    # A finding that was put off may have come back in a file that this change does not touch.
    returned = {
        each.claim.file or "" for each in map(review.finding, task.findings) if each.put_off
    }
    checks = (
        *fix_checks.scope(files, {*review.files, *review.patched_files, *returned}, reasons),
        *(Check("whole", "failed", why) for why in broken),
        *(Check("credential", "failed", _SPREAD.format(path)) for path in made.spread),
        *fix_checks.harm(files, review.files, _concern(site, task, files), ready),
        *(
            Check("tests", "unchecked", f"it rewrites an assertion in {path}, so it has no proof")
            for path in fix_checks.rewritten_tests(files)
        ),
        *_dropped_tests(tree, base, step),
        *_syntax(tree, config, changes),
        *_reversals(tree.blobs, review, changes, but=base.write if base else 0),
    )
    tests = fix_checks.tests_in(files) if config.test else ()
    if made.changes:  # else the reply is all that there is, and may be a question
        said = said[-EXPLANATION_LIMIT:]
    return Patch(changes, by, said, checks, in_place, step, tests, title)


def _dropped_tests(tree: Tree, base: Fix | None, step: Sequence[Change]) -> list[Check]:
    """A fix whose own test failed is not mended by taking that test away."""
    failed = base and base.proof and base.proof.failing
    return fix_checks.weakened_tests(edited(tree, None, step)) if failed else []


def _concern(site: Site, task: Task, files: Sequence[fix_checks.Edited]) -> Concern:
    finding = site.review.finding(task.findings[0])
    claim = finding.claim
    before = next((each.before for each in files if each.path == claim.file), None)
    line = queries.line_in(site.ledger, finding, before) if before else None
    lines = range(line - 1, line + claim.more_lines) if line else range(0)
    text = "\n".join((claim.title, claim.body, claim.suggestion, task.note))
    return Concern(claim.file, lines, text, claim.category)


def _without_masks(site: Site, made: CopyChanges, in_place: bool, ready: bool) -> CopyChanges:
    """A ready patch gets the real values back. A change that still writes a mask is dropped."""
    ledger, changes, garbled = site.ledger, [], list(made.garbled)
    for change in made.changes:
        old, new = (content(side, ledger) for side in change[1:])
        originals: dict[bytes, bytes] = {}
        given = masks.masks_in(ledger.masker.file(old, originals)) - masks.masks_in(old)
        if ready and change.after:
            quoted = {each[-8:] for each in masks.masks_in(old)}
            new = masks.restored(new, {t: v for t, v in originals.items() if t not in quoted})
            change = change._replace(after=change.after._replace(blob=ledger.put(new)))
        ledger.masker.learn(new)  # now, so that `show` finds it scanned
        if masks.gains_a_mask(old, new, given):
            garbled.append(change.path)
        if in_place or change.path not in garbled:
            changes.append(change)
    return made._replace(changes=tuple(changes), garbled=tuple(garbled))


def stray_checks(tree: Tree, config: Config, changes: Sequence[Change]) -> tuple[Check, ...]:
    """For what changed in a round by no fix. Only what is known of both sides is judged."""
    return (*weakened_tests(tree, changes), *_syntax(tree, config, changes))


def weakened_tests(tree: Tree, changes: Sequence[Change]) -> list[Check]:
    known = [each for each in changes if not is_unread(each.before)]
    return fix_checks.weakened_tests(edited(tree, None, known))


def is_harmful(tree: Tree, config: Config, review: Review, change: Change) -> bool:
    """For what the project's check wrote: whether it would be flagged if an author had.

    A formatter may rightly change line ends or a byte order mark.
    """
    files = edited(tree, review.base, [change])
    checks = [*fix_checks.harm(files, {change.path}, Concern()), *_syntax(tree, config, [change])]
    faults = {each.name for each in checks if each.result == "failed"}
    return bool(faults - {"encoding"}) or garbles(files[0])


def edited(tree: Tree, base: str | None, changes: Sequence[Change]) -> list[fix_checks.Edited]:
    tree = tree.in_memory()
    committed = tree.committed(base, {each.path for each in changes})

    def read(entry: Entry | None) -> bytes | None:
        return content(entry, tree.blobs) if entry else None

    return [
        fix_checks.Edited(path, read(committed.get(path)), read(before), read(after))
        for path, before, after in changes
    ]


def _syntax(tree: Tree, config: Config, changes: Sequence[Change]) -> Iterator[Check]:
    for change in changes[:PARSED_FILES]:
        if check := check_syntax(tree.git.root, change, tree.blobs, checkers(config)):
            yield check
    if len(changes) > PARSED_FILES:
        yield Check("syntax", "unchecked", f"{len(changes) - PARSED_FILES} more files")


@lru_cache(maxsize=4096)
def _lines_swapped(blobs: Blobs, change: Change) -> tuple[frozenset[bytes], frozenset[bytes]]:
    """The lines that a change removes and adds. Kept, as each fix is compared with all others."""
    old, new = (merge.split(content(each, blobs)) for each in (change.before, change.after))
    hunks = merge.hunks(old, new)
    removed = frozenset(line for each in hunks for line in old[each.start : each.end])
    return removed, frozenset(line for each in hunks for line in each.lines)


def _reversals(
    blobs: Blobs, review: Review, changes: Sequence[Change], but: int
) -> Iterator[Check]:
    """A fix that takes back an earlier one means that the reviewer is going round in circles."""

    def pair(change: Change) -> tuple[bytes, bytes]:
        return content(change.before, blobs), content(change.after, blobs)

    in_tree = review.applied - {but}
    by_path = {each.path: each for each in changes}
    for write in (each for each in review.writes if each.patch in in_tree):
        for old in (each for each in write.changes if each.path in by_path):
            new = by_path[old.path]
            (took, gave), (takes, gives) = _lines_swapped(blobs, old), _lines_swapped(blobs, new)
            if (takes & gave or gives & took) and merge.reverses(pair(old), pair(new)):
                why = f"needs a person: it takes back in {new.path} the fix of finding {write.n}"
                yield Check("history", "failed", why)
