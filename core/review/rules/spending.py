"""What a review has used, and whether a budget is spent."""

from collections.abc import Iterable
from typing import NamedTuple

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.message import say
from reviewtui.core.review.model.review import Call, Review

CHARACTERS_PER_TOKEN = 4
CACHED_PRICE = 0.1  # of a fresh token's


class Spending(NamedTuple):
    calls: int
    seconds: float  # while at least one agent worked; a person's time does not count
    tokens: int | None  # fresh input and output; what is read again from a cache is left out
    cost: float | None  # as reported
    partial: bool  # some call reported less than everything


def spending(calls: Iterable[Call]) -> Spending:
    ended = [call for call in calls if call.ended is not None]
    seconds = covered = 0.0
    for call in sorted(ended, key=lambda call: call.started):
        end = max(call.ended or 0.0, covered)
        seconds += max(end - max(call.started, covered), 0.0)
        covered = end
    usages = [_usage(call) for call in ended if not call.agent.is_tool]
    tokens = [count for usage in usages if (count := _tokens(usage)) is not None]
    costs = [usage.cost for usage in usages if usage.cost is not None]
    return Spending(
        len(ended),
        seconds,
        sum(tokens) if tokens else None,
        sum(costs) if costs else None,
        any(usage.partial or usage.cost is None for usage in usages),
    )


def estimated_cost(review: Review) -> float:
    """Reported cost, plus tokens at the configured price where a call reported none."""
    total = 0.0
    for call in review.calls:
        if call.result is None or call.agent.is_tool:
            continue
        usage = _usage(call)
        tokens = _tokens(usage) or call.result.characters / CHARACTERS_PER_TOKEN
        tokens += usage.cached_tokens * CACHED_PRICE
        total += tokens * review.settings.token_price / 1e6 if usage.cost is None else usage.cost
    return total


def spent_budget(review: Review) -> ev.Held | None:
    minutes, cost = review.limits.minutes, review.limits.cost
    if minutes is not None and spending(review.calls).seconds >= minutes * 60:
        return ev.Held("minutes", say("minutes", f"{minutes:.3g}"))
    if cost is not None and (spent := estimated_cost(review)) >= cost:
        return ev.Held("cost", say("cost", f"{cost:.4g}", f"{spent:.4g}"))
    return None


def _usage(call: Call) -> ev.Usage:
    return (call.result.usage if call.result else None) or ev.Usage()


def _tokens(usage: ev.Usage) -> int | None:
    if usage.input_tokens is None and usage.output_tokens is None:
        return None
    return (usage.input_tokens or 0) + (usage.output_tokens or 0)


def resets_at(review: Review) -> float:
    """When the last of the usage limits that have been hit ends, or 0 if no agent said."""
    return max((limit.resets for _, limit in review.limited), default=0)
