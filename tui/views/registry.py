"""The views, in the order of their tabs."""

from reviewtui.tui import actions
from reviewtui.tui.views import base, changes, decisions, reviews, summary, thread
from reviewtui.tui.views.findings.view import FindingsView

VIEWS: tuple[type[base.View], ...] = (
    FindingsView,
    summary.SummaryView,
    thread.ThreadView,
    changes.ChangesView,
    reviews.ReviewsView,
    decisions.DecisionsView,
)
TABLES = ({"View": [view.opener for view in VIEWS]}, *(view.keys for view in VIEWS), actions.KEYS)
