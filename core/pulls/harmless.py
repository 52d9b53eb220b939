"""Markdown that reads as it was written, but pings nobody and starts no bot.

GitHub finds a mention in the rendered page, outside code and links. A bot finds its name in the
raw text, where backticks are no guard. So each kind of text has a spelling of its own:

- A mention in prose is parted by an invisible joiner.
- An address is percent-encoded, which leads to the same place.
- Code stays as it is. If it would start a bot it becomes HTML, which shows and copies the same.
"""

from __future__ import annotations

import html
import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

LONGEST_COMMENT = 65_000  # GitHub takes 65,536 characters
_JOINER = "\u2060"
_BACKSLASH = "\\"
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_BOTS = (
    "claude|codex|copilot|coderabbit|gemini|cursor|greptile|sourcery|devin|jules|openhands"
    "|qodo|codium|ellipsis|cubic|dependabot|renovate|mergify|bors"
)
_BOT = re.compile(rf"@(?={_BOTS}|[\w-]{{0,39}}bot\b)|/(?=gemini(?![\w/.-]))", re.I)
_COMMAND = r"/(?=[a-z][\w-]*+(?![/]|\.\w))"  # and not the start of a path
_LIVE_IN_CODE = re.compile(rf"{_BOT.pattern}|^[ \t]*{_COMMAND}|<!-- reviewtui:", re.I | re.M)
_ESCAPE_OR_SPAN = re.compile(r"\\[\\`]|(?<!`)(`++)(.+?)(?<!`)\1(?!`)", re.S)
_IN_PROSE = re.compile(
    r"(?P<escape>\\[\\<&])"
    r"|(?P<address>(?:(?<![a-z])[a-z]{2,10}://[\w.:-]++|(?<![\w.@-])(?:[\w-]++\.)++[a-z]{2,}+)"
    r"[/?#](?:[^\s<>`\\\"()\[\]*|&\x80-\U0010ffff]|&(?!#|commat))*+)"
    r"|(?P<package>(?:\\|(?<![\w.~/-]))(?:[a-z0-9_.~/-]*/)?@[\w.-]++/[\w./@-]*\w)"
    r"|(?P<mail>(?<=[a-z0-9])@)"
    r"|(?P<mention>@(?=\S))"
    rf"|(?P<command>\\?(?:(?<![\w/:.~<*]){_COMMAND}|/(?=gemini(?![\w/.-]))))"
    r"|(?P<entity>&(?=#|commat))"  # would spell an @
    r"|(?P<tag><(?=[a-z!?/])(?!https?://))",  # would hide text, or make prose of code
    re.I | re.A,
)
_BARE_CODE = '<code class="name">'  # it had no backticks, and comes back without
_OUR_BLOCK = re.compile(r'<pre><code(?: class="language-([\w+#.-]+)")?>(.*)</code></pre>')
# What `harmless` writes in place of other text, for the reader of an export.
SPELLINGS = (
    rf"{_OUR_BLOCK.pattern}|(?:<code>|{_BARE_CODE})[^<]*</code>"
    rf"|&#\d\d;|@{_JOINER}|/%40|/%67(?=emini)"
)


def harmless(text: str) -> str:
    lines = _CONTROLS.sub("", text).split("\n")
    parts: list[str] = []
    at = 0
    for token in _parser().parse("\n".join(lines) + "\n"):
        if token.map and token.type in ("fence", "code_block", "inline"):
            first, end = token.map
            parts += map(_prose, lines[at:first])
            write = _paragraph if token.type == "inline" else _code_block
            parts.append(write("\n".join(lines[first:end]), token))
            at = end
    return "\n".join([*parts, *map(_prose, lines[at:])])


