"""A comment's Markdown without what is hidden in it, and without the bots' boilerplate."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_TAG = re.compile(
    r"(?P<code>`[^`]{1,500}`)|(?P<hide><!--)|(?P<open><details\b[^<>]{0,80}>)|(?P<close></details>)"
    r"|<summary>(?P<summary>.{0,300}?)</summary>|</?(?:blockquote|sub|summary)>",
    re.I,
)
_BOILERPLATE = re.compile(
    r"Prompt for (?:all |AI )|Committable suggestion|Analysis chain|About Codex"
    r"|Learnings (?:used|added)|^\W*Tools$",
    re.I,
)


class Line(NamedTuple):
    text: str
    is_prose: bool  # neither code nor folded away in `<details>`


class Markup(NamedTuple):
    lines: list[Line]
    suggestions: list[str]  # what each suggestion block holds; every line ends in a newline


def parse(body: str) -> Markup:
    source = body.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    code, blocks = _fences(source)
    last_closer = max((n for n, line in enumerate(source) if "-->" in line), default=-1)
    lines: list[Line] = []
    suggestions: list[str] = []
    folds: list[bool] = []  # for each open `<details>`, whether it is boilerplate
    hidden = False
    for number, line in enumerate(source):
        if number in code and not hidden:
            suggestions += [blocks[number]] if number in blocks else []
            if not (folds and folds[-1]):
                lines.append(Line(line, False))
            continue
        folded = bool(folds) or "<details" in line
        text, hidden = _visible(line, folds, hidden, last_closer > number)
        # A line of tags alone leaves no second blank line behind.
        if text.strip() or (lines and lines[-1].text):
            lines.append(Line(text.rstrip(), not folded))
    return Markup(lines, suggestions)


def shown_text(body: str) -> str:
    """The words of a body that is not itself a finding, such as a reply."""
    return "\n".join(line.text for line in parse(body).lines).strip()


def _visible(line: str, folds: list[bool], hidden: bool, closes_later: bool) -> tuple[str, bool]:
    """The line's text, and whether an HTML comment runs on. Keeps `folds` up to date."""
    parts: list[str] = []
    position = 0
    while True:
        if hidden:
            if (end := line.find("-->", position)) < 0:
                return "".join(parts), True
            position, hidden = end + 3, False
        tag = _TAG.search(line, position)
        shown = not (folds and folds[-1])
        if shown:
            parts.append(line[position : tag.start() if tag else None])
        if tag is None:
            return "".join(parts), False
        position = tag.end()
        if tag["hide"] and (closes_later or "-->" in line[position:]):
            hidden = True
        elif tag["code"] or tag["hide"]:
            parts.append(tag[0] if shown else "")
        elif tag["open"]:
            folds.append(not shown)
        elif tag["close"]:
            del folds[-1:]
        elif tag["summary"] and folds and _BOILERPLATE.search(tag["summary"]):
            folds[-1] = True
        elif tag["summary"] and shown:
            parts.append(re.sub(r"</?\w+>", "", tag["summary"]))


def _fences(source: list[str]) -> tuple[set[int], dict[int, str]]:
    """The lines of fenced code, and the suggestion blocks by their first line."""
    text = "\n".join(source)
    code: set[int] = set()
    suggestions: dict[int, str] = {}
    quotes = 0
    for token in _parser().parse(text + "\n") if "```" in text or "~~~" in text else ():
        quotes += token.nesting if token.tag == "blockquote" else 0
        if token.type == "fence" and token.map:
            first, end = token.map
            code.update(range(first, end))
            closed = end - first == token.content.count("\n") + 2
            # A quoted suggestion is someone else's, and one that is never closed may be cut off.
            if token.info.strip() == "suggestion" and closed and not quotes:
                suggestions[first] = token.content
    return code, suggestions


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import

    return MarkdownIt("commonmark").disable("inline")
