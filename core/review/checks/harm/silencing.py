"""A warning that was only silenced, by a mark in the code or in a checker's settings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reviewtui.core.review.checks.harm import lint_settings
from reviewtui.core.review.checks.harm.comments import Line, parted
from reviewtui.core.review.checks.harm.edited import (
    IMPORT,
    PROSE,
    Concern,
    Edited,
    is_test_path,
    lines_of,
)
from reviewtui.core.review.model.patch import Check

_IN_A_COMMENT = re.compile(
    r"(?i)\b(noqa|nosec|nolint\w*|nosonar|nosemgrep|noinspection|no ?cover|pyre-(ignore|fixme))\b"
    r"|\b(type|pyright|ty|mypy|ruff|lint|swiftlint|pylint|pytype|rubocop|standard|phpcs|tslint"
    r"|luacheck|revive|checkov|tfsec|trivy): ?(ignore|disable|skip|todo|file-ignore)"
    r"|\b(eslint|oxlint|stylelint|biome|deno-lint|phpstan|psalm|cppcheck)-(disable|ignore|suppress)"
    r"|\b(shellcheck|hadolint|yamllint|jshint|ReSharper) (disable|ignore)"
    r"|\beslint .*: *[\"']?(off|0)"
    r"|@ts-(ignore|nocheck|expect-error)|\$Flow(FixMe|Ignore)|\bignore_for_file:|^// ignore: \w+_"
    r"|\bpyright: *\w+ *= *(false|none)|\blint:file-ignore|@diagnostic disable|\bCHECKSTYLE:OFF"
)
_AS_CODE = re.compile(
    r"#!?\[(cfg_attr\(.*, *)?(allow|expect)\(.*?\)\]|@(file:)?Suppress\w*\(.*?\)|@nowarn\b"
    r"|\[[\w.: ]*SuppressMessage\(.*\)\]|# *pragma +(warning\W+disable|\w+ diagnostic ignored).*"
    r"|^(@?pytest\.mark\.|warnings\.)(filterwarnings|simplefilter)\(\s*['\"]ignore.*"
    r"|<NoWarn>.*</NoWarn>|dotnet_diagnostic\.\w+\.severity *= *(none|silent)|(?<![\w-])-Wno-[\w-]+"
)
# These say nothing by themselves, but come with a mark that does.
_BRACKETS = re.compile(r"# *pragma +(warning|\w+ diagnostic)\b.*|^import warnings$")
_WHOLE_FILE = re.compile(
    r"(?i)@ts-nocheck|(ruff|flake8): ?noqa\W*$|mypy: ?ignore-errors|pylint: ?skip-file"
    r"|eslint-disable\W*$|#!\[allow\((warnings|clippy::all)\)"
)


class _Mark(NamedTuple):
    path: str
    text: str
    hides_the_finding: bool


def silenced(files: Sequence[Edited], concern: Concern) -> list[Check]:
    """A mark may come with a real fix. It may not be the fix, nor cover the finding's own line."""
    marks: list[_Mark] = []
    others = []
    for file in (each for each in files if each.after and not each.path.endswith(PROSE)):
        if lint_settings.is_settings(file.path):
            found, changes_more = _loosened(file, concern)
            marks += found
            others += [file] if changes_more else []
        else:
            marks += _marks(file, concern)
            others.append(file)
    if not marks:
        return []
    others += [each for each in files if each.after is None]
    # A new test is no fix of the source. An edit to a test counts only beside marks in tests.
    marked = {each.path for each in marks}
    in_tests = all(map(is_test_path, marked))
    mends = any(
        _changes_code(each)
        for each in others
        if in_tests or each.path in (*marked, concern.path) or not is_test_path(each.path)
    )
    faults = {each.path: each.text for each in marks if each.hides_the_finding or not mends}
    return [
        Check("silencing", "failed", f"it only silences a warning, with `{text[:80]}` in {path}")
        for path, text in faults.items()
    ]


