import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtui.core.errors import UserError
from reviewtui.core.text.decode import decode

JAPANESE = "1. 重大 `src/表示.py:10` 例外になります\n2. 軽微 ソースの名前\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding",
    ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp932", "euc-jp"],
)
def test_every_way_of_saving_reads_the_same(encoding, line_end):
    assert decode(JAPANESE.replace("\n", line_end).encode(encoding), "r.md") == JAPANESE


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('reviewer = "codex"\n', "utf-16-le"),
        ('# 設定\nreviewer = "codex"\n', "cp932"),
        ("- High – the café's naïve résumé parser isn’t safe, and it never was\n", "cp1252"),
        ("The function returns Müller for every single input.\n", "cp1252"),
        ("Ошибка в строке десять", "cp1251"),
        ("", "utf-8"),
    ],
)
def test_files_with_few_clues(text, encoding):
    assert decode(text.encode(encoding), "r.md") == text


def test_terminal_codes_do_not_hide_the_encoding():
    assert decode("# 設定です\n\x1b[32mx\x1b[0m = 1".encode("cp932"), "a") == "# 設定です\nx = 1"


def test_terminal_codes_are_dropped():
    log = "\x1b[1;31mcritical\x1b[0m\x1b[K \x1b]8;;file:///a.py\x1b\\a.py:3\x1b]8;;\x07\x1b(B"
    assert decode(log.encode(), "log") == "critical a.py:3"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04rest", "not plain text"),
        (b"%PDF-1.7", "not plain text"),
        (b"\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\xff", "binary"),
        ("review".encode("utf-16")[:-1], "UTF-16-LE but is damaged at byte 12"),
        (b"ok\n" + JAPANESE.encode()[:-3], "UTF-8 but is damaged"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(data, cause):
    with pytest.raises(UserError, match=f"review.md: .*{cause}") as refusal:
        decode(data, "review.md")
    assert refusal.value.code == "unreadable_file"


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from([b"", b"\xff\xfe", b"\xef\xbb\xbf"]), st.binary())
def test_any_bytes_are_text_or_refused(mark, data):
    try:
        text = decode(mark + data, "r.md")
    except UserError as refusal:
        assert refusal.code == "unreadable_file"
    else:
        assert not {0, 13} & set(text.encode())


def test_json_is_read_without_loading_the_markdown_parser():
    script = (
        "import sys; from reviewtui.core.formats.reply import read_import\n"
        """assert read_import('```json\\n{"findings": []}\\n```').outcome == "clean"\n"""
        "assert 'markdown_it' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
