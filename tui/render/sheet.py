"""The rows of the Changes view."""

import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, islice, zip_longest
from unicodedata import normalize

from rapidfuzz.distance import Prefix
from textual.strip import Strip

from reviewtui.core.text.safe import flowed, folded, plural
from reviewtui.core.views.changes import UNKNOWN, FileView, Line
from reviewtui.core.views.sheet import Row
from reviewtui.tui import theme
from reviewtui.tui.layout import Lines, LineWriter, Span, tail, width_of
from reviewtui.tui.render import finding, markdown
from reviewtui.tui.render.code import LONGEST_LINE
from reviewtui.tui.render.row import Row as FindingRow
from reviewtui.tui.render.row import advised_key, status_label

TWO_SIDES = 140  # columns
BODY_LINES = 4
Colours = Callable[[FileView, Line], Sequence[Span]]  # empty until the file has been coloured
_WORDS = re.compile(r"[A-Za-z0-9_]+|\s+|.")
_SIGNS = {"+": ("good", "added"), "-": ("bad", "removed"), " ": ("faint", "")}
_LETTERS = {"A": "good", "D": "bad", "R": "accent", "M": "warn"}


def of_file(writer: LineWriter, row: Row, cursor: bool, colours: Colours, search: str) -> Lines:
    file, mark = row.file, ("▶" if cursor else " ", "info")
    assert file is not None
    if row.kind == "code":
        yield from _code(writer, row, file, cursor, colours, search)
    elif row.kind == "note":
        yield from writer.prose(row.text, "faint", [mark, (" ", "")])
    elif row.kind == "gap":
        spans = [mark, (f"⋯ {plural(row.n, 'line')}  ", "faint"), (row.text, "faint italic")]
        yield writer.row(spans, fill="cursor" if cursor else "")
    else:
        if row.kind == "file":
            yield writer.blank()
        yield title(writer, file, cursor, row.kind == "file")


def title(writer: LineWriter, file: FileView, cursor: bool, heads: bool) -> Strip:
    counts = [(f" +{file.added}" if file.added else "", "good")]
    counts += [(f" -{file.removed}" if file.removed else "", "bad"), (" ", "")]
    if not (file.is_text and file.change.readable):
        counts = [(" binary " if file.change.readable else " not shown ", "faint")]
    left = [("▶" if cursor else " ", "info"), (f"{file.letter} ", _LETTERS.get(file.letter, ""))]
    path = (tail(file.path, writer.width - width_of(counts) - 4), "bold" if heads else "")
    return writer.row([*left, path], counts, "cursor" if cursor else "focus" if heads else "")


def of_finding(writer: LineWriter, row: FindingRow, cursor: bool) -> Lines:
    review, members, code_changed = row
    shown, (word, tone) = members[0], theme.SEVERITIES[members[0].severity]
    bar = [("▶" if cursor else " ", "info"), ("▎", tone if shown.remains else "faint")]
    spans = [finding.mark_of(shown), (f" #{shown.n} ", "bold"), (f"{word} ", tone)]
    spans += markdown.spans(flowed(shown.claim.title[:400]), "bold" if shown.remains else "faint")
    label, role = status_label(shown, code_changed)
    if label or shown.state != "open":
        spans.append((f" · {label or shown.state}", role or "faint"))
    spans += [(" ", ""), *advised_key(writer, review, shown, code_changed)]
    yield from writer.wrapped(spans, bar, "cursor" if cursor else "focus", bar=True)
    if shown.remains:
        inner, lead = writer.narrowed(writer.width - 2), writer.row([(" ", ""), bar[1]]).crop(0, 2)
        body = markdown.draw(inner, shown.claim.body[:2000], "faint") if shown.claim.body else ()
        for line in (*islice(body, BODY_LINES), *finding.companions(inner, members[1:])):
            yield Strip.join([lead, line])


