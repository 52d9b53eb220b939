"""The keys that decide many findings at once. None goes against advice without asking."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from reviewtui.core.errors import Refused
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import decisions, following
from reviewtui.core.text.safe import numbered
from reviewtui.tui.actions import Action
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.views.findings.actions import ON_FINDINGS

if TYPE_CHECKING:
    from reviewtui.tui.views.findings.view import FindingsView


class BulkActions:
    def __init__(
        self, findings: "FindingsView", decide: Callable[[Action, Sequence[int]], None]
    ) -> None:
        self._findings, self._board, self._decide = findings, findings.board, decide
        self.commands: dict[str, Callable[[], object]] = {
            "follow_all": self._follow_all,
            "fix_admitted": self._fix_admitted,
            "skip_minor": self._skip_minor,
        }

    @property
    def _review(self) -> Review:
        review = self._findings.deciding.foreseen
        decisions.require_active(review)
        return review

    def _run(self, name: str, numbers: Sequence[int], what: str) -> None:
        self._board.notice.say(f"{what}. {self._board.key('undo_last')} takes it back.")
        self._decide(ON_FINDINGS[name], numbers)

    def _follow_all(self) -> None:
        plan = following.plan(self._review, self._findings.code_changed)
        left = [f"Left for you: {numbered(numbers)} ({why})." for why, numbers in plan.left.items()]
        if not plan.numbers:
            ask = f"{self._board.key('advise')} asks for advice."
            lacking = [ask] if following.NO_ADVICE in plan.left else []
            raise Refused(" ".join(["There is no advice to follow.", *left, *lacking]))

        def question(writer: LineWriter) -> Lines:
            yield from writer.prose(f"Do as advised: {plan.tally}.", "bold")
            for action, word in following.WORDS.items():
                if numbers := plan.actions.get(action):
                    yield from writer.prose(numbered(numbers, 40), lead=[(f"{word:<6}", "accent")])
            for line in left:
                yield from writer.prose(line, "warn")

        go = partial(self._run, "follow", plan.numbers, f"As advised: {plan.tally}")
        self._board.choose(question, {"Go ahead": go}, "follow_all")

    def _fix_admitted(self) -> None:
        if not (numbers := following.admitted(self._review)):
            raise Refused(f"No open finding is {self._review.settings.gate} or above.")
        self._decide_all("fix", numbers, "Fixing")

    def _skip_minor(self) -> None:
        if not (numbers := following.undecided_minor(self._review)):
            raise Refused("No minor finding is undecided.")
        self._decide_all("skip", numbers, "Skipped")

    def _decide_all(self, name: str, numbers: Sequence[int], doing: str) -> None:
        def run(chosen: Sequence[int]) -> None:
            self._run(name, chosen, f"{doing} {numbered(chosen)}")

        if not (against := following.against_advice(self._review, name, numbers)):
            run(numbers)
            return
        rest, verb = sorted({*numbers} - {*against}), name.capitalize()
        options = {f"{verb} the other {len(rest)}": partial(run, rest)} if rest else {}
        options[f"{verb} all {len(numbers)}, against the advice"] = partial(run, numbers)
        question = f"The author would not {name} {numbered(against, 40)}."
        self._board.choose(lambda writer: writer.prose(question, "bold"), options)
