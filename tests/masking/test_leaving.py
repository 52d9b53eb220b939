"""No credential leaves by a prompt, an export or the ledger, and no mask reaches the tree."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.support.credentials import github_token, key_lines, password, private_key
from tests.support.project import finding, findings, until

TOKEN, PASSWORD = github_token(), password()
CLIENT = f'TOKEN = "{TOKEN}"; RETRIES = 1\n\n\ndef retries():\n    return 1\n'
FEW = finding(file="client.py", line=5, title="one retry is too few")
MORE = {"replace": [["client.py", "return 1", "return 3"]]}


def keeping(project):
    """A step's command that keeps the parts of the diff and all that the copy and its git hold."""
    parts = f"{project.root}/.git/reviewtui/work/*/*/*.diff"
    everything = "grep -ra '' . --exclude-dir=.git; git cat-file --batch-all-objects --batch"
    return f"(cat {parts}; {everything}; git log --all) >> {project.base}/seen; true"


def seen(project):
    kept = (project.base / "seen").read_bytes().decode(errors="replace")
    return kept + "".join(call["prompt"] for call in project.calls())


def stored(project):
    until(lambda: not project.workers())
    files = (project.root / ".git/reviewtui").rglob("*")
    return b"".join(each.read_bytes() for each in files if each.is_file()).decode(errors="replace")


def exports(project):
    flags = ((), ("--json",), ("--raw",), ("--format", "markdown"), ("--format", "sarif"))
    commands = [*(("show", *each) for each in flags), ("diff",), ("diff", "--json")]
    said = [project.text(*each) for each in (*commands, ("list", "--json"))]
    assert [each.code for each in said] == [0] * len(said), said
    return "".join(each.out for each in said).replace("\\", "")


def test_a_token_in_source_stays_in_and_survives_a_fix_and_its_undo(project):
    del project.env["PYTHONPATH"]  # each process loads the scanner itself
    project.write({"client.py": CLIENT})
    on_its_line = {"replace": [["client.py", "RETRIES = 1", "RETRIES = 3"]]}
    project.script(
        {
            "review/1": findings(FEW | {"line": 1}, shell=keeping(project)),
            "fix": on_its_line | {"shell": keeping(project)},
            "review/2": {"shell": keeping(project)},
        }
    )
    project.run("review")
    assert project.run("fix", 1).states == ["fixed"]
    assert project.read("client.py") == CLIENT.replace("RETRIES = 1", "RETRIES = 3")
    assert "RETRIES = 3" in (out := exports(project)) and TOKEN[4:] not in out
    project.run("submit")
    assert "MASKED_github_pat" in seen(project) and TOKEN not in seen(project)
    project.run("undo", 1)
    assert project.read("client.py") == CLIENT


def test_removed_lines_commit_messages_and_history_stay_in(project):
    key, old = private_key(), github_token(1)
    project.commit({"client.py": CLIENT, "key.txt": key, "gone.py": f"x = '{old}'\n"})
    project.git("switch", "-qc", "topic")
    (project.root / "gone.py").unlink()
    cut = key.replace(key_lines()[9], key_lines(1)[9])  # its hunk shows neither marker
    files = {"client.py": "x = 1\n", "key.txt": cut, ".env": f"DB_PASSWORD={PASSWORD}\n"}
    project.commit(files, f"Drop {github_token(2)} and {PASSWORD}")
    project.script({"review": {"shell": keeping(project)}})
    assert project.run("review", "--branch").status == "approved"
    secrets = (TOKEN, old, github_token(2), PASSWORD, *key_lines()[8:11], key_lines(1)[9])
    assert "Drop MASKED_" in seen(project) and '-TOKEN = "MASKED_' in seen(project)
    assert [each for each in secrets if each in seen(project) + exports(project)] == []
    assert [each for each in secrets[:4] if each in stored(project)] == []


