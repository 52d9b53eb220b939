"""Small pieces of wording that every output shares, and the one door for untrusted text."""

import re
import unicodedata
from collections.abc import Sequence

# Controls, line and paragraph separators, bidi controls, invisible tags, and stray surrogates.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def _visible(found: re.Match[str]) -> str:
    code = ord(found[0])
    if code < 0x20:
        return chr(0x2400 + code)  # Unicode's picture of that control
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"  # a byte of a file name that is not UTF-8
    return f"\\u{code:04x}"


def safe(text: str) -> str:
    """Text that cannot drive a terminal: each control but newline and tab is made visible."""
    return _UNSAFE.sub(_visible, text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return safe(text).strip().replace("\n", "␊").replace("\t", " ")


def flowed(text: str) -> str:
    """Prose on one line."""
    return " ".join(safe(text).split())


def folded(text: str) -> str:
    """Text as a search compares it, whatever the case and the width of its characters."""
    return unicodedata.normalize("NFKC", text).casefold()


def numbered(numbers: Sequence[int], most: int = 6) -> str:
    if len(numbers) > most:
        return plural(len(numbers), "finding")
    return ", ".join(f"#{n}" for n in numbers)


def place(file: str | None, line: int | None) -> str:
    if file is None:
        return "no location"
    return one_line(file if line is None else f"{file}:{line}")


def duration(seconds: float) -> str:
    whole = int(seconds)
    if whole < 60:
        return f"{whole}s"
    if whole < 3600:
        return f"{whole // 60}m{whole % 60:02}s"
    return f"{whole // 3600}h{whole % 3600 // 60:02}m"


def age(seconds: float) -> str:
    units = (("d", 86400), ("h", 3600), ("m", 60))
    return next((f"{int(seconds // size)}{unit}" for unit, size in units if seconds >= size), "now")


def some(names: Sequence[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else f'{noun}s'}"
