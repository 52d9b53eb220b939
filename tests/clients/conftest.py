"""The real clients from npm, with a throwaway home, dummy keys and scripted model servers."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.model_servers import claude_server, codex_server
from tests.support.project import MACHINE_PATH
from tests.support.tmux import require

INSTALLED = Path(__file__).with_name("node_modules") / ".bin"
KEY = "sk-ant-dummy-00000000000000000000"
CODEX_CONFIG = """\
model_provider = "scripted"
chatgpt_base_url = "{url}/backend-api/"
openai_base_url = "{url}/v1"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[features]
plugins = false
apps = false
daemon_updates = false

[projects."{root}"]
trust_level = "trusted"
"""


@pytest.fixture
def clients(project):
    require(
        shutil.which("node", path=MACHINE_PATH),
        "Node is not installed, so the real clients are not",
    )
    require((INSTALLED / "codex").exists(), "the real clients are not installed: run scripts/test")
    codex, claude = codex_server(), claude_server()
    project.tool("node")
    for name in ("codex", "claude"):
        (project.bin / name).symlink_to((INSTALLED / name).resolve())
        (project.home / f".{name}").mkdir()
    project.configure(agents=False)
    (project.home / ".codex/config.toml").write_text(
        CODEX_CONFIG.format(url=codex.url, root=project.root)
    )
    onboarded = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]]},
        "projects": {str(project.root): {"hasTrustDialogAccepted": True}},
    }
    (project.home / ".claude/.claude.json").write_text(json.dumps(onboarded))
    project.env |= {
        "SCRIPTED_API_KEY": "dummy",
        # Where there is no network namespace, whatever else they try ends at our server.
        "HTTPS_PROXY": codex.url,
        "NO_PROXY": "127.0.0.1,localhost",
        "ANTHROPIC_API_KEY": KEY,
        "ANTHROPIC_BASE_URL": claude.url,
        "CLAUDE_CONFIG_DIR": str(project.home / ".claude"),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "CLAUDE_CODE_TMPDIR": project.env["TMPDIR"],
        "XDG_RUNTIME_DIR": project.env["TMPDIR"],
        "SHELL": str(project.bin / "bash"),
    }
    yield SimpleNamespace(codex=codex, claude=claude)
    codex.close()
    claude.close()
