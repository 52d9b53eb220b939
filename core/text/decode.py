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
_ASCII = re.compile(r"[\t\n\r -~]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_LEGACY = ("cp932", "euc_jp", "cp1252")
_WIDE = ("utf_16_le", "utf_16_be")
# UTF-16 has a zero byte beside each line end, so this is a line of one-byte code.
_NARROW_LINE = re.compile(
    rb"(?<!\0)\n(?=[\t -~]*[a-z]{2}[ (=])[\t\r -~]{6,}(?:\n(?!\0)|\Z)|\A[ -~]*[a-z]{3}[ (=]"
)


def plain(text: str) -> str:
    """`text` with LF line ends and without a byte-order mark or terminal escapes."""
    text = _ESCAPE.sub("", text).lstrip("\ufeff").removesuffix("\x1a")
    # A log of a pseudo-terminal doubles the CR.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, name: str) -> str:
    """The plain text of the file called `name`. Raises `UserError` if it is not text."""
    for magic, kind in _CONTAINERS.items():
        if data.startswith(magic):
            raise _unreadable(name, f"it is {kind}, not plain text")
    marked = _marked(data)
    try:
        text, cause = data.decode(marked or "utf-8"), ""
    except UnicodeDecodeError as error:
        text, cause = "", _cause(error, marked)
    if not marked and (cause or "\x00" in text) and (detected := _detected(data)):
        text, cause = detected, ""
    if cause or "\x00" in text:
        raise _unreadable(name, cause or "it holds binary data (NUL bytes)")
    return plain(text)


def source_text(data: bytes) -> str | None:
    """A source file as a reviewer reads it, line ends and escapes untouched. None if binary."""
    from reviewtui.core.text.binary import is_binary

    if b"\x00" in data and (wide := _wide_text(data)):
        return wide
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is not None and "\x00" not in text:
        return text
    if is_binary(data):
        return None
    # A stray NUL says nothing about the encoding of the rest.
    encoding = _encoding(data.replace(b"\x00", b""), _LEGACY) if text is None else None
    return data.decode(encoding or "utf-8-sig", "replace")


def _wide_text(data: bytes) -> str | None:
    """Any bytes are nearly valid UTF-16, so code in another encoding must not be taken for it."""
    marked = _marked(data)
    if marked == "utf-8" or _NARROW_LINE.search(data):
        return None
    for encoding in [marked] if marked else _WIDE:
        text = data.decode(encoding, "replace").removeprefix("\ufeff")
        sample = text[:100_000]
        legible, controls = len(_ASCII.findall(sample)), len(_CONTROL.findall(sample))
        if (legible * 50 if marked else (legible - controls * 2) * 4) >= len(sample):
            return text
    # Mostly other scripts: only whole lines in UTF-16 make that worth asking about.
    lines = data.count(b"\n")
    paired = max(data.count(b"\n\x00"), data.count(b"\x00\n"))
    return _detected(data) if not marked and paired * 2 > lines else None


def _marked(data: bytes) -> str | None:
    return next((encoding for mark, encoding in _MARKS if data.startswith(mark)), None)


def _detected(data: bytes) -> str | None:
    # Text in UTF-16 has zero bytes, and text in the others has none.
    encoding = _encoding(data, _WIDE if b"\x00" in data else _LEGACY)
    return data.decode(encoding, "replace") if encoding else None


def _encoding(data: bytes, candidates: tuple[str, ...]) -> str | None:
    from charset_normalizer import from_bytes  # slow to import, and UTF-8 never needs it

    if candidates is _LEGACY:  # terminal escapes would count against every one of them
        data = re.sub(_ESCAPE.pattern.encode(), b"", data)
    best = from_bytes(data, cp_isolation=list(candidates), preemptive_behaviour=False).best()
    return best.encoding if best else None


def _cause(error: UnicodeDecodeError, encoding: str | None) -> str:
    if encoding:
        return f"it starts as {encoding.upper()} but is damaged or cut off at byte {error.start}"
    if b"\x00" in error.object:
        return "it holds binary data (NUL bytes)"
    line = error.object.count(b"\n", 0, error.start) + 1
    return f"line {line} is not UTF-8, and the file is in no other encoding that is recognised"


def _unreadable(name: str, cause: str) -> UserError:
    return UserError("unreadable_file", f"Cannot read {name}: {cause}. Save it as UTF-8 text.")
