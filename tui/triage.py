"""The keys that act on findings. Each calls the engine's action, and never waits for it."""

import contextlib
import subprocess
from collections.abc import Callable, Sequence
from functools import partial

from textual.app import App

from reviewtui.core.engine import actions
from reviewtui.core.errors import Refused, UserError
from reviewtui.core.protocol.wording import flowed, plural
from reviewtui.core.review.decisions import last_decided
from reviewtui.core.review.events import PERSON
from reviewtui.core.review.state import Review
from reviewtui.core.store import drafts
from reviewtui.tui.link import Link, explain
from reviewtui.tui.widgets.findings import Findings
from reviewtui.tui.widgets.notice import Notice
from reviewtui.tui.widgets.prompt import Prompt, Question

_MOVES_ON = ("fix", "skip", "refute", "overrule", "keep")
_NOTE_TITLES = {
    "fix": "Fix {}, with this note for the author:",
    "skip": "Skip {}, because (it is remembered):",
    "refute": "Refute {}. Your rebuttal:",
    "overrule": "Overrule the reviewer on {}, because:",
    "keep": "Keep the flagged fix of {}, because:",
    "ask": "Ask the reviewer about {}:",
}


class Triage:
    def __init__(self, link: Link, findings: Findings, prompt: Prompt, notice: Notice) -> None:
        self._link, self._findings, self._prompt, self._notice = link, findings, prompt, notice
        self._in_flight: list[int] = []  # decided, though the state shown may not say so yet
        self.commands: dict[str, Callable[[], object]] = {
            **{
                action: partial(self._decide_chosen, action)
                for action in ("fix", "skip", "refute", "undo", "verify", "split")
            },
            **{f"{each}_note": partial(self._ask_note, each) for each in ("fix", "skip", "refute")},
            **{each: partial(self._ask_note, each) for each in ("overrule", "keep", "ask")},
            "undo_last": self._undo_last,
            "fix_admitted": partial(self._decide_all, "fix", actions.admitted),
            "skip_minor": partial(self._decide_all, "skip", actions.undecided_minor),
            "mark": findings.toggle_mark,
            "next_open": self._next_open,
            "edit": self._edit,
        }

    @property
    def _review(self) -> Review:
        assert self._findings.review is not None
        return self._findings.review

    def _possible(self, action: str, note: str = "") -> list[int]:
        """The chosen findings, unless the action applies to none of them; then it says why."""
        chosen = self._findings.chosen()
        why = [actions.objection(self._review, action, n, note) for n in chosen]
        if all(why) and set(chosen).isdisjoint(self._in_flight):
            self._notice.say(next(filter(None, why), "There is no finding here."), "warn")
            return []
        return chosen

    def _decide_chosen(self, action: str) -> None:
        if numbers := self._possible(action):
            self._decide(action, numbers)

    def _decide_all(self, action: str, select: Callable[[Review], list[int]]) -> None:
        numbers, fixing = select(self._review), action == "fix"
        if numbers:
            self._notice.say(f"{'Fixing' if fixing else 'Skipped'} {_names(numbers)}.")
            self._decide(action, numbers)
        elif fixing:
            gate = self._review.settings.gate
            self._notice.say(f"No open finding is {gate} or above.", "warn")
        else:
            self._notice.say("No minor finding is undecided.", "warn")

    def _decide(self, action: str, numbers: Sequence[int], note: str = "") -> None:
        findings, link, review_id = self._findings, self._link, self._review.id
        self._in_flight += numbers
        findings.clear_marks()
        current = findings.rows.current
        if action in _MOVES_ON and current and current.n in numbers:
            findings.go_to(findings.next_open(but=self._in_flight))

        def decide() -> list[str]:
            try:
                decided = actions.decide(link.workspace, review_id, action, numbers, note)
            except (UserError, OSError) as error:
                return [explain(error)]
            return list(decided.refusals.values())

        def done(refusals: list[str]) -> None:
            for n in numbers:
                self._in_flight.remove(n)
            if refusals:
                self._notice.say("\n".join(refusals[:3]), "warn")

        link.act(decide, done)

    def _ask_note(self, action: str) -> None:
        if numbers := self._possible(action, "a note"):
            self.take_note(drafts.Draft(action, tuple(numbers)))

    def take_note(self, draft: drafts.Draft) -> None:
        link, review_id = self._link, self._review.id

        def typed(text: str) -> None:
            link.act(
                lambda: drafts.save(link.workspace.ledger, review_id, draft._replace(text=text))
            )

        def dismissed(text: str) -> None:
            typed(text)
            link.act(lambda: drafts.discard(link.workspace.ledger, review_id, text))

        def answered(text: str) -> None:
            (typed if text else dismissed)(text)
            self._decide(draft.action, draft.findings, text)

        title = _NOTE_TITLES[draft.action].format(_names(draft.findings))
        self._prompt.ask(Question(title, draft.text, typed, answered, dismissed))

    def _undo_last(self) -> None:
        self._link.drain()  # the last decision may be one that is not on screen yet
        numbers = last_decided(self._link.picture.review or self._review)
        if not numbers:
            raise Refused("There is no decision of yours to undo.")
        self._findings.reveal(numbers[0])
        self._notice.say(f"Taking back the decision on {_names(numbers)}.")
        self._decide("take_back", numbers)

    def _next_open(self) -> None:
        if (index := self._findings.next_open()) is None:
            self._notice.say("No finding in this list is open.")
        self._findings.go_to(index)

    def _edit(self) -> None:
        from reviewtui.core.engine import fixing
        from reviewtui.core.panes import editor

        current, workspace = self._findings.rows.current, self._link.workspace
        if current is None:
            raise Refused("There is no finding here.")
        command = editor.command()
        self._link.drain()
        review = actions.adopt(workspace, self._review.id)
        with fixing.editing(workspace, review.id, current.n) as (path, line):
            argv, cwd = editor.at_line(command, path, line), workspace.of(review).root
            if problem := _run_in_terminal(self._findings.app, argv, cwd):
                self._notice.say(problem, "warn")
        if workspace.load(review.id).finding(current.n).state != "open":
            self._findings.go_to(self._findings.next_open(but=[current.n]))


def _run_in_terminal(app: App[object], argv: list[str], cwd: str) -> str:
    """Returns what went wrong, since Textual does not take the terminal back after an exception."""
    with contextlib.nullcontext() if app.is_headless else app.suspend():
        try:
            code = subprocess.call(argv, cwd=cwd)
        except (OSError, KeyboardInterrupt) as error:
            return f"The editor did not run to its end: {error!r}"
    return f"The editor exited with {code}." if code else ""


def _names(numbers: Sequence[int]) -> str:
    if len(numbers) > 6:
        return plural(len(numbers), "finding")
    return ", ".join(f"#{n}" for n in numbers)


def news(before: Review, after: Review) -> tuple[str, str] | None:
    """What has come back for a person who has moved on, with its colour."""
    for old, new in zip(before.findings, after.findings, strict=False):
        last = new.history[-1]
        if old is new or new.todo or not (old.todo and old.requested) or last.by == PERSON:
            continue
        if new.state == "fixed" or last.act == "undone":
            continue
        text = flowed(last.text[:300])
        role = "bad" if new.state == "flagged" or new.failure else "accent"
        return f"#{new.n} {'answered' if last.act == 'answer' else new.state}. {text}", role
    arrived = len(after.shown_findings) - len(before.findings)
    if arrived > 0 and before.findings:
        return f"Round {after.number}: {plural(arrived, 'new finding')}, at the end.", "accent"
    return None
