"""A fix has left the tree when the user has taken out all that it did to a file."""

import pytest

from reviewtui.core.repo.blobs import InMemory, Unkept
from reviewtui.core.review.checks import survival
from reviewtui.core.review.model.patch import Change, Entry, Write


def gone(*versions):
    """Fixes 1, 2 and so on lead from each version to the next, and the user makes the last."""
    blobs = InMemory(Unkept())
    *made, now = (
        None
        if each is None
        else Entry(0o100644, blobs.put(each.replace("|", "\n").encode() + b"\n"))
        for each in versions
    )
    writes = [
        Write(n, n, 1, (Change("a", *made[n - 1 : n + 1]),), False) for n in range(1, len(made))
    ]
    return survival.gone(range(1, len(made)), writes, lambda _: now, blobs)


@pytest.mark.parametrize(
    "versions",
    [
        ("a|x=1", "a|x=2", "a|x=2"),
        ("a|x=1", "a|x=2", "x=2|mine|a"),
        ("a|x=1", "a|x=2", "a|x = 2"),
        ("a", "a|b|c", "a|b|mine"),
        ("a|b|c", "a|c", "a|c|mine"),
        ("x=1", "x=2", "x=3", "x=3|mine"),
    ],
    ids=["untouched", "moved", "spaced", "edited in part", "a removal", "built on by a later fix"],
)
def test_it_is_still_there(versions):
    assert gone(*versions) == set()


@pytest.mark.parametrize(
    "versions",
    [
        ("a|x=1", "a|x=2", "a|x=1"),
        ("a|x=1", "a|x=2", "a|x=0"),
        ("a|x=1", "a|x=2", None),
        ("end|a", "end|a|end", "end|a|mine"),
        ("a|b|c", "a|c", "a|b|c"),
        ("a|b|c", "a|c", "committed"),
        ("x = 1", "x =  1", "x = 1"),
        ("a", None, "a"),
    ],
)
def test_it_is_gone(versions):
    assert gone(*versions) == {1}


def test_only_the_fix_that_was_taken_out_is_gone():
    assert gone("x=1|y=1", "x=2|y=1", "x=2|y=2", "x=1|y=2") == {1}
