"""Each kind of episode is played briefly. `python -m tests.soak` plays them at length."""

import contextlib
from pathlib import Path

import pytest

from reviewtui.core.repo import pool
from tests.github.conftest import GH
from tests.soak.episode import play
from tests.soak.fixes import Fixes
from tests.soak.pool import KINDS
from tests.soak.publishing import Publishing
from tests.support.tmux import require


@pytest.mark.parametrize("kind", KINDS)
def test_the_promises_hold_after_a_kill(tmp_path, kind):
    require(kind is not Publishing or GH.exists(), "gh is not installed")
    assert play(kind, tmp_path, seed=0, wanted=1).total() > 0


def test_any_command_removes_a_temporary_folder_that_a_kill_has_left(inside):
    with pool.temporary_folder() as in_use:
        (left := Path(in_use).with_name("once-2")).mkdir()
        assert inside.run("list").code == 0
        assert Path(in_use).exists() and not left.exists()


def test_a_kill_among_the_files_of_a_patch_and_of_its_undo(tmp_path):
    with contextlib.closing(Fixes(tmp_path, 0)) as episode:
        episode.project.run("review")
        for action, file, state in (("fix", 3, "fixed"), ("undo", 4, "open")):
            episode.kill_while_writing(action, 1, file)
            episode.edit_as_the_user()
            assert episode.recover()[0] == state
