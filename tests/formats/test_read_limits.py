"""Past the limits a quick refusal, and below them linear time."""

import cProfile
import json
from contextlib import suppress

import pytest

from reviewtui.core.errors import UserError
from reviewtui.core.formats import limits
from reviewtui.core.formats.reply import read_import, read_reply

FINDING = {"severity": "major", "file": "a.py", "line": 3, "title": "It leaks"}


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
def test_past_a_limit_is_refused(name, monkeypatch):
    if name == "Markdown findings":  # they are slow to read, and JSON meets the real limit
        monkeypatch.setattr(limits, "MAX_FINDINGS", 100)
    with pytest.raises(UserError) as refusal:
        read_import(TOO_LARGE[name]())
    assert refusal.value.code == "too_large"


def test_five_thousand_findings_are_all_read():
    assert [claim.line for claim in read_import(many(5000)).claims] == list(range(1, 5001))


@pytest.mark.parametrize(
    "unit", ["a", " ", "`", "*", "[a](", '{"a":1 x', '"', "a/", "a.py:1 ", "🔴 ", "|", "1", "no "]
)
def test_a_long_run_of_one_thing_is_read(unit):
    """At this length a pattern that backtracks would stall the suite."""
    (claim,) = read_import(f"## Findings\n- High: it{unit * (100_000 // len(unit))}y").claims
    assert claim.severity == "critical"
    run = unit * (100_000 // len(unit))
    reading = read_reply(f"1. [major] it{run}y\n2. it{run}y\n\nREVIEW_RESULT: approved")
    assert [claim.severity for claim in reading.claims] == ["major", "unclassified"]


def calls_to_read(text):
    """The work that reading takes, in a unit that a busy machine does not change."""
    with cProfile.Profile() as profile, suppress(UserError):
        read_import(text)
    return sum(entry.callcount for entry in profile.getstats())


GROWING = {
    "list": many,
    "our layout": lambda n: many(n).replace("P2", "major"),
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
