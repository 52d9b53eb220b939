"""`reviewtui-hook codex|claude`: runs on every turn of a live session, so it must be quick.

It never exits 2 on Stop and never fails loudly: either would trap or disturb the agent.
"""

import os
import sys


def main() -> None:
    code = 0
    try:
        code = _run(sys.argv[1:])
    except BaseException as error:  # whatever went wrong, the agent's turn must end normally
        os.write(2, f"reviewtui-hook: {error!r}\n".encode("utf-8", "replace"))
    finally:
        # Skipping the interpreter's shutdown also skips SQLite's checkpoint on close.
        os._exit(code)


def _run(arguments: list[str]) -> int:
    if arguments not in (["codex"], ["claude"]):
        os.write(2, b"usage: reviewtui-hook codex|claude, with a hook event as JSON on stdin\n")
        return 0
    data = sys.stdin.buffer.read()
    headless = arguments == ["claude"] and os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    if headless or "REVIEWTUI_TASK" in os.environ:
        return 0
    from reviewtui.hooks import handlers

    return handlers.handle(arguments[0], handlers.parse(data))
