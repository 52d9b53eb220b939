"""Text from files as people save them, whatever the editor, shell or terminal did to it."""

import re

from reviewtui.core.errors import UserError

_DOCUMENTS = (b"%PDF-", b"{\\rtf", b"PK\x03\x04")  # even if all ASCII, these are no plain text
_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B]|[=>78])"
# UTF-16 has a zero byte beside each line end, so this is a line of one-byte code.
_NARROW_LINE = (
    rb"(?<!\0)\n(?=[\t -~]*[a-z]{2}[ (=])[\t\r -~]{6,}(?:\n(?!\0)|\Z)|\A[ -~]*[a-z]{3}[ (=]"
)


def plain(text: str) -> str:
    """`text` with LF line ends and without a byte-order mark or terminal escapes."""
    text = re.sub(_ESCAPE, "", text).lstrip("\ufeff").removesuffix("\x1a")
    # A log of a pseudo-terminal doubles the CR.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, name: str) -> str:
    """The plain text of the file called `name`. Raises `UserError` if it is not text."""
    encoding = None if data.startswith(_DOCUMENTS) else _encoding(data)
    cause = "it is a document or binary data, not plain text"
    try:
        if encoding and "\0" not in (text := data.decode(encoding)):
            return plain(text)
    except UnicodeDecodeError as error:
        cause = f"it starts as {error.encoding.upper()} but is damaged at byte {error.start}"
    raise UserError("unreadable_file", f"Cannot read {name}: {cause}. Save it as UTF-8 text.")


def source_text(data: bytes) -> str | None:
    """A source file as a reviewer reads it, line ends and escapes untouched. None if no text."""
    if not (encoding := _encoding(data)):
        return None
    text = data.decode(encoding, "replace").removeprefix("\ufeff")
    # Nearly any bytes are valid UTF-16, so a script could hide behind that encoding's mark.
    line = re.search(_NARROW_LINE, data)
    return None if line and line[0].decode() not in text else text


def is_utf8(data: bytes) -> bool:
    return data.decode("utf-8", "ignore").encode() == data


def _encoding(data: bytes) -> str | None:
    if b"\0" not in data and is_utf8(data):
        return "utf-8"
    import chardet  # slow to import, and UTF-8 never needs it

    data = re.sub(_ESCAPE.encode(), b"", data)  # or a coloured log would count as binary
    era = chardet.EncodingEra.MODERN_WEB  # in the others, such as EBCDIC, code would be garbled
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data), prefer_superset=True)
    return found["encoding"]
