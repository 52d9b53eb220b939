"""From proposed rules to accepted ones, and their place in the file of rules."""

import re
from collections.abc import Collection, Mapping, Sequence

from reviewtui.core.errors import Refused
from reviewtui.core.review.model.lessons import RULES_FILE, Lessons, Rule
from reviewtui.core.review.model.memory import Entry
from reviewtui.core.review.model.patch import Change
from reviewtui.core.text.decode import is_utf8
from reviewtui.core.text.safe import flowed

MOST_RULES = 7
HEADING = b"## Rules from earlier decisions"
Proposal = tuple[str, Sequence[int]]  # a rule, and the numbers of the decisions behind it


def answered(lessons: Lessons, given: Sequence[Entry], proposals: Sequence[Proposal]) -> Lessons:
    """They take the place of earlier proposals. What the person has ruled on is not shown again."""
    settled = [each for each in lessons.rules if each.state != "proposed"]
    known, new = {each.text.casefold() for each in settled}, list[Rule]()
    for said, numbers in proposals:
        if (text := flowed(said)) and text.casefold() not in known and len(new) < MOST_RULES:
            known.add(text.casefold())
            behind = tuple(given[n - 1] for n in dict.fromkeys(numbers) if 1 <= n <= len(given))
            new.append(Rule(lessons.last_id + len(new) + 1, text, behind))
    return lessons._replace(
        due=False,
        failure=None,
        given=tuple(given),
        rules=(*settled, *new),
        last_id=lessons.last_id + len(new),
    )


def require_proposed(lessons: Lessons, ids: Collection[int]) -> None:
    if not set(ids) <= {each.id for each in lessons.proposed}:
        raise Refused("That rule is no longer proposed. `reviewtui learn` shows those that are.")


def accepted(lessons: Lessons, texts: Mapping[int, str], change: Change) -> Lessons:
    """`texts` are the rules by their ids, as they were written."""
    require_proposed(lessons, texts)
    writes = (*lessons.writes, change)
    rules = (
        r._replace(text=texts[r.id], state="accepted", write=len(writes)) if r.id in texts else r
        for r in lessons.rules
    )
    return lessons._replace(rules=tuple(rules), writes=writes)


def rejected(lessons: Lessons, ids: Collection[int]) -> Lessons:
    require_proposed(lessons, ids)
    rules = (r._replace(state="rejected") if r.id in ids else r for r in lessons.rules)
    return lessons._replace(rules=tuple(rules))


def last_written(lessons: Lessons) -> list[Rule]:
    if not lessons.writes:
        raise Refused(
            f"`learn` has added nothing to {RULES_FILE} here, so there is nothing to undo."
        )
    return [each for each in lessons.rules if each.write == len(lessons.writes)]


def undone(lessons: Lessons) -> Lessons:
    """The last write's rules are proposed again, so a second yes takes the undo back."""
    last = last_written(lessons)
    rules = (r._replace(state="proposed", write=0) if r in last else r for r in lessons.rules)
    return lessons._replace(rules=tuple(rules), writes=lessons.writes[:-1])


def with_rules(file: bytes, texts: Sequence[str]) -> bytes:
    """The file with these rules at the end of our section. None of its own bytes is changed."""
    items = [f"- {text}".encode() for text in texts]
    if b"\0" in file or not (is_utf8(file) or b"".join(items).isascii()):
        raise Refused(f"{RULES_FILE} is not in UTF-8. Save it as that, and accept the rules again.")
    end = b"\r\n" if b"\r\n" in file else b"\n"
    if ours := re.search(rb"(?m)^%s[ \t\r]*$" % HEADING, file):
        following = re.compile(rb"(?m)^##? ").search(file, ours.end())
        section = file[: following.start() if following else None]
        at = len(section.rstrip(b"\r\n"))
        return file[:at] + b"".join(end + each for each in items) + (file[at:] or end)
    if file and not file.endswith(b"\n"):
        file += end
    return file + (end if file else b"") + end.join([HEADING, b"", *items, b""])
