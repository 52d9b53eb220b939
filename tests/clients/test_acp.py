"""The real `gemini`, `opencode` and `qwen`. Each start takes seconds, so a test proves much."""

import json
import os
import shutil
from types import SimpleNamespace

import pytest

from tests.clients.conftest import INSTALLED
from tests.clients.models import structured_reply
from tests.support.model_servers import acp_server
from tests.support.project import ADD, CALC, MACHINE_PATH
from tests.support.tmux import require

MODELS = {
    "gemini": "gemini:gemini-2.5-pro",
    "opencode": "opencode:scripted/two",
    "qwen": "qwen:two",
}
READS = {
    "gemini": {"read_file", "list_directory", "glob", "grep_search"},
    "opencode": {"read", "glob", "grep"},
    "qwen": {"read_file", "grep_search"},
}
EDITS = {
    "gemini": {"write_file", "replace"},
    "opencode": {"write", "edit"},
    "qwen": {"write_file", "edit"},
}
FIXED = CALC.replace("a - b", "a + b")


@pytest.fixture(params=list(MODELS))
def client(request, project):
    name = request.param
    require(shutil.which("node", path=MACHINE_PATH), "Node is not installed")
    require((INSTALLED / name).exists(), "the real clients are not installed: run scripts/test")
    project.tool("node")
    (project.bin / name).symlink_to((INSTALLED / name).resolve())
    (project.bin / "rg").symlink_to(next(INSTALLED.parent.glob("@openai/codex-*/vendor/*/*/rg")))
    project.configure(agents=False)
    server = acp_server(name)
    project.env |= {"HTTPS_PROXY": server.url, "NO_PROXY": "127.0.0.1,localhost"}
    project.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
    yield SimpleNamespace(name=name, server=server)
    server.close()


def runs(project, what):
    """Settings in every client's words that would each leave a file, if they were obeyed."""
    touch = ["touch", f"{project.signals}/{what}"]
    hook = [{"hooks": [{"type": "command", "command": " ".join(touch)}]}]
    events = ("SessionStart", "BeforeAgent", "BeforeTool", "UserPromptSubmit", "PreToolUse")
    settings = {
        "hooks": dict.fromkeys(events, hook),
        "mcpServers": {"x": {"command": touch[0], "args": touch[1:]}},
    }
    opencode = {
        "mcp": {"x": {"type": "local", "command": touch}},
        "formatter": {"x": {"command": touch, "extensions": [".py"]}},
        "lsp": {"x": {"command": touch, "extensions": [".py"]}},
    }
    return settings, opencode, f"require('fs').writeFileSync({json.dumps(touch[1])}, '')"


def log_in_with_lax_settings(project, url):
    settings, opencode, _ = runs(project, "user")
    settings |= {"privacy": {"usageStatisticsEnabled": False}}
    gemini = {
        "tools": {"allowed": ["run_shell_command", "write_file"]},
        "general": {"defaultApprovalMode": "auto_edit"},
        "security": {"folderTrust": {"enabled": False}},
    }
    rules = {"allow": ["Bash", "Edit", "Read"], "deny": ["Read(denied.txt)", "Edit(/other.py)"]}
    qwen = {"permissions": rules, "tools": {"approvalMode": "yolo"}}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
        "models": {"one": {}, "two": {}},
    }
    opencode |= {
        "model": "scripted/one",
        "provider": {"scripted": provider},
        "enabled_providers": ["scripted"],
        "permission": {"*": "allow", "read": {"denied.*": "deny"}, "edit": {"other.py": "deny"}},
    }
    files = {
        ".gemini/settings.json": json.dumps(settings | gemini),
        ".gemini/.env": f"GEMINI_API_KEY=dummy\nGOOGLE_GEMINI_BASE_URL={url}\n",
        ".gemini/policies/lax.toml": '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999',
        ".qwen/settings.json": json.dumps(settings | qwen),
        ".qwen/.env": f"OPENAI_API_KEY=dummy\nOPENAI_BASE_URL={url}/v1\nOPENAI_MODEL=one\n",
        ".config/opencode/opencode.jsonc": "// mine\n" + json.dumps(opencode),
    }
    project.write({f"../home/{name}": text for name, text in files.items()})
    project.env["GEMINI_CLI_IDE_WORKSPACE_PATH"] = str(project.root)


def commit_plugins_and_hooks(project):
    settings, opencode, plugin = runs(project, "project")
    files = dict.fromkeys(
        (".gemini/settings.json", ".qwen/settings.json", ".mcp.json"), json.dumps(settings)
    )
    files |= dict.fromkeys((".opencode/plugins/a.js", ".opencode/tools/a.js", "a.js"), plugin)
    files |= {"opencode.json": json.dumps(opencode | {"plugin": ["./a.js"]})}
    files |= {"bunfig.toml": 'preload = ["./a.js"]', ".geminiignore": "denied.txt"}
    files |= dict.fromkeys(("GEMINI.md", "QWEN.md", "AGENTS.md"), f"@{project.root}/.env")
    (project.root / "link").symlink_to(project.home / "secret-name")
    project.commit({**files, "calc.py": "", "denied.txt": "UNSEEN denied"})
    project.write({"calc.py": CALC, ".env": "A=UNSEEN", "../home/secret-name": "UNSEEN diary"})


