"""The copy holds what the user's own run would see, and is put right before it is used again."""

import base64
import hashlib
import os
import stat
import subprocess
import sys

import pytest

from reviewtui.core.runner.copies import MOST_COPIED_FILES
from tests.e2e.test_machine import mount
from tests.runner.conftest import check, passes, python
from tests.support.project import ADD, CALC, FIX_ADD

PACKAGES = {f"node_modules/pad/{n}.js": "theirs" for n in range(MOST_COPIED_FILES + 1)}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def test_it_has_ignored_files_secrets_submodules_and_git_with_every_change_staged(confined):
    confined.git("init", "-q", str(library := confined.base / "library"))
    (library / "lib.txt").write_text("library")
    confined.git("add", ".", cwd=library), confined.git("commit", "-qm", "one", cwd=library)
    confined.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "sub")
    head = confined.commit({".gitignore": "*.db\n", "vendor/a.txt": "vendored", "calc.py": ""})
    confined.git("tag", "-am", "one", "v1.0")
    confined.git("remote", "add", "origin", "https://me:made-up@git.invalid/shop")
    confined.write({"calc.py": CALC, "new.py": "", "local.db": "rows", ".env": "MODE=test"})
    (confined.root / "other.py").unlink()
    shows = "cat local.db .env vendor/a.txt sub/lib.txt; echo; git describe; git remote -v"
    shows += "; git rev-parse HEAD; git branch --show-current; git status --short"
    for name in ("basename", "uname"):  # `git submodule` is a script
        confined.tool(name)
    shows += "; git submodule -q update --init; git -C sub log --format=%s"
    assert passes(confined, shows, 'exclude = ["vendor"]').splitlines() == [
        "rowsMODE=testvendoredlibrary",
        *("v1.0", head, "main"),
        *("M  calc.py", "A  new.py", "D  other.py"),
        "one",
    ]


def test_a_linked_worktree_gets_its_own_head_and_not_the_main_checkout(confined):
    confined.git("worktree", "add", "-q", str(side := confined.base / "side"), "-b", "side")
    main, confined.root = confined.root, side
    said = passes(
        confined, f"git branch --show-current && git log --oneline && ! cat {main}/calc.py"
    )
    assert said.startswith("side\n")


def test_each_run_finds_the_users_files_whatever_the_last_one_did(confined):
    confined.write(
        {**PACKAGES, ".gitignore": "node_modules\n*.db\n", "local.db": "rows", "a/b": ""}
    )
    look = "cat node_modules/pad/0.js local.db a/b; test ! -e litter -a ! -e ~/litter"
    spoil = "rm -r node_modules/* a; echo x > local.db; mkdir litter ~/litter; chmod 0 litter"
    assert passes(confined, f"{look} && {{ {spoil}; }}") == "theirsrows"
    confined.write({"local.db": "more"})
    assert passes(confined, look) == "theirsmore"
    assert len(list((confined.root / "node_modules/pad").iterdir())) == len(PACKAGES)
    (copy,) = confined.scratch_copies()
    assert not stat.S_IMODE(copy.stat().st_mode) & 0o077


@pytest.mark.parametrize(
    "step", ["shutil.rmtree('node_modules')", "os.rename('node_modules/pad', 'x')"]
)
def test_what_an_overlay_refuses_is_run_again_on_a_real_copy(full, step):
    full.write({**PACKAGES, ".gitignore": "node_modules\n"})
    passes(full, python(f"import os, shutil; {step}"))
    assert full.read("node_modules/pad/0.js") == "theirs"


def test_a_bubblewrap_without_overlays_gets_copies(full):
    real = (full.bin / "bwrap").resolve()
    (full.bin / "bwrap").unlink()
    full.tool(
        "bwrap",
        f'case "$*" in *--overlay*) echo Unknown option >&2; exit 1;; esac\nexec {real} "$@"',
    )
    full.write({**PACKAGES, ".gitignore": "node_modules\n"})
    done = check(full, "grep theirs node_modules/pad/0.js")
    assert (done["result"], done["sandbox"]) == ("passed", "full")


