"""Any agent that speaks the Agent Client Protocol."""

import contextlib
import os
import re
import shutil
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from reviewtui.core.agents import limit_notice
from reviewtui.core.agents.acp_turn import Json, Turn, is_whole
from reviewtui.core.agents.base import (
    Agent,
    AgentSpec,
    Answer,
    Diagnosis,
    Request,
    environment,
    located,
    not_installed,
)
from reviewtui.core.disk import is_within
from reviewtui.core.review.model.events import Failure

DOCTOR_SECONDS = 60
_STOPS = {
    "max_tokens": "ran out of tokens. Review less at once, with --files or --commit",
    "max_turn_requests": "reached its limit of steps. Raise that in its settings, then retry",
    "refusal": "refused the task. Retry, or name another agent",
}


class Start(NamedTuple):
    """How an agent is started for one call."""

    argv: tuple[str, ...]
    env: Mapping[str, str | None] = {}
    hidden: tuple[str, ...] = ()  # names at the top of the copy, from which it would run code
    model: str = ""  # to be chosen through the protocol
    counts_all: bool = True  # or its tokens are those of its last request only


Recipe = Callable[[AgentSpec, Request], Start]


def call(recipe: Recipe, spec: AgentSpec, request: Request) -> Answer:
    from reviewtui.core.agents.acp_session import converse

    start = recipe(spec, request)
    if (argv := located(spec, start.argv, request.checkout)) is None:
        return Answer(failure=not_installed(spec))
    turn = Turn(request, start.hidden)
    texts = [request.prompt, *_attached(request)] if request.prompt else []
    texts = [each.encode("utf-8", "backslashreplace").decode() for each in texts]
    ready = spec._replace(command=argv, model=start.model)
    with _put_aside(request, start.hidden):
        reply, failure = converse(ready, request, environment(request, start.env), texts, turn)
    if texts and not failure:
        failure = _unfinished(spec.name, request, turn, reply)
    usage = turn.usage(reply, partial=not (reply and start.counts_all))
    return Answer(turn.answer, usage, failure, turn.so_far)


def _unfinished(name: str, request: Request, turn: Turn, reply: Json) -> Failure | None:
    if (stop := str(reply.get("stopReason"))) != "end_turn":
        why = _STOPS.get(stop, f"stopped early, with the reason `{stop}`. Retry")
        return Failure("failed", f"{name} {why}.")
    if turn.gave_up(reply):
        why = f"gave up when it was refused this: {turn.refused[:200]}"
        return Failure("failed", f"{name} {why}. Retry, or name another agent.")
    if request.schema and not is_whole(turn.answer, request.task):
        why = f"{name} gave no whole answer in the format asked of it. Retry."
        return limit_notice.failure(name, turn.answer) or Failure("bad_reply", why)
    return None


def _attached(request: Request) -> Iterator[str]:
    """The files that the prompt names go with it, since the agent can read only its copy."""
    for top, _, names in sorted(os.walk(request.attachments)):
        for path in (os.path.join(top, name) for name in sorted(names)):
            named = path
            while named != request.attachments and not _names(request.prompt, named):
                named = os.path.dirname(named)
            if named != request.attachments:
                with open(path, encoding="utf-8", errors="replace", newline="") as file:
                    yield f"\n\nDo not open {path}. This is all of it:\n\n{file.read()}"


def _names(prompt: str, path: str) -> bool:
    return re.search(rf"{re.escape(path)}(?![\w/])", prompt) is not None


@contextlib.contextmanager
def _put_aside(request: Request, hidden: Collection[str]) -> Iterator[None]:
    """For the call, the copy lacks what the agent would run, and every link that leads out."""
    root = os.path.realpath(request.cwd)
    own = [os.path.join(root, name) for name in os.listdir(root) if name.lower() in hidden]
    with contextlib.ExitStack() as stack:
        for number, path in enumerate(dict.fromkeys([*_links_out(root, root), *own])):
            aside = os.path.join(request.private, f"aside-{number}")
            shutil.move(path, aside)
            stack.callback(_put_back, aside, path)
        yield


def _put_back(aside: str, path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    shutil.move(aside, path)


def _links_out(folder: str, root: str) -> Iterator[str]:
    for entry in list(os.scandir(folder)):
        if entry.is_dir(follow_symlinks=False):
            yield from _links_out(entry.path, root)
        elif entry.is_symlink() and not is_within(os.path.realpath(entry.path), root):
            yield entry.path


def _doctor(recipe: Recipe, spec: AgentSpec, cwd: str, folder: str) -> Iterator[Diagnosis]:
    """Open a session, which calls no model. That is where an agent asks for a login."""
    from reviewtui.core.masking.masker import NO_TEXT  # slow to import

    for name in ("copy", "private"):
        os.mkdir(os.path.join(folder, name))
    request = Request(
        task="doctor",
        role="",
        round=0,
        findings=(),
        prompt=NO_TEXT,
        schema=None,
        cwd=os.path.join(folder, "copy"),
        attachments=folder,
        private=os.path.join(folder, "private"),
        timeout=DOCTOR_SECONDS,
        cancel=threading.Event(),
        on_activity=lambda _: None,
        checkout=cwd,
    )
    name = f"{spec.name} login"
    if (failure := call(recipe, spec, request).failure) is None:
        yield Diagnosis(name, "ok", "it opens a session")
    elif failure.kind == "not_logged_in":
        yield Diagnosis(name, "warning", "it needs a login", failure.message)
    else:
        yield Diagnosis(name, "warning", "it opens no session", failure.message)


def agent(recipe: Recipe) -> Agent:
    login = "Log in with its own command"
    return Agent(partial(call, recipe), login=login, doctor=partial(_doctor, recipe))


AGENT = agent(lambda spec, _: Start(spec.command, model=spec.model))
