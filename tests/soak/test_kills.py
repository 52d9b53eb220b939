import pytest

from tests.soak.episode import Episode, play
from tests.soak.second_tries import SecondTries


@pytest.mark.parametrize("seed", range(2))
def test_a_review_survives_a_kill_in_every_step(tmp_path, seed):
    assert play(tmp_path, seed, gated=True).total() > 0


def test_a_kill_before_each_file_of_a_patch_and_of_its_undo(tmp_path):
    episode = Episode(tmp_path, 0)
    episode.project.run("review")
    for count in range(1, 6):
        for action, state in (("fix", "fixed"), ("undo", "open")):
            episode.kill_while_writing(action, 1, count)
            episode.edit_as_the_user()
            assert episode.recover()[0] == state


def test_previews_repairs_proofs_and_groups_survive_kills(tmp_path):
    assert play(tmp_path, 1, SecondTries, gated=True).total() > 0
