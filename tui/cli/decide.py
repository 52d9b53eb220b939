"""Commands that act on a review or its findings."""

from argparse import Namespace

from reviewtui.core.engine.api import actions, catalog, following
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.protocol.text import flowed
from reviewtui.core.review.transitions import decisions
from reviewtui.tui.actions import ACTIONS
from reviewtui.tui.cli import output, sandbox, wait
from reviewtui.tui.cli.show import open_workspace, print_review


def _chosen(options: Namespace) -> tuple[Workspace, str]:
    workspace = open_workspace()
    return workspace, catalog.resolve(workspace, options.id)


def on_findings(options: Namespace) -> int:
    workspace, review_id = _chosen(options)
    action = ACTIONS["overrule" if getattr(options, "overrule", False) else options.command].rule
    review, refusals = actions.decide(workspace, review_id, action, options.numbers, options.note)
    for refusal in refusals.values():
        output.progress(refusal)
    if not options.detach and any(
        review.finding(n).todo or review.finding(n).watching for n in options.numbers
    ):
        review = wait.settle(workspace, review_id)
    findings = [review.finding(n) for n in dict.fromkeys(options.numbers)]
    if options.json:
        print_review(workspace, review, as_json=True)
    else:
        lines = (
            f"{f.n}. {f.state}"
            + (f" ({f.evidence})" if f.evidence else "")
            + (f": {flowed(f.reason)}" if f.reason else "")
            for f in findings
        )
        output.result("\n".join([f"Review {review.short_id}", *lines]))
    reached = all(decisions.reached(options.command, each) for each in findings)
    return int(bool(refusals) or not (reached or options.detach))


def on_review(options: Namespace) -> int:
    workspace, review_id = _chosen(options)
    act = {"submit": actions.submit, "retry": actions.retry}[options.command]
    return wait.finish(workspace, act(workspace, review_id), options)


def wait_for_review(options: Namespace) -> int:
    workspace, review_id = _chosen(options)
    if (until := options.until_round) or following.may_only_read(workspace):
        return wait.follow(workspace, review_id, options, until, options.timeout, bool(until))
    review = wait.settle(workspace, review_id, options.timeout)
    print_review(workspace, review, options.json)
    return wait.exit_code(review, options)


def resume(options: Namespace) -> int:
    if go_on := options.go_on or options.rounds is not None:
        sandbox.divert_resume(options)
    workspace, review_id = _chosen(options)
    if go_on:
        return wait.finish(workspace, actions.resume(workspace, review_id, options.rounds), options)
    review = catalog.load(workspace, review_id)
    if options.wait:
        return wait.finish(workspace, review, options)
    print_review(workspace, review, options.json)
    return 0 if options.detach else wait.exit_code(review, options)


def cancel(options: Namespace) -> int:
    workspace, review_id = _chosen(options)
    review = actions.cancel(workspace, review_id)
    print_review(
        workspace, review if options.detach else wait.settle(workspace, review_id), options.json
    )
    return 0


COMMANDS = {
    **{each.id: on_findings for each in ACTIONS.values() if each.command},
    "submit": on_review,
    "retry": on_review,
    "wait": wait_for_review,
    "resume": resume,
    "cancel": cancel,
}
