"""Where a headless agent works: a masked copy of the tree, without what is denied to it."""

import contextlib
import os
from collections.abc import Callable, Iterator

from reviewtui.core.engine import agent_choice, holding, outgoing
from reviewtui.core.engine.effects import rounds
from reviewtui.core.engine.job import Job
from reviewtui.core.repo import scratch
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.model.patch import Entry, Snapshot, same
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.model.terms import instructs_agents
from reviewtui.core.review.rules import scheduler


def about(job: Job) -> list[Finding]:
    """A fix is for the whole group."""
    fixes = job.step.task in ("fix", "preview")
    return scheduler.covered(job.review, job.findings[0]) if fixes else job.findings


def is_frozen(review: Review) -> bool:
    return review.round.workflow.frozen and review.phase == "reviewing"


@contextlib.contextmanager
def of(job: Job, denied: Callable[[str], bool]) -> Iterator[scratch.Scratch | None]:
    """None is the user's own tree, which only a live session and the built-in lint work in."""
    review, agent, task = job.review, job.agent, job.step.task
    as_sent = review.phase == "reviewing" and task in ("review", "verify")
    if agent.is_live or (agent.is_tool and _tree_is_as_sent(job)):
        yield None
        return

    def snapshot() -> Snapshot:
        taken = rounds.reviewed_snapshot(job.tree, review) if as_sent else _as_it_is(job)
        _add_docs(job, taken)
        if task not in ("fix", "preview") and not agent.is_tool:
            _hold_instructions(job, taken)
        return taken

    outgoing.note_encrypted_files(job.checkout)
    outgoing.note_old_secrets(job.checkout, review.base, review.round.opened.left_out)
    job.ledger.masker.look_again()
    use = scratch.Use(
        agent_choice.spec(job.config, agent).client,
        denied,
        (*review.settings.exclude, *job.config.exclude),
        for_edits=task != "review",
        keep=not is_frozen(review),
    )
    with scratch.lease(job.tree, snapshot, job.ledger.masker, use) as copy:
        if agent.is_tool:
            copy.put_unmasked(review.files)
        last = job.findings[0].fix if task == "fix" and job.findings[0].reworks else None
        if last and last.stage == "made":  # it failed a check before it reached the user's tree
            with contextlib.suppress(PatchConflict):
                copy.put_in(last.patch.to_write)
        yield copy


def _tree_is_as_sent(job: Job) -> bool:
    """lint's replacements go by line and column, so it must see the very bytes of the snapshot."""
    review = job.review
    if is_frozen(review) or rounds.reviews_commit(review):
        return False
    sent = rounds.reviewed_snapshot(job.tree, review).entries
    return all(same(sent.get(p), job.tree.entry(p, keep=False)) for p in review.files)


def _as_it_is(job: Job) -> Snapshot:
    paths = [each.claim.file for each in about(job) if each.claim.file and each.anchor.source]
    paths += [c.path for each in job.findings if each.patch for c in each.patch.changes]
    snapshot = job.tree.snapshot()
    unlisted = {*paths, *job.review.files} - snapshot.entries.keys()
    snapshot.entries.update({path: job.tree.entry(path, keep=False) for path in unlisted})
    return snapshot


def _hold_instructions(job: Job, snapshot: Snapshot) -> None:
    """An agent obeys the rule files that it finds, so those in its copy are the ones in force."""
    for path, text in holding.texts(job.checkout, job.review.round.opened.held).items():
        if instructs_agents(path) and not job.tree.private(path):
            snapshot.entries[path] = None if text is None else Entry(0o100644, job.ledger.put(text))


def _add_docs(job: Job, snapshot: Snapshot) -> None:
    """The prompt names the project's rules and specs, and git may ignore some of them."""
    root = job.checkout.root
    docs = [each for each in job.review.settings.docs if not os.path.isabs(each)]
    for doc in job.tree.git.ignored(docs):
        walked = (f"{top}/{name}" for top, _, names in os.walk(f"{root}/{doc}") for name in names)
        for path in (doc, *(os.path.relpath(each, root) for each in walked)):
            if entry := job.tree.entry(path, keep=False):
                snapshot.entries.setdefault(path, entry)