def test_what_a_check_prints_and_a_person_types_is_masked(project):
    project.commit({".gitignore": ".env\n", "calc.py": ""})
    project.write({"calc.py": "x = 1\n", ".env": f"DB_PASSWORD={PASSWORD}\nMODE=production\n"})
    project.configure('check = "! grep -q 2 calc.py || ! cat .env"\nrepairs = 1')
    project.review(finding(line=1), script={"fix": {"replace": [["calc.py", "1", "2"]]}})
    variable = {"DEPLOY_TOKEN": password(1)}
    project.run("fix", 1, "--note", f"use {TOKEN} or {password(1)}", env=variable)
    prompts = "".join(call["prompt"] for call in project.calls())
    assert "MODE=production" in prompts and "use MASKED_github_pat" in prompts
    everything = prompts + stored(project) + exports(project) + project.run("check").out
    assert [each for each in (PASSWORD, TOKEN, password(1)) if each in everything] == []


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("mv client.py moved.py", {"moved.py": CLIENT}),
        ("grep TOKEN client.py > new.py", {"new.py": CLIENT.partition("\n")[0] + "\n"}),
        ("cat client.py client.py > x; mv x client.py", {"client.py": CLIENT * 2}),
    ],
)
@pytest.mark.parametrize("committed", [False, True])
def test_a_mask_that_an_author_moves_becomes_the_real_value(project, command, files, committed):
    (project.commit if committed else project.write)({"client.py": CLIENT})
    project.write({"calc.py": "x = 1\n"})
    project.review(finding(line=1), script={"fix": {"shell": f"{command}; echo 'x = 2' >calc.py"}})
    if project.run("fix", 1).states == ["flagged"]:  # for its scope
        project.run("done", 1)
    assert {name: project.read(name) for name in files} == files


@pytest.mark.parametrize(
    "edit", ["s/MASKED/masked/", r"s/__[0-9a-f]*//", "s/__[0-9a-f]*/__00000000/", "s/_/-/g"]
)
def test_a_mask_that_an_author_alters_never_reaches_the_tree(project, edit):
    project.write({"client.py": CLIENT})
    project.review(FEW, script={"fix": {"shell": f"sed '{edit}' client.py >x; mv x client.py"}})
    result = project.run("fix", 1)
    assert result.states != ["fixed"] and "writes a mask" in result.out
    project.run("done", 1)
    assert project.read("client.py") == CLIENT


def replacement(start, end, text):
    edit = {"start_line": 1, "start_column": start, "end_line": 1, "end_column": end, "text": text}
    return FEW | {"line": 1, "edits": [{"file": "client.py", **edit}]}


def test_a_reviewers_replacement_beside_a_mask_lands_on_the_real_columns(project):
    project.write({"client.py": CLIENT})
    column = len('TOKEN = "MASKED_github_pat__12345678"; RETRIES = 1')
    project.review(replacement(column, column + 1, "3"))
    assert project.run("fix", 1).states == ["fixed"] and not project.calls("fix")
    assert project.read("client.py") == CLIENT.replace("RETRIES = 1", "RETRIES = 3")


@pytest.mark.parametrize("value", [TOKEN, "MASKED_github_pat__0123abcd"], ids=["real", "made up"])
def test_an_imported_replacement_keeps_the_real_value_and_writes_no_mask(project, value):
    project.write({"client.py": CLIENT})
    line = f'TOKEN = "{value}"'
    report = findings(replacement(1, CLIENT.index("\n") + 1, line))["reply"]
    project.run("import", "-", stdin=json.dumps(report))
    project.run("fix", 1)
    wanted = CLIENT.replace("; RETRIES = 1", "") if value == TOKEN else CLIENT
    assert project.read("client.py") == wanted
    assert TOKEN[4:] not in exports(project)


def test_what_an_earlier_release_stored_is_masked_on_its_way_out(project):
    project.review(finding(title="about PLACE", body="See PLACE."))
    until(lambda: not project.workers())
    project.ledger_rows("UPDATE events SET data = replace(data, 'PLACE', ?)", TOKEN)
    project.ledger_rows("UPDATE blobs SET data = CAST(replace(data, 'PLACE', ?) AS BLOB)", TOKEN)
    project.ledger_rows("UPDATE reviews SET masked = 0")
    assert "about MASKED_github_pat" in (out := exports(project)) and TOKEN[4:] not in out
    assert TOKEN not in project.text("fix", 1).out + project.calls("fix")[0]["prompt"]


