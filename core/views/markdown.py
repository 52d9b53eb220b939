"""A review as Markdown for a pull request, which `import` reads back."""

import re

from reviewtui.core.protocol.text import flowed, one_line, safe
from reviewtui.core.review import round_stats
from reviewtui.core.views import prose, report
from reviewtui.core.views.models import FindingView, ReviewView

_MARKUP = re.compile(r"[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])")
_EMPHASIS = {"strong": "**", "em": "*"}


def _literal(line: str) -> str:
    """Its code and emphasis are kept. Markdown shows the rest as it is: no HTML, link or image."""
    parts = []
    for text, kind in prose.inline(line):
        escaped, core = _MARKUP.sub(r"\\\g<0>", text), text[:1].isalnum() and text[-1:].isalnum()
        mark = _EMPHASIS.get(kind, "") * core  # elsewhere, a marker might be shown as it is
        parts.append(_code(text) if kind == "code" else f"{mark}{escaped}{mark}")
    return re.sub(r"^([ \t]*\d*)([-+=.)])", r"\1\\\2", "".join(parts))


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(each) + 1 for each in re.findall("`+", text))])


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _written(text: str, margin: str) -> str:
    """An agent's text, in which blocks of code and lists stay what they are."""
    lines = []
    for block in prose.blocks(safe(text).strip()):
        if block.language is None:
            pairs = (re.split(r"(?<=^[-*] )|(?<=^\d\. )", each) for each in block.text.split("\n"))
            lines += ["".join([*bullet, _literal(rest)]) for *bullet, rest in pairs]
        else:
            ticks, language = _ticks(block.text, 3), block.language.replace("`", "'")
            lines += [ticks + language, *block.text.split("\n"), ticks]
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
