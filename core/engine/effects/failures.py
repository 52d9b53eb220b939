"""What a worker records when its work has raised."""

import traceback

from reviewtui.core.errors import UserError
from reviewtui.core.process import Cancelled
from reviewtui.core.review.model.task import Failure
from reviewtui.core.store.locks import log_path


def failure_of(error: Exception, home: str) -> Failure:
    """A fault of ours is a failure too. Otherwise the same work would come again for ever."""
    if isinstance(error, Cancelled):
        return Failure("cancelled", "The call was cancelled.")
    if isinstance(error, UserError):
        return Failure(error.code, error.message)
    if isinstance(error, OSError):
        return Failure("system", f"{error}. Mend that, then retry.")
    traceback.print_exception(error)
    return Failure("internal", f"Internal error: {error!r}. See {log_path(home)}.")
