"""The pages that explain: the welcome for a repository with no review, and the help."""

from collections.abc import Mapping

from reviewtui.core.engine.checkout import Checkout
from reviewtui.tui import actions, theme
from reviewtui.tui.layout import Lines, LineWriter

_DIAGNOSES = {
    "ok": theme.CHECKS["passed"],
    "warning": theme.Mark("!", "warn"),
    "failed": theme.CHECKS["failed"],
}
_MEANINGS = {
    "open": "undecided",
    "fixing": "its fix is under way",
    "disputed": "a ruling is under way",
    "flagged": "its fix failed a check",
    "fixed": "its fix is in the tree",
    "skipped": "left as it is",
    "refuted": "not a fault",
    "excluded": "below the gate",
}
_SIGNS = {
    "↻ repeat": "raised before",
    "→f": "the key that the author advises",
    "±f": "its fix is previewed, and ready",
    "✗f": "its preview failed a check",
    "+1": "one more finding on this row",
    "#3": "in Changes: written by fix 3",
    "?": "in Changes: by no fix that we know",
}
_EVIDENCE = {
    "applied": "it parses; no check vouches for it",
    "checked": "the project's check passed with it",
    "confirmed": "the reviewer found it sound",
    "proven": "a test fails without it and passes with it",
}


def welcome(pen: LineWriter, checkout: Checkout, pull: str) -> Lines:
    yield pen.blank()
    yield pen.row([("reviewtui", "info bold")])
    yield from pen.prose("One agent reviews, another fixes, and you decide with one key.")
    yield from pen.heading("No review here yet")
    yield from pen.offer("start", "Review your changes now")
    if pull:
        yield from pen.offer("import_pr", f"Work through pull request {pull}")
    yield pen.blank()
    for way in (
        "Or type `/msg-review` in Claude Code or Codex, and it appears here.",
        "`reviewtui demo` lets you try it, with no account.",
    ):
        yield from pen.prose(way, "faint")
    yield from pen.heading("Your set-up")
    from reviewtui.hooks.doctor import diagnose  # slow, and so after the lines above are shown

    for each in diagnose(checkout.root, brief=True):
        if each.status == "ok" and each.name in ("git", "repository", "configuration", "ledger"):
            continue
        symbol, role = _DIAGNOSES[each.status]
        spans = [(each.name, "bold"), (f" {each.detail}", "")]
        yield from pen.wrapped(spans, [(f"{symbol} ", role)])
        if each.remedy:
            yield from pen.prose(each.remedy, "faint", [("  ", "")])


def help_page(pen: LineWriter, shown: Mapping[str, list[str]]) -> Lines:
    for index, (title, commands) in enumerate(actions.GROUPS.items()):
        yield from list(pen.heading(title))[0 if index else 1 :]
        for each in commands:
            own = shown[each.id] or [pen.key(each.id)]
            names = " ".join(own if pen.width > 56 else own[:1])
            lead = [(names.ljust(10 if pen.width > 56 else 3) + " ", "info bold")]
            yield from pen.wrapped([(each.help, "")], lead)
    yield from pen.heading("Symbols")
    for state, (symbol, role) in theme.STATES.items():
        lead = [(f"{symbol} {state:<9}", role)]
        yield from pen.wrapped([(_MEANINGS[state], "")], lead)
    for sign, meaning in _SIGNS.items():
        yield from pen.wrapped([(meaning, "")], [(f"{sign:<11}", "accent")])
    yield from pen.wrapped([("new findings by round", "")], [("●6━━●2━━○  ", "info")])
    yield from pen.heading("Evidence for a fix")
    for word, meaning in _EVIDENCE.items():
        yield from pen.wrapped([(meaning, "")], [(f"{word:<11}", "good")])
