"""A review as Markdown for a pull request, which `import` reads back."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from reviewtui.core.pulls.harmless import LONGEST_COMMENT, as_code, as_fence, harmless
from reviewtui.core.text import prose
from reviewtui.core.text.safe import flowed, one_line, plural, safe
from reviewtui.core.views import report, round_stats
from reviewtui.core.views.models import FindingView, ReviewView

_MARKUP = re.compile(
    r"(?P<kept>(?<!`)`[^`\n]+`(?!`)|(?<!`)``(?:[^`\n]|(?<!`)`(?!`)){1,500}``(?!`)"
    r"|(?<![^\s(])https?://[\w.:-]+/(?:[\w./%?=#~:+@,-]|&(?=\w+=))*"  # a backslash would break it
    r"|(?<!\S)\*\*[^\W_][^\\`*\[\]<>&|~#_\n]{0,200}\*\*)"
    r"|[\\`*\[\]<>&|~#]|(?<![^\W_])_|_(?![^\W_])"
)
_SHORTEST_TITLE = 200
_ROOM = LONGEST_COMMENT - 300  # less the closing lines
_WHOLE = "`reviewtui show` prints the whole review."
_INDENTED_FENCE = re.compile(r"(?m)^[ \t]+(```|~~~)")


def _literal(text: str) -> str:
    """Text that Markdown shows as it is: code, bold words and bullets, but no HTML or link."""
    text = _MARKUP.sub(lambda found: found["kept"] or f"\\{found[0]}", text)
    return re.sub(r"(?m)^(?!- \w)([ \t]*\d*)([-+=.)])", r"\1\\\2", text)


def _written(text: str, margin: str) -> str:
    """An agent's text. It must go into a quote, whose end also ends a fence that was left open."""
    parts = []
    for block in prose.blocks(safe(text)):
        if block.language is None:
            parts.append(_literal(block.text))
        elif _INDENTED_FENCE.search(block.source):  # renderers differ on where it begins and ends
            parts.append(as_fence(block.text, block.language.replace("`", "'")))
        else:
            parts.append(block.source)
    lines = "\n".join(parts).split("\n")
    return "\n".join(margin + line if line else margin.rstrip() for line in lines)


def _detail(name: str, text: str) -> str:
    if all(block.language is None for block in prose.blocks(safe(text))):
        return f"- {name}: {_literal(flowed(text))}"
    return f"- {name}:\n{_written(text, '  > ')}"


def markdown(view: ReviewView) -> str:
    """It fits in one comment. Long texts give way first, and only then the last findings."""
    findings, head = view.reported, _head(view)
    top = list(_fitting(map(harmless, head), _ROOM // 2))
    if len(top) < len(head):
        top.append(f"Further notes are left out. {_WHOLE}")
    opening = "\n\n".join(top)

    def fitting(longest: int) -> list[str]:
        sections = (harmless(_section(each, longest)) for each in findings)
        return [opening, *_fitting(sections, _ROOM - len(opening))]

    blocks = fitting(_ROOM)
    if len(blocks) <= len(findings):
        too_long = bisect_left(range(_ROOM), True, key=lambda n: len(fitting(n)) <= len(findings))
        blocks = fitting(max(too_long - 1, 0))
        if missing := len(findings) + 1 - len(blocks):
            blocks.append(f"Left out to fit in one comment: {plural(missing, 'finding')}. {_WHOLE}")
        else:
            blocks.append(f"Long texts are shortened to fit in one comment. {_WHOLE}")
    if view.status in ("approved", "converged"):
        blocks.append("REVIEW_RESULT: approved")
    elif findings:
        blocks.append("REVIEW_RESULT: findings")
    return "\n\n".join(blocks) + "\n"


def _fitting(blocks: Iterable[str], room: int) -> Iterator[str]:
    for block in blocks:
        room -= len(block) + 2
        if room < 0:
            return
        yield block


def _shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest].rstrip()}…"


def _head(view: ReviewView) -> list[str]:
    review = view.review
    blocks = [f"# Review {review.short_id}: {view.status}"]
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
    return blocks


def _section(view: FindingView, longest: int) -> str:
    """One finding, with each of its texts cut to `longest` characters."""
    finding, claim = view.finding, view.finding.claim
    title = _shortened(one_line(claim.title), max(longest, _SHORTEST_TITLE))
    blocks = [f"### {finding.n}. [{claim.severity}] {_literal(title)}"]
    if claim.file:
        blocks.append(as_code(view.place))
    if claim.body:
        blocks.append(_written(_shortened(claim.body, longest), "> "))
    reason = _shortened(finding.reason, longest)
    details = {
        **{name: _shortened(text, longest) for name, text in view.details.items()},
        "State": f"{finding.state}. {reason}" if reason else finding.state,
        "Test": _shortened(view.test_line, longest),
        "Fix": finding.evidence or "",
    }
    return "\n\n".join([*blocks, "\n".join(_detail(k, v) for k, v in details.items() if v)])
