"""Codex's sandbox cannot write under .git, but its hook can: requests go by way of the hook."""

import os
from typing import Any

from reviewtui.core.engine.start import Asked
from reviewtui.core.errors import UserError
from reviewtui.core.repo.targets import names_in
from reviewtui.core.store.places import find_checkout


def _sandboxed_root() -> str | None:
    found = find_checkout(os.getcwd()) if "CODEX_THREAD_ID" in os.environ else None
    return found[0] if found and not os.access(os.path.dirname(found[1]), os.W_OK) else None


def _diverted(fields: dict[str, Any]) -> UserError:
    from reviewtui.core.engine.requests import request_line

    return UserError(
        "sandboxed",
        "This sandbox cannot write the review's record, so the request must go through the hook. "
        "Do not ask for more permissions. End your turn with this as the last line of your "
        f"message, unchanged:\n{request_line(fields)}",
    )


def divert_review(asked: Asked) -> None:
    if (root := _sandboxed_root()) is None:
        return
    fields = {name: value for name, value in asked._asdict().items() if value}
    # The hook's side counts paths from the root, and we may be in a folder below it.
    if asked.files:
        fields["files"] = [os.path.relpath(name, root) for name in names_in(asked.files, ".")]
    if asked.docs:
        fields["docs"] = [os.path.relpath(each, root) for each in asked.docs]
    if asked.spec and os.path.exists(asked.spec):
        fields["spec"] = os.path.relpath(asked.spec, root)
    raise _diverted(fields)


def divert_resume(prefix: str | None, rounds: int | None) -> None:
    if _sandboxed_root():
        raise _diverted({"resume": prefix or "", **({"max_rounds": rounds} if rounds else {})})
