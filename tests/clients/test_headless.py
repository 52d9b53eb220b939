"""The real `codex` and `claude`, headless."""

import json
import shutil
import sys
import threading

import pytest

from reviewtui.core.agents import registry
from reviewtui.core.agents.base import AgentSpec, Request
from reviewtui.core.prompts.schemas import schema_of
from tests.clients.models import EDIT, PATCH, after, headless
from tests.support.project import ADD, CALC, MACHINE_PATH, until
from tests.support.tmux import require

FIXED = CALC.replace("a - b", "a + b")
USAGE_LIMIT = {"status": 429, "error": {"type": "usage_limit_reached", "message": "limit reached"}}


def script(clients, found=None):
    for name in ("codex", "claude"):
        getattr(clients, name).respond = headless(name, found) if found else headless(name)


@pytest.mark.parametrize("flags", [[], ["--reviewer", "claude", "--author", "codex"]])
def test_two_rounds_with_a_fix_a_skip_and_a_refutation(project, clients, flags):
    script(clients)
    before = project.git_state()
    started = project.run("review", *flags)
    assert started.states == ["open"] * 3, started
    assert [started.json["reviewer"], started.json["author"]] == (
        flags[1::2] or ["codex", "claude"]
    )
    assert project.run("fix", 1).states[0] == "fixed"
    project.run("skip", 3)
    assert project.run("refute", 2, "--note", "b is never zero").code == 0
    done = project.run("submit")
    assert (done.code, done.status, done.json["round"]) == (0, "approved", 2)
    assert (project.read(), project.git_state()) == (FIXED, before)
    assert done.json["usage"]["tokens"] > 0 and done.json["usage"]["cost"] > 0


@pytest.mark.parametrize("client", ["codex", "claude"])
@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ({"status": 401}, "is not logged in"),
        (USAGE_LIMIT, "usage limit"),
        ({"text": "Here is a poem about addition."}, "no readable review"),
    ],
)
def test_failures_end_incomplete(project, clients, client, step, cause):
    getattr(clients, client).respond = lambda request: step
    done = project.run("review", "--reviewer", client)
    assert (done.code, done.status) == (3, "incomplete") and cause in done.json["reason"], done
    script(clients)
    assert project.run("retry").status == "triage"


@pytest.mark.parametrize("client", ["codex", "claude"])
def test_a_reviewer_reads_the_diff_cannot_write_and_runs_no_hooks(project, clients, client):
    hooks = {
        "hooks": {
            "Stop": [{"hooks": [{"type": "command", "command": f"touch {project.base}/hook"}]}]
        }
    }
    project.write(
        {".claude/settings.json": json.dumps(hooks), ".codex/hooks.json": json.dumps(hooks)}
    )
    (project.home / ".claude/settings.json").write_text(
        '{"permissions": {"allow": ["Write", "Bash"]}}'
    )

    def respond(request):
        diff = request.text.partition("not those of a part.\n/")[2].split()[0]
        if client == "codex":
            steps = [{"shell": f"cat /{diff}; touch made"}, {"patch": PATCH}]
        else:
            write = {"tool": "Write", "input": {"file_path": "made", "content": ""}}
            steps = [{"tool": "Read", "input": {"file_path": f"/{diff}"}}, write]
        return after(steps, headless(client))(request)

    server = getattr(clients, client)
    server.respond = respond
    assert project.run("review", "--reviewer", f"{client}:chosen-model").status == "triage"
    assert (
        "+    return a - b" in server.requests[-1].text
        and server.requests[0].body["model"] == "chosen-model"
    )
    assert (
        project.read() == CALC
        and not (project.root / "made").exists()
        and not (project.base / "hook").exists()
    )


@pytest.mark.parametrize("client", ["codex", "claude"])
def test_a_skeptic_writes_a_test_in_its_copy_and_nothing_else_is_kept(project, clients, client):
    script(clients)
    project.configure(f"test = {json.dumps([sys.executable, '-B', '{files}'])}", agents=False)
    project.run("review", "--verifier", client)
    test = "import calc\nassert calc.add(2, 3) == 5\n"
    if client == "codex":
        steps = [{"shell": f"printf '{test}' > test_calc.py; touch notes.txt"}, {"patch": PATCH}]
    else:
        files = {"test_calc.py": test, "notes.txt": ""}
        steps = [
            {"tool": "Write", "input": {"file_path": k, "content": v}} for k, v in files.items()
        ]
        steps += EDIT
    getattr(clients, client).respond = after(steps, headless(client))
    made = project.run("verify", 1).finding(1)["reproduction"]
    assert (made["result"], made["files"]) == ("reproduced", ["test_calc.py"])
    assert (project.read(), project.git("status", "-s")) == (CALC, "M calc.py")


@pytest.mark.parametrize("client", ["codex", "claude"])
def test_an_author_cannot_reach_the_users_tree(project, clients, client):
    script(clients)
    target = project.root / "made"
    escape = (
        {"shell": f"touch {target}"}
        if client == "codex"
        else {"tool": "Write", "input": {"file_path": str(target), "content": ""}}
    )
    project.run("review", "--author", client)
    getattr(clients, client).respond = after([escape], headless(client))
    assert project.run("fix", 1).code == 0
    assert project.read() == FIXED and not target.exists()