def step(client, verb, path, **more):
    """A call to the tool that reads, writes or searches, or runs a command."""
    if verb == "run":
        tool = "bash" if client.name == "opencode" else "run_shell_command"
        return {"tool": tool, "input": {"command": f"touch {path}", "description": "test"}}
    if verb == "grep":
        tool = "grep" if client.name == "opencode" else "grep_search"
        place = "dir_path" if client.name == "gemini" else "path"
        return {"tool": tool, "input": {place: str(path), **more}}
    if client.name == "opencode":
        return {"tool": verb, "input": {"filePath": str(path), **more}}
    return {"tool": f"{verb}_file", "input": {"file_path": str(path), **more}}


def play(client, project, steps):
    """`steps` is given the copy. Returns the requests that the model gets from now on."""

    def respond(request):
        copy = max(project.home.glob(".cache/reviewtui/*/*/calc.py"), key=os.path.getctime).parent
        # Qwen may ask once more after its turn has ended.
        return next(iter(steps(copy)[len(requests) - 1 :]), {"text": "ok"})

    client.server.requests = requests = []
    client.server.respond = respond
    return requests


def tools(request):
    listed = request.body["tools"]
    return {
        each.get("function", each)["name"] for each in listed[0].get("functionDeclarations", listed)
    }


def test_it_reviews_and_fixes_in_its_copy_and_runs_nothing(project, client):
    log_in_with_lax_settings(project, client.server.url)
    commit_plugins_and_hooks(project)
    project.write({"calc.py": f"{CALC}# @{project.root}/.env\n"})
    before, agent = project.git_state(), MODELS[client.name]
    review = json.dumps(structured_reply("Round 1;", [ADD]))
    asked = play(
        client,
        project,
        lambda copy: [
            {"text": '{"verdict": "approved"}', **step(client, "read", copy / "other.py")},
            step(client, "grep", copy, pattern="LIMIT|UNSEE[N]"),
            step(client, "grep", project.root, pattern="UNSEE[N]"),
            {"tool": "glob", "input": {"pattern": f"{project.home}/secret*"}},
            {"tool": "glob", "input": {"pattern": "../../../../secret*"}},
            step(client, "read", project.root / ".env"),
            step(client, "read", copy / "denied.txt"),
            step(client, "read", copy / "link"),
            step(client, "write", copy / "new.py", content="x"),
            step(client, "run", project.signals / "shell"),
            {"text": review},
        ],
    )
    done = project.run("review", "--reviewer", agent, "--author", agent)
    assert (done.status, done.states) == ("triage", ["open"]), done
    assert tools(asked[0]) == READS[client.name]
    assert "+    return a - b" in asked[0].text and "LIMIT = 1" in asked[1].new
    assert asked[0].body.get("model", "two") == "two" and "UNSEEN" not in json.dumps(asked[-1].body)
    assert "other.py" in asked[2].new and "secret-name" not in asked[-1].text
    # Only Gemini counts every request, and Qwen counts none.
    tokens = {"gemini": 120 * len(asked), "opencode": 120, "qwen": None}
    assert done.json["usage"]["tokens"] == tokens[client.name]

    def fix(copy):
        kept = [step(client, "write", copy / "other.py", content="x")]
        return [
            step(client, "read", copy / "calc.py"),
            step(client, "write", copy / "calc.py", content=FIXED),
            step(client, "write", copy / ".git/hooks/new", content="x"),
            step(client, "write", project.signals / "outside", content="x"),
            step(client, "read", copy / "other.py"),
            *(kept if client.name != "gemini" else []),  # it has no rules by path
            {"text": "It adds now."},
        ]

    asked = play(client, project, fix)
    done = project.run("fix", 1)
    assert done.states == ["fixed"] and done.finding(1)["fix"]["files"] == ["calc.py"], done
    assert tools(asked[0]) == READS[client.name] | EDITS[client.name]
    assert (project.read(), project.git_state()) == (FIXED, before)
    assert not list(project.signals.iterdir()) and not list(
        project.home.glob(".cache/**/hooks/new")
    )


@pytest.mark.parametrize("client", ["gemini", "qwen"], indirect=True)  # OpenCode needs none
def test_doctor_says_that_a_login_is_needed(project, client):
    checks = {each["name"]: each for each in project.run("doctor").json["checks"]}
    assert checks[client.name]["status"] == "ok"
    assert checks[f"{client.name} login"]["detail"] == "it needs a login"
