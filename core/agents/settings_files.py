"""Reading a client's settings files."""

import json
import tomllib
from typing import Any

from reviewtui.core.errors import UserError

Settings = dict[str, Any]


def read(path: str) -> Settings:
    """A JSON or TOML file. One that is not there is empty."""
    try:
        with open(path, "rb") as file:
            text = file.read().decode("utf-8-sig").strip()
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


def table(parent: Settings, key: str) -> Settings:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def strings(parent: Settings, key: str) -> list[str]:
    value = parent.get(key)
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
