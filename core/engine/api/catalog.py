"""Finding and loading reviews: the ledger is asked first, and then forge's database."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import status
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.store import forge, listing

if TYPE_CHECKING:
    from reviewtui.core.engine.api.forge import ForgeThreads

RECENT = 200
SHORTEST_ID = 4


def forge_threads(checkout: Checkout) -> ForgeThreads | None:
    return _threads(checkout) if forge.stamp(checkout.root) else None


@lru_cache(maxsize=8)
def _threads(checkout: Checkout) -> ForgeThreads:
    from reviewtui.core.engine.api.forge import ForgeThreads  # slow, and few have used forge

    return ForgeThreads(checkout)


def version(checkout: Checkout) -> object:
    """Changes whenever something that `summaries` or `load` returns may have."""
    return checkout.ledger.version(), forge.stamp(checkout.root)


def summaries(
    checkout: Checkout, limit: int = 50, unfinished: bool = False
) -> tuple[list[Document], list[str]]:
    """The newest reviews, forge's threads among them, and what could not be read.

    With `unfinished`, also every older review that has not ended.
    """
    found, problems = (
        listing.summaries(checkout.ledger, limit, checkout.root, checkout.id, unfinished),
        [],
    )
    going_on = status.UNFINISHED if unfinished else ()
    try:
        found += threads.summaries(limit) if (threads := forge_threads(checkout)) else []
    except UserError as error:
        if not found:
            raise
        problems.append(error.message)
    found.sort(key=lambda each: -each["created"])
    older = (each for each in found[limit:] if each["status"] in going_on)
    return [*found[:limit], *older], problems


def require_long_enough(prefix: str, remedy: str) -> None:
    """As in git, and so that a finding's number is never taken for an id."""
    if len(prefix) < SHORTEST_ID:
        message = f"`{prefix}` is too short for an id, which needs four characters. {remedy}"
        raise UserError("short_id", message)


def with_status(checkout: Checkout, wanted: str) -> list[Document]:
    """Of the recent reviews in all worktrees that are still there, the newest first."""
    found = summaries(checkout, RECENT)[0]
    return [each for each in found if status.of_summary(each) == wanted]


def resolve(checkout: Checkout, prefix: str | None, stuck: str = "") -> str:
    """The id that a prefix stands for; with none, this checkout's newest review.

    `stuck` is the status that the command is for. A review that has it goes before one that ended.
    """
    found = _resolve(checkout, prefix)
    if prefix or not stuck or status.status(load(checkout, found)) in status.UNFINISHED:
        return found
    here = (each for each in with_status(checkout, stuck) if each["checkout"] == checkout.root)
    return next((each["id"] for each in here), found)


def _resolve(checkout: Checkout, prefix: str | None) -> str:
    if prefix:
        finding = (
            f" `reviewtui show --finding {prefix}` shows a finding." if prefix.isdigit() else ""
        )
        require_long_enough(prefix, f"See `reviewtui list`.{finding}")
    ours = listing.starting_with(checkout.ledger, prefix) if prefix else []
    newest = [
        each for each in [listing.newest(checkout.ledger, checkout.root, checkout.id)] if each
    ]
    try:
        theirs = threads.unadopted() if (threads := forge_threads(checkout)) else []
    except UserError:
        if not (ours if prefix else newest):
            raise
        theirs = []  # `list` reports the damage; it must not bar the way to our own reviews
    if not prefix:
        if newest := newest + [(each.created, each.id) for each in theirs]:
            return max(newest)[1]
        raise UserError("no_review", "This checkout has no review yet. Run `reviewtui review`.")
    matches = ours + [each.id for each in theirs if each.id.startswith(prefix)]
    if len(matches) == 1 or prefix in matches:
        return prefix if prefix in matches else matches[0]
    if matches:
        some = ", ".join(each[:12] for each in matches[:5])
        raise UserError(
            "ambiguous_review",
            f"`{prefix}` matches several reviews: {some}. Type more of the id.",
        )
    raise UserError(
        "unknown_review", f"No review's id starts with `{prefix}`. See `reviewtui list`."
    )


def load(checkout: Checkout, review_id: str) -> Review:
    if (threads := forge_threads(checkout)) and not checkout.ledger.has(review_id):
        return threads.review(review_id)
    return checkout.ledger.load(review_id)


def adopt(checkout: Checkout, review_id: str) -> Review:
    """The review in our own ledger. The first action on a forge thread brings it there."""
    if (threads := forge_threads(checkout)) and not checkout.ledger.has(review_id):
        threads.adopt(review_id)
    return checkout.ledger.load(review_id)
