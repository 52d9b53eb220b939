"""A kind of agent is one value in the registry: its settings, its detection and its checks."""

import pytest

from reviewtui.core.agents import registry
from reviewtui.core.agents.base import Agent, Diagnosis
from reviewtui.core.config import load
from reviewtui.core.engine import agent_choice
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.hooks.doctor import diagnose

LOUD = '[agents.loud]\nclient = "parrot"\nvolume = 11'


@pytest.fixture(autouse=True)
def parrot(inside, monkeypatch):
    perch = Diagnosis("perch", "ok", "steady")
    kind = Agent(None, "parrot", settings={"volume": int}, doctor=lambda *_: [perch])
    monkeypatch.setitem(registry.CLIENTS, "parrot", kind)


def spec(project, name):
    return agent_choice.spec(Checkout.open(str(project.root)).config(), name)


def test_its_own_settings_are_checked_and_reach_it(project):
    project.configure(LOUD)
    found = spec(project, "loud:grey")
    assert (found.client, found.model, found.settings) == ("parrot", "grey", {"volume": 11})
    for text, said in [
        (LOUD.replace("11", "'max'"), "`agents.loud.volume` must be a whole number"),
        (LOUD.replace("parrot", "codex"), 'cannot have `volume` beside `client = "codex"`'),
    ]:
        project.configure(text)
        with pytest.raises(UserError, match=said):
            spec(project, "loud")


def test_a_repository_sets_them_only_with_trust(project):
    project.write({".reviewtui.toml": LOUD})
    with pytest.raises(UserError, match=r"not trusted.*volume"):
        spec(project, "loud")
    load.trust(str(project.root), Checkout.open(str(project.root)).home)
    assert spec(project, "loud").settings == {"volume": 11}


def test_doctor_finds_it_and_runs_its_checks(project):
    def statuses():
        found = {each.name: each.status for each in diagnose(str(project.root))}
        return found["parrot"], found.get("perch")

    assert statuses() == ("warning", None)
    project.tool("parrot", "echo 1")
    assert statuses() == ("ok", "ok")
    assert "perch" not in [each.name for each in diagnose(str(project.root), brief=True)]
