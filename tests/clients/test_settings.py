"""A call reaches the endpoint, account and model that the plain client reaches."""

import json
import subprocess

from tests.clients.conftest import KEY
from tests.clients.models import headless


def plain_then_ours(project, server, cwd, *argv):
    """The first request of the plain client, and that of a review."""
    subprocess.run(argv, cwd=cwd, env=project.env, input=b"Look.", capture_output=True, check=True)
    plain, server.requests = server.requests[0], []
    server.respond = headless(argv[0])
    done = project.run("review", "--reviewer", argv[0], cwd=cwd)
    assert done.status == "triage", done
    return plain, server.requests[0]


def worktree(project):
    project.git("worktree", "add", "-q", "../side")
    project.write({"../side/calc.py": project.read()})
    return project.base / "side"


def test_claude_in_a_worktree(project, clients):
    general = {"ANTHROPIC_BASE_URL": f"{clients.codex.url}/wrong"}
    project.env |= general
    del project.env["ANTHROPIC_API_KEY"]
    user = {"env": general, "effortLevel": "low", "modelOverrides": {"claude-opus-4-6": "ours"}}
    local = {"env": {"ANTHROPIC_BASE_URL": clients.claude.url}, "model": "claude-opus-4-6"}
    side = worktree(project)
    files = {
        "../home/.claude/settings.json": user,
        ".claude/settings.local.json": local,
        "../side/.claude/settings.local.json": {"model": "sonnet", "apiKeyHelper": "cat .env"},
    }
    project.write({name: json.dumps(settings) for name, settings in files.items()})
    project.write({"../side/.env": KEY})
    for each in plain_then_ours(project, clients.claude, side, "claude", "-p"):
        route = each.body["model"], each.body["output_config"]["effort"], each.headers["x-api-key"]
        assert route == ("ours", "low", KEY)


def test_claude_uses_the_login_in_place_of_a_declined_key(project, clients):
    answers = {"customApiKeyResponses": {"approved": [], "rejected": [KEY[-20:]]}}
    project.write({"../home/.claude/.claude.json": json.dumps(answers)})
    project.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-login"
    clients.claude.respond = headless("claude")
    assert project.run("review", "--reviewer", "claude").status == "triage"
    sent = clients.claude.requests[0].headers
    assert (sent["x-api-key"], sent["authorization"]) == (None, "Bearer dummy-login")


def test_a_relative_codex_home_is_the_users_and_not_the_copys(project, clients):
    project.env["CODEX_HOME"] = "../home/.codex"
    clients.codex.respond = headless("codex")
    assert project.run("review", "--reviewer", "codex").status == "triage"


def test_codex_in_a_worktree_with_no_notifier_and_no_sub_agents(project, clients):
    side, config = worktree(project), project.home / ".codex/config.toml"
    project.write({"../side/.codex/config.toml": 'model_reasoning_effort = "xhigh"'})
    notifier = ["sh", "-c", 'case "$0" in *"You are reviewing"*) touch ~/notified;; esac']
    config.write_text(f"notify = {json.dumps(notifier)}\n{config.read_text()}")
    plain, ours = plain_then_ours(project, clients.codex, side, "codex", "exec", "-")
    assert ours.body["model"] == plain.body["model"]
    assert ours.body["reasoning"]["effort"] == plain.body["reasoning"]["effort"] == "xhigh"
    assert ["spawn_agent" in json.dumps(each.body) for each in (plain, ours)] == [True, False]
    assert not (project.home / "notified").exists()
