"""What the results of one SARIF run refer to: rules, levels, messages and base addresses."""

import re
from typing import Literal
from urllib.parse import unquote

from reviewtui.core.formats.json_values import Record, dig, nth, records, string

Kind = Literal["rules", "notifications"]

_ABSOLUTE = re.compile(r"/|[A-Za-z][\w+.-]*:")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,3})\}")
_MOST_PLACEHOLDERS = 50  # each may repeat a long argument
_LONGEST_CHAIN = 20


class Run:
    def __init__(self, record: Record) -> None:
        self.record = record
        self._driver = dig(record, "tool", "driver")
        self._extensions = records(dig(record, "tool", "extensions"))
        self._named = {
            (kind, string(each.get(key))): each
            for component in (*self._extensions, self._driver)
            for kind in ("rules", "notifications")
            for each in records(dig(component, kind))
            for key in ("id", "guid")
            if each.get(key)
        }
        self._overridden: dict[int, dict[str, str]] = {}

    @property
    def tool_name(self) -> str:
        return string(dig(self._driver, "name"))

    def descriptor(self, kind: Kind, reference: object) -> Record:
        """The rule or notification that is meant. One that is not described has only its id."""
        name = string(dig(reference, "id"))
        component = nth(self._extensions, dig(reference, "toolComponent", "index")) or self._driver
        indexed = nth(dig(component, kind), dig(reference, "index"))
        # An id may have one more part than its rule's (3.27.5).
        names = (name, name.rpartition("/")[0], string(dig(reference, "guid")))
        if isinstance(indexed, dict) and (not name or indexed.get("id") in names):
            return indexed
        found = (self._named[kind, each] for each in names if (kind, each) in self._named)
        return next(found, indexed if isinstance(indexed, dict) else {"id": name})

    def level(self, kind: Kind, descriptor: Record, overrides: object) -> str:
        """The level that an invocation set, or else the default one."""
        if id(overrides) not in self._overridden:
            self._overridden[id(overrides)] = {
                string(self.descriptor(kind, each.get("descriptor")).get("id")): level
                for each in records(overrides)
                if (level := string(dig(each, "configuration", "level")))
            }
        configured = self._overridden[id(overrides)].get(string(descriptor.get("id")))
        return configured or string(dig(descriptor, "defaultConfiguration", "level"))

    def message(self, message: object, descriptor: Record) -> str:
        name, arguments = string(dig(message, "id")), dig(message, "arguments")
        text = string(
            dig(message, "text")
            or dig(message, "markdown")
            or dig(descriptor, "messageStrings", name, "text")
            or dig(self._driver, "globalMessageStrings", name, "text")
            or dig(descriptor, "shortDescription", "text")
        )

        def filled(found: re.Match[str]) -> str:
            return (string(nth(arguments, int(found[1]))) or found[0]) if found[1] else found[0][0]

        # Tools that give no arguments do not double their braces either.
        return _PLACEHOLDER.sub(filled, text, _MOST_PLACEHOLDERS) if arguments else text

    def path(self, location: object) -> str | None:
        """A base may rest on another (3.14.14). The path stays relative if the last has no URI."""
        if not dig(location, "uri"):
            location = dig(nth(self.record.get("artifacts"), dig(location, "index")), "location")
        uri = string(dig(location, "uri"))
        for _ in range(_LONGEST_CHAIN):
            location = dig(self.record, "originalUriBaseIds", string(dig(location, "uriBaseId")))
            if not uri or location is None or _ABSOLUTE.match(uri):
                break
            base = string(dig(location, "uri"))
            if "://" in base and not base.startswith("file:"):
                break  # a repository's address on the web stands for its root
            uri = f"{base.removesuffix('/')}/{uri}" if base else uri
        path = re.sub(r"^file:(?://(?:localhost)?)?(?:/(?=[A-Za-z]:))?", "", uri)
        return unquote(path, errors="surrogateescape") or None
