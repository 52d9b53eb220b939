"""`publish`: the only code that writes to GitHub."""

import threading
from collections.abc import Callable, Collection
from functools import partial

from reviewtui.core.engine import outgoing
from reviewtui.core.engine.api import catalog, pull_requests
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects.commit_files import CommitFiles
from reviewtui.core.errors import Refused, UserError
from reviewtui.core.github.gh import Gh, Limited, Rejected, Unanswered
from reviewtui.core.github.pulls import Remote
from reviewtui.core.pulls import fix_in_commit, publishing
from reviewtui.core.pulls.publishing import Answer, Outcome, Plan, Published
from reviewtui.core.pulls.pull_request import PullRequest
from reviewtui.core.repo import merging
from reviewtui.core.review.model.masks import Masked
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.thread_sync import noted_closed
from reviewtui.core.store.pulls import Outbox, outbox

PAUSE = 1.0  # between writes, as GitHub asks
IN_FLIGHT = 12.0  # GitHub gives a request up after ten seconds
Progress = Callable[[str], None]


def resolve(checkout: Checkout, prefix: str | None) -> str:
    """With no prefix, the review of this branch's pull request, even if a newer one exists."""
    if prefix:
        return catalog.resolve(checkout, prefix)
    for review in pull_requests.reviews_of(checkout):
        if pull_requests.on_this_branch(checkout, review):
            return review.id
    raise UserError(
        "no_review", "No pull request was imported on this branch. Run `reviewtui import --pr`."
    )


def preview(
    checkout: Checkout,
    review_id: str,
    progress: Progress = lambda _: None,
    cancel: threading.Event | None = None,
) -> Published:
    """What `publish` would do now. Nothing is written, here or there."""
    review = _imported(checkout, review_id)
    remote = Remote(Gh(checkout.root, progress, cancel), review.settings.target.pull)
    return Published(review, _look(checkout, review, remote)[1])


def publish(
    checkout: Checkout,
    review_id: str,
    progress: Progress = lambda _: None,
    cancel: threading.Event | None = None,
    agreed: Collection[Answer] | None = None,
) -> Published:
    """`agreed` is what the user was shown. Whatever differs from it by now is not sent."""
    url = _imported(checkout, review_id).settings.target.pull
    with outbox(checkout.home) as box:
        gh = Gh(checkout.root, progress, cancel, keep_fds=(box.descriptor,))
        remote = Remote(gh, url)
        pull, plan = _look(checkout, checkout.ledger.load(review_id), remote)
        ages = (box.age(each.thread) for each in plan.answers if each.reply)
        if (youngest := min((a for a in ages if a is not None), default=IN_FLIGHT)) < IN_FLIGHT:
            gh.wait(IN_FLIGHT - youngest, "an earlier reply may still be on its way")
            pull, plan = _look(checkout, checkout.ledger.load(review_id), remote)
        plan = plan if agreed is None else publishing.as_agreed(plan, agreed)
        sender = _Sender(remote, box, checkout.ledger.masker.text)
        _note_resolved(checkout, review_id, publishing.resolved_by_us(pull))
        outcomes = {}
        for answer in plan.answers:
            outcomes[answer.n] = outcome = sender.send(answer)
            if outcome.resolved:
                _note_resolved(checkout, review_id, [answer.thread])
    checkout.revive()
    return Published(checkout.ledger.load(review_id), plan, outcomes)


def _imported(checkout: Checkout, review_id: str) -> Review:
    review = catalog.load(checkout, review_id)
    if not review.settings.target.pull:
        raise UserError(
            "not_a_pull_request",
            f"Review {review.short_id} did not come from a pull request, so it has no threads to "
            "answer. Start one with `reviewtui import --pr`.",
        )
    return review


def _look(checkout: Checkout, review: Review, remote: Remote) -> tuple[PullRequest, Plan]:
    pull = remote.read()
    commits = CommitFiles(checkout.of(review).tree_of(review), remote)
    unresolved = {each.id for each in pull.threads if not each.resolved}
    fixed = [
        each
        for each in review.findings
        if each.state == "fixed" and each.claim.posting and each.claim.posting.key in unresolved
    ]
    paths = {path for each in fixed for path in fix_in_commit.paths_of(review, each)}
    head = commits.entries(pull.heading.head, paths)
    in_head = [
        each.n
        for each in fixed
        if fix_in_commit.holds_fix(review, each, head, commits.blobs, merging.merged)
    ]
    return pull, publishing.plan(review, pull, in_head, partial(outgoing.text, checkout, review))


def _note_resolved(checkout: Checkout, review_id: str, threads: Collection[str]) -> None:
    """So that a thread which someone opens again is not resolved over their head."""
    if threads:
        checkout.ledger.update(
            review_id,
            lambda now: [
                event
                for each in now.findings
                if not each.remains and each.claim.posting and each.claim.posting.key in threads
                for event in noted_closed(each)
            ],
        )


class _Sender:
    """One write at a time. A failure stops no other thread, unless it would meet them all."""

    def __init__(self, remote: Remote, box: Outbox, mask: Callable[[str], Masked]) -> None:
        self._remote, self._box, self._mask = remote, box, mask
        self._has_written = False
        self._stop: UserError | None = None

    def send(self, answer: Answer) -> Outcome:
        if self._stop:
            return Outcome(error=f"Not tried. {self._stop.message}", exit_code=self._stop.exit_code)
        done = Outcome()
        try:
            if answer.reply:
                self._remote.gh.patiently(lambda: self._reply(answer))
                done = done._replace(replied=True)
            if answer.resolve:
                self._pause()
                self._remote.resolve(answer.thread)
        except UserError as error:
            if not isinstance(error, Rejected | Unanswered):
                self._stop = error
            return done._replace(error=error.message, exit_code=error.exit_code)
        return done._replace(resolved=answer.resolve)

    def _pause(self) -> None:
        self._remote.gh.wait(PAUSE if self._has_written else 0)
        self._has_written = True

    def _reply(self, answer: Answer) -> None:
        self._pause()
        # Another clone may have answered since the plan was made, or our own last try.
        if publishing.has_landed(answer, self._remote.remarks(answer.thread)):
            return
        self._box.sending(answer.thread)
        try:
            visible = self._remote.reply(answer.thread, self._mask(answer.reply))
        except (Rejected, Limited):
            self._box.answered(answer.thread)
            raise
        except Unanswered:
            if not publishing.has_landed(answer, self._remote.remarks(answer.thread)):
                raise
            visible = True
        self._box.answered(answer.thread)
        if not visible:
            raise Refused(
                "You have just begun a review on GitHub, and a reply joined that draft, where "
                "nobody sees it. Submit or discard the review, then publish again."
            )
