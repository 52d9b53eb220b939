"""Proposing settings for a project, and adding them to its file once the user has said yes."""

import json
import os
import shutil
import tomllib
from typing import NamedTuple

from reviewtui.core.config import load
from reviewtui.core.config.propose import Proposal, propose
from reviewtui.core.disk import real_path
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.repo.blobs import InMemory, Unkept
from reviewtui.core.repo.files import read_bytes, write_all
from reviewtui.core.review.model.patch import PLAIN_FILE, SETTINGS_FILE, Entry
from reviewtui.core.text.decode import decode, source_text


class Offer(NamedTuple):
    proposals: list[Proposal]
    kept: list[str]  # the keys that the file sets already, and which stay as they are
    warnings: list[str]
    before: bytes | None


def line(proposal: Proposal) -> str:
    return f"{proposal.key} = {json.dumps(proposal.value)}"


def offer(checkout: Checkout) -> Offer:
    root = checkout.root
    checkout.config()  # refuses a file that is not valid
    before = read_bytes(root, real_path(root, SETTINGS_FILE))
    present = tomllib.loads(_text(before))
    found = [each for each in propose(root, checkout.git.files()) if each.key not in present]
    programs = dict.fromkeys(name for each in found for name in each.programs)
    warnings = [
        f"`{name}` is not on PATH. Install it, or change the command in {SETTINGS_FILE}."
        for name in programs
        if not shutil.which(os.path.join(root, name) if "/" in name else name)
    ]
    kept = [key for key in present if key in ("check", "test")]
    return Offer(found, kept, warnings, before)


def _text(data: bytes | None) -> str:
    return decode(data, SETTINGS_FILE) if data and data.strip() else ""


def accept(checkout: Checkout, offered: Offer) -> bool:
    """Write the proposals, and say whether the file is now trusted.

    The yes covers what was shown, so it trusts no command that was in the file, untrusted, before.
    """
    root, path = checkout.root, real_path(checkout.root, SETTINGS_FILE)
    trusted = not checkout.config().untrusted
    # They go first, since a key after a table's heading would belong to that table.
    text = "".join(f"{line(each)}\n" for each in offered.proposals) + _text(offered.before)
    if "\r\n" in (source_text(offered.before or b"") or ""):
        text = text.replace("\n", "\r\n")
    full, blobs = os.path.join(root, path), InMemory(Unkept())
    mode = os.stat(full).st_mode if os.path.exists(full) else PLAIN_FILE

    def last_look() -> None:
        if read_bytes(root, path) != offered.before:
            raise UserError(
                "tree_moved", f"{SETTINGS_FILE} has changed meanwhile. Run `reviewtui init` again."
            )

    write_all(root, {path: Entry(mode, blobs.put(text.encode()))}, blobs, last_look)
    if trusted:
        load.trust(root, checkout.home)
    return trusted
