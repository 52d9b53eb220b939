"""The findings: their table, and the page of the one under the cursor."""

from collections.abc import Collection

from textual.strip import Strip

from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review
from reviewtui.tui.context import Context
from reviewtui.tui.filters import Listing, Members, on_rows
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.render import finding as finding_page
from reviewtui.tui.render import summary
from reviewtui.tui.widgets.list_detail import ListDetail

UNDECIDED = ("open", "flagged")


class Findings(ListDetail[Finding]):
    def __init__(self, context: Context, checkout: Checkout) -> None:
        super().__init__(context, checkout, lambda each: each.n, "findings")
        self.listing = Listing()
        self.marked: set[int] = set()
        self.members: Members = {}

    def show(self, review: Review) -> None:
        if self.review is None or self.review.id != review.id:
            self.listing, self.marked = Listing(), set()
            self.rows.show(())
            self.remove_class("-zoomed")
        self.review, self.members = review, on_rows(review.shown_findings)
        was = self.rows.current
        listed = (each.n for each in self.rows.items)
        self.list_items(self.listing.arrange(self.members, listed))
        if was and was.n in self.members:  # its row may have joined another
            self.rows.index = self.rows.find(self.members[was.n][0].n) or 0
        self.show_page()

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
        return next(
            (i for i in around if items[i].state in UNDECIDED and items[i].n not in but), None
        )

    def reveal(self, n: int) -> None:
        n = self.members[n][0].n if n in self.members else n
        if self.rows.find(n) is None:
            self.relist(Listing(self.listing.order))
        self.go_to(self.rows.find(n))

    def draw_row(self, pen: LineWriter, item: Finding, cursor: bool) -> list[Strip]:
        assert self.review is not None
        members, marked = self.members[item.n], item.n in self.marked
        return [finding_page.row(pen, self.review, members, cursor, marked)]

    def show_page(self) -> None:
        review, current, checkout = self.review, self.rows.current, self.checkout
        if review is None:
            return
        if current:
            members = self.members[current.n]
            self.page.show(
                (review.id, current.n),
                lambda pen: finding_page.page(pen, checkout, review, members),
            )
        elif review.shown_findings:
            self.page.show(None, lambda pen: pen.offer("back", "Nothing matches. Show all."))
        else:
            self.page.show(review.id, lambda pen: summary.page(pen, checkout, review))
