"""forge's threads as reviews: told as our events in memory, and stored only when adopted."""

import contextlib
import os
import time
from collections.abc import Callable
from functools import cache

from reviewtui.core.engine import holding, role_choice
from reviewtui.core.engine.api import new_settings, start
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import locate_findings
from reviewtui.core.engine.effects.replies import usable_reading
from reviewtui.core.engine.effects.rounds import stored_event
from reviewtui.core.errors import UserError
from reviewtui.core.formats import forge_reports
from reviewtui.core.repo import diffs, targets
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import fold
from reviewtui.core.review.model.message import say
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import KINDS, Limits, Settings, Target
from reviewtui.core.review.model.workflows import ROUNDTRIP
from reviewtui.core.review.rules import answers, forge_threads
from reviewtui.core.review.rules.advance import settle
from reviewtui.core.review.rules.intake import admit
from reviewtui.core.review.rules.scheduler import unanswered
from reviewtui.core.review.rules.summary import Document, review_summary
from reviewtui.core.store import forge

ROLE = ROUNDTRIP.reviewers[0].role
NOTE = "This thread began in forge. Its fixes there are as their author reported, not measured."


class ForgeThreads:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._stamp: object = None
        self._threads: dict[str, forge.Thread] = {}
        self._reviews: dict[str, Review] = {}
        self._resolve = locate_findings.resolver(checkout)

    def _current(self) -> dict[str, forge.Thread]:
        root = self._checkout.root
        if (stamp := forge.stamp(root)) != self._stamp:
            path = os.path.join(root, forge.DATABASE)
            if os.path.realpath(path) != path or self._checkout.git.tracks(forge.DATABASE):
                # It came with the code under review, and could claim any approval.
                raise UserError(
                    "forge_committed",
                    f"{forge.DATABASE} is committed or linked, so its threads are not read. "
                    "If it is yours, take it out of git with `git rm --cached`.",
                )
            self._threads, self._reviews, self._stamp = forge.threads(root), {}, stamp
            self._resolve = locate_findings.resolver(self._checkout)  # a reply may name a new file
        return self._threads

    def unadopted(self) -> list[forge.Thread]:
        threads = self._current()
        ours = set(self._checkout.ledger.ids())
        return sorted((t for t in threads.values() if t.id not in ours), key=lambda t: -t.created)

    def summaries(self, limit: int) -> list[Document]:
        newest = self.unadopted()[:limit]
        return [{**review_summary(self.review(each.id)), "source": "forge"} for each in newest]

    def _thread(self, review_id: str) -> tuple[forge.Thread, list[forge.Message]]:
        if (thread := self._current().get(review_id)) is None:
            raise UserError("unknown_review", f"There is no review {review_id}.")
        return thread, forge.messages(self._checkout.root, thread)

    def review(self, review_id: str) -> Review:
        self._current()
        if review_id not in self._reviews:
            thread, messages = self._thread(review_id)
            scope = forge.scope(messages[0].body, self._checkout.root)
            target = Target("diff")
            if thread.kind == "branch":
                target = Target("branch", base_name=scope.base or "its base")
            elif scope.paths:
                target = Target("files", files=scope.paths)
            settings = Settings(
                _kind(thread), ROUNDTRIP, "interactive", "major", target,
                self._checkout.root, None, Limits(ROUNDTRIP.rounds), 1620, 1, 0,
                reviewer=messages[0].recipient, author=messages[0].sender, notes=(NOTE,),
            )  # fmt: skip
            story = _Story(self._checkout, thread, settings, self._resolve)
            self._reviews[review_id] = _with_named_files(story.tell(messages, None))
        return self._reviews[review_id]

    def adopt(self, review_id: str) -> None:
        checkout, (thread, messages) = self._checkout, self._thread(review_id)
        seen, git = self.review(review_id), checkout.git
        status, config = git.status(), checkout.config()
        config.require_trust("exclude")
        scope, tree = forge.scope(messages[0].body, checkout.root), checkout.tree(config.exclude)
        target = Target("diff", status.head)
        if thread.kind == "branch":
            usual = checkout.config(False, holding.against_default_branch(checkout, status.head))
            target = targets.branch_target(git, status, scope.base or usual.base, False)[0]
        elif scope.paths:
            target = targets.files_target(git, status.head, scope.paths, checkout.root)
        change = diffs.collect(tree, target, status, True)
        named = seen.files
        if not change.files or (
            named and not scope.paths and thread.kind not in ("diff", "branch")
        ):
            target = Target("files", status.head, files=named)
            change = diffs.collect(tree, target, status, True)
        session = role_choice.calling_session(checkout)
        asked = start.StartOptions(
            _kind(thread),
            docs=scope.docs,
            purpose=messages[-1].body if messages[-1].sender == messages[0].sender else "",
            asker=session.agent if session else None,
        )
        held = holding.held(checkout, target, status.head, False)
        config = checkout.config(False, held)
        settings = new_settings.of(checkout, config, asked, ROUNDTRIP, target, status)
        settings = new_settings.with_docs(settings, config, change.files, held)
        story = _Story(
            checkout, thread, settings._replace(notes=(NOTE, *settings.notes)), self._resolve
        )
        now = stored_event(checkout, tree, 0, change)._replace(held=held)
        if not unanswered(seen) and _edited_since(checkout, now.files, messages[-1].sent_at):
            now = now._replace(snapshot="")  # its reviewer has not seen this tree
        story.tell(messages, now)
        with checkout.ledger.transaction():
            if not checkout.ledger.has(review_id):
                checkout.ledger.create(review_id, story.timeline)


