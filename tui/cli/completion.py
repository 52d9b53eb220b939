"""Shell completion, made from the parser so that it cannot fall behind."""

from argparse import Action

from reviewtui.core.config.load import Config
from reviewtui.core.engine.agent_choice import agent_names
from reviewtui.core.review.model.workflows import BUILT_IN
from reviewtui.tui.cli.parser import COMMANDS, command_parser


def _actions(command: str) -> list[Action]:
    return [each for each in command_parser(command)._actions if each.help != "==SUPPRESS=="]


def _words(command: str) -> str:
    """Its long options, and the choices of its positional arguments."""
    words: list[str] = []
    for action in _actions(command):
        words += [each for each in action.option_strings if each.startswith("--")]
        words += [] if action.option_strings else list(action.choices or ())
    return " ".join(words)


def _values(command: str) -> dict[str, str]:
    """What each option that takes a value offers. With nothing, the shell offers files."""
    named = {"AGENT": agent_names(Config()), "NAME": list(BUILT_IN)}
    return {
        action.option_strings[-1]: " ".join(action.choices or named.get(str(action.metavar), ()))
        for action in _actions(command)
        if action.option_strings and action.nargs != 0
    }


def _fish() -> str:
    lines = []
    for name, (about, _, _) in COMMANDS.items():
        after = f"-n '__fish_seen_subcommand_from {name}'"
        lines += [f'-n __fish_use_subcommand -f -a {name} -d "{about}"']
        lines += [f"{after} -a '{_words(name)}'"]
        lines += [
            f"{after} -l {option[2:]} " + (f"-x -a '{values}'" if values else "-r")
            for option, values in _values(name).items()
        ]
    return "\n".join(f"complete -c reviewtui {each}" for each in lines)


def script(shell: str) -> str:
    if shell == "fish":
        return _fish()
    cases = [
        f'    "{name} {option}") offered="{values}" ;;'
        for name in COMMANDS
        for option, values in _values(name).items()
    ]
    cases += [f'    "{name} "*) offered="{_words(name)}" ;;' for name in COMMANDS]
    listed = "\n".join(cases)
    prelude = "autoload -U +X bashcompinit && bashcompinit\n" if shell == "zsh" else ""
    return f"""\
{prelude}_reviewtui() {{
  local offered word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}}
  [ "$before" = = ] && before=${{COMP_WORDS[COMP_CWORD-2]}}
  [ "$word" = = ] && word=
  case "${{COMP_WORDS[1]}} $before" in
{listed}
  esac
  [ "$COMP_CWORD" = 1 ] && offered="{" ".join(COMMANDS)} --help --version"
  COMPREPLY=($(compgen -W "$offered" -- "$word"))
}}
complete -o default -F _reviewtui reviewtui"""
