"""The main screen: it lays the views out, shows them the state, and hands them their keys."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Iterable
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget

from reviewtui.core.engine.api import dashboard, lookout
from reviewtui.core.errors import Refused, UserError
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.status import WORKING
from reviewtui.tui import editing, typesetting
from reviewtui.tui.actions import OWN, by_name
from reviewtui.tui.context import Context
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.keys import Handlers
from reviewtui.tui.messages import Changed, Opened, Said, explain
from reviewtui.tui.pull_request import PullRequestActions
from reviewtui.tui.render import header
from reviewtui.tui.review_actions import ReviewActions
from reviewtui.tui.screens.dialogs import Choice, Help, Options
from reviewtui.tui.views.base import View
from reviewtui.tui.views.findings.deciding import news
from reviewtui.tui.views.findings.view import FindingsView
from reviewtui.tui.views.registry import VIEWS
from reviewtui.tui.widgets.bars import Hint, KeyBar, Tabs
from reviewtui.tui.widgets.notice import Notice
from reviewtui.tui.widgets.panel import Draw, Panel
from reviewtui.tui.widgets.prompt import Prompt

IDLE_SECONDS = 10  # after this, a finished review gives way to one that starts
SHORT = 20


class Landed(Message):
    """The review that was being opened is on the screen."""


def _first_view(opened: Opened) -> str:
    state = opened.state
    if (review := state.review) is None:
        return "reviews"
    ended = review.outcome and not any(each.remains for each in review.shown_findings)
    stopped = state.status == "held" or state.checkout_gone
    return "summary" if (stopped or ended) and not opened.draft else "findings"


def _widgets(views: Iterable[View]) -> list[Widget]:
    """Those that are not mounted yet."""
    return [widget for view in views for widget in view.widgets() if not widget.is_mounted]


class Dashboard(Screen[None]):
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (80, "-medium"), (100, "-wide"), (180, "-widest")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (SHORT, "-tall")]  # noqa: RUF012

    def __init__(self, client: EngineClient, context: Context, rings: bool) -> None:
        super().__init__()
        self.client, self.context, self.state = client, context, dashboard.DashboardState()
        self.key, self._last_key, self._rings = context.keymap.key, 0.0, rings
        self.opening = 1  # how many reviews are being read; keys wait, to act on the right one
        self._drawn_for: object = None  # the room that there was
        self.masthead, self.waiting = Panel(context, "masthead"), Panel(context, "waiting")
        self.tabs, self.key_bar = Tabs(context), KeyBar(context)
        self.prompt, self.notice = Prompt(context), Notice(context)
        self._mounting: Awaitable[object] | None = None  # a dialog that must be up for the next key
        self.views: dict[str, View] = {}
        for kind in VIEWS:
            self.views[kind.opener.id] = kind(self)
        self._tabs = [view for view in self.views.values() if view.is_tab]
        self._others = [view for view in self.views.values() if not view.is_tab]
        self.view = self.tab = self._tabs[0]  # the view in front, and the tab that last was
        self.pull_request = PullRequestActions(self)
        self._review_actions = ReviewActions(self)
        self._on_review = self._review_actions.commands
        self._on_review["publish"] = self.pull_request.publish
        self._own: Handlers = {name: partial(self.switch, name) for name in self.views}
        self._own |= {"import_pr": self.pull_request.bring_in, "start": self.start}
        self._own["help"] = self._help
        self._owners = {name: view for view in self.views.values() for name in by_name(view.keys)}

    def compose(self) -> ComposeResult:
        # Textual would set these after the first layout, and then style everything again.
        points = (self.HORIZONTAL_BREAKPOINTS, self.VERTICAL_BREAKPOINTS)
        for length, classes in zip(self.app.size, points, strict=True):
            self.add_class(max(each for each in classes if each[0] <= length)[1])
        first = {_first_view(self.client.first), "reviews" if self.has_class("-widest") else ""}
        with Horizontal(id="body"):
            yield from _widgets(view for view in self._others if view.name in first)
            with Vertical(id="review"):
                yield from (self.masthead, self.tabs)
                yield from _widgets(view for view in self._tabs if view.name in first)
                yield self.waiting
        yield from (self.notice, self.key_bar)

    def on_mount(self) -> None:
        self._ticker = self.set_interval(1, self._show_waiting, pause=True)
        self.client.ui.listener = self
        self._land(self.client.first)
        self.set_interval(30, partial(self.redraw, content=False))  # rows give ages
        self.call_after_refresh(self._mount_the_rest)

    async def _mount_the_rest(self) -> None:
        """All that the first frame does not show."""
        review = self.query_one("#review")
        await asyncio.gather(
            self.query_one("#body").mount(*_widgets(self._others), before=review),
            review.mount(*_widgets(self._tabs), before=self.waiting),
            self.mount(self.prompt, before=self.key_bar),
        )
        self._take_up(self.client.first)
        typesetting.first_frame.set()
        self.client.start_watching()

    def on_resize(self) -> None:
        if self._room() != self._drawn_for:
            self.redraw()

    def _room(self) -> object:
        return self.app.size, self.has_class("-widest")

    def open_review(self, review_id: str, home: str) -> None:
        if self.prompt.question:
            self.notice.say("Finish or cancel what you are typing first.", "warn")
        elif self.state.is_open({"id": review_id, "home": home}) and not self.opening:
            self.switch(self.tab.name)
        else:
            self.opening += 1
            self.client.open(review_id, home)

    def open_next(self) -> bool:
        """Go to the next review that needs the person, if there may be one."""
        if not self.state.some_unread:
            return self._open_next_listed()

        def listed() -> None:
            self._open_next_listed()
            self._let_keys_through()

        self.opening += 1
        self.client.read_the_rest(listed)
        return True

    def _open_next_listed(self) -> bool:
        if row := dashboard.next_to_need_user(self.state):
            self.open_review(*dashboard.key_of(row))
        return bool(row)

    def rescope(self) -> None:
        self.opening += 1
        self.client.rescope(self._let_keys_through)

    @on(Opened)
    def _opened(self, event: Opened) -> None:
        self._land(event)
        self._take_up(event)

    def _let_keys_through(self) -> None:
        self.opening -= 1
        self.post_message(Landed())

    def _land(self, opened: Opened) -> None:
        self.state = state = opened.state
        self.client.shows(state)
        if state.problems:
            self.notice.say("\n".join(state.problems), "bad")
        self.switch(_first_view(opened))

    def _take_up(self, opened: Opened) -> None:
        """Go on where the person left this review."""
        for view in self.views.values():
            view.opened(opened)
        if (review := opened.state.review) and opened.draft and not opened.draft.findings:
            self._review_actions.resume_note(review, opened.draft.text)
        self.show_bars()
        self._let_keys_through()

    @on(Changed)
    def _changed(self, event: Changed) -> None:
        before, after = self.state, event.state
        self.state = after
        self.client.shows(after)
        if fresh := [each for each in after.problems if each not in before.problems]:
            self.notice.say("\n".join(fresh), "bad")
        if before.review and after.review and (said := news(before.review, after.review)):
            self.notice.say(*said)
        if not self._can_show(self.view):
            self.switch("reviews")
        self.view.changed(before)
        edited = after.changed_since_approval != before.changed_since_approval
        edited = edited or after.code_changed != before.code_changed
        self.redraw(content=after.review is not before.review or edited)
        if self._rings and dashboard.came_to_need_user(before, after):
            self.app.bell()
        finished = before.review and before.review.outcome and before.status not in WORKING
        free = (finished and self.view.is_tab) or (after.everywhere and before.review is None)
        idle = time.monotonic() - self._last_key > IDLE_SECONDS and not self.prompt.question
        follows = dashboard.awaits_its_first(before) or (free and idle and self.is_active)
        if follows and not self.opening and (row := dashboard.to_follow(before, after)):
            self.open_review(*dashboard.key_of(row))

    @on(Said)
    def _said(self, event: Said) -> None:
        self.notice.say(event.text, event.role)

    def require_review(self) -> Review:
        """The review that the keys act on. There is none while its tabs are not in front."""
        if self.state.review is None or not self.view.is_tab:
            raise Refused(f"Open a review first, with {self.key('open')}.")
        return self.state.review

    def foreseen(self) -> Review:
        """The open review, with the decisions that the ledger may not hold yet."""
        findings = self.views["findings"]
        assert isinstance(findings, FindingsView)
        return findings.deciding.on_top_of(self.require_review())

    def _can_show(self, view: View) -> bool:
        if view.is_tab:
            return self.state.review is not None
        return self.state.line is not None or not view.needs_repository

    def switch(self, name: str) -> None:
        front = self.views[name]
        if not self._can_show(front):
            raise Refused("No review is open.")
        self.view, self.tab = front, front if front.is_tab else self.tab
        for view in self.views.values():
            view.set_visible(view in (self.view, self.tab))
        self.set_class(not front.is_tab, "-apart")
        self.redraw()

    def redraw(self, content: bool = True) -> None:
        state, self._drawn_for = self.state, self._room()
        self.set_class(not (state.reviews or state.troubles), "-empty")
        self.set_class(state.review is None, "-closed")
        for view in self._others:
            view.show()
        if state.review:
            short, others = self.app.size.height < SHORT, not self.has_class("-widest")
            self.masthead.show(lambda writer: header.top(writer, state, short, others))
            if content:
                self.tab.show()
        self._show_waiting()
        self.show_bars()

    def _show_waiting(self) -> None:
        work, review = self.state.work, self.state.review
        room = max(self.app.size.height // (4 if review and review.findings else 2), 2)
        if review:
            now, settings = self.context.clock(), review.settings
            self.waiting.show(lambda writer: header.waiting(writer, work, settings, now, room))
        (self._ticker.resume if work else self._ticker.pause)()

    def show_bars(self) -> None:
        typing = self.prompt.question
        hints: list[Hint] = [("open", "done"), ("back", "cancel")] if typing else self.view.hints()
        if typing and not typing.one_line:
            hints.append("edit_note")
        if not typing and self.view.name in ("findings", "summary") and self._is_through():
            hints.insert(1, ("next_open", "next review"))
        self.key_bar.offer(hints, self.app.size.height < SHORT, with_help=not typing)
        self.tabs.select([view.name for view in self._tabs], self.tab.name, self.tab.note())

    def _is_through(self) -> bool:
        """Whether no finding here is undecided, while another review needs the person."""
        review = self.state.review
        if not (review and dashboard.next_to_need_user(self.state)):
            return False
        return not any(each.undecided for each in review.shown_findings)

    def commands(self) -> Iterable[str]:
        """What a key can mean now: first the view's, then our own, then the other views'."""
        if self.prompt.question:
            return ("open", "back", "edit_note")
        return (*by_name(self.view.keys), *self.view.actions(), *self.views, *OWN, *self._owners)

    async def do(self, command: str) -> None:
        if command not in self.commands():  # a click or the palette, while a prompt is open
            return
        self._last_key = time.monotonic()
        try:
            if inspect.isawaitable(result := self._run(command)):
                await result
        except (UserError, OSError) as error:
            self.notice.say(explain(error), "warn")
        if mounting := self._mounting:
            self._mounting = None
            await mounting
        self.show_bars()

    def _run(self, command: str) -> object:
        if command == "edit_note":
            if not self.prompt.question:
                raise Refused(f"Begin a note first, such as with {self.key('fix_note')}.")
            return self.prompt.rewrite(partial(editing.edited_note, self.app))
        if self.prompt.question:
            return self.prompt.close(accept=command == "open")
        if command == "back":
            self.notice.clear()
        if handler := self.view.actions().get(command) or self._own.get(command):
            return handler()
        if command in self._on_review:
            return self._on_review[command](self.require_review())
        if owner := self._owners.get(command):
            if owner.is_tab:
                self.require_review()
            return owner.take_over(command)
        return self.app.run_action(command)

    def choose(self, question: Draw, options: Options, again: str = "open") -> None:
        choice = Choice(self.context, question, options, again, self.show_bars)
        self._mounting = self.app.push_screen(choice)

    def _help(self) -> None:
        self._mounting = self.app.push_screen(Help(self.context, self.view.hints(), self.do))

    def start(self) -> None:
        from reviewtui.tui.screens.start import PULL_REQUEST, Start

        def started(review_id: str | None) -> None:
            if review_id == PULL_REQUEST:
                self.pull_request.bring_in(form.checkout)
            elif review_id:
                self.open_review(review_id, form.checkout.home)

        form = Start(self.client, self.context, lookout.worktrees(self.client.here, self.state))
        self._mounting = self.app.push_screen(form, started)
