"""Asking an agent for rules that follow from a person's reasons, and reading its reply."""

from collections.abc import Sequence

from reviewtui.core.prompts import shapes
from reviewtui.core.prompts.prompts import DATA_NOTICE, cut_to, fence
from reviewtui.core.review.model.lessons import RULES_FILE, Lessons
from reviewtui.core.review.model.memory import Memory
from reviewtui.core.review.rules.learning import MOST_RULES, Proposal
from reviewtui.core.text.safe import flowed, place

_BODY_LIMIT = 400
_REASON_LIMIT = 1000
_FILE_LIMIT = 20_000


def prompt(task: str, memories: Sequence[Memory], lessons: Lessons, rules_file: str) -> str:
    decisions = "\n\n".join(
        f"{n}. {place(each.claim.file, each.claim.line)}: {flowed(each.claim.title)}\n"
        f"   {flowed(each.claim.body)[:_BODY_LIMIT]}\n"
        f"   {each.state.capitalize()}, because: {flowed(each.reason)[:_REASON_LIMIT]}"
        for n, each in enumerate(memories, 1)
    )
    parts = [task.strip(), DATA_NOTICE, fence("decisions", decisions)]
    if rules_file.strip():
        said = fence(RULES_FILE, cut_to(rules_file, _FILE_LIMIT))
        parts.append(f"Repeat nothing that the project's rules already say:\n{said}")
    if rejected := [each.text for each in lessons.rules if each.state == "rejected"]:
        said = fence("rejected", "\n".join(rejected))
        parts.append(f"The owner rejected these rules. Propose none like them:\n{said}")
    reply = f"Reply with one JSON object, of at most {MOST_RULES} rules, and nothing else:"
    return "\n\n".join([*parts, "## Reply", reply, shapes.example("learn")]) + "\n"


def read_rules(values: Sequence[object]) -> list[Proposal] | None:
    """From the JSON values in a reply. None if the last list of rules is missing or malformed."""
    lists = [each["rules"] for each in values if isinstance(each, dict) and "rules" in each]
    if not (lists and isinstance(lists[-1], list)):
        return None
    found: list[Proposal] = []
    for item in lists[-1]:
        if not (isinstance(item, dict) and isinstance(item.get("text"), str)):
            return None
        named = item.get("decisions")
        numbers = [n for n in named if type(n) is int] if isinstance(named, list) else []
        found.append((item["text"], numbers))
    return found
