import os
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from tests.support import shared_scanner
from tests.support.clock import StillClock
from tests.support.project import Project
from tests.support.tmux import Tmux
from tests.support.warm_start import WarmStart

settings.register_profile("untimed", deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("untimed")


@pytest.fixture(scope="session", autouse=True)
def shared_start_up():
    with shared_scanner.serving() as folder, WarmStart(folder).serving() as Project.warm:
        Project.more_env = {"PYTHONPATH": folder}
        yield


@pytest.fixture(autouse=True)
def own_environment():
    """Fixtures that each put the environment back may do so in the wrong order."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    made.close()
    assert "Traceback" not in made.worker_log(), made.worker_log()


@pytest.fixture
def inside(project, monkeypatch):
    """The project, for tests that call the engine or run the dashboard in this process."""
    monkeypatch.chdir(project.root)
    with project.environment():
        yield project


@pytest.fixture
def clock(project):
    return StillClock(project)


@pytest.fixture
def tmux(project):
    server = Tmux(project)
    yield server
    server.close()
