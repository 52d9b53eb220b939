"""The form that starts a review. It shows what would be sent, and how many calls that takes."""

import shlex
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Select

from reviewtui.core.config import templates
from reviewtui.core.config.load import Config
from reviewtui.core.engine import agent_choice
from reviewtui.core.engine.api import dashboard, start
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import Refused, UserError
from reviewtui.core.review.model.agent_names import LINT
from reviewtui.core.review.model.settings import KINDS
from reviewtui.core.text.safe import one_line
from reviewtui.tui import pull_request
from reviewtui.tui.context import Context
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.widgets.line_input import LineInput
from reviewtui.tui.widgets.page import Page

PULL_REQUEST = "pull request"  # what the form answers with in place of a review's id
TYPING_PAUSE = 0.25
_UNATTENDED = "This review fixes unattended: it changes your files without asking you."
_TEXTS = {"purpose": "what the change is for", "focus": "what to look at hardest"}
_ARGUMENTS = {"branch": "base, if not the usual", "files": "a.py b.py", "commit": "HEAD"}


def _options(choices: Iterable[str]) -> list[tuple[Content, str]]:
    """An empty choice leaves it to the configuration and the workflow."""
    return [(Content(one_line(each) or "default"), each) for each in choices]


def _choice(name: str, choices: Sequence[str], value: str = "") -> Select[str]:
    first = value or choices[0]
    return Select(_options(choices), value=first, allow_blank=False, compact=True, id=name)


def _configured(config: Config) -> dict[str, Sequence[str]]:
    """The choices that differ from one checkout to the next."""
    agents = agent_choice.agent_names(config)
    writers = [each for each in agents if each != LINT]
    return {
        "workflow": ("", *templates.workflow_names(config)),
        "reviewer": ("", *agents),
        "with": ("nobody", *agents),
        "author": ("", *writers),
        "verifier": ("", *writers),
    }


