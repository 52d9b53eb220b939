"""The keys that act on a review as a whole."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from reviewtui.core.engine.api import actions, catalog, dashboard
from reviewtui.core.review.model.review import Review
from reviewtui.core.store import drafts
from reviewtui.core.text.safe import plural
from reviewtui.core.views import ending
from reviewtui.core.views.models import ReviewView
from reviewtui.tui import copying
from reviewtui.tui.actions import OWN
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.screens.dialogs import Options
from reviewtui.tui.widgets.prompt import Question

if TYPE_CHECKING:
    from reviewtui.tui.screens.dashboard import Dashboard

CONFIRM_SECONDS = 4
_UNCHANGED = {  # what is said first when an action leaves the review as it was
    "resume": "This review is not held.",
    "retry": "Nothing has failed here.",
    "wake": "The session is being woken again.",
    "cancel": "It was cancelled already.",
    "submit": "There is nothing to submit now.",
}


class ReviewActions:
    def __init__(self, board: "Dashboard") -> None:
        self._board, self._client, self._notice = board, board.client, board.notice
        self._asked_to_cancel = ("", 0.0)
        self._unsent: dict[str, str] = {}  # by review: a note that is not yet on record
        self.commands: dict[str, Callable[[Review], object]] = {
            **{name: partial(self._act, name) for name, action in OWN.items() if action.rule},
            "submit": self._submit,
            "submit_note": self._submit_with_note,
            "end": self._end,
            "hand_over": self._hand_over,
            "copy_message": partial(copying.commit_message, board),
            "cancel": self._cancel,
        }

    def _act(self, name: str, review: Review) -> None:
        """Run the action's rule. If that records nothing, say what can be done instead."""
        line, action, key = self._client.line_of(review.id), OWN[name], self._board.key

        def run() -> str:
            before = catalog.load(line.writer, review.id)
            after = getattr(actions, action.rule)(line.writer, review.id)
            if after.seq != before.seq:
                return ""
            standing = ReviewView(after).standing
            ways = (f"{key(step)}: {what}." for step, what in standing.actions if what)
            return " ".join([_UNCHANGED.get(name, ""), standing.headline, *ways])

        self._client.act(f"{name} the review", run, self._notice.say, on=line)

    async def _submit(self, review: Review) -> None:
        send, client = partial(self._act, "submit", review), self._client
        review = self._board.foreseen()
        if not dashboard.may_submit(review):
            send()  # which says why not
            return

        @cache
        def changed() -> Sequence[str]:
            from reviewtui.core.engine.api import changes

            return changes.in_round(client.reader, review)

        def question(writer: LineWriter) -> Lines:
            first, *rest = ending.forecast(review, changed())
            yield from writer.prose(first, "bold")
            yield from writer.prose(" ".join(rest))

        options: Options = {"Go ahead": send}
        last_round = review.number >= review.limits.rounds  # only then do the files decide this
        if last_round and ending.meets_round_limit(review, bool(await asyncio.to_thread(changed))):
            go_on = partial(actions.submit_past_limit, client.writer, review.id)
            more = plural(review.settings.limits.rounds, "more round")
            options = {
                f"Go on, for up to {more}": partial(client.act, "submit the review", go_on),
                "Hold it here": send,
            }
        self._board.choose(question, options, "submit")

    def resume_note(self, review: Review, text: str) -> None:
        if text and review.id not in self._unsent and not dashboard.objection_to_note(review):
            self._unsent[review.id] = text
            self._submit_with_note(review)

    def _submit_with_note(self, review: Review) -> None:
        client, checkout = self._client, self._client.writer

        def typed(text: str) -> None:
            self._unsent[review.id] = text
            draft = drafts.Draft("submit", (), text)
            client.act("a note", partial(drafts.save, checkout.ledger, review.id, draft))

        def dismissed(text: str) -> None:
            typed(text)
            self._unsent[review.id] = ""
            client.act("a note", partial(drafts.discard, checkout.ledger, review.id, text))

        def answered(text: str) -> None:
            typed(text)
            send = partial(actions.submit, checkout, review.id, text)
            client.act("submit the review", send, sent)

        def sent(after: Review) -> None:
            self._unsent[review.id] = ""
            if after.hold:
                self._notice.say("The review is held. Your note goes with its next round.")

        def objection(text: str) -> str | None:
            if why := dashboard.objection_to_note(self._board.state.review or review):
                return why
            plain = self._board.key("submit")
            return None if text.strip() else f"Type a note, or submit without one with {plain}."

        title, text = "Send the next round. Tell the reviewer:", self._unsent.get(review.id, "")
        question = Question(title, text, typed, answered, dismissed, objection)
        self._board.prompt.ask(question, dashboard.objection_to_note(review) or "")

    def _end(self, review: Review) -> None:
        end = partial(self._act, "end", review)
        question = "This ends the review, with no approval. Its fixes stay."
        if review.hold:
            self._board.choose(
                lambda writer: writer.prose(question, "bold"), {"End it": end}, "end"
            )
        else:
            end()  # which says why not

    def _hand_over(self, review: Review) -> None:
        from reviewtui.core.engine.agent_choice import hand_overs

        checkout = self._client.writer

        def hand(reviewer: str | None, author: str | None) -> None:
            def run() -> str:
                notes = actions.hand_over(checkout, review.id, reviewer, author)
                actions.retry(checkout, review.id)
                return " ".join(["Handed over.", *notes])

            self._client.act("hand over", run, self._notice.say)

        def question(writer: LineWriter) -> Lines:
            yield from writer.prose("Hand a part to another agent, and retry what failed.", "bold")
            yield from writer.prose("All that was answered or decided stays.")

        ways = hand_overs(self._client.reader.config_of(review), review)
        options = {words: partial(hand, *names) for words, names in ways.items()}
        self._board.choose(question, options)

    def _cancel(self, review: Review) -> None:
        asked, at = self._asked_to_cancel
        if asked == review.id and time.monotonic() - at < CONFIRM_SECONDS:
            self._act("cancel", review)
            return
        self._asked_to_cancel = (review.id, time.monotonic())
        again = f"Press {self._board.key('cancel')} again to cancel this review for good."
        self._notice.say(f"{again} Its fixes stay.", "warn")
