"""From what the user asked to review to a pinned target."""

import os
import shutil
from collections.abc import Iterator, Sequence

from reviewtui.core import process
from reviewtui.core.errors import UserError
from reviewtui.core.repo.files import locate
from reviewtui.core.repo.git import Git, Status
from reviewtui.core.review.model.settings import Target

USUAL_BASES = ("develop", "main", "master")
DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
OWN_REMOTES = ("origin", "upstream")
_PLACES = ("refs/remotes/origin", "refs/heads")
GH_TIMEOUT = 10


def commit_target(git: Git, revision: str) -> Target:
    commit = git.commit(revision)
    if commit is None:
        raise UserError("bad_commit", f"{revision} is no commit here. Check it with `git log`.")
    parent = git.commit(f"{commit}^")
    if parent is None:
        remedy = _deepen(git) or "Review its files with --files."
        raise UserError("root_commit", f"{revision} is a root commit: it has no parent. {remedy}")
    return Target("commit", parent, f"{revision}^", commit)


def files_target(git: Git, head: str | None, values: Sequence[str], cwd: str) -> Target:
    paths: list[str] = []
    for name in names_in(values, cwd):
        path = repository_path(git.root, cwd, name)
        full = os.path.join(git.root, path)
        if os.path.isdir(full) and not os.path.islink(full):
            inside = (f for f in git.files() if path == "." or f.startswith(f"{path}/"))
            paths += [f for f in inside if os.path.lexists(os.path.join(git.root, f))]
        else:
            paths.append(path)
    return Target("files", head, files=tuple(sorted(set(paths))))


def names_in(values: Sequence[str], cwd: str) -> Iterator[str]:
    """A value that names a file is taken whole; any other is split at its commas."""
    for value in values:
        whole = os.path.lexists(os.path.join(cwd, value))
        yield from [value] if whole else filter(None, value.split(","))


def repository_path(root: str, cwd: str, name: str) -> str:
    """A path that the user typed, relative to the repository's root."""
    full = os.path.abspath(os.path.join(cwd, name))
    if not os.path.lexists(full):
        raise UserError("missing_file", f"{name} does not exist. Check the path.")
    real = os.path.join(os.path.realpath(os.path.dirname(full)), os.path.basename(full))
    path = os.path.relpath(real, root)
    if path != "." and locate(root, path) is None:
        raise UserError("outside_repository", f"{name} is outside the work tree of {root}.")
    return path


def branch_target(git: Git, status: Status, base: str | None, fallback: bool) -> tuple[Target, str]:
    """The target, and a note if the base is only a fallback."""
    if status.head is None:
        raise UserError("no_commits", "There are no commits yet, so no base. Use --diff.")
    named = base or _hosted_base(git)
    for name in [named] if named else USUAL_BASES:
        if tips := base_tips(git, name, status.branch):
            return _fork_point(git, name, tips), ""
    if not base and fallback and (previous := git.commit("HEAD~1")):
        return Target("branch", previous, "HEAD~1"), "No base branch was found; using HEAD~1."
    if named:
        cause = f"The base {named} cannot be resolved. Fetch it, or name another with --base."
    else:
        cause = f"No base branch: none of {', '.join(USUAL_BASES)} exists. Name one with --base."
    raise UserError("bad_base", cause)


def default_tip(git: Git) -> str | None:
    """The newest commit of the default branch, as far as it is known without the network."""
    names = [f"{place}/{name}" for name in DEFAULT_BRANCHES for place in _PLACES]
    refs = ["refs/remotes/origin/HEAD", *names]
    rows = (git.ask("for-each-ref", "--format=%(refname) %(objectname)", *refs) or "").splitlines()
    tips = dict(row.split(" ") for row in rows)
    return next((tips[ref] for ref in refs if ref in tips), None)


def default_fork_point(git: Git) -> str | None:
    tip = default_tip(git)
    return tip and git.ask("merge-base", "HEAD", tip)


def _hosted_base(git: Git) -> str | None:
    if git.ask("remote"):
        queries = (
            ("pr", "view", "--json", "baseRefName", "--jq", ".baseRefName"),
            ("repo", "view", "--json", "defaultBranchRef", "--jq", ".defaultBranchRef.name"),
        )
        for query in queries:
            if answer := gh(git.root, *query):
                return answer
    default = git.ask("symbolic-ref", "-q", "refs/remotes/origin/HEAD")
    return default and default.removeprefix("refs/remotes/origin/")


def gh(root: str, *arguments: str) -> str | None:
    """What GitHub's command line answers, if it is installed and knows."""
    if not shutil.which("gh"):
        return None
    done = process.run(["gh", *arguments], root, GH_TIMEOUT)
    return None if done.code else done.stdout.decode("utf-8", "replace").strip()


def base_tips(git: Git, name: str, branch: str | None) -> list[str]:
    """The local and remote copies of a base. A branch is its own base only if it has no remote."""
    remotes = (git.ask("remote") or "").split() if name != "HEAD" else []
    tips = {each: tip for each in remotes if (tip := git.commit(f"refs/remotes/{each}/{name}"))}
    # A contributor's fork has a branch of that name too, which may hold the very change.
    remote = [tips[each] for each in OWN_REMOTES if each in tips] or list(tips.values())
    local = None if name == branch and remote else git.commit(name)
    return [*remote, local] if local else remote


def _fork_point(git: Git, name: str, tips: list[str]) -> Target:
    # Given several tips, merge-base takes the newest fork point, so a stale copy adds nothing.
    base = git.ask("merge-base", "HEAD", *tips)
    if not base:
        remedy = _deepen(git) or "Name another with --base."
        raise UserError("bad_base", f"HEAD and {name} have no common history. {remedy}")
    return Target("branch", base, name)


def _deepen(git: Git) -> str:
    shallow = git.ask("rev-parse", "--is-shallow-repository") == "true"
    return "This clone is shallow: run `git fetch --unshallow`." if shallow else ""
