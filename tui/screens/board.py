"""The main screen: it lays the widgets out, and shows them the state."""

import time
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen

from reviewtui.core.engine.api import dashboard
from reviewtui.core.errors import Refused
from reviewtui.core.review.rules.status import WORKING
from reviewtui.tui import finding_actions, key_hints
from reviewtui.tui.change_actions import ChangeActions
from reviewtui.tui.context import Context
from reviewtui.tui.engine_client import Changed, EngineClient, Opened, Said
from reviewtui.tui.pull_request import PullRequestActions, offer
from reviewtui.tui.render import code, header, help, summary
from reviewtui.tui.review_actions import ReviewActions
from reviewtui.tui.widgets.bars import TABS, KeyBar, Offer, Tabs
from reviewtui.tui.widgets.changes import Changes
from reviewtui.tui.widgets.findings import Findings
from reviewtui.tui.widgets.list_detail import ListDetail
from reviewtui.tui.widgets.notice import Notice
from reviewtui.tui.widgets.page import Page
from reviewtui.tui.widgets.panel import Panel
from reviewtui.tui.widgets.prompt import Prompt
from reviewtui.tui.widgets.reviews import Reviews
from reviewtui.tui.widgets.thread import Thread

if TYPE_CHECKING:
    from reviewtui.core.pulls.pull_request import Heading

IDLE_SECONDS = 10  # after this, a finished review gives way to one that starts
SHORT = 20


class NeedsUser(Message):
    pass


class Landed(Message):
    """The review that was being opened is on the screen."""


