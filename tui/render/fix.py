"""A finding's fix on its page: the diff, the checks, the proof, and earlier attempts."""

from collections.abc import Iterable
from functools import lru_cache, partial

from reviewtui.core.engine import queries
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.review.model.finding import Finding
from reviewtui.core.review.model.fix import Fix
from reviewtui.core.review.model.patch import Check, Patch, Proof
from reviewtui.tui import theme
from reviewtui.tui.layout import Lines, LineWriter
from reviewtui.tui.render import code, markdown

LAST_LINES = 5  # of a failed check, which fit under the title in a narrow pane
diff_of = lru_cache(maxsize=8)(partial(queries.patch_diff, shown=queries.as_it_is))


def _output(check: Check) -> str:
    return "" if check.result == "passed" else check.detail.partition("\n")[2].strip()


def end_of_output(pen: LineWriter, faults: Iterable[Check]) -> Lines:
    """A run says why it failed at its end, so that comes before anything long."""
    if output := next(filter(None, map(_output, faults)), ""):
        filled = "\n".join(line for line in output.split("\n") if line.strip())
        lines = list(pen.prose(filled, lead=[("▎", "bad"), (" ", "")], bar=True))
        if len(lines) > LAST_LINES:
            yield pen.row([("▎", "bad"), (" … the whole output is below", "faint")])
        yield from lines[-LAST_LINES:]


def made(pen: LineWriter, checkout: Checkout, fix: Fix) -> Lines:
    title = "Fix" if fix.stage == "applied" else "Fix, not in the tree"
    title += f", {fix.evidence}" if fix.evidence else ""
    yield from _patch(pen, checkout, title, fix.patch, fix.proof)


def preview(pen: LineWriter, checkout: Checkout, patch: Patch) -> Lines:
    yield from _patch(pen, checkout, f"Preview: {pen.key('fix')} applies it", patch)


def attempts(pen: LineWriter, checkout: Checkout, finding: Finding, shown: Fix | None) -> Lines:
    made = [(f, i) for f in finding.fixes if f.apply_when_ready for i in range(len(f.attempts))]
    for number, (fix, i) in enumerate(made, 1):
        is_last, patch = fix.attempts[i] is fix.patch, fix.attempts[i]
        if not (is_last and shown and fix.id == shown.id):
            stage = "not applied" if i not in fix.landed else fix.stage if is_last else "revised"
            proof = fix.proof if is_last else None
            yield from _patch(pen, checkout, f"Attempt {number}, {stage}", patch, proof)


def _patch(
    pen: LineWriter, checkout: Checkout, title: str, patch: Patch, proof: Proof | None = None
) -> Lines:
    yield from pen.heading(title, [(patch.by, "faint")])
    yield from _checks(pen, patch.faults)
    yield from code.diff(pen, diff_of(checkout.ledger, patch._replace(checks=())))
    yield pen.blank()
    yield from _checks(pen, [each for each in patch.checks if each not in patch.faults])
    outputs = [(f"Output of {each.name}", _output(each)) for each in patch.checks]
    if proof:
        symbol, role = theme.CHECKS["passed" if proof.proven else "unchecked"]
        word = "proven" if proof.proven else "not proven"
        yield from pen.wrapped(
            [(word, role), (f": {proof.reason}", "faint")], [(f"{symbol} ", role)]
        )
        outputs += [("Test without the fix", proof.without), ("Test with the fix", proof.with_fix)]
    if patch.explanation:
        yield from markdown.quote(pen, patch.explanation, "rule")
    for heading, output in outputs:
        if output:
            yield from pen.heading(heading)
            yield from pen.prose(output, "faint")


def _checks(pen: LineWriter, checks: Iterable[Check]) -> Lines:
    for check in checks:
        symbol, role = theme.CHECKS[check.result]
        first = check.detail.partition("\n")[0]
        spans = [(f"{check.name} {check.result}", role), (first and f": {first}", "faint")]
        yield from pen.wrapped(spans, [(f"{symbol} ", role)])
