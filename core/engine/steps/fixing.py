"""The steps that make a fix, put it into the user's tree, and take it out again."""

import contextlib
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from functools import partial

from reviewtui.core.agents import lint
from reviewtui.core.engine import queries
from reviewtui.core.engine.job import Job, require_same_branch, work_folder
from reviewtui.core.engine.steps import calls, project_check
from reviewtui.core.engine.steps.patch_checks import make_patch
from reviewtui.core.engine.steps.tree_writer import TreeMoved, tree_lock, write
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import Refused
from reviewtui.core.process import Cancelled
from reviewtui.core.protocol import prompts
from reviewtui.core.repo import patching
from reviewtui.core.repo.blobs import Shelf
from reviewtui.core.repo.files import is_unread, locate, read_bytes
from reviewtui.core.repo.scratch import Made
from reviewtui.core.repo.syntax import ruff_program
from reviewtui.core.review import events as ev
from reviewtui.core.review import merge
from reviewtui.core.review.claims import Edit
from reviewtui.core.review.patches import Change, Entry, Patch, Snapshot
from reviewtui.core.review.scheduler import Step, edits_in_place, uses_replacement
from reviewtui.core.review.settings import LINT, agent_label
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.transitions import decisions, results
from reviewtui.core.store.locks import start_worker

_PLAIN_FILE = 0o100644


def fix(job: Job) -> None:
    (finding,) = job.findings
    require_same_branch(job.workspace, job.review)
    if uses_replacement(finding):
        _replace(job, finding)
    elif edits_in_place(job.review, finding):
        with tree_lock(job.workspace, job.cancel):
            _fix_in_place(job, finding)
    else:
        _fix_in_scratch(job, finding)


def _replacement(job: Job, finding: Finding) -> tuple[str, tuple[Edit, ...]]:
    """A version of the file and the finding's edits to it. lint's are made for the file as it is
    now, since they often overlap: sorting the imports moves one that is also unused."""
    root, source = job.workspace.root, finding.anchor.source
    now = read_bytes(root, finding.claim.file)
    if now and job.review.agent_of(finding.roles[0]) == LINT and now != job.ledger.get(source):
        words = [(each.claim.file, each.claim.title) for each in job.review.findings]
        alone = words.count((finding.claim.file, finding.claim.title)) == 1
        twins = (f for f in job.review.findings[: finding.n - 1] if not f.applied)
        rank = sum(f.claim._replace(edits=()) == finding.claim._replace(edits=()) for f in twins)
        line = queries.line_in(job.ledger, finding, now)
        if edits := lint.replacement(ruff_program(), root, finding.claim, now, line, alone, rank):
            return job.ledger.put(now), edits
    return source, finding.claim.edits


def _replace(job: Job, finding: Finding) -> None:
    path, (source, edits) = finding.claim.file or "", _replacement(job, finding)
    try:
        after = merge.apply_edits(job.ledger.get(source), edits)
    except merge.Conflict:
        job.record(job.for_each(lambda now, each: [results.conflicted(now, each, path)]))
        return
    change = Change(path, Entry(_PLAIN_FILE, source), Entry(_PLAIN_FILE, job.ledger.put(after)))
    made = Made((change,) if change.before != change.after else ())
    said = finding.claim.suggestion or "The finding's own replacement."
    by = agent_label(job.review.agent_of(finding.roles[0]) or finding.roles[0])
    patch = make_patch(job.tree, job.config, job.review, made, by, said, ready=True)
    job.record(job.for_each(lambda _, each: results.proposed(each, patch)))


def _ask_author(
    job: Job, finding: Finding, on_delivery: Callable[[], None] | None = None
) -> tuple[calls.Said, str]:
    author = calls.required(job.review.settings.author, "author")
    prompt = partial(prompts.fix_prompt, job.review, finding)
    return calls.ask(job, author, "author", prompt, on_delivery), agent_label(author)


def _fix_in_scratch(job: Job, finding: Finding) -> None:
    said, by = _ask_author(job, finding)
    if failure := said.answer.failure:
        calls.conclude(
            job, said, job.for_each(lambda now, f: [results.failed(now, f, by, failure)])
        )
        return
    patch = make_patch(job.tree, job.config, job.review, said.made, by, said.answer.text)
    calls.conclude(job, said, job.for_each(lambda _, each: results.proposed(each, patch)))


