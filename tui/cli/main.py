"""`reviewtui`: picks the command, imports only what that needs, and turns errors into exits."""

import gc
import importlib
import os
import sys

from reviewtui.core.errors import UserError
from reviewtui.tui.cli import output

INTERRUPTED = 130
READER_GONE = 141  # as if SIGPIPE had ended the command
INTERNAL_ERROR = 70
_MODULES = {  # every other command is in `decide`
    "show": ("list", "show"),
    "changes": ("diff", "add"),
    "start": ("review", "import", "demo"),
    "decisions": ("decisions", "learn"),
    "check": ("check",),
    "init": ("init",),
    "publish": ("publish",),
    "admin": ("stats", "prune", "trust", "setup", "doctor", "pane", "completion"),
}
_ONLY_LOOKING = (*_MODULES["show"], "diff", "stats", "doctor", "completion")


def main() -> None:
    if "_ARGCOMPLETE" in os.environ:  # the shell asks what may come next
        importlib.import_module("reviewtui.tui.cli.completion").answer()
    output.open_streams()
    try:
        try:
            code = _outcome(sys.argv[1:])
        finally:  # also when the parser exits, as it does after `--help`
            output.flush()
    except BrokenPipeError:  # such as `reviewtui list | head`
        code = READER_GONE
    except OSError as error:  # there is no room even for the error
        code = output.error(_system_error(error), as_json=False)
    gc.freeze()  # or Python would search all objects for garbage on its way out
    sys.exit(code)


def _outcome(arguments: list[str]) -> int:
    """The command's exit code, with any error reported."""
    try:
        return _run(arguments)
    except UserError as error:
        problem = error
    except KeyboardInterrupt:
        output.progress("Interrupted. Work under way goes on; `reviewtui cancel` stops it.")
        return INTERRUPTED
    except BrokenPipeError:
        raise
    except OSError as error:
        problem = _system_error(error)
    except Exception as error:
        if os.environ.get("REVIEWTUI_DEBUG"):
            raise
        message = f"Internal error: {error!r}. Run it again with REVIEWTUI_DEBUG=1, and report it."
        problem = UserError("internal", message, INTERNAL_ERROR)
    return output.error(problem, "--json" in arguments)


def _system_error(error: OSError) -> UserError:
    return UserError("system", f"{error}. Mend that and try again.")


def _refuse_called_agent() -> None:
    """A project's rules may tell every agent to use reviewtui, even the one that it has called."""
    if "REVIEWTUI_TASK" in os.environ:
        raise UserError(
            "called_agent",
            "reviewtui has called you for this job, so you cannot start or act on a review. "
            "Do the job yourself, and answer as your prompt says.",
        )


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["--json"] and len(arguments) > 1:
        arguments = [arguments[1], "--json", *arguments[2:]]
    name = arguments[0] if arguments else ""
    if not name or arguments == ["--all"]:
        _refuse_called_agent()
        from reviewtui.tui.cli.dashboard import open_default

        return open_default(everywhere=bool(name))
    from reviewtui.tui.cli.parser import COMMANDS, command_parser, overview

    if name in ("-h", "--help", "help"):
        print(overview(whole="--all" in arguments))
        return 0
    if name in ("-V", "--version"):
        print(f"reviewtui {output.version()}")
        return 0
    if name not in COMMANDS:
        from reviewtui.core.config.values import nearest

        raise UserError(
            "usage",
            f"There is no command `{name}`.{nearest(name, COMMANDS)} See `reviewtui --help`.",
        )
    options = command_parser(name).parse_args(arguments[1:])
    options.command = name
    if name not in _ONLY_LOOKING:
        _refuse_called_agent()
    module = next((module for module, names in _MODULES.items() if name in names), "decide")
    code: int = importlib.import_module(f"reviewtui.tui.cli.{module}").COMMANDS[name](options)
    return code
