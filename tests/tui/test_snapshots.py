import shutil

import pytest

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.store import repositories
from reviewtui.tui.app import ReviewApp
from tests.support.project import Project
from tests.tui.driving import Driver, stage
from tests.tui.scenes import SCREENS, Scenes

NARROW, WIDE = (40, 32), (140, 30)
CASES = [(name, size) for name in SCREENS for size in (NARROW, WIDE)]
CASES += [("triage", size) for size in ((60, 30), (80, 30), (100, 30), (40, 14), (80, 14))]


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    made = Scenes(Project(tmp_path_factory.mktemp("scenes")))
    yield made
    made.close()


@pytest.mark.xdist_group("scenes")  # one worker builds them, not each
@pytest.mark.parametrize(("name", "size"), CASES, ids=[f"{n}-{w}x{h}" for n, (w, h) in CASES])
def test_screen(scenes, snap_compare, name, size):
    review, keys = SCREENS[name]
    with scenes.project.environment():
        app = scenes.app(review)
        assert snap_compare(app, terminal_size=size, run_before=lambda pilot: stage(pilot, keys))


@pytest.mark.xdist_group("scenes")
def test_all_repositories(scenes, snap_compare):
    gone = scenes.project.base / "請求/.git/reviewtui"
    gone.mkdir(parents=True)
    with scenes.project.environment():
        repositories.note(str(gone), str(gone.parents[1]))
        shutil.rmtree(gone.parents[1])
        app = scenes.app("triage")
        assert snap_compare(app, terminal_size=NARROW, run_before=lambda pilot: stage(pilot, "0"))


@pytest.mark.parametrize("size", [NARROW, WIDE], ids=["narrow", "wide"])
def test_welcome(inside, snap_compare, size):
    app = ReviewApp(Checkout.open(str(inside.root)))
    assert snap_compare(app, terminal_size=size, run_before=lambda pilot: Driver(pilot).settle())
