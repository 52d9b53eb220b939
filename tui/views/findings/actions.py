"""The keys of the Findings view. The command line reads them too, so nothing heavy is imported."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from reviewtui.tui.actions import Action, Table, by_name

if TYPE_CHECKING:
    from reviewtui.core.review.model.finding import Finding


def _undoing(finding: Finding) -> str:
    return "drop" if finding.state == "flagged" else "undo fix" if finding.applied else "reopen"


def _overruling(finding: Finding) -> str:
    return "overrule" if finding.history[-1].act == "restate" else ""


def _undecided(label: str) -> Callable[[Finding], str]:
    return lambda finding: label if finding.state in ("open", "excluded") else ""


KEYS: Table = {
    "Decide": (
        Action(
            "fix", "f", "fix", "Have it fixed and checked", "fix",
            ("have findings fixed, and the fixes checked", '1-3,7 --note "keep the API"'),
            moves_on=True, bar="first",
        ),
        Action(
            "skip", "s", "skip", "Skip it", "skip",
            ("leave findings as they are", '2 --note "callers never pass zero"'),
            moves_on=True, bar="first", label_for=_undecided("skip"),
        ),
        Action(
            "refute", "r", "refute", "Rebut it, and get a ruling", "refute",
            ("send a rebuttal and get a ruling", '2 --note "the caller locks"'),
            moves_on=True, bar="first", label_for=_undecided("refute"),
        ),
        Action(
            "follow", "full_stop", "follow", "Do as the author advises", "follow",
            ("do as the author advises", "--all"), moves_on=True, bar="first",
        ),
        Action(
            "follow_all", "greater_than_sign", "follow all", "Do as advised for all, after asking",
            anywhere=True,
        ),
        Action(
            "preview", "P", "preview", "Make the fix and show it first", "preview",
            bar="later", alone=True,
        ),
        Action("alternative", "m", "other fix", "Pick another way to fix it"),
        Action(
            "done", "d", "done", "Say that you have fixed it yourself", "done",
            ("say that you have fixed findings yourself", "1"),
            moves_on=True, bar="later", label_for=_undecided("done"),
        ),
        Action(
            "fix_note", "F", "fix…", "Fix it, with a note", "fix",
            asks="Fix {}, with this note for the author:", moves_on=True,
        ),
        Action(
            "skip_note", "S", "skip…", "Skip it, with a note", "skip",
            asks="Skip {}, because (it is remembered):", moves_on=True,
        ),
        Action(
            "later", "l", "later", "Put it off until the next review", "defer",
            moves_on=True, bar="later", label_for=_undecided("later"),
        ),
        Action(
            "refute_note", "R", "refute…", "Rebut it in your own words", "refute",
            asks="Refute {}. Your rebuttal:", moves_on=True,
        ),
        Action(
            "overrule", "O", "overrule", "Refute it on your word alone", "overrule",
            asks="Overrule the reviewer on {}, because:", moves_on=True, bar="first",
            label_for=_overruling,
        ),
        Action(
            "edit", "e", "edit", "Fix it in your editor", bar="later",
            label_for=lambda finding: _undecided("edit")(finding) if finding.anchor.source else "",
        ),
        Action(
            "keep", "y", "keep", "Keep a flagged fix", "keep",
            ("keep a flagged fix", '1 --note "the caller had to change too"'),
            asks="Keep the flagged fix of {}, because:", moves_on=True, bar="first",
        ),
        Action("undo_last", "u", "undo", "Undo the last decision", "take_back", anywhere=True),
        Action(
            "undo", "U", "undo this", "Undo this one, or drop its fix", "undo",
            ("take back a fix or a decision", "1"), bar="first", label_for=_undoing,
        ),
        Action(
            "redo", "ctrl+r", "redo", "Bring back the fix that an undo removed", "redo",
            ("bring back what an undo removed", "1"), bar="first",
        ),
        Action("earlier", "ctrl+e", "earlier fix", "Bring back an earlier fix", "redo_earlier"),
        Action("mark", "space", "mark", "Mark it, to decide several"),
        Action("group", "equals_sign", "group", "Join the marked findings"),
        Action(
            "ungroup", "minus", "ungroup", "Split its group up", "part",
            ("take findings out of their groups", "4"),
        ),
        Action("add", "plus", "add", "Add a finding of your own here"),
        Action("fix_admitted", "A", "fix all", "Fix all that the gate admits"),
        Action("skip_minor", "M", "skip minor", "Skip all minor findings"),
    ),
    "Ask": (
        Action(
            "ask", "a", "ask", "Ask the reviewer about it", "ask",
            ("ask the reviewer about a finding", '2 --note "which input triggers it?"'),
            asks="Ask the reviewer about {}:", bar="later", alone=True,
        ),
        Action(
            "advise", "ctrl+a", "advise", "Ask the author for advice", "advise",
            ("get the author's advice on open findings", ""),
        ),
        Action(
            "verify", "v", "test it", "Have a skeptic put it to a test", "verify",
            ("have a skeptic put findings to a test", "1 2"), bar="later",
        ),
        Action("show_test", "V", "its test", "Show or hide its test and the output"),
        Action(
            "drop", "ctrl+d", "drop test", "Drop its test, which is wrong", "drop_test",
            ("drop a skeptic's test that is wrong", "1"), alone=True,
        ),
        Action("split", "p", "split", "Split unread text into findings", "split", bar="first"),
    ),
    "Move": (Action("next_open", "tab", "next open", "To the next open finding", anywhere=True),),
    "View": (
        Action("search", "slash", "search", "Search the findings or the change", anywhere=True),
        Action("filter", "i", "filter", "Change the filter", anywhere=True),
        Action("sort", "o", "sort", "Change the order", anywhere=True),
    ),
}  # fmt: skip
ON_FINDINGS = by_name(KEYS)
