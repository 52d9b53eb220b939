"""Every kind of headless agent. A new client needs its own file, and a line here."""

from reviewtui.core.agents import acp, acp_clients, claude, codex, command
from reviewtui.core.agents.base import AgentSpec, Answer, Request

# With none named, the first that is installed reviews.
CLIENTS = {each.program: each for each in (codex.AGENT, claude.AGENT, *acp_clients.AGENTS)}
# The keys under [agents.NAME] that hold a command, and the kind that each makes.
COMMANDS = {"command": command.AGENT, "acp": acp.AGENT}


def call(spec: AgentSpec, request: Request) -> Answer:
    return spec.kind.call(spec, request)
