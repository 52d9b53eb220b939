"""`list` and `show`."""

import json
import time
from argparse import Namespace

from reviewtui.core.engine import outgoing, queries
from reviewtui.core.engine.api import catalog, overview
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.agent_names import named
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules import status
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.store import repositories
from reviewtui.core.text.safe import age, one_line
from reviewtui.core.views import json_output, report
from reviewtui.tui.cli import output
from reviewtui.tui.cli.here import checkout_if_any, open_checkout


def print_review(checkout: Checkout, review: Review, as_json: bool) -> None:
    if as_json:
        output.document(queries.document(checkout, review))
    else:
        output.result(queries.report_text(checkout, review))


def list_reviews(options: Namespace) -> int:
    if options.all:
        return _list_all(options)
    checkout = open_checkout()
    reviews, problems = catalog.summaries(checkout, options.limit)
    for problem in problems:
        output.progress(f"warning: {problem}")
    if options.json:
        reviews = [outgoing.summary(checkout, each) for each in reviews]
        output.document({"reviews": reviews, "warnings": problems})
        return 0
    rows = [
        (
            each["id"][:8],
            status.of_summary(each),
            f"{each['round']}/{each['max_rounds']}",
            _remaining(each),
            f"{each['kind']} {each['workflow']}",
            age(time.time() - each["created"]),
            one_line(each.get("source") or each["branch"] or "-"),
        )
        for each in reviews
    ]
    if rows:
        output.table([("ID", "STATUS", "ROUND", "REMAINING", "REVIEW", "AGE", "BRANCH"), *rows])
    else:
        output.result("No reviews yet. Start one with `reviewtui review`.")
    return 0


def _remaining(row: Document) -> str:
    return ", ".join(f"{n} {severity}" for severity, n in row["remaining"].items() if n) or "-"


def _list_all(options: Namespace) -> int:
    here = checkout_if_any()
    known = overview.known(repositories.at(here.home, here.root) if here else None)
    readings = [overview.read(each, options.limit, outgoing.summary) for each in known]
    overview.revive(readings)
    listed = overview.in_order(row for each in readings for row in each.rows)
    done = sum(row["group"] == overview.DONE for row in listed)
    listed = listed[: len(listed) - max(done - options.limit, 0)]
    troubles = [each.trouble for each in readings if each.trouble]
    warnings = [f"{each.repository.name}: {each.message}" for each in troubles]
    for warning in warnings:
        output.progress(f"warning: {warning}")
    if options.json:
        public = [{key: row[key] for key in row if key != "home"} for row in listed]
        output.document({"reviews": public, "warnings": warnings})
        return 0
    rows = [
        (
            overview.GROUPS[row["group"]].lower(),
            one_line(row["repository"]),
            one_line(row.get("source") or row["branch"] or "-"),
            row["id"][:8],
            status.of_summary(row),
            age(time.time() - row["created"]),
            _remaining(row),
        )
        for row in listed
    ]
    rows += [
        ("unreadable", one_line(each.repository.name), "-", "-", each.cause, "-", "-")
        for each in troubles
    ]
    if rows:
        output.table([("GROUP", "REPOSITORY", "BRANCH", "ID", "STATUS", "AGE", "OPEN"), *rows])
    else:
        output.result("No reviews yet. Start one with `reviewtui review`, in a repository.")
    return 0


def show(options: Namespace) -> int:
    checkout = open_checkout()
    review = catalog.load(checkout, catalog.resolve(checkout, options.id))
    if options.finding:
        _show_finding(checkout, review, options)
    elif options.raw and not options.json:
        transcript = _transcript(checkout, outgoing.exported(checkout, review))
        output.result(checkout.ledger.masker.text(transcript))
    elif options.json or options.format == "text":
        print_review(checkout, review, options.json)
    else:
        from reviewtui.core.views import markdown, sarif

        view = queries.view(checkout, outgoing.exported(checkout, review))
        if options.format == "sarif":
            print(json.dumps(sarif.sarif(view, output.version()), indent=1))
        else:
            output.result(markdown.markdown(view))
    return 0


def _show_finding(checkout: Checkout, review: Review, options: Namespace) -> None:
    if options.raw or options.format != "text":
        raise UserError("usage", "--finding gives text or JSON. Leave out --raw and --format.")
    view = queries.view(checkout, review)
    if options.json:
        output.document(json_output.one_finding(view, options.finding))
    else:
        output.result(report.one_finding(view, options.finding))


def _transcript(checkout: Checkout, review: Review) -> str:
    read, parts = checkout.ledger.get_text, [f"Review {review.id}"]
    for each in review.rounds:
        diff = outgoing.stored_diff(checkout, review, each.opened.diff)
        parts.append(f"######## Round {each.number}: diff\n{diff}")
        for call in (call for call in review.calls if call.round == each.number):
            asked, result = call.request, call.result
            about = f"Round {each.number}: {asked.task}, {asked.role} ({named(asked.agent).label})"
            parts.append(f"######## {about}: prompt\n{read(asked.prompt)}")
            if result:
                failure = f"Failed: {result.failure.message}\n" if result.failure else ""
                parts.append(f"######## {about}: reply\n{failure}{read(result.reply)}")
    return "\n\n".join(parts)


COMMANDS = {"list": list_reviews, "show": show}
