"""The project's check beside the fixes: its baseline, and its run at the close of a round."""

import contextlib
import json
from collections.abc import Sequence

from reviewtui.core.engine.effects import in_place, runs
from reviewtui.core.engine.effects.runs import Code, Runs
from reviewtui.core.engine.site import Site, require_same_branch
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.checks.check_runs import Run, fails_alike, verdict
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Snapshot, blob_key
from reviewtui.core.review.model.settings import CHECK
from reviewtui.core.review.rules import own_findings
from reviewtui.core.review.rules.steps import Events


def _settings(site: Site) -> str:
    """A baseline holds only for the command and the sandbox that it was taken with."""
    return blob_key(json.dumps([site.config.check, site.config.sandbox], sort_keys=True).encode())


def as_baseline(site: Site, done: Run) -> ev.Baselined:
    return ev.Baselined(done.code, site.ledger.put_text(done.output), _settings(site))


def baseline(site: Site, taken: Sequence[ev.Baselined] = ()) -> Run | None:
    """The run without any fix, or a later one that passed, unless a fix was undone since."""
    known = (*site.review.baselines, *taken)
    if not known or known[-1].settings != _settings(site):
        return None
    return Run(known[-1].code, "", site.ledger.get_text(known[-1].output))


def take_baseline(run: Runs) -> list[ev.Baselined]:
    """Unless there is one, or the review's fixes cannot be told from the user's own edits."""
    site = run.site
    site.config.require_trust("check", "sandbox")
    if site.config.check and baseline(site) is None:
        require_same_branch(site.checkout, site.review)
        with contextlib.suppress(PatchConflict):
            return [as_baseline(site, run.check(_before_any_fix(site), "check without fixes"))]
    return []


def _before_any_fix(site: Site) -> Code:
    """An edit in place holds the tree's lock, so the record tells whether a fix came in between."""
    code = runs.code_of(site, site.review.writes)
    while (review := site.ledger.load(site.review.id)).writes != code.writes:
        code = runs.code_of(site, review.writes)
    if began := next((each.snapshot for each in review.fixes if each.snapshot), ""):
        snapshot = Snapshot.load(began, site.ledger)
        in_place.fetch(site, snapshot, code.tree.blobs)
        code = code._replace(snapshot=snapshot)
    return code.without(review.applied)


def at_close(run: Runs, edited: bool) -> Events:
    """The check of the tree as the round leaves it, unless that very tree has been through it."""
    site, review, this = run.site, run.site.review, run.site.review.round
    known = this.checks and this.checked_writes == len(review.writes)
    sound = known and all(each.result not in ("failed", "unchecked") for each in this.checks)
    own = [each for each in review.findings if CHECK in each.roles]
    due = edited or (review.round_writes and not sound) or any(each.remains for each in own)
    if not (site.config.check and due):
        return []
    site.config.require_trust("sandbox")
    taken = take_baseline(run) if review.baselines else []  # the settings may have changed since
    before = baseline(site, taken)
    done = run.check_twice_if_failing(runs.code_now(site), "check", before)
    check = verdict(done, before if done.code else None)  # a person may remove tests; a fix may not
    shown = done._replace(output=check.detail.partition("\n")[2])
    skipped = (Run(done.code, "", each.claim.evidence) for each in own if each.state != "fixed")
    seen = any(each.output == shown.output or fails_alike(each, shown) for each in skipped)
    return [*taken, *own_findings.checked_at_close(review, check, seen)]
