"""Layouts seen in real reviews, each rewritten in small."""

import json
from pathlib import Path

import pytest

from reviewtui.core.formats.reply import read_import, read_reply

DATA = Path(__file__).parent / "data"
SHAPES = json.loads((DATA / "reply-shapes.json").read_text("utf-8"))


def layouts():
    """Cases open with `=== name`; `-> severity file line` lines give what each must yield."""
    for case in (DATA / "layouts.txt").read_text("utf-8").split("=== ")[1:]:
        name, *lines = case.split("\n")
        text = "\n".join(line for line in lines if not line.startswith("-> "))
        yield pytest.param(text, [line[3:] for line in lines if line.startswith("-> ")], id=name)


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape["name"])
@pytest.mark.parametrize("read", [read_import, read_reply])
def test_reply_shapes(read, shape):
    expected = shape["severities"]
    if shape["name"] == "[P1] tags":
        expected = ["critical", "critical"]  # the sample has P1 as major; our scale does not
    reading = read(shape["body"])
    assert [claim.severity for claim in reading.claims] == expected
    places = [("src/a.py", 10), ("src/b.py", 20)][: len(expected)]
    assert [(claim.file, claim.line) for claim in reading.claims] == places
    assert reading.verdict == ("approved" if "approved" in shape["name"] else "findings")


@pytest.mark.parametrize(("text", "expected"), list(layouts()))
def test_layouts(text, expected):
    reading = read_import(text)
    assert [f"{c.severity} {c.file} {c.line}" for c in reading.claims] == expected
    assert reading.outcome == "findings"
    replied = read_reply(f"{text}\n\nREVIEW_RESULT: findings").claims
    assert {(c.file, c.line) for c in replied} >= {(c.file, c.line) for c in reading.claims}
    saved = "Saved review\r\n\r\n" + text.replace("\n", "\x1b[0m\r\n")
    assert read_import(saved).claims == reading.claims


@pytest.mark.parametrize(
    ("written", "place"),
    [
        ("src/a.py:10-12", ("src/a.py", 10, 12)),
        ("`src/a.py:10–12, 40`", ("src/a.py", 10, 12)),
        ("`src/a.py`:10", ("src/a.py", 10, None)),
        ("src/a.py:10:4", ("src/a.py", 10, None)),
        ("src/a.py#L10-L12", ("src/a.py", 10, 12)),
        ("`src/a.py` L10", ("src/a.py", 10, None)),
        ("`src/a.py` (lines 10 to 12)", ("src/a.py", 10, 12)),
        ("`src/a.py` ~line 10", ("src/a.py", 10, None)),
        ("line 10 of `src/a.py`", ("src/a.py", 10, None)),
        ("src/a.pyの10行目", ("src/a.py", 10, None)),
        ("（src/a.py：10〜12）", ("src/a.py", 10, 12)),
        ("ファイルsrc/表示.py:10で", ("src/表示.py", 10, None)),
        ("`my docs/read me.md:3`", ("my docs/read me.md", 3, None)),
        ("app/(shop)/[id]/page.tsx:7", ("app/(shop)/[id]/page.tsx", 7, None)),
        ("C:\\dev\\src\\a.py:10", ("C:\\dev\\src\\a.py", 10, None)),
        ("[a.py](/home/kim/src/a.py#L10)", ("/home/kim/src/a.py", 10, None)),
        ("[a.py (line 10)](</my repo/a.py:10>)", ("/my repo/a.py", 10, None)),
        ("Makefile:3", ("Makefile", 3, None)),
        ("`bin/deploy:3`", ("bin/deploy", 3, None)),
        ("`.gitignore`", (".gitignore", None, None)),
        ("Node.js at example.com:8080 and `m.slice(1)` in v1.2:3", (None, None, None)),
    ],
)
def test_locations(written, place):
    (claim,) = read_import(f"- [P2] It breaks: {written}").claims
    assert (claim.file, claim.line, claim.end_line) == place


@pytest.mark.parametrize(
    ("mark", "severity", "label"),
    [
        ("[P0]", "critical", "P0"),
        ("[P1]", "critical", "P1"),
        ("**Blocker:**", "critical", "Blocker"),
        ("🟡 High:", "critical", "High"),
        ("🔴 (low)", "minor", "low"),
        ("`P1`", "critical", "P1"),
        ("🟡", "major", "🟡"),
        ("MEDIUM", "major", "MEDIUM"),
        ("nit:", "minor", "nit"),
        ("[non-blocking]", "minor", "non-blocking"),
        ("【重大】", "critical", "重大"),
        ("重要度: 中", "major", "中"),
    ],
)
def test_severities_keep_the_reviewers_word(mark, severity, label):
    (claim,) = read_import(f"1. {mark} `a.py:1` the loop never ends").claims
    assert (claim.severity, claim.label, claim.title) == (severity, label, "the loop never ends")


def test_a_findings_parts():
    (claim,) = read_import(
        "### 2. [High] `List<String>` is shared\n**File:** `a.py:3`\n\nTwo threads write it.\n\n"
        "**Evidence:** it fails under load\n**Fix:** copy it\n"
    ).claims
    assert claim.title == "`List<String>` is shared"
    assert "Two threads write it." in claim.body
    assert (claim.evidence, claim.suggestion) == ("it fails under load", "copy it")


def test_a_status_is_no_title():
    (claim,) = read_import("1. **PARTIALLY FIXED** — `a.py:3` accepts blanks.").claims
    assert "accepts blanks" in claim.title


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("### 1.2 Retries never stop (High)", "Retries never stop"),
        ("### P1｜再試行が止まらない", "再試行が止まらない"),
        ("- High: `a.py:1` and `b.py:2` disagree", "`a.py:1` and `b.py:2` disagree"),
    ],
)
def test_a_title_loses_its_marks_but_not_its_subject(written, title):
    assert [claim.title for claim in read_import(written).claims] == [title]
