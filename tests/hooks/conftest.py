import contextlib
import io
import os
import subprocess
import sys
from unittest import mock

import pytest

from reviewtui.tui.cli.main import main
from tests.hooks.sessions import Session
from tests.support.project import Result


@pytest.fixture
def quick(project, monkeypatch):
    """Run commands in this process, to save a start for each. Hooks and workers stay real."""

    def text(*arguments, cwd=None, env=None):
        out, err, argv = io.StringIO(), io.StringIO(), ["reviewtui", *map(str, arguments)]
        with (
            mock.patch.dict(os.environ, project.env | (env or {}), clear=True),
            mock.patch.multiple(sys, argv=argv, stdout=out, stderr=err),
            contextlib.chdir(cwd or project.root),
            pytest.raises(SystemExit) as ended,
        ):
            main()
        code = ended.value.code
        return Result(subprocess.CompletedProcess(argv, code, out.getvalue(), err.getvalue()))

    monkeypatch.setattr(project, "text", text)


def wake_up(project):
    return f'[ "$1" = queue ] && : > "{project.base}/woke$2"'


@pytest.fixture
def open_session(project, quick):
    opened = []
    project.tool("codex", wake_up(project))

    def start(client, kind=Session, **options):
        opened.append(kind(project, client, **options))
        return opened[-1]

    yield start
    for each in opened:
        each.close()


@pytest.fixture
def late(project, open_session, clock):
    """A call to Codex with `--timeout 1` runs out as soon as its wake-up has been sent."""
    project.tool("codex", f"{wake_up(project)} && {clock.advancing}")


@pytest.fixture
def codex(open_session):
    return open_session("codex")


@pytest.fixture
def claude(open_session):
    return open_session("claude")


@pytest.fixture(params=["codex", "claude"])
def session(request, open_session):
    return open_session(request.param)
