import os

import pytest

from tests.support.project import Project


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
