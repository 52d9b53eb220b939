"""A checkout with its ledger: what every command and the dashboard start from.

`list` and `show` must start quickly, so whatever they can do without is imported on first use.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from reviewtui.core.errors import UserError
from reviewtui.core.review.state import Review
from reviewtui.core.store import forge
from reviewtui.core.store.ledger import Ledger
from reviewtui.core.store.locks import start_worker
from reviewtui.core.store.mailbox import INTAKE
from reviewtui.core.store.paths import find_checkout
from reviewtui.core.views.json_output import Document

if TYPE_CHECKING:
    from reviewtui.core.config.load import Config
    from reviewtui.core.engine.api.forge import ForgeThreads
    from reviewtui.core.repo.git import Git
    from reviewtui.core.repo.snapshots import Tree


class Workspace:
    def __init__(self, root: str, home: str, ledger: Ledger | None = None) -> None:
        self.root, self.home = root, home
        if ledger:
            self.ledger = ledger

    @classmethod
    def open(cls, start: str) -> Workspace:
        if (found := find_checkout(start)) is None:
            raise UserError(
                "not_a_repository",
                f"{start} is not in a git repository. Change to one, or try `reviewtui demo`.",
            )
        return cls(*found)

    def of(self, review: Review) -> Workspace:
        """The review's own checkout, which may be another worktree."""
        settings = review.settings
        if settings.git_folder and settings.git_folder == self.git_folder:
            return self  # wherever it has been moved or copied since
        root = settings.checkout if settings.linked else self.main_checkout
        return self if root == self.root else Workspace(root, self.home, self.ledger)

    @property
    def main_checkout(self) -> str:
        return os.path.dirname(os.path.dirname(self.home))

    @cached_property
    def git_folder(self) -> str:
        """The checkout's own folder in git, from the common one."""
        try:
            with open(os.path.join(self.root, ".git"), "rb") as file:
                named = os.fsdecode(file.read()).removeprefix("gitdir: ").rstrip("\r\n")
        except OSError as error:
            return "." if isinstance(error, IsADirectoryError) else "gone"
        folder = os.path.realpath(os.path.join(self.root, named))
        return os.path.relpath(folder, os.path.dirname(self.home))

    def tree(self, exclude: Sequence[str]) -> Tree:
        from reviewtui.core.repo.snapshots import Tree
        from reviewtui.core.review.file_kinds import privacy

        return Tree(self.git, self.ledger, privacy(exclude))

    def tree_of(self, review: Review) -> Tree:
        """What was excluded at the review's start stays so, and more can be added."""
        config = self.config(review.settings.ignore_repo_config)
        return self.tree([*review.settings.exclude, *config.exclude])

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.home)

    @cached_property
    def git(self) -> Git:
        from reviewtui.core.repo.git import Git

        return Git(self.root)

    @cached_property
    def _forge_threads(self) -> ForgeThreads:
        from reviewtui.core.engine.api.forge import ForgeThreads

        return ForgeThreads(self)

    @property
    def forge(self) -> ForgeThreads | None:
        return self._forge_threads if forge.stamp(self.root) else None

    def config(self, ignore_repo_config: bool = False) -> Config:
        from reviewtui.core.config.load import load

        return load(self.root, self.home, ignore_repo_config)

    def version(self) -> object:
        """Changes whenever something that `summaries` or `load` returns may have."""
        return self.ledger.version(), forge.stamp(self.root)

    def summaries(self, limit: int = 50) -> tuple[list[Document], list[str]]:
        """The newest reviews, forge's threads among them, and what could not be read."""
        found, problems = self.ledger.summaries(limit, self.root, self.git_folder), []
        try:
            found += self.forge.summaries(limit) if self.forge else []
        except UserError as error:
            if not found:
                raise
            problems.append(error.message)
        return sorted(found, key=lambda each: -each["created"])[:limit], problems

    def resolve(self, prefix: str | None) -> str:
        """The id that a prefix stands for; with none, this checkout's newest review."""
        ours = self.ledger.starting_with(prefix) if prefix else []
        newest = [each for each in [self.ledger.newest(self.root, self.git_folder)] if each]
        try:
            theirs = self.forge.unadopted() if self.forge else []
        except UserError:
            if not (ours if prefix else newest):
                raise
            theirs = []  # `list` reports the damage; it must not bar the way to our own reviews
        if not prefix:
            if newest := newest + [(each.created, each.id) for each in theirs]:
                return max(newest)[1]
            raise UserError("no_review", "This checkout has no review yet. Run `reviewtui review`.")
        matches = ours + [each.id for each in theirs if each.id.startswith(prefix)]
        if len(matches) == 1 or prefix in matches:
            return prefix if prefix in matches else matches[0]
        if matches:
            some = ", ".join(each[:12] for each in matches[:5])
            raise UserError(
                "ambiguous_review",
                f"`{prefix}` matches several reviews: {some}. Type more of the id.",
            )
        raise UserError(
            "unknown_review", f"No review's id starts with `{prefix}`. See `reviewtui list`."
        )

    def load(self, review_id: str) -> Review:
        if self.forge and not self.ledger.has(review_id):
            return self.forge.review(review_id)
        return self.ledger.load(review_id)

    def revive(self) -> list[str]:
        """Start a worker wherever there is work and none is running, as after a kill."""
        rows = self.ledger.query(
            "SELECT id FROM reviews WHERE busy"
            " UNION SELECT review FROM mail WHERE state = 'answered'"
            " UNION SELECT ? FROM requests WHERE NOT done",
            INTAKE,
        )
        return [row["id"] for row in rows if start_worker(self.home, row["id"])]
