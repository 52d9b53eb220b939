"""Configuration: the user's file, then the repository's, whose commands need trust."""

import json
import os
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from reviewtui.core.config import trusted
from reviewtui.core.config.values import words
from reviewtui.core.disk import real_path
from reviewtui.core.errors import UserError
from reviewtui.core.repo.files import read_bytes
from reviewtui.core.review.model import terms
from reviewtui.core.review.model.patch import SETTINGS_FILE
from reviewtui.core.review.model.workflows import BUILT_IN
from reviewtui.core.store.paths import main_checkout
from reviewtui.core.text.decode import decode

Table = dict[str, Any]
FILES = "{files}"  # in `test`; of a list, as a word of its own
# Until they are trusted these count for nothing, wherever they come from.
_GUARDED = ("check", "test", "checkers", "exclude", "sandbox")
# Any other key of an agent needs trust, since it may run a program or send the code elsewhere.
_FREE_AGENT_KEYS = {"client", "model", "effort"}


class Config(NamedTuple):
    reviewer: str | None = None  # several are joined by commas
    author: str | None = None
    verifier: str | None = None
    workflow: str = "roundtrip"
    base: str | None = None
    check: str | list[str] | None = None
    test: str | list[str] | None = None  # `{files}` stands for the test files to run
    repairs: int = 1
    advice: bool = True
    reproduce: int = 5
    prepare: bool = False
    stall: float = 300
    check_timeout: float = 600
    timeout: float = 1620
    parallel: int = 8
    token_price: float = 5.0
    language: str = ""
    docs: Collection[str] = ()
    exclude: Sequence[str] = ()
    notify: bool = True
    theme: str = ""
    sandbox: Table = {}  # noqa: RUF012
    keys: Table = {}  # noqa: RUF012
    agents: Table = {}  # noqa: RUF012
    checkers: Table = {}  # noqa: RUF012
    defects: Table = {}  # noqa: RUF012
    workflows: Table = {}  # noqa: RUF012
    untrusted: Table = {}  # noqa: RUF012  # the repository's commands, by key, until trusted
    root: str = ""  # the repository whose own criteria and prompts count, if any
    held: Mapping[str, terms.Versions] = {}  # those that a change may not set
    stated: Collection[str] = ()  # the keys in the repository's file
    overruled: bool = False  # the base's settings are in force in place of some of those

    @property
    def can_test(self) -> bool:
        """Whether `test` can be given the files to run."""
        return FILES in (self.test or "")

    def require_trust_to_fix(self) -> None:
        self.require_trust("check", "test", "checkers", "sandbox")

    def require_trust(self, *keys: str) -> None:
        """Refuse if one of these keys, or one under them, holds an untrusted command."""
        for key, command in self.untrusted.items():
            if any(key == each or key.startswith(f"{each}.") for each in keys):
                raise UserError(
                    "untrusted",
                    f"{SETTINGS_FILE} sets what runs or is reviewed here, and you have not "
                    f"trusted it: {key} = "
                    f"{json.dumps(command, ensure_ascii=False)}. Read it, then run `reviewtui "
                    "trust`; or start the review with --ignore-repo-config to do without it.",
                )


def user_file() -> str:
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(base, "reviewtui", "config.toml")


def _user_table() -> Table:
    try:
        with open(user_file(), "rb") as file:
            return _parse(file.read(), user_file())
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UserError("bad_config", f"Cannot read {user_file()}: {error.strerror}.") from error


def load(
    root: str,
    home: str,
    ignore_repo_config: bool = False,
    held: Mapping[str, terms.Versions] | None = None,
) -> Config:
    """`held` are the files that the commits under review change without the user's trust."""
    mine, held = _user_table(), held or {}
    in_commits = any(each is not None for each in held.get(SETTINGS_FILE, ()))
    source = root if in_commits or ignore_repo_config else _source(root, home)
    data = None if ignore_repo_config else _repository_file(source)
    stated = theirs = _repository_table(data, os.path.join(source, SETTINGS_FILE))
    if (versions := held.get(SETTINGS_FILE)) and not trusted.has(
        home, trusted.version(SETTINGS_FILE, data, versions.base)
    ):
        theirs = _in_force(versions, stated, mine, home)
    overruled = theirs != stated
    commands = dict(_commands(theirs, mine))
    untrusted = {} if trusted.has(home, commands) else commands
    if untrusted:
        agents = {k: v for k, v in theirs.get("agents", {}).items() if v.keys() <= _FREE_AGENT_KEYS}
        theirs = {k: v for k, v in theirs.items() if k not in _GUARDED} | {"agents": agents}
    merged = terms.merged(mine, theirs)
    merged["exclude"] = (*mine.get("exclude", ()), *theirs.get("exclude", ()))
    if isinstance(merged.get("reviewer"), list):
        merged["reviewer"] = ",".join(merged["reviewer"])
    return Config(
        **merged,
        untrusted=untrusted,
        root="" if ignore_repo_config else root,
        held=held,
        stated=tuple(stated),
        overruled=overruled,
    )


