"""A fix keeps a file's encoding, its byte order mark and its line ends."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from reviewtui.core.review.checks.harm.edited import Concern, Edited
from reviewtui.core.review.model.patch import Check
from reviewtui.core.text.decode import is_utf8

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_ENDS = {b"\r\n": "CRLF", b"\n": "LF", b"\r": "CR"}
_LOST = "\ufffd".encode()
_NOT_PLAIN = re.compile(rb"[\x80-\xff?]")
_FORMS = re.compile(r"(?i)\b(CRLF|BOM|UTF-?8|byte.order.mark|line.end|carriage.return|encoding)")


def changed_form(files: Sequence[Edited], concern: Concern) -> list[Check]:
    return [
        Check("encoding", "failed", f"it {how} {each.path}")
        for each in files
        if each.before and each.after and not _is_wanted(each, concern)
        if (how := next(_changes(each.before, each.after), None))
    ]


def garbles(file: Edited) -> bool:
    """Whether characters were spoilt. A formatter may change a mark or line ends, but not those."""
    return bool(file.before and file.after and _spoilt(_body(file.before), _body(file.after)))


def _is_wanted(file: Edited, concern: Concern) -> bool:
    """A conversion and nothing more is the fix, where the form was the fault."""
    old, new = _body(file.before or b""), _body(file.after or b"")
    if _spoilt(old, new) or _plain(old).splitlines() != _plain(new).splitlines():
        return False
    if file.base and file.after and not any(_changes(file.base, file.after)):
        return True
    return file.path == concern.path and bool(_FORMS.search(concern.text))


def _changes(before: bytes, after: bytes) -> Iterator[str]:
    old, new = _body(before), _body(after)
    if b"\0" in old:  # not text, or UTF-16 with no mark
        return
    if _mark(before) != _mark(after):
        yield "changes the byte order mark of"
    if _spoilt(old, new):
        yield "spoils characters that are not ASCII in"
    recoded = is_utf8(new) and any(_twins(old, new))
    if b"\0" in new or (not is_utf8(new) if is_utf8(old) else recoded):
        yield "changes the encoding of"
    had, has = _by_end(old), _by_end(new)
    for end, name in _ENDS.items():
        for other in (each for each in _ENDS if each != end):
            if (had[end] - has[end]) & (has[other] - had[other]):
                yield f"turns {name} line ends into {_ENDS[other]} in"
    used = [end for end in _ENDS if had[end]]
    if len(used) == 1 and any(has[end] for end in _ENDS if end not in used):
        yield f"adds lines that do not end in {_ENDS[used[0]]}, as the others do, to"


def _mark(data: bytes) -> bytes:
    return next((mark for mark in _MARKS if data.startswith(mark)), b"")


def _body(data: bytes) -> bytes:
    """Without its mark, and with ASCII as one byte a character."""
    mark = _mark(data)
    if mark in (b"", codecs.BOM_UTF8):
        return data.removeprefix(mark)
    return data.removeprefix(mark).decode(_MARKS[mark], "replace").encode()


def _plain(data: bytes) -> bytes:
    return _NOT_PLAIN.sub(b"", data)


def _by_end(data: bytes) -> dict[bytes, Counter[bytes]]:
    found: dict[bytes, Counter[bytes]] = {end: Counter() for end in _ENDS}
    for line in data.splitlines(keepends=True):
        text = line.rstrip(b"\r\n")
        if text != line:
            found[line[len(text) :]][text] += 1
    return found


def _twins(old: bytes, new: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The lines in which nothing changed but the characters that are not ASCII."""
    had, has = set(old.splitlines()), set(new.splitlines())
    came = {_plain(line): line for line in has - had}
    for line in had - has:
        if not line.isascii() and _plain(line) in came:
            yield line, came[_plain(line)]


def _spoilt(old: bytes, new: bytes) -> bool:
    if old.isascii():
        return False
    if new.count(_LOST) > old.count(_LOST) and not is_utf8(old):
        return True
    for was, now in _twins(old, new):
        if now.count(_LOST) > was.count(_LOST):
            return True
        misread = (was.decode(each, "replace").encode() for each in ("cp1252", "latin-1"))
        if is_utf8(was) and now in misread:
            return True
        # Taking out an invisible character is a fix. Losing every letter of a kind is not.
        text = was.decode("utf-8" if is_utf8(was) else "latin-1")
        had_letters = any(each.isalpha() and not each.isascii() for each in text)
        if new.isascii() and (had_letters or now.count(b"?") > was.count(b"?")):
            return True
    return False
