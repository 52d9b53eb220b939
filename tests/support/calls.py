"""What the ledger's order of events says about the calls to agents."""

from itertools import accumulate


def most_at_once(project):
    kinds = project.ledger_rows("SELECT type FROM events ORDER BY seq")
    return max(accumulate({"CallStarted": 1, "CallEnded": -1}.get(kind, 0) for (kind,) in kinds))
