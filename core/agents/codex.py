"""The Codex CLI, headless."""

import json
import os
import tomllib
from typing import Any

from reviewtui.core.agents import codex_sandbox
from reviewtui.core.agents.base import Agent, AgentSpec, Answer, Request, count, diagnose, launch
from reviewtui.core.agents.codex_sandbox import quoted
from reviewtui.core.protocol.schemas import json_object
from reviewtui.core.review.events import Usage


def config_folder() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def user_settings() -> dict[str, Any]:
    with open(os.path.join(config_folder(), "config.toml"), "rb") as file:
        return tomllib.load(file)


def call(spec: AgentSpec, request: Request) -> Answer:
    events: list[dict[str, Any]] = []

    def on_line(line: bytes) -> None:
        if event := json_object(line):
            events.append(event)
            request.on_activity(_activity(event))

    # zsh keeps here-documents under TMPPREFIX, which is in the closed /tmp unless it is set.
    env = {"TMPDIR": request.private, "TMPPREFIX": os.path.join(request.private, "zsh")}
    done, failure = launch(spec, _arguments(spec, request), request, on_line, env)
    items = [event.get("item", {}) for event in events if event.get("type") == "item.completed"]
    messages = [item for item in items if item.get("type") == "agent_message"]
    final = [item for item in messages if item.get("phase") != "commentary"]
    text = str(final[-1].get("text", "")) if final else ""
    completed = next((event for event in events if event.get("type") == "turn.completed"), None)
    usage = _usage(completed.get("usage", {}), failure is not None) if completed else None
    # A dropped stream can deliver a final answer and still fail, so the text alone proves nothing.
    if failure is None and (done.code or completed is None):
        errors = [
            e.get("error", {}).get("message") for e in events if e.get("type") == "turn.failed"
        ]
        failure = diagnose(
            spec, str(errors[-1]) if errors else done.stderr.decode("utf-8", "replace")
        )
    so_far = "\n".join(str(each.get("text", "")) for each in messages)
    return Answer(text or (done.output if failure else ""), usage, failure, so_far)


def _usage(used: dict[str, Any], partial: bool) -> Usage:
    """Codex counts what it read from the cache among its input tokens."""
    sent = count(used.get("input_tokens"))
    cached = min(count(used.get("cached_input_tokens")) or 0, sent or 0)
    fresh = None if sent is None else sent - cached
    return Usage(fresh, count(used.get("output_tokens")), partial=partial, cached_tokens=cached)


def _arguments(spec: AgentSpec, request: Request) -> list[str]:
    # `-c` is deprecated, but no flag sets these, and `--disable` refuses a feature it lacks.
    settings = (
        'approval_policy="never"',
        "features.unbounded_connection_retries=false",
        *_without_outside_tools(request.cwd),
    )
    argv = ["codex", "exec", "--json", "--ephemeral", "--cd", request.cwd]
    argv += codex_sandbox.arguments(request, config_folder())
    # A command that one of the user's rules allows would run outside the sandbox.
    argv += ["--disable", "hooks", "--ignore-rules"]
    argv += [part for setting in settings for part in ("-c", setting)]
    if spec.model:
        argv.append(f"--model={spec.model}")
    if spec.effort:
        argv += ["-c", f"model_reasoning_effort={quoted(spec.effort)}"]
    if request.schema:
        path = os.path.join(request.private, "schema.json")
        with open(path, "w") as file:
            json.dump(request.schema, file)
        argv += ["--output-schema", path]
    return [*argv, "-"]


def _without_outside_tools(cwd: str) -> list[str]:
    """MCP servers are not sandboxed, and the branch under review can name its own."""
    settings = ["features.plugins=false", "features.apps=false"]
    settings.append(f'projects={{{quoted(cwd)}={{trust_level="untrusted"}}}}')
    try:
        servers = user_settings().get("mcp_servers")
    except (OSError, ValueError):  # Codex reports a broken file itself
        servers = None
    if isinstance(servers, dict):  # tables are merged, so an empty one would remove nothing
        off = ",".join(f"{quoted(name)}={{enabled=false}}" for name in servers)
        settings.append(f"mcp_servers={{{off}}}")
    return settings


def _activity(event: dict[str, Any]) -> str:
    item = event.get("item", {})
    if item.get("type") == "command_execution":
        return (
            f"running {str(item.get('command', '')).partition(' -lc ')[2] or item.get('command')}"
        )
    if item.get("type") == "file_change":
        return "editing " + ", ".join(os.path.basename(c["path"]) for c in item.get("changes", []))
    if item.get("type") == "agent_message" and item.get("phase") != "commentary":
        return "answering"
    return str(item.get("text") or event.get("message") or "thinking")


AGENT = Agent(call, True, "npm install -g @openai/codex", "Run `codex login`")
