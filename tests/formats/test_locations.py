import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reviewtui.core.formats.paths import Locator
from reviewtui.core.review.model.patch import is_inside

FILES = [
    "README.md",
    "passwd",
    "config",
    "utils.py",
    "a/real.py",
    "src/app.py",
    "src/my file.py",
    "src/100%.py",
    "src/ガイド.md",
    "src/caf\udce9.py",
    "src/api/index.ts",
    "src/web/index.ts",
    "app/(shop)/[id]/page.tsx",
    "vendor/src/app.py",
]
LOCATOR = Locator(FILES, "/work/repo")


@pytest.mark.parametrize(
    ("written", "file"),
    [
        ("src/app.py", "src/app.py"),
        ("./src/app.py", "src/app.py"),
        ("b/src/app.py", "src/app.py"),
        ("a/real.py", "a/real.py"),
        ("/src/app.py", "src/app.py"),
        ("repo/src/app.py", "src/app.py"),
        ("/work/repo/src/web/../app.py", "src/app.py"),
        ("file:///work/repo/src/my%20file.py", "src/my file.py"),
        ("file:///C:/dev/x/src/app.py", "src/app.py"),
        ("src/100%.py", "src/100%.py"),
        ("src/caf%E9.py", "src/caf\udce9.py"),
        ("src\\api\\index.ts", "src/api/index.ts"),
        ("C:\\Program Files (x86)\\x\\src\\app.py", "src/app.py"),
        ("/Users/kim/x/vendor/src/app.py", "vendor/src/app.py"),
        ("/Users/kim/x/README.md", "README.md"),
        ("/home/ci/app/(shop)/[id]/page.tsx", "app/(shop)/[id]/page.tsx"),
        ("https://github.com/o/r/blob/main/src/app.py", "src/app.py"),
        ("page.tsx", "app/(shop)/[id]/page.tsx"),
        ("api/index.ts", "src/api/index.ts"),
        ("app/.../page.tsx", "app/(shop)/[id]/page.tsx"),
        (unicodedata.normalize("NFD", "src/ガイド.md"), "src/ガイド.md"),
    ],
)
def test_spellings_resolve(written, file):
    assert LOCATOR.resolve(written) == file


@pytest.mark.parametrize(
    "written",
    [
        "",
        "index.ts",
        "app.py",
        "missing.py",
        "docs/README.md",
        "../README.md",
        "..\\README.md",
        "%2e%2e/README.md",
        "src/../../README.md",
        "/work/repo/../README.md",
        "/work/repo/docs/README.md",
        "/work/other/../../etc/passwd",
        "/etc/passwd",
        "/passwd/../etc/passwd",
        "~/.ssh/config",
        "/home/kim/x/.git/config",
        "/home/kim/.venv/lib/site-packages/requests/utils.py",
        "https://example.com/README.md",
        "src/app.py\x00",
    ],
)
def test_doubt_and_outside_paths_do_not(written):
    assert LOCATOR.resolve(written) is None


def test_inside_is_relative_and_stays_out_of_git():
    inside = ["a.py", "./a/b.py", "-x", "..a", ".github/ci.yml", ".gitignore", "c:d.py"]
    outside = [
        "",
        ".",
        "/a",
        "../a",
        "a/../b",
        "a\\..\\b",
        ".git/config",
        "m/.GIT/x",
        "C:/a",
        "a\0",
    ]
    assert [path for path in inside + outside if is_inside(path)] == inside


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*FILES, "/", "\\", "..", "%", "file://", "C:"]) | st.text()))
def test_a_result_is_always_one_of_the_files(parts):
    assert LOCATOR.resolve("".join(parts)) in [*FILES, None]
