"""Files as commits hold them, read through links as the work tree's are."""

import io
import os
from collections.abc import Sequence

from reviewtui.core.errors import UserError
from reviewtui.core.repo.git import Git


def in_commit(git: Git, commit: str | None, paths: Sequence[str]) -> list[bytes | None]:
    """None for a path that leads to no file inside the commit."""
    if commit is None or not paths:
        return [None] * len(paths)
    names = [commit, *(_name(git, commit, path) for path in paths)]
    asked = b"".join(os.fsencode(name) + b"\n" for name in names)
    form = "--batch=%(objecttype) %(objectsize)"
    said = io.BytesIO(git.run("cat-file", form, "--follow-symlinks", given=asked))
    answers = [_next_answer(said) for _ in names]
    if answers[0][0] != b"commit":
        raise UserError("git_failed", f"git lacks the commit {commit[:7]}. Start a new review.")
    return [data if kind == b"blob" else None for kind, data in answers[1:]]


def _name(git: Git, commit: str, path: str) -> str:
    name = f"{commit}:{path}"
    if "\n" in path or "\r" in path:  # unfit for a batch
        return git.ask("rev-parse", "-q", "--verify", name) or f"{commit}:.git"
    return name


def _next_answer(said: io.BytesIO) -> tuple[bytes, bytes]:
    kind, _, size = said.readline().rstrip(b"\n").rpartition(b" ")
    return (kind, said.read(int(size) + 1)[:-1]) if size.isdigit() else (b"missing", b"")
