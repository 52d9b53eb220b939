"""The real `gh`, which is looked for only where `.ci/run` installs it or GH_BIN says."""

import os
from pathlib import Path

import pytest

from tests.github.server import GitHub
from tests.support.tmux import require

GH = Path(os.environ.get("GH_BIN") or Path(__file__).parents[2] / ".tools/gh/bin/gh")
LINES = "".join(f"a{n} = {n}\n" for n in range(1, 21))


def opened(project):
    project.git("switch", "-qc", "topic")
    project.commit({"a.py": LINES})
    return GitHub(project, str(GH.resolve()))


@pytest.fixture
def hub(project):
    require(GH.exists(), "gh is not installed: set GH_BIN to an install of your own")
    made = opened(project)
    yield made
    made.close()
