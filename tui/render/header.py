"""The lines above and below a review: where it stands, and who is being waited for."""

import time
from collections.abc import Sequence
from itertools import islice

from textual.strip import Strip

from reviewtui.core.engine.api.dashboard import DashboardState
from reviewtui.core.engine.api.overview import Trouble
from reviewtui.core.engine.api.work import Work
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import IMPORTED, Settings
from reviewtui.core.review.rules import status
from reviewtui.core.review.rules.spending import resets_at, spending
from reviewtui.core.review.rules.summary import Document
from reviewtui.core.text.safe import age, duration, flowed, plural
from reviewtui.core.views import ending, notices, report
from reviewtui.core.views.models import ReviewView
from reviewtui.tui import theme
from reviewtui.tui.layout import Lines, LineWriter, Span, tail, width_of

QUIET_SECONDS = 5  # silence shorter than this is not worth showing
_EDGE: Span = (" ", "")


def top(writer: LineWriter, state: DashboardState, short: bool, tell_of_others: bool) -> Lines:
    review = state.review
    assert review is not None
    settings = review.settings
    about = [settings.kind]
    if settings.workflow.name != "roundtrip" or writer.width >= 58:
        about = [*about, settings.workflow.name][0 if writer.width >= 58 else 1 :]
    if writer.width >= 78:
        about += [settings.target.describe(), review.short_id]
    source = next((each.get("source") for each in state.reviews if state.is_open(each)), None)
    title = settings.branch or source or "detached"
    name = [_EDGE, *_where(writer, state.repository, title)]
    rounds = [("round ", "faint"), (f"{review.number}/{review.limits.rounds} ", "")]
    if width_of([*name, *rounds]) >= writer.width:
        rounds[0] = ("r", "faint")
    more_about = [(f" · {' · '.join(about)}", "faint")]
    if writer.width >= 58 or width_of([*name, *more_about, *rounds]) < writer.width:
        name += more_about
    yield writer.row(name, rounds)
    if not short:
        spent = [(f"{_spent(review, writer.width)} ", "faint")]
        yield writer.row([_EDGE, *_timeline(state, writer.width - width_of(spent) - 3)], spent)
    gone = state.checkout_gone and state.status in status.NEEDS_PERSON
    shown = status.GONE if gone else state.status
    symbol, role = theme.STATUSES[shown]
    active = (each for each in state.reviews if status.of_summary(each) in status.UNFINISHED)
    others = sum(not state.is_open(each) for each in active)
    more = f"+{others} active " if others and tell_of_others else ""
    at_rest = shown not in ("triage", *status.WORKING)
    word = shown.upper() if at_rest else shown
    now = [
        (f" {symbol} {word}", "" if at_rest else f"{role} bold"),
        (f"  {'its worktree was removed' if gone else _gloss(writer, state)}", ""),
    ]
    if width_of(now) + len(more) >= writer.width:
        more = more.replace("active ", "")
    yield writer.row(now, [(more, "" if at_rest else "accent")], f"{role} band" if at_rest else "")
    if shown == "triage" and review.reason.kind in notices.VOIDED:
        lines = writer.prose(f"Not approved. {review.reason}", "warn", lead=[_EDGE])
        yield from islice(lines, 1 if short else 5)


