"""Commands about the tool itself: its set-up, its ledger and its panes."""

import contextlib
import json
import os
import shutil
import sys
from argparse import Namespace

from reviewtui.core.agents.base import AgentSpec, Diagnosis, not_installed
from reviewtui.core.agents.installed import find_client, path_without_shims
from reviewtui.core.agents.registry import CLIENTS
from reviewtui.core.config import load
from reviewtui.core.engine import holding
from reviewtui.core.engine.api import catalog, checking, prune
from reviewtui.core.engine.api.stats import by_reviewer
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.panes import multiplexers
from reviewtui.core.store import dashboards
from reviewtui.core.text.safe import one_line, plural
from reviewtui.hooks import doctor as checks
from reviewtui.hooks import in_use
from reviewtui.hooks import setup as installer
from reviewtui.tui.cli import output
from reviewtui.tui.cli.here import open_checkout

# Codex announces a session to its hooks only at the first prompt.
FIRST_PROMPT = "You will be sent review requests through reviewtui. For now, say ok."
# A new pane starts from the multiplexer's environment, which may not find the agents.
_PANE_ENV = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR")
_MARKS = {"ok": "✔", "warning": "!", "failed": "✘"}


def stats(options: Namespace) -> int:
    rows = by_reviewer(open_checkout())
    if options.json:
        output.document({"reviewers": rows})
    elif rows:
        cells = (
            ["unknown" if v is None else f"${v:.2f}" if k == "cost" else v for k, v in row.items()]
            for row in rows
        )
        output.table([[name.upper() for name in rows[0]], *cells])
    else:
        output.result("No reviews yet. Start one with `reviewtui review`.")
    return 0


def prune_reviews(options: Namespace) -> int:
    pruned = prune.prune(
        open_checkout(), options.days, options.keep, options.unfinished, options.dry_run
    )
    if options.json:
        output.document({**pruned._asdict(), "dry_run": options.dry_run})
    else:
        verb = "Would remove" if options.dry_run else "Removed"
        size = f"The ledger takes {pruned.bytes_after / 1e6:.1f} MB."
        output.result(f"{verb} {plural(len(pruned.reviews), 'review')}. {size}")
        if not pruned.reviews:
            output.result("--days, --keep and --unfinished set which reviews are spared.")
    return 0


def trust(options: Namespace) -> int:
    checkout = Checkout.open(os.getcwd())
    commands, files = holding.trust(checkout)
    if options.json:
        output.document({"trusted": commands, "files": files})
    elif commands or files:
        lines = [
            f"{key} = {json.dumps(each, ensure_ascii=False)}" for key, each in commands.items()
        ]
        lines += map(one_line, files)
        output.result("\n  ".join(["Trusted, until any of them changes:", *lines]))
    else:
        output.result("The repository sets no commands or terms, so there is nothing to trust.")
    return 0


def setup(options: Namespace) -> int:
    steps = installer.setup(options.remove)
    if options.json:
        output.document({"steps": [each._asdict() for each in steps]})
    else:
        output.result("\n".join(f"{'✔' if s.ok else '✘'} {s.client}: {s.text}" for s in steps))
    return 0 if all(each.ok for each in steps) else 2


def _dashboard_settings() -> list[Diagnosis]:
    try:
        checkout = Checkout.open(os.getcwd())
        settings = checkout.config()
        catalog.summaries(checkout, 1)
    except UserError:
        return []  # the other checks name these
    if settings.theme or settings.keys:
        from reviewtui.tui.app import ReviewApp

        try:
            ReviewApp(checkout)
        except UserError as error:
            return [Diagnosis("dashboard", "failed", "it cannot open", error.message)]
    return []


def _sandbox() -> Diagnosis:
    try:
        config = Checkout.open(os.getcwd()).config()
    except UserError:
        config = load.Config()  # the other checks name the fault
    try:
        level, cause, remedy = checking.confinement(config)
    except UserError as error:
        needed = config.check or config.test
        return Diagnosis("sandbox", "failed" if needed else "warning", "none", error.message)
    if level == "full":
        return Diagnosis("sandbox", "ok", level)
    best = level == "partial" and sys.platform != "linux"
    return Diagnosis("sandbox", "ok" if best else "warning", f"{level}: {cause}", remedy)


