"""Commands that act on a review or its findings."""

from argparse import Namespace
from textwrap import indent

from reviewtui.core.engine import outgoing, queries, role_choice
from reviewtui.core.engine.api import actions, catalog, waiting
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.task import KINDS
from reviewtui.core.review.rules import advising, decisions, following
from reviewtui.core.text.safe import flowed, numbered, safe
from reviewtui.core.views import report
from reviewtui.core.views.models import FindingView
from reviewtui.tui.actions import OWN
from reviewtui.tui.cli import output, sandbox, wait
from reviewtui.tui.cli.here import open_checkout
from reviewtui.tui.cli.parser import FINDING_COMMANDS, REVIEW_COMMANDS
from reviewtui.tui.cli.show import print_review
from reviewtui.tui.views.findings.actions import ON_FINDINGS

_SECOND_STAGE = {"preview": "trial", "verify": "reproduce"}


def _chosen(options: Namespace, stuck: str = "") -> tuple[Checkout, str]:
    checkout = open_checkout()
    return checkout, catalog.resolve(checkout, options.id, stuck)


def on_findings(options: Namespace) -> int:
    checkout, review_id = _chosen(options)
    variants = ("overrule", "preview", "earlier", "later")
    variant = next((v for v in variants if getattr(options, v, 0)), None)
    action, before = ON_FINDINGS[variant or options.command].rule, catalog.load(checkout, review_id)
    left = action == "follow" and _take_all_advice(checkout, before, options)
    if len(options.numbers) > 1 and (
        against := following.against_advice(before, action, options.numbers)
    ):
        output.progress(f"warning: this goes against the author's advice on {numbered(against)}.")
    if action == "follow" and not options.numbers:
        _print_findings(checkout, before, [], action, options.json)
        return int(left)
    numbers = options.numbers or [each.n for each in before.findings if each.undecided]
    asked = options.numbers or advising.unadvised(before)
    review, refusals = actions.decide(checkout, review_id, action, asked, options.note)
    for refusal in refusals.values():
        output.progress(refusal)
    if not options.detach and any(
        review.finding(n).tasks or review.finding(n).is_edited_in_place for n in numbers
    ):
        review = wait.settle(checkout, review_id, extra=(action, _SECOND_STAGE.get(action, "")))
    # A question that was refused has no answer, and an earlier one's must not pass for it.
    shown = "" if action == "ask" and refusals else action
    _print_findings(checkout, review, numbers, shown, options.json)
    reached = all(decisions.reached(action, review.finding(n)) for n in numbers)
    return int(bool(refusals) or left or not (reached or options.detach))


def _take_all_advice(checkout: Checkout, review: Review, options: Namespace) -> bool:
    """With --all, set the numbers and say what they come to. Returns whether any are left out."""
    if options.numbers and options.all:
        raise UserError("usage", "Give either numbers or --all.")
    if options.numbers:
        return False
    decisions.require_active(review)
    plan = following.plan(review, queries.code_changed(checkout, review, review.findings))
    if not options.all:
        would = f", which comes to {plan.tally}" if plan.numbers else ""
        raise UserError("usage", f"Name the findings, or give --all{would}.")
    output.progress(
        f"As advised: {plan.tally}." if plan.numbers else "There is no advice to follow."
    )
    for why, numbers in plan.left.items():
        ask = " `reviewtui advise` asks for it." if why == following.NO_ADVICE else ""
        output.progress(f"Left for you: {numbered(numbers, 40)} ({why}).{ask}")
    options.numbers = plan.numbers
    return bool(plan.left)


