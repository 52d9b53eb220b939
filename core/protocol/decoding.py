"""Text from files as people save them, whatever the editor, shell or terminal did to it."""

import codecs
import re

from reviewtui.core.errors import UserError

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTAINERS = {
    b"PK\x03\x04": "a zip archive or an Office document",
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "gzip-compressed",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"{\\rtf": "rich text (RTF)",
}
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B]|[=>78])"
)
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")


def plain(text: str) -> str:
    """`text` with LF line ends and without a byte-order mark or terminal escapes."""
    text = _ESCAPE.sub("", text).lstrip("\ufeff").removesuffix("\x1a")
    # A log of a pseudo-terminal doubles the CR.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, name: str) -> str:
    """The plain text of the file called `name`. An encoding is never guessed at random."""
    for magic, kind in _CONTAINERS.items():
        if data.startswith(magic):
            raise _unreadable(name, f"it is {kind}, not plain text")
    encoding = next((found for mark, found in _MARKS if data.startswith(mark)), None)
    encoding = encoding or _unmarked_utf16(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        text = "" if encoding else _japanese(data) or _western(data)
        if not text:
            raise _unreadable(name, _cause(error, encoding)) from None
    if "\x00" in text:
        raise _unreadable(name, "it holds binary data (NUL bytes)")
    return plain(text)


def _unmarked_utf16(data: bytes) -> str | None:
    """ASCII in UTF-16 leaves its zero bytes all on one side."""
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if max(even, odd) < max(2, len(data) // 100) or min(even, odd) * 2 > max(even, odd):
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _japanese(data: bytes) -> str:
    """Most byte strings are valid Shift_JIS, so the result must also look like Japanese."""
    if _mostly_utf8(data):
        return ""
    for encoding in ("euc-jp", "cp932"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        kana = len(re.findall("[\u3001-\u30ff]", text))
        debris = len(re.findall("[\x80-\x9f\ue000-\uf8ff\uff61-\uff9f]", text))
        # Without kana: everyday kanji or signs, which accented Latin letters do not turn into.
        everyday = encoding == "cp932" and not re.search("[A-Za-z][^\x00-\x7f][A-Za-z ]", text)
        if (kana > debris or (everyday and not debris)) and not _CONTROL.search(text):
            return text
    return ""


def _western(data: bytes) -> str:
    """Windows-1252, where a few accents and dashes stand alone among ASCII."""
    high = sum(map(len, re.findall(rb"[\x80-\xff]+", data)))
    if high * 8 > len(data) or re.search(rb"[\x80-\xff]{4}|[\xc2-\xf4][\x80-\xbf]", data):
        return ""
    try:
        text = data.decode("cp1252")
    except UnicodeDecodeError:
        return ""
    return "" if _CONTROL.search(text) else text


def _mostly_utf8(data: bytes) -> bool:
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd")
    return len(text) - len(text.encode("ascii", "ignore")) - broken > 2 * broken


def _cause(error: UnicodeDecodeError, encoding: str | None) -> str:
    if encoding:
        return f"it starts as {encoding.upper()} but is damaged or cut off at byte {error.start}"
    if b"\x00" in error.object:
        return "it holds binary data (NUL bytes)"
    line = error.object.count(b"\n", 0, error.start) + 1
    return f"line {line} is not UTF-8, and the file is in no other encoding that is recognised"


def _unreadable(name: str, cause: str) -> UserError:
    return UserError("unreadable_file", f"Cannot read {name}: {cause}. Save it as UTF-8 text.")
