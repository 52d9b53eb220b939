"""Lists what is masked in each repository: python -m tests.bench.false_alarms REPO..."""

import os
import sys
import tempfile
from collections import Counter

from reviewtui.core.masking.masker import Masker
from reviewtui.core.repo.git import Git, fields
from reviewtui.core.review.file_kinds import is_secret
from reviewtui.core.review.model import masks


def files(git):
    for row in fields(git.run("ls-tree", "-r", "-z", "HEAD")):
        about, _, path = row.partition("\t")
        if about.split()[1] == "blob":
            yield path, git.run("cat-file", "blob", about.split()[2])


def main(*repositories):
    for git in map(Git, repositories):
        with tempfile.TemporaryDirectory() as home:
            os.environ.update(HOME=home)
            masker, total, everything = Masker(home, []), Counter(), dict(files(git))
            for path in filter(is_secret, list(everything)):
                masker.learn_values(path, everything.pop(path))
            for path, data in everything.items():
                masked = masker.file(data)
                total.update(files=1, lines=data.count(b"\n"))
                for number, line in enumerate(masked.split(b"\n"), 1):
                    if masks.masks_in(line):
                        total.update(masked_lines=1)
                        print(f"  {path}:{number}: {line.strip()[:150].decode('latin-1')}")
        print(git.root, git.commit("HEAD")[:9], dict(total))


main(*sys.argv[1:])
