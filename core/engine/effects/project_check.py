"""The project's check beside the fixes: its baseline, and its run at the close of a round."""

import contextlib
import json

from reviewtui.core.engine.effects import in_place, runs
from reviewtui.core.engine.effects.runs import Code
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.errors import UserError
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.checks.check_runs import Run, fails_alike, verdict
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.patch import Snapshot, blob_key
from reviewtui.core.review.model.settings import CHECK
from reviewtui.core.review.rules import fixing
from reviewtui.core.store import journal


def run(job: Job, code: Code, what: str) -> Run:
    return runs.run(job, job.config.check or "", code, what)[0]


def run_twice_if_failing(job: Job, code: Code, what: str, before: Run | None) -> Run:
    """A new failure counts only if it comes twice, since a check may fail once by chance."""
    done = run(job, code, what)
    is_new = done.code != 0 and verdict(done, before).result == "failed"
    return run(job, code, f"{what}, again") if is_new else done


def _settings(job: Job) -> str:
    """A baseline holds only for the command and the sandbox that it was taken with."""
    return blob_key(json.dumps([job.config.check, job.config.sandbox], sort_keys=True).encode())


def remember(job: Job, done: Run) -> None:
    event = ev.Baselined(done.code, job.ledger.put_text(done.output), _settings(job))
    job.record(lambda _: [event])


def baseline(job: Job) -> Run | None:
    """The run without any fix, or a later one that passed, unless a fix was undone since."""
    known = job.ledger.load(job.review.id).baselines
    if not known or known[-1].settings != _settings(job):
        return None
    return Run(known[-1].code, "", job.ledger.get_text(known[-1].output))


def take_baseline(job: Job) -> None:
    """There is none where the review's fixes cannot be told from the user's own edits."""
    job.config.require_trust("check", "sandbox")
    if job.config.check and baseline(job) is None:
        require_same_branch(job.checkout, job.review)
        with contextlib.suppress(PatchConflict):
            remember(job, run(job, _before_any_fix(job), "check without fixes"))


def take_baseline_early(job: Job) -> None:
    """While the author works. The check of the fix meets the same fault, if any, and reports it."""
    with contextlib.suppress(UserError, OSError):
        if not journal.unfinished(job.ledger):  # a kill may have left a fix half written
            take_baseline(job)


def _before_any_fix(job: Job) -> Code:
    """An edit in place holds the tree's lock, so the record tells whether a fix came in between."""
    review = job.ledger.load(job.review.id)
    code = runs.code_of(job, review)
    while (review := job.ledger.load(job.review.id)).writes != code.writes:
        code = runs.code_of(job, review)
    if began := next(filter(None, (each.watching for each in review.findings)), ""):
        snapshot = Snapshot.load(began, job.ledger)
        in_place.fetch(job, snapshot, code.tree.blobs)
        code = code._replace(snapshot=snapshot)
    return code.without({patch for each in review.findings for patch in each.applied})


def at_close(job: Job, edited: bool) -> list[ev.Event]:
    """The check of the tree as the round leaves it, unless that very tree has been through it."""
    review, this = job.review, job.review.round
    known = this.checks and this.checked_writes == len(review.writes)
    sound = known and all(each.result not in ("failed", "unchecked") for each in this.checks)
    own = [each for each in review.findings if CHECK in each.roles]
    due = edited or (review.round_writes and not sound) or any(each.remains for each in own)
    if not (job.config.check and due):
        return []
    job.config.require_trust("sandbox")
    if review.baselines:  # the settings may have changed since
        take_baseline(job)
    before = baseline(job)
    done = run_twice_if_failing(job, runs.code_now(job), "check", before)
    check = verdict(done, before if done.code else None)  # a person may remove tests; a fix may not
    shown = done._replace(output=check.detail.partition("\n")[2])
    skipped = (Run(done.code, "", each.claim.evidence) for each in own if each.state != "fixed")
    return fixing.checked_at_close(
        review,
        check,
        any(each.output == shown.output or fails_alike(each, shown) for each in skipped),
    )
