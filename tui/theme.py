"""Themes, and the symbol and colour of every state. Nothing is told by colour alone."""

import os
from functools import cache
from typing import NamedTuple

from rich.style import Style
from textual.color import Color
from textual.theme import Theme

DARK = Theme(
    "dark",
    primary="#7aa2f7",
    accent="#bb9af7",
    success="#8fd18a",
    warning="#e8b866",
    error="#f7768e",
    foreground="#d5daea",
    background="#16181f",
    surface="#1e212b",
    panel="#2a2e3c",
)
LIGHT = Theme(
    "light",
    primary="#2457c5",
    accent="#7a3ebf",
    success="#1d7532",
    warning="#935c00",
    error="#c4233f",
    foreground="#23262f",
    background="#fbfbf8",
    surface="#efefea",
    panel="#e0e1dc",
    dark=False,
)


class Mark(NamedTuple):
    symbol: str
    role: str


STATES = {
    "open": Mark("▲", "warn"),
    "fixing": Mark("◐", "info"),
    "disputed": Mark("⇄", "accent"),
    "flagged": Mark("⚑", "bad"),
    "fixed": Mark("✔", "good"),
    "skipped": Mark("–", "faint"),
    "refuted": Mark("✗", "faint"),
    "excluded": Mark("○", "faint"),
}
PUT_OFF = Mark("»", "accent")  # skipped until the next review
ASKING = Mark("◔", "info")  # open, with a question about it under way
STATUSES = {
    "approved": Mark("✔", "good"),
    "converged": Mark("✔", "good"),
    "triage": Mark("▲", "warn"),
    "unresolved": Mark("✗", "warn"),
    "incomplete": Mark("!", "bad"),
    "stale": Mark("≠", "bad"),
    "cancelled": Mark("⊘", "faint"),
    "gone": Mark("⊘", "faint"),
    "held": Mark("■", "accent"),
    "reviewing": Mark("◔", "info"),
    "fixing": Mark("◐", "info"),
}
SEVERITIES = {
    "critical": Mark("crit", "bad"),
    "major": Mark("major", "warn"),
    "minor": Mark("minor", "faint"),
    "unclassified": Mark("?", "accent"),
}
CHECKS = {
    "passed": Mark("✔", "good"),
    "failed": Mark("✗", "bad"),
    "unchecked": Mark("○", "faint"),
    "preexisting": Mark("≈", "warn"),
    "justified": Mark("≈", "warn"),
}
STAGES = {
    "queued": Mark("○", "faint"),
    "picked up": Mark("◔", "info"),
    "working": Mark("◐", "info"),
    "done": Mark("✔", "good"),
    "failed": Mark("✗", "bad"),
}


def default_theme() -> str:
    background = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    return LIGHT.name if background in ("7", "15") else DARK.name


class Styles:
    """A theme's styles by role. Roles combine, as in "bad bold"."""

    def __init__(self, theme: Theme) -> None:
        named = theme.to_color_system().generate()
        paper, text = Color.parse(named["background"]), Color.parse(named["foreground"])
        tones = {
            "good": Color.parse(theme.success or named["success"]),
            "warn": Color.parse(theme.warning or named["warning"]),
            "bad": Color.parse(theme.error or named["error"]),
            "info": Color.parse(theme.primary),
            "accent": Color.parse(theme.accent or theme.primary),
        }
        self._roles = {role: Style(color=tone.rich_color) for role, tone in tones.items()}
        self._roles |= {"bold": Style(bold=True), "band": Style(reverse=True, bold=True)}
        self._roles["italic"] = Style(italic=True)
        for role, share in (("faint", 0.62), ("rule", 0.25)):
            blended = Style(color=paper.blend(text, share).rich_color)
            self._roles[role] = Style(dim=True) if theme.ansi else blended
        for role, tone, share in (
            ("cursor", tones["info"], 0.22),
            ("focus", text, 0.09),
            ("added", tones["good"], 0.12),
            ("removed", tones["bad"], 0.12),
        ):
            blended = Style(bgcolor=paper.blend(tone, share).rich_color)
            self._roles[role] = Style(bold=role == "cursor" or None) if theme.ansi else blended
        for role, tone in (("added-word", tones["good"]), ("removed-word", tones["bad"])):
            blended = Style(bgcolor=paper.blend(tone, 0.32).rich_color, bold=True)
            self._roles[role] = Style(underline=True) if theme.ansi else blended
        self.style = cache(self._style)

    def _style(self, roles: str) -> Style:
        return sum((self._roles[role] for role in roles.split()), Style())