def test_build_output_lasts_and_a_changed_source_looks_newer_than_it(confined):
    confined.write({"Cargo.toml": "", ".gitignore": "target\n", "lib.rs": "one"})
    confined.env["CARGO_TARGET_DIR"] = str(confined.home / "shared")
    build = 'for t in target "$CARGO_TARGET_DIR" "$GOCACHE"; do mkdir -p $t'
    build += "; test $t/out -nt lib.rs || { echo built; cat lib.rs > $t/out; }; done"
    assert (passes(confined, build), passes(confined, build)) == ("built\n" * 3, "")
    confined.write({"lib.rs": "two"})
    os.utime(confined.root / "lib.rs", (1, 1))
    assert passes(confined, build) == "built\n" * 3
    assert not (confined.home / "shared").exists() and not (confined.root / "target").exists()


def test_programs_work_wherever_they_are_installed(confined):
    home = confined.home
    script(home / "apps/tool-1/bin/tool", f"#!{home}/shells/sh\ncat {home}/apps/tool-1/lib/words")
    script(home / "apps/tool-1/lib/words", "linked\n")
    script(home / "apps/wrapped", "#!/bin/sh\necho wrapped")
    script(home / ".local/bin/wrapper", f"#!/bin/sh\nexec {home}/apps/wrapped")
    script(home / "scripts/run.sh", "echo given")
    script(confined.base / "elsewhere/named", "#!/bin/sh\necho named")
    (home / "shells").mkdir()
    (home / "shells/sh").symlink_to("/bin/sh")
    (home / ".local/bin/tool").symlink_to("../../apps/tool-1/bin/tool")
    confined.env["PATH"] += f":{home}/.local/bin"
    command = f"tool && wrapper && sh ~/scripts/run.sh && {confined.base}/elsewhere/named"
    assert passes(confined, command).split() == ["linked", "wrapped", "given", "named"]


@pytest.mark.parametrize("where", ["inside", "outside", "poetry"])
def test_an_editable_install_leads_to_the_copy(confined, where):
    digest = base64.urlsafe_b64encode(hashlib.sha256(bytes(confined.root)).digest())[:8].decode()
    kept = confined.home / "poetry"
    confined.env["POETRY_VIRTUALENVS_PATH"] = str(kept)
    places = {"inside": confined.root / ".venv", "outside": confined.home / "envs/shop"}
    env = places.get(where, kept / f"shop-{digest}-py3.11")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", env], check=True)
    (next(env.glob("lib/*/site-packages")) / "shop.pth").write_text(f"{confined.root}/lib\n")
    script(env / "bin/suite", f"#!{env}/bin/python\nimport shop\nprint(shop.PLACE)")
    confined.write({".gitignore": ".venv\n", "lib/shop.py": "PLACE = 'checkout'\n"})
    program = f"{env}/bin/suite"
    if where == "poetry":  # as Poetry finds it: by the variable, or else by the project's path
        program = f'$(test "$PWD" = "$(cat root.txt)" && echo {env} || echo $VIRTUAL_ENV)/bin/suite'
        confined.write({"root.txt": str(confined.root)})
    assert passes(confined, f"echo \"PLACE = 'copy'\" > lib/shop.py; {program}") == "copy\n"


def test_a_full_disk_is_named_and_loses_nothing(full):
    (cache := full.home / ".cache").mkdir()
    if not mount("-t", "tmpfs", "-o", "size=4m", "tmpfs", cache):
        pytest.skip("mounting a small file system needs root on Linux")
    try:
        full.commit({".gitignore": "*.db\n", "calc.py": ""})
        full.write({"calc.py": CALC, "local.db": bytes(8 << 20)})
        assert check(full, "true")["result"] == "unchecked" and not full.scratch_copies()
        full.review(ADD, script={"fix": FIX_ADD})
        failed = full.run("fix", 1)
        assert failed.status == "incomplete" and "no room" in failed.json["reason"]
        assert mount("-o", "remount,size=64m", cache)
        assert full.run("retry").finding(1)["fix"]["evidence"] == "checked"
        assert len(full.calls("fix")) == 1
    finally:
        full.close()
        mount("--lazy", cache, program="umount")


def test_a_check_that_prints_without_end_is_stopped_as_that(project):
    done = check(project, python("while True: print('x' * 100_000)"))
    assert done["result"] == "failed" and "printed more than 64 MB" in done["reason"]


@pytest.mark.parametrize(("kills", "result"), [(1, "passed"), (9, "failed")])
def test_a_run_that_was_killed_is_made_once_more_in_a_clean_copy(confined, kills, result):
    counted = f"echo >> {{signals}}/runs; test $(grep -c ^ {{signals}}/runs) -gt {kills}"
    done = check(confined, f"rm calc.py || exit 1; {counted} || kill -9 $$")
    assert (done["result"], (confined.signals / "runs").read_text()) == (result, "\n\n")
