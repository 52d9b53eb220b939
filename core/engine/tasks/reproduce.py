"""Running a skeptic's test in the confined runner. Its word on the result is never taken."""

import os
from functools import partial

from reviewtui.core.engine.effects import runs
from reviewtui.core.engine.effects.rounds import reviews_commit
from reviewtui.core.engine.effects.runs import Code, Runs
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.errors import UserError
from reviewtui.core.repo.files import content, is_unread
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.checks.check_runs import Run
from reviewtui.core.review.checks.harm.edited import is_test_path
from reviewtui.core.review.checks.new_names import Files, Versions
from reviewtui.core.review.checks.reproduction import Trials, reproduce
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.patch import Change
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.rules import reproducing


def run(job: Job) -> None:
    test = job.finding.test
    assert test is not None
    try:
        found, can_be_mended = _run(Runs(job.site, job.batch), job.finding, test), True
    except PatchConflict as conflict:
        why = f"{conflict.path} has changed since it was written."
        found, can_be_mended = test._replace(result="inconclusive", summary=why), True
    except UserError as error:  # such as a sandbox that does not start, which no test can mend
        found, can_be_mended = test._replace(result="inconclusive", summary=error.message), False
    job.finish(job.each(lambda now, task: reproducing.ran(now, task, found, can_be_mended)))


def _run(run: Runs, finding: Finding, test: Reproduction) -> Reproduction:
    site, review, target = run.site, run.site.review, run.site.review.settings.target
    site.config.require_trust("test", "sandbox")
    paths = [*test.paths, *filter(None, [finding.claim.file if finding.anchor.source else None])]
    if reviews_commit(review) and review.phase == "reviewing":  # as its skeptic saw it
        code = runs.code_of(site, (), paths).at_commit(target.commit)
    else:
        code = runs.code_now(site, paths)
    blobs, entries = code.tree.blobs, code.with_patch(test.changes).snapshot.entries
    merged = [Change(p, code.snapshot.entries.get(p), entries[p]) for p in test.paths]

    def trial(base: Code, what: str, files: Files) -> Run:
        return run.test(
            test.tests, base.changed(merged).with_files(files), f"{what} of #{finding.n}"
        )

    sources = {
        path: content(entry, blobs)
        for path in {*paths, *review.files}
        if (entry := entries.get(path)) and not (is_test_path(path) or is_unread(entry))
        if not entry.is_link and (path in paths or _is_like(path, finding.claim.file))
    }
    files = [
        Versions(p, old and content(old, blobs), content(new, blobs)) for p, old, new in merged
    ]
    has_base = target.kind not in ("files", "import") and review.base
    on_base = partial(trial, code.at_commit(review.base)) if has_base else None
    return reproduce(test, files, sources, Trials(partial(trial, code), on_base))


def _is_like(path: str, cited: str | None) -> bool:
    """Code in the finding's language. To spoil a project's settings would fail any test."""
    return not cited or os.path.splitext(path)[1] == os.path.splitext(cited)[1]
