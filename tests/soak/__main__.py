"""The long soak: python -m tests.soak [KILLS [FIRST_SEED]]. A failed episode's folder is kept.

A seed decides the kind of episode, so `python -m tests.soak 1 SEED` plays that one again.
"""

import sys

from tests.soak.pool import main

sys.exit(main(*map(int, sys.argv[1:])))
