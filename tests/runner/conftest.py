import importlib.util
import json
import sys

import pytest

from reviewtui.core.runner import bubblewrap
from tests.support.tmux import require


def at_level(project, level):
    if level == "full":
        if sys.platform != "linux":
            pytest.skip("only Linux has the full level")
        require(not bubblewrap.obstacle(), bubblewrap.obstacle())
    else:
        require(importlib.util.find_spec("nono_py"), "nono-py is not installed")
        (project.bin / "bwrap").unlink(missing_ok=True)
        project.tool("bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    project.level = level
    return project


@pytest.fixture(params=["full", "partial"])
def confined(project, request):
    return at_level(project, request.param)


@pytest.fixture
def full(project):
    return at_level(project, "full")


def check(project, command, settings=""):
    """The JSON of `reviewtui check`."""
    project.configure(f"check = {json.dumps(command)}\n{settings}")
    return project.run("check").json


def passes(project, command, settings=""):
    done = check(project, command, settings)
    assert done["result"] == "passed", done
    return done["output"]


def python(code):
    return [sys.executable, "-c", code]