def _where(writer: LineWriter, repository: str, branch: str) -> list[Span]:
    """A long name of a repository leaves room for the branch."""
    room = max(writer.width // 3, writer.width - 14 - width_of([(branch, "")]))
    return [(tail(repository, room), "info bold"), (" · ", "faint"), (branch, "bold")]


def _spent(review: Review, width: int) -> str:
    spent = spending(review.calls)
    if all(each.is_tool for each in review.reviewers):
        return "lint: no AI review"
    used = report.spent_briefly(spent) if spent.calls else []
    if width < 58 and len(used) == 3:
        del used[1]  # the cost says more than the tokens
    return " · ".join([ReviewView(review).reviewers if review.agents.reviewer else IMPORTED, *used])


def _timeline(state: DashboardState, room: int) -> list[Span]:
    """A stop for each round with its count of new findings, and one for the round to come."""
    review = state.review
    assert review is not None
    stops: list[list[Span]] = []
    for each in review.rounds:
        new = sum(finding.rounds[0] == each.number for finding in review.shown_findings)
        if each.number == review.number and review.phase == "reviewing" and not review.abandoned:
            stops.append([theme.STATUSES[state.status], (str(new or ""), "")])
        elif each.approved and not new:
            stops.append([theme.STATUSES["approved"]])
        else:
            stops.append([("●", "info"), (str(new), "")])
    if review.outcome is None and review.phase != "reviewing":
        stops.append([theme.STATUSES["held"] if review.hold else ("○", "faint")])
    line: list[Span] = []
    for stop in reversed(stops):
        longer = [*stop, ("━━", "rule"), *line] if line else stop
        if width_of(longer) >= room:
            return [("…", "faint"), *line]
        line = longer
    return line


def _gloss(writer: LineWriter, state: DashboardState) -> str:
    review = state.review
    assert review is not None
    states = [each.state for each in review.shown_findings]
    undecided = states.count("open") + states.count("flagged")
    left = sum(each.remains for each in review.shown_findings)
    if state.status == "reviewing":
        who = dict.fromkeys(each.who for each in state.work if each.started and each.who)
        return f"waiting for {', '.join(who)}" if who else ""
    if state.status in ("triage", "fixing"):
        approved = "approved, but " if review.round.approved and undecided else ""
        again = bool(review.round_writes or review.round.edited)
        then = f"{writer.key('submit')} {ending.next_step(review, again)}"
        if undecided:
            later = f", then {writer.key('submit')}" if writer.width >= 58 else ""
            return f"{approved}{undecided} to decide{later}"
        return f"all decided; {then}"
    if state.status == "incomplete" and review.limited:
        at = review.retry_at or resets_at(review)
        when = time.strftime("%a %H:%M", time.localtime(at))
        word = "retry" if review.retry_at else "until"
        return f"usage limit; {word} {when}" if at else "usage limit"
    if changed := state.changed_since_approval:
        return f"but {plural(len(changed), 'file')} changed since"
    causes = {"rounds": "at the round limit", "scope": "the scope drifted"}
    return {
        "held": causes.get(review.hold.cause, "budget used up") if review.hold else "",
        "unresolved": "not an approval",
        "incomplete": "not an approval",
        "stale": "the code moved",
        "cancelled": "",
    }.get(state.status, f"{left} minor left" if left else plural(review.number, "round"))


def waiting(
    writer: LineWriter, work: Sequence[Work], settings: Settings, now: float, room: int
) -> Lines:
    """At most `room` lines. What an agent is doing gets a line of its own where there is space."""
    budget = settings.timeout
    roomy = writer.width < 78 and len(work) + sum(bool(each.started) for each in work) <= room
    shown = work if len(work) <= room else work[: room - 1]
    for each in shown:
        symbol, role = theme.STAGES.get(each.stage, theme.STAGES["queued"])
        left = [(f" {symbol} ", role), (each.who and f"{each.who} ", "bold"), (each.what, "")]
        if each.started is None:
            left.append((f"  {flowed(each.text)}", "faint"))
            yield writer.row(left, [(f"{each.stage} ", role)])
            continue
        elapsed, silent = max(now - each.started, 0), now - (each.heard or now)
        since = f"{duration(silent)} ago" if silent >= QUIET_SECONDS and each.text else ""
        if settings.stall and silent > settings.stall:
            each, role, since = each._replace(stage=f"silent {duration(silent)}"), "warn", ""
        limit = f"/{duration(budget).removesuffix('00s')}" if each.who else ""  # an agent's
        clock = [(f" {duration(elapsed)}", ""), (f"{limit} ", "faint")]
        if roomy:
            yield writer.row(left, [(each.stage, role), *clock])
            yield from _activity(writer, each, since, elapsed / budget)
        elif writer.width < 78:
            yield writer.row(left, [(each.stage, role), *clock])
        else:
            doing = (f"  {flowed(each.text)}", "faint")
            yield writer.row(
                [*left, doing], [(since and f"{since} · ", "faint"), (each.stage, role), *clock]
            )
    if len(shown) < len(work):
        yield writer.row([(f"   and {len(work) - len(shown)} more", "faint")])


def _activity(writer: LineWriter, work: Work, since: str, share: float) -> Lines:
    if work.text:
        yield writer.row([(f"   {flowed(work.text)}", "faint")], [(f"{since} ", "faint")])
    else:
        room = writer.width - 4
        used = min(max(round(share * room), 1), room)
        yield writer.row([("   ", ""), ("━" * used, "info"), ("─" * (room - used), "rule")])


def review_rows(
    writer: LineWriter, review: Document, now: float, cursor: bool, shown: bool, everywhere: bool
) -> list[Strip]:
    """A review in the list of all reviews."""
    word = status.of_summary(review)
    symbol, role = theme.STATUSES[word]
    fill, name = "cursor" if cursor else "focus" if shown else "", review["branch"] or "detached"
    kind = review["kind"] if review["workflow"] == "roundtrip" else review["workflow"]
    name = review.get("source") or name
    first = [("▶" if cursor else " ", "info"), (f"{symbol} ", role)]
    if everywhere:
        first += _where(writer, review["repository"], name)
    else:
        first += [(name, "bold"), (f" · {kind}", "faint")]
    counts = [
        (f" {count} {theme.SEVERITIES[severity].symbol}", theme.SEVERITIES[severity].role)
        for severity, count in review["remaining"].items()
        if count and word != status.GONE
    ]
    if 3 + len(word) + width_of(counts) + 8 > writer.width:
        counts = [(f" {t.split()[0]}{t.split()[1][:2]}", tone) for t, tone in counts]
    rounds = [(f"r{review['round']}/{review['max_rounds']} ", "faint")]
    return [
        writer.row(first, [(f"{age(now - review['updated'])} ", "faint")], fill),
        writer.row([(f"   {word} ", role), *counts], rounds, fill),
    ]


def trouble_rows(writer: LineWriter, trouble: Trouble, cursor: bool) -> list[Strip]:
    """A repository that cannot be read, in the same list."""
    fill = "cursor" if cursor else ""
    first = [("▶" if cursor else " ", "info"), ("! ", "bad"), (trouble.repository.name, "bold")]
    return [writer.row(first, (), fill), writer.row([(f"   {trouble.cause}", "bad")], (), fill)]
