"""Enough of a GraphQL server to answer any query by the names that it selects."""

import functools
import json
import re

PAGE = 2  # so that every list has to be read page by page
INTERFACES = {
    "Node",
    "Actor",
    "Comment",
    "GitObject",
    "RepositoryOwner",
    "UniformResourceLocatable",
}
TOKEN = re.compile(r'#[^\n]*|("""[\s\S]*?"""|"(?:\\.|[^"\\])*"|\.\.\.|-?\w+|[^\s,])')


class Refused(Exception):
    """A GraphQL error: its type and message."""


class Query:
    """Enough GraphQL for clients: variables, aliases, fragments, @include and @skip."""

    def __init__(self, text, variables):
        self.tokens = [token for token in TOKEN.findall(text) if token][::-1]
        self.variables, self.fragments, self.errors, self.unknown = (
            dict(variables or {}),
            {},
            [],
            set(),
        )
        while self.tokens:
            head = []
            while self.tokens[-1] != "{":
                head.append(self.tokens.pop())
                if head[-1] == "=":
                    self.variables.setdefault(head[len(head) - head[::-1].index("$")], self.value())
            if head[:1] == ["fragment"]:
                self.fragments[head[1]] = (head[3], self.selection())
            else:
                self.writes, self.fields = head[:1] == ["mutation"], self.selection()

    def take(self, token):
        return self.tokens[-1] == token and self.tokens.pop()

    def many(self, end, read):
        found = []
        while not self.take(end):
            found.append(read())
        return found

    def pair(self):
        name, _ = self.tokens.pop(), self.tokens.pop()
        return name, self.value()

    def value(self):
        token = self.tokens.pop()
        if token == "$":
            return self.variables.get(self.tokens.pop())
        if token in ("[", "{"):
            return self.many("]", self.value) if token == "[" else dict(self.many("}", self.pair))
        if token.startswith('"""'):
            return token[3:-3]
        return json.loads(token) if re.fullmatch(r'".*|-?\d+|true|false|null', token) else token

    def arguments(self):
        return dict(self.many(")", self.pair)) if self.take("(") else {}

    def selection(self):
        return [field for field in self.many("}", self.field) if field] if self.take("{") else None

    def field(self):
        key = name = self.tokens.pop()
        if key == "...":
            name = (
                self.tokens.pop()
                if self.take("on") or self.tokens[-1] not in ("{", "@")
                else "Node"
            )
        elif self.take(":"):
            name = self.tokens.pop()
        arguments, wanted = self.arguments(), True
        while self.take("@"):
            wanted &= (self.tokens.pop() == "include") == bool(self.arguments()["if"])
        fields = self.selection()
        return wanted and (key, name, arguments, fields)

    def answer(self, node, fields, path=()):
        if node is None or fields is None:
            return node
        if isinstance(node, list):
            return [self.answer(each, fields, (*path, n)) for n, each in enumerate(node)]
        out = {}
        for key, name, arguments, inner in fields:
            if key == "...":
                kind, inner = (name, inner) if inner else self.fragments[name]
                if kind in INTERFACES or kind == node.get("__typename", kind):
                    out |= self.answer(node, inner, path)
                continue
            if name not in node:
                self.unknown.add(name)
            try:
                value = node[name](**arguments) if callable(node.get(name)) else node.get(name)
                out[key] = self.answer(value, inner, (*path, key))
            except Refused as error:
                out[key] = None
                self.errors.append(
                    {"type": error.args[0], "path": [*path, key], "message": error.args[1]}
                )
        return out


def page(items, first=None, last=None, after=None, before=None, states=None, **_):
    if not 0 <= (first or last or 0) <= 100:
        raise Refused("EXCESSIVE_PAGINATION", "A page holds 100 records at most.")
    items = [each for each in items if not states or each["state"] in states]
    start, end = int(after[1:]) + 1 if after else 0, int(before[1:]) if before else len(items)
    shown = (
        range(start, end)[-min(last, PAGE) :]
        if last
        else range(start, end)[: min(first or 0, PAGE)]
    )
    cursors = [f"c{n}" for n in shown] or [None]
    return {
        "totalCount": len(items),
        "nodes": [items[n] for n in shown],
        "edges": [{"cursor": f"c{n}", "node": items[n]} for n in shown],
        "pageInfo": {
            "hasNextPage": bool(shown) and shown.stop < len(items),
            "endCursor": cursors[-1],
            "hasPreviousPage": bool(shown) and shown.start > 0,
            "startCursor": cursors[0],
        },
    }


def paged(items):
    return functools.partial(page, items)
