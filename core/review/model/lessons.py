"""The rules that an agent has drawn from a person's reasons, and what became of each."""

from typing import Literal, NamedTuple

from reviewtui.core.review.model.memory import Entry
from reviewtui.core.review.model.patch import Change
from reviewtui.core.review.model.task import Failure

RULES_FILE = "REVIEW.md"


class Rule(NamedTuple):
    id: int  # never used twice, so a yes cannot land on a rule that was not shown
    text: str
    behind: tuple[Entry, ...] = ()  # the decisions that the agent named for it
    state: Literal["proposed", "accepted", "rejected"] = "proposed"
    write: int = 0  # of an accepted one: its place among the writes, from 1


class Lessons(NamedTuple):
    """One checkout's, since each has its own file of rules."""

    root: str = ""
    agent: str = ""
    due: bool = False  # the agent is asked, and has not answered yet
    failure: Failure | None = None
    given: tuple[Entry, ...] = ()  # the decisions that its last answer was drawn from
    rules: tuple[Rule, ...] = ()
    last_id: int = 0
    writes: tuple[Change, ...] = ()  # those to the file of rules that have not been undone

    @property
    def proposed(self) -> list[Rule]:
        return [each for each in self.rules if each.state == "proposed"]