def test_the_copy_follows_new_secrets_exclusions_and_commits(project):
    files = {"notes.txt": f"{PASSWORD}\n", "data/list.csv": "marker-ann\n", "a.txt": "first\n"}
    project.commit(files | {".gitignore": ".env\n"})
    (project.root / "link").symlink_to(project.root / ".env")

    def review_sees():
        (project.base / "seen").write_text("")
        project.script({"review": findings(finding(), shell=f"ls link; {keeping(project)}")})
        project.write({"calc.py": project.read() + "x = 1\n"})
        assert project.run("review").status == "triage"
        return [w for w in (PASSWORD, "marker-ann", "first", "second") if w in seen(project)]

    assert review_sees() == [PASSWORD, "marker-ann", "first"]
    project.write({".env": f"TOKEN={PASSWORD}\n"})
    assert review_sees() == ["marker-ann", "first"]
    project.configure('exclude = ["data"]')
    assert review_sees() == ["first"]
    project.commit({"a.txt": "second\n"})
    assert "second" in review_sees()
    copy = Path(project.calls()[-1]["cwd"])
    assert (copy / "a.txt").read_text() == "second\n" and not (copy / "link").is_symlink()
    assert project.git("rev-list", "--all", "--count", cwd=copy) == "1"
    assert not (copy / ".git/objects/info/alternates").exists()


def test_a_file_denied_to_the_client_is_in_neither_its_diff_nor_its_copy(project):
    project.commit({"customers/old.csv": "marker-bob\n"})
    project.write({"customers/list.csv": "marker-ann\n", "calc.py": "retries = 1\n"})
    (project.home / ".claude").mkdir()
    rules = {"permissions": {"deny": ["Read(./customers/**)"]}}
    (project.home / ".claude/settings.json").write_text(json.dumps(rules))
    answer = {"verdict": "approved", "findings": []}
    result = json.dumps({"type": "result", "subtype": "success", "structured_output": answer})
    project.tool("claude", f"{keeping(project)}; echo '{result}'")
    left_out = project.run("review", "--reviewer", "claude").json["left_out"]
    assert left_out == ["customers/list.csv (denied to the reviewer by its settings)"]
    assert "retries = 1" in seen(project) and "marker-" not in seen(project)
    # The same rule, brought by the change itself, must not buy it an approval.
    (project.home / ".claude").rename(project.root / ".claude")
    assert "nobody reviewed customers/list.csv" in project.run("review", "--reviewer", "claude").out


def test_ignored_and_outside_docs_go_along_masked(project):
    project.commit({".gitignore": "plans/\n"})
    project.write({"plans/a.md": f"inner {TOKEN}\n", "calc.py": "x = 1\n"})
    (outside := project.base / "spec.md").write_text(f"outer {TOKEN}\n")
    docs = f"cat {project.root}/.git/reviewtui/work/*/*/*/spec.md >> {project.base}/seen"
    project.script({"review": {"shell": f"{keeping(project)}; {docs}"}})
    project.run("review", "--doc", "plans", "--doc", outside)
    assert re.findall(r"(inner|outer) MASKED_", seen(project)) == ["inner", "outer"]
    assert str(outside) not in seen(project)


def test_what_a_clean_filter_takes_out_is_not_sent_and_survives_a_fix(project):
    project.git("config", "filter.strip.clean", "sed /^output/d")
    project.commit({".gitattributes": "*.nb filter=strip\n", "a.nb": "one\ntwo\nthree\nfour\n"})
    text = "output marker-ann\none\ntwo\nthree\nfive\n"
    project.write({"a.nb": text, "new.nb": "output marker-bob\nnew\n"})
    fix = {"replace": [["a.nb", "five", "six"]], "shell": keeping(project)}
    project.script({"review": findings(finding(file="a.nb", line=4), shell=keeping(project))})
    assert project.run("review").finding(1)["line"] == 5
    assert "marker-" not in stored(project)
    project.script({"fix": fix, "review": {"shell": keeping(project)}})
    assert project.run("fix", 1).states == ["fixed"]
    assert project.read("a.nb") == text.replace("five", "six")
    assert project.run("submit").status == "approved"
    assert "+six" in seen(project) and "marker-" not in seen(project) + exports(project)