class Board(Screen[None]):
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (80, "-medium"), (100, "-wide"), (180, "-widest")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (SHORT, "-tall")]  # noqa: RUF012

    def __init__(self, client: EngineClient, context: Context) -> None:
        super().__init__()
        self.client, self.context, self.picture = client, context, dashboard.DashboardState()
        self.view, self._last_tab, self._last_key = "reviews", "findings", 0.0
        self.opening = 0  # how many reviews are being read; keys wait, to act on the right one
        self.reviews = Reviews(context, self.open_review)
        self.findings, self.thread = (
            Findings(context, client.reader),
            Thread(context, client.reader),
        )
        self.summary, self.welcome = Page(context, "summary"), Page(context, "welcome")
        self.masthead, self.waiting = Panel(context, "masthead"), Panel(context, "waiting")
        self.tabs, self.key_bar = Tabs(context), KeyBar(context)
        self.prompt, self.notice = Prompt(context), Notice(context)
        self.triage = finding_actions.FindingActions(
            client, self.findings, self.prompt, self.notice, context
        )
        self.changes = Changes(context, self.findings)
        self.reading = ChangeActions(client, self.changes, self.findings, self.prompt, self.notice)
        self.pull_request = PullRequestActions(client, self.notice, context, self.open_review)
        self._pull = ""  # the branch's pull request, once it is known
        self.steering = ReviewActions(client, self.notice, context)
        self.steering.commands["publish"] = self.pull_request.publish

    def compose(self) -> ComposeResult:
        # Textual would set these after the first layout, and then style everything again.
        points = (self.HORIZONTAL_BREAKPOINTS, self.VERTICAL_BREAKPOINTS)
        for length, classes in zip(self.app.size, points, strict=True):
            self.add_class(max(each for each in classes if each[0] <= length)[1])
        with Horizontal(id="body"):
            yield self.reviews
            yield self.welcome
            with Vertical(id="review"):
                yield from (self.masthead, self.tabs, self.findings, self.summary, self.thread)
                yield from (self.changes, self.waiting)
        yield from (self.notice, self.prompt, self.key_bar)

    def on_mount(self) -> None:
        self._ticker = self.set_interval(1, self._show_waiting, pause=True)
        self.set_interval(30, self.reviews.refresh)
        self.client.listen(self)
        self._land(self.client.first)
        self.call_after_refresh(code.first_frame.set)
        self.call_after_refresh(self.client.start_watching)
        if not self.picture.reviews:
            self.call_after_refresh(self.client.apart, offer, self._offer_pull)

    def _offer_pull(self, found: "Heading | None") -> None:
        if found:
            self._pull = f"#{found.number}: {found.title}"
            self.redraw()

    def on_resize(self) -> None:
        self.redraw()

    def open_review(self, review_id: str) -> None:
        if self.prompt.question:
            self.notice.say("Finish or cancel what you are typing first.", "warn")
        elif self.picture.review and self.picture.review.id == review_id and not self.opening:
            self.switch(self._last_tab)
        else:
            self.opening += 1
            self.client.open(review_id)

    @on(Opened)
    def _opened(self, event: Opened) -> None:
        self._land(event)
        self.opening -= 1
        self.post_message(Landed())

    def _land(self, opened: Opened) -> None:
        picture, draft = opened.picture, opened.draft
        self.picture, review = picture, picture.review
        if picture.problems:
            self.notice.say("\n".join(picture.problems), "bad")
        if review is None:
            self.switch("reviews")
            return
        nothing_left = review.outcome and not any(each.remains for each in review.shown_findings)
        summarise = picture.status == "held" or nothing_left
        self.switch("summary" if summarise and not draft else "findings")
        self.reviews.go_to(self.reviews.find(review.id))
        if draft:
            self.triage.resume_note(draft)
            self._show_bars()

    @on(Changed)
    def _changed(self, event: Changed) -> None:
        before, after = self.picture, event.picture
        self.picture = after
        if fresh := [each for each in after.problems if each not in before.problems]:
            self.notice.say("\n".join(fresh), "bad")
        if (
            before.review
            and after.review
            and (news := finding_actions.news(before.review, after.review))
        ):
            self.notice.say(*news)
        if after.review is None and self.view != "reviews":
            self.switch("reviews")
        elif (
            self.view == "findings"
            and not self.prompt.question
            and dashboard.has_ended(before, after)
        ):
            self.switch("summary")
        edited = after.changed_since_approval != before.changed_since_approval
        self.redraw(content=after.review is not before.review or edited or not after.reviews)
        if dashboard.came_to_need_user(before, after):
            self.post_message(NeedsUser())
        started = dashboard.newly_started(self.client.reader, before, after)
        finished = before.review and before.review.outcome and before.status not in WORKING
        idle = time.monotonic() - self._last_key > IDLE_SECONDS and not self.prompt.question
        if started and (not before.reviews or (finished and idle and self.view != "reviews")):
            self.open_review(started)

    @on(Said)
    def _said(self, event: Said) -> None:
        self.notice.say(event.text, event.role)

    def switch(self, view: str) -> None:
        if view != "reviews" and self.picture.review is None:
            raise Refused("No review is open.")
        self.view, self.reviews.active = view, view == "reviews"
        self._last_tab = self._last_tab if view == "reviews" else view
        for tab in TABS:
            self.get_widget_by_id(tab).display = tab == self._last_tab
        self.set_class(view == "reviews", "-choosing")
        self.changes.forget()
        self.redraw()

    def redraw(self, content: bool = True) -> None:
        picture, review, checkout = self.picture, self.picture.review, self.client.reader
        self.set_class(not picture.reviews, "-empty")
        self.set_class(review is None, "-closed")
        self.reviews.list_reviews(picture.reviews, review.id if review else None)
        if not picture.reviews and content:
            self.welcome.show(None, lambda pen: help.welcome(pen, checkout, self._pull))
        if review:
            short, others = self.app.size.height < SHORT, not self.has_class("-widest")
            self.masthead.show(lambda pen: header.top(pen, picture, short, others))
        if review and content and self._last_tab == "summary":
            self.summary.show(review.id, lambda pen: summary.page(pen, checkout, review))
        elif review and content and self._last_tab == "changes":
            self.findings.show(review)  # the keys act on its current finding
            self.changes.show(review)
        elif review and content:
            (self.findings if self._last_tab == "findings" else self.thread).show(review)
        self._show_waiting()
        self._show_bars()

    def _show_waiting(self) -> None:
        work, review = self.picture.work, self.picture.review
        room = max(self.app.size.height // (4 if review and review.findings else 2), 2)
        clock = self.context.clock
        self.waiting.show(
            lambda pen: header.waiting(pen, work, review.settings, clock(), room) if review else ()
        )
        (self._ticker.resume if work else self._ticker.pause)()

    @on(ListDetail.Moved)
    def _show_bars(self) -> None:
        typing = self.prompt.question is not None
        self.key_bar.offer(self._offers(), self.app.size.height < SHORT, with_help=not typing)
        note = self.findings.listing.describe() if self._last_tab == "findings" else ""
        self.tabs.select(self._last_tab, note)

    def _offers(self) -> list[Offer]:
        if self.prompt.question:
            return [("open", "done"), ("back", "cancel")]
        if self.view == "findings":
            return key_hints.for_findings(self.picture, self.findings)
        if self.view == "changes":
            return key_hints.for_changes(self.picture, self.findings, bool(self.changes.finding))
        return key_hints.for_view(self.picture, self.view, self.thread.zoomed)
