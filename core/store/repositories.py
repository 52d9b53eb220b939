"""The repositories in which the user has reviews: one small file for each, which says where it is.

Nothing of a review is copied here, so there is nothing that could fall behind its ledger.
"""

import contextlib
import hashlib
import os
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from reviewtui.core.disk import (
    linked_worktrees,
    names_in,
    read_text,
    remove,
    replace_private,
    write_private,
)
from reviewtui.core.store.database import ledger_path
from reviewtui.core.store.paths import is_checkout, user_folder


class Repository(NamedTuple):
    home: str
    root: str  # one of its checkouts
    name: str


def entries_folder(make: bool = False) -> str:
    return user_folder("repositories", make)


def place(home: str) -> str:
    """The folder by which the user knows a repository, whichever worktree they are in."""
    common = os.path.dirname(home)
    return os.path.dirname(common) if os.path.basename(common).startswith(".") else common


def at(home: str, root: str) -> Repository:
    return Repository(home, root, os.path.basename(place(home)).removesuffix(".git"))


def is_noted(home: str) -> bool:
    with contextlib.suppress(OSError):
        return read_text(_entry(home)).partition("\0")[0] == home
    return False


def note(home: str, root: str) -> None:
    """Put a repository on the list. One that has moved takes its old place off it."""
    if is_noted(home):
        return
    entries_folder(make=True)
    replace_private(_entry(home), os.fsencode(f"{home}\0{root}"))
    last_place = os.path.join(home, "noted-at")
    if os.path.exists(last_place) and is_gone(before := read_text(last_place)):
        forget(before)
    write_private(last_place, os.fsencode(home))


def forget(home: str) -> None:
    remove(_entry(home))


def is_gone(home: str) -> bool:
    try:
        os.stat(ledger_path(home))
    except OSError as error:  # one that may not be looked at is still there
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def known(also: Iterable[Repository] = ()) -> list[Repository]:
    """Each with a name that tells it from the others."""
    found = {}
    entries = entries_folder()
    for name in names_in(entries):
        # An entry that is unreadable is written again by the next command in its repository.
        with contextlib.suppress(OSError, ValueError):
            home, root = read_text(os.path.join(entries, name)).split("\0")
            if "." not in name:
                found[home] = at(home, next(iter(worktrees(home, root)), root))
    found |= {each.home: at(each.home, each.root) for each in also}
    return sorted(told_apart(list(found.values())), key=lambda each: each.name)


def told_apart(found: list[Repository]) -> list[Repository]:
    """Namesakes get as many of the folders above them as it takes."""
    for depth in range(2, 2 + max((each.home.count("/") for each in found), default=0)):
        uses = Counter(each.name for each in found)
        if len(uses) == len(found):
            break
        found = [
            each._replace(name="/".join(place(each.home).split("/")[-depth:]))
            if uses[each.name] > 1
            else each
            for each in found
        ]
    return found


def worktrees(home: str, root: str) -> Iterable[str]:
    """The checkouts that are there, the main one first. Git's files do not name a submodule's."""

    def candidates() -> Iterable[str]:
        yield from dict.fromkeys((place(home), root))
        yield from (each for each in linked_worktrees(os.path.dirname(home)) if each != root)

    return (each for each in candidates() if is_checkout(each, home))


def _entry(home: str) -> str:
    return os.path.join(entries_folder(), hashlib.sha256(os.fsencode(home)).hexdigest()[:32])
