"""How much one reply may hold. Each limit is far above real use."""

from reviewtui.core.errors import UserError

MAX_CHARACTERS = 20_000_000
MAX_MARKDOWN_LINES = 200_000
MAX_NESTING = 100
MAX_FINDINGS = 10_000


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UserError(
            "too_large",
            f"The review has more than {limit:,} {what}. Split it, or review a smaller change.",
        )


def check_findings(count: int) -> None:
    check(count, MAX_FINDINGS, "findings")


def check_nesting(depth: int) -> None:
    check(depth, MAX_NESTING, "levels of nesting")
