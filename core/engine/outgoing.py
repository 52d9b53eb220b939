"""A review as it may leave: what the masker must know of its files, and its record, masked.

`show` imports this, so whatever it can do without is imported on first use.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.repo.files import content, read_bytes
from reviewtui.core.review.file_kinds import is_secret
from reviewtui.core.review.model.events import LeftOut
from reviewtui.core.review.model.patch import Entry, Snapshot
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.store import unscanned

if TYPE_CHECKING:
    from reviewtui.core.repo.snapshots import Tree
    from reviewtui.core.review.model.masks import Masked

FileMask = Callable[[str, bytes], bytes]


def record(checkout: Checkout, review: Review) -> Review:
    """For output that must be quick. What was masked on its way in is not scanned again."""
    if checkout.ledger.was_masked(review.id):
        return review
    return exported(checkout, review)


def summary(checkout: Checkout, fields: Document) -> Document:
    ledger = checkout.ledger
    if not fields["reason"] or ledger.was_masked(fields["id"]):
        return fields
    return {**fields, "reason": ledger.masker.text(fields["reason"])}


def exported(checkout: Checkout, review: Review) -> Review:
    """Masked afresh, with today's secrets too. This comes before any escaping or shortening."""
    study(checkout, review)
    return checkout.ledger.masker.record(review)


def text(checkout: Checkout, review: Review, words: str) -> Masked:
    study(checkout, review)
    return checkout.ledger.masker.text(words)


def files(checkout: Checkout) -> FileMask:
    """Gives a file's bytes as git would commit them, and masked."""
    from reviewtui.core.repo.filters import Filters

    filters, masker = Filters(checkout.git), checkout.ledger.masker
    return lambda path, data: data and masker.file(filters.cleaned(path, data))


def study(checkout: Checkout, review: Review, has_looked: bool = False) -> None:
    """Have the masker learn the credentials in the review's files, and store its diff and spec.

    `has_looked`: it has just searched the checkout for files of secrets, to make a copy.
    """
    own, ledger = checkout.of(review), checkout.ledger
    if not has_looked:
        ledger.masker.look_again()
    if not review.rounds:
        return
    opened = review.round.opened
    diff = unscanned.read(ledger.home, opened.diff) if opened.diff else None
    if os.path.isdir(own.root):
        sources = {each.anchor.source for each in review.findings} - {""}
        _study_round(own, opened.snapshot, opened.files, frozenset(sources))
        note_old_secrets(own, review.base, opened.left_out)
    if diff is not None:
        with contextlib.suppress(UserError):  # the checkout or its commits are gone
            learn_sides(own, own.tree(()), review.base, review.settings.target.commit, diff)
        ledger.take_in(opened.diff)
    ledger.take_in(review.settings.spec)


@lru_cache(maxsize=8)
def _study_round(
    checkout: Checkout, snapshot: str, paths: tuple[str, ...], sources: frozenset[str]
) -> None:
    note_encrypted_files(checkout)
    ledger = checkout.ledger
    entries = Snapshot.load(snapshot, ledger).entries if snapshot else {}
    for key in {*sources, *(entry.blob for path in paths if (entry := entries.get(path)))}:
        if ledger.holds(key):
            ledger.masker.learn(ledger.get(key))


@lru_cache(maxsize=8)
def note_old_secrets(checkout: Checkout, base: str | None, left_out: tuple[LeftOut, ...]) -> None:
    """A password that the change replaces in a file of secrets may stand in a removed line too."""
    for path in filter(is_secret, (each.path for each in left_out)) if base else ():
        with contextlib.suppress(UserError):  # the base lacks it
            old = checkout.git.run("cat-file", "blob", f"{base}:{path}")
            checkout.ledger.masker.learn_values(f"{base}/{path}", old)


def study_for_a_run(checkout: Checkout) -> None:
    """A run sees every file in the clear, and may print a value without its telling name."""
    from reviewtui.core.repo import scratch

    note_encrypted_files(checkout)
    for path in scratch.masked_files(checkout.root):
        checkout.ledger.masker.learn(read_bytes(checkout.root, path) or b"")


def stored_diff(checkout: Checkout, review: Review, key: str) -> str:
    """A review that came in unmasked also holds its filtered files in the clear."""
    from reviewtui.core.repo.filters import Filters
    from reviewtui.core.repo.git_diffs import only_named

    diff, own = checkout.ledger.get_text(key), checkout.of(review)
    if checkout.ledger.was_masked(review.id) or not os.path.isdir(own.root):
        return diff
    filters = Filters(own.git)
    return only_named(diff, lambda path: bool(filters.among([path])), "git filters this file")


def note_encrypted_files(checkout: Checkout) -> None:
    from reviewtui.core.repo.filters import Filters

    for path in Filters(checkout.git).encrypted():
        checkout.ledger.masker.learn_values(path, read_bytes(checkout.root, path) or b"")


def learn_sides(
    checkout: Checkout, tree: Tree, base: str | None, commit: str | None, diff: str
) -> None:
    """A hunk may show only the middle of a key, which the whole file reveals as one."""
    from reviewtui.core.repo.git_diffs import paths_in
    from reviewtui.core.text.patch_text import sections

    tree = tree.in_memory()
    paths: Collection[str] = {path for each in sections(diff)[1:] for path in paths_in(each)}
    sides: list[Iterable[Entry | None]] = [
        tree.committed(base, paths).values(),
        tree.committed(commit, paths).values() if commit else map(tree.entry, paths),
    ]
    for entry in (each for side in sides for each in side):
        checkout.ledger.masker.learn(content(entry, tree.blobs))
