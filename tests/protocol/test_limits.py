"""Telling a usage limit, and when it ends, from what an agent said."""

from datetime import UTC, datetime

import pytest

from reviewtui.core.agents import limits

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
