"""No false pass, no crash, and no input that takes long."""

import cProfile
import json
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtui.core.errors import UserError
from reviewtui.core.protocol.readers import limits
from reviewtui.core.protocol.readers.reply import read_reply

SEEDED = settings(derandomize=True, max_examples=200, deadline=None, database=None)
FINDING = {"severity": "major", "file": "a.py", "line": 3, "title": "It leaks"}
LINES = (Path(__file__).parent / "data" / "layouts.txt").read_text("utf-8").split("\n")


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
        '{"report": {"errors": [{"message": "overloaded"}]}}',
        "申し訳ありませんが、差分を確認できません。",
        "[]",
        "{}",
        '{"error": {"message": "overloaded"}}',
        '{"is_error": true, "result": "No issues found.", "errors": ["Out of budget"]}',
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
    reading = read_reply(text)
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
    assert read_reply(frame.replace("@", words)).outcome == "unreadable"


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
    assert read_reply(frame.replace("@", PASSES[0])).outcome == "unreadable"


def test_an_example_does_not_outvote_the_reviewer():
    text = "REVIEW_RESULT: findings\n\nOnce that is fixed I will write:\nREVIEW_RESULT: approved"
    assert read_reply(text).verdict == "findings"
    shown = "Like this:\n```\n- 🟢 `a.py:1` has a typo\nREVIEW_RESULT: approved\n```"
    assert (read_reply(shown).outcome, read_reply(shown).verdict) == ("findings", None)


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
    assert read_reply(f"{above}\n\nREVIEW_RESULT: approved").verdict == "approved"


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
    reading = read_reply(text)
    assert (reading.outcome, reading.verdict, reading.claims) == ("clean", verdict, ())


@pytest.mark.parametrize(
    "text",
    ["It feels wrong.\nREVIEW_RESULT: findings", '{"verdict": "findings", "findings": []}'],
)
def test_a_findings_verdict_alone_keeps_the_text(text):
    (claim,) = read_reply(text).claims
    assert (claim.severity, claim.body) == ("unclassified", text)


def test_an_approval_keeps_its_findings():
    reading = read_reply("- 🔴 `a.py:1` loses data\n\nREVIEW_RESULT: approved")
    assert (reading.outcome, len(reading.claims)) == ("approved_with_findings", 1)
    assert read_reply("LGTM\n\n- nit: `a.py:1` typo").outcome == "approved_with_findings"


def test_json_cut_anywhere_is_never_whole_and_keeps_whole_findings():
    text = json.dumps({"verdict": "approved", "findings": [FINDING, FINDING | {"line": 4}]})
    for end in range(len('{"verdict":'), len(text)):
        reading = read_reply(f"Here it is:\n```json\n{text[:end]}")
        assert (reading.outcome, reading.verdict) == ("cut_off", None)
        assert [claim.line for claim in reading.claims] == [3, 4][: text[:end].count("}")]


def test_prose_cut_inside_a_fence():
    reading = read_reply("1. [P1] `a.py:1` leaks\n2. [P2] `b.py:2` is slow:\n```py\nfor x in")
    assert (reading.outcome, [claim.file for claim in reading.claims]) == ("cut_off", ["a.py"])


def test_a_fence_left_open_hides_no_finding():
    text = "1. [P1] `a.py:1` leaks\n```\nx\n2. [P2] `b.py:2` is slow\n\nREVIEW_RESULT: findings"
    assert [claim.file for claim in read_reply(text).claims] == ["a.py", "b.py"]


def test_only_the_surrogates_of_file_names_survive():
    finding = FINDING | {"file": "caf\udce9.py", "title": "x\ud800"}
    for escaped in (True, False):
        (claim,) = read_reply(json.dumps([finding], ensure_ascii=escaped)).claims
        assert (claim.file, claim.title) == ("caf\udce9.py", "x\ufffd")


def many(count):
    return "".join(f"- [P2] `a.py:{n + 1}` fault {n}\n" for n in range(count))


