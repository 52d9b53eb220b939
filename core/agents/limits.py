"""Telling a usage limit or spent credits from what an agent said, and when a limit ends."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from reviewtui.core.review.model.events import Failure

# The services' own phrases. An agent that only talks of code about limits must not match.
_LIMIT = re.compile(
    r"(?:status|error|http|code)\W{0,3}429\b|\b429 too many|usage.limit|hit your .{0,20}limit"
    r"|rate.limit.(?:reached|exceeded|error)|rate.limited|(?:hour|weekly|session) limit reached"
    r"|quota exceeded|exceeded your .{0,20}quota"
    r"|request rejected \(429\)|turn failed: rate_limit|reached your .{0,20}limit",
    re.IGNORECASE,
)
# Waiting does not mend these. A limit's message may offer credits too, in other words.
_CREDITS = re.compile(
    r"out of (?:usage credits|credits|extra usage)|org is out of usage|credit balance"
    r"|(?:hit|reached) your .{0,30}spend(?:ing)? (?:cap|limit)|spend (?:cap|limit) reached"
    r"|(?:requires|needs|doesn.t include) (?:usage credits|extra usage)"
    r"|usage (?:allocation has been disabled|limit is set to \$0)|with your chatgpt plan, upgrade"
    r"|quota exceeded\. check your plan|exceeded your current quota|insufficient_quota"
    r"|turn failed: billing_error",
    re.IGNORECASE,
)
_AT = re.compile(
    r"(?:try again at|resets?(?: at| on)?) (?P<time>[\w ,:]{0,30}?\d(?: ?[ap]m|:\d\d(?! ?[ap]m)))\b"
    r"(?: \((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)
_IN = re.compile(r"(?:try again|resets?) in ((?:[\d.]+ ?[dhms][a-z]*[ ,]*)+)", re.IGNORECASE)
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def is_limit(said: str) -> bool:
    return bool(_CREDITS.search(said) or _LIMIT.search(said))


def failure(agent: str, said: str, now: datetime) -> Failure | None:
    """Both stop further calls to the agent and offer a hand-over, so they are of one kind."""
    spent = _CREDITS.search(said)
    if not (spent or _LIMIT.search(said)):
        return None
    resets = _resets(said, now)
    when = f"It resets at {resets.astimezone(now.tzinfo):%H:%M on %b %d}. " if resets else ""
    if spent:
        cause = "has spent its credits, or reached its spending limit"
        remedy = "Add credits or raise that limit in its account, then retry"
    else:
        cause = "hit a rate or usage limit"
        remedy = "Retry then" if resets else "Retry when it resets"
    other = "or name another agent with `reviewtui retry --reviewer` or `--author`"
    message = f"{agent} {cause}. {when}{remedy}, {other}. It said: {said}"
    return Failure("limit", message, resets.timestamp() if resets else 0)


def _resets(said: str, now: datetime) -> datetime | None:
    from dateutil import parser

    try:
        if found := _IN.search(said):
            parts = re.findall(r"([\d.]+) ?(ms|[dhms])", found[1].lower())
            return now + timedelta(seconds=sum(float(n) * _SECONDS.get(u, 0) for n, u in parts))
        if not (found := _AT.search(said)):
            return None
        there = now.astimezone(ZoneInfo(found["zone"])) if found["zone"] else now
        at = parser.parse(found["time"], default=there.replace(minute=0, second=0, microsecond=0))
    except (ValueError, OverflowError, ZoneInfoNotFoundError):
        return None
    if now - at > timedelta(days=180):  # a date without its year, in December
        return at.replace(year=at.year + 1)
    return at + timedelta(days=1) if now - at > timedelta(minutes=1) else at
