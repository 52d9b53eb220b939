"""Telling a usage limit from what an agent said, and when it ends."""

import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from reviewtui.core.review.events import Failure

# The services' own phrases. An agent that only talks of code about limits must not match.
_LIMIT = re.compile(
    r"(?:status|error|http|code)\W{0,3}429\b|\b429 too many|usage.limit|hit your .{0,20}limit"
    r"|rate.limit.(?:reached|exceeded|error)|rate.limited|(?:hour|weekly|session) limit reached"
    r"|quota exceeded|exceeded your .{0,20}quota|insufficient_quota|credit balance"
    r"|request rejected \(429\)|turn failed: (?:rate_limit|billing_error)",
    re.IGNORECASE,
)
_AT = re.compile(
    r"(?:try again at|resets?(?: at| on)?) (?P<time>[\w ,:]{0,30}?\d(?: ?[ap]m|:\d\d(?! ?[ap]m)))\b"
    r"(?: \((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)
_IN = re.compile(r"(?:try again|resets?) in ((?:[\d.]+ ?[dhms][a-z]*[ ,]*)+)", re.IGNORECASE)
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def failure(agent: str, said: str, now: datetime) -> Failure | None:
    if not _LIMIT.search(said):
        return None
    resets = _resets(said, now)
    when = (
        f"It resets at {resets.astimezone(now.tzinfo):%H:%M on %b %d}. Retry then"
        if resets
        else "Retry when it resets"
    )
    remedy = f"{when}, or name another agent with `reviewtui retry --reviewer` or `--author`."
    message = f"{agent} hit a rate or usage limit. {remedy} It said: {said}"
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
