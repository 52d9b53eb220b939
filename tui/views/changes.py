"""The Changes view: the change itself, with each finding at its line."""

from functools import partial
from typing import ClassVar

from reviewtui.core.errors import Refused
from reviewtui.core.text.safe import folded
from reviewtui.tui import copying, editing
from reviewtui.tui.actions import Action, Table
from reviewtui.tui.keys import Handlers
from reviewtui.tui.views.base import View
from reviewtui.tui.views.findings.actions import ON_FINDINGS
from reviewtui.tui.views.findings.view import FindingsView
from reviewtui.tui.widgets.bars import Hint
from reviewtui.tui.widgets.changes import CONTEXTS, Changes
from reviewtui.tui.widgets.prompt import Question


class ChangesView(View):
    opener = Action("changes", "4", "changes", "Show the change itself")
    keys: ClassVar[Table] = {
        "Changes": (
            Action("scope", "h", "scope", "Show all, this round, or one fix"),
            Action("next_hunk", "right_square_bracket", "hunk", "To the next hunk"),
            Action("last_hunk", "left_square_bracket", "hunk", "To the hunk before"),
            Action("next_file", "right_curly_bracket", "file", "To the next file"),
            Action("last_file", "left_curly_bracket", "file", "To the file before"),
            Action("next_match", "asterisk", "match", "To the next match"),
            Action("more_context", "z", "context", "Show more lines around"),
            Action("less_context", "Z", "less", "Show fewer lines around"),
        ),
    }
    widget: Changes

    def build(self) -> None:
        findings = self.board.views["findings"]
        assert isinstance(findings, FindingsView)
        self._findings, self.widget = findings, Changes(findings)

    def show(self) -> None:
        self._findings.show()  # the keys act on its current finding
        self.widget.show(self.review)

    def actions(self) -> Handlers:
        seek = self.widget.seek
        own: Handlers = {
            "open": self._open,
            "scope": self._next_scope,
            "next_hunk": partial(seek, lambda row: row.begins),
            "last_hunk": partial(seek, lambda row: row.begins, -1),
            "next_file": partial(seek, lambda row: row.kind == "file"),
            "last_file": partial(seek, lambda row: row.kind == "file", -1),
            "next_match": self._next_match,
            "more_context": partial(self._context, 1),
            "less_context": partial(self._context, -1),
            "search": self._search,
            "next_open": self._next_finding,
            "add": lambda: self._findings.deciding.add_at(*self._place()),
        }
        if self.widget.scope and (n := self.widget.scope.fix):
            own["copy_message"] = partial(copying.commit_message, self.board, self.review, n)
        if not self.widget.finding:
            own["edit"] = self._edit
        for name in self._findings.deciding.commands:
            own.setdefault(name, partial(self._on_finding, name))
        return super().actions() | own

    def hints(self) -> list[Hint]:
        here: list[Hint] = ["add", ("edit", "editor")]
        if self.widget.finding:
            here = [*self._findings.decisions("first"), ("open", "read")]
        moves: list[Hint] = [("next_open", "finding"), "next_hunk", "next_file"]
        return [*here, "scope", *moves, "more_context", "search", "back"]

    def set_visible(self, visible: bool) -> None:
        super().set_visible(visible)
        self.widget.forget()

    def step(self, by: int) -> None:
        self.widget.go_to(self.widget.index + by)

    def turn(self, direction: int) -> None:
        self.widget.turn(direction)

    def _on_finding(self, command: str) -> object:
        if self.widget.finding:
            self._findings.reveal(self.widget.finding)
        elif not ON_FINDINGS[command].anywhere:
            key = self.board.key("next_open")
            raise Refused(f"That key acts on a finding. {key} goes to one.")
        return self._findings.deciding.commands[command]()

    def _next_scope(self) -> None:
        from reviewtui.core.engine.api.changes import Scope, scopes

        current, now = self._findings.rows.current, self.widget.scope or Scope()
        found = scopes(self.review, current.n if current else None)
        self.widget.rescope(found[(found.index(now) + 1) % len(found) if now in found else 0])

    def _context(self, by: int) -> None:
        changes = self.widget
        changes.context_step = max(min(changes.context_step + by, len(CONTEXTS) - 1), 0)
        changes.show(self.review)

    def _open(self) -> None:
        """A file in the list leads to its lines, and a gap opens up."""
        here = self.widget.current
        if self.widget.finding:
            self.board.switch("findings")
        elif here and here.kind == "index":
            self.widget.seek(lambda row: row.kind == "file" and row.file is here.file)
        elif here and here.kind == "gap":
            self._context(1)

    def _next_finding(self) -> None:
        if not self.widget.seek(lambda row: row.kind == "finding"):
            self.board.notice.say("No finding is in this part of the change.")

    def _search(self) -> None:
        def mark(text: str) -> None:
            self.widget.search = folded(text)
            self.widget.show(self.review)

        def go(text: str) -> None:
            mark(text)
            if text:
                self._next_match()

        question = Question("Search the change:", "", mark, go, lambda _: mark(""), one_line=True)
        self.board.prompt.ask(question)

    def _next_match(self) -> None:
        if not (search := self.widget.search):
            self._search()
        elif not self.widget.seek(lambda row: row.matches(search)):
            self.board.notice.say(f"No line that is shown has `{search}`.", "warn")

    def _place(self) -> tuple[str, int | None, bytes | None]:
        """The file and line under the cursor, and the version that the line is counted in."""
        row = self.widget.current
        if row is None or row.file is None:
            raise Refused("Move the cursor to a file or a line first.")
        on_line = (row.line or row.before) and row.file.new
        new = row.file.change.new
        return row.path, max(row.number, 1) if on_line else None, new.data if new else None

    def _edit(self) -> None:
        path, line, _ = self._place()
        root = self.checkout.of(self.review).root
        if problem := editing.open_at(self.board.app, root, path, line):
            self.board.notice.say(problem, "warn")
        self.widget.forget()
        self.widget.show(self.review)