def doctor(options: Namespace) -> int:
    use = in_use.find(os.getcwd())
    found = [*use.roles, *checks.diagnose(os.getcwd()), _sandbox(), *_dashboard_settings()]
    healthy = all(each.status != "failed" for each in found)
    if options.json:
        rows = [{**each._asdict(), "used": use.concerns(each)} for each in found]
        output.document({"ok": healthy, "checks": rows})
        return 0 if healthy else 2
    shown = found if options.all else list(filter(use.concerns, found))
    for each in shown:
        remedy = f"\n    {each.remedy}" if each.remedy else ""
        output.result(f"{_MARKS[each.status]} {each.name}: {each.detail}{remedy}")
    if shown != found:
        output.result("`reviewtui doctor --all` also shows what you do not use.")
    return 0 if healthy else 2


def _codex(path: str) -> str:
    """Its plain name where that finds it, so that in cmux it goes through its own pane's shim."""
    if (program := find_client("codex")) is None:
        raise UserError(
            "not_installed", not_installed(AgentSpec("codex", CLIENTS["codex"])).message
        )
    return "codex" if shutil.which("codex", path=path) else program


def _open_beside(checkout: Checkout, multiplexer: multiplexers.Multiplexer) -> list[str]:
    """What an earlier `pane` has opened here. With no dashboard, a Codex is taken for an author."""
    here = multiplexers.own_terminal()
    ours = (e for e in dashboards.open_now() if e.checkout == checkout.root or e.everywhere)
    if not any(multiplexers.side_by_side(each.terminal, here) for each in ours):
        return []
    callers_own = 1 if "CODEX_THREAD_ID" in os.environ else 0
    with contextlib.suppress(multiplexers.PaneError):  # a Codex that cannot be seen is opened
        if len(multiplexer.panes_running("codex", checkout.root)) > callers_own:
            return ["codex", "dashboard"]
    return ["dashboard"]


def pane(options: Namespace) -> int:
    checkout, multiplexer = Checkout.open(os.getcwd()), multiplexers.current()
    if multiplexer is None:
        raise UserError(
            "no_multiplexer", "This is neither cmux nor tmux. Run `reviewtui` in a second terminal."
        )
    if options.dock and not multiplexers.inside_cmux():
        raise UserError("no_dock", "Only cmux has a Dock. Leave out --dock to open a split.")
    env = {name: os.environ[name] for name in _PANE_ENV if name in os.environ}
    env["PATH"] = path_without_shims()
    dashboard = multiplexers.Launch([os.path.abspath(sys.argv[0])], checkout.root, env)
    there = _open_beside(checkout, multiplexer)
    wanted = ["codex", "dashboard"] if options.reviewer else ["dashboard"]
    opened = [each for each in wanted if each not in there]
    try:
        if "codex" in opened:
            multiplexer.split(dashboard._replace(argv=[_codex(env["PATH"]), FIRST_PROMPT]), None)
        if "dashboard" in opened:
            with dashboards.expected(checkout.home, checkout.root, multiplexers.own_terminal()):
                if options.dock:
                    multiplexers.Cmux().dock(dashboard)
                else:
                    multiplexer.split(dashboard, options.width)
    except multiplexers.PaneError as error:
        raise UserError(
            "pane_failed", f"{error}. Open a split yourself and run `reviewtui` there."
        ) from error
    for each in (each for each in wanted if each in there):
        output.progress(f"The {each} pane is open already.")
    if options.json:
        output.document({"opened": opened})
    return 0


def complete(options: Namespace) -> int:
    from argcomplete import shellcode

    print(shellcode(["reviewtui"], shell=options.shell))
    return 0


COMMANDS = {
    "stats": stats,
    "prune": prune_reviews,
    "trust": trust,
    "setup": setup,
    "doctor": doctor,
    "pane": pane,
    "completion": complete,
}
