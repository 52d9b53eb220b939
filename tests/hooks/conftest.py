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


@pytest.fixture
def open_session(project, quick):
    opened = []
    project.tool("codex", f'[ "$1" = queue ] && : > "{project.base}/woke$2"')

    def start(client, kind=Session, **options):
        opened.append(kind(project, client, **options))
        return opened[-1]

    yield start
    for each in opened:
        each.close()


@pytest.fixture
def codex(open_session):
    return open_session("codex")


@pytest.fixture
def claude(open_session):
    return open_session("claude")


@pytest.fixture(params=["codex", "claude"])
def session(request, open_session):
    return open_session(request.param)
