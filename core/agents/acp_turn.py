"""One turn of an ACP agent: what counts as its answer, and what it is allowed to do."""

import os
import re
from collections.abc import Collection
from typing import Any

from reviewtui.core.agents.base import Request, amount, count
from reviewtui.core.agents.settings_files import table
from reviewtui.core.disk import is_within
from reviewtui.core.prompts.schemas import json_object, schema_of
from reviewtui.core.review.model.events import Usage

Json = dict[str, Any]
_COUNTS = ("input", "output", "cachedRead", "total")
_INTERRUPTIONS = ("tool_call", "tool_call_update", "agent_thought_chunk")


class Turn:
    def __init__(self, request: Request, hidden: Collection[str] = ()) -> None:
        self._request = request
        self._closed = {".git", *hidden}  # a program would run what is written there
        self._messages: list[list[str]] = [[]]
        self._message_id: object = None
        self._tools: dict[str, Json] = {}
        self._cost: float | None = None
        self.prompts = 0
        self.refused = ""  # the title of the last thing that it was not allowed

    @property
    def answer(self) -> str:
        """The last message. An earlier one, such as "Looks fine so far", was only a remark."""
        return "".join(self._messages[-1])

    @property
    def so_far(self) -> str:
        return "\n".join("".join(each) for each in self._messages if each)

    def gave_up(self, reply: Json) -> bool:
        """Some agents end their turn in silence when they are refused something."""
        is_silent = reply.get("stopReason") == "end_turn" and not self.answer.strip()
        return is_silent and bool(self.refused)

    def hear(self, update: Json) -> None:
        kind = update.get("sessionUpdate")
        if kind == "agent_message_chunk":
            if update.get("messageId") not in (None, self._message_id):
                self._message_id = update["messageId"]
                self._messages.append([])
            self._messages[-1].append(str(table(update, "content").get("text", "")))
            self._request.on_activity("answering")
        elif kind in _INTERRUPTIONS:
            self._messages.append([])
            self._request.on_activity(str(self._tool(update).get("title", "thinking")))
        elif kind == "usage_update" and table(update, "cost").get("currency") == "USD":
            self._cost = amount(update["cost"].get("amount")) or None  # 0 stands for no price list

    def permit(self, asked: Json) -> Json:
        """The outcome of a request for permission. Nothing is ever allowed for good."""
        tool = self._tool(table(asked, "toolCall"))
        wanted = "allow_once" if self._allows(tool) else "reject_once"
        chosen = [each["optionId"] for each in asked["options"] if each["kind"] == wanted]
        if wanted == "reject_once" or not chosen:
            self.refused = str(tool.get("title", "use a tool"))
        return (
            {"outcome": "selected", "optionId": chosen[0]} if chosen else {"outcome": "cancelled"}
        )

    def usage(self, reply: Json, partial: bool) -> Usage | None:
        used = table(reply, "usage")
        sent, made, cached, total = (count(used.get(f"{each}Tokens")) for each in _COUNTS)
        if sent is None and made is None and self._cost is None:
            return None
        if sent and cached and total == sent + (made or 0):  # so the cached ones are among those
            sent = max(sent - cached, 0)
        partial = partial or self.prompts > 1  # each reply counts only its own tokens
        return Usage(sent, made, self._cost, partial, cached or 0)

    def _tool(self, news: Json) -> Json:
        """A later message about a tool call holds only the fields that have changed."""
        known = self._tools.setdefault(str(news.get("toolCallId")), {})
        known.update({key: news[key] for key in ("kind", "title", "locations") if news.get(key)})
        return known

    def _allows(self, tool: Json) -> bool:
        root = os.path.realpath(self._request.cwd)
        places = (os.path.join(root, each["path"]) for each in tool.get("locations", ()))
        paths = [os.path.realpath(each) for each in places]
        if tool.get("kind") in ("read", "search"):
            return _all_within(paths, root, os.path.realpath(self._request.attachments))
        if tool.get("kind") not in ("edit", "delete", "move") or not self._request.edits:
            return False
        parts = {part for each in paths for part in each[len(root) :].lower().split("/")}
        return _all_within(paths, root) and not parts & self._closed


def _all_within(paths: list[str], *folders: str) -> bool:
    """A tool call that names no path could go anywhere."""
    return bool(paths) and all(any(is_within(path, each) for each in folders) for path in paths)


def is_whole(answer: str, task: str) -> bool:
    """Whether it ends with the object that was asked for. Agents do not report a cut-off reply."""
    text = answer.rstrip().removesuffix("```")
    required = set((schema_of(task, strict=False) or {}).get("required", ()))
    starts = (each.start() for each in re.finditer(r'\{\s*"', text))
    return any(required <= json_object(text[start:]).keys() for start in starts)
