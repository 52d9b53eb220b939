"""What became of each reviewer's findings, over the whole ledger."""

from collections import Counter
from typing import Any

from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.review.events import PERSON
from reviewtui.core.review.settings import IMPORTED
from reviewtui.core.review.spending import spending


def by_reviewer(workspace: Workspace) -> list[dict[str, Any]]:
    """For each reviewer: what became of its findings, and what its calls took."""
    rows: dict[str, Counter[str]] = {}
    costs: dict[str, float] = {}
    for review in map(workspace.ledger.load, workspace.ledger.ids()):
        asked = [c for c in review.calls if c.request.task in ("review", "rule", "ask")]
        for agent in {each.agent.label for each in asked}:
            mine = [each for each in asked if each.agent.label == agent]
            spent = spending(mine)
            row = rows.setdefault(agent, Counter())
            row.update(
                reviews=1, rounds=len({each.round for each in mine}), tokens=spent.tokens or 0
            )
            if spent.cost is not None:
                costs[agent] = costs.get(agent, 0) + spent.cost
        for finding in (each for each in review.shown_findings if not each.remembered):
            agents = {
                r if r in (IMPORTED, PERSON) else review.agent_of(r).label for r in finding.roles
            }
            for agent in agents:
                rows.setdefault(agent, Counter()).update(
                    ["findings", "open" if finding.remains else finding.state]
                )
    columns = ("reviews", "rounds", "findings", "fixed", "skipped", "refuted", "open")
    return [
        {
            "reviewer": agent,
            **{c: row[c] for c in columns},
            "tokens": row["tokens"] or None,
            "cost": costs.get(agent),
        }
        for agent, row in sorted(rows.items())
    ]
