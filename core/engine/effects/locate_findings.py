"""Tying a reply's claims to the repository's files, and taking them into a review."""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial

from reviewtui.core.disk import cache_folder
from reviewtui.core.engine import queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.engine.effects import recalling, rounds
from reviewtui.core.engine.effects.recalling import Reader
from reviewtui.core.engine.site import Decide
from reviewtui.core.formats.evidence import at_evidence
from reviewtui.core.formats.paths import Locator, Match
from reviewtui.core.formats.placing import (
    at_quoted_code,
    has_plain_columns,
    outside_cells,
    with_fitting_patch,
)
from reviewtui.core.repo.files import spelled
from reviewtui.core.repo.filters import Filters
from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model import masks
from reviewtui.core.review.model.claim import Claim, Reading
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.rules.intake import Located, admit, bring_back
from reviewtui.core.text.decode import source_text

LONGEST_SPAN = 30


def round_reader(checkout: Checkout, review: Review) -> Reader:
    """Files as this round's reviewers saw them."""
    tree = checkout.tree_of(review).in_memory()
    sent = rounds.reviewed_snapshot(tree, review)

    @cache
    def read(path: str | None) -> bytes | None:
        now = tree.read(path)
        if path in sent.entries:
            entry = sent.entries[path]
        elif path and rounds.reviews_commit(review) and (now is not None or path in review.files):
            entry = tree.committed(sent.head, {path}).get(path)
        else:
            return now
        if entry is None or entry.is_link:
            return None
        return tree.blobs.get(entry.blob) if tree.blobs.holds(entry.blob) else now

    return read


def resolver(checkout: Checkout, known: Sequence[str] = ()) -> Callable[[str], str]:
    """From a path as written to the repository's; one that matches no file stays as written."""
    exact = frozenset(known)
    locator = cache(lambda: _locator(checkout, known))

    def resolve(written: str) -> str:
        if written.startswith(f"{cache_folder()}/"):  # a path in a scratch copy
            written = written.removeprefix(cache_folder()).split("/", 3)[-1]
        if masks.masks_in(os.fsencode(written)):  # a folder may be named like a private value
            real = (each for each in known if checkout.ledger.masker.text(each) == written)
            written = next(real, written)
        return written if written in exact else locator().resolve(written) or written

    return resolve


def _locator(checkout: Checkout, known: Sequence[str] = ()) -> Locator:
    root = checkout.root
    return Locator([*known, *checkout.git.files()], root, cache(partial(spelled, root)))


def from_root(
    checkout: Checkout, reading: Reading, cwd: str | None, read: Reader, saved: float | None
) -> Reading:
    """An imported report with the repository's paths, and only the patches that are sure to fit.

    `saved` is when the report's file was written. A pipe has no such time.
    """
    from reviewtui.core.engine.effects import linter_fixes  # slow, and only an import needs it

    folder = os.path.relpath(os.path.realpath(cwd or checkout.root), checkout.root)
    paths = {claim.file for claim in reading.claims if claim.file}
    paths |= {each.file for claim in reading.claims for each in claim.edits}
    matches = _locator(checkout).match_all(paths, folder, reading.paths_from)
    lines = cache(lambda file: _lines(read(file) or b""))

    def placed(claim: Claim) -> Claim:
        if not claim.file or not (match := matches.get(claim.file)):
            return claim._replace(edits=())
        fits = all(matches.get(each.file) == Match(match.file, True) for each in claim.edits)
        if fits and reading.wide_columns and claim.edits:
            fits = has_plain_columns(claim.edits, lines(match.file))
        doubt = f"The report says {claim.file}, which may mean another file."
        warned = not match.sure and (claim.edits or reading.paths_from)
        return claim._replace(
            file=match.file,
            edits=tuple(each._replace(file=match.file) for each in claim.edits if fits),
            evidence=f"{claim.evidence}\n{doubt}".strip() if warned else claim.evidence,
        )

    claims = [placed(claim) for claim in reading.claims]
    if reading.paths_from == "folder":
        claims = [outside_cells(claim) for claim in claims]
    patched = {claim.file for claim in claims if claim.file and claim.edits}
    files = {path: data for path in patched if (data := read(path)) is not None}
    written = min(filter(None, (saved, reading.written)), default=None)
    return reading._replace(claims=linter_fixes.current_only(checkout.root, claims, files, written))


