"""Generated edits whose right result is known: a fix in one function, while functions move."""

import functools
import random
from collections import Counter

import pytest

from reviewtui.core.repo import merging, patching
from tests.repo.trees import fill

CASES = 900
COMMON = ["log(data)", "sync()", "return data", "check(path)", "data = read(path)"]


def function(rng, name):
    body = [
        rng.choice(COMMON) if rng.random() < 0.7 else f"{name}_step{i}()"
        for i in range(rng.randint(2, 5))
    ]
    return [f"def {name}(path, data):", *(f"    {line}" for line in body)]


def case(seed):
    """A file: as it was, with the fix, with the user's moves, and with both."""
    rng = random.Random(seed)
    plain = {f"f{i}": function(rng, f"f{i}") for i in range(rng.randint(3, 6))}
    order = list(plain)
    target, moved = rng.choice(order), list(order)
    while moved == order:
        for _ in range(rng.randint(1, 2)):
            moved.insert(rng.randrange(len(order)), moved.pop(rng.randrange(len(order))))
    if rng.random() < 0.3:
        plain["new"] = function(rng, "new")
        moved.insert(rng.randint(0, len(moved)), "new")
    lines, (removed, added) = list(plain[target]), rng.choice([(1, 1), (1, 0), (0, 1)])
    at = rng.randint(1, len(lines) - removed)
    lines[at : at + removed] = ["    mended()"] * added
    return [
        "\n\n".join("".join(f"{line}\n" for line in source[name]) for name in names).encode()
        for names in (order, moved)
        for source in (plain, {**plain, target: lines})
    ]


def outcome(result, right):
    return "conflict" if result is None else "right" if result == right else "misplaced"


@pytest.mark.parametrize("undo", [False, True], ids=["applying", "undoing"])
def test_moved_code_misplaces_no_edit(tree, undo, monkeypatch):
    # Our merge asks git the very question that the comparison does.
    monkeypatch.setattr(merging, "by_git", functools.cache(merging.by_git))
    ours, gits = Counter(), Counter()
    for seed in range(CASES):
        plain, fixed, moved, both = case(seed)
        sides, right = ((fixed, both, plain), moved) if undo else ((plain, moved, fixed), both)
        gits[outcome(merging.by_git(*sides), right)] += 1
        tree.writes.clear()
        if undo:
            fill(tree.root, {"a": plain})
            tree.apply(1, {"a": plain}, {"a": fixed})
        fill(tree.root, {"a": sides[1]})
        try:
            tree.undo(1) if undo else tree.apply(1, {"a": plain}, {"a": fixed})
            ours[outcome((tree.root / "a").read_bytes(), right)] += 1
        except patching.PatchConflict:
            ours["conflict"] += 1
    print(f"ours {dict(ours)}, git {dict(gits)}")
    assert ours["misplaced"] == 0, gits
    assert ours["right"] >= 0.8 * gits["right"] > CASES / 4
