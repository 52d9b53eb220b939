"""Machine-made layouts that have no exact reader. An import of one is refused with the remedy."""

import re
from collections.abc import Callable, Iterator, Sequence

from reviewtui.core.errors import UserError
from reviewtui.core.formats.freeform.json_reviews import read_nested, read_records
from reviewtui.core.formats.json_values import Record, dig, fold
from reviewtui.core.formats.severity import analyser_level
from reviewtui.core.formats.tools.data_shapes import data_syntax
from reviewtui.core.formats.tools.log_lines import is_prose
from reviewtui.core.review.model.claim import Reading

ExactReader = Callable[[object], Reading | None]

_ANY_TOOL = (
    "Have the tool write SARIF, rdjson or Checkstyle XML, and import that. For example, ruff takes "
    "`--output-format sarif`, and ESLint takes `-f @microsoft/eslint-formatter-sarif`."
)
_RUN = "Run it with `{}`, and import that.".format
_PYRIGHT = "Run it without `--outputjson`, and import that."

# What the layout is called, the keys that one of its objects has, and the remedy.
_JSON = (
    ("Semgrep's JSON", {"check_id", "extra"}, _RUN("--sarif")),
    ("Semgrep's JSON", {"results", "errors", "paths"}, _RUN("--sarif")),
    ("Bandit's JSON", {"results", "metrics", "generated_at"}, _RUN("-f sarif")),
    ("Trivy's JSON", {"SchemaVersion", "ArtifactName"}, _RUN("--format sarif")),
    ("gosec's JSON", {"Golang errors", "Issues"}, _RUN("-fmt sarif")),
    ("Pyright's JSON", {"generalDiagnostics"}, _PYRIGHT),
    ("gcc's JSON", {"kind", "locations", "children"}, _RUN("-fdiagnostics-format=text")),
    ("rustc's JSON", {"spans", "rendered", "level"}, _RUN("--message-format short")),
    ("Biome's JSON", {"diagnostics", "summary", "command"}, _RUN("--reporter=checkstyle")),
    ("npm audit's JSON", {"auditReportVersion"}, "Convert it to SARIF, and import that."),
    ("GitHub's review threads", {"reviewThreads"}, "Use `reviewtui import --pr` instead."),
    ("an error from GitHub", {"message", "documentation_url"}, "Mend the `gh api` command."),
)
# What the layout is called, a line that only it has, and the remedy.
_TEXT = (
    ("GitHub Actions' annotations", r"::(?:error|warning|notice)[ :]", _ANY_TOOL),
    ("a build server's messages", r"##(?:vso|teamcity)\[", _ANY_TOOL),
    ("TAP", r"TAP version \d", _ANY_TOOL),
    (
        "ESLint's compact layout",
        r".{1,500}: line \d+, col \d+, (?:Error|Warning) - ",
        _RUN("-f json"),
    ),
    ("ShellCheck's layout", r"In .{1,500} line \d+:\n.*\n.*\^-*\^? SC\d", _RUN("-f checkstyle")),
    ("Bandit's layout", r">> Issue: \[B\d|Run started:\d{4}-", _RUN("-f sarif")),
    ("Semgrep's layout", r" *│ \d+ Code Findings? │| +\d+┆ ", _RUN("--sarif")),
    ("Stylelint's layout", r" +\d+:\d+ +[✖⚠×‼] ", _RUN("-f unix")),
    ("Biome's layout", r"\S{1,500}:\d+:\d+ \S+ .{0,40}━━━", _RUN("--reporter=checkstyle")),
    ("PHP_CodeSniffer's layout", r"FOUND \d+ ERRORS? .*AFFECTING", _RUN("--report=checkstyle")),
    ("PHPStan's layout", r" +\[ERROR\] Found \d+ errors?", _RUN("--error-format=checkstyle")),
)
_ROOTS = r"testsuites?|pmd|BugCollection|results|issues|phpcs|report|lint|jslint|coverage"
_XML = re.compile(
    rf"^<\?xml\s|\A\s*<(?:!DOCTYPE|html|(?:{_ROOTS}) +[\w:]+=|testsuites?>)", re.I | re.M
)
_WITH_COLUMN = re.compile(r"\.\w{1,8}(?::\d+:\d+|\(\d+, ?\d+\)|:\[\d+,\d+\])|^ +\d+:\d+ ", re.M)

