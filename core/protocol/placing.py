"""Whether a report's lines and columns fit the file as it is now."""

from collections.abc import Iterable

from reviewtui.core.review.claims import LINE_END, Claim, Edit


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
        return claim._replace(edits=(), evidence=f"{claim.evidence}\n{gone}".strip())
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
        for line, column in ((edit.start_line, edit.start_column), (edit.end_line, edit.end_column))
        if line <= len(lines) and column != LINE_END
    )
