"""The repository behind the stand-in GitHub: its head, and where a thread's lines are in it."""

import difflib
import re
import subprocess


def commit(oid):
    return {"__typename": "Commit", "oid": oid, "abbreviatedOid": oid[:7]}


class Origin:
    def __init__(self, repo, bare, base):
        self.repo, self.bare, self.base = repo, bare, base
        self.branch = repo.git("branch", "--show-current")
        repo.git("init", "-q", "--bare", str(bare))

    def git(self, *args):
        done = subprocess.run(
            ["git", "--git-dir", self.bare, *args], env=self.repo.env, capture_output=True
        )
        return None if done.returncode else done.stdout.decode()

    def head(self, branch=None):
        return self.git("rev-parse", f"refs/heads/{branch or self.branch}").strip()

    def moved(self, path, made, first, last):
        old, new = (
            (self.git("cat-file", "blob", f"{oid}:{path}") or "").split("\n")
            for oid in (made, self.head())
        )
        for was, now, size in difflib.SequenceMatcher(
            None, old, new, autojunk=False
        ).get_matching_blocks():
            if was < first and last <= was + size:
                return first + now - was, last + now - was
        return None, None

    def hunk(self, path, oid, line):
        """The diff hunk that holds the line, cut off after it."""
        kept, at = [], 0
        for text in (
            self.git("diff", f"{self.base}...{oid}", "--", path).split("\n")[:-1] if line else []
        ):
            if header := re.match(r"@@ -\S+ \+(\d+)", text):
                kept, at = [text], int(header[1]) - 1
            elif kept:
                kept.append(text)
                at += text[0] in " +"
                if at == line and text[0] in " +":
                    return "\n".join(kept)
        assert not line, f"{path}:{line} is not in the pull request's diff"
        return ""

    def object(self, expression=None, oid=None):
        found = self.git("rev-parse", "--verify", "-q", expression or f"{oid}^{{commit}}")
        text = found and self.git("cat-file", "blob", found.strip())
        blob = {"__typename": "Blob", "text": text, "isBinary": False, "isTruncated": False}
        return found and commit(found.strip()) | ({} if text is None else blob)
