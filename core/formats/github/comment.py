"""The body of one review comment, from a person or a bot, as a finding.

Bots are known by their marks and not by their logins, which differ between GitHub's two APIs.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from reviewtui.core.formats.github.markup import Line, parse
from reviewtui.core.formats.json_values import title_from
from reviewtui.core.formats.place import Place
from reviewtui.core.formats.severity import UNRATED, Rating, rate, take_rating
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.text.edit import LINE_END, Edit

# CodeRabbit: `_⚠️ Potential issue_ | _🟠 Major_ | _⚡ Quick win_`
_CELLS = re.compile(r"_[^\w\s][^_|]{1,80}_(?: ?\| ?_[^_|]{1,80}_)*|_[^_|]+_(?: ?\| ?_[^_|]+_)+")
_LEVEL_CELL = re.compile(r"\W*(critical|major|minor|trivial|info)", re.I)
# Gemini: `![high](…)`. Codex: `**![P1 Badge](…)  Title**`.
_BADGE = re.compile(
    r"!\[(?:security-)?(critical|high|medium|low|P[0-4])(?: Badge)?\]\([^()]{0,500}\)\s*", re.I
)
_BOLD = re.compile(r"\*\*(?P<title>.+?)\*\*(?P<rest>\s.*|)|#{1,6} (?P<heading>.+)")
_FOOTER = re.compile(r"Useful\? React with\b.*")
_ADDRESSED = re.compile(r"✅ (?:Addressed in commits? [0-9a-f]{7}|Confirmed as addressed\b).*")
# What gh makes of control characters, and of source text that spells one out.
_MANGLED = re.compile(r"\^[@A-Z\[\\\]^_]|\\[^\x00-\x7f]")
SUPERSEDED = "A reply may have corrected its suggestion, so that is not applied as it stands."


class Comment(NamedTuple):
    rating: Rating
    title: str
    body: str
    category: str
    suggestions: tuple[str, ...]  # what each block holds; an empty one deletes the lines
    addressed: bool  # the bot has marked its own comment as dealt with


def read_comment(body: str) -> Comment:
    lines, suggestions = parse(body)
    lines = [line for line in lines if not (line.is_prose and _FOOTER.fullmatch(line.text))]
    addressed = any(line.is_prose and _ADDRESSED.fullmatch(line.text) for line in lines)
    rating, category, marked = _take_marks(lines)
    title = _take_title(lines, marked)
    if rating == UNRATED:
        tagged, rest = take_rating(title)
        rating, title = (tagged, rest.strip(" :*") or title) if tagged else (rating, title)
    text = "\n".join(line.text for line in lines).strip("\n")
    title = title or ("Suggested change" if suggestions else title_from(text) or "Empty comment")
    return Comment(rating, title, text, category, tuple(suggestions), addressed)


def comment_claim(
    comment: Comment, file: str | None, line: int | None = None, end_line: int | None = None
) -> Claim:
    """The finding. Give lines only if they count in the new file: a suggestion replaces them."""
    place = Place(file, line, end_line if line else None)
    return place.claim(comment.rating, comment.title, comment.body)._replace(
        category=comment.category,
        edits=_replacement(comment, file, line, end_line or line) if file and line else (),
    )


def is_superseded(comment: Comment, writer: str, replies: Iterable[tuple[str, str]]) -> bool:
    """Whether a reply, given as its writer and body, may have replaced or withdrawn the suggestion.

    What its writer added is not interpreted: any further word of theirs leaves it in doubt.
    """
    return bool(comment.suggestions) and any(
        by == writer or not set(parse(body).suggestions) <= set(comment.suggestions)
        for by, body in replies
    )


def may_be_mangled(suggestion: str) -> bool:
    """Whether the text holds a form that gh writes in place of another, such as `^[` for ESC."""
    return bool(_MANGLED.search(suggestion))


def _replacement(comment: Comment, file: str, first: int, last: int) -> tuple[Edit, ...]:
    """Several suggestions are alternatives, and nothing says which one is wanted."""
    if len(set(comment.suggestions)) != 1 or last < first:
        return ()
    text = comment.suggestions[0]
    if may_be_mangled(text):
        return ()
    if not text:
        return (Edit(file, first, 1, last + 1, 1, ""),)
    return (Edit(file, first, 1, last, LINE_END, text.removesuffix("\n")),)


def _first_prose(lines: list[Line]) -> int | None:
    return next((n for n, line in enumerate(lines) if line.is_prose and line.text.strip()), None)


def _take_marks(lines: list[Line]) -> tuple[Rating, str, bool]:
    """The severity and category that a bot puts first, and whether there was such a mark."""
    if (first := _first_prose(lines)) is None:
        return UNRATED, "", False
    text = lines[first].text.strip()
    if _CELLS.fullmatch(text):
        del lines[first]
        cells = [cell.strip("_ ") for cell in text.split("|")]
        levels = [found[1] for cell in cells if (found := _LEVEL_CELL.fullmatch(cell))]
        kind = "" if _LEVEL_CELL.fullmatch(cells[0]) else re.sub(r"^\W+", "", cells[0])
        word = levels[0] if levels else "nitpick" if "nitpick" in kind.lower() else ""
        return rate(word), kind, True
    if badge := _BADGE.match(text.lstrip("* ")):
        lines[first] = Line(_BADGE.sub("", text), True)
        return rate(badge[1]), "", True
    return UNRATED, "", False


def _take_title(lines: list[Line], marked: bool) -> str:
    """A heading is moved out of the body. A first sentence stays in it."""
    if (first := _first_prose(lines)) is None:
        return ""
    text = lines[first].text.strip()
    bold = _BOLD.fullmatch(text) if len(text) <= 2000 else None
    if bold and (bold["heading"] or marked or not bold["rest"]):
        title = (bold["heading"] or bold["title"]).strip()
        tagged, rest = take_rating(title)
        if marked or not tagged or rest.strip(" :*"):
            lines[first] = Line((bold["rest"] or "").strip(), True)
            return title
        # The heading is only a severity, so the title is in the words below it.
        below = _first_prose(lines[first + 1 :])
        text = "" if below is None else lines[first + 1 + below].text
        return f"[{tagged.label}] {title_from(text)}"
    own_words = (line.text for line in lines[first:] if line.is_prose and line.text.strip())
    return title_from(next((each for each in own_words if not each.startswith(">")), text))
