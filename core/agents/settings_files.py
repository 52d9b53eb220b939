"""Reading a client's settings files."""

import copy
import functools
import json
import tomllib
from collections.abc import Iterable, Sequence
from typing import Any

from reviewtui.core.errors import UserError
from reviewtui.core.review.model import terms

Settings = dict[str, Any]


def read(path: str, comments: bool = False) -> Settings:
    """A JSON or TOML file. One that is not there is empty."""
    try:
        with open(path, "rb") as file:
            text = file.read().decode("utf-8-sig").strip()
        if comments:
            import json5

            settings = json5.loads(text or "{}")
        else:
            settings = tomllib.loads(text) if path.endswith(".toml") else json.loads(text or "{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise UserError(
            "bad_config",
            f"{path} cannot be read ({error}), so what it denies and where it sends code are "
            "unknown. Mend it, then retry.",
        ) from error
    return settings if isinstance(settings, dict) else {}


def merged(layers: Iterable[Settings]) -> Settings:
    """Later layers win, and tables merge key by key."""
    return copy.deepcopy(functools.reduce(terms.merged, layers, Settings()))


def redirected(agent: str, path: str, names: Sequence[str], remedy: str) -> UserError:
    """The refusal of a call that a tracked file would send elsewhere."""
    if set(names) <= {"model", "ANTHROPIC_MODEL"}:
        remedy = f"name the model, as in `{agent.partition(':')[0]}:MODEL`, or {remedy}"
    return UserError(
        "tracked_setting",
        f"{agent} was not called: {path} sets {', '.join(names)}, and a file that git tracks may "
        f"not choose the endpoint, account or model of a review. If you want what it sets, "
        f"{remedy}, and retry. To do without it, start the review with --ignore-repo-config.",
    )


def table(parent: Settings, key: str) -> Settings:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def strings(parent: Settings, key: str) -> list[str]:
    value = parent.get(key)
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
