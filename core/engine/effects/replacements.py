"""The patch that a finding's own replacement makes, with no author."""

from reviewtui.core.agents import lint
from reviewtui.core.engine import queries
from reviewtui.core.engine.effects.patch_checks import make_patch
from reviewtui.core.engine.site import Site
from reviewtui.core.repo import merging
from reviewtui.core.repo.files import read_bytes
from reviewtui.core.repo.scratch import CopyChanges
from reviewtui.core.repo.syntax import ruff_program
from reviewtui.core.review.model.agent_names import named
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.patch import PLAIN_FILE, Change, Entry, Patch
from reviewtui.core.review.model.task import Task
from reviewtui.core.text import merge
from reviewtui.core.text.edit import Edit


def _replacement(site: Site, finding: Finding) -> tuple[str, tuple[Edit, ...]]:
    """A version of the file and the finding's edits to it. Raises merge.Conflict.

    ruff's are made anew for the file as it is now. They often overlap, since sorting the imports
    moves one that is also unused, and a change far away can undo their reason.
    """
    root, source, claim = site.checkout.root, finding.anchor.source, finding.claim
    now, then = read_bytes(root, claim.file), site.ledger.get(source)
    by_ruff = claim.linter == "ruff" or site.review.agent_of(finding.roles[0]).is_tool
    if not (now and by_ruff and claim.category) or now == then:
        return source, claim.edits
    words = [(each.claim.file, each.claim.title) for each in site.review.findings]
    alone = words.count((claim.file, claim.title)) == 1
    twins = (f for f in site.review.findings[: finding.n - 1] if not f.applied)
    rank = sum(f.claim._replace(edits=()) == claim._replace(edits=()) for f in twins)
    line = queries.line_in(site.ledger, finding, now)
    if edits := lint.replacement(ruff_program(), root, claim, now, line, alone, rank):
        return site.ledger.put(now), edits
    # ruff no longer offers it. That is harmless only if the file has this very change already.
    if merging.merged(then, now, merge.apply_edits(then, claim.edits)) != now:
        raise merge.Conflict
    return source, claim.edits


def ready_patch(site: Site, task: Task) -> Patch:
    """The finding's own replacement. Raises merge.Conflict."""
    finding = site.review.finding(task.findings[0])
    path, (source, edits) = finding.claim.file or "", _replacement(site, finding)
    after = merge.apply_edits(site.ledger.get(source), edits)
    change = Change(path, Entry(PLAIN_FILE, source), Entry(PLAIN_FILE, site.ledger.put(after)))
    made = CopyChanges((change,) if change.before != change.after else ())
    said = finding.claim.suggestion or "The finding's own replacement."
    by = (site.review.agent_of(finding.roles[0]) or named(finding.roles[0])).label
    return make_patch(site, task, made, by, said, ready=True)
