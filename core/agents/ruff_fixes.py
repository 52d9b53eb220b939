"""Asking ruff which fixes it offers for a file, to test those in a report of its."""

import json
from collections.abc import Collection

from reviewtui.core import process
from reviewtui.core.formats.tools.linter_json import ruff_edit
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.text.edit import Edit

Offer = tuple[str, str, tuple[Edit | None, ...]]  # the rule, the message and the edits
TIMEOUT = 30


def offer_of(claim: Claim) -> Offer:
    return claim.category, claim.title, claim.edits


def offered(
    ruff: str, root: str, path: str, data: bytes, rules: Collection[str], isolated: bool
) -> set[Offer] | None:
    """None if ruff could not check the file for these rules."""
    argv = [ruff, "check", "--no-cache", "--no-fix", "--no-fix-only", "--output-format=json"]
    argv += [f"--extend-select={','.join(sorted(rules))}", *(["--isolated"] if isolated else [])]
    done = process.run([*argv, f"--stdin-filename={path}", "-"], root, TIMEOUT, data)
    if done.code not in (0, 1):
        return None
    return {
        (
            each["code"],
            each["message"].partition("\n")[0].strip(),
            tuple(ruff_edit(edit, path) for edit in each["fix"]["edits"]),
        )
        for each in json.loads(done.stdout or b"[]")
        if each.get("fix")
    }
