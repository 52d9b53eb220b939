"""A review and its findings as every output tells of them. The outputs only format these."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from reviewtui.core.review.model import terms
from reviewtui.core.review.model.events import PERSON
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.patch import Patch
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import CHECK
from reviewtui.core.review.rules import status
from reviewtui.core.review.rules.approval import stands
from reviewtui.core.review.rules.spending import resets_at
from reviewtui.core.text.safe import flowed, one_line, place, plural
from reviewtui.core.views import round_stats

Lines = Mapping[int, int | None]  # by finding: where its code is now

_AXES = {
    "ja": ("基準", "スナップショット", "確認済み", "判定不能", "スキップ"),
    "en": ("baseline", "snapshot", "confirmed", "uncertain", "skipped"),
}


class FindingView(NamedTuple):
    finding: Finding
    line: int | None  # where its code is now

    @property
    def place(self) -> str:
        return place(self.finding.claim.file, self.line)

    @property
    def suggestion(self) -> str:
        return self.finding.suggestion or self.finding.claim.suggestion

    @property
    def test_label(self) -> str:
        """What came of its test, and whether the change under review brought the fault."""
        if not (test := self.finding.reproduction):
            return ""
        if self.finding.outlived_its_test:
            return "passes since fix"
        origin = {"passes": " · new", "fails": " · old"}.get(test.on_base, "")
        words = {"reproduced": f"reproduced{origin}", "passes": "its test passes"}
        return words.get(test.result, "test inconclusive")

    @property
    def test_line(self) -> str:
        test = self.finding.reproduction
        if not (test and test.summary) or self.finding.outlived_its_test:
            return self.test_label
        return f"{self.test_label}: {test.summary}"

    @property
    def details(self) -> dict[str, str]:
        """What the reviewer wrote besides the title and the body, by its heading."""
        said = {"Evidence": self.finding.claim.evidence, "Suggestion": self.suggestion}
        return {heading: text for heading, text in said.items() if text}

    @property
    def fix(self) -> Fix | None:
        """The fix that is worth showing: it is in the tree, or it failed a check."""
        fix = self.finding.fix
        in_tree = fix and (fix.in_tree or self.finding.applied)
        return fix if fix and (in_tree or fix.patch.faults) else None


class NextSteps(NamedTuple):
    """What a status means, and what comes next."""

    headline: str
    command: str = ""  # what a script runs
    actions: tuple[tuple[str, str], ...] = ()  # what a person can do, and its words if it is news


class ReviewView(NamedTuple):
    review: Review
    lines: Lines = MappingProxyType({})
    changed_since_approval: Sequence[str] = ()
    silences: Sequence[str] = ()
    diff_of: Callable[[Patch], str] = lambda _: ""
    checkout_gone: bool = False
    code_changed: frozenset[int] = frozenset()  # findings whose lines were edited, by no fix

    @property
    def status(self) -> status.Status:
        return status.status(self.review)

    @property
    def reviewers(self) -> str:
        return "+".join(dict.fromkeys(each.label for each in self.review.reviewers))

    @property
    def reason(self) -> str:
        return status.reason(self.review) or ""

    @property
    def summary(self) -> str:
        """What the reviewers said of the latest round as a whole. Of several, each is named."""
        review = self.review
        answers = review.round.answers if review.rounds and review.outcome != "stale" else ()
        said = {each.role: each.summary.strip() for each in answers if each.summary.strip()}
        if said and review.round.workflow.reviewers[1:]:
            roles = (each.role for each in review.round.workflow.reviewers)
            return "\n".join(f"{role}: {said[role]}" for role in roles if role in said)
        return "\n".join(said.values())

    @property
    def standing(self) -> NextSteps:
        review, short, start = self.review, self.review.short_id, ("start", "")
        limit = review.hold and review.hold.cause == "rounds"
        more = f" for up to {plural(review.settings.limits.rounds, 'more round')}" if limit else ""
        may_wait = bool(resets_at(review)) and not review.retry_at
        left = any(each.remains for each in review.shown_findings)
        if self.checkout_gone and self.status in status.NEEDS_PERSON:
            headline = "Its worktree is gone, so it cannot go on. This is no approval."
            return NextSteps(headline, f"reviewtui cancel {short}", (("cancel", ""),))
        if self.status == "triage" and not left:
            return NextSteps("Not approved yet: it awaits a submit.", f"reviewtui submit {short}")
        return {
            "approved": NextSteps("Approved.", actions=(start,)),
            "converged": NextSteps("Converged.", actions=(start,)),
            "unresolved": NextSteps(
                f"Not an approval: it ended unresolved, in {review.settings.mode} mode.",
                actions=(("findings", "Decide what is left"), start) if left else (start,),
            ),
            "triage": NextSteps(
                "Findings await your decision.",
                f"reviewtui fix|skip|refute N --review {short}, then reviewtui submit {short}",
            ),
            "incomplete": NextSteps(
                "Incomplete: this is no approval.",
                f"reviewtui retry {short}",
                (
                    ("retry", "Try again what failed"),
                    *([("retry_at_reset", "Retry when the limit resets")] if may_wait else []),
                    ("hand_over", "Hand over to another agent"),
                    ("cancel", ""),
                ),
            ),
            "held": NextSteps(
                "Held: this is no approval yet.",
                f"reviewtui resume {short} --continue",
                (("resume", f"Continue{more}"), ("end", "End it here, unapproved")),
            ),
            "stale": NextSteps(
                "Stale: the code moved. A new review is needed.",
                actions=(("start", "Start a new review"),),
            ),
            "cancelled": NextSteps("Cancelled.", actions=(start,)),
            "reviewing": NextSteps(
                "The review is under way.", f"reviewtui wait {short}", (("cancel", ""),)
            ),
            "fixing": NextSteps("Fixes or rulings are under way.", f"reviewtui wait {short}"),
        }[self.status]

    def of(self, finding: Finding) -> FindingView:
        return FindingView(finding, self.lines.get(finding.n, finding.claim.line))

    @property
    def reported(self) -> list[FindingView]:
        """Where only confirmed findings count, candidates that fell stay in the record alone."""
        every = not self.review.settings.workflow.confirmed_only
        return [
            self.of(f)
            for f in self.review.shown_findings
            if every
            or f.confirmed
            or f.remembered
            or f.put_off
            or f.rounds[0] > 1
            or f.roles[0] in (CHECK, PERSON)
        ]

    @property
    def sections(self) -> dict[str, list[FindingView]]:
        """The reported findings by what became of them."""
        found: dict[str, list[FindingView]] = {"Fixed": [], "Not fixed": [], "Refuted": []}
        put_off = found.setdefault("Put off until the next review", [])
        for each in self.reported:
            title = each.finding.state.capitalize()
            group = put_off if each.finding.deferred else found.get(title, found["Not fixed"])
            group.append(each)
        return {title: group for title, group in found.items() if group}

    @property
    def opening(self) -> list[str]:
        """The lines that a workflow's report must begin with."""
        review, now, style = self.review, self.status, self.review.settings.workflow.headline
        if now in status.WORKING or review.abandoned or style == "status":
            return []
        if style == "completeness":
            missing = flowed(" ".join(status.failures(review)))
            if review.phase == "reviewing" and not missing:
                missing = f"held in the review stage of round {review.number}"
            return [f"self_review: incomplete ({missing})" if missing else "self_review: complete"]
        return _verdict(self) if now in ("approved", "unresolved") else []

    @property
    def notes(self) -> list[str]:
        """What a reader should know besides the findings."""
        changed = self.changed_since_approval
        first = [f"Changed since the approval: {_names(changed)}."] if changed else []
        if at := self.review.retry_at:
            first.append(f"It is retried at {time.strftime('%H:%M on %b %d', time.localtime(at))}.")
        return [*first, *self.silences, *_notes(self.review)]

    @property
    def further_notes(self) -> list[str]:
        """For a page that shows the summary too, since lint's summary is also a note."""
        return [each for each in self.notes if each != self.summary]


