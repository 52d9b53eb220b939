"""A conversation with the process of an ACP agent. The package takes a second to import."""

import asyncio
import contextlib
import json
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, BinaryIO, NamedTuple

from acp import RequestError
from acp.connection import Connection, StreamDirection, StreamEvent

from reviewtui.core import process
from reviewtui.core.agents.acp_turn import Json, Turn
from reviewtui.core.agents.base import AgentSpec, Request, diagnose, stopped
from reviewtui.core.agents.settings_files import table
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.events import Failure

VERSION = 1  # in version 2 the reply to a prompt no longer ends the turn
_LOGIN_NEEDED = -32000
_MEANINGS = {-32003: "usage limit reached", -32004: "overloaded"}
_TICK = 0.05
MOST_PROMPTS = 4
_GO_ON = "That is not allowed. Finish the task without it, inside your working folder."


class Ending(NamedTuple):
    reply: Json  # to the prompt
    failure: Failure | None = None


class _Output(asyncio.StreamReader):
    size = 0

    def feed_data(self, data: Any) -> None:
        self.size += len(data)
        super().feed_data(data)


def converse(
    spec: AgentSpec, request: Request, env: Mapping[str, str], texts: Sequence[str], turn: Turn
) -> Ending:
    """Run `spec.command` for one turn. With no texts, only open a session."""
    theirs, ours = os.pipe()
    with contextlib.ExitStack() as stack:
        stdin = stack.enter_context(open(ours, "wb", buffering=0))
        with open(theirs, "rb"):  # once only the agent holds this end, its death is an error
            started = process.started(spec.command, request.cwd, env, theirs, request.keep_fds)
            child = stack.enter_context(started)
        return asyncio.run(_Session(spec, request, turn).run(child, stdin, texts))


