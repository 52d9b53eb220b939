"""Every kind of headless agent. A new client needs its own file, and a line here."""

from reviewtui.core.agents import claude, codex, command, lint
from reviewtui.core.agents.base import Agent, AgentSpec, Answer, Request
from reviewtui.core.review.model.agent_names import LINT

# With none named, the first that is installed reviews.
CLIENTS = {"codex": codex.AGENT, "claude": claude.AGENT}
_ALL = {**CLIENTS, LINT: lint.AGENT, "": command.AGENT}


def of(spec: AgentSpec) -> Agent:
    return _ALL[spec.client]


def call(spec: AgentSpec, request: Request) -> Answer:
    return of(spec).call(spec, request)


def client_spec(name: str, client: str, model: str = "", effort: str = "") -> AgentSpec:
    agent = CLIENTS[client]
    return AgentSpec(name, client, model, install=agent.install, login=agent.login, effort=effort)
