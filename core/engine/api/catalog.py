"""Finding and loading reviews: the ledger is asked first, and then forge's database."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.review import Review
from reviewtui.core.store import forge
from reviewtui.core.views.json_output import Document

if TYPE_CHECKING:
    from reviewtui.core.engine.api.forge import ForgeThreads


def forge_threads(workspace: Workspace) -> ForgeThreads | None:
    return _threads(workspace) if forge.stamp(workspace.root) else None


@lru_cache(maxsize=8)
def _threads(workspace: Workspace) -> ForgeThreads:
    from reviewtui.core.engine.api.forge import ForgeThreads  # slow, and few have used forge

    return ForgeThreads(workspace)


def version(workspace: Workspace) -> object:
    """Changes whenever something that `summaries` or `load` returns may have."""
    return workspace.ledger.version(), forge.stamp(workspace.root)


def summaries(workspace: Workspace, limit: int = 50) -> tuple[list[Document], list[str]]:
    """The newest reviews, forge's threads among them, and what could not be read."""
    found, problems = workspace.ledger.summaries(limit, workspace.root, workspace.git_folder), []
    try:
        found += threads.summaries(limit) if (threads := forge_threads(workspace)) else []
    except UserError as error:
        if not found:
            raise
        problems.append(error.message)
    return sorted(found, key=lambda each: -each["created"])[:limit], problems


def resolve(workspace: Workspace, prefix: str | None) -> str:
    """The id that a prefix stands for; with none, this checkout's newest review."""
    ours = workspace.ledger.starting_with(prefix) if prefix else []
    newest = [
        each for each in [workspace.ledger.newest(workspace.root, workspace.git_folder)] if each
    ]
    try:
        theirs = threads.unadopted() if (threads := forge_threads(workspace)) else []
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


def load(workspace: Workspace, review_id: str) -> Review:
    if (threads := forge_threads(workspace)) and not workspace.ledger.has(review_id):
        return threads.review(review_id)
    return workspace.ledger.load(review_id)


def adopt(workspace: Workspace, review_id: str) -> Review:
    """The review in our own ledger. The first action on a forge thread brings it there."""
    if (threads := forge_threads(workspace)) and not workspace.ledger.has(review_id):
        threads.adopt(review_id)
    return workspace.ledger.load(review_id)
