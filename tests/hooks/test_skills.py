"""The skills' texts: what triggers them, and that the commands in them exist."""

import re
from pathlib import Path

import pytest
import yaml

from reviewtui.core.prompts import live_messages
from reviewtui.hooks.setup import SKILLS
from reviewtui.tui.cli import wait
from reviewtui.tui.cli.parser import command_parser

TRIGGERS = {
    "msg-review": [
        "msg-reviewでレビュー依頼",
        "msg-reviewを実行して",
        "Codexとレビュー往復したい",
        "常駐Codexにレビューを依頼",
        "Codexセッションにコードレビューを頼みたい",
        "msg-reviewを再開したい",
        "msg-reviewの続きを確認したい",
        "レビューの往復上限到達通知が来た、状況を確認して",
        "review_idの未解決所見を要約して",
        "get this reviewed",
    ],
    "review-loop": ["再帰レビュー", "Codex とレビューループしたい", "review loop"],
    "self-review": ["このcommitをself reviewして", "自分の変更を厳しくレビューして", "--spec"],
}
EXAMPLES = {"KIND": "code", "TARGET": "--diff", "N": "1", "[ID]": "3f2a"}


def read(name):
    _, front, body = Path(SKILLS, name, "SKILL.md").read_text().split("---\n", 2)
    return yaml.safe_load(front), body


@pytest.mark.parametrize("name", TRIGGERS)
def test_the_description_holds_what_people_type_and_fits_both_clients(name):
    about, _ = read(name)
    assert about["name"] == name and isinstance(about["argument-hint"], str)
    assert [each for each in TRIGGERS[name] if each not in about["description"]] == []
    assert len(about["description"]) <= 1024


@pytest.mark.parametrize("name", TRIGGERS)
def test_every_command_and_flag_in_a_skill_is_real(name):
    about, body = read(name)
    commands = re.findall(r"reviewtui (\w+)([^`]*)`", " ".join(re.findall(r"`[^`]*`", body)))
    assert len(commands) > 4
    for command, rest in commands:
        words = re.findall(r'"[^"]*"|\S+', rest)
        command_parser(command).parse_args([EXAMPLES.get(word, word) for word in words])
    known = command_parser("review").format_help()
    assert all(flag in known for flag in re.findall(r"--[a-z-]+", about["argument-hint"]))


def test_the_skills_wait_alike_and_know_what_the_commands_print():
    (section,) = {re.search(r"(?s)## Wait.*## Close", read(name)[1])[0] for name in TRIGGERS}
    assert live_messages.wait_command("ID", "N") in section
    assert live_messages.REQUEST_MARK in section
    assert "`End your turn now`" in section and wait.END_YOUR_TURN.startswith("End your turn now")
    assert (
        "has work for this session" in section
        and "has work for this session" in wait.TAKE_YOUR_WORK
    )
