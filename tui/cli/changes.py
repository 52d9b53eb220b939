"""`diff` and `add`."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from functools import partial

from reviewtui.core.engine import outgoing
from reviewtui.core.engine.api import catalog, changes, staging
from reviewtui.core.errors import UserError
from reviewtui.core.repo.targets import repository_path
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.review.model.masks import masks_in
from reviewtui.core.text.safe import one_line, place
from reviewtui.core.views import commit_messages, git_patch
from reviewtui.core.views.changes import FileChange
from reviewtui.tui.cli import output
from reviewtui.tui.cli.here import open_checkout
from reviewtui.tui.cli.show import print_review


def diff(options: Namespace) -> int:
    checkout = open_checkout()
    review = catalog.load(checkout, catalog.resolve(checkout, options.id))
    fix = staging.fix_of(review, options.fix) if options.fix else None
    if options.message and not fix:
        raise UserError("usage", "--message is for one fix. Name it with --fix N.")
    message = ""
    if fix and (options.message or options.json):
        masked = outgoing.exported(checkout, review)
        message = commit_messages.of_fix(masked, masked.fix(fix.id))
    if message and not options.json:
        output.result(message)
        return 0
    hash_name = checkout.git.ask("rev-parse", "--show-object-format") or "sha1"
    for_reading = sys.stdout.isatty() and not options.json
    sections, unshown, shown = [], [], outgoing.files(checkout.of(review))
    outgoing.study(checkout, review)
    files: Iterable[FileChange]
    if fix:
        files, warnings = staging.staging(checkout, review, fix)
    else:
        files, warnings = changes.files(checkout, review, changes.Scope(options.since_round)), []
    for warning in warnings:
        output.progress(f"warning: {one_line(warning)}")
    for change in files:
        if change.readable:
            section = partial(git_patch.section, hash_name=hash_name, binary=not for_reading)
            sections.append(_masked(change, shown, section))
        else:
            unshown.append(f"{change.path} ({change.left_out or 'too large, or not kept'})")
            output.progress(f"warning: not in the patch: {one_line(unshown[-1])}")
    patch = b"".join(sections)
    if options.json:
        text = patch.decode("utf-8", "backslashreplace")
        of_fix = {"message": message, "warnings": warnings} if fix else {}
        output.document({"id": review.id, "diff": text, "left_out": unshown, **of_fix})
    elif not for_reading:  # git needs the very bytes
        sys.stdout.buffer.write(patch)
    elif patch:
        output.result(patch.decode("utf-8", "replace"))
    return 0


def _masked(
    change: FileChange, shown: outgoing.FileMask, section: Callable[[FileChange], bytes]
) -> bytes:
    old, new = (
        each._replace(data=shown(change.path, each.data)) if each and each.data else each
        for each in (change.old, change.new)
    )
    if (old, new) == (change.old, change.new):
        return section(change)
    text = section(change._replace(old=old, new=new))
    if masks_in(text) or b"\nGIT binary patch\n" in text:
        output.progress(
            f"warning: {one_line(change.path)} is masked or filtered here, so do not apply this "
            "part. `git diff` gives the real bytes."
        )
    return text


def add(options: Namespace) -> int:
    from reviewtui.core.engine.api import adding

    checkout, (name, line) = open_checkout(), _place(options.place)
    path = repository_path(checkout.root, os.getcwd(), name)
    if os.path.isdir(name):
        raise UserError("usage", f"{name} is a folder. Name a file.")
    if not options.title.strip():
        raise UserError("usage", "--title is empty. Say in a few words what is wrong.")
    claim = Claim(options.severity, options.title, options.body, path, line)
    chosen = catalog.resolve(checkout, options.id) if options.id else adding.open_review(checkout)
    review = adding.add(checkout, chosen, claim) if chosen else adding.start_with(checkout, claim)
    if options.json:
        print_review(checkout, review, as_json=True)
    else:
        added = f"{len(review.findings)}. [{claim.severity}] {place(path, line)}"
        output.result(
            f"Review {review.short_id}\n{added} {one_line(review.findings[-1].claim.title)}"
        )
    return 0


def _place(text: str) -> tuple[str, int | None]:
    """A name that is a file's is taken whole, even with a colon in it."""
    found = None if os.path.lexists(text) else re.fullmatch(r"(.+):([0-9]{1,9})", text, re.DOTALL)
    if found and not int(found[2]):
        raise UserError("bad_line", "Lines are counted from 1.")
    return (found[1], int(found[2])) if found else (text, None)


COMMANDS = {"diff": diff, "add": add}
