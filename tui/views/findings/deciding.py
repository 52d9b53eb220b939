"""The keys that act on findings. Each calls the engine's action, and never waits for it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from reviewtui.core.engine.api import actions, catalog, dashboard
from reviewtui.core.errors import Refused
from reviewtui.core.review.model.agent_names import named
from reviewtui.core.review.model.claim import SEVERITIES, Claim
from reviewtui.core.review.model.events import PERSON
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import advising, decisions, following
from reviewtui.core.review.rules.status import reason, status
from reviewtui.core.review.rules.undoing import last_decided, last_undone
from reviewtui.core.store import drafts
from reviewtui.core.text.safe import flowed, numbered, place, plural
from reviewtui.tui import editing
from reviewtui.tui.actions import Action
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.render import markdown
from reviewtui.tui.views.findings.actions import ON_FINDINGS
from reviewtui.tui.views.findings.bulk import BulkActions
from reviewtui.tui.widgets.prompt import Question

if TYPE_CHECKING:
    from reviewtui.tui.views.findings.view import FindingsView

UNDECIDED = ("open", "flagged")
_ASKING = {each.rule: each for each in ON_FINDINGS.values() if each.asks}  # a draft names its rule


class FindingActions:
    def __init__(self, findings: "FindingsView") -> None:
        self._findings, self._board = findings, (board := findings.board)
        self._client, self._prompt, self._notice = board.client, board.prompt, board.notice
        self._unsent = ""  # a new finding's title that was refused, for the next try
        self._in_flight: list[dashboard.PendingAction] = []  # the state shown may not hold them yet
        self._forecast = dashboard.Forecast()
        self._refused_notes: dict[tuple[str, int], str] = {}  # by review and finding
        self._noted: set[str] = set()  # the reviews whose stored draft may be behind our own
        self.commands: dict[str, Callable[[], object]] = {
            **{n: partial(self._decide_chosen, a) for n, a in ON_FINDINGS.items() if a.rule},
            "undo_last": self._undo_last,
            "redo": self._redo,
            "advise": self._advise,
            "alternative": self._pick_alternative,
            "group": self._group,
            "ungroup": self._ungroup,
            **BulkActions(findings, self._decide).commands,
            "mark": findings.toggle_mark,
            "next_open": self._next_open,
            "edit": partial(editing.edit, findings),
            "add": self._add,
        }

    @property
    def _review(self) -> Review:
        assert self._findings.shown is not None
        return self._findings.shown

    @property
    def foreseen(self) -> Review:
        """What a key acts on: the review with every decision so far, recorded or not."""
        return self.on_top_of(self._review)

    def on_top_of(self, review: Review) -> Review:
        return self._forecast.of(review, self._in_flight)

    def is_pending(self, n: int) -> bool:
        own = (each for each in self._in_flight if each.review_id == self._review.id)
        return any(n in each.numbers for each in own)

    def _objection(self, action: str, numbers: Sequence[int], note: str = "") -> str | None:
        """Why the action applies to none of these findings, if it does not."""
        review, first = self.foreseen, ""
        for n in numbers:
            if not (why := decisions.objection(review, action, n, note.strip())):
                return None
            first = first or why
        return first or "There is no finding here."

    def _decide_chosen(self, action: Action) -> None:
        numbers = self._findings.chosen(action.alone)
        why = self._objection(action.rule, numbers, action.asks)
        # A note's field opens even so, or the words that follow would be taken for commands.
        if why and not (action.asks and numbers):
            raise Refused(why)
        if action.asks:
            self._notice.clear()  # old news would stand right above the note
        if len(self._findings.marked) > 1:
            self._warn_of_advice(action, numbers)
        if action.asks:
            kept = [self._refused_notes.pop((self._review.id, n), "") for n in numbers]
            if action.rule == "refute":
                kept += [self._review.finding(n).advised_rebuttal for n in numbers]
            if action.rule == "overrule":
                kept += [_rebuttal(self._review.finding(n)) for n in numbers]
            draft = drafts.Draft(action.rule, tuple(numbers), next(filter(None, kept), ""))
            self._take_note(draft, why or "")
        else:
            self._decide(action, numbers)

    def _warn_of_advice(self, action: Action, numbers: Sequence[int]) -> None:
        if against := following.against_advice(self.foreseen, action.rule, numbers):
            said = f"That goes against the advice on {numbered(against)}."
            back = self._board.key("back" if action.asks else "undo_last")
            self._notice.say(f"{said} {back} takes it back.", "warn")

    def _decide(
        self,
        action: Action,
        numbers: Sequence[int],
        note: str = "",
        choose: Callable[[Review], Sequence[int]] | None = None,
    ) -> None:
        """With `choose`, `numbers` is a forecast: the record decides when its turn comes."""
        findings, checkout = self._findings, self._client.writer
        decision = dashboard.PendingAction(self._review.id, action.rule, tuple(numbers), note)
        findings.clear_marks()
        current = findings.rows.current
        if action.moves_on and current and current.n in numbers:
            findings.go_to(findings.next_open(but=set(numbers)))
        self._in_flight.append(decision)  # only now, or this key would wait for its forecast
        left_at = findings.chosen()

        def decide() -> dict[int, str]:
            chosen = choose(catalog.load(checkout, decision.review_id)) if choose else numbers
            return actions.decide(checkout, decision.review_id, action.rule, chosen, note).refusals

        def done(refusals: dict[int, str]) -> None:
            self._in_flight.remove(decision)
            findings.rows.refresh()
            why = "\n".join(list(dict.fromkeys(refusals.values()))[:3])
            if refusals and note:
                idle = findings.chosen() == left_at and not self._in_flight
                self._give_back(decision._replace(numbers=tuple(refusals)), why, idle)
            elif refusals:
                self._notice.say(why, "warn")

        what = f"{action.rule.replace('_', ' ')} {numbered(numbers)}"
        self._client.act(what, decide, done, lambda why: done(dict.fromkeys(numbers, why)))

    def _give_back(self, refused: dashboard.PendingAction, why: str, idle: bool) -> None:
        """A prompt that came back under the hands of someone who has moved on would take keys."""
        draft = drafts.Draft(refused.action, refused.numbers, refused.note)
        if not self._prompt.question:  # a review has one stored draft, and the one in hand wins
            self._save(refused.review_id, draft)
        if idle and not self._prompt.question and self._review.id == refused.review_id:
            self._findings.reveal(draft.findings[0])
            self._take_note(draft, why)
            self._board.show_bars()
        else:
            self._refused_notes |= {(refused.review_id, n): refused.note for n in refused.numbers}
            self._notice.say(f"Your note is kept for {numbered(refused.numbers)}.\n{why}", "warn")

    def resume_note(self, draft: drafts.Draft) -> None:
        if draft.text and self._review.id not in self._noted:
            self._findings.reveal(draft.findings[0])
            self._take_note(draft)

    def _save(self, review_id: str, draft: drafts.Draft) -> None:
        line = self._client.line_of(review_id)
        save = partial(drafts.save, line.writer.ledger, review_id, draft)
        self._client.act("a note", save, on=line)

    def _take_note(self, draft: drafts.Draft, refusal: str = "") -> None:
        client, review_id = self._client, self._review.id
        self._noted.add(review_id)

        def typed(text: str) -> None:
            self._save(review_id, draft._replace(text=text))

        def dismissed(text: str) -> None:
            typed(text)
            client.act("a note", partial(drafts.discard, client.writer.ledger, review_id, text))

        def answered(text: str) -> None:
            (typed if text else dismissed)(text)
            self._decide(_ASKING[draft.action], draft.findings, text)

        title = _ASKING[draft.action].asks.format(numbered(draft.findings))
        objection = partial(self._objection, draft.action, draft.findings)
        question = Question(title, draft.text, typed, answered, dismissed, objection)
        self._prompt.ask(question, refusal)

    def _undo_last(self) -> None:
        numbers = _last_decision(self.foreseen)
        self._findings.reveal(numbers[0])
        self._notice.say(f"Undoing the decision on {numbered(numbers)}.")
        self._decide(ON_FINDINGS["undo_last"], numbers, choose=_last_decision)

    def _redo(self) -> None:
        """The cursor may have moved on since the undo."""
        last = last_undone(self.foreseen)
        if self._objection("redo", self._findings.chosen()) and not self._objection("redo", last):
            self._findings.clear_marks()
            self._findings.reveal(last[0])
        self._decide_chosen(ON_FINDINGS["redo"])

    def _advise(self) -> None:
        """For the marked findings, or else all that have none, or else this one again."""
        lacking = [] if self._findings.marked else advising.unadvised(self.foreseen)
        if lacking and not self._objection("advise", lacking):
            self._decide(ON_FINDINGS["advise"], lacking)
        else:
            self._decide_chosen(ON_FINDINGS["advise"])

    def _pick_alternative(self) -> None:
        current = self._findings.rows.current
        if not (current and current.advice and (ways := current.advice.alternatives)):
            raise Refused("The author has named no other way to fix this finding.")
        if why := self._objection("fix", [current.n], ways[0]):
            raise Refused(why)

        def question(writer: LineWriter) -> Lines:
            yield from writer.prose(f"Fix #{current.n} in another way:", "bold")
            for number, way in enumerate(ways, 1):
                yield from markdown.draw(writer, way, lead=[(f"{number}. ", "accent")])

        fix = partial(self._decide, ON_FINDINGS["fix"], [current.n])
        options = {f"Way {i}": partial(fix, way) for i, way in enumerate(ways, 1)}
        self._board.choose(question, options)

    def _group(self) -> None:
        numbers, client = self._findings.chosen(), self._client
        if len(self._findings.marked) < 2:
            raise Refused(f"Mark two findings or more first, with {self._board.key('mark')}.")
        self._findings.clear_marks()
        self._findings.reveal(numbers[0])
        join = partial(actions.join, client.writer, self._review.id, numbers)
        client.act(f"group {numbered(numbers)}", join)

    def _ungroup(self) -> None:
        numbers = self._findings.chosen()
        if why := self._objection("part", numbers):
            raise Refused(why)
        self._decide(ON_FINDINGS["ungroup"], numbers[1:] or numbers)

    def _next_open(self) -> None:
        """Past a review's last open finding comes the next review that needs the person."""
        rows, index = self._findings.rows, self._findings.next_open()
        on_open = rows.current is not None and rows.current.state in UNDECIDED
        at_end = index is None or (on_open and index <= rows.index)
        if at_end and not self._findings.marked and self._board.open_next():
            return
        if index is None:
            self._notice.say("No finding in this list is open.")
        self._findings.go_to(index)

    def _add(self) -> None:
        current = self._findings.rows.current
        if not (current and current.claim.file):
            raise Refused("Pick a line in the Changes view first.")
        source = current.anchor.source
        seen = self._client.reader.ledger.get(source) if source else None
        self.add_at(current.claim.file, current.claim.line, seen)

    def add_at(self, path: str, line: int | None, seen: bytes | None) -> None:
        review_id, client = self._review.id, self._client

        def answered(text: str) -> None:
            from reviewtui.core.engine.api import adding

            word, colon, rest = text.partition(":")
            named = (each for each in SEVERITIES if each == word.strip().lower())
            severity = next(named, None) if colon and rest.strip() else None
            claim = Claim(severity or "major", rest if severity else text, "", path, line)
            self._unsent = text
            add = partial(adding.add, client.writer, review_id, claim, seen)
            client.act("a finding", add, added)

        def added(review: Review) -> None:
            self._unsent = ""
            self._notice.say(f"Added #{len(review.findings)}.")

        def objection(text: str) -> str | None:
            return None if text.strip() else "Say in a few words what is wrong."

        title = f"What is wrong at {place(path, line)}? minor: or critical: may come first"
        self._prompt.ask(Question(title, self._unsent, str, answered, str, objection, True))


