"""A fix's commit message says what was changed."""

import pytest

from reviewtui.core.prompts.schemas import split_subject
from reviewtui.core.views import commit_messages
from tests.review.story import CRASH, LEAK, triage


@pytest.mark.parametrize(
    ("reply", "subject", "rest"),
    [
        ("Done.\nCOMMIT_SUBJECT: Close `sock`\r\n", "Close `sock`", "Done."),
        ("`COMMIT_SUBJECT: Close it`\nDone.", "Close it", "Done."),
        ("I gave no COMMIT_SUBJECT: here.", "", "I gave no COMMIT_SUBJECT: here."),
    ],
)
def test_the_subject_is_taken_only_from_its_own_line(reply, subject, rest):
    assert tuple(map(str.strip, split_subject(reply))) == (subject, rest)


def test_a_fix_has_its_authors_subject_or_else_names_its_files():
    story = triage(LEAK, CRASH).fix(1, title="Close the socket")
    first = "Close the socket\n\nReview finding: The socket is never closed.\n"
    assert commit_messages.of_review(story.review) == first
    review = story.fix(2).review
    assert commit_messages.of_fix(review, story[1].fix) == first
    assert commit_messages.of_review(review).splitlines() == [
        "Fix 2 review findings",
        "",
        "- Close the socket",
        "- Change a.py after review: An empty list crashes mean",
    ]
