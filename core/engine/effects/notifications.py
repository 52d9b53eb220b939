"""Telling the user, the sidebar and the session that asked how a review stands."""

import contextlib
import os
import threading

from reviewtui.core.engine import queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.live import delivery, wake
from reviewtui.core.errors import UserError
from reviewtui.core.panes import notify
from reviewtui.core.prompts import live_messages, prompts
from reviewtui.core.review.model.agent_names import NOBODY
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import status
from reviewtui.core.store import dashboards, sessions, workers
from reviewtui.core.text.safe import one_line, plural
from reviewtui.core.views import progress
from reviewtui.core.views.models import ReviewView


def notice(review: Review) -> str:
    """One line for a notification, in our own words only."""
    now, short, standing = status.status(review), review.short_id, ReviewView(review).standing
    if now == "triage":
        waiting = sum(each.remains for each in review.findings)
        return f"Review {short}, round {review.number}: {plural(waiting, 'finding')} to decide."
    if now == "held" and review.hold:
        limit = {"rounds": "its round limit", "scope": "a change of scope"}.get(
            review.hold.cause, "its budget"
        )
        return f"Review {short} is held at {limit}. To go on: {standing.command}"
    if now == "incomplete":
        return f"Review {short} is incomplete. To go on: {standing.command}"
    return f"Review {short}: {standing.headline}"


def _notify(checkout: Checkout, review: Review) -> None:
    # A worktree's folder need not bear the repository's name.
    name = os.path.basename(checkout.main_checkout or checkout.root)
    about = one_line(f"{name} ({review.settings.branch or 'detached HEAD'})")
    pane, masked = (
        dashboards.open_pane(checkout.home, checkout.root),
        checkout.ledger.masker.text,
    )
    notify.notify(masked(notice(review)), masked(about), pane)


def announce(checkout: Checkout, review: Review) -> None:
    """Tell the user once for each state that needs them, and the session that asked at the end."""
    now, settings = status.status(review), review.settings
    if now in status.WORKING:
        return
    mark = f"{now} {review.number} {tuple(review.limits)}"
    if now == "incomplete":  # a retry that fails is news again
        mark += f" {sum(bool(c.result and c.result.failure) for c in review.calls)}"
    author = review.agents.author
    agent = review.asker or (author if author.is_live else NOBODY)
    session = None
    with checkout.ledger.transaction() as db:
        if not workers.is_news(checkout.ledger, review.id, mark):
            return
        # A failure is the user's to mend. Mail about it would only keep the author from stopping.
        if agent and now not in ("triage", "incomplete"):
            session = sessions.find(db, agent.session)
            standing = progress.standing(review)
            text = prompts.outcome_notice(standing, queries.report_text(checkout, review))
            gist = prompts.outcome_gist(standing)
            delivery.send(checkout, review, agent, mark, text, live_messages.NOTHING, gist)
    # In threads: the next action must not wait for a slow client or notifier.
    if session and sessions.is_alive(session):
        threading.Thread(target=wake.wake_now, args=(checkout, session)).start()
    with contextlib.suppress(UserError):
        if now != "cancelled" and checkout.config(settings.ignore_repo_config).notify:
            threading.Thread(target=_notify, args=(checkout, review)).start()


def show_progress(review: Review, shown: str) -> str:
    """Keep cmux's sidebar current. Returns what it shows now."""
    now = status.status(review)
    text = f"{now}, round {review.number}/{review.limits.rounds}"
    if text != shown:
        working = now in status.WORKING
        share = min(review.number / review.limits.rounds, 1) if working else None
        notify.show_in_sidebar(text if working or now in status.NEEDS_PERSON else "", share)
    return text
