"""`import --pr`: a pull request's threads become a review, or bring its review up to date."""

import threading
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from reviewtui.core.engine.api import importing, start
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import locate_findings
from reviewtui.core.engine.effects.commit_files import CommitFiles
from reviewtui.core.engine.site import origin_of
from reviewtui.core.errors import UserError
from reviewtui.core.formats.github.threads import Said, placed_claim, read_pull_request
from reviewtui.core.github import pulls
from reviewtui.core.github.gh import Gh
from reviewtui.core.process import Cancelled
from reviewtui.core.pulls.pull_request import Heading, Remark
from reviewtui.core.repo import history
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Claim, Reading
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import IMPORTED
from reviewtui.core.review.rules import answers
from reviewtui.core.review.rules.thread_sync import Open, sync_threads
from reviewtui.core.store import pulls as stored
from reviewtui.core.text import placing
from reviewtui.core.text.safe import place, plural

_SETTINGS = ("mode", "reviewer", "author", "verifier", "docs", "timeout", "ignore_repo_config")
_LIMITS = ("max_rounds", "max_minutes", "max_cost")


class Imported(NamedTuple):
    review: Review
    summary: str
    warnings: tuple[str, ...]


def offer(checkout: Checkout, cancel: threading.Event) -> Heading | None:
    """The branch's open pull request. Nobody asked for it, so a failure is no news."""
    try:
        found = pulls.find(Gh(checkout.root, cancel=cancel), None)
    except (UserError, Cancelled):
        return None
    return found if found.state == "OPEN" else None


def reviews_of(checkout: Checkout, url: str | None = None) -> Iterator[Review]:
    """This checkout's reviews of a pull request, or of any, newest first."""
    for review_id, pull in stored.imported(checkout.ledger):
        if url in (None, pull):
            review = checkout.ledger.load(review_id)
            if checkout.of(review) is checkout and not review.abandoned:
                yield review


def on_this_branch(checkout: Checkout, review: Review) -> bool:
    return history.is_at_home(checkout.git, origin_of(checkout, review))


def bring_in(
    checkout: Checkout,
    asked: start.StartOptions,
    number: int | None,
    progress: Callable[[str], None] = lambda _: None,
    cancel: threading.Event | None = None,
) -> Imported:
    gh = Gh(checkout.root, progress, cancel)
    found = pulls.find(gh, number)
    if found.state != "OPEN" and not number:
        raise UserError(
            "no_pull_request",
            f"This branch has no open pull request; its last one is {found.state.lower()}. "
            f"To import that all the same, use --pr {found.number}.",
        )
    known = _review_to_update(checkout, found)
    config = checkout.config((known.settings if known else asked).ignore_repo_config)
    config.require_trust("exclude")
    tree = checkout.tree_of(known) if known else checkout.tree(config.exclude)
    remote = pulls.Remote(gh, found.url)
    pull = remote.read()
    bodies = remote.bodies()
    said, unread = read_pull_request(pull, bodies), _unread_reviews(bodies)
    if not (said or known):
        raise UserError(
            "nothing_to_review",
            f"Nothing to import: {found.url} has no unresolved thread, and no bot lists a finding "
            "elsewhere on it. That is no approval. For a review, run `reviewtui review --branch`."
            + "".join(f" {each}" for each in unread),
            5,
        )
    standing = _in_the_work_tree(checkout, tree, CommitFiles(tree, remote), said, found.head)
    resolved = frozenset(each.id for each in pull.threads if each.resolved)
    located = [each.located for each in standing]
    timeline = [] if known else importing.beginning(checkout, asked, located, found.url)

    def events(review: Review) -> list[ev.Event]:
        changes = sync_threads(review, standing, resolved)
        raw = changes and importing.recorded(checkout, IMPORTED, _transcript(standing))
        if review.round.answers or review.number > 1:
            return [*raw, *changes]
        roles = (each.role for each in review.workflow.reviewers)
        return [*raw, *changes, *(answers.reviewed(review, r, Reading("findings")) for r in roles)]

    checkout.enlist()
    with checkout.ledger.transaction():
        known = known or _review_to_update(checkout, found)  # another import may have been quicker
        before = known or checkout.ledger.create(start.new_id(), timeline)
        review = checkout.ledger.update(before.id, events)
    checkout.revive()
    warnings = [*_warnings(checkout, pull.heading), *(() if known else review.settings.notes)]
    warnings += unread
    if known and any(getattr(asked, name) for name in (*_SETTINGS, *_LIMITS)):
        warnings.append(
            f"Review {review.short_id} keeps the mode, agents and limits that it began with."
        )
    return Imported(review, _summary(found, before, review), tuple(warnings))


