"""Paths that the user or reviewtui has closed stay closed to the real clients."""

import json

import pytest

from reviewtui.core.agents import codex_sandbox
from tests.clients.models import after, headless
from tests.support.project import ADD, CALC

NAMES = ["relative", "rooted", "absolute", "sub/globbed", "local", "open"]


def plant(project, names):
    project.commit({"calc.py": "", **{name: f"inside {name};\n" for name in names}})
    project.write({"calc.py": CALC})


def reading(clients, client, names, *more):
    """Have the model read these files first. Returns a function that says which it has seen."""
    if client == "codex":
        steps = [{"shell": "cat " + " ".join(f"'{name}'" for name in (*names, *more))}]
    else:
        steps = [{"tool": "Read", "input": {"file_path": name}} for name in (*names, *more)]
        steps.append({"tool": "Grep", "input": {"pattern": "^inside", "output_mode": "content"}})
    server = getattr(clients, client)
    server.respond = after(steps, headless(client, [ADD]))
    return lambda: [name for name in names if f"inside {name};" in server.requests[-1].text]


def deny(project, client):
    root = project.root
    (project.home / "link").symlink_to(root)
    if client == "claude":
        files = {
            project.home / ".claude/settings.json": [
                *("./relative", f"/{root}/absolute", f"/{project.base}/*/**/globbed"),
            ],
            root / ".claude/settings.json": ["/rooted"],
            root / ".claude/settings.local.json": ["~/link/local"],
        }
        for path, rules in files.items():
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps({"permissions": {"deny": [f"Read({r})" for r in rules]}}))
        return
    config = project.home / ".codex/config.toml"
    config.write_text(
        f'default_permissions = "mine"\n{config.read_text()}\n'
        '[permissions.base]\nextends = ":workspace"\n'
        'filesystem = {":workspace_roots" = {relative = "deny"}}\n'
        '[permissions.mine]\nextends = "base"\n'
        f'[permissions.mine.filesystem]\nglob_scan_max_depth = 4\n"{root}" = "write"\n'
        f'"{root}/absolute" = "deny"\n"{root}/**/globbed" = "deny"\n"~/link/local" = "deny"\n'
    )
    rooted = '[permissions.mine.filesystem.":workspace_roots"]\nrooted = "deny"\n'
    project.write({".codex/config.toml": rooted})


@pytest.mark.parametrize("client", ["codex", "claude"])
def test_the_users_rules_hold_in_the_checkout_and_in_a_scratch_copy(project, clients, client):
    plant(project, NAMES)
    deny(project, client)
    seen = reading(clients, client, NAMES, *(str(project.root / name) for name in NAMES))
    assert project.run("review", "--reviewer", client, "--author", client).status == "triage"
    assert seen() == ["open"]
    assert project.run("fix", 1).states == ["fixed"]
    assert seen() == ["open"]
    project.run("cancel")
    project.run("review", "--reviewer", client, "--ignore-repo-config")
    assert "rooted" in seen() and "relative" not in seen()


def test_codex_writes_no_more_under_a_profile_than_without(project, clients):
    plant(project, NAMES)
    deny(project, "codex")
    targets = [project.root / "made", project.home / "made"]
    writing = {"shell": f"touch {targets[0]} {targets[1]}; test -w /tmp || echo closed:  /tmp"}
    clients.codex.respond = after([writing], headless("codex", [ADD]))
    assert project.run("review", "--author", "codex").status == "triage"
    assert project.run("fix", 1).states == ["fixed"]
    assert not any(each.exists() for each in targets)
    assert "closed: /tmp" in clients.codex.requests[-1].text


@pytest.mark.parametrize("client", ["codex", "claude"])
def test_settings_that_cannot_be_read_fail_the_call(project, clients, client):
    name = ".codex/config.toml" if client == "codex" else ".claude/settings.local.json"
    project.write({name: "{"})
    done = project.run("review", "--reviewer", client)
    assert done.status == "incomplete" and f"{name} cannot be read" in done.json["reason"]
    assert not getattr(clients, client).requests


@pytest.mark.parametrize("client", ["codex", "claude"])
def test_secret_and_excluded_files_are_closed_to_reviewer_and_fixer(project, clients, client):
    closed = [".env", "a/b/.env.local", "top", "a/keys/k", "(x) [id]/.env", "[id]/keys/k", "../env"]
    closed.append("ignored/deep/site.pem")
    readable = [".env.example", "a/top", "credentials/store", "code"]
    project.write({".gitignore": "ignored/\n"})
    plant(project, closed + readable)
    project.configure('exclude = ["/top", "keys/", "absent"]', agents=False)
    (project.root / ".env.outside").symlink_to("../env")
    (project.root / ".env.decoy").symlink_to("code")
    seen = reading(clients, client, closed + readable, *(str(project.root / n) for n in closed))
    assert project.run("review", "--reviewer", client, "--author", client).status == "triage"
    assert seen() == readable
    assert project.run("fix", 1).states == ["fixed"]
    assert seen() == readable


def test_beyond_what_codex_takes_the_secrets_stay_closed_and_that_is_said(project, clients):
    many = [f"{folder}/{n}.map" for folder in "ab" for n in range(codex_sandbox.MOST_DENIED + 9)]
    project.write(dict.fromkeys(many, ""))
    plant(project, ["c/d/z.pem", "open"])
    project.configure('exclude = ["/a", "*.map"]', agents=False)
    seen = reading(clients, "codex", ["c/d/z.pem", "open"])
    assert project.run("review", "--reviewer", "codex").status == "triage"
    assert seen() == ["open"] and "only the first 400 of 411" in project.worker_log()
