"""Running the project's check by itself, as a fix would get it."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from reviewtui.core.config.load import Config
from reviewtui.core.engine import outgoing
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.masking import scanner
from reviewtui.core.repo import pool
from reviewtui.core.repo.blobs import InMemory, Unkept
from reviewtui.core.repo.snapshots import Tree
from reviewtui.core.review.checks.check_runs import Run
from reviewtui.core.review.file_kinds import privacy
from reviewtui.core.runner import bubblewrap, levels
from reviewtui.core.runner.levels import Level
from reviewtui.core.runner.reach import Sandbox
from reviewtui.core.runner.runner import last_line


class Confinement(NamedTuple):
    level: Level
    why_not_full: str
    way_to_full: str


def confinement(config: Config) -> Confinement:
    """Found by starting the sandbox. Raises UserError if none starts."""
    sandbox = Sandbox(**config.sandbox)
    level = levels.level(sandbox)
    if level == "partial":
        levels.require_partial(sandbox)
    cause = bubblewrap.obstacle(sandbox.network) if sandbox.enabled else "[sandbox] turns it off"
    return Confinement(level, cause, levels.way_to_full(sandbox))


def check(checkout: Checkout, on_line: Callable[[str], None] = lambda _: None) -> Run:
    """`on_line` is given the last line of the output, many times a second."""
    config = checkout.config()
    config.require_trust("check", "sandbox")
    if not config.check:
        raise UserError("no_check", "No `check` is set. `reviewtui init` proposes one.")
    pool.clear_orphans()
    tree = Tree(checkout.git, InMemory(Unkept()), privacy(config.exclude))
    status = tree.git.status(ignored=True)
    runner = checkout.runner(config, tree, threading.Event())
    snapshot = tree.snapshot(status.dirty, status)
    scanner.load_early()
    outgoing.study_for_a_run(checkout)
    masker = checkout.ledger.masker
    done, _ = runner.run(
        config.check, snapshot, on_output=lambda said: on_line(masker.text(last_line(said)))
    )
    return masker.record(done)
