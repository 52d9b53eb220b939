"""Shell completion, made from the parser so that it cannot fall behind."""

from reviewtui.tui.cli.parser import COMMANDS, command_parser


def _words(command: str) -> str:
    """Its long options, and the choices of its positional arguments."""
    words: list[str] = []
    for action in command_parser(command)._actions:
        if action.help != "==SUPPRESS==":
            words += [each for each in action.option_strings if each.startswith("--")]
            words += [] if action.option_strings else list(action.choices or ())
    return " ".join(words)


def script(shell: str) -> str:
    if shell == "fish":
        first = (
            f'-n __fish_use_subcommand -f -a {name} -d "{about}"'
            for name, (about, _, _) in COMMANDS.items()
        )
        then = (f"-n '__fish_seen_subcommand_from {name}' -a '{_words(name)}'" for name in COMMANDS)
        return "\n".join(f"complete -c reviewtui {each}" for each in (*first, *then))
    cases = "\n".join(f'    {name}) offered="{_words(name)}" ;;' for name in COMMANDS)
    prelude = "autoload -U +X bashcompinit && bashcompinit\n" if shell == "zsh" else ""
    return f"""\
{prelude}_reviewtui() {{
  local offered
  case ${{COMP_WORDS[1]}} in
{cases}
  esac
  [ "$COMP_CWORD" = 1 ] && offered="{" ".join(COMMANDS)} --help --version"
  COMPREPLY=($(compgen -W "$offered" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _reviewtui reviewtui"""
