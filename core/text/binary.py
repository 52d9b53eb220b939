"""Whether bytes are binary data. In doubt they are not: code must not hide by looking binary."""

import re

# Formats that hold readable text of their own, such as messages, metadata and file names.
_FORMATS = re.compile(
    rb"\x7fELF[\x01\x02]|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|MZ[\x90\x00xP]\x00|\x00asm"
    rb"|!<arch>\n.{58}`\n|.[\x0a-\x0f]\r\n[\x00-\x03]\x00\x00\x00|\xde\x12\x04\x95"
    rb"|PK\x03\x04|\x1f\x8b\x08|\xfd7zXZ\x00|7z\xbc\xaf|BZh\d1AY|\x28\xb5\x2f\xfd|SQLite format 3\0"
    rb"|\xff\xd8\xff|GIF8[79]a.[\x00-\x1f]|RIFF....(?:WEBP|WAVE|AVI )|\x00\x00..ftyp|ID3[\x02-\x04]"
    rb"|II\*\x00|MM\x00\*|\x00\x00\x01\x00|\x00\x01\x00\x00|OTTO\x00|wOF[F2][\x00O]|OggS\x00",
    re.S,
)
_TAR = re.compile(rb"[\w./@+\x80-\xff -]{1,100}\x00*[0-7 ]{7}\x00")
_PICTURE_METADATA = re.compile(rb"<\?xpacket begin.{0,65536}?<\?xpacket end|<x:xmpmeta[^\0]*", re.S)
_OPENS_AS_TEXT = re.compile(rb"#[ !]|/[/*]|<!--|-- |\"\"\"|[\t\n\r -~]{12}")
_ENDS_AS_TEXT = re.compile(rb"[\t\n\r -~]{8}[\n;)}]\Z")
_CONTROLS = bytes([*range(8), *range(14, 27), *range(28, 32), 127])
_A_FEW = 3


def is_binary(data: bytes) -> bool:
    controls = len(data) - len(data.translate(None, _CONTROLS))
    # An eighth of random or compressed bytes are control codes, which no text encoding uses.
    if controls <= _A_FEW or controls * 25 < len(data) or b"<?php" in data:
        return False
    if data.startswith(b"%PDF-") and data.rstrip().endswith(b"%%EOF"):
        return True
    if _ENDS_AS_TEXT.search(data[-9:]):
        return False
    if _FORMATS.match(data) or (data[257:262] == b"ustar" and _TAR.match(data)):
        return True
    if data.startswith(b"\x89PNG"):
        data = _PICTURE_METADATA.sub(b"", data)
    return not (_OPENS_AS_TEXT.match(data) or _holds_a_line(data))


def _holds_a_line(data: bytes) -> bool:
    """A whole line of code, longer than chance would put in so many bytes."""
    length = max(5, len(data).bit_length() // 2 + 1)
    lines = re.finditer(rb"(?m)^[\t -~]{%d,}\r?$" % length, data)
    return any(re.search(rb"\w[ (=;|/]", line[0]) for line in lines)
