"""Which agents there are, how each is called, and what it may not read."""

from collections.abc import Callable, Iterable
from itertools import chain

from reviewtui.core.agents import lint
from reviewtui.core.agents.base import AgentSpec
from reviewtui.core.agents.installed import find_client
from reviewtui.core.agents.registry import CLIENTS, COMMANDS
from reviewtui.core.config.load import Config
from reviewtui.core.config.values import nearest, words
from reviewtui.core.errors import UserError
from reviewtui.core.repo.syntax import ruff_program
from reviewtui.core.review.file_kinds import nothing_denied
from reviewtui.core.review.model.agent_names import LINT, LIVE_CLIENTS, named
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import Settings


def agent_names(config: Config) -> list[str]:
    untrusted = (
        key.removeprefix("agents.") for key in config.untrusted if key.startswith("agents.")
    )
    live = (f"{client}-live" for client in LIVE_CLIENTS)
    return list(dict.fromkeys([*CLIENTS, *live, LINT, *config.agents, *untrusted]))


def hand_overs(config: Config, review: Review) -> dict[str, tuple[str | None, str | None]]:
    """Each way to give one part to another agent, as `--reviewer` and `--author` would name it."""
    author, reviewers = review.agents.author, [each for each in review.reviewers if each]
    known = sorted(map(named, agent_names(config)), key=lambda each: each.is_live)
    here = (a for a in known if a.headless in config.agents or find_client(a.headless))
    free = [each for each in here if not review.limit_of(each)]
    stuck = [review.agent_of(each.role) for each in review.round.failed]
    stuck += [
        review.agent_for(t.kind, review.finding(t.findings[0])) for t in review.tasks if t.failure
    ]
    parts = [*(("reviews", each) for each in reviewers), ("fixes", author)]
    ways: dict[str, tuple[str | None, str | None]] = {}
    for does, old in sorted(
        parts, key=lambda part: not (part[1] in stuck or review.limit_of(part[1]))
    ):
        others = [each for each in reviewers if each != old] if does == "reviews" else []
        for new in sorted(free, key=lambda new: new != old.label):
            if new.is_tool or new == old or new in others:
                continue
            words = f"{new} {does} for {old.label}" if old else f"{new} {does}"
            words = f"a new {new} session {does}" if new == old.label else words
            panel = ",".join(new if each == old else each.label for each in reviewers)
            ways[words] = (panel, None) if does == "reviews" else (None, new)
    return ways


def spec(config: Config, agent: str) -> AgentSpec:
    """A headless agent. `codex:MODEL` picks a model."""
    if agent == LINT:
        return AgentSpec(agent, lint.AGENT, command=(ruff_program(),))
    name, _, model = (agent, "", "") if agent in config.agents else agent.partition(":")
    config.require_trust(f"agents.{name}")
    names = agent_names(config)
    if name not in names:
        raise UserError(
            "unknown_agent",
            f"There is no agent `{name}`.{nearest(name, names)} The agents: {', '.join(names)}.",
        )
    table = dict(config.agents.get(name, {}))
    client, usual, effort = (
        table.pop("client", name),
        table.pop("model", ""),
        table.pop("effort", ""),
    )
    if commands := [key for key in COMMANDS if key in table]:
        kind, command = COMMANDS[commands[0]], words(table.pop(commands[0]))
    elif client in CLIENTS:
        kind, command = CLIENTS[client], ()
    else:
        keys = " or ".join(f"`{key}`" for key in ("client", *COMMANDS))
        raise UserError("bad_config", f"[agents.{name}] needs a value for {keys}.")
    if stray := table.keys() - kind.settings.keys():
        chosen = commands[0] if commands else f'client = "{client}"'
        message = f"[agents.{name}] cannot have `{min(stray)}` beside `{chosen}`. Remove one."
        raise UserError("bad_config", message)
    return AgentSpec(agent, kind, model or usual, effort, command, table)


def denied(config: Config, settings: Settings, root: str, agent: str) -> Callable[[str], bool]:
    return denied_in(config, root, agent, repo_config=not settings.ignore_repo_config)


def denied_in(
    config: Config, root: str, agent: str, repo_config: bool = True
) -> Callable[[str], bool]:
    """The paths that an agent's own settings keep from it, whether it is live or headless."""
    if not agent:
        return nothing_denied
    kind = spec(config, named(agent).headless).kind
    tests = kind.denied(root, repo_config)
    return (lambda path: any(test(path) for test in tests)) if tests else nothing_denied


def denied_to_all(
    config: Config, settings: Settings, root: str, agents: Iterable[str]
) -> Callable[[str], bool]:
    try:
        tests = [denied(config, settings, root, each) for each in agents]
    except UserError:  # the call to that agent meets the same error, and sends nothing
        return nothing_denied
    return lambda path: bool(tests) and all(test(path) for test in tests)


def for_learning(config: Config, asked: str | None) -> str:
    """The one named, else the author, the skeptic, a reviewer or any client; always headless."""
    usual = (config.author, config.verifier, *(config.reviewer or "").split(","))
    installed = (each for each in CLIENTS if find_client(each))
    candidates = [asked] if asked else chain(filter(None, usual), installed)
    chosen = next(
        (each for each in map(named, map(str.strip, candidates)) if not each.is_tool), None
    )
    if chosen is None:
        message = (
            "`learn` needs an AI agent. Install Codex or Claude Code, or name one with --agent."
        )
        raise UserError("no_agent", message)
    spec(config, chosen.headless)  # refuses one that is unknown or untrusted
    return chosen.headless
