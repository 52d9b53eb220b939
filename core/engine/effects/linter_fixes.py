"""Whether the fixes in an imported report were made for the files as they are now."""

import os
from collections.abc import Sequence
from functools import cache

from reviewtui.core.agents import ruff_fixes
from reviewtui.core.formats.placing import bears_out, without_patch
from reviewtui.core.repo.syntax import ruff_program
from reviewtui.core.review.model.claim import Claim

_STALE = "The file is not as the report saw it, so the line may be off."


def current_only(
    root: str, claims: Sequence[Claim], files: dict[str, bytes], written: float | None
) -> tuple[Claim, ...]:
    """The claims, without the patches that are stale. `written` is the report's time, if known."""
    rules: dict[str, set[str]] = {}
    for claim in claims:
        if claim.file and claim.edits and claim.linter == "ruff" and claim.category:
            rules.setdefault(claim.file, set()).add(claim.category)

    @cache
    def ask(path: str, asked: frozenset[str], isolated: bool) -> set[ruff_fixes.Offer] | None:
        return ruff_fixes.offered(ruff_program(), root, path, files[path], asked, isolated)

    def offers(path: str, rule: str, isolated: bool) -> set[ruff_fixes.Offer] | None:
        """One run serves all of a file's rules, unless ruff refuses one of them."""
        together = ask(path, frozenset(rules[path]), isolated)
        return ask(path, frozenset([rule]), isolated) if together is None else together

    def is_current(claim: Claim, path: str) -> bool:
        if not bears_out(claim, files[path]):
            return False
        if claim.linter == "ruff" and claim.category:
            # The report may have been made with the project's settings or without them.
            offer, rule = ruff_fixes.offer_of(claim), claim.category
            if any(offer in (offers(path, rule, isolated) or ()) for isolated in (False, True)):
                return True
            if offers(path, rule, True) is not None:  # otherwise our ruff does not know the rule
                return False
        return written is None or _changed_at(os.path.join(root, path)) <= written

    def vetted(claim: Claim) -> Claim:
        # A comment that quotes its code is placed by that code instead.
        if not (claim.edits and claim.file in files) or claim.quoted:
            return claim
        return claim if is_current(claim, claim.file) else without_patch(claim, _STALE)

    return tuple(vetted(claim)._replace(snippet="") for claim in claims)


def _changed_at(path: str) -> float:
    try:
        found = os.stat(path)
    except OSError:
        return float("inf")
    return max(found.st_mtime, found.st_ctime)  # a file that is moved here keeps its old mtime
