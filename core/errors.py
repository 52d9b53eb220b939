"""Errors that are fit to show to a user: each names its cause and the remedy."""


class UserError(Exception):
    """`code` is the stable name that `--json` prints; `exit_code` is the process's."""

    def __init__(self, code: str, message: str, exit_code: int = 2) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.exit_code = exit_code


class Refused(UserError):
    """An action that does not apply to a review or finding in its present state."""

    def __init__(self, message: str) -> None:
        super().__init__("refused", message, exit_code=1)
