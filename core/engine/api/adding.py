"""Raising a finding of one's own, in the review that is open or in a new one."""

from reviewtui.core.engine.api import catalog, start
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import locate_findings
from reviewtui.core.engine.site import origin_of, require_same_branch
from reviewtui.core.errors import UserError
from reviewtui.core.repo import history
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.review.model.patch import Snapshot
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import own_findings
from reviewtui.core.review.rules.intake import Located


def open_review(checkout: Checkout) -> str | None:
    """This checkout's newest review, unless the work has moved on from it."""
    try:
        review = catalog.load(checkout, catalog.resolve(checkout, None))
    except UserError as error:
        if error.code == "no_review":
            return None
        raise
    if review.abandoned or not history.is_at_home(checkout.git, origin_of(checkout, review)):
        return None
    if review.outcome and (sent := review.round.opened.snapshot):
        committed_since = Snapshot.load(sent, checkout.ledger).head != checkout.git.commit("HEAD")
        return None if committed_since else review.id
    return review.id


def add(checkout: Checkout, review_id: str, claim: Claim, seen: bytes | None = None) -> Review:
    """`seen` is the version of the file that the line is counted in, if not the work tree's."""
    review = catalog.adopt(checkout, review_id)
    own = checkout.of(review)
    require_same_branch(own, review, fixing=False)
    located = _located(own, own.tree_of(review), claim, seen)
    review = checkout.ledger.update(review_id, lambda now: own_findings.add(now, located))
    checkout.revive()
    return review


def start_with(checkout: Checkout, claim: Claim) -> Review:
    """It covers the uncommitted changes or, where there are none, the finding's file."""
    located = _located(checkout, checkout.tree(checkout.config().exclude), claim, None)
    asked = start.StartOptions(target="diff", workflow="roundtrip", mode="interactive")
    try:
        plan = start.plan(checkout, asked)
    except UserError as error:
        if error.code != "nothing_to_review":
            raise
        plan = start.plan(checkout, asked._replace(target="files", files=(claim.file or "",)))
    return start.start(checkout, plan, first=lambda new: own_findings.begin(new, located))


def _located(checkout: Checkout, tree: Tree, claim: Claim, seen: bytes | None) -> Located:
    path = claim.file or ""
    if why := tree.private(path):
        message = f"{path} is kept from the agents ({why}). Raise the finding on another file."
        raise UserError("private_file", message)
    data = tree.read(path) if seen is None else seen
    if data is None and claim.line:
        raise UserError("missing_file", f"{path} is no file with lines. Leave the line out.")
    claim = claim._replace(title=claim.title.strip())
    (located,) = locate_findings.locate(checkout, [claim], str, lambda _: data)
    if located.claim.line != claim.line:
        raise UserError("bad_line", f"{path} has no line {claim.line}. Check the number.")
    return located
