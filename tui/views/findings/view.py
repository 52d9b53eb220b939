"""The Findings view: its list, and which keys it offers for the finding under the cursor."""

from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter

from textual.strip import Strip
from textual.widget import Widget

from reviewtui.core.engine.api import dashboard
from reviewtui.core.errors import Refused
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.rules import decisions
from reviewtui.core.review.rules.undoing import last_decided
from reviewtui.tui import copying
from reviewtui.tui.actions import Action
from reviewtui.tui.filters import FILTERS, ORDERS, Listing, Members, after, on_rows
from reviewtui.tui.keys import Handlers
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.messages import Opened
from reviewtui.tui.render import finding as finding_page
from reviewtui.tui.render import row, summary
from reviewtui.tui.views.base import ListView
from reviewtui.tui.views.findings.actions import KEYS, ON_FINDINGS
from reviewtui.tui.views.findings.deciding import UNDECIDED, FindingActions
from reviewtui.tui.widgets.bars import Hint
from reviewtui.tui.widgets.panel import Panel
from reviewtui.tui.widgets.prompt import Question


class FindingsView(ListView[Finding]):
    opener = Action("findings", "1", "findings", "Show the findings")
    keys = KEYS
    key_of = attrgetter("n")

    def build(self) -> None:
        super().build()
        self.listing, self.deciding = Listing(), FindingActions(self)
        self.marked: set[int] = set()
        self.members: Members = {}
        self.code_changed: frozenset[int] = frozenset()
        self._undoable = self._any_open = False  # kept, so that no key has to look at every row
        self._heights: dict[int, tuple[object, int]] = {}  # each with all that it depends on
        self._test_shown: tuple[str, int] | None = None
        self._verdict = Panel(self.context, "verdict")

    def widgets(self) -> Sequence[Widget]:
        return [self._verdict, self.widget]

    def set_visible(self, visible: bool) -> None:
        super().set_visible(visible)
        self._verdict.set_class(not visible, "-away")

    def actions(self) -> Handlers:
        now = self.listing
        own: Handlers = {
            "back": self._back,
            "copy": lambda: copying.copy(self.board, self.chosen()),
            "show_test": self._toggle_test,
            "search": self._search,
            "filter": lambda: self._relist(filter=after(now.filter, FILTERS)),
            "sort": lambda: self._relist(order=after(now.order, ORDERS)),
        }
        return super().actions() | self.deciding.commands | own

    def hints(self) -> list[Hint]:
        status, steps = self.board.state.status, self.next_steps()
        rest = ["reviews", "quit"]
        if self.zoomed or self.marked or self.note():
            rest.insert(0, "back")
        if (current := self.rows.current) is None:
            return [*steps, *rest]
        if count := len(self.marked):
            counted = [(name, f"{label} {count}") for name, label in self.decisions("first")]
            return [*counted, "group", *rest] if count > 1 else [*counted, *rest]
        first: list[Hint] = [*self.decisions("first")]
        if ("follow", "follow") in first:
            first = ["follow", *(each for each in first if each[0] != "follow"), "follow_all"]
        later = self.decisions("later")
        undo = ["undo_last"] if self._undoable else []
        if self.review.abandoned:
            return [*first, *undo, *steps, *later, *rest]
        submit = [("submit", "next")] if status in ("triage", "fixing") else []
        if current.state not in UNDECIDED and self._any_open:
            first.insert(0, "next_open")
        elif current.state not in (*UNDECIDED, "excluded") and submit:
            first, submit = ["submit", *first], []
        ordered = steps + first if status in ("held", "incomplete", "reviewing") else first + steps
        return [*ordered, *submit, *undo, *later, "changes", "mark", "search", *rest]

    def decisions(self, where: str) -> list[tuple[str, str]]:
        """The hints for this place in the bar whose rules accept one of the chosen findings."""
        hints, chosen = {}, self.chosen()
        for action in (each for each in ON_FINDINGS.values() if each.bar == where):
            accepted = (self.review.finding(n) for n in chosen if self._accepts(action, [n]))
            labels = (action.label_for(f) if action.label_for else action.label for f in accepted)
            if label := next(filter(None, labels), ""):
                hints[action.id] = label
        if urgent := self._urgent():
            others = (each for each in hints.items() if each[0] not in (urgent[0], "follow"))
            return [urgent, *others] if where == "first" else [*others]
        return list(hints.items())

    def _urgent(self) -> tuple[str, str] | None:
        """The key that the row's label calls for. It takes the place of the author's advice."""
        current = self.rows.current
        if current is None or self.marked or self.review.abandoned:
            return None
        if current.question:
            return ("fix_note", "answer")
        return ("done", "done") if current.n in self.code_changed else None

    def _accepts(self, action: Action, numbers: Iterable[int]) -> bool:
        if not action.rule:
            return not self.review.abandoned
        return any(
            not decisions.objection(self.review, action.rule, n, action.asks) for n in numbers
        )

    def note(self) -> str:
        return self.listing.describe()

    def opened(self, opened: Opened) -> None:
        if opened.draft and opened.draft.findings:
            self.deciding.resume_note(opened.draft)

    def changed(self, before: dashboard.DashboardState) -> None:
        if not self.board.prompt.question and dashboard.has_ended(before, self.board.state):
            self.board.switch("summary")

    def take_over(self, command: str) -> object:
        if ON_FINDINGS[command].anywhere:
            return super().take_over(command)
        self.board.switch(self.name)
        raise Refused("That key acts on a finding. Pick one here, then press it again.")

    def _back(self) -> None:
        if self.zoomed:
            self.zoom(False)
        elif self.marked:
            self.clear_marks()
        elif self.note():
            self.relist(Listing())
        else:
            self.board.switch("reviews")

    def _toggle_test(self) -> None:
        if not ((current := self.rows.current) and current.reproduction):
            raise Refused(
                f"This finding has no test. {self.context.keymap.key('verify')} asks for one."
            )
        subject = (self.review.id, current.n)
        self._test_shown = None if self._test_shown == subject else subject
        self.show_page()

    def _relist(self, **parts: str) -> None:
        self.relist(self.listing._replace(**parts))
        self.board.show_bars()

    def _search(self) -> None:
        def search(text: str) -> None:
            self._relist(search=text.strip())

        now = self.listing.search
        question = Question("Search:", now, search, search, lambda _: search(""), one_line=True)
        self.board.prompt.ask(question)

    def show(self) -> None:
        review = self.review
        if self.shown is None or self.shown.id != review.id:
            self.listing, self.marked = Listing(), set()
            self.rows.show(())
            self.widget.remove_class("-zoomed")
        self.shown, self.members = review, on_rows(review.shown_findings)
        self._undoable = self._accepts(ON_FINDINGS["undo_last"], last_decided(review))
        self.code_changed = self.board.state.code_changed
        told = review.shown_findings  # with none, the page is the whole summary
        self._verdict.show(lambda writer: summary.in_brief(writer, review) if told else ())
        was = self.rows.current
        listed = (each.n for each in self.rows.items)
        self.list_items(self.listing.arrange(self.members, listed))
        if was and was.n in self.members:  # its row may have joined another
            self.rows.index = self.rows.find(self.members[was.n][0].n) or 0
        self.show_page()

    def list_items(self, items: Sequence[Finding]) -> None:
        super().list_items(items)
        self._any_open = any(each.state in UNDECIDED for each in items)

    def relist(self, listing: Listing) -> None:
        """Only this changes the order of the rows, and only a person asks for it."""
        self.listing = listing
        self.list_items(listing.arrange(self.members))
        self.marked &= {each.n for each in self.rows.items}  # nothing unseen is decided
        self.show_page()

    def chosen(self, alone: bool = False) -> list[int]:
        """With `alone`, only the finding that each row shows."""
        current = self.rows.current
        rows = sorted(self.marked & self.members.keys()) or ([current.n] if current else [])
        return rows if alone else [*{each.n: 0 for n in rows for each in self.members[n]}]

    def toggle_mark(self) -> None:
        if current := self.rows.current:
            self.marked ^= {current.n}
            self.go_to(self.rows.index + 1)

    def clear_marks(self) -> None:
        self.marked = set()
        self.rows.refresh()

    def next_open(self, but: Collection[int] = ()) -> int | None:
        """The row of the next finding that needs a person, going round the end."""
        items, start = self.rows.items, self.rows.index + 1
        around = (index % len(items) for index in range(start, start + len(items)))
        now = self.deciding.foreseen.finding
        waiting = (i for i in around if now(items[i].n).state in UNDECIDED)
        return next((i for i in waiting if items[i].n not in but), None)

    def reveal(self, n: int) -> None:
        n = self.members[n][0].n if n in self.members else n
        if self.rows.find(n) is None:
            self.relist(Listing(self.listing.order))
        self.go_to(self.rows.find(n))

    def draw_row(self, writer: LineWriter, item: Finding, cursor: bool) -> list[Strip]:
        marked, pending = item.n in self.marked, self.deciding.is_pending(item.n)
        return row.lines(writer, self.row_of(item.n), cursor, marked, pending)

    def height_of(self, writer: LineWriter, item: Finding) -> int:
        """Each update and each letter of a search asks this of all rows. Few have changed."""
        this = self.row_of(item.n)
        review = this.review
        facts = (writer.width, len(review.findings), review.assigned, review.workflow, *this[1:])
        if (known := self._heights.get(item.n)) is None or known[0] != facts:
            known = self._heights[item.n] = (facts, row.height(writer, this))
        return known[1]

    def row_of(self, n: int) -> row.Row:
        assert self.shown is not None
        members = self.members[n]
        return row.Row(self.shown, members, members[0].n in self.code_changed)

    def show_page(self) -> None:
        review, current, checkout = self.shown, self.rows.current, self.checkout
        if review is None:
            return
        if current:
            members = self.members[current.n]
            subject = (review.id, current.n)
            with_test = self._test_shown == subject
            self.page.show(
                subject, lambda w: finding_page.page(w, checkout, review, members, with_test)
            )
        elif review.shown_findings:
            self.page.show(None, lambda writer: writer.offer("back", "Nothing matches. Show all."))
        else:
            self.page.show(review.id, lambda writer: summary.page(writer, checkout, review))
