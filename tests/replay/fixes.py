"""Replays real commits as fixes, to count how many of them the built-in checks flag.

    python -m tests.replay.fixes [--count N] [--skip N] [--any-subject] [--no-syntax] CLONE...

From each clone it takes the newest commits of HEAD that have one parent, change at most ten files,
change a source file, and have a word that begins with "fix" or "bug" in their subject. Each is
checked as the fix of a finding that has no place and no text, in a review of the commit's files.
So `scope` and `history`, which depend on the review, play no part.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path, PurePosixPath

from reviewtui.core.repo.syntax import check_syntax
from reviewtui.core.review.checks.fix_checks import Edited, harm
from reviewtui.core.review.checks.harm.edited import Concern
from reviewtui.core.review.model.patch import Change, Entry, blob_key

MOST_FILES = 10
SOURCE = (".py", ".js", ".jsx", ".mjs", ".ts", ".tsx", ".go", ".rs", ".rb", ".php", ".java", ".c")
SETTINGS = ("pyproject.toml", "setup.cfg", ".python-version", ".flowconfig")


class Blobs:
    def __init__(self):
        self.kept = {}

    def put(self, data):
        self.kept[blob_key(data)] = data
        return blob_key(data)

    def get(self, key):
        return self.kept[key]

    def holds(self, key):
        return key in self.kept


def git(clone, *args, given=None):
    command = ["git", "-C", clone, "-c", "core.quotePath=false", *args]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def read(clone, names):
    """The content of each `commit:path`, or None."""
    out = git(clone, "cat-file", "--batch", given="".join(f"{e}\n" for e in names).encode())
    for _ in names:
        head, _, out = out.partition(b"\n")
        found = re.fullmatch(rb"\w+ (\w+) (\d+)", head)
        size = int(found[2]) if found else -1
        yield out[:size] if found and found[1] == b"blob" else None
        out = out[size + 1 :]


def commits(clone, any_subject):
    log = git(clone, "log", "--min-parents=1", "--max-parents=1", "--format=%H %s")
    for line in log.decode(errors="replace").split("\n")[:-1]:
        commit, _, subject = line.partition(" ")
        if any_subject or re.search(r"(?i)\b(fix|bug)", subject):
            names = git(clone, "diff-tree", "-r", "-z", "--name-only", f"{commit}^", commit)
            paths = names.decode(errors="replace").split("\0")[:-1]
            if len(paths) <= MOST_FILES and any(path.endswith(SOURCE) for path in paths):
                yield commit, subject, paths


def checks(clone, commit, paths, parses):
    old, new = ([*read(clone, [f"{at}:{e}" for e in paths])] for at in (f"{commit}^", commit))
    files = [Edited(path, None, *sides) for path, *sides in zip(paths, old, new, strict=True)]
    yield from harm(files, paths, Concern())
    if not parses:
        return
    folders = {folder for path in paths for folder in PurePosixPath(path).parents}
    settings = [folder / name for folder in folders for name in SETTINGS]
    with tempfile.TemporaryDirectory() as root:
        texts = read(clone, [f"{commit}:{each}" for each in settings])
        for name, text in zip(settings, texts, strict=True):
            if text is not None:
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_bytes(text)
        blobs = Blobs()
        for path, _, *sides in files:
            entries = (None if e is None else Entry(0o100644, blobs.put(e)) for e in sides)
            if check := check_syntax(root, Change(path, *entries), blobs, {}):
                yield check


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--count", type=int, default=100, help="commits from each clone")
    parser.add_argument("--skip", type=int, default=0, help="newer commits to pass over first")
    parser.add_argument("--any-subject", action="store_true", help="features and refactors too")
    parser.add_argument("--no-syntax", action="store_true", help="leave out the slow check")
    options = parser.parse_args()
    total, parsed = Counter(), Counter()
    for clone in options.clones:
        tally = Counter()
        found = commits(clone, options.any_subject)
        for commit, subject, paths in islice(found, options.skip, options.skip + options.count):
            results = list(checks(clone, commit, paths, not options.no_syntax))
            faults = [each for each in results if each.result == "failed"]
            parsed.update(each.result for each in results if each.name == "syntax")
            tally.update(commits=1, flagged=1 if faults else 0)
            for each in faults:
                print(f"  {commit[:9]} {subject[:60]!r} {each.name}: {each.detail[:160]!r}")
        head = git(clone, "rev-parse", "--short", "HEAD").decode().strip()
        print(f"{clone} at {head}: {tally['flagged']} of {tally['commits']} flagged", flush=True)
        total += tally
    print(f"In all: {total['flagged']} of {total['commits']} flagged. Files: {dict(parsed)}")


if __name__ == "__main__":
    main()
