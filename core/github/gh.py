"""Calling GitHub through `gh`, which holds the login. Every failure names its remedy."""

import json
import math
import re
import shutil
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from reviewtui.core import process
from reviewtui.core.errors import UserError
from reviewtui.core.formats.json_values import dig
from reviewtui.core.prompts.schemas import json_object

T = TypeVar("T")
TIMEOUT = 60
LONGEST_WAIT = 120  # for a rate limit; a longer one is reported instead
LIMIT_TRIES = 3
FAILED = 3  # the exit code of work that could not be completed
_NOT_LOGGED_IN = 4
_LIMIT = re.compile(r"rate.?limit|submitted too quickly|abuse detection|HTTP 429", re.I)
_SINGLE_SIGN_ON = re.compile(r"\bSAML\b|\bSSO\b|single sign-on", re.I)
_REFUSED = re.compile(r"HTTP 4\d\d|GraphQL: (?!Something went wrong|.*time(?:d ?)?out)")


class Rejected(UserError):
    """GitHub answered this request with a refusal, so it was not carried out."""

    def __init__(self, said: str, forbidden: bool) -> None:
        message = f"GitHub refused: {said.rstrip('.')}."
        if _SINGLE_SIGN_ON.search(said):
            message += (
                " The organisation requires single sign-on. Run `gh auth refresh`, or authorise "
                "your token for it in GitHub's settings."
            )
        elif forbidden:
            message += " See what your token may do with `gh auth status`."
        super().__init__("github_refused", message, FAILED)


class Unanswered(UserError):
    """No usable answer came. A write may have been carried out all the same."""

    def __init__(self, cause: str) -> None:
        message = f"GitHub gave no usable answer ({cause}). Check the connection and try again."
        super().__init__("github_failed", message, FAILED)


class Limited(UserError):
    def __init__(self, seconds: float) -> None:
        minutes = max(math.ceil(seconds / 60), 1)
        message = f"GitHub's rate limit is reached. Try again in {minutes} min."
        super().__init__("rate_limited", message, FAILED)
        self.seconds = seconds


class Gh:
    def __init__(
        self,
        root: str,
        progress: Callable[[str], None] = lambda _: None,
        cancel: threading.Event | None = None,
        keep_fds: Sequence[int] = (),
    ) -> None:
        self._root, self._progress, self._keep_fds = root, progress, keep_fds
        self._cancel = cancel or threading.Event()

    def run(self, *arguments: str, given: bytes = b"") -> process.Finished:
        if not shutil.which("gh"):
            raise UserError(
                "no_gh",
                "Pull requests need GitHub's command line, and `gh` is not on PATH. "
                "Install it from https://cli.github.com, then run `gh auth login`.",
            )
        noisy = ("CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG", "DEBUG")
        env = {k: v for k, v in process.clean_environment().items() if k not in noisy}
        env |= {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1"}
        argv = ["gh", *arguments]
        done = process.run(
            argv, self._root, TIMEOUT, given, env, self._cancel, None, self._keep_fds
        )
        if done.code == _NOT_LOGGED_IN or (done.code and b"HTTP 401" in done.stderr):
            raise UserError(
                "not_logged_in",
                "gh is not logged in to GitHub, or its token has expired. Run `gh auth login`; "
                "if GH_TOKEN or GITHUB_TOKEN is set, renew or unset it.",
            )
        if done.timed_out:
            raise Unanswered(f"nothing came in {TIMEOUT} seconds")
        return done

    def wait(self, seconds: float, why: str = "") -> None:
        if why:
            self._progress(f"Waiting {math.ceil(seconds)} s: {why}.")
        if self._cancel.wait(seconds):
            raise process.Cancelled

    def patiently(self, call: Callable[[], T]) -> T:
        """Call again after each short rate limit, for as long as GitHub asks us to wait."""
        for _ in range(LIMIT_TRIES - 1):
            try:
                return call()
            except Limited as limit:
                if limit.seconds > LONGEST_WAIT:
                    raise
                self.wait(limit.seconds, "GitHub's rate limit is reached")
        return call()

    def graphql(self, host: str, query: str, variables: Mapping[str, object]) -> object:
        """One request. Data that comes with an error is partial, so it is never used."""
        request = json.dumps({"query": query, "variables": variables}).encode()
        done = self.run("api", "graphql", "--hostname", host, "-i", "--input", "-", given=request)
        status, headers, answer = _response(done.stdout)
        errors = [each for each in answer.get("errors") or () if isinstance(each, dict)]
        said = " ".join(str(each.get("message", "")) for each in (answer, *errors)).strip()[:500]
        kinds = {str(each.get("type", "")) for each in errors}
        if status == 429 or (status in (200, 403) and _LIMIT.search(" ".join([said, *kinds]))):
            raise Limited(_delay(headers))
        # An error with no type is GitHub's own, such as a time-out in the middle of a write.
        if 400 <= status < 500 or (kinds and kinds.isdisjoint(("", "INTERNAL", "TIMEOUT"))):
            narrow = status == 403 or kinds & {"FORBIDDEN", "INSUFFICIENT_SCOPES"}
            raise Rejected(said or str(status), bool(narrow))
        if done.code or errors:
            raise Unanswered(said or complaint(done))
        return answer.get("data")


def failure(said: str) -> UserError:
    """The cause of a failed command other than `api`, of which gh gives only its message."""
    if _LIMIT.search(said):
        when = "`gh api rate_limit` says when it ends."
        message = f"GitHub's rate limit is reached. Try again later; {when}"
        return UserError("rate_limited", message, FAILED)
    if _SINGLE_SIGN_ON.search(said) or _REFUSED.search(said):
        return Rejected(said, forbidden=True)
    return Unanswered(said)


def decoded(data: object, kind: type[T], *path: str) -> T:
    """The part of an answer at `path`. One that is missing or of another shape is no answer."""
    try:
        return msgspec.convert(dig(data, *path), kind)
    except msgspec.ValidationError as error:
        raise Unanswered(f"{error} in {'.'.join(path)}" if path else str(error)) from error


def complaint(done: process.Finished) -> str:
    said = " ".join(done.stderr.decode("utf-8", "replace").split())
    return said[:500] or f"gh exited with {done.code}"


def _response(output: bytes) -> tuple[int, dict[str, str], dict[str, Any]]:
    head, body = [*re.split(rb"\r?\n\r?\n", output, maxsplit=1), b""][:2]
    status = re.match(rb"HTTP/\S+ (\d{3})", head)
    pairs = (line.partition(":") for line in head.decode("latin-1").splitlines()[1:])
    headers = {name.lower(): value.strip() for name, _, value in pairs}
    return int(status[1]) if status else 0, headers, json_object(body)


def _delay(headers: Mapping[str, str]) -> float:
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    return 60
