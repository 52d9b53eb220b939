"""Commit messages that say what a fix changed, as far as its record tells."""

from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.review import Review
from reviewtui.core.text.safe import flowed, one_line, plural

WIDTH = 72


def of_fix(review: Review, fix: Fix) -> str:
    said = [flowed(fix.attempts[index].explanation) for index in fix.landed or (-1,)]
    found = [f"Review finding: {_title(review, n)}." for n in fix.findings]
    body = (_filled(each) for each in dict.fromkeys([*said, *found]) if each)
    return "\n\n".join([_subject(fix), *body]) + "\n"


def of_review(review: Review) -> str:
    """For all the fixes that are in the tree."""
    fixes = [each for each in review.fixes if each.in_tree]
    if len(fixes) == 1:
        return of_fix(review, fixes[0])
    count = len({n for each in fixes for n in each.findings})
    items = (_filled(f"- {_item(review, each)}", "  ") for each in fixes)
    return "\n".join([f"Fix {plural(count, 'review finding')}", "", *items, ""])


def _filled(text: str, indent: str = "") -> str:
    import textwrap  # slow to import, and a plain `show` does without it

    return textwrap.fill(text, WIDTH, subsequent_indent=indent)


def _subject(fix: Fix) -> str:
    """The author's own, or else the files: nothing is guessed from its prose."""
    if own := _own_subject(fix):
        return own
    paths = [one_line(each.path) for each in fix.patch.changes]
    named = f"Change {', '.join(paths)} after review"
    return named if len(named) <= WIDTH else f"Change {plural(len(paths), 'file')} after review"


def _own_subject(fix: Fix) -> str:
    patches = (fix.patch, *(fix.attempts[index] for index in reversed(fix.landed)))
    return flowed(next((each.title for each in patches if each.title), ""))


def _item(review: Review, fix: Fix) -> str:
    titles = "; ".join(_title(review, n) for n in fix.findings)
    return _own_subject(fix) or f"{_subject(fix)}: {titles}"


def _title(review: Review, n: int) -> str:
    return flowed(review.finding(n).claim.title[:400]).rstrip(".")
