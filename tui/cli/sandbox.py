"""Codex's sandbox cannot write under .git, but its hook can: requests go by way of the hook."""

import os
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.repo.targets import names_in
from reviewtui.core.store.paths import find_checkout

if TYPE_CHECKING:  # most commands never need it
    from reviewtui.core.engine.api.start import StartOptions

_SESSION = "CODEX_THREAD_ID"


def _sandboxed() -> Checkout | None:
    found = find_checkout(os.getcwd()) if _SESSION in os.environ else None
    shut = found and not os.access(os.path.dirname(found[1]), os.W_OK)
    return Checkout(*found) if found and shut else None


def _diverted(root: str, fields: dict[str, Any]) -> UserError:
    from reviewtui.core.engine.api.sandbox import request_line

    return UserError(
        "sandboxed",
        "This sandbox cannot write the review's record, so the request must go through the hook. "
        "Do not ask for more permissions. End your turn with this as the last line of your "
        f"message, unchanged:\n{request_line(root, os.environ[_SESSION], fields)}",
    )


def divert_review(asked: "StartOptions", wait: bool) -> None:
    if (checkout := _sandboxed()) is None:
        return
    from reviewtui.core.engine.api.sandbox import require_not_reviewing

    try:
        require_not_reviewing(checkout)
    except UserError as error:  # a sandbox may be unable to open the ledger; the hook then refuses
        if error.code == "called_agent":
            raise
    root = checkout.root
    fields = {name: value for name, value in {**asked._asdict(), "wait": wait}.items() if value}
    # The hook's side counts paths from the root, and we may be in a folder below it.
    if asked.files:
        fields["files"] = [os.path.relpath(name, root) for name in names_in(asked.files, ".")]
    if asked.docs:
        fields["docs"] = [os.path.relpath(each, root) for each in asked.docs]
    if asked.spec and os.path.exists(asked.spec):
        fields["spec"] = os.path.relpath(asked.spec, root)
    raise _diverted(root, fields)


def divert_resume(options: Namespace) -> None:
    if checkout := _sandboxed():
        given = {"max_rounds": options.rounds, "wait": bool(options.wait)}
        given |= {"reviewer": options.reviewer, "author": options.author}
        fields = {name: value for name, value in given.items() if value}
        raise _diverted(checkout.root, {"resume": options.id or "", **fields})
