"""The parts that every linter's message has, as a finding."""

from reviewtui.core.formats.json_values import headline, positive, string
from reviewtui.core.formats.place import spanning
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
    place = spanning(string(file) or None, positive(line), positive(end_line))
    return place.claim(rating, title or string(rule), body)._replace(category=string(rule))
