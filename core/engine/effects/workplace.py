"""Where a headless agent works: a masked copy of the tree, without what is denied to it."""

import contextlib
import os
from collections.abc import Callable, Iterator

from reviewtui.core.disk import files_under
from reviewtui.core.engine import agent_choice, holding, outgoing
from reviewtui.core.engine.effects import rounds
from reviewtui.core.engine.site import Site
from reviewtui.core.repo import scratch
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.model.agent_names import AgentName
from reviewtui.core.review.model.patch import PLAIN_FILE, Change, Entry, Snapshot, same
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.terms import instructs_agents
from reviewtui.core.review.rules.scheduler import Batch


@contextlib.contextmanager
def of(
    site: Site, batch: Batch, agent: AgentName, denied: Callable[[str], bool]
) -> Iterator[scratch.Scratch | None]:
    """None is the user's own tree, which only a live session and the built-in lint work in."""
    review, task = site.review, batch.kind
    as_sent = review.phase == "reviewing" and task in ("review", "verify")
    if agent.is_live or (agent.is_tool and _tree_is_as_sent(site)):
        yield None
        return

    def snapshot() -> Snapshot:
        taken = rounds.reviewed_snapshot(site.tree, review) if as_sent else _as_it_is(site, batch)
        _add_docs(site, taken)
        if not (any(each.fix for each in batch.tasks) or agent.is_tool):
            _hold_instructions(site, taken)
        return taken

    outgoing.note_encrypted_files(site.checkout)
    outgoing.note_old_secrets(site.checkout, review.base, review.round.opened.left_out)
    site.ledger.masker.look_again()
    use = scratch.Use(
        agent_choice.spec(site.config, agent).client,
        denied,
        (*review.settings.exclude, *site.config.exclude),
        for_edits=task != "review",
        keep=not review.is_frozen,
    )
    with scratch.lease(site.tree, snapshot, site.ledger.masker, use) as copy:
        if agent.is_tool:
            copy.put_unmasked(review.files)
        for changes in _to_put_in(review, batch):
            with contextlib.suppress(PatchConflict):
                copy.put_in(changes)
        yield copy


def _to_put_in(review: Review, batch: Batch) -> Iterator[tuple[Change, ...]]:
    """What the agent is to work on, and the user's tree does not hold."""
    for task in batch.tasks:
        is_repair = task.cause == "repair"
        if task.fix and is_repair and (proposal := review.fix(task.fix).proposal):
            yield proposal.to_write
        for finding in map(review.finding, task.findings):
            if test := finding.failing_test if task.fix else finding.test if is_repair else None:
                yield test.changes


def _tree_is_as_sent(site: Site) -> bool:
    """lint's replacements go by line and column, so it must see the very bytes of the snapshot."""
    review = site.review
    if review.is_frozen or rounds.reviews_commit(review):
        return False
    sent = rounds.reviewed_snapshot(site.tree, review).entries
    return all(same(sent.get(p), site.tree.entry(p, keep=False)) for p in review.files)


def _as_it_is(site: Site, batch: Batch) -> Snapshot:
    findings = [site.review.finding(n) for n in batch.findings]
    paths = [each.claim.file for each in findings if each.claim.file and each.anchor.source]
    paths += [c.path for each in findings if each.fix for c in each.fix.attempts[-1].changes]
    snapshot = site.tree.snapshot()
    unlisted = {*paths, *site.review.files} - snapshot.entries.keys()
    snapshot.entries.update({path: site.tree.entry(path, keep=False) for path in unlisted})
    return snapshot


def _hold_instructions(site: Site, snapshot: Snapshot) -> None:
    """An agent obeys the rule files that it finds, so those in its copy are the ones in force."""
    for path, text in holding.texts(site.checkout, site.review.round.opened.held).items():
        if instructs_agents(path) and not site.tree.private(path):
            snapshot.entries[path] = (
                None if text is None else Entry(PLAIN_FILE, site.ledger.put(text))
            )


def _add_docs(site: Site, snapshot: Snapshot) -> None:
    """The prompt names the project's rules and specs, and git may ignore some of them."""
    root = site.checkout.root
    docs = [each for each in site.review.settings.docs if not os.path.isabs(each)]
    for doc in site.tree.git.ignored(docs):
        for path in (doc, *(os.path.relpath(each, root) for each in files_under(f"{root}/{doc}"))):
            if entry := site.tree.entry(path, keep=False):
                snapshot.entries.setdefault(path, entry)
