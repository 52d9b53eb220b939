"""What lies around an agent's copy: the toolchains that it may read, and what it may not."""

import os

from reviewtui.core.agents.base import Surroundings
from reviewtui.core.engine.job import Job
from reviewtui.core.repo import pool


def of(job: Job) -> Surroundings:
    def toolchains() -> list[str]:
        return [each for each in os.get_exec_path() if os.path.isabs(each) and os.path.isdir(each)]

    return Surroundings(toolchains, (pool.cache_folder(),))
