"""Three-way merging of a file's bytes, with `git merge-file`."""

import os

from reviewtui.core.repo import pool
from reviewtui.core.repo.git import NO_SETTINGS, Git
from reviewtui.core.text import merge


def merged(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Raises merge.Conflict."""
    return merge.merge(base, ours, theirs, by_git)


def by_git(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """None for a conflict, and where git cannot be asked: a roll-back must work on a full disk."""
    sides = {"ours": ours, "base": base, "theirs": theirs}
    try:
        with pool.temporary_folder() as folder:
            for name, data in sides.items():
                pool.write(os.path.join(folder, name), data)
            # The user's conflict style would also decide what git takes for a conflict.
            git = Git(folder, {**NO_SETTINGS, "GIT_CEILING_DIRECTORIES": os.path.dirname(folder)})
            if git.ask("merge-file", "-q", *sides) is None:
                return None
            with open(os.path.join(folder, "ours"), "rb") as result:
                return result.read()
    except OSError:
        return None
