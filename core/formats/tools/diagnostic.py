"""The parts that every linter's message has, as a finding."""

from reviewtui.core.formats.json_values import headline, positive, string
from reviewtui.core.formats.severity import analyser_level
from reviewtui.core.review.model.claim import Claim


def diagnostic(
    message: object,
    file: object,
    line: object,
    end_line: object = None,
    level: object = "",
    rule: object = "",
) -> Claim:
    """Each part is as the report gave it, so any may be missing or of the wrong type."""
    rating, (title, body) = analyser_level(string(level)), headline(string(message))
    first, last = positive(line), positive(end_line)
    return Claim(
        rating.severity,
        title or string(rule) or "Untitled finding",
        body,
        string(file) or None,
        first,
        last if first and last and last >= first else None,
        rating.label,
        category=string(rule),
    )
