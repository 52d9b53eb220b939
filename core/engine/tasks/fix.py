"""Making a fix: from the finding's own replacement, in a scratch copy, or in place."""

from collections.abc import Callable
from functools import partial

from reviewtui.core.agents import lint
from reviewtui.core.engine import queries
from reviewtui.core.engine.effects import calls
from reviewtui.core.engine.effects.in_place import measured, snapshot_before_edit
from reviewtui.core.engine.effects.patch_checks import make_patch
from reviewtui.core.engine.effects.tree_writer import tree_lock
from reviewtui.core.engine.job import Job, require_same_branch
from reviewtui.core.prompts import fix_prompts
from reviewtui.core.repo import merging
from reviewtui.core.repo.files import read_bytes
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.repo.syntax import ruff_program
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.agent_names import named
from reviewtui.core.review.model.patch import Change, Entry, Patch
from reviewtui.core.review.model.review import Finding, Review
from reviewtui.core.review.rules import fixing
from reviewtui.core.review.rules.scheduler import edits_in_place, uses_replacement
from reviewtui.core.text import merge
from reviewtui.core.text.edit import Edit

_PLAIN_FILE = 0o100644


def run(job: Job) -> None:
    (finding,) = job.findings
    require_same_branch(job.checkout, job.review)
    if uses_replacement(job.review, finding):
        _replace(job, finding)
    elif edits_in_place(job.review, finding):
        with tree_lock(job.checkout, job.cancel):
            _fix_in_place(job, finding)
    else:
        _fix_in_scratch(job, finding)


def _replacement(job: Job, finding: Finding) -> tuple[str, tuple[Edit, ...]]:
    """A version of the file and the finding's edits to it. Raises merge.Conflict.

    ruff's are made anew for the file as it is now. They often overlap, since sorting the imports
    moves one that is also unused, and a change far away can undo their reason.
    """
    root, source, claim = job.checkout.root, finding.anchor.source, finding.claim
    now, then = read_bytes(root, claim.file), job.ledger.get(source)
    by_ruff = claim.linter == "ruff" or job.review.agent_of(finding.roles[0]).is_tool
    if not (now and by_ruff and claim.category) or now == then:
        return source, claim.edits
    words = [(each.claim.file, each.claim.title) for each in job.review.findings]
    alone = words.count((claim.file, claim.title)) == 1
    twins = (f for f in job.review.findings[: finding.n - 1] if not f.applied)
    rank = sum(f.claim._replace(edits=()) == claim._replace(edits=()) for f in twins)
    line = queries.line_in(job.ledger, finding, now)
    if edits := lint.replacement(ruff_program(), root, claim, now, line, alone, rank):
        return job.ledger.put(now), edits
    # ruff no longer offers it. That is harmless only if the file has this very change already.
    if merging.merged(then, now, merge.apply_edits(then, claim.edits)) != now:
        raise merge.Conflict
    return source, claim.edits


def ready_patch(job: Job, finding: Finding) -> Patch:
    """The finding's own replacement. Raises merge.Conflict."""
    path, (source, edits) = finding.claim.file or "", _replacement(job, finding)
    after = merge.apply_edits(job.ledger.get(source), edits)
    change = Change(path, Entry(_PLAIN_FILE, source), Entry(_PLAIN_FILE, job.ledger.put(after)))
    made = CopyChanges((change,) if change.before != change.after else ())
    said = finding.claim.suggestion or "The finding's own replacement."
    by = (job.review.agent_of(finding.roles[0]) or named(finding.roles[0])).label
    return make_patch(job, finding, made, by, said, ready=True)


def _replace(job: Job, finding: Finding) -> None:
    try:
        patch = ready_patch(job, finding)
    except merge.Conflict:
        path = finding.claim.file or ""
        job.record(job.for_each(lambda now, each: [fixing.conflicted(now, each, path)]))
        return
    job.record(job.for_each(lambda now, each: fixing.proposed(now, each, patch)))


def ask_author(
    job: Job, finding: Finding, on_delivery: Callable[[], None] | None = None
) -> tuple[calls.Reply, str]:
    prompt = partial(fix_prompts.fix_prompt, job.review, finding)
    return calls.ask(job, "author", prompt, on_delivery), job.agent.label


def _fix_in_scratch(job: Job, finding: Finding) -> None:
    said, by = ask_author(job, finding)
    if failure := said.answer.failure:
        calls.conclude(job, said, job.for_each(lambda now, f: [fixing.unmade(now, f, by, failure)]))
        return
    patch = make_patch(job, finding, said.made, by, said.answer.text)
    calls.conclude(job, said, job.for_each(lambda now, each: fixing.proposed(now, each, patch)))


def _fix_in_place(job: Job, finding: Finding) -> None:
    def begin() -> None:
        """What a busy author wrote before the request reached it is no part of the fix."""
        if not job.ledger.load(job.review.id).finding(finding.n).watching:
            before = snapshot_before_edit(job, finding)
            job.record(job.for_each(lambda _, each: [ev.Watching(each.n, before)]))

    said, by = ask_author(job, finding, begin)
    failure, before = (
        said.answer.failure,
        job.ledger.load(job.review.id).finding(finding.n).watching,
    )
    patch = measured(job, finding, before, by, said.answer.text) if before else Patch((), by)

    def decide(now: Review, each: Finding) -> list[ev.Event]:
        if failure and not patch.to_write:
            return [ev.Watching(each.n), fixing.unmade(now, each, by, failure)]
        return [
            ev.Watching(each.n),
            *fixing.proposed(now, each, patch, failure.message if failure else ""),
        ]

    calls.conclude(job, said, job.for_each(decide))