def as_written(spelling: str) -> str:
    """The Markdown that a match of `SPELLINGS` stands for."""
    if block := _OUR_BLOCK.fullmatch(spelling):
        return as_fence(html.unescape(block[2]), block[1] or "")
    if spelling.startswith("<code>"):
        return as_code(html.unescape(spelling.removeprefix("<code>").removesuffix("</code>")))
    if spelling.startswith(_BARE_CODE):
        return html.unescape(spelling.removeprefix(_BARE_CODE).removesuffix("</code>"))
    return {"/%40": "/@", "/%67": "/g"}.get(spelling) or html.unescape(spelling).rstrip(_JOINER)


def as_code(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def as_fence(text: str, language: str) -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}{language}\n{text}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(each) + 1 for each in re.findall("`+", text))])


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt  # slow to import

    # No tag survives in prose, so GitHub will find no HTML either.
    return MarkdownIt("commonmark", {"html": False})


def _code_block(source: str, token: Token) -> str:
    if not _LIVE_IN_CODE.search(f"{source}\n{token.content}"):
        return source
    opening, code = source.partition("\n")[0], token.content.removesuffix("\n")
    if token.type == "fence":
        margin = opening[: opening.index(token.markup)]
    else:
        margin = opening.removesuffix(code.partition("\n")[0].lstrip()).rstrip()
        margin = f"{margin} " if margin else ""
    language = token.info.strip()
    named = f' class="language-{language}"' if re.fullmatch(r"[\w+#.-]+", language) else ""
    one_line = _spelled(code).replace("\n", "&#10;")
    return f"{margin}<pre><code{named}>{one_line}</code></pre>"


def _paragraph(source: str, token: Token) -> str:
    spans = [each for each in _ESCAPE_OR_SPAN.finditer(source) if each[1]]
    parsed = [each.content for each in token.children or () if each.type == "code_inline"]
    # Backticks in a link or across a table's cells are no code, and HTML is code anywhere.
    agreed = [_bare(each[2]) for each in spans] == [_bare(each) for each in parsed]
    # After a stray backtick, GitHub's parser pairs the others in a way of its own.
    agreed = agreed and source.count("`") == sum(each[0].count("`") for each in spans)
    parts, at = [], 0
    for span in spans:
        in_address = re.search(r"://|www\.", source[at : span.start()].rpartition(" ")[2])
        may_be_cut = {"\n", "<"} <= set(span[2]) or ("|" in span[2] and "\n" in source)
        is_code = agreed and not (in_address or may_be_cut)
        live = _LIVE_IN_CODE.search(span[0]) or (not is_code and re.search("[@&<]", span[2]))
        agreed = agreed and (is_code or bool(live))  # a doubtful pair may shift those after it
        parts.append(_prose(source[at : span.start()]))
        parts.append(f"<code>{_spelled(_unpadded(span[2]))}</code>" if live else span[0])
        at = span.end()
    return "".join([*parts, _prose(source[at:])])


def _bare(code: str) -> str:
    """Without what the margins of quotes and lists add to a span of several lines."""
    return re.sub(r"[\s>]", "", code)


def _unpadded(code: str) -> str:
    return code[1:-1] if code.strip() and code[0] == code[-1] == " " else code


def _spelled(code: str) -> str:
    return re.sub(r"[@/&<\\`*_\[\]~|]", lambda found: f"&#{ord(found[0])};", code)


def _prose(text: str) -> str:
    return _IN_PROSE.sub(_respelled, text)


def _respelled(found: re.Match[str]) -> str:
    text = found[0]
    match found.lastgroup:
        case "address":
            return re.sub(r"/g(?=emini(?![\w/.-]))", "/%67", text).replace("@", "%40")
        case "package":  # such as @types/node, which is copied, and which could be a team
            return f"{_BARE_CODE}{_spelled(text.removeprefix(_BACKSLASH))}</code>"
        case "mail":
            return "&#64;" if _BOT.match(found.string, found.start()) else text
        case "mention":
            return f"@{_JOINER}"
        case "command" | "entity" | "tag":
            return f"&#{ord(text[-1])};"
    return text