def locate(
    checkout: Checkout,
    claims: Sequence[Claim],
    resolve: Callable[[str], str],
    read: Reader,
    saw_copy: bool = False,
) -> list[Located]:
    """With `saw_copy`, lines and columns count in the masked copy and not in the user's file."""
    ledger, filters = checkout.ledger, Filters(checkout.git)

    @cache
    def source(path: str) -> tuple[str, list[str], list[str], bool]:
        """Its blob, its real and its masked lines, and whether no clean filter forbids a quote."""
        data, is_filtered = read(path) or b"", bool(filters.among([path]))
        data = filters.cleaned(path, data) if saw_copy else data
        masked = _lines(ledger.masker.file(data))
        return ledger.put(data), _lines(data), masked, saw_copy or not is_filtered

    located = []
    for claim in claims:
        file = claim.file and resolve(claim.file)
        edits = tuple(each._replace(file=resolve(each.file)) for each in claim.edits)
        if read(file) is None:
            claim = ledger.masker.record(claim._replace(file=file, edits=(), quoted=""))
            located.append(Located(claim, ev.Anchor()))
            continue
        # A replacement is kept only if all of it is in the one file whose bytes are on record.
        claim = claim._replace(file=file, edits=edits if all(e.file == file for e in edits) else ())
        blob, real, lines, may_quote = source(file or "")
        claim = with_fitting_patch(claim._replace(snippet=""), read(file) or b"")
        claim = at_quoted_code(at_evidence(ledger.masker.record(claim), lines), lines)
        if saw_copy:
            moved = [masks.on_real_columns(each, lines, real) for each in claim.edits]
            claim = claim._replace(edits=tuple(filter(None, moved)) if all(moved) else ())
        if claim.line and claim.line > len(lines):  # such as a line of the diff
            cited = f"The reviewer cited line {claim.line}, which is past the end of the file."
            evidence = f"{claim.evidence}\n{cited}".strip()
            claim = claim._replace(line=None, end_line=None, evidence=evidence)
        located.append(Located(claim, _anchor(claim, blob, lines if may_quote else [])))
    return located


def _lines(data: bytes) -> list[str]:
    return (source_text(data) or "").replace("\r\n", "\n").removesuffix("\n").split("\n")


def _anchor(claim: Claim, source: str, lines: list[str]) -> ev.Anchor:
    if claim.line is None:
        return ev.Anchor(source)
    first = claim.line - 1
    end = min(claim.line + claim.more_lines, first + LONGEST_SPAN)
    return ev.Anchor(source, "\n".join(line[:500] for line in lines[first:end]))


def plan_returns(checkout: Checkout, review: Review, read: Reader) -> Decide:
    """What was put off comes back in a review's first round, once its last reviewer is heard."""
    if review.number != 1 or review.settings.target.kind == "import":
        return lambda _: []
    memories = recalling.put_off(checkout.ledger, review, read)
    located = locate(checkout, [each.claim for each in memories], str, read)
    return lambda now: bring_back(now, list(zip(memories, located, strict=True)))


def plan_intake(
    checkout: Checkout,
    review: Review,
    role: str,
    located: Sequence[Located],
    read: Reader,
    partial: bool = False,
) -> Callable[[Review], list[ev.Event]]:
    """What these arrivals do to the review. The slow reading is done now, outside a transaction."""
    files = [each.claim.file for each in located if each.claim.file]
    memories = recalling.dismissals(checkout.ledger, review, files, read)
    lines = {f.n: queries.line_in(checkout.ledger, f, read(f.claim.file)) for f in review.findings}
    return lambda now: admit(
        now, role, located, lambda f: lines.get(f.n, f.claim.line), memories, partial
    )
