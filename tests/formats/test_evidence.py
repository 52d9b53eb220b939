"""A finding follows its quote, but only where that leaves no doubt."""

import pytest

from reviewtui.core.formats.evidence import at_evidence
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.text.edit import Edit

LINES = [
    "def total(price, tax):",
    "    log(price)",
    "    net = price - tax",
    "",
    "    return round(net)",
    "def other():",
    "    log(price)",
    "    return total(None, 0)",
]


def placed(evidence, line=6, title="Wrong", **more):
    claim = Claim("major", title, file="a.py", line=line, evidence=evidence, **more)
    return at_evidence(claim, LINES)


@pytest.mark.parametrize(
    "evidence",
    [
        "net = price - tax",
        "\tnet  =  price - tax\r\n",
        "`net = price - tax` takes it off",
        "`= price - tax`",
        "```python\nnet = price - tax\n```\nIt is taken off.",
        "-    net = price\n+    net = price - tax",
        "21:     net = price - tax",
    ],
)
def test_it_moves_to_its_quote_and_says_so(evidence):
    claim = placed(evidence)
    assert claim.line == 3 and claim.evidence.startswith(evidence)
    assert "cited line 6" in claim.evidence


def test_a_quote_of_several_lines_gives_a_range_even_from_past_the_end():
    claim = placed("net = price - tax\nreturn round(net)", line=90)
    assert (claim.line, claim.end_line) == (3, 5)


@pytest.mark.parametrize(
    ("evidence", "more"),
    [
        ("log(price)", {}),  # twice in the file
        ("`round`", {}),  # may match by chance
        ("net = price + tax", {}),
        ("The caller has `return total(None, 0)`", {"line": 3}),
        ("`return total(None, 0)` reaches `price`", {"line": 3}),
        ("return total(None, 0)", {"line": 3, "title": "`price` may be None"}),
        ("net = price - tax\nreturn round(net)", {"line": 5}),
        ("net = price - tax", {"line": None}),
        ("net = price - tax", {"edits": (Edit("a.py", 6, 1, 6, 2, "x"),)}),
        ("``` \n\n```", {}),
    ],
)
def test_otherwise_it_stays(evidence, more):
    claim = placed(evidence, **more)
    assert (claim.line, claim.evidence) == (more.get("line", 6), evidence)