def test_an_encrypted_file_is_only_named_and_its_values_are_masked(project):
    cipher = "import sys; sys.stdout.buffer.write(b'\\0' + bytes(255 - b for b in sys.stdin.buffer.read()))"  # noqa: E501
    project.git("config", "filter.git-crypt.clean", f'{sys.executable} -c "{cipher}"')
    project.commit({".gitattributes": "live.yml filter=git-crypt\n", "live.yml": "workers: 2\n"})
    project.write({"live.yml": "password: open-sesame\nmarker: 1\n", "calc.py": "# open-sesame\n"})
    project.script({"review": {"shell": keeping(project)}})
    assert project.run("review").json["left_out"] == ["live.yml (binary as git commits it)"]
    assert "open-sesame" not in seen(project)
    assert "marker:" not in seen(project) + stored(project) + exports(project)


def test_a_filter_that_fails_stops_the_review(project):
    project.git("config", "filter.broken.clean", "false")
    project.write({".gitattributes": "*.nb filter=broken\n", "a.nb": "marker\n"})
    assert "broken" in project.run("review").json["error"]["message"] and not project.calls()


def test_a_value_that_git_cuts_short_in_a_hunks_heading_is_not_sent(project):
    text = f"client = Client(retry=True, timeout=30, retries=3, auth='{TOKEN}',\n" + "  a=1,\n" * 9
    project.commit({"client.py": text + ")\n"})
    project.write({"client.py": text + "  b=2)\n"})
    project.script({"review": {"shell": keeping(project)}})
    project.run("review")
    assert "b=2" in seen(project) and TOKEN[4:16] not in seen(project) + exports(project)


def test_a_replaced_password_is_masked_in_the_line_that_is_removed(project):
    project.commit({"prod.env": f"DB_PASSWORD={PASSWORD}\n", "db.py": f"connect('{PASSWORD}')\n"})
    project.write({"prod.env": f"DB_PASSWORD={password(7)}\n", "db.py": "connect(env())\n"})
    project.script({"review": {"shell": keeping(project)}})
    project.run("review")
    assert "-connect(" in seen(project) and PASSWORD not in seen(project) + exports(project)


def test_a_fix_that_copies_a_mask_into_another_file_is_flagged(project):
    project.write({"client.py": CLIENT, ".env.example": "DEBUG=1\n"})
    project.review(FEW, script={"fix": {"shell": "grep MASKED client.py >> .env.example"}})
    done = project.run("fix", 1)
    assert done.states == ["flagged"] and "real credential" in done.finding(1)["reason"]


def test_a_committed_key_that_a_check_prints_without_its_name_is_masked(project):
    project.commit({"conf.ini": f"aws_secret_access_key = {(key := password(1, 40))}\n"})
    project.write({"client.py": CLIENT})
    project.configure("check = \"grep -q 'return 1' client.py || ! sed 's/.*= //' conf.ini\"")
    project.review(FEW, script={"fix": MORE})
    assert project.run("fix", 1).states == ["flagged"]
    assert key not in stored(project) + exports(project)


def test_a_spec_is_masked_before_it_is_stored_or_sent(project):
    project.commit({"spec.md": f"Sign in with {TOKEN} first.\n"})
    project.write({"calc.py": "x = 1\n"})
    project.script({"review": {"shell": keeping(project)}})
    assert project.run("review", "--spec", "spec.md").status == "approved"
    until(lambda: not project.workers(), "the worker to exit")
    assert "Sign in with MASKED_" in project.calls()[0]["prompt"]
    assert TOKEN not in seen(project) + stored(project)
    assert not any((project.root / ".git/reviewtui/unscanned").iterdir())
