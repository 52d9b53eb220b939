"""Which lines of a large generated diff still go to the reviewer."""

import pytest

from reviewtui.core.text.abridging import abridged
from reviewtui.core.text.patch_text import unified

OLD = "https://usual.invalid/a\n"


@pytest.mark.parametrize(
    "line",
    [
        '"resolved": "https://usual.invalid@other.invalid/a.tgz"',
        '"url": "https:\\/\\/other.invalid\\/a"',
        "remote: git@other:a/b.git",
        "other.invalid/a/b v1.0.0 h1:abc=",
        'connect("192.0.2.1:80")',
        '"a": "github:someone/a"',
    ],
)
def test_a_line_that_names_a_new_host_is_kept(line):
    text = abridged(unified("a", OLD, f"{OLD}https://USUAL.invalid/b\n{line}\n"), OLD)
    assert text.endswith(f"follow.\n@@ -0,0 +3 @@\n+{line}\n")


def test_of_a_minified_line_only_the_addresses_are_kept():
    line = "a=1;" * 9000 + 'get("https://other.invalid/x")'
    assert abridged(unified("a", None, line), "").endswith('\n+"https://other.invalid/x"\n')
