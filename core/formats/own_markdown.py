"""Our own Markdown export, whose titles and quoted bodies come back exactly as they went out."""

import re

from reviewtui.core.formats import limits
from reviewtui.core.formats.place import Place, split_place
from reviewtui.core.formats.severity import rate
from reviewtui.core.formats.verdicts import conclude
from reviewtui.core.pulls.harmless import SPELLINGS, as_written
from reviewtui.core.review.model.claim import Claim, Reading
from reviewtui.core.text import prose

_TITLE = re.compile(
    r"# Review [0-9a-f]{4,32}: (?:incomplete|stale|cancelled|held|reviewing|fixing)$", re.M
)
_HEADING = re.compile(r"^### \d+\. \[(critical|major|minor|unclassified)\] ?(.*)$", re.M)
_PLACE = re.compile(r"(`++) ?(.+?) ?\1")
_FIELD = re.compile(r"^- (Evidence|Suggestion):(.*(?:\n  >.*)*)", re.M)
# Code was left as it is.
_ESCAPED = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])|``(?:[^`\n]|(?<!`)`(?!`)){1,500}``|`[^`\n]+`"
    rf"|(?P<respelled>{SPELLINGS})"
)
_LEFT_OUT = re.compile(r"^Left out to fit in one comment: ", re.M)


def read_export(text: str) -> Reading | None:
    before, *pieces = _HEADING.split(text)
    sections = list(zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True))
    if not sections:
        # The report of a review that never finished must not pass for a clean one.
        return Reading("unreadable") if _TITLE.match(text) else None
    if not all("\n- State: " in section for _, _, section in sections):
        return None
    limits.check_findings(len(sections))
    paragraphs = (part.strip() for part in before.split("\n\n"))
    summary = next((part for part in paragraphs if part and not part.startswith("#")), "")
    reading = conclude(None, [_claim(*section) for section in sections], _unescaped(summary))
    return reading._replace(outcome="cut_off") if _LEFT_OUT.search(text) else reading


def _claim(severity: str, title: str, section: str) -> Claim:
    lines = section.strip("\n").split("\n")
    written = _PLACE.fullmatch(_as_code(lines[0].strip()[:5000]))
    place = split_place(written[2]) if written else Place()
    fields = {
        name: re.sub(r"\n  > ?", "\n", text).strip() for name, text in _FIELD.findall(section)
    }
    body = "\n".join(line[1:].removeprefix(" ") for line in lines if line.startswith(">"))
    return place.claim(rate(severity), _unescaped(title), _unescaped(body))._replace(
        evidence=_unescaped(fields.get("Evidence", "")),
        suggestion=_unescaped(fields.get("Suggestion", "")),
    )


def _as_code(line: str) -> str:
    return as_written(line) if line.startswith("<code>") else line


def _unescaped(text: str) -> str:
    def restored(found: re.Match[str]) -> str:
        return as_written(found[0]) if found["respelled"] else found["escaped"] or found[0]

    return "\n".join(
        each.source or _ESCAPED.sub(restored, each.text) for each in prose.blocks(text)
    )