def _with_named_files(review: Review) -> Review:
    """Where forge kept no list of files, those that its findings name stand in."""
    found = {f.claim.file for f in review.findings if f.claim.file and f.anchor.source}
    named = review.settings.target.files or sorted(found)
    last = review.round._replace(opened=review.round.opened._replace(files=tuple(named)))
    return review._replace(rounds=(*review.rounds[:-1], last))


def _edited_since(checkout: Checkout, files: tuple[str, ...], moment: float) -> bool:
    for name in files:
        with contextlib.suppress(OSError):
            if os.lstat(os.path.join(checkout.root, name)).st_mtime > moment:
                return True
    return False


def _kind(thread: forge.Thread) -> str:
    other = "generic" if thread.kind == "secrets" else "code"
    return thread.kind if thread.kind in KINDS else other


class _Story:
    """Builds the events that would have left a review where a forge thread stands."""

    def __init__(
        self,
        checkout: Checkout,
        thread: forge.Thread,
        settings: Settings,
        resolve: Callable[[str], str],
    ) -> None:
        self._checkout, self._resolve = checkout, resolve
        self._read = cache(checkout.tree(settings.exclude).read)
        self.timeline: list[tuple[float, ev.Event]] = [(thread.created, ev.Started(settings))]
        self._review = fold.begin(thread.id, ev.Started(settings), thread.created)

    def _add(self, at: float, *events: ev.Event) -> None:
        self._review, recorded = settle(self._review, list(events), at)
        self.timeline += [(at, event) for event in recorded]

    def tell(self, messages: list[forge.Message], now: ev.RoundOpened | None) -> Review:
        """`now` is the tree at adoption, which stands in for the last round's snapshot."""
        asker = messages[0].sender
        for index, message in enumerate(messages):
            if message.sender != asker:
                self._reply(message)
                continue
            last = not any(each.sender == asker for each in messages[index + 1 :])
            self._request(message, now if last else None, now.files if now else ())
        if now and (calls := [each for each in self._review.calls if not each.result]):
            moved = ev.Failure("killed", "The thread was adopted, and the request is sent again.")
            self._add(
                time.time(), *(ev.CallEnded(each.request.key, failure=moved) for each in calls)
            )
        return self._review

    def _request(
        self, message: forge.Message, now: ev.RoundOpened | None, files: tuple[str, ...]
    ) -> None:
        review, at = self._review, message.sent_at
        resend = review.rounds and review.phase == "reviewing"
        if review.rounds and not resend:
            self._add(at, *self._reported(message.body))
        if message.held and review.rounds and not resend:
            self._add(at, *forge_threads.held(review))
            return
        number = review.number + (not resend)
        opened = now._replace(number=number) if now else ev.RoundOpened(number, "", files)
        unanswered_calls = (ev.CallEnded(c.request.key) for c in review.calls if not c.result)
        prompt = self._checkout.ledger.put_text(message.body)
        call = ev.CallStarted(message.id, "review", ROLE, message.recipient, prompt=prompt)
        self._add(at, *unanswered_calls, *forge_threads.requested(opened), call)

    def _reported(self, report: str) -> list[ev.Event]:
        waiting = [
            f for f in self._review.findings if f.remains and self._review.number in f.rounds
        ]
        said = forge_reports.outcomes(report, [each.claim for each in waiting])
        return [
            event
            for index, (done, words) in said.items()
            for event in forge_threads.reported(waiting[index], done, say("forge_reported", words))
        ]

    def _reply(self, message: forge.Message) -> None:
        review, checkout = self._review, self._checkout
        reading = usable_reading(message.body, needs_verdict_line=True)
        reply = checkout.ledger.put_text(message.body)
        key = next((c.request.key for c in review.calls if not c.result), None)
        call = [] if key else [ev.CallStarted(message.id, "review", ROLE, message.sender)]
        events: list[ev.Event] = [*call, ev.CallEnded(key or message.id, reply)]
        if isinstance(reading, ev.Failure):
            events += forge_threads.unread(review, reading)
        elif review.phase == "reviewing":
            located = locate_findings.locate(checkout, reading.claims, self._resolve, self._read)
            if reading.verdict == "approved":
                # forge kept no state for a finding; that its reviewer approved is all there is.
                for each in (f for f in review.findings if f.remains):
                    events += forge_threads.reported(each, False, say("forge_silent"))
            events += admit(fold.after(review, events), ROLE, located, lambda f: f.claim.line)
            events.append(answers.reviewed(review, ROLE, reading))
        self._add(message.sent_at, *events)
