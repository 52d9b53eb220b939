"""Runs every benchmark, or those named: python -m tests.bench [NAME...]. Exits 1 on a miss."""

import os
import platform
import sys

from tests.bench import (
    changes,
    checks,
    dashboard,
    decisions,
    hook,
    ledger,
    masking,
    parallel,
    repository,
    scale,
)
from tests.bench.figures import Figure

# `masking` comes first, since it times the scanner's loading.
ORDER = (masking, hook, ledger, repository, parallel, scale, dashboard, decisions, changes, checks)
ALL = {each.__name__.rpartition(".")[2]: each for each in ORDER}


def main(*names):
    if unknown := set(names) - set(ALL):
        sys.exit(f"No benchmark {', '.join(unknown)}. There are: {', '.join(ALL)}.")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"Python {platform.python_version()}, {machine}")
    missed = False
    for name in names or ALL:
        print(f"\n{name}")
        for what, value, unit, target in (Figure(*row) for row in ALL[name].measure()):
            verdict = (
                "" if target is None else f"{'met' if value <= target else 'MISSED'}: {target}"
            )
            print(f"  {what:<52}{value:>8.2f} {unit:<14}{verdict}", flush=True)
            missed |= "MISSED" in verdict
    sys.exit(int(missed))


main(*sys.argv[1:])