_COLUMN_KEY = re.compile(r"(?:start|begin)?(?:col|column|character)(?:number|offset|from|start)?")
_AGENT_EVENTS = ("turn.started", "result")  # in the streams of Codex and Claude Code
_RULE_KEYS = {"rule", "ruleid", "checkid", "testid", "copname", "messageid", "code", "linter"}


def refuse_text(text: str) -> None:
    """For text that is no JSON. A written review may quote any of these layouts."""
    for name, line, remedy in _TEXT:
        if re.search(rf"^(?:{line})", text, re.M) and not is_prose(text.strip().split("\n")):
            raise _refusal(name, remedy)


def refuse_data(text: str) -> None:
    """For text that no exact reader took."""
    if name := data_syntax(text):
        raise _refusal(name, _ANY_TOOL)


def vetted_text(guessed: Reading, text: str) -> Reading:
    """Only tools cite columns line after line, so a guess that misses one such line is wrong."""
    if guessed.paths_from or is_prose(text.strip().split("\n")):
        return guessed
    if _XML.search(text):
        raise _refusal("XML or HTML in a layout other than Checkstyle's", _ANY_TOOL)
    cited = sum(bool(_WITH_COLUMN.search(line)) for line in text.split("\n"))
    if cited > max(1, sum(bool(claim.line) for claim in guessed.claims)):
        raise _refusal("a tool's output in an unknown layout", _ANY_TOOL)
    return guessed


def vetted_json(guessed: Reading, values: Sequence[object], exact: ExactReader) -> Reading:
    """A tool's JSON is believed only if each entry that names a rule was read, with its place."""
    if guessed.outcome == "cut_off":
        return guessed
    unread = _unread(values, exact) if values[1:] else None
    if guessed.paths_from and unread is None:
        return guessed
    objects = list(_objects(list(values)))
    for name, keys, remedy in _JSON:
        if any(each.keys() >= keys for each in objects):
            raise _refusal(name, remedy)
    if not objects and all(value == [] for value in values):
        raise UserError(
            "empty_import",
            "There is nothing to import: an empty list does not show that anything was checked. "
            "To record a clean run, have the tool write SARIF.",
        )
    keys_of = [{fold(key) for key, item in each.items() if item is not None} for each in objects]
    has_columns = any(map(_COLUMN_KEY.fullmatch, set().union(*keys_of)))
    ruled = sum(bool(keys & _RULE_KEYS) for keys in keys_of)
    if unread is not None:
        raise _refusal(f"JSON lines in an unknown layout{_keys(unread)}", _ANY_TOOL)
    # A review in our own keys that says too little is a faulty reply, which is kept whole.
    is_reply = any(isinstance(v, dict) and v.keys() & {"findings", "verdict"} for v in values)
    has_places = has_columns or any("line" in keys for keys in keys_of)
    if guessed.outcome == "unreadable" and (has_places or not is_reply):
        raise _refusal(f"JSON in an unknown layout{_keys(values)}", _ANY_TOOL)
    if not (has_columns and ruled):
        return guessed
    placed = sum(bool(claim.file and claim.line) for claim in guessed.claims)
    from_zero = any(keys == {"line", "character"} for keys in keys_of)
    failed = any(isinstance(v, dict) and (v.get("errors") or v.get("error")) for v in values)
    if from_zero or failed or not ruled == placed == len(guessed.claims):
        raise _refusal("a tool's JSON in an unknown layout", _ANY_TOOL)
    claims = (
        claim._replace(severity=analyser_level(claim.label).severity) if claim.label else claim
        for claim in guessed.claims
    )
    return guessed._replace(claims=tuple(claims), paths_from="folder")


def _unread(values: Sequence[object], exact: ExactReader) -> object:
    """The first value of a stream that is neither a review nor a finding, and so would be lost."""
    if any(dig(value, "type") in _AGENT_EVENTS for value in values):
        return None
    readers = (exact, read_records, read_nested)
    return next((v for v in values if v and not any(read(v) for read in readers)), None)


def _keys(value: object) -> str:
    keys = list(next(_objects(value), {}))[:8]
    return f" (with the keys {', '.join(f'`{key[:40]}`' for key in keys)})" if keys else ""


def _objects(value: object) -> Iterator[Record]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _objects(item)


def _refusal(name: str, remedy: str) -> UserError:
    return UserError(
        "unsupported_report",
        f"Nothing was imported: this looks like {name}, which cannot be read exactly. {remedy}",
    )
