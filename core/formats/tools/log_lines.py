"""The kinds of line that compilers and linters print."""

import re
from collections.abc import Sequence

_LEVEL = (
    r"(?P<level>(?:fatal |internal compiler )?error|warning|note|remark|info(?:rmation)?"
    r"|style|performance|portability)"
)
_CODE = r"(?P<rule>[A-Z]{1,8}\d{1,5})"
_LETTER = r"(?=[^:]{0,500}[^\W\d_])"
_WORD_PATH = rf"(?:[A-Za-z]:(?=[/\\]))?{_LETTER}[^\s:`*|\"]{{1,500}}?"
# A name with spaces in it must end in an extension.
_PATH = (
    rf"(?P<file>{_WORD_PATH}|(?:[A-Za-z]:)?[\w./\\~](?:[^\s:`*|\"]| (?! )){{0,500}}?\.\w{{1,8}})"
)
_LINE = r"(?P<line>\d{1,9})"
_COLUMN = r"(?P<column>\d{1,9})"
_PLACE = rf"{_PATH}:{_LINE}(?:[:.]{_COLUMN}(?::(?P<end>\d{{1,9}}):\d{{1,9}}|-[\d.]{{1,19}})?)?"
_MESSAGE = r"(?P<message>\S.*)"

# A whole diagnostic on one line. The first that matches is believed.
DIAGNOSTICS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"{_PLACE}: ?(?i:{_LEVEL})(?:\[(?P<rule>[\w-]+)\]:?|:) +{_MESSAGE}",  # gcc, clang, mypy
        # tsc, MSBuild
        rf"{_PATH} ?\({_LINE}(?:,{_COLUMN})?(?:,\d+,\d+)?\) ?: {_LEVEL}(?: {_CODE})?: {_MESSAGE}",
        rf" {{0,2}}{_PLACE} - {_LEVEL}(?: {_CODE})?: {_MESSAGE}",  # tsc --pretty, pyright
        rf"\[(?P<level>ERROR|WARN|WARNING|INFO)\] {_PLACE}: {_MESSAGE}",  # Checkstyle
        rf"\[(?P<level>ERROR|WARNING|INFO)\] {_PATH}:\[{_LINE},{_COLUMN}\] {_MESSAGE}",  # Maven
        # ESLint's unix layout
        rf"{_PLACE}: {_MESSAGE} \[(?P<level>Error|Warning)(?:/(?P<rule>[^\s\]]{{1,200}}))?\]",
        rf"{_PLACE}: \[(?P<level>error|warning)\] {_MESSAGE}",  # yamllint
        # ruff, flake8, pylint. A priority such as P1 is no rule.
        rf"{_PLACE}: \[?(?!P\d\b){_CODE}[\]:]? (?:\[\*\] )?{_MESSAGE}",
        rf"(?P<file>{_WORD_PATH}):{_LINE}(?::{_COLUMN})?: {_MESSAGE}",  # go vet
    )
)
# ruff and rustc put the place on a line of its own, below the message.
ARROW = re.compile(rf" *--> {_PATH}(?::cell (?P<cell>\d+))?:{_LINE}:{_COLUMN}")
ABOVE_ARROW = re.compile(
    rf"(?:{_LEVEL}(?:\[(?P<rule>[\w:-]+)\])?: "
    r"|(?P<name>[A-Z]{1,8}\d{1,5}(?= )|[a-z]+(?:-[a-z]+)+(?=:)):? )?"
    rf"(?:\[\*\] )?{_MESSAGE}"
)
# ESLint and ruff's grouped layout name a file once, above its rows.
FILE_HEADING = re.compile(rf"{_PATH}:?")
ROWS = (
    re.compile(rf" +{_LINE}:{_COLUMN} +(?P<level>error|warning) +{_MESSAGE}"),
    re.compile(rf" +{_LINE}:{_COLUMN} +{_CODE} (?:\[\*\] )?{_MESSAGE}"),
)
TRAILING_RULE = re.compile(r"(?<=\S)(?: {1,2}\[([\w=+.,#-]{2,200})\]| {2,500}+([\w@/-]{2,200}))$")

# How many findings the tool says that it printed.
TALLY = re.compile(
    r"Found \d+ errors? \(\d+ fixed, (\d{1,9}) remaining\)\.|Found (\d{1,9}) errors?(?:\.| in .*)"
    r"|(?:✖ )?(\d{1,9}) problems?(?: \(\d+ errors?, \d+ warnings?\))?"
)
CLEAN = re.compile(r"All checks passed!|Success: no issues found in [1-9]\d* source files?")
# The tool failed, or failed at something that has no line.
FAILURE = re.compile(
    r"(?:(?!REVIEW)[\w./\\+-]{1,500}: (?:fatal )?error: |error(?: TS\d+)?: |ruff failed"
    r"|Oops! Something went wrong|warning: No Python files found|Traceback \(most recent call"
    r"|\S{1,500}: undefined reference to ).*"
)
# The run stopped, which needs no word of its own if an error in the code explains it.
STOPPED = re.compile(
    r"(?:compilation terminated|g?make(?:\[\d+\])?: \*\*\*|ninja: build stopped"
    r"|error: (?:aborting due to|could not compile)).*"
)
# Lines that say nothing which the diagnostics do not.
ASIDE = re.compile(
    r"(?:In file included| +) from .*[:,]|[^:]{1,500}: (?:note: )?(?:In|At) .*:|\[\*\] \d+ .*"
    r"|No (?:safe )?fixes available.*|\* [\w-]+: \d+|\d+ issues?:|# \S+|\*{5,} Module \S+"
    r"| +\d+ errors? and \d+ warnings? potentially fixable.*|warning: .* (?:emitted|warnings?.*)"
    r"|\d+ (?:errors?|warnings?)(?: and \d+ errors?)? generated\.|cc1\w*: \w+ warnings being .*"
    r"|\S{1,500}:\d+:\d+: {2,}(?:required|in) .*"
)
CARETS = re.compile(r"\s*[~^]+\s*")

_MARKDOWN = re.compile(r" {0,3}(?:```|~~~(?:\w|$))|#{1,6} |[-*+•] |\d{1,3}[.)] |\*\*\w|\|.*\|$")


def is_prose(lines: Sequence[str]) -> bool:
    """Whether the lines are laid out as a written review, which may quote a tool."""
    return any(
        _MARKDOWN.match(line)
        and not ASIDE.fullmatch(line)
        and not CARETS.fullmatch(below)  # a line of source code
        and not (number == 0 and line.startswith("# "))  # a title that someone added
        for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False))
    )
