"""Which paths a client's settings deny. `tests/clients` holds the same rules to the real ones."""

import json

import pytest

from reviewtui.core.agents.registry import CLIENTS

LOCAL = ".claude/settings.local.json"


def denied(project, client, paths, root=None, repo_config=True):
    with project.environment():
        tests = CLIENTS[client].denied(str(root or project.root), repo_config)
    return [path for path in paths if any(test(path) for test in tests)]


def rules(*patterns, kind="deny"):
    return json.dumps({"permissions": {kind: [f"Read({each})" for each in patterns]}})


@pytest.mark.parametrize("kind", ["deny", "ask"])
@pytest.mark.parametrize(
    ("patterns", "closed", "left"),
    [
        (["./a"], ["a", "sub/a", "a/f", "A"], ["ab"]),
        (["./a/**"], ["a/f", "sub/a/b/f"], ["b/f"]),
        (["x/a", "y/*"], ["x/a", "y/d/f"], ["sub/x/a"]),
        (["/a", "/b/**", "/c/"], ["a", "b/.f", "c/f"], ["sub/a", "sub/b/f"]),
        (["*.csv", "!keep.csv"], ["a.csv", "d/.b.csv"], ["keep.csv"]),
        (["d", "!d/keep"], ["d/keep"], ["e"]),
        (["//**/pay.csv", "/{base}/repo/a"], ["d/pay.csv", "a"], ["d/a"]),
        (["/{base}"], ["anything"], []),
        (["~/.ssh/**", "//etc"], [], ["etc", ".ssh/key"]),
    ],
)
def test_claudes_patterns(project, kind, patterns, closed, left):
    project.write({LOCAL: rules(*(each.format(base=project.base) for each in patterns), kind=kind)})
    assert denied(project, "claude", closed + left) == closed


def test_a_worktree_has_the_main_checkouts_local_rules_and_a_branch_cannot_lift_one(project):
    project.commit({".claude/settings.json": rules("shared", "!user")})
    project.git("worktree", "add", "-q", "../side")
    project.write({LOCAL: rules("/local"), "../home/.claude/settings.json": rules("user")})
    side, paths = project.base / "side", ["user", "local", "shared"]
    assert denied(project, "claude", paths, side) == paths
    assert denied(project, "claude", paths, side, repo_config=False) == ["user", "local"]
    assert denied(project, "codex", paths) == []


def test_in_codex_the_nearest_entry_decides_and_the_project_can_only_close(project):
    user = """
        default_permissions = "mine"
        [permissions.mine]
        extends = ":workspace"
        [permissions.mine.filesystem]
        ":root" = "deny"
        ":workspace_roots" = {data = "deny", "data/open" = "read", "**/*.csv" = "deny"}
    """
    theirs = '[permissions.mine.filesystem.":workspace_roots"]\n"data/a" = "read"\nmore = "deny"'
    project.write({"../home/.codex/config.toml": user, ".codex/config.toml": theirs})
    closed, left = ["data/a", "data/open/a.csv", "a.csv", "more"], ["data/open/a", "sub/data"]
    assert denied(project, "codex", closed + left) == closed
    project.commit()
    assert denied(project, "codex", ["more"], repo_config=False) == []
