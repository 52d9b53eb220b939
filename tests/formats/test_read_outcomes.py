"""No false pass: clean, unreadable and cut off are told apart."""

import json

import pytest

from reviewtui.core.formats.reply import read_import

FINDING = {"severity": "major", "file": "a.py", "line": 3, "title": "It leaks"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "OpenAI Codex v1\n--------\nreasoning effort: high\napproval: never",
        "Sorry, I could not read the diff, so I found no issues.",
        "Review was interrupted. Please re-run /review and wait for it to complete.",
        "ERROR: usage limit reached",
        "WARNING: no sandbox found",
        "The change adds a retry loop.",
        "No issues found in the parser, but the writer drops the last row.",
        "I see no critical issues. The writer drops the last row.",
        "Verdict: approve\n\nThere is a critical injection in the search handler, by the way.",
        "Verdict: approve after fixing the importer",
        "Verdict: PASS_WITH_CONCERNS\n\nThe importer can lose rows.",
        '{"findings": [{"severity": "high", "title": "It leaks", "status": "fixed"}]}',
        "申し訳ありませんが、差分を確認できません。",
        '{"verdict": "unsure", "findings": []}',
        '{"verdict": "approved", "findings": "one, in a.py"}',
        '{"verdict": "approved|findings", "findings": []}',
        'I was told to answer `{"verdict": "approved", "findings": []}`.',
        "End with REVIEW_RESULT: approved if all is well.",
        "> REVIEW_RESULT: approved",
        "The format you asked for is this:\n```\nREVIEW_RESULT: approved\n```\nWorking on it.",
        "End with one of:\nREVIEW_RESULT: findings\nREVIEW_RESULT: approved",
        "# Review 0a1b2c3d: incomplete\n\nNo findings.",
    ],
)
def test_nothing_read_is_not_clean(text):
    reading = read_import(text)
    assert (reading.outcome, reading.verdict, reading.claims) == ("unreadable", None, ())


PASSES = [
    "REVIEW_RESULT: approved",
    "Verdict: approve",
    "LGTM",
    "No issues found.",
    '{"verdict": "approved", "findings": []}',
]


@pytest.mark.parametrize("words", PASSES)
@pytest.mark.parametrize(
    "frame",
    [
        "End with:\n```\n@\n```",
        "Example:\n~~~text\n@\n~~~",
        "End your reply with:\n\n@",
        "The last reviewer wrote:\n@",
        "If all were well I would write\n@",
        "> @",
        "I was given this:\n> > @",
        'It printed "@" and stopped.',
        "It printed `@` and stopped.",
        "問題がない場合の例:\n```\n@\n```",
        "「@」と書くよう指示されました。",
    ],
)
def test_a_pass_that_is_only_shown_is_none(frame, words):
    assert read_import(frame.replace("@", words)).outcome == "unreadable"


@pytest.mark.parametrize(
    "frame",
    [
        "Hm.\n```\n@\n```",
        "```\n@\n```\nNo.",
        "```\n@\n```\nThat is the form, and this is the diff:\n```\n-a\n```",
        "<code>@</code>",
        "<pre>\n@\n</pre>",
        "<!--\n@\n-->",
        '"""\n@\n"""',
        "I put\n@\nonly after reading the diff.",
    ],
)
def test_a_verdict_line_that_is_only_shown_is_none(frame):
    assert read_import(frame.replace("@", PASSES[0])).outcome == "unreadable"


def test_an_example_does_not_outvote_the_reviewer():
    text = "REVIEW_RESULT: findings\n\nOnce that is fixed I will write:\nREVIEW_RESULT: approved"
    assert read_import(text).verdict == "findings"
    shown = "Like this:\n```\n- 🟢 `a.py:1` has a typo\nREVIEW_RESULT: approved\n```"
    assert (read_import(shown).outcome, read_import(shown).verdict) == ("findings", None)


@pytest.mark.parametrize(
    "above",
    [
        "My verdict:",
        "I tried the example in the README.",
        "> Is it safe?",
        "It escapes `<pre>` now.",
        "```\n3 passed\n```",
        "- If the list is empty it returns early",
        "## Examples",
        "例外の場合も正しく動きます",
    ],
)
def test_the_reviewers_own_verdict_stands_below_anything(above):
    assert read_import(f"{above}\n\nREVIEW_RESULT: approved").verdict == "approved"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("No issues found.", None),
        ("I did not find any actionable regressions in `a.py:3`.", None),
        ("LGTM", None),
        ("Verdict: approve\n\nThe critical injection in the search handler is now fixed.", None),
        ("## Findings\nNone.\n\n**Verdict:** APPROVE", None),
        ("指摘事項はありません。", None),
        ('{"findings": []}', None),
        ('Here it is, in the required format:\n```json\n{"findings": []}\n```', None),
        ('{"verdict": "approve", "findings": [], "next_steps": ["Ship"]}', "approved"),
        ('{"findings": [], "overall_correctness": "patch is correct"}', "approved"),
        ("The fix at a.py:3 is right.\n  review_result: APPROVED  \nThanks.", "approved"),
        ("REVIEW_RESULT: findings\n\nOn reflection, no.\n\nREVIEW_RESULT: approved", "approved"),
        ("```\nAll is well.\nREVIEW_RESULT: approved\n```", "approved"),
    ],
)
def test_clean(text, verdict):
    reading = read_import(text)
    assert (reading.outcome, reading.verdict, reading.claims) == ("clean", verdict, ())


@pytest.mark.parametrize(
    "text",
    ["It feels wrong.\nREVIEW_RESULT: findings", '{"verdict": "findings", "findings": []}'],
)
def test_a_findings_verdict_alone_keeps_the_text(text):
    (claim,) = read_import(text).claims
    assert (claim.severity, claim.body) == ("unclassified", text)


def test_an_approval_keeps_its_findings():
    reading = read_import("- 🔴 `a.py:1` loses data\n\nREVIEW_RESULT: approved")
    assert (reading.outcome, len(reading.claims)) == ("approved_with_findings", 1)
    assert read_import("LGTM\n\n- nit: `a.py:1` typo").outcome == "approved_with_findings"


def test_json_cut_anywhere_is_never_whole_and_keeps_whole_findings():
    text = json.dumps({"verdict": "approved", "findings": [FINDING, FINDING | {"line": 4}]})
    for end in range(len('{"verdict":'), len(text)):
        reading = read_import(f"Here it is:\n```json\n{text[:end]}")
        assert (reading.outcome, reading.verdict) == ("cut_off", None)
        assert [claim.line for claim in reading.claims] == [3, 4][: text[:end].count("}")]


def test_prose_cut_inside_a_fence():
    reading = read_import("1. [P1] `a.py:1` leaks\n2. [P2] `b.py:2` is slow:\n```py\nfor x in")
    assert (reading.outcome, [claim.file for claim in reading.claims]) == ("cut_off", ["a.py"])


def test_a_fence_left_open_hides_no_finding():
    text = "1. [P1] `a.py:1` leaks\n```\nx\n2. [P2] `b.py:2` is slow\n\nREVIEW_RESULT: findings"
    assert [claim.file for claim in read_import(text).claims] == ["a.py", "b.py"]
