"""What became of each reviewer's findings, over the whole ledger."""

from collections import Counter
from typing import Any

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.rules.spending import spending


def by_reviewer(checkout: Checkout) -> list[dict[str, Any]]:
    """For each reviewer: what became of its findings, and what its calls took."""
    rows: dict[str, Counter[str]] = {}
    costs: dict[str, float] = {}
    for review in map(checkout.ledger.load, checkout.ledger.ids()):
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
        for finding in (
            each for each in review.shown_findings if not (each.remembered or each.put_off)
        ):
            agents = set(finding.raisers)
            alone = {name for each in review.group_of(finding) for name in each.raisers}
            rivals = len(review.reviewers) > 1
            for agent in agents:
                row = rows.setdefault(agent, Counter())
                row.update(["findings", "open" if finding.remains else finding.state])
                row.update([finding.reproduction.result] if finding.reproduction else [])
                row["only"] += rivals and alone == {agent}
    columns = (
        "reviews",
        "rounds",
        "findings",
        "fixed",
        "skipped",
        "refuted",
        "open",
        "only",
        "reproduced",
        "passes",
    )
    return [
        {
            "reviewer": agent,
            **{c: row[c] for c in columns},
            "tokens": row["tokens"] or None,
            "cost": costs.get(agent),
        }
        for agent, row in sorted(rows.items())
    ]
