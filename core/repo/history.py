"""What the user has done with git since a review began, as the reflog records it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewtui.core.repo.git import Git, fields
from reviewtui.core.repo.targets import base_tips
from reviewtui.core.review.model.settings import Target

MOST_MOVES = 5000
_MADE = re.compile(r"(commit|cherry-pick|revert|am)\b")
_REWRITTEN = re.compile(r"(rebase|pull)[^:]*\((pick|continue|reword|squash|fixup|edit)\)")


class Origin(NamedTuple):
    """Where and when a review began."""

    branch: str | None
    head: str | None
    at: float


class Change(NamedTuple):
    """The user's own change, once other people's commits have come in."""

    base: str | None
    theirs: frozenset[str] = frozenset()  # files that differ from it only by those commits


class _Move(NamedTuple):
    commit: str
    how: str
    at_home: bool


def names(git: Git, branch: str | None) -> set[str]:
    """A branch's name, and those that it had before."""
    log = branch and git.ask("reflog", "show", "--format=%gs", f"refs/heads/{branch}", "--")
    earlier = re.findall(r"(?m)^Branch: renamed refs/heads/(\S+) to ", log or "")
    return {branch, *earlier} if branch else set()


def is_at_home(git: Git, origin: Origin) -> bool:
    now = git.branch()
    if origin.branch:
        unborn = now and origin.head is None and not git.commit(f"refs/heads/{origin.branch}")
        return now == origin.branch or bool(unborn) or origin.branch in names(git, now)
    if now or origin.head is None:
        return False
    moves = list(_moves(git, origin, set()))
    return moves[-1].at_home if moves else git.contains("HEAD", origin.head)


def _moves(git: Git, origin: Origin, home: set[str]) -> Iterator[_Move]:
    """HEAD's moves from where the review began, oldest first. None if there is no record."""
    layout = ("--date=unix", "--format=%H %gd %gs", "--no-show-signature", f"-{MOST_MOVES}")
    rows = re.findall(r"(?m)^(\w+) \S*\{(\d+)\} ?(.*)", git.ask("reflog", "show", *layout) or "")
    began = (i for i, row in enumerate(rows) if row[0] == origin.head and int(row[1]) <= origin.at)
    first = next(began, -1) if origin.head else len(rows)
    visited, at_home = {origin.head}, True
    for commit, _, how in reversed(rows[: max(first, 0)]):
        if how.startswith("checkout: "):
            at_home = how.rpartition(" ")[2] in home if home else commit in visited
        visited |= {commit} if at_home else set()
        yield _Move(commit, how, at_home)


def own_change(git: Git, target: Target, origin: Origin, head: str | None) -> Change:
    """The base follows a rebase, merge or pull as far as it can without hiding the user's work."""
    if head in (origin.head, None) or target.base is None:
        return Change(target.base)
    listed = _log(git, str(head), f"^{target.base}")
    theirs = _their_commits(git, target, origin, listed)
    followed, base = set(), target.base
    for commit, (parents, _) in listed.items():
        if commit in theirs and all(each in followed or each not in listed for each in parents):
            followed.add(commit)
    if followed:
        newest = next(each for each in reversed(listed) if each in followed)
        if git.contains(newest, base) or not git.contains(str(head), base):
            base = newest
    rest = _log(git, str(head), f"^{base}") if base != target.base else listed
    if theirs.isdisjoint(rest):
        return Change(base)
    return Change(base, _files(git, rest.keys() & theirs) - _files(git, rest.keys() - theirs))


def _log(git: Git, *revisions: str) -> dict[str, tuple[list[str], str]]:
    """Oldest first: each commit's parents, and what a rebase keeps of it."""
    layout = ("--topo-order", "--reverse", "--format=%H %P|%ae %at %s")
    lines = (git.ask("rev-list", *layout, *revisions) or "").split("\n")
    rows = (line.partition("|") for line in lines if not line.startswith("commit "))
    return {ids.split()[0]: (ids.split()[1:], mark) for ids, _, mark in rows if ids}


def _their_commits(
    git: Git, target: Target, origin: Origin, listed: dict[str, tuple[list[str], str]]
) -> set[str]:
    """Those of `listed` that are not the user's work on this change. In doubt, they are."""
    moves = list(_moves(git, origin, names(git, git.branch())))
    made = {each.commit for each in moves if each.at_home and _MADE.match(each.how)}
    mine = {
        **_log(git, str(origin.head), f"^{target.base}"),
        **(_log(git, "--no-walk", *made) if made else {}),
    }
    marks = {mark for _, mark in mine.values()}
    # A rebase also rewrites the user's older commits, which were never under review.
    older = {mark for _, mark in _log(git, str(target.base), "^HEAD").values()} - marks
    rewritten = {each.commit for each in moves if _REWRITTEN.match(each.how)}
    came_in = {
        commit
        for commit, (_, mark) in listed.items()
        if commit not in mine and (commit not in rewritten or mark in older)
    }
    me = (git.ask("var", "GIT_AUTHOR_IDENT") or "").partition("<")[2].partition(">")[0]
    authors = {me, *(mark.partition(" ")[0] for mark in marks)}
    by_others = {each for each in came_in if listed[each][1].partition(" ")[0] not in authors}
    if not moves:
        return by_others if me else set()
    if target.kind == "diff":
        return came_in
    tips = base_tips(git, target.base_name, git.branch())
    return by_others | (came_in - _log(git, "HEAD", *(f"^{tip}" for tip in tips)).keys())


def _files(git: Git, commits: set[str]) -> frozenset[str]:
    how = ("--stdin", "-r", "-z", "-c", "--name-only", "--no-renames", "--no-commit-id", "--root")
    return frozenset(
        fields(git.run("diff-tree", *how, given="".join(f"{c}\n" for c in commits).encode()))
    )
