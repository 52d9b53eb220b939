"""`review`, `import` and `demo`."""

import os
import stat
from argparse import Namespace

from reviewtui.core.engine import agent_choice
from reviewtui.core.engine.api import catalog, start
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.review import Review
from reviewtui.core.text.decode import decode
from reviewtui.tui.cli import dashboard, output, sandbox, wait
from reviewtui.tui.cli.show import open_workspace, print_review

IMPORT_LIMIT = 64 << 20


def _asked(options: Namespace) -> start.Asked:
    given = {name: getattr(options, name) for name in start.Asked._fields if hasattr(options, name)}
    targets = [
        name
        for name in ("diff", "branch", "files", "commit")
        if getattr(options, name, None) not in (None, False)
    ]
    given.update(
        target=targets[0] if targets else None,
        files=tuple(given.get("files") or ()),
        commit=given.get("commit") or "",
        docs=tuple(options.doc),
    )
    return start.Asked(**given)


def _from_here(workspace: Workspace, asked: start.Asked) -> start.Asked:
    if session := agent_choice.calling_session(workspace):
        from reviewtui.core.engine.api.sandbox import require_not_reviewing

        require_not_reviewing(workspace)
    return asked._replace(cwd=os.getcwd(), asker=session.agent if session else None)


def review(options: Namespace) -> int:
    asked = _asked(options)
    sandbox.divert_review(asked, bool(options.wait))
    workspace, ignored = open_workspace(), options.ignored or []
    for flag in ignored:
        output.progress(f"warning: {flag} is ignored. Choose the reviewer with --reviewer.")
    plan = start.plan(workspace, _from_here(workspace, asked))
    shown = {**plan.describe(), "ignored": ", ".join(ignored) or "none"}
    output.progress("\n".join(f"{name + ':':<10}{value}" for name, value in shown.items()))
    _warn((*plan.settings.notes, *plan.hints))
    return _go_on(workspace, start.start(workspace, plan), options)


def _warn(notes: tuple[str, ...]) -> None:
    for note in notes:
        output.progress(f"warning: {note}")


def _go_on(workspace: Workspace, started: Review, options: Namespace) -> int:
    watched = dashboard.on_terminal() and not (options.json or options.detach or options.wait)
    if not (watched and started.mode == "interactive"):
        return wait.finish(workspace, started, options)
    dashboard.run(workspace, started.id)
    now = catalog.load(workspace, started.id)
    print_review(workspace, now, as_json=False)
    return wait.exit_code(now, options)


def _import_pull_request(options: Namespace) -> int:
    from reviewtui.core.engine.api import pull_requests

    if options.review:
        raise UserError("usage", "--pr finds its review by itself, so leave out --review.")
    workspace = open_workspace()
    asked = _from_here(workspace, _asked(options))
    done = pull_requests.bring_in(workspace, asked, options.pr or None, output.progress)
    output.progress(done.summary)
    _warn(done.warnings)
    return wait.finish(workspace, done.review, options)


def import_review(options: Namespace) -> int:
    if options.pr is not None:
        return _import_pull_request(options)
    from reviewtui.core.engine.api import importing

    workspace, (text, saved) = open_workspace(), _read(options.file)
    if options.review:
        handed = importing.hand_in(
            workspace, catalog.resolve(workspace, options.review), text, os.getcwd(), saved
        )
        return wait.finish(workspace, handed, options)
    started = importing.start_from(workspace, _from_here(workspace, _asked(options)), text, saved)
    _warn(started.settings.notes)
    return wait.finish(workspace, started, options)


def _read(name: str) -> tuple[str, float | None]:
    """The text, and when it was written if it is in a file."""
    try:
        with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
            data, found = file.read(IMPORT_LIMIT + 1), os.fstat(file.fileno())
    except OSError as error:
        raise UserError(
            "missing_file", f"Cannot read {name}: {error.strerror}. Check the path."
        ) from error
    if len(data) > IMPORT_LIMIT:
        raise UserError("too_large", f"{name} is over {IMPORT_LIMIT >> 20} MB. Import it in parts.")
    text = decode(data, "standard input" if name == "-" else name)
    return text, found.st_mtime if stat.S_ISREG(found.st_mode) else None


def demo(options: Namespace) -> int:
    from reviewtui.core.repo.demo import make_demo

    workspace = Workspace.open(make_demo())
    output.progress(f"The demo repository is {workspace.root}. Delete it when you are done.")
    output.progress("Lint is its reviewer, and no agent is called unless you ask for one.")
    plan = start.plan(workspace, start.Asked(reviewer="lint", workflow="roundtrip"))
    _warn(plan.settings.notes)
    started = start.start(workspace, plan)
    if dashboard.on_terminal() and not options.json:
        dashboard.run(workspace, started.id)
    else:
        print_review(workspace, wait.settle(workspace, started.id), options.json)
    return 0


COMMANDS = {"review": review, "import": import_review, "demo": demo}