def _code(
    writer: LineWriter, row: Row, file: FileView, cursor: bool, colours: Colours, search: str
) -> Lines:
    def side(writer: LineWriter, line: Line | None, old: bool, here: bool) -> Lines:
        if line is None:
            yield writer.row([("▶" if here else "", "info")])
            return
        role, fill = _SIGNS[line.sign]
        digits = len(str(max(len(file.old), len(file.new))))
        number = line.old if old or line.sign == "-" else line.new
        lead = [
            ("▶" if here else " ", "info"),
            (f"{number:>{digits}}", "cursor" if here else "faint"),
            *_written_by(file, line),
            (f"{line.sign}", role),
            (" " if writer.width > 50 else "", ""),
        ]
        yield from writer.wrapped([*_text(line, colours(file, line), search)], lead, fill)

    if writer.width < TWO_SIDES or not (file.old and file.new):
        yield from side(writer, row.line, False, cursor)
        return
    half = writer.narrowed((writer.width - 1) // 2)
    before = row.line if row.line and row.line.sign == " " else row.before
    rule = writer.row([("│", "rule")]).crop(0, 1)
    pairs = zip_longest(side(half, before, True, cursor), side(half, row.line, False, False))
    for left, right in pairs:
        yield Strip.join([left or half.row([]), rule, right or half.row([])])


def _written_by(file: FileView, line: Line) -> list[Span]:
    if not file.writers:
        return []
    tag = "?" if line.by == UNKNOWN else f"#{line.by}" if line.by else ""
    width = len(f"#{max(file.writers)}") if max(file.writers) > 0 else 1
    return [(f" {tag:<{width}}", "warn bold" if line.by == UNKNOWN else "accent")]


def _text(line: Line, colours: Sequence[Span], search: str) -> Iterator[Span]:
    """Its characters with their syntax colour, and the changed words and the matches marked."""
    text, other = line.text, line.partner or ""
    wanted = next((each.start for each in _matches(text, search)), -1)
    wanted = wanted if wanted >= 0 else Prefix.similarity(text, other)
    start = max(wanted - 40, 0) if wanted > LONGEST_LINE - 40 < len(text) - 40 else 0
    shown = text[start : start + LONGEST_LINE]
    roles = [role for part, role in colours for _ in part][start : start + len(shown)]
    roles += [""] * (len(shown) - len(roles))
    marked = f"{_SIGNS[line.sign][1]}-word"
    marks = [(each, marked) for each in _changed(shown, other[start : start + LONGEST_LINE])]
    marks += [(each, "warn band") for each in _matches(shown, search)]
    for places, role in marks:
        for index in places:
            roles[index] += f" {role}"
    yield (f"({start:,} characters)…" if start else "", "faint")
    for role, run in groupby(zip(shown, roles, strict=True), lambda pair: pair[1]):
        yield "".join(character for character, _ in run), role
    if rest := len(text) - start - len(shown):
        yield (f"…({rest:,} more characters)", "faint")


def _matches(text: str, search: str) -> Iterator[range]:
    """Folding can change a text's length, so each folded character is traced to its own."""
    if not search or search not in folded(text):
        return
    parts = [normalize("NFD", folded(character)) for character in text]
    origins = [index for index, part in enumerate(parts) for _ in part]
    for found in re.finditer(re.escape(normalize("NFD", search)), "".join(parts)):
        yield range(origins[found.start()], origins[found.end() - 1] + 1)


def _changed(text: str, other: str) -> Iterator[range]:
    """The words that `other` lacks, unless the lines have too little in common to compare."""
    if not other:
        return
    mine, theirs = _WORDS.findall(text), _WORDS.findall(other)
    matcher = SequenceMatcher(None, mine, theirs)
    kept = sum(len("".join(mine[a : a + n]).strip()) for a, _, n in matcher.get_matching_blocks())
    if kept < 0.4 * min(len(text.strip()), len(other.strip())):
        return
    for tag, first, last, _, _ in matcher.get_opcodes():
        if tag != "equal":
            yield range(len("".join(mine[:first])), len("".join(mine[:last])))
