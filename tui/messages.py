"""What the threads behind the dashboard tell it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from textual.message import Message
from textual.message_pump import MessagePump

from reviewtui.core.engine.api.dashboard import DashboardState
from reviewtui.core.errors import UserError
from reviewtui.core.store.drafts import Draft

T = TypeVar("T")


@dataclass
class Changed(Message):
    state: DashboardState


@dataclass
class Opened(Message):
    state: DashboardState
    draft: Draft | None = None


@dataclass
class Said(Message):
    text: str
    role: str = "bad"


class Messenger:
    """Any thread reaches the UI's thread through this, until the UI has gone."""

    def __init__(self) -> None:
        self.listener: MessagePump | None = None
        self.gone = threading.Event()

    def post(self, message: Message) -> None:
        if self.listener and not self.gone.is_set():
            self.listener.post_message(message)

    def hand(self, then: Callable[[T], object], result: T) -> None:
        if self.listener and not self.gone.is_set():
            self.listener.call_later(then, result)

    def say(self, text: str, role: str = "bad") -> None:
        self.post(Said(text, role))

    def guarded(self, work: Callable[[], object]) -> None:
        try:
            work()
        except Exception as error:  # a thread's fault must be shown, and end nothing else
            self.say(explain(error))


def explain(error: Exception) -> str:
    if isinstance(error, UserError):
        return error.message
    if isinstance(error, OSError):
        return f"{error}. Mend that and try again."
    return f"Internal error: {error!r}. Please report it."
