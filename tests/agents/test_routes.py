"""Which of a client's settings a call keeps, and when it is refused."""

import json
import subprocess
from types import SimpleNamespace

import pytest

from reviewtui.core.agents import claude_settings, codex_files, codex_settings
from reviewtui.core.agents.base import AgentSpec
from reviewtui.core.agents.registry import CLIENTS
from reviewtui.core.errors import UserError

USER, SHARED = "../home/.claude/settings.json", ".claude/settings.json"
LOCAL, CODEX = ".claude/settings.local.json", ".codex/config.toml"
GATEWAY = {"env": {"ANTHROPIC_BASE_URL": "https://gateway.invalid"}}


def kept(project, client="claude", model="", root=None, repo_config=True):
    checkout, spec = str(root or project.root), AgentSpec(client, CLIENTS[client], model)
    request = SimpleNamespace(
        checkout=checkout, cwd="/c", attachments="/a", repo_config=repo_config
    )
    with project.environment():
        if client == "claude":
            return claude_settings.settings_for(spec, request)
        configs = codex_files.configs(checkout, repo_config)
        return codex_settings.settings_for(spec, request, configs)


@pytest.mark.parametrize("name", [SHARED, LOCAL])
@pytest.mark.parametrize(
    "settings",
    [
        GATEWAY,
        {"env": {"https_proxy": "http://proxy.invalid"}},
        {"env": {"CLAUDE_CODE_USE_BEDROCK": 1}},
        {"apiKeyHelper": "./key"},
        {"model": "haiku"},
        {"modelOverrides": {"claude-opus-4-6": "theirs"}},
    ],
)
def test_a_tracked_route_is_refused_until_the_user_sets_or_ignores_it(project, name, settings):
    project.commit({name: json.dumps(settings)})
    with pytest.raises(UserError, match=f"{name} sets"):
        kept(project)
    assert list(kept(project, repo_config=False)) == ["permissions"]
    project.write({USER: json.dumps(settings)})
    assert kept(project).keys() == {*settings, "permissions"}


def test_what_a_tracked_file_sets_besides_the_route_is_left_behind(project):
    env = {"AWS_PROFILE": "ours", "NODE_OPTIONS": "--require ./x.js"}
    project.commit({SHARED: json.dumps({"env": env, "model": "haiku", "effortLevel": "low"})})
    assert list(kept(project, model="opus")) == ["permissions"]
    project.env["CLAUDE_CODE_USE_BEDROCK"] = "1"
    with pytest.raises(UserError, match="sets AWS_PROFILE,"):
        kept(project, model="opus")


@pytest.mark.parametrize(
    ("link", "target"), [(".claude", "d"), (LOCAL, "../d/settings.local.json")]
)
def test_a_link_does_not_make_a_tracked_file_the_users_own(project, link, target):
    project.commit({"d/settings.local.json": json.dumps(GATEWAY)})
    (project.root / link).parent.mkdir(exist_ok=True)
    (project.root / link).symlink_to(target)
    with pytest.raises(UserError, match="ANTHROPIC_BASE_URL"):
        kept(project)


def test_a_key_helper_runs_in_the_checkout_and_a_declined_key_is_dropped(project):
    key, answers = "sk-ant-dummy-" + "1" * 20, {"rejected": ["1" * 20]}
    project.write({"../home/.claude.json": json.dumps({"customApiKeyResponses": answers})})
    project.write({LOCAL: json.dumps({"apiKeyHelper": "pwd", "env": {"ANTHROPIC_API_KEY": key}})})
    settings = kept(project)
    ran_in = subprocess.check_output(settings["apiKeyHelper"], shell=True, text=True, cwd="/")
    assert (ran_in.strip(), settings["env"]) == (str(project.root), {})


def test_codex_takes_a_projects_model_if_it_is_trusted_and_not_tracked(project):
    project.write({CODEX: 'model = "theirs"\nsandbox_mode = "danger-full-access"'})
    assert "model" not in kept(project, "codex")
    project.write({f"../home/{CODEX}": f'projects."{project.root}".trust_level = "trusted"'})
    assert kept(project, "codex")["model"] == "theirs"
    assert "sandbox_mode" not in kept(project, "codex")
    project.commit()
    project.git("worktree", "add", "-q", "../side")
    with pytest.raises(UserError, match=r"side/\.codex/config\.toml sets model.*`codex:MODEL`"):
        kept(project, "codex", root=project.base / "side")
    assert "model" not in kept(project, "codex", model="mine")
    assert "model" not in kept(project, "codex", repo_config=False)
