"""The exact values to mask: those in files of secrets and in withheld variables.

An ordinary value, such as `true`, `localhost` or a plain address, is left alone.
"""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import quote, quote_plus, unquote

from reviewtui.core.masking.variables import holds_credential, is_withheld

Named = tuple[str, str]  # a name, which may be empty, and its value
SHORTEST = 6

_STOCK = frozenset(
    """localhost default enabled disabled required optional development production staging testing
    password passwd secret example changeme placeholder undefined postgres postgresql mariadb
    mongodb sqlite rabbitmq minioadmin username bearer""".split()  # noqa: SIM905
)
_ASSIGNMENT = re.compile(
    r"""(?mx) ^[ \t]* (?:export[ \t]+|-[ \t]+)? ["']?(?P<name>[\w.-]+|//\S+?:\w+)["']?
    [ \t]*(?:=|:(?!//))[ \t]*
    (?: "{3}(?P<block>(?s:.*?))"{3} | "(?P<double>(?:[^"\\]|\\(?s:.))*)" | '(?P<single>[^']*)'
      | (?P<bare>[^\n]*) )"""
)
_PUBLIC = re.compile(r"(?s)-----BEGIN ([A-Z ]*(?:CERTIFICATE|PUBLIC KEY))-----.*?-----END \1-----")
_PASSWORD = re.compile(
    r"://[^/\s@:]*:([^/\s]+)@|(?i:\b(?:password|passwd|pwd|secret|token|api_?key)=)([^\s;&]+)"
)
_PLACE = re.compile(r"\w[\w+:]*://\S*|[~.]*/\S*|[\w.+@-]+\.[A-Za-z]{2,}(:\d+)?|[\d.:]+")
_REFERENCE = re.compile(r"\$\{[^}]*\}|\$\(.*\)|\$[A-Z_]+|<.*>|\{\{.*\}\}")
# The names of settings whose values, such as `ap-southeast-2`, also stand in code and in paths.
_SETTING = re.compile(
    r"(?i)(^|[_.-])(region|zone|model|version|collation|charset|locale|image|tag|branch|bucket"
    r"|(sort|partition|primary|range|cache)[_.-]key)$"
)
_RUN = re.compile(r"[A-Za-z0-9]{8,}")


def of_variables(environment: Mapping[str, str]) -> dict[str, str]:
    """Each value with its kind. The address of a socket or a pane is withheld, but no secret."""
    return _secret(
        (name, value)
        for name, value in sorted(environment.items())
        if holds_credential(name, value) or (is_withheld(name, value) and "GIT_CONFIG" in name)
    )


def of_file(path: str, text: str) -> dict[str, str]:
    """Each value with its kind."""
    return _secret(_named(path.rpartition("/")[2].lower(), text.replace("\r\n", "\n")))


def _named(file: str, text: str) -> Iterator[Named]:
    text = _PUBLIC.sub("", text)
    if text.lstrip().startswith(("{", "[")):
        try:
            yield from list(_leaves("", json.loads(text)))
            return
        except (ValueError, RecursionError):  # such as an INI file, which begins with a section
            pass
    if file == ".netrc":
        yield from re.findall(r'\b(password)\s+"?((?<=")[^"]*|\S+)', text)
    elif file in (".pgpass", ".htpasswd"):
        fields = 4 if file == ".pgpass" else 1
        yield from (("password", line.split(":", fields)[-1]) for line in text.split("\n"))
    elif re.fullmatch(r"[^\s=:#]+=*", text.strip()):
        yield "key", text.strip()
    else:
        # A value that is commented out is a credential all the same.
        text = re.sub(r"(?m)^[ \t]*#+[ \t]*", "", text)
        yield from map(_assigned, _ASSIGNMENT.finditer(text))
        rest = _ASSIGNMENT.sub(
            lambda found: "" if _SETTING.search(found["name"]) else found["bare"] or "", text
        )
        yield from (("", word) for word in re.findall(r"[^\s\"',\[\]]+", rest))


def _assigned(found: re.Match[str]) -> Named:
    if found["bare"] is not None:
        return found["name"], re.split(r"\s#", found["bare"])[0].strip()
    escaped = (found["double"] or "").replace("\\n", "\n")
    return found["name"], found["block"] or found["single"] or re.sub(r'\\(["\\$])', r"\1", escaped)


def _leaves(name: str, value: object) -> Iterator[Named]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _leaves(key, each)
    elif isinstance(value, list):
        for each in value:
            yield from _leaves(name, each)
    elif isinstance(value, str | int):
        yield name, str(value)


def _secret(named: Iterable[Named]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in named:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name.rpartition(":")[2])
        for line in value.split("\n"):
            for part in _secret_parts(name, line.strip()):
                for spelling in _spellings(part):
                    found.setdefault(spelling, name or "secret")
    return found


def _secret_parts(name: str, value: str) -> Iterator[str]:
    if is_ordinary(value) or value.startswith("-----"):
        return
    passwords = [one or other for one, other in _PASSWORD.findall(value)]
    yield from (each for each in (*passwords, *map(unquote, passwords)) if not is_ordinary(each))
    random = [run for run in _RUN.findall(value) if _is_random(run)]
    last_word = re.split(r"[_.-]", name)[-1]
    if _SETTING.search(name) and not any(len(run) >= 12 for run in random):
        return
    if passwords and ("://" in value or ";" in value):
        return  # the rest of a connection string helps to read an error
    if _PLACE.fullmatch(value) and not (holds_credential(last_word, "") and "/" not in value):
        yield from (run for run in random if len(run) >= 16)
        if random and holds_credential(name if "://" in value else last_word, ""):
            yield value
    elif holds_credential(last_word, "") or (holds_credential(name, "") and _is_mixed(value)):
        yield value
        yield from (run for run in random if len(run) >= 16)
    else:
        words = value.split()
        yield from (w for w in words if _is_mixed(w) or any(map(_is_random, _RUN.findall(w))))


def is_ordinary(value: str) -> bool:
    """Masking it would hide common words and numbers, and protect nothing."""
    return (
        len(value) < SHORTEST
        or value.lower() in _STOCK
        or (value.isdecimal() and len(value) < 8)
        or bool(_REFERENCE.fullmatch(value))
        or len(set(value)) < 3
    )


def _is_mixed(word: str) -> bool:
    return len(word) >= 12 and bool(re.search(r"\d", word) and re.search(r"[A-Za-z]", word))


def _is_random(run: str) -> bool:
    """It falls into many short parts, unlike `production`, `python311` or `AllowAnonymous`."""
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", run)
    return (len(parts) >= 3 and len(run) < 4 * len(parts)) or len(run) >= 24


def _spellings(value: str) -> set[str]:
    """As programs print a value: plain, in JSON, in Python's `repr`, in an address, in base64."""
    data = value.encode("utf-8", "replace")
    plain = {value, json.dumps(value)[1:-1], repr(value)[1:-1], quote(data, ""), quote_plus(data)}
    encoded = {base64.b64encode(data).decode().rstrip("=")}
    # Within a longer text, as in a Basic header, the groups of three bytes may begin anywhere.
    for part in (data[start:] for start in range(3) if len(data) >= 12):
        encoded.add(base64.b64encode(part[: len(part) // 3 * 3]).decode())
    return plain | encoded
