"""What `publish` would post, or has posted, as text and as JSON."""

from collections.abc import Iterator

from reviewtui.core.pulls.publishing import Answer, Outcome, Published
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.text.safe import one_line, place, plural, safe


def text(published: Published) -> str:
    review, plan, outcomes = published

    def about(n: int) -> str:
        claim = review.finding(n).claim
        return f"{n}. {place(claim.file, claim.line)} {one_line(claim.title)}"

    blocks = [f"{review.settings.target.pull}\n{headline(published)}"]
    for each in plan.answers:
        lines = _told(each, outcomes[each.n]) if outcomes else _proposed(each)
        blocks.append("\n   ".join([about(each.n), *lines]))
    blocks += (f"{about(n)}\n   Not answered: {why}" for n, why in sorted(plan.withheld.items()))
    return safe("\n\n".join(blocks))


def headline(published: Published) -> str:
    _, plan, outcomes = published
    if not plan.answers:
        return "There is nothing to post."
    if outcomes is None:
        replies = sum(bool(each.reply) for each in plan.answers)
        resolved = sum(each.resolve for each in plan.answers)
        return f"This would post {_replies(replies)} and resolve {plural(resolved, 'thread')}."
    replies = sum(each.replied for each in outcomes.values())
    resolved = sum(each.resolved for each in outcomes.values())
    failed = ", ".join(str(n) for n, each in outcomes.items() if each.error)
    done = f"Posted {_replies(replies)} and resolved {plural(resolved, 'thread')}."
    return f"{done} Failed: {failed}. Publishing again repeats no reply." if failed else done


def _replies(count: int) -> str:
    return "1 reply" if count == 1 else f"{count} replies"


def _proposed(answer: Answer) -> Iterator[str]:
    if answer.reply:
        yield f"Reply{', then resolve' if answer.resolve else ''}: {answer.url}"
        yield from (f"| {line}".rstrip() for line in answer.reply.split("\n"))
    else:
        yield f"Resolve, as it is answered already: {answer.url}"


def _told(answer: Answer, outcome: Outcome) -> Iterator[str]:
    did = (["replied"] if outcome.replied else []) + (["resolved"] if outcome.resolved else [])
    if did:
        yield f"{' and '.join(did).capitalize()}: {answer.url}"
    if outcome.error:
        answered = outcome.replied or not answer.reply
        yield f"{'Not resolved' if answered else 'Failed'}: {outcome.error}"


def document(published: Published) -> Document:
    review, plan, outcomes = published

    def answer(each: Answer) -> Document:
        outcome = outcomes[each.n] if outcomes else Outcome()
        return {
            "n": each.n,
            "url": each.url,
            "reply": each.reply or None,
            "resolve": each.resolve,
            "replied": outcome.replied,
            "resolved": outcome.resolved,
            "error": outcome.error or None,
        }

    return {
        "id": review.id,
        "pull_request": review.settings.target.pull,
        "dry_run": outcomes is None,
        "answers": [*map(answer, plan.answers)],
        "withheld": [{"n": n, "reason": why} for n, why in sorted(plan.withheld.items())],
    }
