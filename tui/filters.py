"""Which findings the table lists, and in what order."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from reviewtui.core.review.model.claim import SEVERITIES
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.text.safe import folded

_STATES = ("flagged", "open", "fixing", "disputed", "excluded", "fixed", "skipped", "refuted")
_RESULTS = {"reproduced": -1, "passes": 1}
ORDERS: dict[str, Callable[[Finding], Any]] = {
    "priority": lambda each: (
        not each.remains,
        SEVERITIES.index(each.severity),
        _RESULTS.get(each.test.result, 0) if each.test else 0,
        not each.group,
    ),
    "number": lambda each: each.n,
    "file": lambda each: (each.claim.file or "", each.claim.line or 0),
    "state": lambda each: _STATES.index(each.state),
}
FILTERS: dict[str, Callable[[Finding], bool]] = {
    "all": lambda _: True,
    "remaining": lambda each: each.remains,
    "above minor": lambda each: each.severity != "minor",
    "fixed": lambda each: each.state in ("fixed", "flagged"),
    "refuted": lambda each: each.state == "refuted",
}


Members = Mapping[int, Sequence[Finding]]  # by number: all on that finding's row, the gravest first


def on_rows(findings: Sequence[Finding]) -> Members:
    """Findings about one cause share a row for as long as they are in one state."""
    rows: dict[tuple[int, str], list[Finding]] = {}
    for each in sorted(findings, key=lambda each: SEVERITIES.index(each.severity)):
        rows.setdefault((each.group or each.n, each.state), []).append(each)
    return {each.n: rows[each.group or each.n, each.state] for each in findings}


@lru_cache(maxsize=4096)
def _searched(texts: tuple[str, ...]) -> str:
    return folded(" ".join(texts))


class Listing(NamedTuple):
    order: str = "priority"
    filter: str = "all"
    search: str = ""

    def admits(self, finding: Finding) -> bool:
        if self.search:
            claim = finding.claim
            fields = (claim.title, claim.body, claim.file or "", claim.category, claim.severity)
            text = _searched((*fields, finding.state, *finding.roles))
            if not all(word in text for word in _searched((self.search,)).split()):
                return False
        return FILTERS[self.filter](finding)

    def arrange(self, rows: Members, listed: Iterable[int] = ()) -> list[Finding]:
        """Rows that are `listed` already keep their places, whatever has become of them."""
        kept = {rows[n][0].n: rows[n][0] for n in listed if n in rows}
        shown = (each for n, each in rows.items() if n == each[0].n and n not in kept)
        new = (members[0] for members in shown if any(map(self.admits, members)))
        return [*kept.values(), *sorted(new, key=ORDERS[self.order])]

    def describe(self) -> str:
        parts = (
            self.search and f"/{self.search}",
            self.filter != "all" and self.filter,
            self.order != "priority" and f"by {self.order}",
        )
        return " · ".join(each for each in parts if each)


def after(current: str, choices: Iterable[str]) -> str:
    names = list(choices)
    return names[(names.index(current) + 1) % len(names)]
