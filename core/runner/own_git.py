"""A copy's own `.git`: the user's HEAD, branches and tags, with every change staged.

It is made anew for each run, so git never reads a setting or a hook that a run has written.
"""

import contextlib
import glob
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator

from reviewtui.core.disk import names_in
from reviewtui.core.repo import pool
from reviewtui.core.repo.files import locate
from reviewtui.core.repo.git import NO_SETTINGS, Git, fields

# No remote's address is among them, since it may hold a token.
_ASKED = (
    r"^(core\.(autocrlf|eol|symlinks|filemode|ignorecase|precomposeunicode|excludesfile"
    r"|sparsecheckout(cone)?)|user\.(name|email)|init\.defaultbranch)$"
)
_PLACES = ("objects", "index", "shallow", "info/exclude", "info/attributes", "info/sparse-checkout")
_OURS = {
    "core.bare": "false",
    # The copied index then fits the copied files, and git need not read them all.
    "core.checkstat": "minimal",
    "core.trustctime": "false",
    "core.looseCompression": "0",
    "gc.auto": "0",
    "submodule.active": ".",
}
_IDENTITY = {"user.name": "reviewtui", "user.email": "check@reviewtui.invalid"}


def make(
    user: Git, head: str | None, copy: str, objects: str, home: str, unstaged: Iterable[str]
) -> None:
    """The folder `objects` gets links to the user's objects, which the copy borrows through them.

    `home` is the run's home folder. It gets the user's name, for tests that commit elsewhere.
    """
    # The submodules that are checked out, with their repository elsewhere. Others are copied whole.
    for path in (p for p in user.submodules() if os.path.isfile(f"{user.root}/{p}/.git")):
        inner = Git(os.path.join(user.root, path))
        if os.path.isdir(place := os.path.join(copy, path)) and locate(copy, f"{path}/a"):
            make(inner, inner.commit("HEAD"), place, objects, home, ())
    asked = (word for name in _PLACES for word in ("--git-path", name))
    answer = os.fsdecode(user.run("rev-parse", "--show-object-format", *asked))
    hash_name, *paths = answer.splitlines()
    theirs = {name: os.path.join(user.root, p) for name, p in zip(_PLACES, paths, strict=True)}
    link = os.path.join(objects, str(len(names_in(objects))))
    os.symlink(os.path.realpath(theirs["objects"]), link)
    listed = fields(os.fsencode(user.ask("config", "-z", "--get-regexp", _ASKED) or ""))
    settings = _IDENTITY | {k: v or "true" for k, _, v in (x.partition("\n") for x in listed)}
    ignores = pool.read(os.path.expanduser(settings.pop("core.excludesfile", _usual_ignores())))
    identity = {key: value for key, value in settings.items() if not key.startswith("core.")}
    if hash_name != "sha1":
        settings |= {"core.repositoryformatversion": "1", "extensions.objectformat": hash_name}
    branch = user.ask("symbolic-ref", "-q", "HEAD")
    refs = ("--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
    patterns = "".join("\n/" + re.sub(r"([\\*?[ ])", r"\\\1", each) for each in unstaged)
    files = {name: pool.read(theirs[name]) for name in _PLACES[2:]}
    files["info/exclude"] = b"\n".join((ignores, files["info/exclude"], os.fsencode(patterns)))
    files |= {
        "HEAD": os.fsencode(f"ref: {branch}\n" if branch else f"{head}\n"),
        "config": _config(settings | _OURS),
        "packed-refs": user.run("for-each-ref", *refs),
        "objects/info/alternates": os.fsencode(f"{link}\n"),
        **({branch: f"{head}\n".encode()} if branch and head else {}),
    }
    folder = os.path.join(copy, ".git")
    os.makedirs(os.path.join(folder, "refs"))
    for name in filter(files.get, files):
        pool.write(os.path.join(folder, name), files[name])
    pool.write(os.path.join(home, ".gitconfig"), _config(identity))
    shared = glob.glob(glob.escape(os.path.dirname(theirs["index"])) + "/sharedindex.*")
    for index in (theirs["index"], *shared):
        with contextlib.suppress(FileNotFoundError):
            shutil.copy2(index, folder)  # with its time, by which git knows what to doubt
    Git(copy, {**NO_SETTINGS, "GIT_DIR": folder}).run("add", "--all")


def links(objects: str) -> list[str]:
    return [os.path.join(objects, name) for name in names_in(objects)]


def borrowed_objects(objects: str) -> Iterator[str]:
    """The folders from which the user's repositories in turn borrow objects."""
    for folder in map(os.path.realpath, links(objects)):
        lines = os.fsdecode(pool.read(os.path.join(folder, "info/alternates"))).splitlines()
        yield from (os.path.join(folder, each) for each in lines if each[:1] != "#")


def _usual_ignores() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git/ignore")


def _config(settings: dict[str, str]) -> bytes:
    lines = (
        f"[{section}]\n{name} = {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in settings.items()
        for section, name in [key.split(".")]
    )
    return os.fsencode("".join(lines))
