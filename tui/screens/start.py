"""The form that starts a review. It shows what would be sent, and how many calls that takes."""

import shlex
from collections.abc import Iterable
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
from reviewtui.core.engine import agent_choice
from reviewtui.core.engine.api import start
from reviewtui.core.errors import UserError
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


def _choice(name: str, choices: Iterable[str], value: str = "") -> Select[str]:
    """With no `value`, the choice is left to the configuration and the workflow."""
    options = [(Content(one_line(each)), each) for each in choices]
    options = options if value else [(Content("default"), ""), *options]
    return Select(options, value=value, allow_blank=False, compact=True, id=name)


class Start(ModalScreen[str]):
    AUTO_FOCUS = "#go"
    BINDINGS = [  # noqa: RUF012
        Binding("escape", "dismiss", "close"),
        Binding("ctrl+s", "start", "start", priority=True),
        Binding("down", "app.focus_next", "next"),
        Binding("up", "app.focus_previous", "previous"),
    ]

    def __init__(self, client: EngineClient, context: Context) -> None:
        super().__init__()
        self._client, self.preview, self._starting = client, Page(context), False
        config = client.reader.config()
        agents, workflows = agent_choice.agent_names(config), templates.workflow_names(config)
        self._argument = LineInput(compact=True, id="argument")
        self._texts = {
            name: LineInput(placeholder=hint, compact=True, id=name)
            for name, hint in _TEXTS.items()
        }
        self._choices = {
            "kind": _choice("kind", KINDS, KINDS[0]),
            "workflow": _choice("workflow", workflows),
            "target": _choice("target", ("diff", "branch", "files", "commit")),
            "mode": _choice("mode", ("interactive", "auto-critical", "auto")),
            "reviewer": _choice("reviewer", agents),
            "with": _choice("with", ("nobody", *agents), "nobody"),
            "author": _choice("author", (each for each in agents if each != LINT)),
            "verifier": _choice("verifier", (each for each in agents if each != LINT)),
        }

    def compose(self) -> ComposeResult:
        def field(name: str, widget: Widget) -> Horizontal:
            return Horizontal(Label(name), widget, classes="field", id=f"{widget.id}-field")

        with Vertical(classes="dialog"):
            yield Label("New review", id="title")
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
        self._client.apart(pull_request.offer, self._offer)

    def _offer(self, found: str) -> None:
        if found and self.is_active:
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
            plan = start.plan(self._client.reader, self._asked())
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
        checkout = self._client.writer

        def begun(review_id: str) -> None:
            if self.is_active:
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
        self._client.act(
            "a new review",
            lambda: start.start(checkout, start.plan(checkout, asked)).id,
            begun,
            refused,
        )

    @on(Button.Pressed, "#close")
    def _close(self) -> None:
        self.dismiss()
