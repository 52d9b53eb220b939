"""A review as Markdown for a pull request, which `import` reads back."""

import re

from reviewtui.core.protocol.text import flowed, one_line, safe
from reviewtui.core.review import round_stats
from reviewtui.core.views import report
from reviewtui.core.views.models import FindingView, ReviewView

_MARKUP = re.compile(r"(?P<code>(?<!`)`[^`\n]+`(?!`))|[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])")


def _literal(text: str) -> str:
    """Text that Markdown shows as it is: inline code, but no HTML, link, image or emphasis."""
    text = _MARKUP.sub(lambda found: found["code"] or f"\\{found[0]}", text)
    return re.sub(r"(?m)^([ \t]*\d*)([-+=.)])", r"\1\\\2", text)


def _code(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def markdown(view: ReviewView) -> str:
    review, now = view.review, view.status
    blocks = [f"# Review {review.short_id}: {now}"]
    lead = [*view.opening, f"{view.standing.headline} {view.reason}"]
    blocks += [_literal(flowed(each)) for each in lead]
    if review.outcome != "stale":
        rows = (
            f"| {t.number} | {t.new} | {t.fixed} | {t.open} | {report.spent_text(t.spent)} |"
            for t in round_stats.tallies(review)
        )
        blocks.append(
            "\n".join(["| Round | New | Fixed | Open | Spent |", "|--:|--:|--:|--:|---|", *rows])
        )
        if covered := [f"{row.role}: {row.result}" for row in round_stats.coverage(review)]:
            blocks.append(_literal(f"Coverage: {'; '.join(covered)}."))
        blocks += [_literal(flowed(note)) for note in view.notes]
    for finding in view.reported:
        blocks += _markdown_finding(finding)
    if now in ("approved", "converged"):
        blocks.append("REVIEW_RESULT: approved")
    elif view.reported:
        blocks.append("REVIEW_RESULT: findings")
    return "\n\n".join(blocks) + "\n"


def _markdown_finding(view: FindingView) -> list[str]:
    finding, claim = view.finding, view.finding.claim
    blocks = [f"### {finding.n}. [{claim.severity}] {_literal(one_line(claim.title))}"]
    if claim.file:
        blocks.append(_code(view.place))
    if claim.body:
        blocks.append(
            "\n".join(f"> {line}".rstrip() for line in _literal(safe(claim.body)).split("\n"))
        )
    details = {
        **view.details,
        "State": f"{finding.state}. {finding.reason}" if finding.reason else finding.state,
        "Fix": finding.evidence or "",
    }
    return [*blocks, "\n".join(f"- {k}: {_literal(flowed(v))}" for k, v in details.items() if v)]
