"""Markdown in what agents write: what counts as markup, and what never does."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reviewtui.core.text import prose
from reviewtui.core.views.markdown import _written


@pytest.mark.parametrize(
    "line",
    [
        "__init__ calls _helper_ and snake_case_name",
        "f(*args, **kwargs) and a*b*c and 2 ** 3 ** 4",
        "src/**/*.py or **/*.js",
        r"List<String>, &amp; [a](b) ![c](d) <b>e</b> C:\new\*x [red]y[/red]",
        "an unclosed `tick and **star",
    ],
)
def test_code_that_looks_like_markup_keeps_every_character(line):
    assert "".join(text for text, _ in prose.inline(line)) == line


def test_code_and_emphasis_are_picked_out():
    assert prose.inline("**Bad**: `a*b` is *not* ``x`y``、これは**重要**です") == [
        ("Bad", "strong"), (": ", ""), ("a*b", "code"), (" is ", ""), ("not", "em"), (" ", ""),
        ("x`y", "code"), ("、これは", ""), ("重要", "strong"), ("です", ""),
    ]  # fmt: skip


def test_a_longer_fence_holds_a_shorter_one_and_an_open_one_runs_to_the_end():
    found = prose.blocks("See:\n````md\n```\nx\n```\n````\nand\n  ~~~\n  if y:\n      z")
    assert [each[:2] for each in found] == [
        ("See:", None), ("```\nx\n```", "md"), ("and", None), ("if y:\n    z", ""),
    ]  # fmt: skip


PIECES = [
    "`",
    "``",
    "```",
    "~~~",
    "\n",
    "\n\n",
    "    ",
    " ",
    "- a",
    "**",
    "b",
    "<img>",
    "[l](u)",
    "\\",
]


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_becomes_html_or_a_link_in_the_export(text):
    page = MarkdownIt().render(_written(text, "> ") + "\n\nafter")
    assert "<img" not in page and "<a " not in page and page.endswith("<p>after</p>\n")
