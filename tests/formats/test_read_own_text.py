"""Our numbered layout: no item is lost for what it says or for how it is dressed."""

import pytest

from reviewtui.core.formats.reply import read_import, read_reply
from reviewtui.core.review.model.claim import Claim, Reading

APPROVED = "\n\nREVIEW_RESULT: approved\n"
TITLES = [
    "The token is read before its promise has been resolved",
    "Fixed",
    "OK",
    "LGTM",
    "✅ Resolved",
    "~~It leaks~~ (fixed)",
    "Good work on the cache",
    "No issues found",
    "None",
    "修正済み",
    "問題なし",
]


def brief(reading):
    return [(claim.severity, claim.file, claim.line, claim.title) for claim in reading.claims]


def test_the_layout_in_full():
    text = (
        "I read it all.\n\n1. [major] `my docs/a.py:3-4` It leaks (repeats 2)\n   Always.\n\n"
        "   1. Open it.\n   2. Wait.\n2. [minor] `b.py:1` A typo (new)\n3. [minor] No place\n"
        "   Why.\n\nThat is all.\nRESOLVED: 1, 3\nREVIEW_RESULT: findings"
    )
    steps = "Always.\n\n1. Open it.\n2. Wait."
    claims = (
        Claim("major", "It leaks", steps, "my docs/a.py", 3, 4, "major", repeats=2),
        Claim("minor", "A typo", "", "b.py", 1, label="minor", is_new=True),
        Claim("minor", "No place", "Why.", label="minor"),
    )
    assert read_reply(text) == Reading("findings", "findings", claims, resolved=(1, 3))


@pytest.mark.parametrize("read", [read_reply, read_import])
@pytest.mark.parametrize(
    "frame",
    [
        "1. [critical] `a.py:1` @\n   Status: fixed",
        "All is fixed. LGTM\n\n## Resolved\n\n1. [critical] `a.py:1` @\n\nWell done.",
        "1. **[critical]** `a.py:1` **@**",
        "**1. [critical] `a.py:1` @**",
        "確認しました。\r\n\r\n1) [critical] a.py:1 — @\r\n   解決済み\r\n",
        "- [critical] `a.py:1` @",
        "```\n1. [critical] `a.py:1` @\n```",
    ],
)
def test_an_item_is_kept_whatever_it_says(read, frame):
    for title in TITLES:
        reading = read(frame.replace("@", title) + APPROVED)
        assert brief(reading) == [("critical", "a.py", 1, title)]
        assert reading.outcome == "approved_with_findings"


@pytest.mark.parametrize(
    "frame",
    [
        "1. [major] @",
        "1. [High] `a.py:1` @",
        "1. 【重大】 `a.py:1` @",
        "1. **Critical**: `a.py:1` @",
        "1. 🔴 `a.py:1` @",
        "1. `a.py:1` [major] @",
        "1. `a.py:1` @ (major)",
        "1. ✅ [critical] `a.py:1` @",
        "- [x] [major] `a.py:1` @",
        "[critical] `a.py:1` @",
        "### 1. [critical] `a.py:1` @",
        "> 1. [critical] `a.py:1` @",
        "## Critical\n- `a.py:1` @",
        "1. [minor] `b.py:1` A typo\n   - [critical] `a.py:1` @",
        "1. [minor] `b.py:1` A typo\n   ```\n2. [critical] `a.py:1` @\n   ```",
        "| Severity | Place | Title |\n|-|-|-|\n| critical | `a.py:1` | @ |",
        "Title: @\nSeverity: critical\nFile: a.py:1\nStatus: fixed",
    ],
)
def test_an_approval_never_loses_a_serious_item(frame):
    for title in TITLES:
        reading = read_reply(frame.replace("@", title) + APPROVED)
        serious = [claim for claim in reading.claims if claim.severity in ("critical", "major")]
        assert len(serious) == 1 or reading.outcome == "unreadable", (title, reading)


@pytest.mark.parametrize(
    "frame",
    [
        "1. [minor] `b.py:1` A typo\n2. `a.py:1` @",
        "1. [minor] `b.py:1` A typo\n2. [odd] @",
        "- [minor] `b.py:1` A typo\n- @",
        "1. `a.py:1` @\n2. `a.py:1` @",
        "1. [minor] `a.py:1` @\n1. [minor] `a.py:1` @",
    ],
)
def test_a_malformed_list_keeps_every_item(frame):
    for title in TITLES:
        assert len(read_reply(frame.replace("@", title) + APPROVED).claims) == 2, title


def test_findings_beside_the_list_are_added():
    text = "1. [minor] `b.py:1` A typo\n\n## High\n\n- `a.py:2` drops the last row" + APPROVED
    assert [claim.severity for claim in read_reply(text).claims] == ["minor", "critical"]


def test_tallies_and_quoted_code_are_no_items():
    body = "   ```\n   2. [critical] sample\n   ```\n\n## Totals\n- Critical: 0\n- Major: no issues"
    assert len(read_reply(f"1. [minor] `b.py:1` A typo\n{body}{APPROVED}").claims) == 1


@pytest.mark.parametrize(
    ("text", "imported", "replied"),
    [
        ("LGTM", "clean", "unreadable"),
        ("No issues found.", "clean", "unreadable"),
        ("Verdict: approve", "clean", "unreadable"),
        ('{"findings": []}', "clean", "unreadable"),
        ('{"approved": true, "issues": []}', "clean", "unreadable"),
        ("LGTM\n\n- nit: `a.py:1` typo", "approved_with_findings", "findings"),
        ("LGTM\n\n1. [minor] `a.py:1` typo", "approved_with_findings", "findings"),
        ("LGTM\n\n1. [major] `a.py:1` leaks", "findings", "findings"),
    ],
)
def test_only_an_import_approves_in_its_own_words(text, imported, replied):
    assert (read_import(text).outcome, read_reply(text).outcome) == (imported, replied)


@pytest.mark.parametrize(
    "line", ["REVIEW_RESULT: incomplete", "**REVIEW_RESULT: incomplete** (the diff is missing)"]
)
def test_an_incomplete_review_invents_no_finding(line):
    reading = read_reply(f"The diff would not open.\n\n{line}")
    assert (reading.outcome, reading.complete, reading.claims) == ("findings", False, ())
    assert reading.summary == "The diff would not open."
    partial = read_reply(f"1. [minor] `a.py:1` A typo\n\n{line}\nREVIEW_RESULT: approved")
    assert (partial.outcome, partial.complete, len(partial.claims)) == ("findings", False, 1)


@pytest.mark.parametrize(
    ("said", "resolved"),
    [
        ("RESOLVED: 1, 3", (1, 3)),
        ("**Resolved:** #2 and #4.", (2, 4)),
        ("RESOLVED: none", ()),
        ("RESOLVED: 1, but not 2", ()),
        ("> RESOLVED: 1", ()),
        ("```\nRESOLVED: 1\n```", ()),
        ("1. [minor] `a.py:1` Still there (repeats 1)\n\nRESOLVED: 1, 2", (2,)),
    ],
)
def test_resolved_takes_only_the_reviewers_plain_word(said, resolved):
    reading = read_reply(said + APPROVED)
    assert (reading.verdict, reading.resolved) == ("approved", resolved)


def test_a_list_cut_inside_a_fence_is_cut_off():
    reading = read_reply("1. [major] `a.py:1` leaks\n2. [major] `b.py:2` is slow:\n```py\nfor x in")
    assert (reading.outcome, [claim.file for claim in reading.claims]) == ("cut_off", ["a.py"])