def programs(config: Config) -> dict[str, str]:
    """Each word of an agent's command that may be a file of the repository, with that agent."""
    from reviewtui.core.agents.registry import COMMANDS  # slow to import

    return {
        os.path.normpath(word): name
        for name, table in config.agents.items()
        for key in COMMANDS
        for word in words(table.get(key, ""))
    }


def without_programs(config: Config, changed: Collection[str]) -> Config:
    """An agent whose script the commits under review change cannot run until that is trusted."""
    blocked = {
        f"agents.{name}": f"{path}, which the commits under review change"
        for path, name in programs(config).items()
        if path in changed
    }
    return config._replace(untrusted=config.untrusted | blocked)


def _in_force(versions: terms.Versions, now: Table, mine: Table, home: str) -> Table:
    commands = dict(_commands(now, mine))
    exempt = [*_GUARDED, *(commands if trusted.has(home, commands) else ())]
    try:
        base = _repository_table(versions.base, f"The base's {SETTINGS_FILE}")
    except UserError as error:
        remedy = "To use this branch's instead, read it and run `reviewtui trust`."
        raise UserError(error.code, f"{error.message} {remedy}") from error
    try:
        head = _parse(versions.head or b"", SETTINGS_FILE)
    except UserError:  # the user has mended it since, and nothing tells whose each key is
        head = now
    return terms.table_in_force(base, head, now, exempt)


def trust(root: str, home: str) -> Table:
    """Allow the repository's commands as they are now, and return them."""
    source = _source(root, home)
    table = _repository_table(_repository_file(source), os.path.join(source, SETTINGS_FILE))
    commands = dict(_commands(table, _user_table()))
    if commands:
        trusted.add(home, commands)
    return commands


def _commands(table: Table, mine: Table) -> Iterator[tuple[str, Any]]:
    """The repository's settings that need trust. `mine` is the user's own file."""
    yield from ((key, table[key]) for key in ("check", "test", "exclude") if key in table)
    for name, agent in table.get("agents", {}).items():
        if own := {key: agent[key] for key in agent if key not in _FREE_AGENT_KEYS}:
            yield f"agents.{name}", own["command"] if own.keys() == {"command"} else own
    for ending, command in table.get("checkers", {}).items():
        yield f"checkers.{ending}", command
    for key, value in table.get("sandbox", {}).items():
        yield f"sandbox.{key}", value
    # These can turn a review into unattended fixes, and so into a run of the user's check.
    if "workflow" in table:
        yield "workflow", table["workflow"]
    known = {*BUILT_IN, *mine.get("workflows", ()), mine.get("workflow")}
    for name, own in table.get("workflows", {}).items():
        for key in sorted(own.keys() & {"mode", "extends"}) if name in known else ():
            yield f"workflows.{name}.{key}", own[key]


def _source(root: str, home: str) -> str:
    """The checkout whose file counts. git gives a new worktree none of the untracked files."""
    main = main_checkout(home)
    if os.path.lexists(os.path.join(root, SETTINGS_FILE)) or not main:
        return root
    if not os.path.lexists(os.path.join(main, SETTINGS_FILE)):
        return root
    from reviewtui.core.repo.git import Git

    # A tracked file belongs to the branch that is checked out there, which may be a stranger's.
    return root if Git(main).run("ls-files", "--", SETTINGS_FILE) else main


def _repository_file(root: str) -> bytes | None:
    path = os.path.join(root, SETTINGS_FILE)
    data = read_bytes(root, real_path(root, SETTINGS_FILE))
    if data is None and os.path.lexists(path):
        raise UserError("bad_config", f"{path} must be a readable file inside the repository.")
    return data


def _repository_table(data: bytes | None, path: str) -> Table:
    table = _parse(data or b"", path)
    if "keys" in table:  # or a branch could make `j` mean "fix all"
        raise UserError("bad_config", f"{path} cannot set [keys]. Move them to {user_file()}.")
    return table


def _parse(data: bytes, path: str) -> Table:
    try:
        table = tomllib.loads(decode(data, path) if data.strip() else "")
    except ValueError as error:
        raise UserError(
            "bad_config", f"{path} is not valid TOML: {error}. Mend that line."
        ) from error
    if table:
        from reviewtui.core.config.shape import fault

        if problem := fault(table):
            raise UserError("bad_config", f"{path}: {problem}")
    return table
