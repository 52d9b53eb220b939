"""What a configuration file may hold. Only a file with content pays for importing msgspec."""

from types import GenericAlias
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec
from msgspec import Meta

from reviewtui.core.config.values import nearest, words
from reviewtui.core.review.model.workflows import Mode


class Command:
    """Marks a value that must split into the words of a command."""


# A description completes the sentence "`key` must be ...".
Name = Annotated[str, Meta(pattern=r"\S", description="a name")]
Names = Annotated[
    Name | Annotated[list[Name], Meta(min_length=1)], Meta(description="a name, or a list of names")
]
Path = Annotated[str, Meta(pattern=r"\A[^\0]+\Z", description="a path")]
Variable = Annotated[str, Meta(pattern=r"\A[^\s=$*]+\Z", description="the name of a variable")]
Count = Annotated[int, Meta(gt=0, lt=10**9, description="a whole number above 0")]
Whole = Annotated[int, Meta(ge=0, lt=10**9, description="a whole number, 0 or more")]
Positive = Annotated[float, Meta(gt=0, lt=1e9, description="a number above 0")]
Severity = Literal["critical", "major", "minor"]
_PLAIN = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    Command: "a command: a string with its quotes closed, or a list of strings",
}
# Every key may be left out. Its default is in `Config`, or in the workflow that is extended.
_OPTIONAL: Any = None


class _Table(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Reviewer(_Table):
    role: str = _OPTIONAL
    agent: str = _OPTIONAL
    prompt: str = _OPTIONAL
    focus: str = _OPTIONAL


class Workflow(_Table):
    extends: str = _OPTIONAL
    reviewers: list[Reviewer] = _OPTIONAL
    target: Literal["diff", "branch"] = _OPTIONAL
    mode: Mode = _OPTIONAL
    rounds: Count = _OPTIONAL
    gate: Literal[Severity, "none"] = _OPTIONAL
    threshold: Severity = _OPTIONAL
    skeptic: Literal["none", "plausible-critical", "inferred", "all"] = _OPTIONAL
    judge: bool = _OPTIONAL


class Sandbox(_Table):
    enabled: bool = _OPTIONAL
    network: bool = _OPTIONAL
    read: list[Path] = _OPTIONAL
    write: list[Path] = _OPTIONAL
    env: list[Variable] = _OPTIONAL


class File(_Table):
    reviewer: Names = _OPTIONAL
    author: Name = _OPTIONAL
    verifier: Name = _OPTIONAL
    workflow: Name = _OPTIONAL
    base: Name = _OPTIONAL
    check: Command = _OPTIONAL
    test: Command = _OPTIONAL
    repairs: Whole = _OPTIONAL
    advice: bool = _OPTIONAL
    reproduce: Whole = _OPTIONAL
    prepare: bool = _OPTIONAL
    stall: Positive = _OPTIONAL
    check_timeout: Positive = _OPTIONAL
    timeout: Positive = _OPTIONAL
    parallel: Count = _OPTIONAL
    token_price: Positive = _OPTIONAL
    language: str = _OPTIONAL
    docs: list[str] = _OPTIONAL
    exclude: list[Name] = _OPTIONAL
    notify: bool = _OPTIONAL
    theme: str = _OPTIONAL
    sandbox: Sandbox = _OPTIONAL
    keys: dict[str, str] = _OPTIONAL
    agents: dict[str, Any] = _OPTIONAL
    checkers: dict[str, Command] = _OPTIONAL
    defects: dict[str, str] = _OPTIONAL
    workflows: dict[str, Workflow] = _OPTIONAL


def fault(file: dict[str, Any]) -> str | None:
    agents = file.get("agents", {})
    needs_clients = _fault(agents, dict[str, _AnyAgent], "agents")
    return _fault(file, File, "") or (needs_clients and _fault(agents, _agents(), "agents"))


class _AnyAgent(_Table):
    """The keys that can be checked without loading the clients."""

    command: Command = _OPTIONAL
    acp: Command = _OPTIONAL
    model: str = _OPTIONAL
    effort: Name = _OPTIONAL


def _agents() -> Any:
    from reviewtui.core.agents.registry import CLIENTS  # slow to import

    keys = get_type_hints(_AnyAgent, include_extras=True) | {"client": Literal[*CLIENTS]}
    keys |= {key: kind for each in CLIENTS.values() for key, kind in each.settings.items()}
    fields = [(key, kind, _OPTIONAL) for key, kind in keys.items()]
    return GenericAlias(dict, (str, msgspec.defstruct("Agent", fields, bases=(_Table,))))


def _fault(value: Any, kind: Any, key: str) -> str | None:
    """What is wrong, if anything. msgspec hides the keys of tables, so find the innermost fault."""
    try:
        msgspec.convert(value, kind, dec_hook=_command)
    except msgspec.ValidationError:
        inner = _fault_within(value, kind, key)
        return inner or f"`{key}` must be {_wanted(kind)}, not {value!r}."
    return None


def _fault_within(value: Any, kind: Any, key: str) -> str | None:
    prefix = f"{key}." if key else ""
    if isinstance(value, list) and get_origin(kind) is list:
        parts = [(each, get_args(kind)[0], key) for each in value]
    elif isinstance(value, dict) and get_origin(kind) is dict:
        parts = [(each, get_args(kind)[1], prefix + name) for name, each in value.items()]
    elif isinstance(value, dict) and kind in _Table.__subclasses__():
        known = get_type_hints(kind, include_extras=True)
        for name in (name for name in value if name not in known):
            hint = nearest(name, known) or f" The keys here are: {', '.join(known)}."
            return f"unknown key `{prefix}{name}`.{hint}"
        parts = [(each, known[name], prefix + name) for name, each in value.items()]
    else:
        return None
    return next(filter(None, (_fault(*part) for part in parts)), None)


def _wanted(kind: Any) -> str:
    if get_origin(kind) is Annotated:
        return str(get_args(kind)[1].description)
    if get_origin(kind) is Literal:
        return f"one of {', '.join(get_args(kind))}"
    return _PLAIN.get(get_origin(kind) or kind, "a table")


def _command(kind: type, value: Any) -> Command:
    parts = words(msgspec.convert(value, str | list[str]))
    if not parts or any("\0" in each for each in parts):
        raise ValueError("not a command")
    return Command()
