"""An agent's stored name, and what the rules may know of the agent from it."""

from typing import NamedTuple

LINT = "lint"
LIVE_CLIENTS = ("codex", "claude")


class AgentName(str):
    """Such as `codex`, `claude:MODEL`, `lint` or `codex-live:SESSION`. Empty is nobody."""

    @property
    def is_live(self) -> bool:
        """It is a session that the user keeps open, so it edits in place."""
        return self.partition(":")[0] in [f"{each}-live" for each in LIVE_CLIENTS]

    @property
    def is_tool(self) -> bool:
        """It is no model: it costs nothing, reports exactly, and cannot be argued with."""
        return self == LINT

    @property
    def label(self) -> str:
        return self.partition(":")[0] if self.is_live else str(self) or "none"

    @property
    def session(self) -> str:
        return self.partition(":")[2]

    @property
    def headless(self) -> "AgentName":
        return AgentName(self.partition("-live")[0]) if self.is_live else self


NOBODY = AgentName()


class Agents(NamedTuple):
    reviewer: AgentName
    author: AgentName
    verifier: AgentName


def named(stored: str | None) -> AgentName:
    return AgentName(stored or "")
