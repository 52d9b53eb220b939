"""Kingfisher's scanner for tokens of a known shape. It works offline, and contacts no provider."""

import contextlib
import os
import re
import threading
from functools import cache
from importlib import util
from typing import TYPE_CHECKING

from reviewtui.core.errors import UserError

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

    from reviewtui.core.review.model.masks import Span

_loading = threading.Lock()


def load_early() -> None:
    """Loading takes most of half a second, during which Python is free for other work."""

    def load() -> None:
        with contextlib.suppress(UserError):  # whoever needs a scan meets it again, and reports it
            _scanner()

    with contextlib.suppress(ImportError):
        import kingfisher_sdk  # noqa: F401  (in the thread, this would take turns with our imports)
    threading.Thread(target=load, daemon=True).start()


def is_loaded() -> bool:
    """A load that is under way is waited for."""
    with _loading:
        return bool(_loaded.cache_info().currsize)


def scan(data: bytes) -> "list[Span]":
    """Findings that the scanner would not show count too: an AWS secret key is one."""
    from reviewtui.core.review.model.masks import Span  # late, so that loading begins sooner

    spans = []
    # It takes a text with a byte-order mark for UTF-16, and would count its offsets in that.
    for finding in _scanner().scan(b"\n" + data.replace(b"\0", b" ")):
        place, rule = finding.location, re.sub(r"^\w+\.(secrets/)?|\.\d+$", "", finding.rule_id)
        spans.append(Span(max(place["start_offset"] - 1, 0), place["end_offset"] - 1, rule))
    return spans


@cache
def edition() -> str:
    """It changes when the scanner is upgraded. This does not load it."""
    spec = util.find_spec("kingfisher_sdk")
    found = os.stat(spec.origin) if spec and spec.origin else None
    return f"{found.st_ino} {found.st_mtime_ns}" if found else ""


def _scanner() -> "Scanner":
    with _loading:
        return _loaded()


@cache
def _loaded() -> "Scanner":
    try:
        import kingfisher_sdk

        # With no policy, no comment in a text can exempt a line.
        return kingfisher_sdk.Scanner(kingfisher_sdk.Rules(cache_dir=_compiled_rules()))
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        raise UserError(
            "no_scanner",
            f"The scanner for credentials cannot start ({error}), so nothing is sent or exported. "
            "Install reviewtui again.",
            3,
        ) from error


def _compiled_rules() -> str | None:
    """Compiling takes five seconds, and its result depends on nothing but the installation.

    So it is kept beside the bytecode. Where that cannot be written, kingfisher picks the place.
    """
    folder = os.path.join(os.path.dirname(util.cache_from_source(__file__)), "rules")
    with contextlib.suppress(OSError):
        os.makedirs(folder, 0o700, exist_ok=True)
        if os.stat(folder).st_uid == os.getuid() and not _is_shared(folder):
            return folder
    return None


def _is_shared(folder: str) -> bool:
    """Kingfisher keeps no cache below a folder that other users can change."""
    mode, parent = os.stat(folder).st_mode, os.path.dirname(folder)
    return bool(mode & 0o022 and not mode & 0o1000) or (parent != folder and _is_shared(parent))