def _verdict(view: ReviewView) -> list[str]:
    review = view.review
    language = review.settings.language.lower()
    words = _AXES["ja" if language.startswith(("ja", "日本")) else "en"]
    first = review.rounds[0]
    target = review.settings.target
    baseline, snapshot = target.base or "0" * 7, target.commit or first.opened.snapshot
    counts = Counter(f.roles[0] for f, _ in view.reported if f.state != "fixed" and stands(f))
    axes = [f"{each.role} {counts[each.role]}" for each in first.workflow.reviewers]
    if not any(each.needs_spec for each in first.workflow.reviewers):
        axes.append(f"contract {words[4]}")
    return [
        "PASS" if view.status == "approved" else "CHANGES_REQUIRED",
        f"{words[0]} {baseline[:7]} · {words[1]} {snapshot[:7]}",
        f"{words[2]}: {', '.join(axes)} · {words[3]}: {sum(map(_uncertain, review.findings))}",
    ]


def _uncertain(finding: Finding) -> bool:
    return finding.state == "skipped" and finding.decision.act == "uncertain"


def _names(paths: Sequence[str]) -> str:
    return ", ".join(map(one_line, paths[:20])) + (" and more" if paths[20:] else "")


def _notes(review: Review) -> list[str]:
    found = [*review.settings.notes, *round_stats.warnings(review)]
    if review.rounds and (held := review.round.opened.held) and terms.notice(held) not in found:
        found.append(terms.notice(held))
    if review.rounds and (apart := review.round.opened.staged_apart):
        found.append(
            f"The staged version of {_names(apart)} is not the one that was reviewed. "
            "Run `git add` before you commit."
        )
    runs = [check for each in review.rounds for check in each.checks]
    if runs and runs[-1].result == "preexisting":
        if review.fails_unfixed:
            found.append("The project's check fails, as it did before the fixes.")
        elif review.round.checks and review.round.checked_writes == len(review.writes):
            found.append("The project's check fails, but it did so before the latest fix too.")
    if runs and runs[-1].result != "passed" and runs[-1].sandbox and review.fails_unfixed:
        from reviewtui.core.review.checks.check_runs import no_evidence  # `show` seldom needs it

        found.append(no_evidence(runs[-1].sandbox))
    for each in review.rounds:
        if each.closed and each.closed.stray:
            names = _names(each.closed.stray)
            found.append(f"Changed in round {each.number} by no recorded fix: {names}.")
            faults = (c for c in each.closed.checks if c.result == "failed")
            found += [f"  {check.name} failed: {flowed(check.detail)[:600]}" for check in faults]
    if review.rounds:
        gaps = () if review.round.workflow.per_class else review.round.answers
        found += [
            f"Not examined ({each.role}): {flowed(each.not_examined)[:600]}"
            for each in gaps
            if each.not_examined.strip(" .").lower() not in ("", "nothing", "none", "n/a")
        ]
        found += [
            f"Left out of the diff: {one_line(str(each))}" for each in review.round.opened.left_out
        ]
    if review.settings.workflow.strict_check and all(c.result == "unchecked" for c in runs):
        found.append("unchecked: the project's check has not been run in this review.")
    return found