def _loosened(file: Edited, concern: Concern) -> tuple[list[_Mark], bool]:
    if file.path == concern.path:  # the settings themselves were at fault
        return [], True
    settings, more = lint_settings.loosened(file.path, file.before or b"", file.after or b"")
    texts = (f"{each.key.strip('/')} = {each.value}" for each in settings)
    return [_Mark(file.path, text, _names(text, concern.rule)) for text in texts], more


def _names(text: str, rule: str) -> bool:
    return bool(rule and re.search(rf"(?<![\w-]){re.escape(rule)}(?![\w-])", text))


def _mark_of(line: Line) -> str:
    if _IN_A_COMMENT.search(line.comment):
        return line.comment
    found = _AS_CODE.search(line.code)
    is_quoted = found and re.search("['\"`]", line.code[: found.start()]) and found[0][0] != "-"
    return found[0] if found and not is_quoted else ""


def _code(line: Line) -> str:
    """What is left of a line without its comments, marks and spaces."""
    code = "".join(_BRACKETS.sub("", _AS_CODE.sub("", line.code)).split())
    return "" if code == "{}" and line.comment else code  # JSX wraps a comment so


def _marks(file: Edited, concern: Concern) -> Iterator[_Mark]:
    added = b"\n".join(lines_of(file.after) - lines_of(file.before)).decode("utf-8", "replace")
    if not any(_IN_A_COMMENT.search(e) or _AS_CODE.search(e) for e in added.splitlines()):
        return
    old, new = parted(file.path, file.before or b""), parted(file.path, file.after or b"")
    had = [mark for line in old if (mark := _mark_of(line))]
    cited = {_code(old[i]) for i in concern.lines_in(file.path) if i < len(old)} - {""}
    is_unmended = bool(cited) and cited <= set(map(_code, new))
    for i, line in enumerate(new):
        if not (mark := _mark_of(line)):
            continue
        covered = next(filter(None, map(_code, new[i:])), "")
        if mark in had and not _is_newly_covered(old, mark, covered, cited):
            had.remove(mark)
        elif not _is_narrower(mark, had, new):
            is_wide = file.path == concern.path and bool(_WHOLE_FILE.search(mark))
            aims = covered in cited or _names(mark, concern.rule) or is_wide
            yield _Mark(file.path, mark, is_unmended and aims)


def _is_newly_covered(old: Sequence[Line], mark: str, covered: str, cited: set[str]) -> bool:
    """The same mark may stand elsewhere in the file, and still be new on the finding's line."""
    places = (i for i, line in enumerate(old) if _mark_of(line) == mark)
    before = {next(filter(None, map(_code, old[i:])), "") for i in places}
    return covered in cited and covered not in before


def _is_narrower(mark: str, had: Sequence[str], new: Sequence[Line]) -> bool:
    """Whether it replaces a mark, to name the one rule or give a reason, or to list fewer rules."""
    words, kept = set(re.findall(r"\w+", mark)), set(map(_mark_of, new))
    for old in (each for each in had if each not in kept):
        # TypeScript's marks take no rules, so what follows one is only a reason.
        was_blanket = "@ts-" in old or not re.search(r"\w", _IN_A_COMMENT.sub("", old))
        if _WHOLE_FILE.search(mark) and not _WHOLE_FILE.search(old):
            continue
        if was_blanket or words <= set(re.findall(r"\w+", old)) or mark.startswith(f"{old} "):
            return True
    return False


def _changes_code(file: Edited) -> bool:
    if file.before is None or file.after is None:
        return True
    # Java and C# import the annotation that silences.
    sides = (IMPORT.sub(_unless_for_marks, each) for each in (file.before, file.after))
    old, new = ("".join(map(_code, parted(file.path, each))) for each in sides)
    return old != new


def _unless_for_marks(found: re.Match[bytes]) -> bytes:
    return b"" if re.search(rb"Suppress|CodeAnalysis", found[0]) else found[0]
