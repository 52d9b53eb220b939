"""Reading a review: the exact formats first, and a guess only as the last resort."""

import re
from collections.abc import Callable

from reviewtui.core.formats import limits
from reviewtui.core.formats.coderabbit import read_coderabbit
from reviewtui.core.formats.coderabbit_stream import read_stream
from reviewtui.core.formats.codex import read_codex, read_codex_json
from reviewtui.core.formats.freeform.guess import Known, guess
from reviewtui.core.formats.github.rest import read_review_comments
from reviewtui.core.formats.json_values import title_from
from reviewtui.core.formats.jsontext import encodable, only_json
from reviewtui.core.formats.own_json import read_own_json
from reviewtui.core.formats.own_markdown import read_export
from reviewtui.core.formats.own_text import read_own_text, resolved_in
from reviewtui.core.formats.severity import WORD, rate
from reviewtui.core.formats.source import Source
from reviewtui.core.formats.tools import checkstyle, linter_json, log, rdjson, sarif, unsupported
from reviewtui.core.formats.tools.data_shapes import bare_json
from reviewtui.core.formats.verdicts import VERDICT_LINE, amended, stated_verdict
from reviewtui.core.review.model.claim import Claim, Reading, at_least
from reviewtui.core.text.decode import plain

# Each gives None for what is not its format. The first that answers is believed.
FORMATS: tuple[Callable[[Source], Reading | None], ...] = (
    read_stream,
    read_own_json,
    lambda source: sarif.read_sarif(source.value),
    lambda source: rdjson.read_rdjson(source.value),
    lambda source: rdjson.read_rdjsonl(source.values),
    lambda source: read_review_comments(source.values),
    lambda source: linter_json.read_eslint(source.value),
    lambda source: linter_json.read_golangci(source.value),
    lambda source: linter_json.read_ruff(source.values),
    lambda source: linter_json.read_mypy(source.values),
    lambda source: linter_json.read_code_quality(source.values),
    lambda source: read_codex_json(source.value),
    lambda source: read_export(source.text),
    lambda source: read_coderabbit(source.text),
    lambda source: read_codex(source.text),
    lambda source: checkstyle.read_checkstyle(source.text),
    read_own_text,
    log.read_log,
)

_UNREADABLE = Reading("unreadable")
_DEEPEST_WRAPPING = 4
_TAG = re.compile(
    rf"""(?:^[^\w\n]{{0,12}}(?:\d{{1,5}}[^\w\n]{{1,8}})?[\[【]"""
    rf"""|(?:(?:^|[^\w\s"']) {{0,9}}(?:severity|重要度)\**|["']severity["'])"""
    rf""" ?[:：][\s"'*]{{0,4}})({WORD})""",
    re.I | re.M,
)
_LISTS_FINDINGS = re.compile(r"""["']findings["']\s*:(?!\s*+(?:\[\s*+\]|null))""")


def read_reply(text: str) -> Reading:
    """An agent's reply, which passes only on a stated verdict and with nothing left unread.

    Raises `UserError` only past the limits of size.
    """
    text = _prepared(text)
    reading = _read(text, True, 0)
    if reading.outcome in ("clean", "approved_with_findings"):
        if reading.verdict is None:
            return amended(reading, None, reading.claims) if reading.claims else _UNREADABLE
        if _holds_more(text, reading):
            return _UNREADABLE
    return _described(reading, text)


def read_import(text: str) -> Reading:
    """A review from elsewhere, which may also approve in its own words.

    Raises `UserError` also for a tool's report that cannot be read exactly.
    """
    text = _prepared(text)
    return _described(_read(text, False, 0), text)


def _prepared(text: str) -> str:
    limits.check(len(text), limits.MAX_CHARACTERS, "characters")
    return encodable(plain(text))


def _read(text: str, from_agent: bool, depth: int) -> Reading:
    if depth > _DEEPEST_WRAPPING:
        return _UNREADABLE

    def exact(text: str, values: list[object]) -> Reading | None:
        source = Source(text, values, from_agent, lambda rest: guess(rest, known))
        return next(filter(None, (read(source) for read in FORMATS)), None)

    known = Known(
        text=lambda inner: _read(inner, from_agent, depth + 1),
        value=lambda value: exact("", [value]),
        from_agent=from_agent,
    )
    may_refuse = not from_agent and depth == 0
    if values := only_json(text):
        # Whatever looks like a verdict line here is inside a string.
        if reading := exact("", values):
            return reading
        reading = guess(text, known)
        return unsupported.vetted_json(reading, values, known.value) if may_refuse else reading
    if may_refuse:
        unsupported.refuse_text(text)
    if not (reading := exact(text, [])):
        reading = _guessed_import(text, known) if may_refuse else guess(text, known)
    return _with_closing_lines(reading, text)


def _guessed_import(text: str, known: Known) -> Reading:
    """A title or a notice beside data does not make it prose."""
    unsupported.refuse_data(text)
    data, broken = bare_json(text)
    alone = _read(data, False, 0) if data else _UNREADABLE  # refuses an unknown shape
    reading = guess(text, known)
    if not data:
        return unsupported.vetted_text(reading, text)
    if broken or reading.outcome == "cut_off":
        return Reading("cut_off", claims=max(reading.claims, alone.claims, key=len))
    # The words beside it may add findings, or show that a pass is only an example.
    return alone if alone.paths_from and len(alone.claims) >= len(reading.claims) > 0 else reading


def _with_closing_lines(reading: Reading, text: str) -> Reading:
    verdict = stated_verdict(text)
    if verdict is None or reading.outcome == "cut_off":
        return reading
    reading = reading._replace(resolved=reading.resolved or resolved_in(text))
    if verdict == "incomplete":
        said = "\n".join(line for line in text.split("\n") if not VERDICT_LINE.fullmatch(line))
        summary = reading.summary or ("" if reading.claims else said.strip())
        reading = reading._replace(complete=False, summary=summary)
        return amended(reading, "findings", reading.claims)
    # Where a reply contradicts itself, it has not approved.
    if reading.verdict == "findings" and not reading.claims:
        return reading
    return amended(reading, verdict, reading.claims)


def _holds_more(text: str, reading: Reading) -> bool:
    """Whether the text shows findings that no reader took, however it is malformed."""

    def serious(words: str) -> int:
        return sum(at_least(rate(word).severity, "major") for word in _TAG.findall(words))

    if not reading.claims and _LISTS_FINDINGS.search(text):
        return True
    # A tag within a finding's own words went with that finding.
    taken = (f"[{c.severity}]\n{c.title}\n{c.body}\n{c.evidence}" for c in reading.claims)
    return serious(text) > sum(map(serious, taken))


def _described(reading: Reading, text: str) -> Reading:
    """A verdict of findings with none to show keeps the text as one."""
    if reading.outcome == "findings" and reading.complete and not reading.claims:
        lines = (line for line in text.split("\n") if not VERDICT_LINE.fullmatch(line))
        title = title_from(reading.summary or "\n".join(lines)) or "Findings were not described"
        return reading._replace(claims=(Claim("unclassified", title, text.strip()),))
    # A finding that is raised again is not resolved, whatever else the reply says.
    raised = {claim.repeats for claim in reading.claims}
    return reading._replace(resolved=tuple(n for n in reading.resolved if n not in raised))
