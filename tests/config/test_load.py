"""Reading, refusing and trusting configuration files."""

import subprocess
import sys

import pytest

from reviewtui.core.config import load, shape
from reviewtui.core.errors import UserError


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    (tmp_path / "reviewtui").mkdir()

    def read(mine="", theirs=""):
        (tmp_path / "reviewtui/config.toml").write_text(mine)
        (tmp_path / ".reviewtui.toml").write_text(theirs)
        return load.load(str(tmp_path), str(tmp_path))

    return read


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('reveiwer = "a"', "unknown key `reveiwer`. Did you mean `reviewer`?"),
        ("[agents.mine]\nefort = 1", "unknown key `agents.mine.efort`. Did you mean `effort`?"),
        ("[agents.mine]\nzzz = 1", "The keys here are: command, acp, model, effort, client."),
        (
            '[agents.mine]\nclient = "x"',
            "`agents.mine.client` must be one of codex, claude, gemini,",
        ),
        ("[workflows.w]\nreviewers = [{rol = 'a'}]", "`workflows.w.reviewers.rol`. Did you mean"),
        ("[workflows.w]\ngate = 1", "must be one of critical, major, minor, none, not 1."),
        ("agents = 1", "`agents` must be a table"),
        ("agents.a = []", "`agents.a` must be a table"),
        ("docs = 'a'", "`docs` must be a list"),
        ("exclude = [' ']", "`exclude` must be a name"),
        ("reviewer = []", "`reviewer` must be a name, or a list of names"),
        ("repairs = -1", "`repairs` must be a whole number, 0 or more"),
        ("parallel = true", "`parallel` must be a whole number above 0"),
        ("parallel = 1.0", "`parallel` must be a whole number above 0"),
        ("timeout = nan", "`timeout` must be a number above 0"),
        ("stall = inf", "`stall` must be a number above 0"),
        ("advice = 'no'", "`advice` must be true or false"),
        ("theme = 2026-01-01", "`theme` must be a string"),
        ("check = ''", "`check` must be a command"),
        ("check = ['a', 1]", "`check` must be a command"),
        ('check = "a\\u0000"', "`check` must be a command"),
        ('test = "pytest \'a"', "`test` must be a command"),
        ("checkers.'.go' = 1", "`checkers..go` must be a command"),
        ("check =", "is not valid TOML"),
    ],
)
def test_a_fault_names_its_file_and_its_key(read, text, said):
    with pytest.raises(UserError) as refusal:
        read(theirs=text)
    assert ".reviewtui.toml" in refusal.value.message and said in refusal.value.message


def test_every_key_of_a_file_has_a_default():
    derived = {"untrusted", "root", "held", "stated", "overruled"}
    assert set(shape.File.__struct_fields__) == set(load.Config._fields) - derived


@pytest.mark.parametrize("given", ['"codex,claude"', '["codex", "claude"]'])
def test_several_reviewers_are_one_string(read, given):
    assert read(f"reviewer = {given}\nrepairs = 0").reviewer == "codex,claude"


def test_a_repositorys_test_command_counts_only_once_trusted(read, tmp_path):
    files = 'test = "mine {files}"', 'test = "theirs {files}"'
    assert read(*files).test == "mine {files}"
    with pytest.raises(UserError, match="theirs"):
        read(*files).require_trust("test")
    load.trust(str(tmp_path), str(tmp_path))
    assert read(*files).test == "theirs {files}"


def test_a_repository_opens_the_sandbox_only_with_trust_and_keeps_the_users_other_keys(
    read, tmp_path
):
    files = "[sandbox]\nread = ['~/data']", "[sandbox]\nnetwork = true"
    assert read(*files).sandbox == {"read": ["~/data"]}
    with pytest.raises(UserError, match=r"sandbox\.network"):
        read(*files).require_trust("sandbox")
    load.trust(str(tmp_path), str(tmp_path))
    assert read(*files).sandbox == {"read": ["~/data"], "network": True}


def test_trust_given_to_an_earlier_release_still_counts(read, tmp_path):
    (tmp_path / "trusted").mkdir()
    digest = "c7a1122c880f29d7e073d04e2871d9c45445ff9457e21b0ba553eb05f1990aad"
    (tmp_path / "trusted" / digest).touch()
    assert read(theirs='check = "make test"\nrepairs = 2').check == "make test"


def test_no_configuration_costs_no_import_of_msgspec(tmp_path):
    code = (
        "import sys; from reviewtui.core.config.load import load; load('.', '.');"
        "assert 'msgspec' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env={"HOME": "."}, check=True)
