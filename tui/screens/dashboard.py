"""The main screen's keys: which view or action each one goes to."""

import inspect
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from textual import on

from reviewtui.core.errors import Refused, UserError
from reviewtui.tui import copying, filters, keys
from reviewtui.tui.context import Context
from reviewtui.tui.engine_client import EngineClient, explain
from reviewtui.tui.screens.board import Board
from reviewtui.tui.widgets.bars import TABS, Pressed
from reviewtui.tui.widgets.list_detail import ListDetail
from reviewtui.tui.widgets.page import Page
from reviewtui.tui.widgets.prompt import Question

FAR = 10**9


class Dashboard(Board):
    BINDINGS = [*keys.bindings()]  # noqa: RUF012

    def __init__(self, client: EngineClient, context: Context) -> None:
        super().__init__(client, context)
        self._commands: dict[str, Callable[[], object]] = {
            **{view: partial(self.switch, view) for view in (*TABS, "reviews")},
            **{name: partial(self._step, by) for name, by in (("down", 1), ("up", -1))},
            **{name: partial(self._step, by) for name, by in (("last", FAR), ("first", -FAR))},
            "page_down": partial(self._turn, 1),
            "page_up": partial(self._turn, -1),
            "open": self._open,
            "back": self._back,
            "copy": self._copy,
            "import_pr": self.pull_request.bring_in,
        }

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        typing = self.prompt.question is not None
        return not (typing and action == "do") or parameters in (("open",), ("back",))

    @on(Pressed)
    async def _pressed(self, event: Pressed) -> None:
        await self.run_action(f"do('{event.command}')")

    async def action_do(self, command: str) -> None:
        self._last_key = time.monotonic()
        try:
            if inspect.isawaitable(result := self._route(command)):
                await result
        except (UserError, OSError) as error:
            self.notice.say(explain(error), "warn")
        self._show_bars()

    def _route(self, command: str) -> object:
        if self.prompt.question:
            return self.prompt.close(accept=command == "open")
        if command in self._commands:
            return self._commands[command]()
        listing = self._listing_commands()
        on_findings = {**self.triage.commands, **listing, "add": self.reading.add_at_finding}
        if command not in (*on_findings, *self.steering.commands, *self.reading.commands):
            return self.app.run_action(command)
        review = self.picture.review
        if review is None or self.view == "reviews":
            raise Refused(f"Open a review first, with {self.context.key('open')}.")
        if command in self.steering.commands:
            return self.steering.commands[command](review)
        if command in self.reading.commands:
            if self.view != "changes":
                self.switch("changes")
            return self.reading.commands[command]()
        anywhere = (*listing, "undo_last", "next_open")
        if self.view == "changes" and command in (own := self.reading.in_view()):
            return own[command]()
        if self.view == "changes" and command not in listing:
            if self.changes.finding:
                self.findings.reveal(self.changes.finding)
            elif command not in anywhere:
                raise Refused(
                    f"That key acts on a finding. {self.context.key('next_open')} goes to one."
                )
        elif self.view != "findings":
            self.switch("findings")
            if command not in anywhere:
                raise Refused("That key acts on a finding. Pick one here, then press it again.")
        return on_findings[command]()

    def _listing_commands(self) -> dict[str, Callable[[], object]]:
        now = self.findings.listing

        def change(**parts: str) -> None:
            self.findings.relist(self.findings.listing._replace(**parts))
            self._show_bars()

        def search(text: str) -> None:
            change(search=text.strip())

        asking = Question("Search:", now.search, search, search, lambda _: search(""))
        return {
            "search": lambda: self.prompt.ask(asking),
            "filter": lambda: change(filter=filters.after(now.filter, filters.FILTERS)),
            "sort": lambda: change(order=filters.after(now.order, filters.ORDERS)),
        }

    @property
    def split(self) -> ListDetail[Any] | None:
        if self.view == "findings":
            return self.findings
        return self.thread if self.view == "thread" else None

    @property
    def page(self) -> Page:
        return (
            self.split.page
            if self.split
            else self.summary
            if self.picture.reviews
            else self.welcome
        )

    def _step(self, by: int) -> None:
        if self.split:
            self.split.step(by)
        elif self.view == "changes":
            self.changes.go_to(self.changes.index + by)
        elif self.view == "reviews" and self.reviews.items:
            self.reviews.go_to(self.reviews.index + by)
            if self.reviews.index == len(self.reviews.items) - 1:
                self.client.list_more()
        else:
            self.page.scroll_by(by)

    def _turn(self, direction: int) -> None:
        if self.view == "reviews" and self.reviews.items:
            self._step(direction * (self.reviews.size.height // 2))
        else:
            (self.changes if self.view == "changes" else self.page).turn(direction)

    async def _open(self) -> None:
        if self.split:
            self.split.zoom(not self.split.zoomed)
        elif self.view == "changes" and not self.changes.finding:
            self.reading.open()
        elif self.view in ("summary", "changes"):
            self.switch("findings")
        elif chosen := self.reviews.current:
            self.open_review(chosen["id"])
        else:
            await self.app.run_action("start")

    def _copy(self) -> None:
        review = self.picture.review
        if review is None or self.view == "reviews":
            raise Refused("Open a review to copy from it.")
        numbers = self.findings.chosen() if self.view == "findings" else []
        message = self.thread.rows.current if self.view == "thread" else None
        copying.copy(self.client, self.notice, review, numbers, message)

    def _back(self) -> None:
        findings = self.findings
        self.notice.clear()
        if self.split and self.split.zoomed:
            self.split.zoom(False)
        elif self.view == "findings" and findings.marked:
            findings.clear_marks()
        elif self.view == "findings" and findings.listing.describe():
            findings.relist(filters.Listing())
        elif self.view == "reviews" and self.picture.review:
            self.switch(self._last_tab)
        else:
            self.switch("findings" if self.view in TABS[1:] else "reviews")
