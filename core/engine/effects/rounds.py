"""What a round was sent, and the change as it is now."""

from reviewtui.core.engine import agent_choice, outgoing
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.site import Site, origin_of
from reviewtui.core.repo import diffs, history
from reviewtui.core.repo.git import Status
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Blobs, Snapshot, unaccounted
from reviewtui.core.review.model.review import Review
from reviewtui.core.text import patch_text


def stored_event(
    checkout: Checkout, tree: Tree, number: int, change: diffs.Reviewed, commit: str | None = None
) -> ev.RoundOpened:
    """The event, with its diff masked and in the ledger."""
    outgoing.learn_sides(checkout, tree, change.base, commit, change.diff)
    return opened_event(checkout.ledger, number, change, checkout.ledger.put_text(change.diff))


def opened_event(blobs: Blobs, number: int, change: diffs.Reviewed, diff: str) -> ev.RoundOpened:
    return ev.RoundOpened(
        number,
        change.snapshot.save(blobs),
        change.files,
        diff,
        *patch_text.counts(change.diff),
        change.left_out,
        change.base or "",
        change.unsent,
        change.staged_apart,
    )


def reviews_commit(review: Review) -> bool:
    """The first round of --commit sees that commit alone; later ones see the work tree."""
    return review.settings.target.commit is not None and review.number == 1


def reviewed_snapshot(tree: Tree, review: Review) -> Snapshot:
    """The code as this round's reviewers get it."""
    if reviews_commit(review):
        return Snapshot(review.settings.target.commit, {})
    if not review.round.opened.snapshot:  # a round that forge ran
        return tree.snapshot()
    return Snapshot.load(review.round.opened.snapshot, tree.blobs)


def collect(site: Site, tree: Tree, status: Status, first: bool) -> diffs.Reviewed:
    review, target = site.review, site.review.settings.target
    own = history.Change(target.base)
    if target.follows_tree:
        own = history.own_change(tree.git, target, origin_of(site.checkout, review), status.head)
    also = {*review.files, *review.patched_files}
    root, target = site.checkout.root, target._replace(base=own.base)
    denied = agent_choice.denied_to_all(site.config, review.settings, root, review.reviewers)
    return diffs.collect(tree, target, status, first, also, own.theirs, denied)


def edited_in_place(site: Site) -> tuple[str, ...]:
    """What changed while a live reviewer had the user's tree. Nothing says who changed it."""
    if not site.review.round.opened.snapshot:
        return ()
    began = Snapshot.load(site.review.round.opened.snapshot, site.ledger)
    writes = site.writes_now()[site.review.round.writes_before :]
    return tuple(each.path for each in unaccounted(site.tree.since(began), writes))
