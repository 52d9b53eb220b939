"""Telling the user, the sidebar and the session that asked how a review stands."""

import contextlib
import os
import threading
import time

from reviewtui.core.disk import read_text, remove, write_private
from reviewtui.core.engine import queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.live import delivery, wake
from reviewtui.core.errors import UserError
from reviewtui.core.panes import multiplexers, notify
from reviewtui.core.prompts import live_messages, prompts
from reviewtui.core.review.model.agent_names import NOBODY
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import attention, status
from reviewtui.core.store import dashboards, repositories, sessions, workers
from reviewtui.core.store.paths import folder
from reviewtui.core.text.safe import one_line
from reviewtui.core.views import notices, progress


def _about(checkout: Checkout, review: Review) -> str:
    name = repositories.at(checkout.home, checkout.root).name
    return one_line(f"{name} ({review.settings.branch or 'detached HEAD'})")


def _is_watched(review: Review) -> bool:
    return any(
        each.review == review.id
        and time.time() < each.watched_until
        and multiplexers.has_the_keys(each.terminal)
        for each in dashboards.open_now()
    )


def _notify(checkout: Checkout, review: Review) -> None:
    if _is_watched(review):
        return
    pane = multiplexers.surface_of(dashboards.nearest(checkout.home, checkout.root))
    masked = checkout.ledger.masker.text
    notify.notify(masked(notices.notice(review)), masked(_about(checkout, review)), pane)


def announce(checkout: Checkout, review: Review) -> None:
    """Tell the user once for each state that needs them, and the session that asked at the end."""
    now, settings = status.status(review), review.settings
    if now in status.WORKING:
        return
    mark = f"{now} {review.number} {tuple(review.limits)}"
    if now == "incomplete":  # a retry that fails is news again
        mark += f" {sum(bool(c.result and c.result.failure) for c in review.calls)}"
    needs = [each.key for each in attention.needs(review)] if now == "triage" else []
    if now == "triage" and review.reason.kind in notices.VOIDED:
        needs.append(review.reason.kind)
    author = review.agents.author
    agent = review.asker or (author if author.is_live else NOBODY)
    session = None
    with checkout.ledger.transaction() as db:
        if not workers.is_news(checkout.ledger, review.id, mark, needs):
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


def show_progress(checkout: Checkout, review: Review, shown: str) -> str:
    """Keep the review's entry in cmux's sidebar current. Returns what it shows now."""
    now = status.status(review)
    text = f"{now}, round {review.number}/{review.limits.rounds}"
    if text != shown and multiplexers.inside_cmux():
        share = min(review.number / review.limits.rounds, 1) if now in status.WORKING else None
        entry = f"{text} · {_about(checkout, review)}"
        _show(checkout.home, review.id, entry if now in status.UNFINISHED else "", share)
    return text


def clear_sidebar(home: str, review_id: str) -> None:
    if os.path.exists(os.path.join(home, "sidebar", review_id)):
        _show(home, review_id, "", None)


def _show(home: str, review_id: str, text: str, share: float | None) -> None:
    """The entry stays in the workspace where it appeared, wherever a later worker is started."""
    path = os.path.join(folder(home, "sidebar"), review_id)
    if not os.path.exists(path):
        write_private(path, multiplexers.own_terminal().cmux_workspace.encode())
    notify.show_in_sidebar(notify.Entry(review_id[:8], read_text(path)), text, share)
    if not text:
        remove(path)
