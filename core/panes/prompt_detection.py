"""Reading a client's screen. Typing is allowed only where it plainly shows an empty prompt."""

import re

_RULE = re.compile(r"^\s*─{10,}")
_DIALOG = re.compile(
    r"esc to cancel|enter (to )?(confirm|continue)|do you want to|would you like to", re.I
)
_PLACEHOLDER = re.compile(r'Ask Codex to do anything|Try ".*"|')


def draft(screen: str) -> str | None:
    """The text in the prompt box; None if the screen does not end with one."""
    lines = [line.replace("\xa0", " ").rstrip() for line in screen.rstrip().splitlines()]
    rules = [index for index, line in enumerate(lines) if _RULE.match(line)]
    if len(rules) < 2 or len(lines) - rules[-1] > 6:
        return None
    box = " ".join(" ".join(lines[rules[-2] + 1 : rules[-1]]).split())
    return box[1:].strip() if box[:1] in ("›", "❯") else None


def obstacle(screen: str, expected: str = "") -> str | None:
    """Why nothing may be typed, or submitted if the prompt should hold `expected`."""
    end = " ".join(" ".join(screen.rstrip().splitlines()[-12:]).split())
    text = draft(screen)
    if text is None:
        return "it shows a dialog" if _DIALOG.search(end) else "it shows no prompt"
    if "esc to int" in end.lower():  # a narrow pane cuts it short
        return "a turn is running"
    if expected:
        return None if text.replace(" ", "") == expected.replace(" ", "") else "its prompt changed"
    return None if _PLACEHOLDER.fullmatch(text) else "its prompt holds a draft"
