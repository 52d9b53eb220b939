"""Named tuples to and from JSON data, guided by their annotations."""

import types
import typing
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

from reviewtui.core.errors import UserError
from reviewtui.core.review.model import events as ev

T = TypeVar("T")
_EVENT_TYPES: dict[str, type[ev.Event]] = {
    each.__name__: each for each in typing.get_args(ev.Event)
}


class TooNew(UserError):
    """An event or field that a later release wrote. To ignore it could fake a pass."""

    def __init__(self, what: str) -> None:
        super().__init__(
            "ledger_too_new",
            f"The ledger is too new for this reviewtui, which does not know `{what}`. Upgrade it, "
            "or restart it if you have; the ledger has not been changed.",
        )


def encode(value: Any) -> Any:
    if hasattr(value, "_fields"):
        defaults, pairs = value._field_defaults, value._asdict().items()
        # Only empty defaults are left out: another default could change in a later release.
        return {k: encode(v) for k, v in pairs if v or k not in defaults or v != defaults[k]}
    return [encode(each) for each in value] if isinstance(value, tuple) else value


def decode(kind: type[T], data: Any) -> T:
    value: T = _decoder(typing.cast(Any, kind))(data)
    return value


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is tuple:
        item = _decoder(arguments[0])
        return lambda data: tuple(map(item, data))
    if origin in (typing.Union, types.UnionType):
        present = _decoder(arguments[0])  # unions here are all `X | None`
        return lambda data: None if data is None else present(data)
    if hasattr(kind, "_fields"):
        parts = {name: _decoder(hint) for name, hint in kind.__annotations__.items()}
        return partial(_record, kind, parts)
    return lambda data: data


def event_type(name: str) -> type[ev.Event]:
    if name not in _EVENT_TYPES:
        raise TooNew(name)
    return _EVENT_TYPES[name]


def _record(kind: Any, parts: dict[str, Callable[[Any], Any]], data: dict[str, Any]) -> Any:
    if not data.keys() <= parts.keys():
        raise TooNew(f"{kind.__name__}.{min(data.keys() - parts.keys())}")
    return kind(**{name: parts[name](each) for name, each in data.items()})
