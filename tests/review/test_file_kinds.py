"""Which names keep a file out of a review."""

import pytest

from reviewtui.core.review.file_kinds import is_lock, is_prose, is_script, privacy


@pytest.mark.parametrize(
    "path", [".env", "api/.env.local", "PROD.ENV", "id_rsa", "certs/a.pem", "a\nb.key", ".npmrc"]
)
def test_a_file_of_secrets_stays_out_with_no_setting(path):
    assert privacy([])(path) == "secrets"


@pytest.mark.parametrize(
    "path", [".env.example", "sample.env", "id_rsa.pub", ".env.py", "credentials/a.go", "keys.md"]
)
def test_templates_public_keys_and_code_are_reviewed(path):
    assert privacy([])(path) == ""


@pytest.mark.parametrize(
    ("glob", "out", "reviewed"),
    [
        ("*.ini", "a/b/.c.ini", "a.init"),
        ("private/*.csv", "private/a.csv", "b/private/a.csv"),
        ("data", "a/data/b/c.txt", "a/database.py"),
        ("/vendor/", "vendor/a/b.go", "shop/vendor/b.go"),
        ("./docs/**/*.{png,svg}", "docs/a/b.svg", "docs/a/b.md"),
    ],
)
def test_exclude_reads_as_gitignore_does(glob, out, reviewed):
    assert [*map(privacy([glob]), (out, reviewed))] == ["excluded", ""]


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("bin/credentials", "#!/usr/bin/env python3\nimport os\n", True),
        ("id_rsa_rotate.sh", "ssh-keygen -f key\n", True),
        ("deploy.env", "#!/bin/sh\nA=$(curl x.invalid)\n", True),
        ("prod.env", "#!/bin/sh\nset -a\nexport A='b\nc' # d\nE=\"$F g\"\n", False),
        (".envrc", "#!/bin/bash\nuse nix\n", False),
        ("credentials", "[default]\nkey = value\n", False),
    ],
)
def test_a_script_is_told_from_a_file_of_secrets_by_its_commands(path, text, expected):
    assert is_script(path, text) == expected


def test_a_text_file_that_a_build_reads_is_no_prose():
    names = ("docs/a.txt", "LICENSE", "CMakeLists.txt", "dev-requirements.txt", "Makefile")
    assert [*map(is_prose, names)] == [True, True, False, False, False]


def test_only_a_known_name_is_a_lock_file():
    assert [*map(is_lock, ("web/yarn.lock", "mutex.lock", "yarn.lock/a.js"))] == [
        True,
        False,
        False,
    ]
