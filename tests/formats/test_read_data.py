"""Data is read whole or refused by name. None of it is taken for prose."""

import json

import pytest

from reviewtui.core.errors import UserError
from reviewtui.core.formats.reply import read_import, read_reply

CONTEXT = {"type": "review_context", "reviewType": "all"}
FOUND = {
    "type": "finding",
    "severity": "major",
    "fileName": "src/a b.py",
    "codegenInstructions": "Verify each finding against current code. Keep changes minimal.\n\n"
    "In @src/a b.py around lines 4 - 6, The handle leaks on error. Close it.",
    "suggestions": ["with open(p) as f:"],
}
DONE = {"type": "complete", "status": "review_completed", "findings": 0}


def lines(*values):
    return "".join(json.dumps(each) + "\n" for each in values)


@pytest.mark.parametrize("read", [read_import, read_reply])
@pytest.mark.parametrize("above", ["", "A new version is available.\n\n"])
def test_coderabbits_stream_gives_each_finding_its_place(read, above):
    nit = FOUND | {"severity": "trivial", "codegenInstructions": "", "comment": "Rename it."}
    events = CONTEXT, {"type": "heartbeat"}, FOUND, nit, DONE | {"findings": 2}
    reading = read(above + lines(*events))
    assert [(c.severity, c.file, c.line, c.end_line, c.title) for c in reading.claims] == [
        ("major", "src/a b.py", 4, 6, "The handle leaks on error."),
        ("minor", "src/a b.py", None, None, "Rename it."),
    ]
    assert reading.complete and reading.claims[0].suggestion == "with open(p) as f:"


def test_a_stream_that_completes_with_nothing_is_clean():
    assert read_import(lines(CONTEXT, DONE)).outcome == "clean"


@pytest.mark.parametrize(
    "rest",
    [
        "",
        lines({"type": "error", "message": "Rate limit exceeded"}, DONE),
        lines({"type": "novel"}, DONE),
        lines(DONE | {"status": "review_skipped"}),
        lines(DONE | {"outcome": "failed"}),
        lines(DONE | {"unreviewedFileCount": 2}),
        lines(DONE | {"findings": 1}),
        '{"type": "finding", "sev\n' + lines(DONE),
    ],
)
def test_a_stream_that_is_not_whole_never_passes(rest):
    reading = read_import(lines(CONTEXT) + rest)
    assert (reading.outcome, reading.complete) == ("findings", False)


def test_a_stream_with_no_end_keeps_its_findings():
    reading = read_import(lines(CONTEXT, FOUND))
    assert (reading.outcome, len(reading.claims)) == ("cut_off", 1)


@pytest.mark.parametrize("form", [lambda items: lines(*items), json.dumps])
@pytest.mark.parametrize("above", ["", "Saved on 3 May\n\n"])
@pytest.mark.parametrize(
    ("file", "text", "more"), [("path", "body", {"user": "ana"}), ("file", "comment", {"n": 1})]
)
def test_a_comment_whose_line_is_null_is_kept(form, above, file, text, more):
    said = {1: "It leaves out the tax.", None: "LGTM, once refunds are marked."}
    items = [{file: "a.py", "line": line, text: words, **more} for line, words in said.items()]
    claims = read_import(above + form(items)).claims
    assert [(c.file, c.line, c.title) for c in claims] == [("a.py", *pair) for pair in said.items()]


def test_a_last_line_that_is_broken_cuts_the_review_off():
    comment = {"path": "a.py", "line": 1, "body": "It leaves out the tax."}
    reading = read_import(lines(comment) + '{"path": "a.py", "bo')
    assert (reading.outcome, len(reading.claims)) == ("cut_off", 1)


def test_an_entry_that_lacks_a_field_is_not_dropped_from_its_list():
    items = [{"file": "a.py", "line": 1, "message": "It leaks."}, {"message": "No tests."}]
    assert [c.title for c in read_import(json.dumps(items)).claims] == ["It leaks.", "No tests."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("keys `note`, `where`", '{"note": "No issues found.", "where": "a.py:3"}'),
        ("keys `error`", '{"error": {"message": "overloaded"}}'),
        ("keys `is_error`", '{"is_error": true, "result": "No issues found."}'),
        ("JSON in an unknown", "{}"),
        ("JSON lines", lines({"body": "It leaks."}, {"body": "LGTM"})),
        ("JSON lines", lines({"file": "a.py", "line": 1, "title": "It leaks"}, {"oops": "Slow"})),
        ("CSV", 'file,line,severity,message\na.py,3,high,"It leaks,\nbadly"\nb.py,,low,LGTM'),
        ("tab-separated", "File\tLine\tMessage\na.py\t3\tIt leaks"),
        ("YAML", "issues:\n  - file: a.py\n    line: 3\n    severity: high\n"),
        ("TOML", '[[finding]]\nfile = "a.py"\nseverity = "high"'),
        ("XML", '<audit>\n<bug file="a.py" line="3">It leaks</bug>\n</audit>'),
        ("Python", "[{'file': 'a.py', 'line': None, 'severity': 'high'}]"),
        ("key=value", 'level=error file=a.py msg="It leaks"'),
    ],
)
@pytest.mark.parametrize("above", ["", "Saved on 3 May\n\n"])
def test_data_of_an_unknown_shape_is_refused_by_name(name, text, above):
    if above and text == "{}":
        text = '{"a": "and nothing more than that"}'
    with pytest.raises(UserError) as refusal:
        read_import(above + text)
    assert refusal.value.code == "unsupported_report" and name in refusal.value.message


@pytest.mark.parametrize(
    "text",
    [
        "Findings:\n- [major] a.py:3: it leaks, and badly\n- [minor] b.py:4: a typo, again",
        "- Severity: high\n  Location: a.py:3\n  Problem: It leaks",
    ],
)
def test_a_written_review_is_not_taken_for_data(text):
    assert read_import(text).claims[0].line == 3