def _fix_in_place(job: Job, finding: Finding) -> None:
    def watch() -> None:
        """What a busy author wrote before the request reached it is no part of the fix."""
        if not job.ledger.load(job.review.id).finding(finding.n).watching:
            before = _watch(job, finding)
            job.record(job.for_each(lambda _, each: [ev.Watching(each.n, before)]))

    if not finding.watching:
        project_check.take_baseline(job)
    said, by = _ask_author(job, finding, watch)
    failure, before = (
        said.answer.failure,
        job.ledger.load(job.review.id).finding(finding.n).watching,
    )
    patch = _measure(job, before, by, said.answer.text) if before else Patch((), by)

    def decide(now: Review, each: Finding) -> list[ev.Event]:
        if failure and not patch.changes:
            return [ev.Watching(each.n), results.failed(now, each, by, failure)]
        return [
            ev.Watching(each.n),
            *results.proposed(each, patch, failure.message if failure else ""),
        ]

    calls.conclude(job, said, job.for_each(decide))


def shelf(workspace: Workspace, review_id: str) -> Shelf:
    return Shelf(work_folder(workspace.home, review_id) + "-shelf")


def _watch(job: Job, finding: Finding) -> str:
    """Any file may be edited, so all are put aside. Only those that are go into the ledger."""
    aside, status = shelf(job.workspace, job.review.id), job.tree.git.status(ignored=True)
    shutil.rmtree(aside.folder, ignore_errors=True)
    named = [finding.claim.file] if finding.claim.file and finding.anchor.source else []
    paths = {*job.review.files, *named, *status.dirty, *status.untracked}
    return job.tree._replace(blobs=aside).snapshot(paths, status).save(job.ledger)


def _measure(job: Job, before: str, by: str, said: str = "") -> Patch:
    old, aside = Snapshot.load(before, job.ledger), shelf(job.workspace, job.review.id)
    changes = job.tree.stored(
        job.tree.since(old), old, lambda _, key: aside.get(key) if aside.holds(key) else None
    )
    lost = tuple(c.path for c in changes if is_unread(c.before) or is_unread(c.after))
    made = Made(tuple(each for each in changes if each.path not in lost), lost=lost)
    return make_patch(job.tree, job.config, job.review, made, by, said, in_place=True)


def measure(job: Job) -> None:
    """Account for an edit in place that was cut off. What it changed stays, flagged."""
    (n,) = job.step.findings
    with tree_lock(job.workspace, job.cancel):  # an open editor holds this until it is closed
        review = job.ledger.load(job.review.id)
        finding = review.finding(n)
        if not finding.watching or finding.todo == "fix":
            return
        edited = finding.latest("edit", "fix", "admitted")
        by = ev.PERSON if edited and edited.act == "edit" else agent_label(review.settings.author)
        patch = _measure(job, finding.watching, by)
        moves = results.proposed(finding, patch, "the edit was interrupted")
        job.record(lambda _: [ev.Watching(n), *(moves if patch.changes or finding.todo else ())])


@contextlib.contextmanager
def editing(
    workspace: Workspace,
    review_id: str,
    n: int,
    wait_for: Callable[[Callable[[], None], threading.Event], object],
) -> Iterator[tuple[str, int]]:
    """A person fixes a finding in the body of this block. Yields the full path and the line.

    `wait_for` is given the check's first run to make, and an event that gives it up.
    """
    review = workspace.ledger.load(review_id)
    workspace, finding = workspace.of(review), review.finding(n)
    path = finding.claim.file and locate(workspace.root, finding.claim.file)
    code = read_bytes(workspace.root, finding.claim.file)
    if not path or code is None:
        raise Refused(f"Finding {n} names no file of this repository to open.")
    require_same_branch(workspace, review)
    job = Job(workspace, review, Step("edit"))
    job.config.require_trust("check", "checkers")
    decisions.require_active(review)
    decisions.edit(review, finding, "")  # a refusal comes before the wait for the check

    def begin(now: Review) -> list[ev.Event]:
        decisions.require_active(now)
        return [*decisions.edit(now, now.finding(n), ""), ev.Watching(n, before)]

    try:
        with tree_lock(workspace, None):
            if project_check.needs_baseline(job):
                with contextlib.suppress(Cancelled):  # then no failure will be excused
                    wait_for(partial(project_check.take_baseline, job), job.cancel)
            before = _watch(job, finding)
            ticket = workspace.ledger.update(review_id, begin).finding(n).ticket
            yield os.path.normpath(path), queries.line_in(workspace.ledger, finding, code) or 1
            patch = _measure(job, before, ev.PERSON)
            workspace.ledger.update(
                review_id,
                lambda now: (
                    [ev.Watching(n), *results.proposed(now.finding(n), patch)]
                    if now.finding(n).ticket == ticket
                    else []
                ),
            )
    finally:
        start_worker(workspace.home, review_id)


