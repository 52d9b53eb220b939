"""A patch that counts in some other text than the file's is dropped."""

import pytest

from reviewtui.core.formats.placing import bears_out, outside_cells, with_fitting_patch
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.text.edit import Edit


def claim(file="a.py", column=5, **more):
    edits = (Edit(file, 2, column, 2, column + 1, "3"),)
    return Claim("major", "Wrong", file=file, line=2, edits=edits, **more)


@pytest.mark.parametrize(
    ("file", "data", "kept"),
    [
        ("a.py", b"a = 1\r\nb = 2\r\n", True),
        ("a.py", "# 値\nb = 2\n".encode("cp932"), True),
        ("a.py", "a = 1\n値 = 2\n".encode("cp932"), False),
        ("a.py", "a = 1\nb = 2\n".encode("utf-16"), False),
        ("a.py", b"a = 1\rb = 2\nc = 4\n", False),
        ("a.ipynb", b'{\n "cells": []}\n', False),
    ],
)
def test_a_patch_needs_lines_and_columns_that_count_alike(file, data, kept):
    assert bool(with_fitting_patch(claim(file), data).edits) == kept


def test_a_tools_line_in_a_notebook_is_kept_only_as_a_note():
    placed = outside_cells(claim("a.ipynb"))
    assert (placed.line, placed.edits) == (None, ()) and "line 2" in placed.evidence


def test_the_file_must_have_the_reports_snippet_and_columns():
    data = b"a = 1\nb = 2\n"
    assert bears_out(claim(snippet="b = 2\n"), data)
    assert not bears_out(claim(snippet="a = 1"), data)
    assert not bears_out(claim(column=30), data)
