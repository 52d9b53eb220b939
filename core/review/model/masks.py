"""What a mask looks like, where one goes, and how it is taken off again.

A mask such as `MASKED_github_pat__1a2b3c4d` names the kind of value, and ends in a tag that tells
values apart. It is one word and never spans lines, so code keeps its syntax and its line numbers.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, NewType, TypeVar

from reviewtui.core.review.model.workflows import Workflow
from reviewtui.core.text.edit import LINE_END, Edit

T = TypeVar("T")
# Whatever sends a text out takes this type, and only `core/masking/masker.py` makes it.
Masked = NewType("Masked", str)
Originals = Mapping[bytes, bytes]  # by tag: the value that a mask stands for

MASK = re.compile(rb"MASKED_(?:[a-z0-9]+_){1,8}_([0-9a-f]{8})")
# The fields of events and of a review's state that hold free text. The others are names and keys.
PROSE = frozenset(
    """alternatives body code detail evidence examined explanation focus label message
    not_examined note output plan purpose quoted reason suggestion summary text title
    with_fix without words category snippet values answer""".split()  # noqa: SIM905
)
_KEY_RUN = re.compile(rb"\\[nrt]|\+*([A-Za-z0-9/][A-Za-z0-9+/]*=*)")  # a diff adds the first +
_LAST_KEY_LINE = re.compile(rb"(?:\\[nrt]|[\s\"'`,+\\#])*(?:=\w{4}\W*)?-----END")
_PIECE = re.compile(rb"\\.|([^\s\"\\][^\r\n\"\\]*(?<!\s))")
# Git cuts the line that it quotes after a hunk's numbers at 80 bytes, which may be within a value.
CUT_HEADING = re.compile(rb"(?m)^(@@ -[\d,]+ \+[\d,]+ @@) .{77,}$")
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")


class Span(NamedTuple):
    start: int
    end: int
    kind: str


def mask_for(kind: str, tag: str) -> bytes:
    words = re.findall(r"[a-z0-9]+", kind.lower())[:8] or ["secret"]
    return f"MASKED_{'_'.join(words)}__{tag}".encode()


def pieces(data: bytes, found: Iterable[Span]) -> list[Span]:
    """What to mask of a scanner's findings. Line ends, quotes and escapes stay where they are."""
    ordered = sorted(set(found), key=lambda span: (span.start, -span.end))
    result: list[Span] = []
    for span, following in zip(ordered, [*ordered[1:], None], strict=False):
        text = data[span.start : span.end]
        if text[:10].upper() == b"-----BEGIN":
            result += _key_material(data, span)
        elif following and following.end < span.end and b"://" in text:
            continue  # an address, whose password is a finding of its own
        elif not MASK.search(text):
            runs = _PIECE.finditer(data, span.start, span.end)
            result += (Span(*run.span(1), span.kind) for run in runs if run[1])
    return result


def _key_material(data: bytes, span: Span) -> Iterator[Span]:
    """Only base64 is masked, or code could hide between two comments that look like a key's."""
    in_key = False
    for run in _KEY_RUN.finditer(data, span.start, span.end):
        if not (text := run[1]):
            continue
        is_last = in_key and _LAST_KEY_LINE.match(data, run.end())
        in_key = len(text) >= 40 or (len(text) >= 20 and bool(re.search(rb"\d", text)))
        if in_key or is_last:
            yield Span(*run.span(1), span.kind)


def covered(data: bytes, spans: Iterable[Span], mask: Callable[[bytes, str], bytes]) -> bytes:
    """`data` with a mask on each span. Of equal spans the first counts, and no mask is masked."""
    if not (spans := list(spans)):
        return data
    inside = bytearray(len(data))
    for found in MASK.finditer(data):
        inside[found.start() : found.end()] = b"\1" * len(found[0])
    parts, at = [], 0
    for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
        if end > at and inside.find(1, start, end) < 0:
            parts += [data[at:start], mask(data[max(start, at) : end], kind)]
            at = end
    return b"".join([*parts, data[at:]])


def as_utf8(data: bytes, change: Callable[[bytes], bytes]) -> bytes:
    """Change a file as UTF-8, even if it is saved as UTF-16 or UTF-32."""
    for encoding in _WIDE if b"\0" in data else ():
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        # In the wrong byte order, the letters of a credential would be other characters.
        if re.search(r"[ -~]{6}", text) and (new := change(text.encode())) != text.encode():
            return new.decode("utf-8", "replace").encode(encoding)
    return change(data)


def masks_in(data: bytes) -> set[bytes]:
    return {found[0] for found in MASK.finditer(data.replace(b"\0", b""))}


def restored(data: bytes, originals: Originals) -> bytes:
    def original(found: re.Match[bytes]) -> bytes:
        return originals.get(found[1], found[0])

    return as_utf8(data, lambda text: MASK.sub(original, text)) if masks_in(data) else data


def gains_a_mask(before: bytes, after: bytes, given: Iterable[bytes] = ()) -> bool:
    """Whether a change writes a mask, or what is left of one of those that its author was given."""
    if masks_in(after) - masks_in(before):
        return True
    old, new = (each.replace(b"\0", b"").lower() for each in (before, after))
    given = [each.lower() for each in given]
    tags = set(re.findall(rb"(?=([0-9a-f]{8}))", new)) & {each[-8:] for each in given}
    stems = {each[:-10] for each in given}
    return any(part in new and part not in old for part in (*tags, *stems))


def on_real_columns(edit: Edit, seen: list[str], real: list[str]) -> Edit | None:
    """An edit to masked lines as one to the real lines. None if it ends among the masks."""

    def column(line: int, at: int) -> int | None:
        if at == LINE_END or not 0 < line <= len(real) or seen[line - 1] == real[line - 1]:
            return at
        was, now = seen[line - 1], real[line - 1]
        if edit.byte_columns:
            was, now = (each.encode().decode("latin-1") for each in (was, now))
        if now.startswith(was[: at - 1]):
            return at
        return at + len(now) - len(was) if now.endswith(was[at - 1 :]) else None

    start, end = column(edit.start_line, edit.start_column), column(edit.end_line, edit.end_column)
    return edit._replace(start_column=start, end_column=end) if start and end else None


def with_prose(record: T, change: Callable[[str], str], is_prose: bool = False) -> T:
    """An event or a review, with each of its free texts changed."""
    value: Any = record
    if isinstance(value, str):
        value = change(value) if is_prose and value else value
    elif isinstance(value, tuple) and not isinstance(value, Workflow):  # that is configuration
        names = getattr(value, "_fields", None)
        marks = [name in PROSE for name in names] if names else [is_prose] * len(value)
        parts = [with_prose(each, change, mark) for each, mark in zip(value, marks, strict=True)]
        if any(new is not old and new != old for new, old in zip(parts, value, strict=True)):
            value = type(value)(*parts) if names else tuple(parts)
    result: T = value
    return result
