"""A small throwaway repository whose uncommitted change has real faults."""

import json
import os
import sys
import tempfile
import tomllib
from pathlib import Path

from reviewtui.core.repo.git import Git
from reviewtui.core.review.model.patch import SETTINGS_FILE

AGENT = "scripted"
_HERE = Path(__file__).parent


def make_demo() -> str:
    """Its settings name the scripted agent, and real commands for its tests."""
    root = os.path.realpath(tempfile.mkdtemp(prefix="reviewtui-demo-"))
    story = tomllib.loads((_HERE / "story.toml").read_text())
    tests = [sys.executable, "-B", "-m", "unittest"]
    settings = (
        f"check = {json.dumps(tests)}\ntest = {json.dumps([*tests, '{files}'])}\n"
        f"advice = true\nreproduce = 5\n\n[agents.{AGENT}]\n"
        f"command = {json.dumps([sys.executable, '-I', str(_HERE / 'agent.py')])}\n"
    )
    git = Git(root, {"GIT_CONFIG_GLOBAL": os.devnull})  # no signing or hooks of the user's
    git.run("init", "-q", "-b", "main")
    _write(root, {SETTINGS_FILE: settings, **story["committed"]})
    git.run("add", ".")
    identity = ("-c", "user.name=demo", "-c", "user.email=demo@example.invalid")
    git.run(*identity, "commit", "-qm", "Add a cart")
    _write(root, story["changed"])
    return root


def _write(root: str, files: dict[str, str]) -> None:
    for name, text in files.items():
        (path := Path(root, name)).parent.mkdir(exist_ok=True)
        path.write_text(text)
