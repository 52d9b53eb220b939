"""Our JSON: every listed finding is kept, and an incomplete review never passes."""

import json

import pytest

from reviewtui.core.formats.reply import read_import, read_reply

FINDING = {"severity": "critical", "file": "a.py", "line": 3, "title": "It leaks"}
FRAMES = [
    "@",
    "```json\n@\n```",
    "Here is my review:\n```json\n@\n```\nThanks.",
    "@\n\nREVIEW_RESULT: approved",
    '{"type": "result", "structured_output": @}',
]


def approval(frame="@", **fields):
    return frame.replace("@", json.dumps({"verdict": "approved", "findings": [], **fields}))


@pytest.mark.parametrize("read", [read_reply, read_import])
@pytest.mark.parametrize("frame", FRAMES)
def test_no_listed_finding_is_dropped(read, frame):
    listed = [
        FINDING | {"status": "fixed"},
        FINDING | {"resolved": True},
        FINDING | {"title": "✅ LGTM", "severity": "high"},
        {"severity": "major"},
        "The rest",
        {},
    ]
    severities = [claim.severity for claim in read(approval(frame, findings=listed)).claims]
    assert severities == ["critical"] * 3 + ["major"] + ["unclassified"] * 2


def test_findings_under_other_keys_are_added_once():
    more = FINDING | {"line": 9}
    reading = read_reply(approval(findings=[FINDING], issues=[more], usage={"tokens": 3}))
    assert [claim.line for claim in reading.claims] == [3, 9]


@pytest.mark.parametrize(
    "text",
    [
        approval(findings="one, in a.py"),
        approval(findings="one, in a.py") + "\nREVIEW_RESULT: approved",
        approval(findings={"a": [FINDING | {"status": "fixed"}]}),
        approval(issues=[FINDING | {"status": "fixed"}]),
        approval(findings=[FINDING])[:-1] + ', "findings": []}',
        approval(findings=[FINDING]).replace('"line"', '"severity": "minor", "line"'),
        approval(complete=False)[:-1] + ', "complete": true}',
        f"So {approval(findings=[FINDING])[:-4]}\nREVIEW_RESULT: approved",
        str({"findings": [FINDING]}) + "\nREVIEW_RESULT: approved",
    ],
)
def test_a_malformed_approval_does_not_pass(text):
    reading = read_reply(text)
    kept = any(claim.severity == "critical" for claim in reading.claims)
    assert kept or reading.outcome in ("unreadable", "cut_off")


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("value", [False, "true", "false", 1, None, []])
def test_complete_is_true_only_as_a_boolean(frame, value):
    reading = read_reply(approval(frame, complete=value, examined="a.py"))
    assert (reading.outcome, reading.complete, reading.claims) == ("findings", False, ())
    for text in (approval(frame, complete=True), approval(frame)):
        assert (read_reply(text).outcome, read_reply(text).complete) == ("clean", True)


@pytest.mark.parametrize(
    "words",
    [
        "nothing",
        "None.",
        "N/A",
        "なし",
        "なし（差分を開けませんでした）",
        "何も確認できませんでした",
        "Nothing: the diff could not be opened",
        "nothing - access was denied",
        "Nothing, the sandbox is broken",
        "None, since the diff is missing",
        "Nothing was examined because the file is missing",
        "None of the files could be opened",
        "I examined nothing.",
        ["nothing"],
    ],
)
def test_a_reviewer_that_examined_nothing_is_not_complete(words):
    assert not read_reply(approval(examined=words)).complete


@pytest.mark.parametrize(
    "words",
    [
        "Nothing but a.py",
        "Nothing, except a.py",
        "Nothing was skipped; I read it all",
        "None of the files were skipped",
        "none.py and a.py",
        "None, empty and negative inputs",
        "None handling in a.py",
        "なしくずしの再試行",
    ],
)
def test_words_that_only_begin_like_nothing(words):
    assert read_reply(approval(examined=words)).outcome == "clean"


def test_an_empty_examined_counts_only_beside_something_left_out():
    assert not read_reply(approval(examined="", not_examined="a.py")).complete
    assert read_reply(approval(examined="", not_examined="None")).complete
    assert read_reply(approval(not_examined="b.py", findings=[FINDING])).complete


@pytest.mark.parametrize("frame", FRAMES)
def test_resolved_and_new(frame):
    listed = [FINDING | {"repeats": None}, FINDING | {"repeats": 4}, FINDING]
    reading = read_reply(approval(frame, findings=listed, resolved=[1, "3", 1, 4, True, 0, {}]))
    assert reading.resolved == (1, 3)
    assert [claim.is_new for claim in reading.claims] == [True, False, False]


def test_a_summary_may_speak_of_severities():
    assert read_reply(approval(summary="The severity: high bug is gone.")).outcome == "clean"


def test_other_json_never_calls_a_finding_new():
    assert not read_import(json.dumps([FINDING | {"repeats": None}])).claims[0].is_new
