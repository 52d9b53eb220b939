"""Shell completion. At each Tab the shell runs us, and argcomplete answers from the parsers."""

from argparse import Action, ArgumentParser
from typing import Any

from argcomplete import autocomplete
from argcomplete.completers import BaseCompleter, FilesCompleter

from reviewtui.core.config.load import Config
from reviewtui.core.engine.agent_choice import agent_names
from reviewtui.core.review.model.workflows import BUILT_IN
from reviewtui.tui.cli.parser import COMMANDS, command_parser


class _Values(BaseCompleter):
    def __call__(self, *, action: Action, **context: Any) -> list[str]:
        named = {"AGENT": agent_names(Config()), "NAME": BUILT_IN}.get(str(action.metavar))
        return list(named or FilesCompleter()(action=action, **context))


def answer() -> None:
    """Print what may come next, and end the process."""
    parser = ArgumentParser()
    parser.add_argument("--version", action="store_true")
    commands = parser.add_subparsers()
    for name, (about, _, _) in COMMANDS.items():
        commands.add_parser(name, help=about, parents=[command_parser(name)], add_help=False)
    autocomplete(parser, always_complete_options=False, default_completer=_Values())
