"""`setup`, the repair of our entries, `doctor`, and the plugins."""

import json
import sys
from pathlib import Path

import pytest

from reviewtui.core.agents import hook_entries
from tests.support.project import BIN

pytestmark = pytest.mark.usefixtures("quick")
CHECKOUT = Path(__file__).parents[2]
PLUGIN = CHECKOUT / "hooks/plugin"
FILES = {"codex": ".codex/hooks.json", "claude": ".claude/settings.json"}
FORGE = "FORGE_MSG_MAX_ROUND_TRIPS=20 FORGE_MSG_AGENT_NAME=codex python3 hooks/check_inbox.py"
APP_SERVER = """\
import json, sys
for line in sys.stdin:
    if json.loads(line).get("method") == "hooks/list":
        hooks = [{"command": "reviewtui-hook codex", "trustStatus": sys.argv[1]}]
        hooks.append({"command": "another", "trustStatus": "untrusted"})
        print(json.dumps({"id": 2, "result": {"data": [{"hooks": hooks}]}}), flush=True)
"""


def group(*commands):
    return {"hooks": [{"type": "command", "command": each} for each in commands]}


def put(project, name, content):
    path = project.home / FILES.get(name, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def files(project):
    return {path: path.read_bytes() for path in project.home.rglob("*") if path.is_file()}


def checks(project):
    return {each["name"]: each for each in project.run("doctor").json["checks"]}


def test_setup_is_idempotent_and_remove_takes_out_all_of_it(project):
    before = files(project)
    first = project.text("setup")
    assert first.code == 0 and "trust the hooks" in first.out
    after = files(project)
    assert len(list(project.home.glob(".*/skills/*/SKILL.md"))) == 6
    assert project.run("setup").code == 0 and files(project) == after
    assert project.run("setup", "--remove").code == project.run("setup", "--remove").code == 0
    assert files(project) == before | {project.home / name: b"{}\n" for name in FILES.values()}


@pytest.mark.parametrize("client", FILES)
def test_other_hooks_keep_their_order_forges_among_them(project, client):
    theirs = {"description": "日本語", "hooks": {"Stop": [group("a", "b"), group(FORGE)]}}
    real = put(project, "dotfiles/real.json", theirs)
    real.chmod(0o640)
    link = project.home / FILES[client]
    link.parent.mkdir()
    link.symlink_to(real)
    project.run("setup")
    settings = json.loads(real.read_text())
    assert settings["hooks"]["Stop"][:2] == theirs["hooks"]["Stop"]
    assert f"{BIN}/reviewtui-hook {client}" in str(settings["hooks"]["Stop"][2])
    for each in (settings, theirs):
        each["hooks"]["Stop"].append(group("later"))
    real.write_text(json.dumps(settings))
    project.run("setup")
    assert json.loads(real.read_text()) == settings
    project.run("setup", "--remove")
    assert json.loads(real.read_text()) == theirs
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("client", "name", "content", "cause"),
    [
        ("claude", "claude", '{"hooks": ', "cannot be read"),
        ("claude", "claude", "[]", "no JSON object"),
        ("claude", "claude", {"hooks": {"Stop": {}}}, "unexpected shape"),
        ("claude", "claude", {"hooks": {"Stop": [{"hooks": [1]}]}}, "cannot be read"),
        ("claude", "claude", {"disableAllHooks": True, "enabledPlugins": []}, "disableAllHooks"),
        ("codex", "codex", {"hooks": {}, "version": 1}, "`version`"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        ("codex", ".codex/config.toml", "[features", "cannot be read"),
    ],
)
def test_a_broken_or_conflicting_file_is_reported_and_left(project, client, name, content, cause):
    path = put(project, name, content)
    before = path.read_bytes()
    done = project.run("setup")
    (failed,) = [step for step in done.json["steps"] if not step["ok"]]
    assert (done.code, failed["client"]) == (2, client) and cause in failed["text"]
    check = checks(project)[f"{client} hooks"]
    assert check["status"] == "failed" and cause in check["remedy"]
    project.run("setup", "--remove")
    assert project.run("review", "--detach").code == 0 and path.read_bytes() == before


def test_another_skill_of_the_same_name_is_left(project):
    path = put(project, ".claude/skills/msg-review/SKILL.md", "mine")
    done = project.text("setup")
    assert done.code == 2 and str(path) in done.out
    project.run("setup", "--remove")
    assert path.read_text() == "mine"


def test_a_request_mends_our_entries_and_installs_none(project):
    project.run("setup")
    (project.home / FILES["claude"]).unlink()
    sound = json.loads((project.home / FILES["codex"]).read_text())
    sound["hooks"]["Stop"].append(group(FORGE))
    damaged = json.loads(json.dumps(sound).replace(str(BIN), "/moved/away"))
    del damaged["hooks"]["Interrupt"]
    path = put(project, "codex", damaged)
    assert checks(project)["codex hooks"]["remedy"] == "Run `reviewtui setup`."
    assert project.run("review", "--reviewer", "codex-live").status["code"] == "no_session"
    assert json.loads(path.read_text()) == sound
    assert not (project.home / FILES["claude"]).exists()


def test_doctor_gives_a_remedy_for_whatever_is_not_ok(project):
    done = project.run("doctor")
    found = done.json["checks"]
    assert (done.code, done.json["ok"]) == (0, True)
    assert all(bool(each["remedy"]) == (each["status"] != "ok") for each in found)
    warned = {each["name"] for each in found if each["status"] == "warning"}
    assert {"codex", "claude hooks", "codex session", "terminal", "notifications"} <= warned
    assert "npm install -g @openai/codex" in project.text("doctor", "--all").out
    outside = project.run("doctor", cwd=project.home)
    assert (outside.code, outside.json["checks"][0]["status"]) == (2, "failed")
    project.write({".reviewtui.toml": "chek = 1", ".claude/settings.json": '{"disableAllHooks":1}'})
    project.tool("claude", "echo cannot find module >&2; exit 1")
    failed = {name for name, each in checks(project).items() if each["status"] == "failed"}
    assert failed == {"configuration", "claude", "claude hooks"}


@pytest.mark.parametrize(
    ("trust", "status"), [("trusted", "ok"), ("modified", "failed"), (None, "warning")]
)
def test_doctor_asks_codex_whether_it_trusts_the_hooks(project, codex, trust, status):
    server = put(project, "server.py", APP_SERVER if trust else "")
    project.tool("codex", f'[ "$1" = --version ] || exec {sys.executable} -IS {server} {trust}')
    project.run("setup")
    found = checks(project)
    assert found["codex hook trust"]["status"] == status
    assert found["codex session"]["detail"] == codex.id


def test_with_the_plugin_setup_adds_nothing_and_doctor_sees_both(project):
    project.run("setup")
    settings = json.loads((project.home / FILES["claude"]).read_text())
    path = put(project, "claude", settings | {"enabledPlugins": {"reviewtui@reviewtui": True}})
    assert checks(project)["claude hooks"]["detail"] == "installed twice"
    project.run("setup", "--remove")
    project.run("setup")
    assert "hooks" not in json.loads(path.read_text())
    assert checks(project)["claude hooks"]["detail"] == "from the plugin"


@pytest.mark.parametrize("client", FILES)
def test_the_plugin_has_the_hooks_that_setup_writes(client):
    manifest = json.loads((PLUGIN / f".{client}-plugin/plugin.json").read_text())
    shipped = json.loads((PLUGIN / manifest["hooks"]).read_text())
    assert shipped == hook_entries.with_entries({}, client, hook_entries.PROGRAM)
    assert f'\nversion = "{manifest["version"]}"' in (CHECKOUT / "pyproject.toml").read_text()


def test_the_skills_of_another_release_only_draw_a_warning(project, quick):
    project.run("setup")
    put(project, ".claude/skills/msg-review/SKILL.md", "author: reviewtui")
    assert checks(project)["claude hooks"]["status"] == "warning"
    project.run("setup")
    assert checks(project)["claude hooks"]["status"] == "ok"


def test_doctor_names_the_agents_first_and_warns_only_of_what_is_used(project):
    lines = project.text("doctor").out.splitlines()
    assert "bot will review" in lines[0] and "bot will fix" in lines[1]
    found = checks(project).values()
    assert [each["name"] for each in found if each["used"] and each["status"] != "ok"] == []
    assert "codex" not in "".join(lines)
    project.configure('reviewer = "codex"', agents=False)
    assert checks(project)["agents"]["status"] == "failed"
