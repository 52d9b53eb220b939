"""Files and lines in all the ways that reviewers write them."""

import re
from collections.abc import Iterator

from reviewtui.core.formats.place import RANGE, Place, place_at, split_place

_EXTENSIONS = (
    "py|pyi|ipynb|js|jsx|mjs|cjs|ts|tsx|mts|vue|svelte|astro|go|rs|rb|erb|php|java|kt|kts|scala"
    "|swift|dart|c|h|cc|cpp|cxx|hpp|m|mm|cs|fs|vb|ex|exs|erl|hs|ml|clj|lua|pl|r|jl|zig|nim|sol|gd"
    "|sh|bash|zsh|ps1|bat|sql|html|css|scss|less|md|mdx|rst|txt|json|jsonc|jsonl|yaml|yml|toml"
    "|ini|cfg|conf|xml|xaml|csv|lock|gradle|tf|nix|proto|prisma|graphql|cmake|mk|plist|csproj"
    "|properties|razor|cshtml|tex|el|vim|cu|example"
)
_BARE_NAMES = r"(?:Makefile|Dockerfile|Gemfile|Rakefile|Justfile|Jenkinsfile|Procfile|go\.mod)"
_FILE_NAME = re.compile(
    rf"[^/\\]\.(?:{_EXTENSIONS})$|(?:^|[/\\])(?:{_BARE_NAMES}(?:\.\w+)?|\.(?:env|\w+(?:rc|ignore)))$"
    r"|[/\\][^/\\]*[^\W\d]\.[a-z]{2,8}$"
)
_PRODUCT = re.compile(r"(?:node|next|nuxt|vue|react|three|express|nest|chart|d3)\.js", re.I)
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|local)|[\d.]+")

_LINE_WORD = r"(?:\b(?i:lines?)[*:：\s]{1,5}|(?<![A-Za-z0-9])L(?=\d)|行(?:番号)?[*:：\s]{0,5})`?"
_SUFFIX = re.compile(
    r"`?\*{0,2}(?:[:：]{1}`?|#(?=L)|\((?=\d+,\d+\):)|:\s(?=\d+(?:-\d+)?\s*(?:$|[,)`]))"
    rf"|[\s,(（:：—–、の`-]{{0,4}}(?:(?:at|on|around|near|approx\.?)\s|~)?(?:{_LINE_WORD}"
    rf"|(?=\d{{1,9}}(?:[-–~〜]\d{{1,9}})?\s?行))){RANGE}"
    r"(?:,\s?\d{1,9}(?:[-–]\d{1,9})?(?![\w.]))*(?:\s?行目?)?`?"
)
_PREFIX = re.compile(rf"{_LINE_WORD}{RANGE}\s(?:of|in)\s$")
_LINE = re.compile(rf"(?:{_LINE_WORD}|(?<=[`(]):|(?<![\d.])(?=[\d〜~-]{{1,12}}\s?行目)){RANGE}")
# No group is possessive: before Python 3.11.5, one with lookarounds in it ends in the wrong place.
_CANDIDATE = re.compile(
    r"\[(?P<text>(?:[^\[\]\n]|\[[^\[\]\n]{0,60}\]){1,300})\]"
    r"\(<?(?P<target>(?:[^()\n<>]|\([^()\n]{0,60}\)){1,500})>?\)"
    r"|`(?P<code>[^`\n]{1,500})`"
    r"|https?://[^\s)>]++"
    # Japanese prose touches a path, so other scripts count only between separators.
    r"|(?P<bare>(?:file://)?(?:(?<![A-Za-z])[A-Za-z]:(?=[/\\]))?"
    r"(?:[A-Za-z0-9_@+~$%.\\/\udc80-\udcff-]|(?<=[/\\])\w{1,80}+(?=[/\\]|\.[a-z])"
    r"|(?<=/)(?:\[{1,2}[\w.-]{1,60}\]{1,2}|\([\w.-]{1,60}\))(?=[/.]))+)"
)
_SEARCHED = 20_000


def mentioned_line(text: str) -> Place:
    """A line that is named without its file: `line 12`, `L12`, `12行目`."""
    return place_at(None, _LINE.search(text[:_SEARCHED]))


def find_places(text: str) -> Iterator[Place]:
    text = text[:_SEARCHED]
    position = 0
    while found := _CANDIDATE.search(text, position):
        start, position = found.span()
        if found["target"]:
            place = _link(found["text"], found["target"])
        elif found["code"]:
            place = _code(found["code"].strip())
        elif found["bare"]:
            place = Place(found["bare"].rstrip(".-"))
            position = start + len(place.file or " ")
        else:
            continue
        if not place.file:
            continue
        file = place.file
        if place.line is None and ("." in file or "/" in file or _FILE_NAME.search(file)):
            if suffix := _SUFFIX.match(text, position):
                place, position = place_at(file, suffix), suffix.end()
            elif prefix := _PREFIX.search(text, max(0, start - 40), start):
                place, start = place_at(file, prefix), prefix.start()
        # `self.process (line 3)` names code; only `name.odd:3` is a file of an unknown kind.
        worded = "/" not in file and re.search(r"\s", text[start:position])
        if _is_file(file, place.line is not None and not worded):
            yield Place(file, place.line, place.end_line, (start, position))


def _link(text: str, target: str) -> Place:
    shown, linked = next(find_places(text), Place()), split_place(target)
    if target.startswith("#") or (re.match("https?:", target) and "/blob/" not in target):
        return shown
    if not linked.file or not _is_file(linked.file, linked.line is not None):
        return shown
    lines = shown if shown.line else linked if linked.line else mentioned_line(text)
    # A bare name says less than the link's target does.
    file = shown.file if shown.file and "/" in shown.file else linked.file
    return Place(file, lines.line, lines.end_line)


def _code(code: str) -> Place:
    place = split_place(code)
    file = place.file or ""
    # Spaces may belong to a name, but more often this is a command or a path with a remark.
    spaced = " " in file and (place.line is None or re.search(r"^(?:at|see|in) |\.\w+,? | -", file))
    if not spaced and not re.search(r"""[=<>"';|]|::|\(\)|\.\w+[:#]""", file):
        return place
    first = next(find_places(code), Place())
    return first if first.span[0] == 0 or first.line else Place()


def _is_file(path: str, has_line: bool) -> bool:
    if len(path) > 1000 or "*" in path or _PRODUCT.fullmatch(path) or _HOST.fullmatch(path):
        return False
    if _FILE_NAME.search(path):
        return True
    return has_line and bool(re.search(r"\.[A-Za-z]\w{0,11}$|[A-Za-z]/[\w.-]*[A-Za-z]$", path))
