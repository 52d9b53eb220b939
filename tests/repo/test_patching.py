import os
import random
import subprocess

import pytest

from reviewtui.core.repo import merging
from reviewtui.core.repo.patching import PatchConflict
from reviewtui.core.text.merge import BOM, Conflict
from tests.repo.trees import LINK, SCRIPT, fill, listing


def text(letters):
    return "".join(f"{each}\n" for each in letters).encode()


def put(tree, patch, **after):
    now = listing(tree.root)
    tree.apply(patch, {name: now.get(name) for name in after}, after)


@pytest.mark.parametrize("between", [b"", b"\xff\xfe\r\nkept\n"], ids=["neighbours", "apart"])
def test_a_merge_and_its_undo_keep_every_byte(tree, between):
    def version(one, other):
        return {"a": BOM + one + b"\r\n" + between + other}

    fill(tree.root, version(b"mine", b"\x80"))
    tree.apply(1, version(b"old", b"\x80"), version(b"old", b"\x81"))
    assert listing(tree.root) == version(b"mine", b"\x81")
    fill(tree.root, version(b"later", b"\x81"))
    tree.undo(1)
    assert listing(tree.root) == version(b"later", b"\x80")
    assert not [path for path in tree.root.parent.glob("cache/**/*") if path.is_file()]


