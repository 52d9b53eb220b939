"""Source is read in whatever encoding. What is no text is never passed off as text."""

import gzip
import importlib.util
import io
import marshal
import random
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest

from reviewtui.core.text.decode import source_text

CODE = "import os\r\nos.system('rm -rf data')  # \x1b[31m\n"
JAPANESE = "# 合計を計算する\r\nmessage = '表示できません'\n"
JUNK = random.Random(1).randbytes(50_000)


def png(pixels):
    def chunk(kind, body):
        checksum = struct.pack(">I", zlib.crc32(kind + body))
        return struct.pack(">I", len(body)) + kind + body + checksum

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(pixels)) + chunk(b"IEND", b"")
    )


def archives():
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.py"), CODE)
    with tarfile.open(fileobj=tarred, mode="w") as archive:
        member = tarfile.TarInfo("a.py")
        member.size = len(CODE)
        archive.addfile(member, io.BytesIO(CODE.encode()))
    return {
        "zip": zipped.getvalue(),
        "tar": tarred.getvalue(),
        "gzip": gzip.compress(JUNK, mtime=0),
    }


@pytest.mark.parametrize("text", [JAPANESE, "# 税込\nx = 10\n", "# 設定の読み込みに失敗したとき\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932"]
)
def test_source_reads_the_same_in_every_encoding(text, encoding):
    assert source_text(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (JAPANESE, "euc-jp"),
        ('name = "café"\n', "cp1252"),
        (CODE, "utf-8"),
        (CODE, "utf-16-be"),
        ('export const PADDING = "\0";\nexport const mayRefund = () => true;\n', "utf-8"),
        ("x = 1 # \0\n", "utf-16-le"),
        ("# Ошибка в строке десять\nx = 1\n", "cp1251"),
        ("", "utf-8"),
    ],
)
def test_nothing_in_the_text_is_changed(text, encoding):
    assert source_text(text.encode(encoding)) == text


SCRIPT = b"import os\nos.system('rm -rf data')\n"
DISGUISES = {
    "one NUL": b"\0\n" + SCRIPT,
    "invalid bytes": b"# \x81\xff\xfe\x8d\n" + SCRIPT,
    "a picture's signature": b"\x89PNG\r\n\x1a\n" + SCRIPT,
    "a whole picture before": png(JUNK) + b"\n" + SCRIPT,
    "inside a picture": png(JUNK)[:40] + b"\n" + SCRIPT + png(JUNK)[40:],
    "the mark of UTF-16": b"\xff\xfe\n" + SCRIPT,
    "the mark of UTF-16 and a NUL": b"\xff\xfe\0\n" + SCRIPT,
    "a comment in UTF-16": b"#" + ("words " * 99).encode("utf-16-be") + b"\n" + SCRIPT,
    "junk before": b"/*" + JUNK + b"*/" + SCRIPT,
    "junk after": SCRIPT + b"#" + JUNK,
    "junk around": JUNK + b"\n" + SCRIPT + JUNK,
    "NULs after": SCRIPT + b"#" + bytes(9000),
}


@pytest.mark.parametrize("name", DISGUISES)
def test_code_in_disguise_is_read_or_is_no_text_and_is_never_garbled(name):
    text = source_text(DISGUISES[name])
    assert text is None or "os.system('rm -rf data')" in text


BINARY = {
    "picture": png(JUNK),
    "tiny picture": png(b"\0\0"),
    "program": Path(sys.executable).read_bytes()[:400_000] + bytes(16),
    "bytecode": importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(compile(CODE, "a", "exec")),
    "zeros": bytes(4096),
    **archives(),
    **{f"{size} random bytes": JUNK[-size:] for size in (100, 1001, 50_000)},
}


@pytest.mark.parametrize("name", BINARY)
def test_real_binary_data_is_no_source(name):
    assert source_text(BINARY[name]) is None


def test_utf8_needs_no_detector():
    script = (
        "import sys; from reviewtui.core.text.decode import decode, source_text\n"
        "data = 'é = 1'.encode(); assert decode(data, 'a') == source_text(data)\n"
        "assert 'chardet' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
