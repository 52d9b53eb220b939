"""JSON in and out through its C core: `import json` loads `re`, a third of the hook's time."""

import os

try:
    from _json import encode_basestring_ascii
except ImportError:
    from json.encoder import encode_basestring_ascii

Event = dict[str, object]


class _Options:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_int = parse_float = parse_constant = float  # no number in an event matters to us


def parse(data: bytes) -> Event:
    """The event; an empty one for anything but a JSON object."""
    source = data.decode("utf-8", "replace").lstrip()
    try:
        from _json import make_scanner

        value = make_scanner(_Options())(source, 0)[0]  # type: ignore[arg-type]
    except Exception:  # the core is private and changes with the version, so `json` decides
        import json

        try:
            value = json.JSONDecoder(parse_int=float).raw_decode(source)[0]
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def text(event: Event, key: str) -> str:
    value = event.get(key)
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else ""


def say(output: Event) -> None:
    data = f"{_encode(output)}\n".encode()
    while data:
        data = data[os.write(1, data) :]


def _encode(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_encode(k)}:{_encode(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_encode, value)) + "]"
    return encode_basestring_ascii(str(value))