def test_git_merges_apart_edits_whatever_the_users_settings(tree, monkeypatch):
    (settings := tree.root / "gitconfig").write_text("[merge]\nconflictStyle = unheard-of\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    assert merging.by_git(text("abcd"), text("Abcd"), text("abcD")) == text("AbcD")
    assert merging.by_git(text("abcd"), text("Abcd"), text("aBcd")) is None


def test_a_merge_needs_no_room_in_the_cache(tree):
    (tree.root.parent / "cache").write_text("not a folder")
    assert merging.merged(text("abcd"), text("Abcd"), text("abcD")) == text("AbcD")


def test_a_line_that_both_sides_add_is_never_doubled(tree):
    with pytest.raises(Conflict):
        merging.merged(text("abc"), text("axbc"), text("axBc"))


def test_a_trivial_merge_starts_no_process(tree, monkeypatch):
    monkeypatch.delattr(subprocess, "Popen")
    for sides in ("aab", "aba", "abb"):
        assert merging.merged(*map(text, sides)) == text("b")


def test_all_writes_of_a_patch_come_out_around_those_of_another(tree):
    fill(tree.root, {"a": text("abcdefg"), "b": text("xy")})
    put(tree, 1, a=text("aBcdefg"), new=text("mno"))
    put(tree, 2, a=text("aBcdeFg"))
    put(tree, 1, a=text("a12cdeFg"), b=text("Xy"), new=text("mnO"))
    fill(tree.root, {"b": text("Xyz")})
    tree.undo(1)
    assert listing(tree.root) == {"a": text("abcdeFg"), "b": text("xyz")}
    put(tree, 3, a=text("a12cdeFg"))
    tree.undo(2)
    assert listing(tree.root)["a"] == text("a12cdefg")
    tree.undo(3)
    assert listing(tree.root)["a"] == text("abcdefg")


def test_tests_that_end_alike_come_out_after_a_redo_and_a_removal(tree):
    def file(*cases):
        return b"".join(b"\ntest(%d, t => {\n  t.end();\n});\n" % each for each in cases)

    fill(tree.root, {"a": file(0)})
    put(tree, 1, a=file(0, 1))
    put(tree, 2, a=file(0, 1, 2))
    tree.undo(1)
    put(tree, 3, a=file(0, 1, 2))
    put(tree, 2, a=file(0, 1))
    tree.undo(3)
    assert listing(tree.root) == {"a": file(0)}


def test_a_fix_comes_out_after_the_check_moved_its_line(tree):
    fill(tree.root, {"a": text("bcdefg")})
    put(tree, 1, a=text("bcadefg"))
    put(tree, 1, a=text("abcdefg"))
    fill(tree.root, {"a": text("abcdefG")})
    tree.undo(1)
    assert listing(tree.root) == {"a": text("bcdefG")}


def test_a_file_that_the_check_put_back_is_left_out_of_the_undo(tree):
    fill(tree.root, {"a": text("a")})
    put(tree, 1, a=text("b"))
    put(tree, 1, a=text("a"))
    tree.undo(1)
    assert tree.writes[-1].changes == ()


def test_an_edit_to_the_reformatted_lines_stops_the_whole_undo(tree):
    fill(tree.root, {"a": text("a"), "b": text("b")})
    put(tree, 1, a=text("A"))
    put(tree, 1, b=text("B"))
    fill(tree.root, {"b": text("m")})
    with pytest.raises(PatchConflict, match=r"^b$"):
        tree.undo(1)


def test_many_fixes_come_out_in_any_order_without_replaying_all_for_each(tree):
    def version(made):
        def line(i):
            if i // 10 not in made or i % 10 not in (0, 5):
                return f"line {i}\n" if i % 2 else "    pass\n"
            return f"fixed {i}\n" * (i // 10 % 3)

        return "".join(map(line, range(2000))).encode()

    made, order = set(), list(range(200))
    fill(tree.root, {"a": version(made)})
    for n in order:
        made.add(n)
        put(tree, n + 1, a=version(made))
    random.Random(0).shuffle(order)
    tree.blobs.reads = 0
    for n in order:
        made.remove(n)
        tree.undo(n + 1)
        assert listing(tree.root) == {"a": version(made)}
    assert tree.blobs.reads < 10 * len(order)


KINDS = {
    "file": {"deploy": (SCRIPT, b"one\n")},
    "folder": {"deploy/main": (SCRIPT, b"two\n"), "deploy/deep/er": b"three\n"},
    "link": {"deploy": (LINK, b"elsewhere")},
}
SWAPS = [(one, other) for one in KINDS for other in KINDS if one != other]
BYSTANDER = {"elsewhere/main": b"not in the change\n"}


@pytest.mark.parametrize(("one", "other"), SWAPS)
def test_a_name_changes_its_kind_and_back(tree, one, other):
    fill(tree.root, KINDS[one] | BYSTANDER)
    tree.apply(1, KINDS[one], KINDS[other])
    assert listing(tree.root) == KINDS[other] | BYSTANDER
    tree.undo(1)
    assert listing(tree.root) == KINDS[one] | BYSTANDER


def test_a_folder_that_holds_other_files_stays_a_folder(tree):
    fill(tree.root, KINDS["file"])
    tree.apply(1, KINDS["file"], KINDS["folder"])
    fill(tree.root, mine := {"deploy/deep/.env": b"mine\n"})
    with pytest.raises(PatchConflict):
        tree.undo(1)
    with pytest.raises(PatchConflict):
        tree.apply(2, KINDS["folder"], KINDS["link"])
    assert listing(tree.root) == KINDS["folder"] | mine


def test_empty_folders_give_way_to_a_file(tree):
    (tree.root / "deploy/empty").mkdir(parents=True)
    tree.apply(1, {}, KINDS["file"])
    assert listing(tree.root) == KINDS["file"]


@pytest.mark.parametrize("kind", ["file", "link"])
def test_nothing_is_written_through_a_file_or_link_that_stays(tree, kind):
    fill(tree.root, KINDS[kind] | BYSTANDER)
    with pytest.raises(PatchConflict):
        tree.apply(1, {}, KINDS["folder"])
    assert listing(tree.root) == KINDS[kind] | BYSTANDER


def test_a_pipe_is_not_taken_for_a_free_name(tree):
    os.mkfifo(tree.root / "deploy")
    with pytest.raises(PatchConflict):
        tree.apply(1, {}, KINDS["file"])


def test_a_folder_keeps_its_mode_when_its_only_file_is_renamed(tree):
    fill(tree.root, {"private/a": b"a"})
    (tree.root / "private").chmod(0o700)
    tree.apply(1, {"private/a": b"a"}, {"private/b": b"a"})
    assert (tree.root / "private").stat().st_mode & 0o777 == 0o700


def test_the_longest_name_can_be_written(tree):
    tree.apply(1, {}, longest := {"n" * 255: b"a"})
    assert listing(tree.root) == longest
