"""Scripted model servers on loopback that the real clients accept.

A server calls `respond(request)` for each model request, and plays the step that it returns:

    {"text": "..."}                      a final answer
    {"tool": "Edit", "input": {...}}     a tool call (all but Codex)
    {"shell": "ls"} or {"patch": "..."}  a tool call (Codex)
    {"status": 401, "error": {...}}      an HTTP error

A step may add `"cached": N`, the input tokens that it read from the cache. For the ACP
agents, a tool call may follow a `text`, and `"cut": True` ends a reply at the token limit.
"""

import json
import threading
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def _strings(value):
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
    elif isinstance(value, str):
        yield value


class Request:
    """`text` is the whole conversation, and `new` what has come since the model last spoke."""

    def __init__(self, body, headers=None):
        self.body, self.headers = body, headers
        items = body.get("messages") or body.get("input") or body.get("contents") or []
        calls = ("function_call", "custom_tool_call")
        spoke = [
            i
            for i, m in enumerate(items)
            if m.get("role") in ("assistant", "model") or m.get("type") in calls
        ]
        self.text = "\n".join(_strings(items))
        self.new = "\n".join(_strings(items[spoke[-1] + 1 if spoke else 0 :]))
        self.turns = len(spoke)


class _Server(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.respond = lambda request: {"text": "ok"}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def step(self, body, headers):
        self.requests.append(request := Request(body, headers))
        return self.respond(request)

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, status, text, kind="application/json"):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", kind)
            self.send_header("content-length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())

    def stream(self, events):
        text = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
        self.send(200, text, "text/event-stream")

    def do_GET(self):  # 426 makes Codex fall back from WebSocket to HTTP
        self.send(426 if self.headers.get("Upgrade") else 404, "{}")

    def do_HEAD(self):
        self.send(200, "")

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        if not self.path.split("?")[0].endswith(self.endpoint):
            return self.send(404, "{}")
        body = json.loads(raw)
        aside = {"text": '{"title": "Test"}'}
        step = aside if self.is_aside(body) else self.server.step(body, self.headers)
        if "status" in step:
            error = step.get(
                "error", {"type": "api_error", "message": f"scripted {step['status']}"}
            )
            return self.send(step["status"], json.dumps({"type": "error", "error": error}))
        return self.answer(body, step)


class _Responses(_Handler):
    endpoint = "/responses"

    def is_aside(self, body):
        about = json.loads(body.get("client_metadata", {}).get("x-codex-turn-metadata", "{}"))
        return about.get("thread_source") == "thread_title"

    def answer(self, body, step):
        name = uuid.uuid4().hex
        if "shell" in step:
            arguments = json.dumps(
                {"cmd": step["shell"], "login": False, **step.get("arguments", {})}
            )
            item = {
                "type": "function_call",
                "call_id": name,
                "name": "exec_command",
                "arguments": arguments,
            }
        elif "patch" in step:
            item = {
                "type": "custom_tool_call",
                "call_id": name,
                "name": "apply_patch",
                "input": step["patch"],
            }
        else:
            content = [{"type": "output_text", "text": step["text"]}]
            item = {
                "type": "message",
                "role": "assistant",
                "id": f"msg_{name}",
                "phase": "final_answer",
                "content": content,
            }
        usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
        if cached := step.get("cached"):
            usage |= {
                "input_tokens": 100 + cached,
                "input_tokens_details": {"cached_tokens": cached},
            }
        self.stream(
            [
                {"type": "response.created", "response": {"id": name}},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": {"id": name, "usage": usage}},
            ]
        )


class _Messages(_Handler):
    endpoint = "/v1/messages"

    def is_aside(self, body):
        return not body.get("tools")

    def answer(self, body, step):
        name, usage = uuid.uuid4().hex, {"input_tokens": 100, "output_tokens": 20}
        usage["cache_read_input_tokens"] = step.get("cached", 0)
        if "tool" in step:
            block = {"type": "tool_use", "id": f"toolu_{name}", "name": step["tool"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
        else:
            block, delta = (
                {"type": "text", "text": ""},
                {"type": "text_delta", "text": step["text"]},
            )
        message = {
            "id": f"msg_{name}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
        }
        stop = {"stop_reason": "tool_use" if "tool" in step else "end_turn", "stop_sequence": None}
        self.stream(
            [
                {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
                {"type": "content_block_start", "index": 0, "content_block": block},
                {"type": "content_block_delta", "index": 0, "delta": delta},
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "usage": usage, "delta": stop},
                {"type": "message_stop"},
            ]
        )


class _Chat(_Handler):
    """For OpenCode and Qwen Code."""

    endpoint = "/chat/completions"

    def is_aside(self, body):
        return not body.get("tools")

    def answer(self, body, step):
        delta, finish = {"role": "assistant", "content": step.get("text")}, "stop"
        if "tool" in step:
            function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
            call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
            delta["tool_calls"], finish = [call], "tool_calls"
        end = {"index": 0, "delta": {}, "finish_reason": "length" if step.get("cut") else finish}
        usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
        chunks = [{"choices": [{"index": 0, "delta": delta}]}, {"choices": [end], "usage": usage}]
        lines = [json.dumps({"id": uuid.uuid4().hex, **each}) for each in chunks]
        text = "".join(f"data: {each}\n\n" for each in (*lines, "[DONE]"))
        self.send(200, text, "text/event-stream")


class _Gemini(_Handler):
    endpoint = ":streamGenerateContent"

    def is_aside(self, body):
        return not body.get("tools")

    def answer(self, body, step):
        parts = [{"text": step["text"]}] if "text" in step else []
        if "tool" in step:
            parts.append({"functionCall": {"name": step["tool"], "args": step["input"]}})
        finish = "MAX_TOKENS" if step.get("cut") else "STOP"
        reply = {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
            "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20},
        }
        self.send(200, f"data: {json.dumps(reply)}\n\n", "text/event-stream")


def acp_server(client):
    return _Server(_Gemini if client == "gemini" else _Chat)


def codex_server():
    return _Server(_Responses)


def claude_server():
    return _Server(_Messages)