class _Session:
    def __init__(self, spec: AgentSpec, request: Request, turn: Turn) -> None:
        self._spec, self._request, self._turn = spec, request, turn
        self._id: str | None = None  # set while the prompt is open
        self._logins: list[str] = []
        self._stopping = False

    async def run(
        self, child: subprocess.Popen[bytes], stdin: BinaryIO, texts: Sequence[str]
    ) -> Ending:
        loop, out, err = asyncio.get_running_loop(), _Output(), _Output()
        async with contextlib.AsyncExitStack() as stack:
            readers = []
            for reader, pipe in ((out, child.stdout), (err, child.stderr)):
                protocol = partial(asyncio.StreamReaderProtocol, reader)
                readers.append((await loop.connect_read_pipe(protocol, pipe))[0])
                stack.callback(readers[-1].close)
            writing, flow = await loop.connect_write_pipe(
                lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader()), stdin
            )
            writer = asyncio.StreamWriter(writing, flow, None, loop)
            agent = Connection(self._asked, writer, out, observers=[self._observe])
            stack.push_async_callback(agent.close)
            stack.callback(lambda: None if writing.is_closing() else writing.abort())
            complaints = asyncio.create_task(err.read())
            talk = asyncio.create_task(self._talk(agent, texts))
            deadline = time.monotonic() + self._request.timeout
            late = full = False
            while not (talk.done() or late or full or self._request.cancel.is_set()):
                has_exited = child.poll() is not None  # its children may keep the pipes open
                await asyncio.wait([talk], timeout=process.GRACE_SECONDS if has_exited else _TICK)
                late, full = time.monotonic() > deadline, out.size + err.size > process.OUTPUT_LIMIT
                if has_exited:
                    break
            if talk.done() and (ending := talk.result()):
                return ending
            await self._stop(agent, talk)
            if self._request.cancel.is_set():
                raise process.Cancelled
            await asyncio.wait([complaints], timeout=0 if late else process.GRACE_SECONDS)
            readers[-1].close()
            done = process.Finished(child.poll() or 0, b"", await complaints, late, full)
        said = f"{done.output[-500:]} (it ended before it had answered, with exit {done.code})"
        return Ending({}, stopped(self._spec, done) or diagnose(self._spec, said))

    async def _stop(self, agent: Connection, talk: asyncio.Task[Any]) -> None:
        """Give the agent a moment to end its request to the model, which costs money."""
        self._stopping = True
        if self._id and not talk.done():
            with contextlib.suppress(ConnectionError, TimeoutError):
                async with asyncio.timeout(process.GRACE_SECONDS):
                    await agent.send_notification("session/cancel", {"sessionId": self._id})
                    await asyncio.wait([talk])
        talk.cancel()

    async def _talk(self, agent: Connection, texts: Sequence[str]) -> Ending | None:
        """None if the agent has gone."""
        name, turn = self._spec.name, self._turn
        try:
            session = await self._open(agent)
            if not texts:
                return Ending({})
            self._id = session
            while True:
                turn.prompts, turn.refused = turn.prompts + 1, ""
                prompt = [{"type": "text", "text": each} for each in texts]
                asked = {"sessionId": session, "prompt": prompt}
                reply = {**await agent.send_request("session/prompt", asked)}
                if self._stopping or turn.prompts == MOST_PROMPTS or not turn.gave_up(reply):
                    return Ending(reply)
                texts = [_GO_ON]
        except ConnectionError:
            return None
        except RequestError as error:
            return Ending({}, self._failure(error))
        except UserError as error:
            return Ending({}, Failure(error.code, error.message))
        except (KeyError, TypeError) as error:
            why = f"{name} sent a reply that is not valid ACP ({error!r}). Update it, then retry."
            return Ending({}, Failure("failed", why))

    async def _open(self, agent: Connection) -> str:
        spec = self._spec
        hello = {"protocolVersion": VERSION, "clientCapabilities": {}}
        about = await agent.send_request("initialize", hello)
        if (version := about["protocolVersion"]) != VERSION:
            why = f"{spec.name} speaks version {version} of ACP. Use one that speaks {VERSION}."
            raise UserError("failed", why)
        self._logins = [str(each["name"]) for each in about.get("authMethods") or ()]
        opened = await agent.send_request(
            "session/new", {"cwd": self._request.cwd, "mcpServers": []}
        )
        session, offered = str(opened["sessionId"]), opened.get("configOptions")
        for key, category, value in (
            ("model", "model", spec.model),
            ("effort", "thought_level", spec.effort),
        ):
            if not value:
                continue
            ids = [each["id"] for each in offered or () if each.get("category") == category]
            if not ids:
                why = (
                    f"{spec.name} offers no choice of {key}. Choose it in the agent's own settings."
                )
                raise UserError("bad_config", why)
            choice = {"sessionId": session, "configId": ids[0], "value": value}
            changed = await agent.send_request("session/set_config_option", choice)
            offered = changed["configOptions"]  # the efforts depend on the model
        return session

    def _failure(self, error: RequestError) -> Failure:
        spec, details = self._spec, json.dumps(error.data) if error.data else ""
        if error.code != _LOGIN_NEEDED:
            return diagnose(spec, f"{error} {details} {_MEANINGS.get(error.code, '')}")
        ways = f" It offers: {', '.join(self._logins)}." if self._logins else ""
        why = f"{spec.name} is not logged in. {spec.kind.login}, then retry.{ways}"
        return Failure("not_logged_in", f"{why} It said: {str(error)[:600]}")

    def _observe(self, event: StreamEvent) -> None:
        """Unlike a handler, an observer gets each update before the reply that follows it."""
        params = table(event.message, "params")
        is_update = event.message.get("method") == "session/update"
        is_ours = self._id and params.get("sessionId") == self._id  # a sub-agent has its own
        if event.direction is StreamDirection.INCOMING and is_update and is_ours:
            self._turn.hear(table(params, "update"))

    async def _asked(self, method: str, params: Any, is_notification: bool) -> Json | None:
        if is_notification:
            return None
        if method != "session/request_permission":
            raise RequestError.method_not_found(method)
        with contextlib.suppress(AttributeError, KeyError, TypeError, ValueError):
            if not self._stopping:
                return {"outcome": self._turn.permit(params)}
        return {"outcome": {"outcome": "cancelled"}}
