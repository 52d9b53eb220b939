import pytest

from reviewtui.core.panes import clipboard
from reviewtui.tui import review_actions
from reviewtui.tui.widgets import notice


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """What the dashboard gives a person a few seconds for, a test may take any time over."""
    monkeypatch.setattr(notice, "CHARACTERS_A_SECOND", 0.001)
    monkeypatch.setattr(review_actions, "CONFIRM_SECONDS", 600)
    monkeypatch.setattr(clipboard, "TIMEOUT", 60)