def _last_decision(review: Review) -> list[int]:
    if numbers := last_decided(review):
        return numbers
    raise Refused("There is no decision of yours to undo.")


def _rebuttal(finding: Finding) -> str:
    """The last one that the reviewer was given, or else the one that the author advises."""
    sent = [each for each in (*finding.past_tasks, *finding.tasks) if each.kind == "rule"]
    return max(sent, key=lambda task: task.id).note if sent else finding.advised_rebuttal


def news(before: Review, after: Review) -> tuple[str, str] | None:
    """What has come back for a person who has moved on, with its colour."""
    if status(after) == "incomplete" != status(before) and after.findings:
        return reason(after) or "", "bad"
    for handed in after.assigned[len(before.assigned) :]:
        if (agent := named(handed.agent)).is_live:
            return f"Another {agent.label} session is now the {handed.part}.", "info"
    for old, new in zip(before.findings, after.findings, strict=False):
        last = new.history[-1]
        asked = any(each.by_person and not each.failure for each in old.tasks)
        if last is old.history[-1] or new.task or not asked or last.by == PERSON:
            continue
        if new.state == "fixed" or last.act == "undone":
            continue
        if new.question:
            return f"#{new.n} needs your answer. {flowed(new.question[:300])}", "accent"
        text = flowed(last.text[:300])
        role = "bad" if new.state == "flagged" or new.failed else "accent"
        return f"#{new.n} {'answered' if last.act == 'answer' else new.state}. {text}", role
    arrived = len(after.shown_findings) - len(before.findings)
    if arrived > 0 and before.findings:
        return f"Round {after.number}: {plural(arrived, 'new finding')}, at the end.", "accent"
    return None
