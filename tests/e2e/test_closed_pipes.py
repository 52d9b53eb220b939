"""A reader that has gone is no fault of the command's."""

import os
import subprocess

import pytest

from tests.support.project import BIN, TOOL_PATHS


def run(project, arguments, closed):
    reading, writing = os.pipe()
    os.close(reading)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | {closed: writing}
    with open(writing):
        argv = [BIN / "reviewtui", *arguments.split()]
        return subprocess.run(argv, cwd=project.root, env=project.env, text=True, **streams)


@pytest.mark.parametrize("arguments", ["list", "list --json", "show --json", "list --help", "-V"])
def test_a_closed_stdout_ends_the_command_quietly(project, arguments):
    done = run(project, arguments, "stdout")
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize(("arguments", "code"), [("show", 2), ("list --odd", 2), ("review", 0)])
def test_a_closed_stderr_changes_no_outcome(project, arguments, code):
    assert run(project, arguments, "stderr").returncode == code


def test_a_stream_may_be_closed_altogether(project):
    argv = [TOOL_PATHS["sh"], "-c", "reviewtui list >&-"]
    done = subprocess.run(argv, cwd=project.root, env=project.env, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
