import os

import pytest

from tests.support.project import Project
from tests.support.tmux import Tmux


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path)
    yield made
    made.close()
    assert "Traceback" not in made.worker_log(), made.worker_log()


@pytest.fixture
def inside(project, monkeypatch):
    """The project, for tests that call the engine or run the dashboard in this process."""
    for name in [name for name in os.environ if not name.startswith("PYTEST")]:
        monkeypatch.delenv(name)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(project.root)
    return project


@pytest.fixture
def tmux(project):
    server = Tmux(project)
    yield server
    server.close()
