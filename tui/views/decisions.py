"""The Decisions view: what is remembered or put off, and the rules that `learn` proposes."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.strip import Strip

from reviewtui.core.engine.api.dashboard import DashboardState
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import Refused
from reviewtui.core.review.model.lessons import RULES_FILE, Lessons, Rule
from reviewtui.core.review.model.memory import Entry
from reviewtui.core.store import lessons, memories
from reviewtui.core.text.safe import flowed, one_line, plural
from reviewtui.core.views import decisions
from reviewtui.tui.actions import Action, Table
from reviewtui.tui.keys import Handlers
from reviewtui.tui.layout import LineWriter
from reviewtui.tui.render import decisions as render
from reviewtui.tui.views.base import ListView
from reviewtui.tui.widgets.bars import Hint
from reviewtui.tui.widgets.prompt import Question

Item = Rule | Entry


def _key(item: Item) -> Hashable:
    return item.id if isinstance(item, Rule) else item.key


class DecisionsView(ListView[Item]):
    opener = Action("decisions", "D", "decisions", "Show what is remembered or put off")
    keys: ClassVar[Table] = {
        "Decisions": (
            Action("learn", "ctrl+l", "learn", "Have rules proposed from your reasons"),
            Action("accept_rule", "y", "accept", f"Add the rule to {RULES_FILE}"),
            Action("edit_rule", "e", "edit", "Reword the rule, then add it"),
            Action("forget", "d", "forget", "Reject the rule, or forget the decision"),
            Action("undo_rules", "u", "undo", "Take the last rules out again"),
        ),
    }
    is_tab = False
    needs_repository = True
    key_of = staticmethod(_key)

    def build(self) -> None:
        super().build()
        self.widget.id, self.widget.border_title = "decisions", "Decisions"
        self._entries: list[Entry] | None = None  # until they have been read
        self._lessons = Lessons()
        self._leaving: set[Hashable] = set()  # decided, so that a second key goes to the next item
        self._reading = self._outdated = False
        self._root = ""  # of the checkout that is listed

    @property
    def checkout(self) -> Checkout:
        return self.board.client.place or super().checkout

    @property
    def _writer(self) -> Checkout:
        return Checkout(self.checkout.root, self.checkout.home, self.board.client.writer.ledger)

    def set_visible(self, visible: bool) -> None:
        super().set_visible(visible)
        # The widest pane keeps the review beside other views. A class would restyle all of it.
        self.board.query_one("#review").styles.display = "none" if visible else None
        if visible and self.checkout.root != self._root:  # no key may act on another's rows
            self._root, self._entries, self._lessons = self.checkout.root, None, Lessons()
            self._leaving = set()
            self.list_items(())
        if visible:
            self._read()

    def changed(self, before: DashboardState) -> None:
        self._read()

    def _read(self) -> None:
        """One reading at a time, however often the ledger changes meanwhile."""
        self._outdated = self._reading
        if self._reading:
            return
        self._reading, checkout = True, self.checkout

        def read() -> tuple[list[Entry], Lessons]:
            try:
                return memories.entries(checkout.ledger), lessons.load(checkout.ledger, checkout.id)
            finally:
                self._reading = False

        def done(result: tuple[list[Entry], Lessons]) -> None:
            if checkout.root != self._root:
                self._read()
                return
            self._entries, self._lessons = result
            if self._leaving:
                self._leaving &= {*map(_key, self._entries), *map(_key, self._lessons.proposed)}
            self._list()
            if self._outdated:
                self._read()

        self.board.client.read(read, done)

    def show(self) -> None:
        """It lists what it has read itself, and nothing of the dashboard's state."""

    def _list(self) -> None:
        was, index = self.rows.current, self.rows.index
        items: list[Item] = [*self._lessons.proposed, *(self._entries or ())]
        if self._leaving:
            items = [each for each in items if _key(each) not in self._leaving]
        self.list_items(items)
        if was and (now := self.rows.current) and _key(now) != _key(was):
            self.rows.go_to(index)
        state, title = self.board.state, render.title(self._entries or [], self._lessons)
        where = f"{one_line(state.repository)} · " if state.everywhere else ""
        self.widget.border_title = Text(where + title)
        self.show_page()
        self.board.show_bars()

    def draw_row(self, writer: LineWriter, item: Item, cursor: bool) -> list[Strip]:
        return [render.row(writer, item, cursor)]

    def show_page(self) -> None:
        item, learnt = self.rows.current, self._lessons
        if isinstance(item, Rule):
            self.page.show(item.id, lambda writer: render.rule_page(writer, learnt, item))
        elif item:
            self.page.show(item.key, lambda writer: render.entry_page(writer, item))
        elif self._entries is not None:
            self.page.show(None, lambda writer: writer.prose(decisions.NOTHING, "faint"))

    def actions(self) -> Handlers:
        home = self.board.tab.name if self.board.state.review else "reviews"
        own: Handlers = {
            "learn": self._offer_learning,
            "accept_rule": lambda: self._accept(self._rule(), self._rule().text),
            "edit_rule": self._edit,
            "forget": self._drop,
            "undo_rules": self._undo,
        }
        if not self.zoomed:
            own["back"] = partial(self.board.switch, home)
        return super().actions() | own

    def hints(self) -> list[Hint]:
        undo: list[Hint] = ["undo_rules"] if self._lessons.writes else []
        if isinstance(self.rows.current, Rule):
            return ["accept_rule", "edit_rule", ("forget", "reject"), *undo, "back", "quit"]
        return [*(["forget"] if self.rows.items else []), "learn", *undo, "back", "quit"]

    def take_over(self, command: str) -> object:
        if command == "learn":
            return super().take_over(command)
        self.board.switch(self.name)
        raise Refused("That key acts in this view. Pick a row, then press it again.")

    def _rule(self) -> Rule:
        if not isinstance(rule := self.rows.current, Rule):
            raise Refused(f"That key acts on a rule. {self.board.key('learn')} has some proposed.")
        return rule

    def _offer_learning(self) -> None:
        text = (
            "An agent reads your reasons for dismissing findings, and proposes a few rules. "
            f"Only those that you accept go into {RULES_FILE}."
        )
        self.board.choose(lambda pen: pen.prose(text), {"Propose rules": self._learn}, "learn")

    def _learn(self) -> None:
        client, notice = self.board.client, self.board.notice

        def work(checkout: Checkout, gone: threading.Event) -> Lessons:
            from reviewtui.core.engine.api import learn  # slow to import

            client.actions.drain(checkout.home)  # the decisions just made count too
            return learn.wait(checkout, learn.ask(checkout), gone.is_set)

        def done(learnt: Lessons) -> None:
            # The cursor stays where it is, or a key on its way could accept an unread rule.
            if count := len(learnt.proposed):
                where = f"at the top of Decisions ({self.board.key('decisions')})"
                notice.say(f"{plural(count, 'rule')} proposed, {where}.")
            else:
                notice.say(decisions.why_no_rules(learnt), "warn")

        client.apart(self.checkout, work, done)

    def _act(self, item: Item, what: str, work: Callable[[], object], said: str) -> None:
        def failed(why: str) -> None:
            self._leaving.discard(_key(item))
            self.board.notice.say(why, "warn")
            self._read()

        self._leaving.add(_key(item))
        self._list()
        self.board.client.act(what, work, lambda _: self.board.notice.say(said), failed)

    def _accept(self, rule: Rule, text: str) -> None:
        writer = self._writer

        def work() -> None:
            from reviewtui.core.engine.api import learn

            learn.accept(writer, {rule.id: text})

        said = f"Added to {RULES_FILE}. {self.board.key('undo_rules')} takes it out again."
        self._act(rule, "a rule", work, said)

    def _edit(self) -> None:
        def objection(text: str) -> str | None:
            return None if text.strip() else "A rule cannot be empty."

        rule, title = self._rule(), f"Add this rule to {RULES_FILE}:"
        accept = partial(self._accept, rule)
        self.board.prompt.ask(Question(title, rule.text, str, accept, str, objection, True))

    def _drop(self) -> None:
        item, writer = self.rows.current, self._writer
        if isinstance(item, Rule):

            def reject() -> None:
                from reviewtui.core.engine.api import learn

                learn.reject(writer, [item.id])

            self._act(item, "a rejection", reject, "Rejected. It is not proposed again.")
        elif item:
            forget = partial(memories.forget, writer.ledger, [item.key])
            effect = "It will not come back." if item.deferred else "A review can raise it again."
            text = f"Forget “{flowed(item.title[:400])}”? {effect}"
            yes = partial(self._act, item, "forgetting a decision", forget, "Forgotten.")
            self.board.choose(lambda pen: pen.prose(text), {"Forget it": yes})

    def _undo(self) -> None:
        writer = self._writer

        def work() -> list[Rule]:
            from reviewtui.core.engine.api import learn

            return learn.undo(writer)

        def done(rules: list[Rule]) -> None:
            self._leaving -= {each.id for each in rules}
            self.board.notice.say(f"Took {plural(len(rules), 'rule')} out of {RULES_FILE}.")
            self._read()

        self.board.client.act("an undo", work, done)
