import json
import re
import sys
from pathlib import Path

import pytest

from reviewtui.core.panes import notify

HERE = Path(__file__).parent
_parts = re.split(r"(?m)^=== (.+)\n", (HERE / "data/screens.txt").read_text())
SCREENS = dict(zip(_parts[1::2], _parts[2::2], strict=True))  # captured from the real clients


class Cmux:
    def __init__(self, project):
        self.project = project
        project.tool("cmux", f'exec {sys.executable} -IS {HERE}/cmux.py {project.base} "$@"')
        project.env["CMUX_WORKSPACE_ID"] = "workspace:1"
        self.set()

    def set(self, unknown=(), **surfaces):
        state = {"directory": str(self.project.root), "surfaces": surfaces, "unknown": unknown}
        (self.project.base / "cmux.json").write_text(json.dumps(state))

    def calls(self, *commands):
        log = self.project.base / "cmux.log"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [call for call in map(json.loads, lines) if call[0] in commands]


@pytest.fixture
def cmux(project, clock, monkeypatch):
    """It may take any time to answer, in a worker or in this process."""
    monkeypatch.setattr(notify, "TIMEOUT", 60)
    return Cmux(project)
