"""Telling a usage limit, and when it ends, from what an agent said."""

from datetime import UTC, datetime

import pytest

from reviewtui.core.agents import limit_notice, limits
from reviewtui.core.agents.base import AgentSpec, diagnose
from reviewtui.core.agents.registry import CLIENTS
from reviewtui.core.formats.partial import read_partial

NOW = datetime(2026, 12, 30, 22, 0, tzinfo=UTC)


@pytest.mark.parametrize(
    ("said", "resets"),
    [
        ("You've hit your usage limit. Try again in 1 day 2 hours.", "2027-01-01 00:00"),
        ("You've hit your usage limit. Try again at 11:45 PM.", "2026-12-30 23:45"),
        ("You've hit your limit · resets 3am (UTC)", "2026-12-31 03:00"),
        ("You've hit your limit · resets 9am (Asia/Tokyo)", "2026-12-31 00:00"),
        ("Weekly limit reached, resets Jan 2, 5pm", "2027-01-02 17:00"),
    ],
)
def test_the_reset_time_is_read(said, resets):
    at = datetime.fromtimestamp(limits.failure("bot", said, NOW).resets, UTC)
    assert f"{at:%Y-%m-%d %H:%M}" == resets


def test_a_limit_needs_the_services_own_words_and_may_give_no_time():
    assert limits.failure("bot", "I could not parse rate_limit on line 429.", NOW) is None
    assert limits.failure("bot", "429 Too Many Requests", NOW).resets == 0


LIMIT, CREDITS = ("limit", "when it resets"), ("limit", "Add credits")
EXPIRED = ("not_logged_in", "has expired")


@pytest.mark.parametrize(
    ("client", "said", "expected"),
    [
        ("codex", "You've hit your usage limit. Visit the page to purchase more credits", LIMIT),
        ("codex", "exceeded retry limit, last status: 429 Too Many Requests", LIMIT),
        ("codex", "Your workspace is out of credits. Add credits to continue.", CREDITS),
        ("codex", "You hit your spend cap set by the owner of your workspace.", CREDITS),
        ("codex", "Quota exceeded. Check your plan and billing details.", CREDITS),
        ("codex", "Your access token could not be refreshed. Please log out.", EXPIRED),
        ("codex", "401 Unauthorized: Provided authentication token is expired.", EXPIRED),
        ("codex", "unexpected status 401 Unauthorized", ("not_logged_in", "`codex login`")),
        ("claude", "You've hit your session limit", LIMIT),
        ("claude", "You've reached your Opus limit for this week.", LIMIT),
        ("claude", "API Error: 429 Quota exceeded for requests per minute", LIMIT),
        ("claude", "You're out of usage credits. /model to switch models.", CREDITS),
        ("claude", "You're out of extra usage", CREDITS),
        ("claude", "Your org is out of usage", CREDITS),
        ("claude", "Credit balance is too low", CREDITS),
        ("claude", "You've hit your monthly spend limit.", CREDITS),
        ("claude", "Your seat type doesn't include usage credits", CREDITS),
        ("claude", "Login expired · Please run /login", EXPIRED),
        ("claude", "Failed to authenticate: OAuth token revoked. Log in again.", EXPIRED),
        ("claude", "Not logged in · Please run /login", ("not_logged_in", "is not logged in")),
        ("claude", "AWS credentials expired or invalid", ("not_logged_in", "cloud's own tool")),
    ],
)
def test_a_limit_spent_credits_and_an_expired_login_each_have_their_remedy(client, said, expected):
    failure = diagnose(AgentSpec(client, CLIENTS[client]), said)
    assert failure.kind == expected[0] and expected[1] in failure.message.partition("It said")[0]


@pytest.mark.parametrize(
    ("reply", "is_limit"),
    [
        ("You’ve hit your usage limit. Try again at 11:03 AM.", True),
        ("1. [major] `a.py:1` Wrong\n\nClaude AI usage limit reached|1767000000", True),
        ('{"verdict": "approved", "findings": []}\nAPI Error: 429 rate_limit_error', True),
        ("■ 5-hour limit reached ∙ resets 3am\n/upgrade to go on", True),
        ('{"is_error": true, "result": "You\'re out of extra usage"}', True),
        ('{"error": {"message": "Rate limit reached for requests"}}', True),
        ("1. [major] `a.py:1` Rate limit exceeded is not handled", False),
        ("Error handling for a rate limit exceeded is in place now.", False),
        ("It prints:\n```\nYou've hit your usage limit.\n```", False),
        ("Error: 429 Too Many Requests\nREVIEW_RESULT: approved", False),
    ],
)
def test_only_a_closing_notice_makes_an_answer_a_limit(reply, is_limit):
    assert bool(limit_notice.failure("bot", reply)) == is_limit


def test_findings_in_prose_and_in_json_outlast_a_limit():
    prose = "I have read it.\n\n1. [major] `a.py:3` The total skips a price\n   It slices.\n"
    record = '{"severity": "minor", "file": "b.py", "line": 1, "title": "A typo"}\n'
    assert sorted(each.file for each in read_partial(record + prose)) == ["a.py", "b.py"]
    assert read_partial("I will read the diff first.") == ()
