"""Time-outs that run out when a test says so, however slow the machine is."""

from pathlib import Path


class StillClock:
    """In the workers that start from now on, no program and no live call times out by itself."""

    def __init__(self, project):
        self._project, file = project, project.base / "clock"
        file.write_text(".")
        project.env["STILL_CLOCK"] = str(file)
        project.env["PYTHONPATH"] += f":{Path(__file__).with_name('still_clock')}"
        # For a shell. Two seconds end a call with `--timeout 1`, and nothing else.
        self.advancing = f"printf .. >> {file}"

    def advance(self):
        self._project.shell(self.advancing)
