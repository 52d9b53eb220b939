"""The pages that explain: the welcome for a repository with no review, and the help."""

from collections.abc import Mapping, Sequence

from reviewtui.core.engine.checkout import Checkout
from reviewtui.tui import theme
from reviewtui.tui.keys import Keymap
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.widgets.bars import Hint

FOR_NOW = 7
_IN_FULL = {("fix_note", "answer"): "Answer the author, who then fixes it"}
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
    "? title": "plausible: the reviewer has not confirmed it",
    "» put off": "it comes back in the next review",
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


def welcome(writer: LineWriter, checkout: Checkout, pull: str) -> Lines:
    yield writer.blank()
    yield writer.row([("reviewtui", "info bold")])
    yield from writer.prose("One agent reviews, another fixes, and you decide with one key.")
    yield from writer.heading("No review here yet")
    yield from writer.offer("start", "Review your changes now")
    if pull:
        yield from writer.offer("import_pr", f"Work through pull request {pull}")
    yield writer.blank()
    for way in (
        "Or type `/msg-review` in Claude Code or Codex, and it appears here.",
        "`reviewtui demo` lets you try it, with no account.",
    ):
        yield from writer.prose(way, "faint")
    yield from writer.heading("Your set-up")
    from reviewtui.hooks import in_use  # slow, and so after the lines above are shown
    from reviewtui.hooks.doctor import diagnose

    use = in_use.find(checkout.root)
    for each in filter(use.concerns, (*use.roles, *diagnose(checkout.root, brief=True))):
        if each.status == "ok" and each.name in ("git", "repository", "configuration", "ledger"):
            continue
        symbol, role = _DIAGNOSES[each.status]
        spans = [(each.name, "bold"), (f" {each.detail}", "")]
        yield from writer.wrapped(spans, [(f"{symbol} ", role)])
        if each.remedy:
            yield from writer.prose(each.remedy, "faint", [("  ", "")])


def keys_for_now(keymap: Keymap, hints: Sequence[Hint]) -> dict[str, str]:
    """The first few of the key bar's commands and the way to move, each with what it does."""
    found = {}
    for hint in hints[:FOR_NOW]:
        name, label = (hint, "") if isinstance(hint, str) else hint
        found[name] = _IN_FULL.get((name, label), keymap.actions[name].help)
    return found | {"down": "Move down", "up": "Move up"}


def brief_page(commands: Mapping[str, str], writer: LineWriter) -> Lines:
    width = max(len(writer.key(name)) for name in commands) + 2
    for name, meaning in commands.items():
        yield from writer.wrapped([(meaning, "")], [(writer.key(name).ljust(width), "info bold")])


def help_page(keymap: Keymap, writer: LineWriter) -> Lines:
    for index, (title, commands) in enumerate(keymap.table.items()):
        yield from list(writer.heading(title))[0 if index else 1 :]
        for each in commands:
            own = keymap.keys[each.id] or [writer.key(each.id)]
            names = " ".join(own if writer.width > 56 else own[:1])
            lead = [(names.ljust(10 if writer.width > 56 else 3) + " ", "info bold")]
            yield from writer.wrapped([(each.help, "")], lead)
    yield from writer.heading("Symbols")
    for state, (symbol, role) in theme.STATES.items():
        lead = [(f"{symbol} {state:<9}", role)]
        yield from writer.wrapped([(_MEANINGS[state], "")], lead)
    for sign, meaning in _SIGNS.items():
        yield from writer.wrapped([(meaning, "")], [(f"{sign:<11}", "accent")])
    yield from writer.wrapped([("new findings by round", "")], [("●6━━●2━━○  ", "info")])
    yield from writer.heading("Evidence for a fix")
    for word, meaning in _EVIDENCE.items():
        yield from writer.wrapped([(meaning, "")], [(f"{word:<11}", "good")])