def _review_to_update(checkout: Checkout, heading: Heading) -> Review | None:
    reviews = list(reviews_of(checkout, heading.url))
    here = next((each for each in reviews if on_this_branch(checkout, each)), None)
    if reviews and not (here or _is_checked_out(checkout, heading)):
        raise UserError(
            "branch_switched",
            f"Pull request {heading.number} was imported on "
            f"{reviews[0].settings.branch or 'another commit'}. Switch back, and import it again.",
        )
    return here


def _is_checked_out(checkout: Checkout, heading: Heading) -> bool:
    git = checkout.git
    if git.contains("HEAD", heading.head):
        return True
    if not (branch := git.branch()):
        return False

    def setting(key: str) -> str:
        return git.ask("config", "--get", key) or ""

    keys = (f"branch.{branch}.remote", f"branch.{branch}.pushRemote", "remote.pushDefault")
    # `gh pr checkout` may put an address where a remote's name would be.
    remotes = [setting(f"remote.{name}.url") or name for name in map(setting, keys) if name]
    return heading.is_branch(branch, setting(f"branch.{branch}.merge"), remotes)


def _in_the_work_tree(
    checkout: Checkout, tree: Tree, commits: CommitFiles, said: list[Said], head: str
) -> list[Open]:
    read = cache(tree.read)

    def claim_of(each: Said) -> Claim:
        path, span, placed = each.claim.file or "", each.span, None
        if span and (now := read(path)) is not None:
            # A comment on the whole pull request names no commit.
            on_thread = each.claim.posting and each.claim.posting.has_thread
            then = commits.read(span.commit or ("" if on_thread else head), path)
            placed = placing.place(span.first, span.last, then, now, each.quoted)
        return placed_claim(each, placed, may_quote=not tree.private(path))

    # GitHub's paths are exact. One that is not here must not be taken for a file like it.
    located = locate_findings.locate(checkout, [*map(claim_of, said)], lambda path: path, read)
    return [Open(one, each.news) for one, each in zip(located, said, strict=True)]


def _transcript(standing: list[Open]) -> str:
    claims = (each.located.claim for each in standing)
    blocks = (f"## {place(c.file, c.line)}: {c.title}\n{c.evidence}\n\n{c.body}" for c in claims)
    return "\n\n".join(blocks) or "No thread is unresolved."


def _unread_reviews(bodies: list[Remark]) -> list[str]:
    """A person's review has words outside its threads, in no layout that gives findings."""
    return [
        f"The body of {each.author}'s review is not imported. Read it at {each.url}"
        for each in bodies
        if each.commit and not (each.by_bot or each.mine)
    ]


def _warnings(checkout: Checkout, heading: Heading) -> Iterator[str]:
    if heading.state != "OPEN":
        yield f"The pull request is {heading.state.lower()}."
    if not _is_checked_out(checkout, heading):
        where = "" if heading.fork is None else " in a fork"
        yield (
            f"This is not its branch, {heading.branch}{where}. To work on that, run "
            f"`gh pr checkout {heading.number}` and import again."
        )
    elif not checkout.git.contains("HEAD", heading.head):
        yield f"Your branch lacks the pull request's head, {heading.head[:7]}. Pull it, or push."


def _summary(heading: Heading, before: Review, now: Review) -> str:
    pairs = list(zip(before.findings, now.findings, strict=False))
    counts = {
        "with new comments": sum(old.claim.body != new.claim.body for old, new in pairs),
        "settled there": sum(old.remains and not new.remains for old, new in pairs),
        "reopened": sum(new.remains and not old.remains for old, new in pairs),
    }
    parts = [plural(len(now.findings) - len(before.findings), "new finding")]
    parts += (f"{count} {what}" for what, count in counts.items() if count)
    return f"Pull request {heading.number}: {', '.join(parts)}."
