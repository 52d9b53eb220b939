"""Whose each change is, where a live author and the user share a tree.

Nothing in the files tells, so the author is asked to list its own on lines of a fixed form.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from reviewtui.core.review.model.patch import AUTHORSHIP, Check
from reviewtui.core.text.safe import some

_LISTED = re.compile(r"(?m)^[ \t*`-]*CHANGED:[ \t*`]*(.+?)[ \t\r*`]*$")


class Account(NamedTuple):
    others: frozenset[str] = frozenset()  # changed meanwhile, and no part of the fix
    checks: tuple[Check, ...] = ()


def account(changed: Sequence[str], expected: Collection[str], said: str, root: str) -> Account:
    """`expected` are the files that the fix is about. A change to those is always a part of it."""
    listed = {each.removeprefix(f"{root}/").removeprefix("./") for each in _LISTED.findall(said)}
    unlisted = [path for path in changed if path not in expected and path not in listed]
    if not unlisted:
        return Account()
    names = some(unlisted)
    # A list that names a file which has not changed cannot be relied on for those that have.
    if listed and listed <= {*changed, "none"}:
        why = f"{names} changed meanwhile, which the author says it did not do: no part of this fix"
        return Account(frozenset(unlisted), (Check(AUTHORSHIP, "unchecked", why),))
    why = f"{names} changed too, perhaps by your hand, and an undo would take that back as well"
    return Account(checks=(Check(AUTHORSHIP, "justified", why),))
