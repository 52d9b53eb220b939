"""Whether a report's lines and columns fit the file as it is now."""

import re
from collections.abc import Iterable

from reviewtui.core.review.model.claim import Claim
from reviewtui.core.text.decode import is_utf8, source_text
from reviewtui.core.text.edit import LINE_END, Edit

NOTEBOOK = ".ipynb"
_OTHER_LINE_END = re.compile(rb"\r(?!\n)|\xe2\x80[\xa8\xa9]")  # only some tools count these


def without_patch(claim: Claim, why: str) -> Claim:
    return claim._replace(edits=(), evidence=f"{claim.evidence}\n{why}".strip())


def outside_cells(claim: Claim) -> Claim:
    """A tool's claim on a notebook, whose lines count in a cell that the report does not name."""
    if not (claim.line and (claim.file or "").endswith(NOTEBOOK)):
        return claim
    said = f"The report gives line {claim.line}, which may count within one of the cells."
    return without_patch(claim, said)._replace(line=None, end_line=None)


def with_fitting_patch(claim: Claim, data: bytes) -> Claim:
    """The claim, without its patch if that counts lines or columns in some other text."""
    if not claim.edits:
        return claim
    # A suggestion on a pull request is for the file's own lines.
    if (claim.file or "").endswith(NOTEBOOK) and not (claim.posting or claim.quoted):
        return without_patch(claim, "Its replacement may be for a cell, so it is not applied.")
    lines = data.removeprefix(b"\xef\xbb\xbf").split(b"\n")
    above = b"\n".join(lines[: max(each.end_line for each in claim.edits)]) + b"\n"
    counts_alike = b"\0" not in data and not _OTHER_LINE_END.search(above)
    in_utf8 = is_utf8(data)
    if counts_alike and all(_fits(each, lines, in_utf8) for each in claim.edits):
        return claim
    return without_patch(claim, "Its replacement does not fit the file, so it is not applied.")


def _fits(edit: Edit, lines: list[bytes], in_utf8: bool) -> bool:
    if edit.end_line > len(lines) + 1:
        return False
    for line, column in edit.ends:
        text = b"".join(lines[line - 1 : line])
        if column not in (1, LINE_END) and not (in_utf8 or text.isascii()):
            return False
    return in_utf8 or edit.text.isascii()


def bears_out(claim: Claim, data: bytes) -> bool:
    """Whether the file bears out what a tool's report says of it: its text, and its columns."""
    lines = (source_text(data) or "").replace("\r\n", "\n").split("\n")
    for edit in claim.edits:
        for line, column in edit.ends:
            text = "".join(lines[line - 1 : line])
            length = len(text.encode("utf-8", "replace")) if edit.byte_columns else len(text)
            if length + 2 < column < LINE_END:  # a range may take in the line's end
                return False
    cited = lines[(claim.line or 1) - 1 : claim.end_line or claim.line]
    return claim.snippet.replace("\r\n", "\n").strip() in "\n".join(cited)


def at_quoted_code(claim: Claim, lines: list[str]) -> Claim:
    """A claim that quotes its code follows that code. If the code is gone, so is its patch."""
    quoted = claim.quoted.removesuffix("\n").split("\n") if claim.quoted else []
    claim = claim._replace(quoted="")
    if not quoted or claim.line is None:
        return claim
    last = claim.end_line or claim.line
    cited = quoted[claim.line - last - 1 :]
    ends = [
        end
        for end in range(len(quoted), len(lines) + 1)
        if lines[end - 1] == quoted[-1] and lines[end - len(quoted) : end] == quoted
    ]
    if last in ends or (not ends and lines[claim.line - 1 : last] == cited):
        return claim
    if len(ends) != 1:
        gone = "The code has changed since the comment was made, so its line may be off."
        return without_patch(claim, gone)
    by = ends[0] - last
    return claim._replace(
        line=claim.line + by,
        end_line=claim.end_line and claim.end_line + by,
        edits=tuple(
            each._replace(start_line=each.start_line + by, end_line=each.end_line + by)
            for each in claim.edits
        ),
    )


def has_plain_columns(edits: Iterable[Edit], lines: list[str]) -> bool:
    """Whether the edits' columns are the same in characters as in UTF-16 code units."""
    return all(
        max(lines[line - 1][: column - 1], default="") <= "\uffff"
        for edit in edits
        for line, column in edit.ends
        if line <= len(lines) and column != LINE_END
    )
