import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtui.core.review.matching.groups import same_causes
from reviewtui.core.review.model.claim import Claim

PAIRS = json.loads((Path(__file__).parent / "data" / "finding-pairs.json").read_text("utf-8"))


def claim(title, body="", file="a.py", line=None, **fields):
    return Claim("major", title, body, file, line, **fields)


@pytest.mark.parametrize(
    ("one", "reworded", "other"),
    [
        (
            "average divides by zero for an empty list",
            "ZeroDivisionError in average when values is empty",
            "average rounds its result down",
        ),
        (
            "retry_count is never reset after a success",
            "A successful call does not reset retryCount",
            "The token is written to the log after a failure",
        ),
        (
            "空のリストでゼロ除算が起きる",
            "リストが空のときゼロ除算エラーになります",
            "ファイルが閉じられていない",
        ),
        ("ﾀｲﾑｱｳﾄが未設定", "タイムアウトを設定していない", "戻り値の型が違う"),
    ],
)
def test_a_rewording_pairs_and_another_cause_does_not(one, reworded, other):
    assert same_causes([claim(other), claim(reworded)], [claim(one)]) == {1: 0}
    assert same_causes([claim(one)], [claim(other), claim(reworded)]) == {0: 1}
    assert same_causes([claim(other)], [claim(one)]) == {}


def test_most_rewordings_find_each_other_in_one_long_review():
    new, known = ([claim(*pair[side][:2]) for pair in PAIRS["repeats"]] for side in ("new", "old"))
    pairs = same_causes(new, known)
    right = sum(one == other for one, other in pairs.items())
    assert right >= 0.65 * len(new)
    assert len(pairs) - right <= 3


def test_the_body_speaks_where_the_titles_differ():
    one = claim("Uploads are cut short", "The retry loop drops the last chunk of the buffer.")
    other = claim("Off by one", "On retry, the loop stops before the buffer's last chunk.")
    assert same_causes([one], [other]) == {0: 0}


def test_only_the_closest_of_two_pairs():
    new = [claim("The cache is never evicted or logged"), claim("Cache entries are never evicted")]
    assert same_causes(new, [claim("The cache never evicts its entries")]) == {1: 0}


def test_words_that_a_reviewer_puts_in_every_finding_count_for_little():
    causes = "races with shutdown", "ignores the proxy", "logs the token", "retries forever"
    new = [claim(f"Upload worker {cause}") for cause in causes]
    assert same_causes(new, [claim("Upload worker leaks a socket")]) == {}


@pytest.mark.parametrize(
    ("place", "pairs"),
    [
        ({"line": 14}, {0: 0}),
        ({"line": None}, {0: 0}),
        ({"file": None}, {0: 0}),
        ({"line": 400}, {}),
        ({"line": 10, "file": "b.py"}, {}),
    ],
)
def test_the_same_words_elsewhere_are_another_finding(place, pairs):
    title = "The handle is never closed"
    assert same_causes([claim(title, **place)], [claim(title, line=10)]) == pairs


def test_a_line_inside_a_long_range_is_the_same_place():
    title = "The handle is never closed"
    assert same_causes([claim(title, line=400)], [claim(title, line=10, end_line=420)]) == {0: 0}


def test_instances_of_one_defect_pair_by_their_lines():
    new, known = ([claim("Bare except", line=n) for n in lines] for lines in ((31, 9), (10, 30)))
    assert same_causes(new, known) == {0: 1, 1: 0}


def test_findings_that_differ_only_in_a_name_each_find_their_own():
    new = [claim(f"handle_{n} is never closed") for n in range(150)]
    known = [claim(f"handle_{n} leaks") for n in range(150)]
    assert same_causes(new, known) == {n: n for n in range(150)}


CLAIMS = st.lists(
    st.builds(
        claim,
        st.sampled_from(["leak", "a leak of memory", "the", ""]),
        st.text(max_size=8),
        line=st.none() | st.integers(1, 200),
    ),
    max_size=4,
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(CLAIMS, CLAIMS)
def test_it_does_not_matter_which_reviewer_answers_first(one, other):
    pairs = same_causes(one, other)
    assert pairs == {b: a for a, b in same_causes(other, one).items()}