def _print_findings(
    checkout: Checkout, review: Review, numbers: list[int], action: str, as_json: bool
) -> None:
    if as_json:
        print_review(checkout, review, as_json=True)
        return
    review = outgoing.record(checkout, review)
    lines = [f"Review {review.short_id}"]
    named = dict.fromkeys(f.n for n in numbers for f in review.group_of(review.finding(n)))
    for finding in map(review.finding, named):
        evidence = f" ({finding.evidence})" if finding.evidence else ""
        reason = f": {flowed(finding.reason)}" if finding.reason else ""
        lines.append(f"{finding.n}. {finding.state}{evidence}{reason}")
        details = (
            report.advice_lines(finding.advice) if action == "advise" and finding.advice else []
        )
        extras = (each for each in finding.tasks if each.kind == action and not each.blocks)
        details += [each.failure.message for each in extras if each.failure]
        if action == "verify":
            verdict = str(finding.verdict.reason) if finding.verdict else ""
            details += filter(
                None,
                (
                    FindingView(finding, None).test_line,
                    "" if verdict == finding.reason else verdict,
                ),
            )
        if finding.fix and finding.fix.proof and finding.state == "fixed":
            details.append(finding.fix.proof.reason)
        lines += [f"   {flowed(each)}" for each in details]
        if action not in ("fix", "preview") and not any(
            each.kind == action for each in finding.tasks
        ):
            lines += [indent(safe(each.answer), "   ") for each in finding.answered(action)[-1:]]
        if action == "preview" and finding.preview:
            patch = finding.preview.patch
            lines += [f"   {c.name} {c.result}: {c.detail}".rstrip(": ") for c in patch.checks]
            lines.append(queries.view(checkout, review).diff_of(patch))
    output.result("\n".join(lines))


def group(options: Namespace) -> int:
    checkout, review_id = _chosen(options)
    review = actions.join(checkout, review_id, options.numbers)
    _print_findings(checkout, review, options.numbers, "group", options.json)
    return 0


def on_review(options: Namespace) -> int:
    checkout, review_id = _chosen(options)
    rule = getattr(actions, OWN[options.command].rule)
    note = [options.note] if "note" in options else []
    return wait.finish(checkout, rule(checkout, review_id, *note), options)


def retry(options: Namespace) -> int:
    checkout, review_id = _chosen(options, stuck="incomplete")
    _hand_over(checkout, review_id, options)
    before = catalog.load(checkout, review_id)
    act = actions.retry_at_reset if options.at_reset else actions.retry
    return _go_on(checkout, before, act(checkout, review_id), options)


def _go_on(checkout: Checkout, before: Review, review: Review, options: Namespace) -> int:
    for each in review.assigned[len(before.assigned) :]:
        output.progress(f"warning: The {each.part}'s session has ended, so {each.agent} goes on.")
    return wait.finish(checkout, review, options)


def _hand_over(checkout: Checkout, review_id: str, options: Namespace) -> bool:
    if not (options.reviewer or options.author):
        return False
    session = role_choice.calling_session(checkout)
    caller = session.agent if session else None
    for note in actions.hand_over(checkout, review_id, options.reviewer, options.author, caller):
        output.progress(f"warning: {note}")
    return True


def wait_for_review(options: Namespace) -> int:
    checkout, review_id = _chosen(options)
    if (until := options.until_round) or waiting.may_only_read(checkout):
        return wait.follow(checkout, review_id, options, until, options.timeout, bool(until))
    review = wait.settle(checkout, review_id, options.timeout, extra=KINDS)
    print_review(checkout, review, options.json)
    return wait.exit_code(review, options)


def resume(options: Namespace) -> int:
    if go_on := options.go_on or options.rounds or options.reviewer or options.author:
        sandbox.divert_resume(options)
    checkout, review_id = _chosen(options, stuck="held")
    for other in [] if options.id else catalog.with_status(checkout, "held")[:5]:
        if (short := other["id"][:8]) != review_id[:8]:
            output.progress(f"Review {short} is held. To see it: reviewtui resume {short}")
    if _hand_over(checkout, review_id, options):
        actions.retry(checkout, review_id)
    review = catalog.load(checkout, review_id)
    if go_on:
        resumed = actions.resume(checkout, review_id, options.rounds)
        return _go_on(checkout, review, resumed, options)
    if options.wait:
        return wait.finish(checkout, review, options)
    print_review(checkout, review, options.json)
    return 0 if options.detach else wait.exit_code(review, options)


def cancel(options: Namespace) -> int:
    checkout, review_id = _chosen(options)
    review = actions.cancel(checkout, review_id)
    print_review(
        checkout, review if options.detach else wait.settle(checkout, review_id), options.json
    )
    return 0


COMMANDS = {
    **dict.fromkeys(FINDING_COMMANDS, on_findings),
    **dict.fromkeys(REVIEW_COMMANDS, on_review),
    "group": group,
    "retry": retry,
    "wait": wait_for_review,
    "resume": resume,
    "cancel": cancel,
}
