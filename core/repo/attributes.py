"""What a commit's attributes say of files."""

import os
from collections.abc import Collection, Mapping

from reviewtui.core.repo.git import Git, as_fields, fields, pathspec
from reviewtui.core.repo.pool import temporary_folder
from reviewtui.core.repo.snapshots import with_folders

_NAME = ".gitattributes"
# Each attribute with the values that count.
GENERATED = dict.fromkeys(("linguist-generated", "linguist-vendored"), ("set", "true"))
BINARY = {"binary": ("set",), "diff": ("unset",), "filter": ("lfs",)}


def marked(
    git: Git, base: str | None, paths: Collection[str], marks: Mapping[str, Collection[str]]
) -> set[str]:
    """Only the base's word counts, or a branch could hide its own source."""
    places = {f"{folder}/{_NAME}" for path in paths for folder in list(with_folders(path))[1:]}
    if base is None or not paths:
        return set()
    listed = git.run("ls-tree", "-r", "-z", base, *pathspec({_NAME, *places})).split(b"\0")
    rows = [row for row in listed if row.endswith(_NAME.encode())]
    names = b"".join(row.split()[2] + b"\n" for row in rows)
    texts = git.run("cat-file", "--batch", given=names) if rows else b""
    if not any(name.encode() in texts for name in marks):
        return set()
    with temporary_folder() as folder:
        # An index of just those files, since `check-attr --source` needs git 2.40.
        apart = Git(git.root, {"GIT_INDEX_FILE": os.path.join(folder, "index")})
        alone = ("-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null")
        apart.run(*alone, "update-index", "-z", "--index-info", given=b"\0".join([*rows, b""]))
        asked = as_fields(paths)
        said = fields(apart.run("check-attr", "--cached", "-z", "--stdin", *marks, given=asked))
    answers = zip(said[::3], said[1::3], said[2::3], strict=False)
    return {path for path, name, value in answers if value in marks[name]}
