import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtui.core.review.matching.repeats import LocatedClaim, match
from reviewtui.core.review.model.claim import Claim

PAIRS = json.loads((Path(__file__).parent / "data" / "finding-pairs.json").read_text("utf-8"))


def seen(title, body="", code="", line=20, **fields):
    fields = {"file": "a.py", "line": line} | fields
    return LocatedClaim(Claim("major", title, body, **fields), line, code)


def sides(pair):
    return seen(*pair["new"], line=20 + pair["lines_off"]), seen(*pair["old"])


def test_most_reworded_repeats_match():
    missed = [
        new.claim.title for new, old in map(sides, PAIRS["repeats"]) if match(new, [old]) is None
    ]
    assert len(missed) <= 0.2 * len(PAIRS["repeats"]), missed


@pytest.mark.parametrize("pair", PAIRS["distinct"], ids=lambda pair: pair["new"][0])
def test_look_alikes_stay_two(pair):
    new, old = sides(pair)
    assert match(new, [old]) is None
    assert match(old, [new]) is None


def test_a_repeat_follows_its_code_and_the_new_bug_beside_it_does_not():
    code = "return total / len(items)"
    old = LocatedClaim(Claim("major", "Division by zero on an empty list", "", "a.py", 5), 45, code)
    other = seen("Total overflows", code="total += n", line=44)
    assert match(seen("An empty list divides by zero", code=code, line=45), [other, old]) == 1
    assert match(seen("Integer total is truncated", code=code, line=45), [old]) is None


def test_code_identifies_a_finding_whose_line_was_lost():
    old = seen("File handle is never closed", code="f = open(path)", line=None)
    assert match(seen("The opened file leaks", code="  f = open(path)", line=300), [old]) == 0
    assert match(seen("The opened file leaks", code="g = open(other)", line=300), [old]) is None


def test_a_line_inside_the_earlier_range_is_the_same_place():
    old = seen("File handle is never closed", code="f = open(p)\nreturn f.read()", end_line=21)
    assert match(seen("File handle is never closed", code="return f.read()", line=21), [old]) == 0


def test_each_hit_of_a_lint_rule_matches_only_itself():
    hits = [seen("Do not use bare `except`", "", "except:", n, category="E722") for n in (3, 6)]
    assert [match(hit, hits) for hit in hits] == [0, 1]
    assert match(hits[1], hits[:1]) is None
    assert match(seen("Do not use bare `except`", "", "except:", 3, category="B001"), hits) is None


def test_a_specific_title_needs_no_matching_body_but_a_stock_one_does():
    bodies = "The slice stops early.", "Uploads end up truncated."
    for title, expected in (("Retry drops the last chunk", 0), ("Potential bug", None)):
        assert match(seen(title, bodies[0]), [seen(title, bodies[1])]) == expected


def test_another_file_never_matches():
    assert match(seen("Cache grows", file="b.py"), [seen("Cache grows")]) is None


def test_two_equally_likely_candidates_are_doubt():
    earlier = [seen("The last chunk is dropped on retry"), seen("Retry drops the last chunk")]
    new = seen("The final chunk is lost on retry")
    assert match(new, earlier[:1]) == 0
    assert match(new, earlier) is None


def test_findings_that_differ_only_in_a_name_each_match_their_own():
    def findings(wording):
        return [seen(wording.format(n), code=f"use(v_{n})", line=n + 1) for n in range(40)]

    earlier, again = findings("`v_{}` is never closed"), findings("`v_{}` leaks")
    assert [match(new, earlier) for new in again] == list(range(40))


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text(), st.text(), st.text(), st.none() | st.integers(1, 30))
def test_any_finding_repeats_itself(title, body, code, line):
    one = seen(title, body, code, line)
    assert match(one, [one]) == 0
    assert match(one, [seen(body, title, code)]) in (0, None)
