"""Waking a client by typing a fixed line into its pane: the last resort."""

import time
from typing import Literal, NamedTuple

from reviewtui.core.panes import multiplexers, prompt_detection
from reviewtui.core.prompts.live_messages import NUDGE

PAUSE_BEFORE_ENTER = 0.4  # both clients take a quicker Enter as part of a paste


class Wake(NamedTuple):
    result: Literal["sent", "skipped", "failed"]
    reason: str


def nudge(client: str, root: str) -> Wake:
    multiplexer = multiplexers.current()
    if multiplexer is None:
        return Wake("skipped", "reviewtui is not running inside cmux or tmux")
    try:
        panes = multiplexer.panes_running(client, root)
        if len(panes) != 1:
            return Wake("skipped", f"{len(panes)} {multiplexer.name} panes run {client} here")
        pane, screen = panes[0], multiplexer.read(panes[0])
        typed_before = prompt_detection.obstacle(screen, NUDGE) is None  # then only Enter is due
        if not typed_before:
            if why := prompt_detection.obstacle(screen):
                return Wake("skipped", f"nothing was typed into the {client} pane: {why}")
            multiplexer.type(pane, NUDGE)
            time.sleep(PAUSE_BEFORE_ENTER)
            # A dialog may have opened meanwhile, and there Enter would approve a command.
            if why := prompt_detection.obstacle(multiplexer.read(pane), NUDGE):
                return Wake("failed", f"the nudge was typed but not submitted: {why}")
        multiplexer.enter(pane)
    except multiplexers.PaneError as error:
        return Wake("failed", str(error))
    return Wake("sent", f"typed into its {multiplexer.name} pane")
