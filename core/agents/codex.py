"""The Codex CLI, headless."""

import json
import os
from collections.abc import Callable
from typing import Any

from reviewtui.core.agents import codex_files, codex_rules, codex_sandbox, codex_settings
from reviewtui.core.agents.base import (
    Agent,
    AgentSpec,
    Answer,
    Request,
    count,
    diagnose,
    launch,
    not_installed,
)
from reviewtui.core.agents.installed import find_client
from reviewtui.core.agents.settings_files import Settings
from reviewtui.core.prompts.schemas import json_object
from reviewtui.core.review.model.events import Failure, Usage


def call(spec: AgentSpec, request: Request) -> Answer:
    if (program := find_client(spec.client)) is None:
        return Answer(failure=not_installed(spec))
    configs = codex_files.configs(request.checkout, request.repo_config)
    settings = codex_settings.settings_for(spec, request, configs)
    profile = codex_sandbox.for_call(request, configs, program)
    # Without its sandbox Codex can read nothing, and only the model would know.
    if said := codex_sandbox.trial(program, profile, request.cwd, request.checkout):
        if remedy := codex_sandbox.remedy(said):
            why = f"{spec.name} cannot start its sandbox. {remedy} Then retry. It said: {said}"
            return Answer(failure=Failure("no_sandbox", why))
        return Answer(failure=diagnose(spec, said))
    return _answer(spec, request, _arguments(spec, request, settings | profile))


def _answer(spec: AgentSpec, request: Request, argv: list[str]) -> Answer:
    events: list[dict[str, Any]] = []

    def on_line(line: bytes) -> None:
        if event := json_object(line):
            events.append(event)
            request.on_activity(_activity(event))

    # zsh keeps here-documents under TMPPREFIX, which is in the closed /tmp unless it is set.
    env = {"TMPDIR": request.private, "TMPPREFIX": os.path.join(request.private, "zsh")}
    done, failure = launch(spec, argv, request, on_line, env)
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


def _arguments(spec: AgentSpec, request: Request, settings: Settings) -> list[str]:
    argv = ["codex", "exec", "--json", "--ephemeral", "--cd", request.cwd]
    # A command that one of the user's rules allows would run outside the sandbox.
    argv += ["--disable", "hooks", "--ignore-rules", *codex_settings.arguments(settings)]
    if spec.model:
        argv.append(f"--model={spec.model}")
    if request.schema:
        path = os.path.join(request.private, "schema.json")
        with open(path, "w") as file:
            json.dump(request.schema, file)
        argv += ["--output-schema", path]
    return [*argv, "-"]


def _activity(event: dict[str, Any]) -> str:
    item = event.get("item", {})
    if item.get("type") == "command_execution":
        return f"running {str(item.get('command', '')).partition(' -c ')[2] or item.get('command')}"
    if item.get("type") == "file_change":
        return "editing " + ", ".join(os.path.basename(c["path"]) for c in item.get("changes", []))
    if item.get("type") == "agent_message" and item.get("phase") != "commentary":
        return "answering"
    return str(item.get("text") or event.get("message") or "thinking")


def _denied(checkout: str, repo_config: bool) -> list[Callable[[str], bool]]:
    rules = codex_rules.of(codex_files.configs(checkout, repo_config), checkout)
    return codex_rules.denied(rules, checkout)


AGENT = Agent(
    call,
    "codex",
    install="npm install -g @openai/codex",
    login="Run `codex login`",
    least_version="0.150.0",  # the oldest seen to work: 0.135.0 leaves /tmp writable
    denied=_denied,
    doctor=codex_sandbox.doctor,
)
