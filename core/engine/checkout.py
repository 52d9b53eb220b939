"""A checkout with its ledger: what every command and the dashboard start from.

`list` and `show` must start quickly, so whatever they can do without is imported on first use.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from reviewtui.core.disk import git_folders
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.review import Review
from reviewtui.core.store import workers
from reviewtui.core.store.ledger import Ledger
from reviewtui.core.store.locks import start_worker
from reviewtui.core.store.paths import find_checkout, is_checkout, locate_checkout, main_checkout

if TYPE_CHECKING:
    import threading

    from reviewtui.core.config.load import Config
    from reviewtui.core.repo.git import Git
    from reviewtui.core.repo.snapshots import Tree
    from reviewtui.core.review.model.terms import HeldTerms, Versions
    from reviewtui.core.runner.runner import Runner


class Checkout:
    def __init__(self, root: str, home: str, ledger: Ledger | None = None) -> None:
        self.root, self.home = root, home
        if ledger:
            self.ledger = self._watching(ledger)

    @classmethod
    def open(cls, start: str) -> Checkout:
        if (found := find_checkout(start)) is None:
            raise UserError(
                "not_a_repository",
                f"{start} is not in a git repository. Change to one, or try `reviewtui demo`.",
            )
        return cls(*found)

    def of(self, review: Review) -> Checkout:
        """The review's own checkout, which may be another worktree."""
        settings = review.settings
        if settings.checkout_id == self.id:
            return self  # wherever it has been moved or copied since
        root = locate_checkout(self.home, settings.checkout_id, settings.checkout)
        return self if root == self.root else Checkout(root, self.home, self.ledger)

    @property
    def main_checkout(self) -> str:
        return main_checkout(self.home)

    @property
    def is_gone(self) -> bool:
        return not is_checkout(self.root, self.home)

    @cached_property
    def id(self) -> str:
        """Its own folder in git, from the common one. The ledger, locks and journal go by this."""
        own = git_folders(self.root)[0]
        return os.path.relpath(own, os.path.dirname(self.home)) if os.path.exists(own) else "gone"

    def tree(self, exclude: Sequence[str]) -> Tree:
        from reviewtui.core.repo.snapshots import Tree
        from reviewtui.core.review.file_kinds import privacy

        return Tree(self.git, self.ledger, privacy(exclude))

    def tree_of(self, review: Review) -> Tree:
        """What was excluded at the review's start stays so, and more can be added."""
        config = self.config(review.settings.ignore_repo_config)
        return self.tree([*review.settings.exclude, *config.exclude])

    def runner(self, config: Config, tree: Tree, cancel: threading.Event) -> Runner:
        from reviewtui.core.runner.reach import Sandbox
        from reviewtui.core.runner.runner import Runner

        sandbox = Sandbox(**config.sandbox)
        return Runner(tree, os.path.dirname(self.home), sandbox, config.check_timeout, cancel)

    @cached_property
    def ledger(self) -> Ledger:
        return self._watching(Ledger(self.home))

    def _watching(self, ledger: Ledger) -> Ledger:
        """A linked worktree often takes its secrets from the main checkout."""
        ledger.checkouts.update(filter(None, (self.root, self.main_checkout)))
        return ledger

    @cached_property
    def git(self) -> Git:
        from reviewtui.core.repo.git import Git

        return Git(self.root)

    def config(self, ignore_repo_config: bool = False, held: HeldTerms | None = None) -> Config:
        from reviewtui.core.config.load import load, without_programs
        from reviewtui.core.review.model.terms import is_own_setting

        paths = tuple(filter(is_own_setting, held.paths if held and not ignore_repo_config else ()))
        versions = self.versions(held._replace(paths=paths)) if held and paths else {}
        config = load(self.root, self.home, ignore_repo_config, versions)
        return without_programs(config, held.paths) if held else config

    def config_of(self, review: Review) -> Config:
        """The settings in force for a review's current round."""
        held = review.round.opened.held if review.rounds and os.path.isdir(self.root) else None
        return self.config(review.settings.ignore_repo_config, held)

    def versions(self, held: HeldTerms) -> dict[str, Versions]:
        from reviewtui.core.repo.versions import in_commit
        from reviewtui.core.review.model.terms import Versions

        sides = (in_commit(self.git, commit, held.paths) for commit in (held.base, held.head))
        return dict(zip(held.paths, map(Versions, *sides), strict=True))

    def revive(self) -> list[str]:
        """Start a worker wherever there is work and none is running, as after a kill."""
        return [name for name in workers.wanted(self.ledger) if start_worker(self.home, name)]
