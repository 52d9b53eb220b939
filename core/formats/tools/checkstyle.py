"""Checkstyle's XML, which many linters can write."""

import re

from reviewtui.core.formats import limits
from reviewtui.core.formats.json_values import headline
from reviewtui.core.formats.tools.diagnostic import diagnostic
from reviewtui.core.formats.tools.log_lines import is_prose
from reviewtui.core.formats.verdicts import tool_report
from reviewtui.core.review.model.claim import Claim, Reading

_DECLARATION = re.compile(r"<\?xml[^<>]*>")
_ROOT = re.compile(r"^[ \t]*<checkstyle[\s/>]", re.M)


def read_checkstyle(text: str) -> Reading | None:
    text = _DECLARATION.sub("", text) if "<checkstyle" in text else ""
    root = _ROOT.search(text)
    if root is None or is_prose(text[: root.start()].split("\n")):
        return None
    claims, failures, whole, beside = _parsed(text[root.start() :])
    if not whole:
        return Reading("cut_off", claims=tuple(claims), paths_from="folder")
    # Other words beside an empty report may say that the tool failed.
    if not claims and not failures and (beside or text[: root.start()].strip()):
        return None
    return tool_report(claims, failures)


def _parsed(xml: str) -> tuple[list[Claim], list[str], bool, str]:
    """The findings, the tool's own crashes, whether all of it is XML, and any stray words."""
    from xml.parsers import expat

    claims: list[Claim] = []
    crashes: list[list[str]] = []
    stray: list[str] = []
    within: list[tuple[str, dict[str, str]]] = []

    def opened(tag: str, given: dict[str, str]) -> None:
        file = within[-1][1].get("name") if within else None
        within.append((tag, given))
        limits.check_nesting(len(within))
        if tag == "exception":
            crashes.append([f"{file}: " if file else ""])
        elif tag == "error" and given.get("severity") != "ignore":
            message, line, level, rule = map(given.get, ("message", "line", "severity", "source"))
            claims.append(diagnostic(message, file, line, None, level, rule))
            limits.check_findings(len(claims))

    parser = expat.ParserCreate()
    parser.StartElementHandler = opened
    parser.EndElementHandler = lambda _: within.pop()
    parser.CharacterDataHandler = lambda words: (
        crashes[-1] if within[-1][0] == "exception" else stray
    ).append(words)
    try:
        # Inside one element, reports may follow each other, and no entity can be declared.
        parser.Parse(f"<reports>{xml}</reports>".encode(errors="replace"), True)
    except expat.ExpatError:
        return claims, [], False, ""
    failures = [where + (headline("".join(said))[0] or "It crashed.") for where, *said in crashes]
    return claims, failures, True, "".join(stray).strip()