def put_in(job: Job, n: int) -> bool:
    """Apply a fix that is due. The caller holds the tree's lock. Raises PatchConflict."""

    def changes(review: Review) -> list[Change]:
        fix = review.finding(n).fix
        wanted = (fix.removed or fix.patch.changes) if fix else ()
        return patching.applying(job.workspace.root, wanted, job.ledger)

    def events(made: tuple[Change, ...], review: Review) -> list[ev.Event]:
        if not made:
            return [results.dropped(review.finding(n), "the files already hold this change.")]
        return [ev.Written(n, made), ev.Moved(n, "fixing", ev.ENGINE, "applied", "", "check")]

    return _rewrite(job, n, "apply", changes, events)


def take_out(job: Job, n: int, todo: ev.Todo, move: Callable[[Finding], ev.Moved]) -> bool:
    """Undo a finding's latest patch. The caller holds the tree's lock. Raises PatchConflict."""

    def changes(review: Review) -> list[Change]:
        patch = review.finding(n).applied[-1]
        return patching.undoing(job.workspace.root, review.writes, patch, job.ledger)

    return _rewrite(
        job,
        n,
        todo,
        changes,
        lambda made, now: [ev.Written(n, made, undo=True), move(now.finding(n))],
    )


def _rewrite(
    job: Job,
    n: int,
    todo: ev.Todo,
    plan: Callable[[Review], list[Change]],
    events: Callable[[tuple[Change, ...], Review], list[ev.Event]],
) -> bool:
    def wanted(review: Review) -> bool:
        return review.finding(n).todo == todo

    while wanted(review := job.ledger.load(job.review.id)):
        made = tuple(plan(review))
        with contextlib.suppress(TreeMoved):  # the user saved a file just then: merge again
            return write(job.workspace, review.id, made, wanted, partial(events, made))
    return False


def apply(job: Job) -> None:
    with tree_lock(job.workspace, job.cancel):
        project_check.take_baseline(job)
        require_same_branch(job.workspace, job.review)
        try:
            put_in(job, job.step.findings[0])
        except patching.PatchConflict as conflict:
            path = conflict.path
            job.record(job.for_each(lambda now, each: [results.conflicted(now, each, path)]))


def undo(job: Job) -> None:
    (n,) = job.step.findings
    with tree_lock(job.workspace, job.cancel):
        require_same_branch(job.workspace, job.review)
        try:
            if take_out(job, n, "undo", results.undone):
                _unformat(job, n)
        except patching.PatchConflict as conflict:
            path = conflict.path
            job.record(job.for_each(lambda _, each: [results.undo_conflicted(each, path)]))


def _unformat(job: Job, n: int) -> None:
    """The layout that the check changed elsewhere goes back too, unless someone has built on it."""
    fix = job.ledger.load(job.review.id).finding(n).fix
    for patch in reversed(fix.formatting if fix else ()):
        writes = job.ledger.load(job.review.id).writes
        with contextlib.suppress(patching.PatchConflict, TreeMoved):
            made = tuple(patching.undoing(job.workspace.root, writes, patch, job.ledger))
            event = ev.Unformatted(n, patch, made)
            write(job.workspace, job.review.id, made, lambda _: True, lambda _: [event])  # noqa: B023
