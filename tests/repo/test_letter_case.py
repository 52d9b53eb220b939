"""Names that differ only in case. Where the disk tells them apart, its calls are made not to."""

import os

import pytest

from reviewtui.core.repo import files
from reviewtui.core.repo.patching import PatchConflict
from tests.repo.trees import fill, listing


@pytest.fixture
def folding(tree, monkeypatch):
    root, listdir = str(tree.root), os.listdir

    def fold(path):
        if not (isinstance(path, str) and path.startswith(f"{root}/")):
            return path
        folder, name = os.path.split(path)
        folder = fold(folder)
        names = listdir(folder) if os.path.isdir(folder) else []
        return os.path.join(folder, next((n for n in names if n.lower() == name.lower()), name))

    def folded(call):
        return lambda *arguments, **options: call(*map(fold, arguments), **options)

    for name in ("lstat", "open", "access", "unlink", "rmdir", "mkdir", "replace", "listdir"):
        monkeypatch.setattr(os, name, folded(getattr(os, name)))
    monkeypatch.setattr(files, "open", folded(open), raising=False)
    return tree


def test_a_file_exists_only_as_its_folders_spell_it(folding):
    fill(folding.root, {"Src/Util.py": b"a"})
    assert os.path.lexists(f"{folding.root}/src/util.py")
    paths = ("Src/Util.py", "Src/util.py", "src/Util.py")
    found = [bool(files.read_entry(str(folding.root), path, folding.blobs)) for path in paths]
    assert found == [True, False, False]


@pytest.mark.parametrize(
    ("old", "new"), [("Util.py", "util.py"), ("Src/a.py", "src/a.py"), ("Deploy", "deploy/a")]
)
def test_a_rename_to_another_case_lands_and_comes_out(folding, old, new):
    fill(folding.root, {old: b"old"})
    folding.apply(1, {old: b"old"}, {new: b"new"})
    assert listing(folding.root) == {new: b"new"}
    folding.undo(1)
    assert listing(folding.root) == {old: b"old"}


def test_a_file_is_neither_replaced_nor_removed_under_another_spelling(folding):
    fill(folding.root, mine := {"Util.py": b"mine"})
    with pytest.raises(PatchConflict):
        folding.apply(1, {}, {"util.py": b"new"})
    files.write_all(str(folding.root), {"util.py": None}, folding.blobs)
    assert listing(folding.root) == mine


def test_no_folder_is_listed_where_case_matters(tree, monkeypatch):
    fill(tree.root, {"Src/Util.py": b"a"})
    if (tree.root / "SRC").exists():
        pytest.skip("this disk folds case")
    monkeypatch.delattr(os, "listdir")
    assert files.read_entry(str(tree.root), "Src/Util.py", tree.blobs)
