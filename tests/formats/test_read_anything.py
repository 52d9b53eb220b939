"""No input crashes the reader, or gives a finding that cannot be stored."""

import json
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtui.core.errors import UserError
from reviewtui.core.formats.reply import read_import, read_reply

SEEDED = settings(derandomize=True, max_examples=200, deadline=None, database=None)
FINDING = {"severity": "major", "file": "a.py", "line": 3, "title": "It leaks"}
LINES = (Path(__file__).parent / "data" / "layouts.txt").read_text("utf-8").split("\n")


def test_only_the_surrogates_of_file_names_survive():
    finding = FINDING | {"file": "caf\udce9.py", "title": "x\ud800"}
    for escaped in (True, False):
        (claim,) = read_import(json.dumps([finding], ensure_ascii=escaped)).claims
        assert (claim.file, claim.title) == ("caf\udce9.py", "x\ufffd")


def check(text):
    storable(read_reply(text))
    storable(read_reply(text + "\nREVIEW_RESULT: approved"))
    try:
        storable(read_import(text))
    except UserError as error:
        assert error.code in ("unsupported_report", "empty_import")


def storable(reading):
    if reading.complete and reading.outcome != "cut_off":
        assert bool(reading.claims) == ("findings" in reading.outcome)
    for claim in reading.claims:
        assert claim.title
        assert claim.line is None or claim.line > 0
        for value in claim:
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
