"""The place of a process among the user's panes."""

from typing import NamedTuple


class Terminal(NamedTuple):
    """Where a process runs. What does not apply is empty."""

    tmux_server: str = ""
    tmux_pane: str = ""
    cmux_workspace: str = ""
    cmux_surface: str = ""
