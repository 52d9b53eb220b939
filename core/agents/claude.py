"""The Claude Code CLI, headless."""

import json
import os
from typing import Any

from reviewtui.core.agents import claude_files, claude_rules
from reviewtui.core.agents.base import (
    Agent,
    AgentSpec,
    Answer,
    Request,
    amount,
    count,
    diagnose,
    launch,
)
from reviewtui.core.agents.claude_settings import API_KEY, is_declined, settings_for
from reviewtui.core.prompts.schemas import json_object, schema_of
from reviewtui.core.review.model.events import Failure, Usage

_FRESH_TOKENS = ("input_tokens", "cache_creation_input_tokens")


def call(spec: AgentSpec, request: Request) -> Answer:
    results: list[dict[str, Any]] = []
    usages: dict[str, dict[str, Any]] = {}
    so_far: list[str] = []

    def on_line(line: bytes) -> None:
        event = json_object(line)
        if event.get("type") == "result":
            results.append(event)
        elif event.get("type") == "assistant":
            usages[str(event["message"].get("id"))] = event["message"].get("usage") or {}
            so_far.extend(map(_words, event["message"].get("content") or ()))
        if activity := _activity(event):
            request.on_activity(activity)

    env: dict[str, str | None] = {
        "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or an @path in the text would inline that file
        # Its usual 10 take 3 minutes.
        "CLAUDE_CODE_MAX_RETRIES": os.environ.get("CLAUDE_CODE_MAX_RETRIES", "3"),
    }
    if is_declined(os.environ.get(API_KEY), request.checkout):
        env[API_KEY] = None
    done, failure = launch(spec, _arguments(spec, request), request, on_line, env)
    if not results:
        partial = _usage(list(usages.values()), None)._replace(partial=True) if usages else None
        cause = failure or diagnose(spec, done.stderr.decode("utf-8", "replace"))
        return Answer(done.output, partial, cause, "\n".join(so_far))
    result = results[-1]
    usage = _usage([result.get("usage") or {}], amount(result.get("total_cost_usd")))
    text = str(result.get("result") or " ".join(result.get("errors", [])))
    if "structured_output" in result:
        text = json.dumps(result["structured_output"], ensure_ascii=False)
    if failure is None and result.get("subtype") == "error_max_structured_output_retries":
        failure = Failure("bad_reply", f"{spec.name} could not answer in the format asked of it.")
    elif failure is None and (done.code or result.get("is_error")):  # SIGINT exits 0
        failure = diagnose(spec, text)
    return Answer(text, usage._replace(partial=done.timed_out), failure, "\n".join(so_far))


def _words(block: dict[str, Any]) -> str:
    is_reply = block.get("name") == "StructuredOutput"
    return json.dumps(block.get("input")) if is_reply else str(block.get("text", ""))


def _arguments(spec: AgentSpec, request: Request) -> list[str]:
    argv = ["claude", "--print", "--output-format", "stream-json", "--verbose", "--restricted"]
    argv += ["--strict-mcp-config", "--permission-prompts", "none", "--no-session-persistence"]
    if request.edits:
        argv += ["--tools", "Read,Grep,Glob,Edit,Write", "--permission-mode", "acceptEdits"]
    else:
        argv += ["--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk"]
    path = os.path.join(request.private, "settings.json")  # they may hold keys: not in argv
    with open(path, "w") as file:
        json.dump(settings_for(spec, request), file)
    argv += ["--add-dir", request.attachments, "--settings", path]
    if spec.model:
        argv.append(f"--model={spec.model}")
    if spec.effort:
        argv.append(f"--effort={spec.effort}")
    if request.schema:
        argv += ["--json-schema", json.dumps(schema_of(request.task, strict=False))]
    return argv


def _usage(parts: list[dict[str, Any]], cost: float | None) -> Usage:
    def total(*keys: str) -> int:
        return sum(count(part.get(key)) or 0 for part in parts for key in keys)

    cached = total("cache_read_input_tokens")
    return Usage(total(*_FRESH_TOKENS), total("output_tokens"), cost, cached_tokens=cached)


def _activity(event: dict[str, Any]) -> str:
    if event.get("subtype") == "api_retry":
        return f"retrying after {event.get('error_status') or 'an'} error: {event.get('error')}"
    if event.get("type") != "assistant":
        return "thinking" if event.get("subtype") == "init" else ""
    for block in event["message"].get("content", []):
        if block.get("type") == "tool_use":
            given = block.get("input") or {}
            subject = os.path.basename(str(given.get("file_path", ""))) or given.get("pattern", "")
            return f"{block.get('name')} {subject}"
        if block.get("type") == "text":
            return str(block.get("text"))
    return "thinking"


AGENT = Agent(
    call,
    "claude",
    install="npm install -g @anthropic-ai/claude-code",
    login="Run `claude` and /login",
    least_version="2.1.259",  # it gained --permission-prompts
    older_fails=True,
    denied=lambda root, tracked: claude_rules.denied(claude_files.sources(root, tracked), root),
)
