"""The keys of the Changes view, and adding a finding of one's own."""

from collections.abc import Callable
from functools import partial

from reviewtui.core.errors import Refused
from reviewtui.core.review.model.claim import SEVERITIES, Claim
from reviewtui.core.review.model.review import Review
from reviewtui.core.text.safe import place
from reviewtui.tui import editing
from reviewtui.tui.engine_client import EngineClient
from reviewtui.tui.widgets.changes import CONTEXTS, Changes
from reviewtui.tui.widgets.findings import Findings
from reviewtui.tui.widgets.notice import Notice
from reviewtui.tui.widgets.prompt import Prompt, Question


class ChangeActions:
    def __init__(
        self,
        client: EngineClient,
        changes: Changes,
        findings: Findings,
        prompt: Prompt,
        notice: Notice,
    ) -> None:
        self._client, self._changes, self._findings = client, changes, findings
        self._prompt, self._notice = prompt, notice
        self._unsent = ""  # a title that was refused, for the next try
        seek = changes.seek
        self.commands: dict[str, Callable[[], object]] = {
            "scope": self._next_scope,
            "next_hunk": partial(seek, lambda row: row.begins),
            "last_hunk": partial(seek, lambda row: row.begins, -1),
            "next_file": partial(seek, lambda row: row.kind == "file"),
            "last_file": partial(seek, lambda row: row.kind == "file", -1),
            "next_match": self._next_match,
            "more_context": partial(self._context, 1),
            "less_context": partial(self._context, -1),
        }

    @property
    def _review(self) -> Review:
        assert self._findings.review is not None
        return self._findings.review

    def in_view(self) -> dict[str, Callable[[], object]]:
        """The keys that mean something else here than in the list of findings."""
        own: dict[str, Callable[[], object]]
        own = {"search": self._search, "next_open": self._next_finding, "add": self._add_here}
        return own if self._changes.finding else {**own, "edit": self._edit}

    def _next_scope(self) -> None:
        from reviewtui.core.engine.api.changes import Scope, scopes

        current, now = self._findings.rows.current, self._changes.scope or Scope()
        found = scopes(self._review, current.n if current else None)
        self._changes.rescope(found[(found.index(now) + 1) % len(found) if now in found else 0])

    def _context(self, by: int) -> None:
        changes = self._changes
        changes.context_step = max(min(changes.context_step + by, len(CONTEXTS) - 1), 0)
        changes.show(self._review)

    def open(self) -> None:
        """A file in the list leads to its lines, and a gap opens up."""
        here = self._changes.current
        if here and here.kind == "index":
            self._changes.seek(lambda row: row.kind == "file" and row.file is here.file)
        elif here and here.kind == "gap":
            self._context(1)

    def _next_finding(self) -> None:
        if not self._changes.seek(lambda row: row.kind == "finding"):
            self._notice.say("No finding is in this part of the change.")

    def _search(self) -> None:
        def mark(text: str) -> None:
            self._changes.search = text.casefold()
            self._changes.show(self._review)

        def go(text: str) -> None:
            mark(text)
            if text:
                self._next_match()

        self._prompt.ask(Question("Search the change:", "", mark, go, lambda _: mark("")))

    def _next_match(self) -> None:
        if not (search := self._changes.search):
            self._search()
        elif not self._changes.seek(lambda row: row.matches(search)):
            self._notice.say(f"No line that is shown has `{search}`.", "warn")

    def _place(self) -> tuple[str, int | None, bytes | None]:
        """The file and line under the cursor, and the version that the line is counted in."""
        row = self._changes.current
        if row is None or row.file is None:
            raise Refused("Move the cursor to a file or a line first.")
        on_line = (row.line or row.before) and row.file.new
        new = row.file.change.new
        return row.path, max(row.number, 1) if on_line else None, new.data if new else None

    def _edit(self) -> None:
        path, line, _ = self._place()
        root = self._client.reader.of(self._review).root
        if problem := editing.open_at(self._notice.app, root, path, line):
            self._notice.say(problem, "warn")
        self._changes.forget()
        self._changes.show(self._review)

    def _add_here(self) -> None:
        self._add(*self._place())

    def add_at_finding(self) -> None:
        current = self._findings.rows.current
        if not (current and current.claim.file):
            raise Refused("Pick a line in the Changes view first.")
        source = current.anchor.source
        seen = self._client.reader.ledger.get(source) if source else None
        self._add(current.claim.file, current.claim.line, seen)

    def _add(self, path: str, line: int | None, seen: bytes | None) -> None:
        review_id, client = self._review.id, self._client

        def answered(text: str) -> None:
            from reviewtui.core.engine.api import adding

            word, colon, rest = text.partition(":")
            named = (each for each in SEVERITIES if each == word.strip().lower())
            severity = next(named, None) if colon and rest.strip() else None
            claim = Claim(severity or "major", rest if severity else text, "", path, line)
            self._unsent = text
            client.act(
                "a finding", partial(adding.add, client.writer, review_id, claim, seen), added
            )

        def added(review: Review) -> None:
            self._unsent = ""
            self._notice.say(f"Added #{len(review.findings)}.")

        def objection(text: str) -> str | None:
            return None if text.strip() else "Say in a few words what is wrong."

        title = f"What is wrong at {place(path, line)}? minor: or critical: may come first"
        asking = Question(title, self._unsent, str, answered, str, objection)
        self._prompt.ask(asking)
