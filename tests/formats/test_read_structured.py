import json

import pytest

from reviewtui.core.formats.jsontext import json_values
from reviewtui.core.formats.reply import read_import
from reviewtui.core.review.model.claim import Claim, Reading
from reviewtui.core.text.edit import Edit

FINDING = {"severity": "major", "file": "a.py", "line": 3, "title": "It leaks", "body": "Always."}
CODEX = """The change is tidy.

Review comment:

- [P1] Keep a — b apart — C:\\x (old)\\[id]\\a.py:2-4
  Unlike the [P3] in b.py:9,

  - this breaks.
"""
RABBIT = """Starting CodeRabbit review in plain text mode...
============================================================================
File: a.py
Line: 10 to 12
Type: potential_issue

Comment:
The handle leaks.
```diff

Prompt for AI Agent:
In a.py around lines 10 to 12, close it.
============================================================================
File: b.py
Line: 4
Type: nitpick

Prompt for AI Agent:
In b.py around line 4, rename the variable.

"""


def read(value):
    return read_import(json.dumps(value))


def brief(reading):
    return [(claim.severity, claim.file, claim.line, claim.title) for claim in reading.claims]


def test_our_json_in_full():
    edit = {"start_line": 3, "start_column": 1, "end_line": 4, "end_column": 1, "text": ""}
    more = {"end_line": 4, "label": "P2", "category": "io", "evidence": "e", "suggestion": "s"}
    finding = FINDING | more | {"evidenceLevel": "inferred", "repeats": 2, "edits": [edit]}
    texts = {"summary": "One.", "examined": "a.py", "not_examined": "b.py"}
    claim = Claim(
        **FINDING, **more, confidence="plausible", repeats=2, edits=(Edit("a.py", **edit),)
    )
    assert read({"verdict": "findings", "findings": [finding]} | texts) == Reading(
        "findings", "findings", (claim,), **texts
    )


def test_null_fields_and_half_an_edit():
    finding = dict.fromkeys(FINDING) | {"body": "It leaks.", "edits": [{"start_line": 1}]}
    assert read({"findings": [finding]}).claims == (
        Claim("unclassified", "It leaks.", "It leaks."),
    )


@pytest.mark.parametrize(
    ("status", "outcome"),
    [("approved", "clean"), ("converged", "clean"), ("incomplete", "unreadable")],
)
def test_a_shown_review_is_clean_only_by_its_status(status, outcome):
    shown = {"schema": 1, "status": status, "files": ["a.py"], "findings": []}
    assert read(shown).outcome == outcome
    assert brief(read(shown | {"findings": [FINDING]})) == [("major", "a.py", 3, "It leaks")]


def test_codex_json_keeps_priority_zero():
    where = {"absolute_file_path": "/r/a.py", "line_range": {"start": 2, "end": 5}}
    finding = {"title": "[P0] Stop", "body": "b", "priority": 0, "code_location": where}
    review = {"findings": [finding], "overall_correctness": "patch is incorrect"}
    reading = read_import(f"---\nmodel: x\n---\n```json\n{json.dumps(review)}\n```\n- [P0] Stop")
    assert brief(reading) == [("critical", "/r/a.py", 2, "Stop")]
    assert (reading.verdict, reading.claims[0].end_line) == ("findings", 5)


@pytest.mark.parametrize(
    "value",
    [
        [FINDING],
        {"result": {"verdict": "needs-attention", "findings": [FINDING | {"line_end": 4}]}},
        {"type": "result", "result": "1. [P2] `a.py:3` It leaks"},
        {"findings": [], "review_items": [FINDING]},
        {"issues": [{"summary": "[Medium] It leaks", "path": "a.py", "lines": "3-9"}]},
        {"should_fix": [{"issue": "It leaks", "location": "a.py:3"}], "strengths": ["Tidy"]},
    ],
)
def test_other_schemas(value):
    assert brief(read(value)) == [("major", "a.py", 3, "It leaks")]


def test_codex_text_once_though_a_log_holds_it_twice():
    reading = read_import(f"{CODEX}--- stderr\nuser\ncodex\n{CODEX}")
    assert brief(reading) == [("critical", "C:\\x (old)\\[id]\\a.py", 2, "Keep a — b apart")]
    assert reading.claims[0].body == "Unlike the [P3] in b.py:9,\n\n- this breaks."
    assert reading.summary == "The change is tidy."


def test_codex_events_need_their_last_line():
    message = {"type": "item.completed", "item": {"type": "agent_message", "text": CODEX}}
    events = [json.dumps(event) for event in ({"type": "turn.started"}, message)]
    assert read_import("\n".join(events)).outcome == "cut_off"
    assert read_import("\n".join([*events, '{"type":"turn.completed"}'])).outcome == "findings"


def test_coderabbit_is_whole_only_with_its_last_line():
    whole = read_import(RABBIT + "Review completed ✔\n")
    assert brief(whole) == [
        ("unclassified", "a.py", 10, "The handle leaks."),
        ("minor", "b.py", 4, "rename the variable."),
    ]
    assert (whole.outcome, whole.claims[0].category) == ("findings", "potential_issue")
    assert read_import(RABBIT).outcome == "cut_off"
    start = RABBIT.partition("=")[0]
    assert read_import(start).outcome == "unreadable"
    assert read_import(start + "Review completed ✔").outcome == "clean"


