"""A pull request as GitHub shows it at one moment."""

import re
from collections.abc import Iterable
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
    fork: str | None = None  # if the branch is in a fork, its owner; empty if that is deleted

    @property
    def number(self) -> int:
        return int(self.url.rpartition("/")[2])

    def is_branch(self, name: str, upstream: str, remotes: Iterable[str]) -> bool:
        """Whether a local branch is this one, given its upstream's ref and its remotes' addresses.

        A fork's branch is often called `main`, so there the name alone says nothing.
        """
        base = _repository(self.url.rpartition("/pull/")[0])
        if upstream == f"refs/pull/{self.number}/head":
            return True
        if self.fork is None:
            return name == self.branch
        others = (each for each in map(_repository, remotes) if each != base)
        in_fork = any(each[0] == self.fork.lower() for each in others)
        return in_fork and self.branch in (name, upstream.removeprefix("refs/heads/"))


def _repository(address: str) -> list[str]:
    """The owner and name at the end of a remote's address."""
    return re.split("[/:]", address.lower().rstrip("/").removesuffix(".git"))[-2:]


class PullRequest(NamedTuple):
    heading: Heading
    threads: tuple[Thread, ...]
    has_draft: bool = False  # the user has begun a review and not submitted it
