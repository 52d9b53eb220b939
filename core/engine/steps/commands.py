"""Running one of the project's own commands, such as its check."""

from collections.abc import Mapping

from reviewtui.core import process
from reviewtui.core.engine.job import Job
from reviewtui.core.protocol.decoding import plain
from reviewtui.core.protocol.text import duration
from reviewtui.core.review.check_runs import Run

KEPT_OUTPUT = 1 << 20


def execute(job: Job, command: str | list[str], root: str, extra: Mapping[str, str]) -> Run:
    timeout = job.config.check_timeout
    argv = ["/bin/sh", "-c", command] if isinstance(command, str) else command
    name = command if isinstance(command, str) else " ".join(command)
    # Python would reuse a cached module if a fix kept its size and came within the second.
    env = {**process.clean_environment(), "PYTHONDONTWRITEBYTECODE": "1", "PWD": root, **extra}
    done = process.run(argv, root, timeout, env=env, cancel=job.cancel)
    output = plain(done.output[-KEPT_OUTPUT:]).replace(root, ".")
    if done.timed_out or done.overflowed:
        return Run(None, f"`{name}` did not finish in {duration(timeout)}", output)
    if done.code in (126, 127):
        return Run(None, f"`{name}` could not run", output)
    return Run(done.code, f"`{name}` exited {done.code}", output)
