"""Putting the skeptics' tests into the tree as a part of the fix, or taking a dropped one out."""

from collections.abc import Callable, Sequence

from reviewtui.core.engine.effects.tree_writer import rewrite
from reviewtui.core.engine.site import Decide
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.repo import patching
from reviewtui.core.repo.files import content
from reviewtui.core.review.checks.reproduction import other_name
from reviewtui.core.review.model.patch import OWN_TEST, PROJECT_CHECK, Change, Check, Write
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.rules import reproducing
from reviewtui.core.text.blocks import with_block, without_block

_REDONE = (OWN_TEST, PROJECT_CHECK)  # what they said was about other files


def run(job: Job) -> None:
    site, fix = job.site, job.fix
    findings = [job.review.finding(n) for n in job.task.findings]

    def plan(writes: Sequence[Write]) -> tuple[Sequence[Change], Decide]:
        files = _Files(site.checkout.root, site.ledger)
        tests, faults, moved = [*fix.patch.tests], [], {}
        for n, test in ((each.n, each.test) for each in findings if each.test):
            in_fix = {each.path for each in fix.patch.changes}.intersection(test.paths)
            try:
                if test.result == "reproduced":
                    moved[n] = files.add(test, n, may_move=not in_fix)
                elif test.result == "dropped" and in_fix and job.task.cause == "drop_test":
                    tests = [each for each in tests if each not in test.tests]
                    files.remove(test)
            except patching.PatchConflict as conflict:
                why = f"the test of finding {n} does not fit, or was changed, in {conflict.path}"
                faults.append(Check(OWN_TEST, "failed", why))
        tests += [path for each in moved.values() for path in each.tests]
        made = tuple(files.changed.values())
        patch = fix.patch._replace(
            changes=tuple(patching.composed(fix.patch.changes, made, site.ledger)),
            checks=(*(c for c in fix.patch.checks if c.name not in _REDONE), *faults),
            tests=tuple(dict.fromkeys(tests)),
        )
        return made, job.each(lambda now, task: reproducing.brought(now, task, made, patch, moved))

    rewrite(site, job.batch, plan)


class _Files(patching.Draft):
    def add(self, test: Reproduction, n: int, may_move: bool) -> Reproduction:
        """Another finding's test may have taken the same name, or the same place in a file."""
        for change in test.changes:
            try:
                self.merge([change])
            except patching.PatchConflict:
                if change.before:
                    moved = self._among_others(change, with_block)
                else:
                    moved = change._replace(path=other_name(change.path, n))
                if moved.before == moved.after:  # it is there, with another test right beside it
                    continue
                if not may_move:
                    raise
                self.merge([moved])
                test = test._replace(
                    changes=tuple(moved if each is change else each for each in test.changes),
                    tests=tuple(moved.path if p == change.path else p for p in test.tests),
                )
        return test

    def remove(self, test: Reproduction) -> None:
        for change in test.changes:
            try:
                self.merge([Change(change.path, change.after, change.before)])
            except patching.PatchConflict:
                self.merge([self._among_others(change, without_block)])

    def _among_others(
        self, change: Change, edit: Callable[[bytes, bytes, bytes], bytes | None]
    ) -> Change:
        if change.before and (now := self.entry(change.path)):
            versions = (content(each, self.blobs) for each in (change.before, change.after, now))
            if (text := edit(*versions)) is not None:
                return Change(change.path, now, now._replace(blob=self.blobs.put(text)))
        raise patching.PatchConflict(change.path)
