"""`review`, `import` and `demo`."""

import os
import stat
from argparse import Namespace

from reviewtui.core.engine import holding, role_choice
from reviewtui.core.engine.api import catalog, start
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.review import Review
from reviewtui.core.store import repositories
from reviewtui.core.text.decode import decode
from reviewtui.tui.cli import dashboard, output, sandbox, wait
from reviewtui.tui.cli.here import open_checkout
from reviewtui.tui.cli.show import print_review

IMPORT_LIMIT = 64 << 20


def _asked(options: Namespace) -> start.StartOptions:
    given = {
        name: getattr(options, name)
        for name in start.StartOptions._fields
        if hasattr(options, name)
    }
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
    return start.StartOptions(**given)


def _from_here(checkout: Checkout, asked: start.StartOptions) -> start.StartOptions:
    if session := role_choice.calling_session(checkout):
        from reviewtui.core.engine.api.sandbox import require_not_reviewing

        require_not_reviewing(checkout)
    return asked._replace(cwd=os.getcwd(), asker=session.agent if session else None)


def review(options: Namespace) -> int:
    asked = _asked(options)
    sandbox.divert_review(asked, bool(options.wait))
    checkout, ignored = open_checkout(), options.ignored or []
    for flag in ignored:
        output.progress(f"warning: {flag} is ignored. Choose the reviewer with --reviewer.")
    plan = start.plan(checkout, _from_here(checkout, asked))
    shown = {**plan.describe(), "ignored": ", ".join(ignored) or "none"}
    output.progress("\n".join(f"{name + ':':<10}{value}" for name, value in shown.items()))
    _warn((*plan.settings.notes, *plan.hints))
    return _go_on(checkout, start.start(checkout, plan), options)


def _warn(notes: tuple[str, ...]) -> None:
    for note in notes:
        output.progress(f"warning: {note}")


def _go_on(checkout: Checkout, started: Review, options: Namespace) -> int:
    watched = dashboard.on_terminal() and not (options.json or options.detach or options.wait)
    if not (watched and started.mode == "interactive"):
        return wait.finish(checkout, started, options)
    dashboard.run(checkout, started.id)
    now = catalog.load(checkout, started.id)
    print_review(checkout, now, as_json=False)
    return wait.exit_code(now, options)


def _import_pull_request(options: Namespace) -> int:
    from reviewtui.core.engine.api import pull_requests

    if options.review:
        raise UserError("usage", "--pr finds its review by itself, so leave out --review.")
    checkout = open_checkout()
    asked = _from_here(checkout, _asked(options))
    done = pull_requests.bring_in(checkout, asked, options.pr or None, output.progress)
    output.progress(done.summary)
    _warn(done.warnings)
    return wait.finish(checkout, done.review, options)


def import_review(options: Namespace) -> int:
    if options.pr is not None:
        return _import_pull_request(options)
    from reviewtui.core.engine.api import importing

    checkout, (text, saved) = open_checkout(), _read(options.file)
    if options.review:
        handed = importing.hand_in(
            checkout, catalog.resolve(checkout, options.review), text, os.getcwd(), saved
        )
        return wait.finish(checkout, handed, options)
    started = importing.start_from(checkout, _from_here(checkout, _asked(options)), text, saved)
    _warn(started.settings.notes)
    return wait.finish(checkout, started, options)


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
    from reviewtui.core.demo.repository import AGENT, make_demo

    checkout = Checkout.open(make_demo())
    holding.trust(checkout)  # we have just written its commands ourselves
    output.progress(f"The demo repository is {checkout.root}. Delete it when you are done.")
    output.progress("Its agent is scripted, and no model is called. Its tests really run.")
    roles = start.StartOptions(reviewer=AGENT, author=AGENT, verifier=AGENT, workflow="roundtrip")
    plan = start.plan(checkout, roles)
    _warn(plan.settings.notes)
    started = start.start(checkout, plan)
    repositories.forget(checkout.home)  # it is none of the user's work
    if dashboard.on_terminal() and not options.json:
        dashboard.run(checkout, started.id)
    else:
        print_review(checkout, wait.settle(checkout, started.id), options.json)
    return 0


COMMANDS = {"review": review, "import": import_review, "demo": demo}
