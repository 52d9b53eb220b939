"""Opening a round: a snapshot of the tree, and the diff that its reviewers get."""

from reviewtui.core.engine import holding, outgoing, queries
from reviewtui.core.engine.effects import rounds
from reviewtui.core.engine.effects.rounds import stored_event
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.site import Site, require_same_branch
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.repo import diffs
from reviewtui.core.repo.files import is_unread
from reviewtui.core.repo.filters import Filters
from reviewtui.core.review.model.patch import Snapshot
from reviewtui.core.review.model.terms import HeldTerms


def run(job: Job) -> None:
    site, review = job.site, job.review
    number = review.number + (review.round.closed is not None)
    with tree_lock(site.checkout, site.cancel):
        change = rounds.collect(site, site.tree, site.tree.git.status(), first=number == 1)
        if not (review.settings.target.commit and number == 1):
            require_same_branch(site.checkout, review)
        since = _since_last_round(site, change) if number > 1 else ""
    commit = review.settings.target.commit if number == 1 else None
    opened = stored_event(site.checkout, site.tree, number, change, commit)
    held = _held(site, change)
    job.finish(job.if_still_due(opened._replace(empty=not change.files, since=since, held=held)))


def _held(site: Site, change: diffs.Reviewed) -> HeldTerms | None:
    """Commits that came in since the last round may change the terms too."""
    settings, first = site.review.settings, site.review.rounds[0].opened
    began = Snapshot.load(first.snapshot, site.ledger) if first.snapshot else Snapshot(None, {})
    # The snapshot has the committed files under review too, and those that were held stay so.
    own = {
        p: each for p, each in began.entries.items() if not (first.held and p in first.held.paths)
    }
    target, head = settings.target._replace(base=change.base), change.snapshot.head
    return holding.held(site.checkout, target, head, settings.ignore_repo_config, own)


def _since_last_round(site: Site, change: diffs.Reviewed) -> str:
    """The key of the diff between the files that the last round sent and those of this one."""
    last = next(each for each in reversed(site.review.rounds) if each.closed)
    if not last.opened.snapshot:
        return ""
    began, tree = Snapshot.load(last.opened.snapshot, site.ledger), site.tree
    left_out = {each.path for each in (*change.left_out, *last.opened.left_out)}
    sent = {*change.files, *last.opened.files} - left_out - {*change.unsent}
    sent -= Filters(tree.git).among(sent)  # their earlier bytes were not kept
    changes = tree.stored((c for c in tree.since(began) if c.path in sent), began)
    known = [each for each in changes if not (is_unread(each.before) or is_unread(each.after))]
    shown = outgoing.files(site.checkout)
    return site.ledger.put_text(queries.changes_diff(site.ledger, known, shown))
