"""A test that a skeptic has written for a finding, and what came of running it."""

from typing import Literal, NamedTuple

from reviewtui.core.review.model.patch import Change

Result = Literal["pending", "reproduced", "passes", "inconclusive", "dropped"]
OnBase = Literal["passes", "fails", "unknown"]


class Reproduction(NamedTuple):
    changes: tuple[Change, ...]  # to test files only
    tests: tuple[str, ...]  # those of them that are run
    by: str
    word: str  # the skeptic's verdict, which waits for the result
    reason: str
    result: Result = "pending"
    summary: str = ""  # in one line: the assertion that fails, or why the test tells nothing
    output: str = ""
    on_base: OnBase = "unknown"
    seq: int = 0  # how far the review had come, so that older advice is known to lack it

    @property
    def paths(self) -> list[str]:
        return [each.path for each in self.changes]
