"""Gemini CLI, OpenCode and Qwen Code: how each is held to reading and editing its copy.

Tools are taken away at the start, because an agent need not ask before it uses one.
"""

import json
import os
import secrets

from reviewtui.core.agents import acp, acp_settings
from reviewtui.core.agents.acp import Start
from reviewtui.core.agents.acp_settings import GEMINI, OPENCODE, QWEN
from reviewtui.core.agents.base import AgentSpec, Request
from reviewtui.core.agents.settings_files import merged, table

_GEMINI_READS = ["read_file", "list_directory", "glob", "grep_search"]
_GEMINI_EDITS = ["write_file", "replace"]
_QWEN_EDITS = ["write_file", "edit"]
# In safe mode it takes no list of the tools to keep. One that is missing here must still ask.
# Its `glob` lists any folder of the machine without asking.
_QWEN_OTHERS = """
    glob run_shell_command exec monitor agent list_agents create_sub_session send_message task_stop
    skill workflow ask_user_question notebook_edit web_fetch web_search save_memory todo_write
    enter_plan_mode exit_plan_mode enter_worktree exit_worktree cron_create cron_list cron_delete
    loop_wakeup artifact record_artifact record_source report_findings get_goal update_goal
    propose_goal read_mcp_resource tool_search tool_call zoom_image display_image image_gen
""".split()  # noqa: SIM905


def _gemini(spec: AgentSpec, request: Request) -> Start:
    acp_settings.require_closed_checkout(spec, request, GEMINI.for_call(spec, request))
    rules: list[tuple[str | list[str], str]] = [("*", "deny"), (_GEMINI_READS, "allow")]
    if request.edits:
        rules.append((_GEMINI_EDITS, "ask_user"))
    policy = os.path.join(request.private, "policy.toml")
    with open(policy, "w") as file:
        for priority, (tools, decision) in enumerate(rules, 997):
            file.write(f'[[rule]]\ntoolName = {json.dumps(tools)}\ndecision = "{decision}"\n')
            file.write(f"priority = {priority}\n")
    # It ignores --admin-policy on a machine that has an administrator's policy.
    argv = ("gemini", "--acp", "--admin-policy", policy, "--policy", policy, "--extensions=none")
    env: dict[str, str | None] = {
        **acp_settings.gemini_variables(request.checkout),
        "GEMINI_CLI_TRUST_WORKSPACE": "false",  # so no hook or MCP server runs
        "GEMINI_CLI_IDE_WORKSPACE_PATH": None,  # it would open the editor's folders
        "GEMINI_SANDBOX": "false",  # a container would outlive a cancel
        "NO_BROWSER": "true",
    }
    return Start((*argv, *_model(spec)), env, hidden=(".gemini",))


def _opencode(spec: AgentSpec, request: Request) -> Start:
    own = OPENCODE.for_call(spec, request)
    edit = acp_settings.opencode_edits(request) if request.edits else "deny"
    permission = {"*": "deny", "read": "allow", "glob": "allow", "grep": "allow", "edit": edit}
    ours = {
        "default_agent": "reviewtui",
        "agent": {
            "reviewtui": {"mode": "primary", "permission": permission},
            "title": {"disable": True},  # it would send the prompt to a second model
        },
        "experimental": {"continue_loop_on_deny": True},
        "mcp": {name: {"enabled": False} for name in table(own, "mcp")},
        "formatter": False,  # these two run the project's own programs
        "lsp": False,
        "share": "disabled",
        "snapshot": False,
        **({"model": spec.model} if spec.model else {}),
    }
    env = {
        "OPENCODE_CONFIG_CONTENT": json.dumps(merged((acp_settings.opencode_inline(), ours))),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_SERVER_PASSWORD": secrets.token_hex(),  # it listens on a local port
    }
    # It runs a project's plugins in spite of --pure and of that variable.
    hidden = (".opencode", "opencode.json", "opencode.jsonc")
    return Start(("opencode", "acp", "--pure"), env, hidden, counts_all=False)


def _qwen(spec: AgentSpec, request: Request) -> Start:
    QWEN.for_call(spec, request)
    closed = acp_settings.qwen_edit_rules(request) if request.edits else _QWEN_EDITS
    argv = ("qwen", "--acp", "--safe-mode", "--approval-mode=default", "--chat-recording=false")
    excluded = (f"--exclude-tools={each}" for each in (*_QWEN_OTHERS, *closed))
    env = {"QWEN_SANDBOX": "false", "NO_BROWSER": "true"}
    env["QWEN_HOME"] = acp_settings.qwen_home(request.checkout)  # never a folder of the copy
    return Start((*argv, *excluded, *_model(spec)), env, hidden=(".qwen",))


def _model(spec: AgentSpec) -> list[str]:
    return [f"--model={spec.model}"] if spec.model else []


# Each least version is the one that these recipes were tried with.
AGENTS = (
    acp.agent(_gemini)._replace(
        program="gemini",
        install="npm install -g @google/gemini-cli",
        login="Run `gemini` and log in",
        least_version="0.72.0",
        denied=GEMINI.denied,
    ),
    acp.agent(_opencode)._replace(
        program="opencode",
        install="npm install -g opencode-ai",
        login="Log in with `opencode auth login`",
        least_version="1.19.5",
        denied=OPENCODE.denied,
    ),
    acp.agent(_qwen)._replace(
        program="qwen",
        install="npm install -g @qwen-code/qwen-code",
        login="Run `qwen` and log in with /auth",
        least_version="0.24.4",
        denied=QWEN.denied,
    ),
)
