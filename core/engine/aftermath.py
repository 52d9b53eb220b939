"""What a worker does around its steps: telling people, and keeping scratch files in order."""

import contextlib
import os
import shutil
import threading

from reviewtui.core.engine import live, views, waking
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.engine.writing import tree_lock
from reviewtui.core.errors import UserError
from reviewtui.core.panes import notify
from reviewtui.core.protocol import live_messages, prompts
from reviewtui.core.protocol.text import one_line, plural
from reviewtui.core.repo import scratch
from reviewtui.core.review import status
from reviewtui.core.review.patches import Snapshot
from reviewtui.core.review.settings import LINT
from reviewtui.core.review.state import Review
from reviewtui.core.review.workflows import is_live
from reviewtui.core.store import dashboards, mailbox
from reviewtui.core.views import report

_warming = threading.Lock()


def notice(review: Review) -> str:
    """One line for a notification, in our own words only."""
    now, short = status.status(review), review.short_id
    if now == "triage":
        waiting = sum(each.remains for each in review.findings)
        return f"Review {short}, round {review.number}: {plural(waiting, 'finding')} to decide."
    if now == "held" and review.hold:
        limit = {"rounds": "its round limit", "scope": "a change of scope"}.get(
            review.hold.cause, "its budget"
        )
        return f"Review {short} is held at {limit}. To go on: {report.next_command(review)}"
    if now == "incomplete":
        return f"Review {short} is incomplete. To go on: {report.next_command(review)}"
    return f"Review {short}: {report.headline(review)}"


def _notify(workspace: Workspace, review: Review) -> None:
    # A worktree's folder need not bear the repository's name.
    shared = os.path.basename(os.path.dirname(workspace.home)) == ".git"
    name = os.path.basename(workspace.main_checkout if shared else workspace.root)
    about = one_line(f"{name} ({review.settings.branch or 'detached HEAD'})")
    notify.notify(notice(review), about, dashboards.open_pane(workspace.home, workspace.root))


def announce(workspace: Workspace, review: Review) -> None:
    """Tell the user once for each state that needs them, and the session that asked at the end."""
    now, settings = status.status(review), review.settings
    mark = f"{now} {review.number} {tuple(review.limits)}"
    if now == "incomplete":  # a retry that fails is news again
        mark += f" {sum(bool(c.result and c.result.failure) for c in review.calls)}"
    agent = settings.asker or (settings.author if is_live(settings.author) else None)
    session = None
    with workspace.ledger.transaction() as db:
        sql = "UPDATE reviews SET told = ?1 WHERE id = ?2 AND told != ?1"
        if not db.execute(sql, (mark, review.id)).rowcount:
            return
        # A failure is the user's to mend. Mail about it would only keep the author from stopping.
        if agent and now not in ("triage", "incomplete"):
            session = mailbox.find_session(db, agent.partition(":")[2])
            report = views.report_text(workspace, review)
            text = prompts.outcome_notice(report)
            live.send(workspace, review, agent, mark, text, live_messages.NOTHING)
    # In threads: the next action must not wait for a slow client or notifier.
    if session and mailbox.is_alive(session):
        threading.Thread(target=waking.rouse, args=(workspace, session)).start()
    with contextlib.suppress(UserError):
        if now != "cancelled" and workspace.config(settings.ignore_repo_config).notify:
            threading.Thread(target=_notify, args=(workspace, review)).start()


def show_progress(review: Review, shown: str) -> str:
    """Keep cmux's sidebar current. Returns what it shows now."""
    now = status.status(review)
    text = f"{now}, round {review.number}/{review.limits.rounds}"
    if text != shown:
        working = now in status.WORKING
        progress = min(review.number / review.limits.rounds, 1) if working else None
        notify.show_in_sidebar(text if working or now in status.NEEDS_PERSON else "", progress)
    return text


def warm_pool(workspace: Workspace, review: Review) -> None:
    """Make the first scratch copy while the reviewer works, so that the first fix need not."""
    settings = review.settings
    pool = scratch.Pool(workspace.git)
    fixes = settings.author and not is_live(settings.author) and review.mode != "report"
    if not fixes or settings.reviewer == LINT or os.path.isdir(pool.folder):
        return

    def warm() -> None:
        # A fault here will come again, and be reported, when a fix needs the copy.
        with contextlib.suppress(UserError, OSError):
            snapshot = Snapshot.load(review.round.opened.snapshot, workspace.ledger)
            with pool.lease(workspace.tree_of(review), snapshot):
                pass
        _warming.release()

    if review.round.opened.snapshot and _warming.acquire(blocking=False):
        threading.Thread(target=warm).start()


def tidy(workspace: Workspace, review: Review) -> None:
    """Remove what this review no longer needs, and what killed workers left."""
    ledger = workspace.ledger
    if ledger.query("SELECT 1 FROM journal"):
        with contextlib.suppress(UserError), tree_lock(workspace, None):
            pass  # taking the lock puts half-written files back
    with ledger.connection() as db:
        db.execute("DELETE FROM activity WHERE review = ?", (review.id,))
        mail = db.execute(
            "SELECT 1 FROM mail WHERE review = ? AND state != 'done'", (review.id,)
        ).fetchone()
    work = os.path.join(workspace.home, "work", review.id)
    for folder in (f"{work}-calls", *(() if mail else (work,))):
        shutil.rmtree(folder, ignore_errors=True)
    if os.path.exists(aside := f"{work}-shelf"):
        with contextlib.suppress(UserError), tree_lock(workspace, None):
            if not any(each.watching for each in ledger.load(review.id).findings):
                shutil.rmtree(aside, ignore_errors=True)
    if not ledger.is_going_on(workspace.root, workspace.git_folder):
        with _warming:
            scratch.Pool(workspace.git).clear(keep_reusable=False)
    scratch.clear_orphans()
