"""What of a change goes to the reviewer, what stays out, and what the ledger keeps."""

import os

import pytest

from reviewtui.core.engine.api import start
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.repo import diffs
from tests.support.project import PNG

LINE = "DELETE FROM 在庫一覧 WHERE 注文が取り消されたとき;"
SECRET = "not-a-real-secret"


def planned(project, **asked):
    """The round as it would open, its diff, and every byte that would be stored."""
    plan = start.plan(Checkout.open(str(project.root)), start.StartOptions(**asked))
    stored = b"".join(plan.blobs.added.values())
    return plan.opened, plan.diff, stored + plan.diff.encode()


@pytest.mark.parametrize("tracked", [False, True], ids=["new", "tracked"])
@pytest.mark.parametrize(
    "data",
    [f"-- \0\n{LINE}\n".encode(), f"{LINE}\r\n".encode("utf-16"), f"{LINE}\n".encode("shift_jis")],
    ids=["a NUL byte", "UTF-16", "Shift_JIS"],
)
def test_source_that_git_takes_for_binary_or_garbles_is_sent(inside, data, tracked):
    if tracked:
        inside.commit({"tidy.sql": "-- nothing\n"})
    inside.write({"tidy.sql": data})
    assert f"+{LINE}" in planned(inside)[1]


def test_what_is_not_text_goes_unreviewed_only_if_its_name_or_the_base_says_so(inside):
    inside.commit({".gitattributes": "*.map binary\n*.raw -diff\n*.sh -text\n"})
    names = ("logo.PNG", "level.map", "a/b.raw", "run.sh", "hidden.py", "png")
    inside.write(dict.fromkeys(names, PNG + b"\nrm -rf data\n"))
    inside.write({".gitattributes": "*.py binary\n"})
    opened = planned(inside)[0]
    assert opened.unsent == ("hidden.py", "png", "run.sh")
    assert {"level.map (binary)", f"run.sh ({diffs.NOT_TEXT})"} < set(opened.left_out)


def test_only_the_base_can_call_a_file_generated(inside):
    inside.commit({".gitattributes": "made.py linguist-generated\n", "mine.py": "admin = False\n"})
    hiding = "made.py linguist-generated\nmine.py linguist-generated -diff\n"
    large = "x = 1\n" * 5000
    inside.write({".gitattributes": hiding, "made.py": large, "mine.py": f"{large}admin = True\n"})
    opened, diff, _ = planned(inside)
    assert [each.partition(",")[0] for each in opened.left_out] == [
        "made.py (generated or vendored"
    ]
    assert "+admin = True" in diff


def test_a_lock_file_goes_whole_if_it_is_small_and_else_by_its_new_hosts(inside):
    old = "".join(f'  resolved "https://usual.invalid/{n}"\n' for n in range(2000))
    inside.commit({"yarn.lock": old})
    new = old.replace("/1", "/v2/1") + '  resolved "https://other.invalid/x"\n'
    inside.write({"yarn.lock": new, "uv.lock": "version = 2\n"})
    opened, diff, stored = planned(inside)
    assert "+version = 2" in diff and '+2001 @@\n+  resolved "https://other.invalid/x"' in diff
    assert b"usual.invalid" not in stored and "+1112 -1111 lines" in opened.left_out[0]


@pytest.mark.parametrize("target", ["branch", "commit"])
def test_a_submodules_move_is_sent_even_if_it_is_ignored_and_not_checked_out(inside, target):
    inside.commit({".gitmodules": '[submodule "a"]\npath = a\nurl = ./a\nignore = all\n'})
    (inside.root / "a").mkdir()
    for digit in "12":
        inside.git("checkout", "-qB", "topic" if digit == "2" else "main")
        inside.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},a")
        inside.git("commit", "-qm", "Move it")
    opened, diff, _ = planned(inside, target=target, commit="HEAD")
    assert opened.files == ("a",) and diff.count(f"+Subproject commit {'2' * 40}") == 1


def test_a_script_with_a_secrets_name_is_sent_unless_it_is_excluded(inside):
    inside.configure('exclude = ["/private"]')
    script, values = "#!/bin/sh\necho {}\n", f"#!/bin/sh\nexport KEY={SECRET}\n"
    inside.write({"bin/credentials": script.format("one"), "prod.env": values})
    inside.write({"private/credentials": script.format(SECRET)})
    opened, diff, stored = planned(inside)
    assert "+echo one" in diff and SECRET.encode() not in stored
    assert opened.left_out == ("private/credentials (excluded)", "prod.env (secrets)")


def test_lock_files_and_pictures_are_named_and_take_no_room_from_source(inside, monkeypatch):
    monkeypatch.setattr(diffs, "TOTAL_LIMIT", 2000)
    picture = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
    inside.write({"a/yarn.lock": "package\n" * 900, "logo.png": picture})
    opened, diff, _ = planned(inside)
    assert opened.left_out == (
        "a/yarn.lock (lock file, +900 -0 lines: only new hosts are sent)",
        "logo.png (binary)",
    )
    assert not opened.unsent and "+def mean(values):" in diff
    inside.write({"big.py": "x = 1\n" * 900})
    assert planned(inside)[0].unsent == ("big.py",)


@pytest.mark.parametrize("target", ["diff", "commit"])
def test_secret_and_excluded_files_are_named_but_neither_sent_nor_stored(inside, target):
    inside.configure('exclude = ["*.ini"]')
    inside.commit({"app.ini": "password =\n"})
    inside.write(dict.fromkeys((".env", "certs/a.pem", "app.ini"), f"{SECRET}\n"))
    inside.write({".env.example": "TOKEN=yours\n"})
    commit = inside.commit() if target == "commit" else ""
    opened, diff, stored = planned(inside, target=target, commit=commit)
    assert opened.left_out == (".env (secrets)", "app.ini (excluded)", "certs/a.pem (secrets)")
    assert SECRET.encode() not in stored and "+TOKEN=yours" in diff


def test_a_secret_is_not_sent_as_the_old_side_of_a_rename(inside):
    inside.commit({".env": f"A={SECRET}\n" + "B=1\n" * 20})
    inside.git("mv", ".env", "defaults.txt")
    inside.write({"defaults.txt": "A=\n" + "B=1\n" * 20})
    assert SECRET.encode() not in planned(inside)[2]


def test_a_file_that_is_not_under_review_is_not_stored(inside):
    inside.write({"dump.bin": os.urandom(1 << 20), "notes.txt": f"{SECRET}\n"})
    stored = planned(inside, target="files", files=("calc.py",))[2]
    assert len(stored) < 10_000 and SECRET.encode() not in stored


def test_a_staged_version_that_is_not_the_reviewed_one_is_named(inside):
    inside.git("add", "calc.py")
    assert planned(inside)[0].staged_apart == ()
    inside.write({"calc.py": "x = 1\n"})
    assert planned(inside)[0].staged_apart == ("calc.py",)
