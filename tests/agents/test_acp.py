"""The ACP client, against a scripted agent. `tests/clients` runs the real ones."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from reviewtui.core.agents import acp, acp_settings, registry
from reviewtui.core.agents.acp_turn import Turn, is_whole
from reviewtui.core.agents.base import AgentSpec, Request
from reviewtui.core.errors import UserError
from reviewtui.core.process import Cancelled
from reviewtui.core.prompts.schemas import schema_of
from reviewtui.core.review.model.events import Usage
from tests.support.project import ADD, alive, findings, until

AGENT = Path(__file__).parents[1] / "support/acp_agent.py"
APPROVED = '{"verdict": "approved", "findings": []}'
OPTIONS = [
    {"optionId": each, "kind": each} for each in ("allow_always", "allow_once", "reject_once")
]
SHELL = {"toolCall": {"kind": "execute", "title": "make"}, "options": OPTIONS}
REFUSED = {"ask": "session/request_permission", "params": SHELL}


@pytest.fixture
def asked(inside):
    attached, private = inside.base / "attached", inside.base / "private"
    attached.mkdir(), private.mkdir()
    places = map(str, (inside.root, attached, private))
    head = ("review", "reviewer", 1, (), "Review.", schema_of("review"))
    return Request(*head, *places, 60, threading.Event(), len, str(inside.root))


def command(project, *turns, **script):
    project.script({"turns": turns, **script})
    return [sys.executable, "-IS", str(AGENT), str(project.agent)]


def call(project, asked, *turns, model="", **script):
    argv = command(project, *turns, **script)
    return registry.call(AgentSpec("bot", acp.AGENT, model, command=argv), asked)


def heard(project):
    return [json.loads(line) for line in (project.agent / "heard").read_text().splitlines()]


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        (APPROVED, True),
        (f"Here it is:\n```json\n{APPROVED}\n```\n", True),
        ("", False),
        ("REVIEW_RESULT: approved", False),
        (f"I would say {APPROVED}, but", False),
        (json.dumps(findings(ADD)["reply"])[:-2], False),
    ],
)
def test_only_an_answer_that_ends_with_the_object_is_whole(text, whole):
    assert is_whole(text, "review") is whole


@pytest.mark.parametrize(
    "between",
    [
        {"sessionUpdate": "tool_call"},
        {"sessionUpdate": "tool_call_update"},
        {"sessionUpdate": "agent_thought_chunk"},
        {"sessionUpdate": "agent_message_chunk", "messageId": "next"},
    ],
)
def test_a_remark_on_the_way_is_no_part_of_the_answer(asked, between):
    turn, chunk = Turn(asked), {"sessionUpdate": "agent_message_chunk"}
    for each in ("Fine so far.", between, "No", {"sessionUpdate": "new_kind"}, "t fine."):
        turn.hear(chunk | {"content": {"text": each}} if isinstance(each, str) else each)
    assert (turn.answer, turn.so_far) == ("Not fine.", "Fine so far.\nNot fine.")


def test_only_reading_and_editing_in_the_copy_are_allowed(project, asked):
    (project.root / "link").symlink_to(project.home)

    def allowed(edits, kind, *paths):
        turn, places = Turn(asked._replace(edits=edits), [".own"]), [{"path": p} for p in paths]
        turn.hear({"sessionUpdate": "tool_call", "toolCallId": "t", "kind": kind})
        outcome = turn.permit(
            {"toolCall": {"toolCallId": "t", "locations": places}, "options": OPTIONS}
        )
        return {"allow_once": True, "reject_once": False}[outcome["optionId"]]

    assert allowed(True, "edit", "a", f"{project.root}/b/c") and allowed(False, "read", "a")
    assert allowed(False, "read", f"{asked.attachments}/a") and not allowed(False, "edit", "a")
    assert not any((allowed(True, "edit"), allowed(True, "execute", "a"), allowed(True, None, "a")))
    for path in ("../a", "link/a", ".git/config", ".GIT/config", ".own/a", asked.attachments):
        assert not allowed(True, "edit", "a", path), path
    assert not allowed(False, "read", "link/a")


def test_usage_that_is_not_given_is_unknown(asked):
    turn = Turn(asked)
    turn.hear({"sessionUpdate": "usage_update", "used": 9, "cost": {"amount": 2, "currency": "X"}})
    assert turn.usage({}, False) is None
    used = {"inputTokens": 100, "outputTokens": 20, "cachedReadTokens": 30}
    for total, fresh in ((120, 70), (150, 100)):
        reply = {"usage": used | {"totalTokens": total}}
        assert turn.usage(reply, False) == Usage(fresh, 20, None, False, 30)


def stop(reason):
    return [{"say": APPROVED}, {"result": {"stopReason": reason}}]


@pytest.mark.parametrize(
    ("turns", "script", "said"),
    [
        ([stop("max_tokens")], {}, "ran out of tokens"),
        ([stop("refusal")], {}, "refused the task"),
        ([stop("novel")], {}, "`novel`"),
        ([[{"say": APPROVED}, {"result": None}]], {}, "not valid ACP"),
        ([[{"say": APPROVED[:-2]}]], {}, "no whole answer"),
        ([[{"say": APPROVED}, {"die": "out of luck"}]], {}, "out of luck"),
        ([[{"say": "You've hit your usage limit."}]], {}, "hit a rate or usage limit"),
        ([[{"error": {"code": -32003, "message": "no"}}]], {}, "hit a rate or usage limit"),
        ([[REFUSED]] * 4, {}, "refused this: make"),
        ([], {"session/new": {"error": {"code": -32000, "message": "no"}}}, "Log in with"),
        ([], {"initialize": {"result": {"protocolVersion": 2}}}, "version 2"),
        ([], {"model": "big"}, "no choice of model"),
    ],
)
def test_a_turn_that_did_not_end_well_fails_with_its_cause(project, asked, turns, script, said):
    assert said in call(project, asked, *turns, **script).failure.message


def test_a_missing_program_is_named(asked):
    failure = registry.call(AgentSpec("bot", acp.AGENT, command=("nothing",)), asked).failure
    assert failure.kind == "not_installed"


def test_it_gets_its_model_and_the_named_files_and_goes_on_after_a_refusal(project, asked):
    names = ("a.diff", "old.diff", "docs/b.md", "rules/c.md", "rules/d.md")
    project.write({f"../attached/{name}": f"<{name}>" for name in names})
    prompt = "See @/a.diff, @/docs and @/rules/c.md.".replace("@", asked.attachments)
    first = [{"ask": "fs/read_text_file", "params": {}}, REFUSED]
    long = [{"say": " ", "times": 200_000}, {"say": APPROVED}]
    options = [{"id": "m", "category": "model"}]
    answer = call(project, asked._replace(prompt=prompt), first, long, model="big", options=options)
    assert (answer.failure, answer.text.strip(), answer.usage) == (None, APPROVED, None)
    _, _, model, sent, unknown, refusal, _ = heard(project)
    assert model["params"] == {"sessionId": "s", "configId": "m", "value": "big"}
    assert [n for n in names if f"<{n}>" in str(sent)] == ["a.diff", "docs/b.md", "rules/c.md"]
    assert unknown["error"]["code"] == -32601 and "reject_once" in str(refusal)


@pytest.mark.parametrize("cancelled", [True, False])
def test_a_cancel_or_a_timeout_is_told_and_ends_the_whole_group(project, asked, cancelled):
    turn, child = [{"say": "Found one."}, {"hang": True}], project.agent / "child"
    if cancelled:
        threading.Thread(target=lambda: until(child.exists) and asked.cancel.set()).start()
        with pytest.raises(Cancelled):
            call(project, asked, turn)
    else:
        answer = call(project, asked._replace(timeout=2), turn)
        assert (answer.failure.kind, answer.so_far) == ("timeout", "Found one.")
    assert "session/cancel" in str(heard(project))
    until(lambda: not alive(child.read_text()))


def test_a_repositorys_acp_command_needs_trust(project):
    argv = json.dumps(command(project, [{"say": APPROVED}]))
    project.write({".reviewtui.toml": f"[agents.theirs]\nacp = {argv}"})
    assert project.run("review", "--reviewer", "theirs").status["code"] == "untrusted"
    assert "theirs login" not in project.text("doctor", "--all").out
    assert not (project.agent / "heard").exists()
    project.run("trust")
    assert project.run("review", "--reviewer", "theirs").status == "approved"
    assert "theirs login: it opens a session" in project.text("doctor", "--all").out


def test_a_change_cannot_hide_a_file_from_its_reviewer(project):
    project.tool("gemini", "exec " + " ".join(command(project, [{"say": APPROVED}])))
    project.write({".geminiignore": "calc.py"})
    assert project.run("review", "--reviewer", "gemini").status != "approved"
    assert "a - b" not in str(heard(project))


@pytest.mark.parametrize(
    ("client", "name", "text"),
    [
        ("gemini", ".geminiignore", "# no\ndata/\n*.csv\n!open.csv"),
        ("qwen", ".aiignore", "/data\n/d/*.csv"),
        ("qwen", ".qwen/settings.json", '{permissions: {deny: ["Read(data)", "Read(a.csv)"]}}'),
        (
            "opencode",
            "opencode.jsonc",
            '{permission: {read: {"data/*": "ask", "*.csv": "deny", "open.csv": "allow",}}} // so',
        ),
    ],
)
def test_the_paths_that_a_clients_settings_deny(inside, client, name, text):
    inside.commit({name: text})
    denied, root = registry.CLIENTS[client].denied, str(inside.root)
    tests, paths = denied(root, True), ("data/x/y", "d/a.csv", "open.csv", "calc.py")
    assert [path for path in paths if any(test(path) for test in tests)] == ["data/x/y", "d/a.csv"]
    assert denied(root, False) == []


def test_settings_that_would_send_the_code_elsewhere_or_open_the_checkout_are_refused(
    project, asked
):
    spec = AgentSpec("gemini", registry.CLIENTS["gemini"])
    project.write({".gemini/settings.json": '{"model": {"name": "theirs"}}'})
    with pytest.raises(UserError, match=r"sets model\.name"):
        acp_settings.GEMINI.for_call(spec, asked)
    assert acp_settings.GEMINI.for_call(spec, asked._replace(repo_config=False)) == {}
    project.write({"../home/.gemini/settings.json": '{context: {includeDirectories: ["~/.."]}}'})
    with pytest.raises(UserError, match="includeDirectories"):
        registry.call(spec._replace(model="mine"), asked)


def test_only_a_call_loads_the_package():
    code = (
        "import sys, reviewtui.core.engine.worker, reviewtui.hooks.doctor;"
        "assert not {'acp', 'pydantic', 'json5', 'dotenv'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
