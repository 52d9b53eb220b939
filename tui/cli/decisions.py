"""`decisions` and `learn`."""

from argparse import Namespace

from reviewtui.core.engine.api import remembered
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.lessons import RULES_FILE, Lessons, Rule
from reviewtui.core.text.safe import flowed, plural
from reviewtui.core.views import decisions
from reviewtui.tui.cli import output
from reviewtui.tui.cli.here import open_checkout

INTERRUPTED = 130


def list_decisions(options: Namespace) -> int:
    checkout = open_checkout()
    dropped = remembered.forget(checkout, options.forget) if options.forget else []
    if options.json:
        entries = map(decisions.entry_document, remembered.entries(checkout))
        output.document({"decisions": list(entries), "forgotten": [each.id for each in dropped]})
    elif dropped:
        output.result("\n".join(f"Forgot {each.id}: {flowed(each.title)}" for each in dropped))
    else:
        output.result(decisions.listing(remembered.entries(checkout)))
    return 0


def learn_rules(options: Namespace) -> int:
    from reviewtui.core.engine.api import learn  # slow to import, and `decisions` does without
    from reviewtui.tui.cli.dashboard import on_terminal

    checkout = open_checkout()
    if options.undo:
        return _undo(checkout, options.json)
    lessons = learn.state(checkout)
    if not (options.yes and lessons.proposed):  # a yes is to the rules that were shown
        asked, line = learn.ask(checkout, options.agent), output.StatusLine()
        try:
            lessons = learn.wait(
                checkout, asked, lambda: line.show(lambda: f"{asked.agent} is reading")
            )
        except KeyboardInterrupt:
            output.progress("Interrupted. The agent goes on; `reviewtui learn` shows its rules.")
            return INTERRUPTED
        finally:
            line.end()
    rules, asks = lessons.proposed, on_terminal() and not (options.yes or options.json)
    chosen = {each.id: each.text for each in rules} if options.yes else {}
    for number, rule in enumerate(() if options.json else rules, 1):
        output.result(decisions.rule_text(lessons, rule, number))
        if asks and (text := _wording(checkout, rule)):
            chosen[rule.id] = text
    written = learn.accept(checkout, chosen) if chosen else []
    if options.json:
        shown = [decisions.rule_document(each) for each in rules]
        output.document({"rules": shown, "written": bool(written)})
    else:
        output.result(_closing(lessons, written, bool(learn.state(checkout).proposed)))
    return 0


def _wording(checkout: Checkout, rule: Rule) -> str:
    """The rule as the person accepts it. It is empty if they reject it, or leave it for now."""
    from reviewtui.core.engine.api import learn

    try:
        answer = input("   [a]ccept, [e]dit, [r]eject, or Enter to leave it: ").strip().lower()
        if answer in ("e", "edit"):
            return input("   Your wording: ").strip()
    except EOFError:
        return ""
    if answer in ("r", "reject"):
        learn.reject(checkout, [rule.id])
    return rule.text if answer in ("a", "accept", "y", "yes") else ""


def _closing(lessons: Lessons, written: list[str], waiting: bool) -> str:
    if written:
        added = f"Added {plural(len(written), 'rule')} to {RULES_FILE}."
        return f"{added} Commit it to share that, or take it back with `reviewtui learn --undo`."
    if waiting:
        return (
            f"Nothing was written. `reviewtui learn --yes` adds what is proposed to {RULES_FILE}."
        )
    return "Nothing was written." if lessons.proposed else decisions.why_no_rules(lessons)


def _undo(checkout: Checkout, as_json: bool) -> int:
    from reviewtui.core.engine.api import learn

    rules = learn.undo(checkout)
    if as_json:
        output.document({"rules": list(map(decisions.rule_document, rules)), "written": False})
    else:
        taken = f"Took {plural(len(rules), 'rule')} out of {RULES_FILE}."
        output.result(f"{taken} `reviewtui learn --yes` adds what is proposed again.")
    return 0


COMMANDS = {"decisions": list_decisions, "learn": learn_rules}
