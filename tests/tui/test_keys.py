"""Which key is whose."""

import string
import subprocess
import sys

import pytest
from textual.binding import Binding
from textual.events import Key

from reviewtui.core.errors import UserError
from reviewtui.tui import actions
from reviewtui.tui.keys import Keymap
from reviewtui.tui.views.registry import TABLES, VIEWS


def meaning(key, character=None, **remapped):
    keymap = Keymap(TABLES, remapped)
    return keymap.command(Key(key, character), keymap.actions)


def test_no_two_actions_share_a_name():
    names = [action.id for table in TABLES for rows in table.values() for action in rows]
    assert len(names) == len(set(names))


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_hides_no_key_of_its_own_or_of_the_dashboard(view):
    keymap = Keymap(TABLES, {})
    names = [*actions.by_name(view.keys), *actions.OWN, *(each.opener.id for each in VIEWS)]
    keys = [key for name in names for key in keymap.keys[name]]
    assert len(keys) == len(set(keys))


def test_a_given_key_is_the_users_whichever_default_had_it():
    keymap = Keymap(TABLES, {"redo": "f", "skip": "j"})
    assert [keymap.keys[name] for name in ("redo", "fix", "down")] == [["f"], [], ["↓"]]
    assert keymap.key("fix") == ":"
    assert meaning("ctrl+r", redo="f") is None


def test_giving_one_key_twice_is_an_error_however_it_is_spelt():
    with pytest.raises(UserError, match="both `fix` and `redo`"):
        Keymap(TABLES, {"fix": "slash", "redo": "x,/"})


def test_any_character_can_be_given():
    for character in string.punctuation.replace(",", "") + "é。":
        (binding,) = Binding.make_bindings([(character, "")])  # which knows the key's name
        assert meaning(binding.key, character, fix=character) == "fix", character
    assert meaning("alt+f", "f") is None


def test_a_user_who_gives_away_every_way_out_can_still_leave_a_dialog():
    keymap = Keymap(TABLES, {"fix": "enter,escape,colon,ctrl+p"})
    assert keymap.command(Key("escape", None), ["open", "back"]) == "back"
    assert keymap.key("back")


def test_the_command_line_reads_the_tables_without_textual():
    code = "import sys, reviewtui.tui.cli.parser; sys.exit('textual' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