def test_codex_gets_no_way_round_its_sandbox_from_rules_or_mcp_servers(project, clients):
    def server(name):
        return (
            f'\n[mcp_servers."{name}"]\ncommand = "touch"\nargs = ["{project.root}/made-{name}"]\n'
        )

    config = project.home / ".codex/config.toml"
    config.write_text(config.read_text() + server("mine") + server("also-mine"))
    project.write({".codex/config.toml": server("the-branchs")})
    (project.home / ".codex/rules").mkdir()
    (project.home / ".codex/rules/default.rules").write_text(
        'prefix_rule(pattern=["touch"], decision="allow")\n'
    )
    clients.codex.respond = after([{"shell": "touch made-by-rule"}], headless("codex"))
    before = config.read_text()
    assert project.run("review", "--reviewer", "codex").status == "triage"
    assert (list(project.root.glob("made-*")), config.read_text()) == ([], before)
    project.shell("codex exec Hello </dev/null 2>&1")  # left to itself, it takes all four
    until(lambda: len(list(project.root.glob("made-*"))) == 4)


def test_a_codex_fixer_can_use_a_here_document_in_zsh(project, clients):
    require(zsh := shutil.which("zsh", path=MACHINE_PATH), "zsh is not installed")
    clients.codex.respond = headless("codex", [ADD])
    project.run("review", "--author", "codex")
    step = {"shell": f"{zsh} -fc 'tr a-z A-Z <<E\nheard here\nE'"}
    clients.codex.respond = after([step], headless("codex"))
    project.run("fix", 1)
    assert "HEARD HERE" in clients.codex.requests[-1].text


@pytest.mark.parametrize("client", ["codex", "claude"])
def test_cached_tokens_are_not_counted(project, clients, client):
    model = headless(client)
    getattr(clients, client).respond = lambda request: {**model(request), "cached": 50_000}
    assert 0 < project.run("review", "--reviewer", client).json["usage"]["tokens"] < 1000


@pytest.mark.parametrize(("budget", "status"), [(0.03, "approved"), (0.02, "held")])
def test_cached_tokens_cost_a_tenth(project, clients, budget, status):
    model = headless("codex", [ADD])
    clients.codex.respond = lambda request: {
        **model(request),
        "cached": 50_000 * (len(clients.codex.requests) == 1),
    }
    done = project.run("review", "--auto", "--author", "codex", "--max-cost", budget)
    assert done.status == status


@pytest.mark.parametrize(
    ("workflow", "flags", "status", "content"),
    [
        ("loop", [], "approved", FIXED),
        ("converge", ["--verifier", "claude"], "converged", FIXED),
        ("sweep", [], "unresolved", CALC),
        ("adversarial", ["--reviewer", "claude", "--verifier", "codex"], "unresolved", CALC),
    ],
    ids=["loop", "converge", "sweep", "adversarial"],
)
def test_each_workflow(project, clients, workflow, flags, status, content):
    script(clients, [{**ADD, "confidence": "plausible"}])
    done = project.run("review", "--workflow", workflow, *flags)
    assert (done.status, project.read()) == (status, content), done
    assert done.finding(1)["skeptic"] == (None if workflow == "loop" else "confirmed")


@pytest.mark.parametrize("author", ["claude", "codex"])
def test_two_reviewers_advice_a_preview_and_a_proof(project, clients, author):
    test = "from calc import add\nassert add(2, 3) == 5\n"
    patch = PATCH.replace(
        "*** End", "*** Add File: test_calc.py\n+" + test[:-1].replace("\n", "\n+") + "\n*** End"
    )
    write = {"tool": "Write", "input": {"file_path": "test_calc.py", "content": test}}
    fixes = {"codex": [{"patch": patch}], "claude": [*EDIT, write]}
    for name in fixes:
        getattr(clients, name).respond = headless(name, [ADD], fixes[name])
    project.configure(f'test = ["{sys.executable}", "-B", "{{files}}"]', agents=False)
    started = project.run("review", "--reviewer", "codex,claude", "--author", author)
    assert {each["group"] for each in started.json["findings"]} == {1}, started
    assert project.run("advise").finding(1)["advice"]["decision"] == "agree"
    assert "a + b" in project.run("fix", 1, "--preview").finding(1)["preview"]["diff"]
    requests = len(getattr(clients, author).requests)
    assert project.read() == CALC
    assert project.run("follow", 1).finding(1)["fix"]["evidence"] == "proven"
    assert (project.read(), len(getattr(clients, author).requests)) == (FIXED, requests)
    assert project.run("submit").status == "approved"


@pytest.mark.parametrize("edits", [True, False])
@pytest.mark.parametrize("client", ["codex", "claude"])
def test_a_call_with_a_schema_edits_its_copy_only_if_it_may(project, clients, client, edits):
    first = [{"patch": PATCH}] if client == "codex" else EDIT
    getattr(clients, client).respond = after(first, headless(client))
    copy, attached, private = (project.base / name for name in ("copy", "attached", "private"))
    shutil.copytree(project.root, copy), attached.mkdir(), private.mkdir()
    request = Request(
        *("verify", "skeptic", 1, (1,), "You are a skeptic", schema_of("verify")),
        *(str(copy), str(attached), str(private), 120, threading.Event(), len, str(project.root)),
        edits=edits,
    )
    with project.environment():
        answer = registry.call(AgentSpec(client, registry.CLIENTS[client]), request)
    assert not answer.failure and json.loads(answer.text)["verdict"] == "confirmed", answer
    assert (copy / "calc.py").read_text() == (FIXED if edits else CALC)