TOO_LARGE = {
    "size": lambda: "x" * (limits.MAX_CHARACTERS + 1),
    "lines": lambda: "x\n" * (limits.MAX_MARKDOWN_LINES + 1),
    "JSON nesting": lambda: "[" * 100_000,
    "Markdown nesting": lambda: "> " * 500 + "- 🔴 a.py:1 x\nREVIEW_RESULT: approved",
    "JSON findings": lambda: json.dumps({"findings": [FINDING] * (limits.MAX_FINDINGS + 1)}),
    "Markdown findings": lambda: many(limits.MAX_FINDINGS + 1),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_past_a_limit_is_refused(name):
    with pytest.raises(UserError) as refusal:
        read_reply(TOO_LARGE[name]())
    assert refusal.value.code == "too_large"


def test_five_thousand_findings_are_all_read():
    assert [claim.line for claim in read_reply(many(5000)).claims] == list(range(1, 5001))


@pytest.mark.parametrize(
    "unit", ["a", " ", "`", "*", "[a](", '{"a":1 x', '"', "a/", "a.py:1 ", "🔴 ", "|", "1", "no "]
)
def test_a_long_run_of_one_thing_is_read(unit):
    """At this length a pattern that backtracks would stall the suite."""
    (claim,) = read_reply(f"## Findings\n- High: it{unit * (100_000 // len(unit))}y").claims
    assert claim.severity == "critical"


def calls_to_read(text):
    """The work that reading takes, in a unit that a busy machine does not change."""
    with cProfile.Profile() as profile, suppress(UserError):
        read_reply(text)
    return sum(entry.callcount for entry in profile.getstats())


GROWING = {
    "list": many,
    "headings": lambda n: "".join(f"### {i}. High: fault\n`a.py:{i + 1}`\n" for i in range(n)),
    "fields": lambda n: "".join(f"Severity: low\nFile: a.py:{i + 1}\n\n" for i in range(n)),
    "table": lambda n: "|Issue|File|\n|-|-|\n" + "".join(f"|fault|a.py:{i}|\n" for i in range(n)),
    "JSON": lambda n: json.dumps([FINDING | {"line": i + 1} for i in range(n)]),
}


@pytest.mark.parametrize("name", GROWING)
def test_work_grows_in_step_with_the_review(name):
    _, small, large = (calls_to_read(GROWING[name](count)) for count in (1, 200, 800))
    assert large < small * 4.4


@pytest.mark.parametrize("name", ["size", "JSON nesting"])
def test_a_refusal_comes_before_the_reading(name):
    assert calls_to_read(TOO_LARGE[name]()) < 2000


def check(text):
    reading = read_reply(text)
    assert bool(reading.claims) == ("findings" in reading.outcome) or reading.outcome == "cut_off"
    for claim in reading.claims:
        assert claim.title
        assert claim.line is None or claim.line > 0
        for value in astuple(claim):
            str(value).encode("utf-8", "surrogateescape")


@SEEDED
@given(
    st.lists(st.sampled_from(LINES) | st.text(st.characters()), max_size=25), st.sampled_from("\n ")
)
def test_no_text_crashes(lines, separator):
    check(separator.join(lines))


KEYS = st.sampled_from(
    [
        "findings",
        "verdict",
        "severity",
        "priority",
        "file",
        "line",
        "lines",
        "location",
        "title",
        "body",
        "edits",
        "status",
        "schema",
        "result",
        "runs",
        "results",
        "tool",
        "message",
        "text",
        "locations",
        "fixes",
        "diagnostics",
        "path",
        "range",
        "start",
        "suggestions",
        "level",
        "kind",
        "properties",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
    max_leaves=12,
)


@SEEDED
@given(st.dictionaries(KEYS, VALUES, max_size=6))
def test_no_json_crashes(record):
    for value in (
        record,
        {"findings": [record]},
        {"runs": [{"results": [record]}]},
        {"diagnostics": [record | {"message": "m"}]},
    ):
        check(json.dumps(value))
