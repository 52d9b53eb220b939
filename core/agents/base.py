"""What every agent is given, and what it gives back."""

import os
import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from reviewtui.core import process
from reviewtui.core.agents import limits
from reviewtui.core.agents.installed import client_environment, find_client
from reviewtui.core.review.model.events import Failure, Usage
from reviewtui.core.review.model.masks import Masked
from reviewtui.core.review.model.patch import Check


class AgentSpec(NamedTuple):
    """An agent as configured: its kind, with its model or its command."""

    name: str
    kind: "Agent"
    model: str = ""
    effort: str = ""
    command: tuple[str, ...] = ()
    settings: Mapping[str, Any] = {}  # those of its kind's own that are set

    @property
    def client(self) -> str:
        return self.kind.program


class Surroundings(NamedTuple):
    """What lies around a call, for a client that runs commands."""

    toolchains: Callable[[], Sequence[str]] = tuple  # the paths that programs need to read
    closed: tuple[str, ...] = ()  # besides the repository: the folder of all the copies


class Request(NamedTuple):
    task: str
    role: str
    round: int
    findings: tuple[int, ...]
    prompt: Masked
    schema: Mapping[str, Any] | None
    cwd: str
    attachments: str  # a folder that the agent may read, such as for the diff
    private: str  # an empty folder for this call alone
    timeout: float
    cancel: threading.Event
    on_activity: Callable[[str], None]
    checkout: str  # the user's own tree, of which `cwd` may be a scratch copy
    edits: bool = False  # whether the agent may change files in `cwd`
    keep_fds: tuple[int, ...] = ()
    files: tuple[str, ...] = ()  # those under review, for a tool
    own_rules: tuple[str, ...] = ()  # the tool's settings that the commits under review change
    is_only_reader: bool = True  # no AI reviews beside the tool
    syntax: Callable[[str], Check | None] = lambda _: None
    repo_config: bool = True  # whether the client's settings files that git tracks count
    surroundings: Surroundings = Surroundings()


class Answer(NamedTuple):
    text: str = ""
    usage: Usage | None = None
    failure: Failure | None = None
    so_far: str = ""  # of a client that failed: the model's own words, out of its event stream


class Diagnosis(NamedTuple):
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str = ""


class Agent(NamedTuple):
    """A kind of agent, and all that is particular to it."""

    call: Callable[[AgentSpec, Request], Answer]
    program: str = ""  # a client's name, on PATH and in the configuration
    install: str = ""  # the command that installs it
    login: str = "Check its credentials"
    settings: Mapping[str, Any] = {}  # its own keys under [agents.NAME], with their types
    least_version: str = ""
    older_fails: bool = False  # otherwise an older version is only untried
    # Given a checkout and `repo_config`: tests of a relative path that its settings deny to it.
    denied: Callable[[str, bool], list[Callable[[str], bool]]] = lambda *_: []
    # Further checks for `doctor`, given the checkout and an empty folder.
    doctor: Callable[[AgentSpec, str, str], Iterable[Diagnosis]] = lambda *_: ()


# The clients give no error codes, only words. The first pattern that matches decides.
_CAUSES = (
    (
        "not_logged_in",
        r"(?:aws|google cloud|azure) credentials? (?:has |have )?expired|expiredtoken",
        "has cloud credentials that have expired. Renew them with the cloud's own tool, and retry.",
    ),
    (
        "not_logged_in",
        r"(?:token|login|session|credentials?) (?:(?:has|have|is|was|been) )*(?:expired|revoked)"
        r"|token_expired|token could not be refreshed|(?:sign|log) ?in again|re-?authenticate"
        r"|login reached its time limit",
        "has a login that has expired or was revoked. {login}, then retry.",
    ),
    (
        "not_logged_in",
        r"\b40[13]\b|unauthorized|not logged in|authenticat|invalid api key|/login"
        r"|missing environment variable",
        "is not logged in. {login}, then retry.",
    ),
    (
        "context",
        r"context window|too long|exceeds the maximum length|too large",
        "ran out of context. Review less at once, with --files or --commit.",
    ),
    (
        "too_old",
        r"unknown option|unexpected argument|unknown feature",
        "does not know an option that reviewtui needs. Update it, then retry.",
    ),
    (
        "unavailable",
        r"\b5\d\d\b|overloaded|high demand|disconnected|connection|network",
        "could not reach its service. Check the network, then retry.",
    ),
)


def diagnose(spec: AgentSpec, said: str) -> Failure:
    said = " ".join(said.split())[-600:] or "nothing"
    if limit := limits.failure(spec.name, said, datetime.now().astimezone()):
        return limit
    for kind, pattern, advice in _CAUSES:
        # Leave out addresses: a port number is no status code.
        if re.search(pattern, re.sub(r"\S+:\d+\S*", "", said), re.IGNORECASE):
            return Failure(
                kind, f"{spec.name} {advice.format(login=spec.kind.login)} It said: {said}"
            )
    return Failure("failed", f"{spec.name} failed. Mend the cause, then retry. It said: {said}")


def not_installed(spec: AgentSpec) -> Failure:
    if spec.client:
        remedy = f"Install it with `{spec.kind.install}`."
    else:
        remedy = f"Check the command under [agents.{spec.name}]."
    program = spec.client or spec.command[0]
    return Failure("not_installed", f"{program} is not installed, or not on PATH. {remedy}")


def located(spec: AgentSpec, argv: Sequence[str], checkout: str) -> tuple[str, ...] | None:
    """The command with its real program. None if a client is not installed."""
    program, *arguments = argv
    if spec.client:
        found = find_client(spec.client)
        return (found, *arguments) if found else None
    # A script that git ignores is in no scratch copy.
    return (os.path.join(checkout, program) if "/" in program else program, *arguments)


def environment(request: Request, env: Mapping[str, str | None]) -> dict[str, str]:
    """A variable that is None in `env` is unset."""
    whole = {
        **client_environment(request.checkout),
        "PWD": request.cwd,
        "REVIEWTUI_TASK": request.task,
        "REVIEWTUI_ROUND": str(request.round),
        "REVIEWTUI_ROLE": request.role,
        "REVIEWTUI_FINDINGS": ",".join(map(str, request.findings)),
        **env,
    }
    return {name: value for name, value in whole.items() if value is not None}


def launch(
    spec: AgentSpec,
    argv: Sequence[str],
    request: Request,
    on_line: Callable[[bytes], None],
    env: Mapping[str, str | None] | None = None,
) -> tuple[process.Finished, Failure | None]:
    """Run an agent with the prompt on its stdin."""
    if (command := located(spec, argv, request.checkout)) is None:
        return process.Finished(127, b"", b""), not_installed(spec)
    done = process.run(
        command,
        request.cwd,
        request.timeout,
        request.prompt.encode("utf-8", "backslashreplace"),
        environment(request, env or {}),
        request.cancel,
        on_line,
        request.keep_fds,
    )
    return done, stopped(spec, done)


def stopped(spec: AgentSpec, done: process.Finished) -> Failure | None:
    """The ways of failing that all agents share."""
    if done.timed_out:
        return Failure("timeout", f"{spec.name} timed out.")
    if done.overflowed:
        limit = process.OUTPUT_LIMIT >> 20
        return Failure("failed", f"{spec.name} printed over {limit} MB and was stopped.")
    return not_installed(spec) if done.never_started else None


def count(value: object) -> int | None:
    return value if isinstance(value, int) and not isinstance(value, bool) and value >= 0 else None


def amount(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and 0 <= value < 1e9 else None
