"""What a reply only shows or quotes, and so does not say: examples, quotations and code."""

import re
from collections.abc import Iterator, Sequence

FENCE = re.compile(r"\s*+(?:[-*] |\d+\. )?(`{3,}+(?!.*`)|~{3,}+)(.*)")

_QUOTING_TAGS = "pre|code|blockquote|q|samp|example|template|format|instructions?|prompt"
_OPENING = re.compile(rf"\s*+(?:<(?:{_QUOTING_TAGS})\b[^<>]{{0,80}}>|<!--)", re.I)
_CLOSING = re.compile(rf"</(?:{_QUOTING_TAGS})>|-->", re.I)
_MARKS = re.compile(r"""\s*+(?:"{1,3}|'{3}|`{1,2}|[“”「」])\s*""")
_INLINE = re.compile(
    r""""[^"]{1,200}"|“[^”]{1,200}”|「[^」]{1,200}」|`[^`]{1,200}`"""
    r"|(?<!\w)'[^']{1,200}'(?!\w)"
)
_ANNOUNCES = re.compile(
    r"\b(?:(?:end|finish|close|conclude|reply|respond|answer)s?(?: \w+){0,3} with|examples?|e\.g"
    r"|for instance|such as|like(?: this| so)?\W*$|template|(?:format|form|shape) (?:is|would|you)"
    r"|(?<!in the )(?:expected|required|output|reply) (?:format|form|output)|(?:asked|told) "
    r"(?:me )?to|instruct\w+|(?:would|will|should|must|to) (?:\w+ )?(?:say|write|print|output|emit"
    r"|be)\W*$|said|says|wrote|quot\w+)\b|^\W*(?:if|when|once|unless|otherwise)\b"
    r"|例(?!外)|[形書]式(?!で|に)|場合|なら|ください",
    re.I,
)
_GOES_ON = re.compile(r"\s*+(?:(?:if|when|once|unless|or|but|only|is|was|would)\b|[とをが])")


def fenced(lines: Sequence[str]) -> Iterator[tuple[int, int | None]]:
    """Each code fence's first and last line; None for the last if it is never closed."""
    opened, mark = 0, ""
    for number, line in enumerate(lines):
        if fence := FENCE.match(line):
            if not mark:
                opened, mark = number, fence[1]
            elif fence[1].startswith(mark) and not fence[2].strip():
                yield opened, number
                mark = ""
    if mark:
        yield opened, None


def announces_example(line: str) -> bool:
    """Whether `line` leads into words that are shown, asked for or supposed, and not meant."""
    sentence = re.split(r"(?<!e\.g)[.!?]\s|。(?=.)", line[-400:].strip(" \t*_"))[-1]
    # Bullets, headings and Japanese sentences often lack a full stop, and still are whole.
    whole = re.match(r"\s*(?:[-*#|]|\d+\.)", line) or re.search(r"[.!。すんた]$", sentence)
    return (sentence.endswith((":", "：")) or not whole) and bool(_ANNOUNCES.search(sentence))


def shown(lines: Sequence[str]) -> set[int]:
    """The lines that are not the writer's own statement. In doubt a line is only shown."""
    numbers = {
        number
        for first, last in fenced(lines)
        for number in range(first, len(lines) if last is None else last + 1)
    }
    tagged = marked = False
    before, previous = "", -1
    for number, line in enumerate(lines):
        if number in numbers or not line.strip():
            before = "" if number in numbers else before
            continue
        tagged = tagged or bool(_OPENING.match(line))
        marked ^= bool(_MARKS.fullmatch(line))
        if tagged or marked or line.lstrip().startswith(">") or announces_example(before):
            numbers.add(number)
        if previous == number - 1 and _GOES_ON.match(line):
            numbers.add(previous)  # the middle of a wrapped sentence
        tagged = tagged and not _CLOSING.search(line)
        before, previous = line, number
    return numbers


def spoken(text: str) -> str:
    """`text` without what it only shows or quotes."""
    lines = text.split("\n")
    skipped = shown(lines)
    return _INLINE.sub("…", "\n".join("" if n in skipped else s for n, s in enumerate(lines)))
