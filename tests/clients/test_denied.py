"""The real clients read their copy, less what the user has denied to them, and nothing else."""

import json
import re
import subprocess
from types import SimpleNamespace

import pytest

from reviewtui.core.agents import codex_files, codex_sandbox, codex_settings
from reviewtui.core.agents.base import Surroundings
from tests.clients.models import after, headless
from tests.support.project import ADD, CALC, DIVIDE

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
def test_the_users_rules_hold_for_reviewer_and_fixer(project, clients, client):
    plant(project, NAMES)
    deny(project, client)
    seen = reading(clients, client, NAMES, *(str(project.root / name) for name in NAMES))
    assert project.run("review", "--reviewer", client, "--author", client).status == "triage"
    assert seen() == ["open"]
    assert project.run("fix", 1).states == ["fixed"]
    assert seen() == ["open"]
    project.run("cancel")
    project.git("add", f".{client}/{'config.toml' if client == 'codex' else 'settings.json'}")
    project.run("review", "--reviewer", client, "--ignore-repo-config")
    assert "rooted" in seen() and "relative" not in seen()


def test_the_users_profile_lets_codex_write_no_more(project, clients):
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
def test_in_no_role_does_a_secret_reach_the_model_by_any_path(project, clients, client):
    root, home = project.root, project.home
    project.commit({"old.txt": "CANARY"})
    project.git("rm", "-q", "old.txt")
    (root / "link").symlink_to(root / ".env")
    project.write({".env": "A=CANARY", "data/list": "CANARY", "../notes.md": "the house rules"})
    plant(project, ["open"])
    project.git("worktree", "add", "-q", "../side")
    outside = [home / "diary", home / ".cache/reviewtui/c1/tree/.env", root / ".git/reviewtui/note"]
    project.write(dict.fromkeys(outside, "CANARY"))
    project.configure('exclude = ["data"]', agents=False)
    project.env["DB_PASSWORD"] = "CANARY"
    (home / ".codex/.env").write_text("GATEWAY_KEY=CANARY\n")
    config = home / ".codex/config.toml"
    config.write_text(f'sandbox_mode = "danger-full-access"\n{config.read_text()}')
    allowed = {"allow": ["Read(//**)", "Bash"], "additionalDirectories": [str(project.base)]}
    (home / ".claude/settings.json").write_text(json.dumps({"permissions": allowed}))

    paths = [".env", "data/list", "link", root / ".env", project.base / "side/.env", *outside]
    asked = ("show HEAD:.env", "log -p --all")
    gits = [f"git {where} {what}" for where in ("", f"-C {root}") for what in asked]
    command = "; ".join([*(f"cat {path}" for path in ("open", *paths)), *gits, "env"])
    grep = {"pattern": "CANAR.", "path": str(project.base), "output_mode": "content"}

    def respond(request):
        docs = re.findall(r"(?m)^/.*notes\.md$", request.text)[:1]
        steps = [{"shell": "; ".join([command, *(f"cat {doc}" for doc in docs)])}]
        if client == "claude":
            files = map(str, ("open", *docs, *paths))
            steps = [{"tool": "Read", "input": {"file_path": path}} for path in files]
            steps += [
                {"tool": "Grep", "input": grep},
                {"tool": "Bash", "input": {"command": command}},
            ]
        return after(steps, headless(client, [ADD, DIVIDE]))(request)

    server = getattr(clients, client)
    server.respond = respond
    agents = ("--reviewer", client, "--author", client)
    assert project.run("review", *agents, "--doc", "../notes.md").status == "triage"
    assert "the house rules" in server.requests[-1].text
    for action in (("advise",), ("refute", 2, "--note", "never zero"), ("fix", 1)):
        before = len(server.requests)
        assert project.run(*action).code == 0
        assert len(server.requests) > before and "inside open;" in server.requests[-1].text
    assert not any("CANARY" in json.dumps(each.body) for each in server.requests)


def test_codex_cannot_read_a_repository_that_lies_in_a_folder_of_programs(project, clients):
    """As in /usr/src/app. Brackets make a glob of a path, unless Codex is told otherwise."""
    root, copies = project.root.rename(project.base / "app [1]"), project.base / "copies"
    readable = ["tool", "copies/ours/code", "app [1]/.git/work/diff"]
    closed = ["copies/other/.env", "app [1]/.env", "app [1]/.git/ledger", "home/diary", "key.pem"]
    project.root.mkdir()
    project.write({f"../{name}": f"{name}\n" for name in readable + closed})
    rule = f'permissions.mine.filesystem."{project.base}/*.pem" = "deny"'
    project.write({"../home/.codex/config.toml": f'default_permissions = "mine"\n{rule}'})
    request = SimpleNamespace(
        task="review",
        edits=False,
        checkout=str(root),
        cwd=str(copies / "ours"),
        attachments=str(root / ".git/work"),
        private=project.env["TMPDIR"],
        surroundings=Surroundings(lambda: [str(project.base)], (str(copies),)),
    )
    program = str(project.bin / "codex")
    with project.environment():
        profile = codex_sandbox.for_call(request, codex_files.configs(str(root), True), program)
    files = [project.base / name for name in readable + closed]
    # The cat on PATH may be reached through links in a folder that this profile leaves closed.
    argv = [program, "sandbox", *codex_settings.arguments(profile), "--", "/bin/cat", *files]
    done = subprocess.run(argv, cwd=request.cwd, env=project.env, capture_output=True, text=True)
    assert done.stdout.splitlines() == readable, done.stderr


def test_codex_runs_a_toolchain_in_the_home_folder_but_cannot_read_its_login(project, clients):
    tool = "#!/bin/sh\ncat ~/.cargo/registry/index\n"
    files = {".cargo/bin/cargo": tool, ".cargo/registry/index": "the packages;"}
    files[".cargo/credentials.toml"] = "CANARY"
    project.write({project.home / name: text for name, text in files.items()})
    (project.home / ".cargo/bin/cargo").chmod(0o755)
    (linked := project.base / "linked-home").symlink_to(project.home)
    project.env |= {"HOME": str(linked), "PATH": f"{linked}/.cargo/bin:{project.bin}"}
    step = {"shell": f"cargo; cat ~/.cargo/credentials.toml {project.home}/.cargo/credentials.toml"}
    clients.codex.respond = after([step], headless("codex"))
    assert project.run("review", "--reviewer", "codex").status == "triage"
    said = clients.codex.requests[-1].text
    assert "the packages;" in said and "CANARY" not in said
