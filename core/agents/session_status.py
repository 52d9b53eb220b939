"""How a live session's latest turn stands, from the files that its client keeps.

No hook fires when a Codex turn fails, on Esc in Claude Code, or when the hook itself is killed.
These files are not documented, so whatever is not recognised counts as unknown.
"""

import os
import time
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from reviewtui.core.prompts.schemas import json_object

TAIL_BYTES = 1 << 18
SETTLE_SECONDS = 2.0  # Claude Code writes its transcript, and runs StopFailure, a little late


class Turn(NamedTuple):
    state: Literal["unknown", "running", "asking", "ended", "interrupted", "failed"] = "unknown"
    at: float = 0.0  # when it was over
    error: str = ""


def latest(client: str, transcript: str, pid: int | None) -> Turn:
    try:
        if client == "claude":
            return _claude(transcript, pid)
        return _codex(transcript, os.path.getsize(transcript))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return Turn()


def _newest_first(path: str) -> Iterator[dict[str, Any]]:
    with open(path, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - TAIL_BYTES, 0))
        return (json_object(line) for line in reversed(file.read().split(b"\n")))


@lru_cache(maxsize=16)
def _codex(transcript: str, size: int) -> Turn:
    for entry in (each for each in _newest_first(transcript) if each.get("type") == "event_msg"):
        event = entry["payload"]
        if event["type"] == "task_started":
            return Turn("running")
        if event["type"] in ("task_complete", "turn_aborted"):
            at = datetime.fromisoformat(entry["timestamp"]).timestamp() + 0.001  # rounded down
            if error := event.get("error"):
                return Turn("failed", at, str(error["message"]))
            return Turn("ended" if event["type"] == "task_complete" else "interrupted", at)
    return Turn()


def _claude(transcript: str, pid: int | None) -> Turn:
    folder, found, _ = transcript.rpartition("/projects/")
    if not (found and pid):
        return Turn()
    with open(f"{folder}/sessions/{pid}.json", "rb") as file:
        about = json_object(file.read())
    if about["status"] == "waiting":
        return Turn("asking")
    if about["status"] != "idle":
        return Turn("running" if about["status"] == "busy" else "unknown")
    at = about["statusUpdatedAt"] / 1000
    if time.time() < at + SETTLE_SECONDS:
        return Turn("running")
    return Turn("ended" if _ran_to_its_end(transcript, at) else "interrupted", at)


@lru_cache(maxsize=16)
def _ran_to_its_end(transcript: str, idle_since: float) -> bool:
    for entry in _newest_first(transcript):
        if entry.get("subtype") == "turn_duration":
            return True
        if entry.get("type") in ("user", "assistant"):
            break
    return False
