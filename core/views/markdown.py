"""A review as Markdown for a pull request, which `import` reads back."""

import re

from reviewtui.core.protocol import prose
from reviewtui.core.protocol.text import flowed, one_line, safe
from reviewtui.core.review import round_stats
from reviewtui.core.views import report
from reviewtui.core.views.models import FindingView, ReviewView

_MARKUP = re.compile(
    r"(?P<kept>(?<!`)`[^`\n]+`(?!`)|(?<!`)``(?:[^`\n]|(?<!`)`(?!`)){1,500}``(?!`)"
    r"|(?<!\S)\*\*[^\W_][^\\`*\[\]<>&|~#_\n]{0,200}\*\*)"
    r"|[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])"
)
_INDENTED_FENCE = re.compile(r"(?m)^[ \t]+(```|~~~)")


def _literal(text: str) -> str:
    """Text that Markdown shows as it is: code, bold words and bullets, but no HTML or link."""
    text = _MARKUP.sub(lambda found: found["kept"] or f"\\{found[0]}", text)
    return re.sub(r"(?m)^(?!- \w)([ \t]*\d*)([-+=.)])", r"\1\\\2", text)


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(each) + 1 for each in re.findall("`+", text))])


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _written(text: str, margin: str) -> str:
    """An agent's text. It must go into a quote, whose end also ends a fence that was left open."""
    parts = []
    for block in prose.blocks(safe(text)):
        if block.language is None:
            parts.append(_literal(block.text))
        elif _INDENTED_FENCE.search(block.source):  # renderers differ on where it begins and ends
            ticks, language = _ticks(block.text, 3), block.language.replace("`", "'")
            parts.append(f"{ticks}{language}\n{block.text}\n{ticks}")
        else:
            parts.append(block.source)
    lines = "\n".join(parts).split("\n")
    return "\n".join(margin + line if line else margin.rstrip() for line in lines)


def _detail(name: str, text: str) -> str:
    if all(block.language is None for block in prose.blocks(safe(text))):
        return f"- {name}: {_literal(flowed(text))}"
    return f"- {name}:\n{_written(text, '  > ')}"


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
        blocks.append(_written(claim.body, "> "))
    details = {
        **view.details,
        "State": f"{finding.state}. {finding.reason}" if finding.reason else finding.state,
        "Fix": finding.evidence or "",
    }
    return [*blocks, "\n".join(_detail(k, v) for k, v in details.items() if v)]
