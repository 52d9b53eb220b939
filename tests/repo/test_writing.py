"""The writer of the user's tree, with a real ledger and real kills."""

import itertools
import json
import os
import signal
import subprocess
import sys

import pytest

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import tree_writer
from reviewtui.core.repo import files, merging, pool
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.review.model.patch import Change, Entry
from reviewtui.core.store import codec
from reviewtui.core.store.ledger import Ledger
from tests.repo.test_patching import BYSTANDER, KINDS, SWAPS, text
from tests.repo.trees import FILE, changes, entry, fill, listing

EFFECTS = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "os.chmod")


@pytest.fixture
def root(tree, monkeypatch):
    subprocess.run(["git", "init", "-q", tree.root], check=True)
    # What is written does not depend on the review that it is written for.
    monkeypatch.setattr(Ledger, "load", lambda *_: None)
    monkeypatch.setattr(Ledger, "update", lambda *_: None)
    return tree.root


def write(root, plan, at_the_end=lambda: None):
    checkout = Checkout.open(str(root))
    try:
        with tree_writer.tree_lock(checkout, None):
            tree_writer.write(checkout, plan(checkout.ledger), lambda: True, at_the_end)
    finally:
        checkout.ledger.close()


def recover(root):
    write(root, lambda _: [])


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def killed(action, before=0, events=EFFECTS):
    """Run `action` in a child that dies before its Nth effect. Returns whether it died."""
    if (pid := os.fork()) == 0:
        seen, code = itertools.count(1), 1
        try:
            sys.addaudithook(lambda event, _: event in events and next(seen) == before and die())
            action()
            code = 0
        finally:
            os._exit(code)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    assert code in (0, -signal.SIGKILL)
    return bool(code)


def interrupt(root, before, after):
    """Leave the files written, and no event to say so."""
    assert killed(lambda: write(root, lambda ledger: changes(ledger, before, after), die))


@pytest.mark.parametrize(("one", "other"), SWAPS)
def test_a_kill_at_any_moment_of_a_write_or_its_roll_back_loses_nothing(root, one, other):
    before = KINDS[one] | {"run": (0o100744, b"a\n")}
    after = KINDS[other] | {"run": b"b\n", "new/deep/file": b"c\n"}
    fill(root, before | BYSTANDER)
    for moment in itertools.count(1):
        interrupt(root, before, after)
        died = killed(lambda: recover(root), moment)
        recover(root)
        assert listing(root) == before | BYSTANDER
        if not died:
            break
    for moment in itertools.count(1):
        if not killed(lambda: write(root, lambda blobs: changes(blobs, before, after)), moment):
            break
        recover(root)
        if listing(root) == after | BYSTANDER:  # the kill came after the commit
            break
        assert listing(root) == before | BYSTANDER
    assert moment > 8
    assert listing(root) == after | BYSTANDER


def test_a_roll_back_keeps_what_the_user_has_done_since(root):
    before = KINDS["file"] | {"a": text("abcd"), "b": text("b")}
    fill(root, before)
    interrupt(root, before, KINDS["folder"] | {"a": text("Abcd"), "b": text("B")})
    fill(root, {"deploy/mine": b"mine", "a": text("AbcD")})
    recover(root)
    assert listing(root) == {"deploy/mine": b"mine", "a": text("abcD"), "b": text("b")}


def test_a_write_is_rolled_back_after_the_repository_has_moved(root):
    fill(root, {"a": b"old"})
    interrupt(root, {"a": b"old"}, {"a": b"new"})
    recover(moved := root.rename(root.with_name("moved")))
    assert listing(moved) == {"a": b"old"}


def test_a_checkout_rolls_back_only_its_own_write(root):
    git = ["git", "-C", root, "-c", "user.name=a", "-c", "user.email=a@example.com"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "--no-gpg-sign", "-mfirst"], check=True)
    subprocess.run([*git, "worktree", "add", "-q", linked := root.with_name("linked")], check=True)
    for one, other in ((root, linked), (linked, root)):
        fill(other, {"a": b"new"})
        fill(one, {"a": b"old"})
        interrupt(one, {"a": b"old"}, {"a": b"new"})
        recover(other)
        recover(one)
        assert (listing(one), listing(other)) == ({"a": b"old"}, {"a": b"new"})


def test_a_journal_entry_under_the_checkouts_path_is_rolled_back(root):
    fill(root, {"a": b"new"})
    ledger = Checkout.open(str(root)).ledger
    left = json.dumps(codec.encode(tuple(changes(ledger, {"a": b"old"}, {"a": b"new"}))))
    ledger.query("INSERT INTO journal VALUES (?, ?)", os.fsencode(root), left)
    ledger.close()
    recover(root)
    assert listing(root) == {"a": b"old"}


@pytest.mark.parametrize("after", [None, b"new"], ids=["delete", "overwrite"])
@pytest.mark.parametrize("limit", [2, 100], ids=["too large", "never stored"])
def test_bytes_that_the_ledger_lacks_are_never_lost(root, tree, monkeypatch, limit, after):
    monkeypatch.setattr(files, "SIZE_LIMIT", limit)
    fill(root, mine := {"a": b"a week of work"})
    before = files.read_entry(str(root), "a", tree.blobs)
    with pytest.raises(PatchConflict):
        write(root, lambda ledger: [Change("a", before, entry(ledger, after))])
    assert listing(root) == mine


def test_a_file_that_the_caller_did_not_know_of_is_never_lost(root):
    fill(root, mine := {"a": b"mine", "b/c": b"mine"})
    with pytest.raises(tree_writer.TreeMoved):
        write(root, lambda ledger: changes(ledger, {}, {"a": b"new"}))
    with pytest.raises(PatchConflict):
        write(root, lambda ledger: [Change("b", None, Entry(FILE, ledger.put(b"new")))])
    assert listing(root) == mine


def test_what_a_killed_merge_leaves_is_cleared(tree):
    def left():
        return [path for path in tree.root.parent.rglob("*") if path.is_file()]

    sides = text("abcd"), text("Abcd"), text("abcD")
    assert killed(lambda: merging.merged(*sides), 1, ["subprocess.Popen"])
    assert left()
    pool.clear_orphans()
    assert not left()