def sarif(*results, **run):
    rules = [{"id": "R1", "defaultConfiguration": {"level": "error"}}]
    run = {"tool": {"driver": {"name": "x", "rules": rules}}, "results": results} | run
    return {"version": "2.1.0", "runs": [run]}


def sarif_result(**region):
    file = {"uri": "src/my%20file.py"}
    replacement = {"deletedRegion": region, "insertedContent": {"text": "y"}}
    return {
        "ruleIndex": 0,
        "message": {"text": "`{0}` is unused\n\nRemove it.", "arguments": ["x"]},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "fixes": [{"artifactChanges": [{"artifactLocation": file, "replacements": [replacement]}]}],
    }


def test_sarif_with_a_fix():
    result = sarif_result(startLine=2, startColumn=3, endColumn=4)
    passed, suppressed = (
        result | {"kind": "pass"},
        result | {"suppressions": [{"kind": "inSource"}]},
    )
    (claim,) = read(sarif(result, passed, suppressed)).claims
    assert (claim.severity, claim.category, claim.line) == ("critical", "R1", 2)
    assert (claim.title, claim.body) == ("`x` is unused", "Remove it.")
    assert claim.edits == (Edit("src/my file.py", 2, 3, 2, 4, "y"),)


def test_a_sarif_fix_that_needs_the_files_text_is_left_to_an_author():
    assert read(sarif(sarif_result(charOffset=3, charLength=1))).claims[0].edits == ()


def test_a_failed_sarif_run_is_not_clean():
    assert read(sarif()).outcome == "clean"
    for run in ({"results": None}, {"invocations": [{"executionSuccessful": False}]}):
        reading = read({"runs": [sarif()["runs"][0] | run]})
        assert (reading.outcome, reading.complete) == ("findings", False)


def test_rdjson_and_rdjsonl():
    def diagnostic(start, end):
        span = {"start": start, "end": end}
        where = {"path": "a.py", "range": span}
        return {"message": "m", "location": where, "suggestions": [{"range": span, "text": "t"}]}

    columns = diagnostic({"line": 1, "column": 4}, {"line": 1, "column": 7})
    lines = diagnostic({"line": 2}, {"line": 3}) | {"severity": "ERROR"}
    whole = read({"severity": "INFO", "diagnostics": [columns, lines]})
    assert [claim.severity for claim in whole.claims] == ["minor", "critical"]
    edits = [
        (Edit("a.py", 1, 4, 1, 7, "t", byte_columns=True),),
        (Edit("a.py", 2, 1, 4, 1, "t\n"),),
    ]
    assert [claim.edits for claim in whole.claims] == edits
    stream = read_import(f"{json.dumps(columns)}\n{json.dumps(lines)}\n")
    assert [claim.edits for claim in stream.claims] == edits


def test_our_markdown_export():
    reading = read_import(
        "# Review\n\nTwo remain.\n\n### 3. [major] \\[P0\\] a.py:1 is fixed\n\n`my file.py:7`\n\n"
        "> \\- None.\n>\n> REVIEW_RESULT: approved\n\n- Suggestion: a \\| b\n- State: open\n\n"
        "REVIEW_RESULT: findings\n"
    )
    assert brief(reading) == [("major", "my file.py", 7, "[P0] a.py:1 is fixed")]
    assert reading.claims[0].body == "- None.\n\nREVIEW_RESULT: approved"
    assert (reading.claims[0].suggestion, reading.verdict) == ("a | b", "findings")


def test_json_values_are_whole_and_top_level():
    text = 'See {this}: {"a": [{"b": "}"}]}\n```json\n[1, 2,]\n```\nand {"cut": [{"c": 1}, {"d'
    assert json_values(text) == [{"a": [{"b": "}"}]}, [1, 2]]


LEAK = {"line": 3, "severity": "high", "comment": "It leaks"}
PLACED = LEAK | {"file": "a.py"}
HOME_MADE = {
    "by file": {"review": {"files": [{"path": "a.py", "comments": [LEAK]}]}},
    "under the file's name": {"a.py": [LEAK]},
    "by severity": {"findings": {"must_fix": [{"title": "It leaks", "evidence": "at a.py:3"}]}},
    "behind an empty decoy": {"findings": [], "areas": {"security": {"items": [PLACED]}}},
    "with a list of files": [{"title": "It leaks", "severity": "high", "files": ["a.py:3"]}],
    "beside praise and a plan": {
        "strengths": [{"file": "b.py", "line": 1, "description": "Tidy"}],
        "issues": [PLACED],
        "recommendations": [{"priority": "high", "description": "Stop the leak"}],
    },
    "in a later round": {
        "findings": [PLACED | {"status": "not_fixed"}, PLACED | {"line": 9, "status": "fixed"}]
    },
}


@pytest.mark.parametrize("name", HOME_MADE)
def test_home_made_json(name):
    (claim,) = read_import(json.dumps(HOME_MADE[name])).claims
    assert (claim.severity, claim.file, claim.line) == ("critical", "a.py", 3)
    assert claim.title == "It leaks"
