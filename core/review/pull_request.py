"""A pull request as GitHub shows it at one moment."""

from typing import NamedTuple


class Remark(NamedTuple):
    """A comment in a thread, a review's body, or a comment on the whole pull request."""

    id: str
    url: str
    author: str
    body: str
    mine: bool = False  # written by the account that gh is logged in to
    by_bot: bool = False
    commit: str = ""  # of a review: the commit that it looked at


class Span(NamedTuple):
    """Lines of a file in one commit."""

    commit: str
    first: int
    last: int


class Thread(NamedTuple):
    id: str
    path: str
    remarks: tuple[Remark, ...]  # never empty; drafts are left out
    span: Span | None = None  # None: it is about the whole file, or about removed lines
    hunk: str = ""  # the diff, down to the last line that it is about
    resolved: bool = False
    outdated: bool = False
    on_removed: bool = False  # some or all of its lines are on the diff's left side


class Heading(NamedTuple):
    url: str
    title: str
    state: str  # OPEN, CLOSED or MERGED
    branch: str
    head: str

    @property
    def number(self) -> int:
        return int(self.url.rpartition("/")[2])


class PullRequest(NamedTuple):
    heading: Heading
    threads: tuple[Thread, ...]
    has_draft: bool = False  # the user has begun a review and not submitted it