class Start(ModalScreen[str]):
    AUTO_FOCUS = "#go"
    BINDINGS = [  # noqa: RUF012
        Binding("escape", "dismiss", "close"),
        Binding("ctrl+s", "start", "start", priority=True),
        Binding("down", "app.focus_next", "next"),
        Binding("up", "app.focus_previous", "previous"),
    ]

    def __init__(self, client: EngineClient, context: Context, places: dict[str, Checkout]) -> None:
        super().__init__()
        self._client, self.preview, self._starting = client, Page(context), False
        self._places = places
        if (checkout := client.place or next(iter(places.values()), None)) is None:
            raise Refused("No repository is known yet. Run `reviewtui review` in one.")
        self.checkout, config = checkout, checkout.config()
        self._argument = LineInput(compact=True, id="argument")
        self._texts = {
            name: LineInput(placeholder=hint, compact=True, id=name)
            for name, hint in _TEXTS.items()
        }
        choices: dict[str, Sequence[str]] = {
            "kind": KINDS,
            "workflow": (),
            "target": ("", "diff", "branch", "files", "commit"),
            "mode": ("", "interactive", "auto-critical", "auto"),
        }
        choices |= _configured(config)
        self._choices = {name: _choice(name, each) for name, each in choices.items()}

    def compose(self) -> ComposeResult:
        def field(name: str, widget: Widget) -> Horizontal:
            return Horizontal(Label(name), widget, classes="field", id=f"{widget.id}-field")

        with Vertical(classes="dialog"):
            yield Label("New review", id="title")
            here = [name for name, each in self._places.items() if each.root == self.checkout.root]
            if here and (len(self._places) > 1 or not self._client.here):
                yield field("worktree", _choice("worktree", [*self._places], here[0]))
            yield from (field(name, text) for name, text in self._texts.items())
            for name, select in self._choices.items():
                yield field(name, select)
                if name == "target":
                    yield field("", self._argument)
            yield Button("", id="pull", compact=True)
            yield self.preview
            with Horizontal(id="buttons"):
                yield Button("Start  ^s", "primary", id="go", compact=True)
                yield Button("Close  esc", id="close", compact=True)

    def on_mount(self) -> None:
        self._pause = self.set_timer(TYPING_PAUSE, self._show_plan)
        self._look_for_pull_request()

    def _look_for_pull_request(self) -> None:
        self.query_one("#pull").display = False
        self._client.apart(self.checkout, pull_request.offer, partial(self._offer, self.checkout))

    @on(Select.Changed, "#worktree")
    def _moved(self, event: Select.Changed) -> None:
        """Each checkout has its own agents and workflows."""
        if (chosen := self._places[str(event.value)]).root == self.checkout.root:
            return
        self.checkout = chosen
        self._look_for_pull_request()
        try:
            config = chosen.config()
        except UserError:  # the preview says what is wrong
            return
        for name, choices in _configured(config).items():
            select, kept = self._choices[name], self._choices[name].value
            select.set_options(_options(choices))
            select.value = kept if kept in choices else choices[0]

    def _offer(self, checkout: Checkout, found: str) -> None:
        if found and self.is_active and checkout is self.checkout:
            button = self.query_one("#pull", Button)
            button.label = Content(f"Or import {one_line(found)}")
            button.display = True

    @on(Button.Pressed, "#pull")
    def _import(self) -> None:
        self.dismiss(PULL_REQUEST)

    def _asked(self) -> start.StartOptions:
        chosen: dict[str, Any] = {name: each.value or None for name, each in self._choices.items()}
        text, second = self._argument.value.strip(), chosen.pop("with")
        if second != "nobody":
            if not chosen["reviewer"]:
                raise UserError("usage", "Name the first reviewer too.")
            chosen["reviewer"] += f",{second}"
        if chosen["target"] == "files":
            try:
                chosen["files"] = tuple(shlex.split(text))
            except ValueError as error:
                raise UserError("usage", f"The list of files cannot be read: {error}.") from error
            if not chosen["files"]:
                raise UserError("usage", "Name the files, with spaces between them.")
        elif chosen["target"] == "commit":
            chosen["commit"] = text or "HEAD"
        elif chosen["target"] == "branch":
            chosen["base"] = text or None
        chosen |= {name: each.value.strip() for name, each in self._texts.items()}
        return start.StartOptions(**chosen)

    @on(Select.Changed)
    @on(Input.Changed, "#argument")
    def _changed(self) -> None:
        hint = _ARGUMENTS.get(str(self._choices["target"].value), "")
        self._argument.placeholder = hint
        self.query_one("#argument-field").display = bool(hint)
        self._pause.stop()
        self._pause = self.set_timer(TYPING_PAUSE, self._show_plan)

    def _show_plan(self) -> None:
        def draw(writer: LineWriter) -> Lines:
            plan = start.plan(self.checkout, self._asked())
            described = plan.describe()
            if plan.settings.mode.startswith("auto"):
                yield from writer.quote(_UNATTENDED, "warn")
            for name in ("calls", "workflow", "reviewer", "author", "mode", "target", "files"):
                yield from writer.prose(described[name], lead=[(f"{name:<10}", "faint")])
            for note in (*plan.settings.notes, *plan.hints):
                yield from writer.quote(note, "warn")

        self.preview.show(None, draw)

    @on(Input.Submitted)
    @on(Button.Pressed, "#go")
    def action_start(self) -> None:
        checkout = self.checkout

        def begin() -> str:
            own = dashboard.writer(checkout)
            return start.start(own, start.plan(own, asked)).id

        def begun(review_id: str) -> None:
            if self.is_active:
                self.checkout = checkout  # the field may have been changed meanwhile
                self.dismiss(review_id)

        def refused(why: str) -> None:
            self._starting = False
            self.preview.show(None, lambda writer: writer.quote(why, "bad"))

        if self._starting:
            return
        try:
            asked = self._asked()  # now, since the form may change while the ledger is busy
        except UserError as error:
            refused(error.message)
            return
        self._starting = True
        self._pause.stop()
        self.preview.show(None, lambda writer: writer.prose("Starting…", "faint"))
        self._client.act("a new review", begin, begun, refused, on=checkout)

    @on(Button.Pressed, "#close")
    def _close(self) -> None:
        self.dismiss()
