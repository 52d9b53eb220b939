"""What a review is fixed to when it starts."""

from typing import Literal, NamedTuple

from reviewtui.core.review.model.agent_names import Agents, named
from reviewtui.core.review.model.claim import Severity
from reviewtui.core.review.model.workflows import Mode, Workflow

KINDS = ("code", "design", "requirement", "plan", "uxui", "generic")
IMPORTED = "import"  # the role of findings that came from elsewhere
EARLIER = "earlier review"  # the role of a finding that was put off, and that nobody raised again
CHECK = "project check"  # the role of a finding that is a failure of the project's check


class Target(NamedTuple):
    kind: Literal["diff", "branch", "files", "commit", "import"]
    base: str | None = None  # the pinned commit; None before the first commit
    base_name: str = ""
    commit: str | None = None
    files: tuple[str, ...] = ()
    pull: str = ""  # the address of the pull request that was imported

    @property
    def follows_tree(self) -> bool:
        """Whether the files under review are whichever the work tree has changed."""
        return self.kind in ("diff", "branch")

    @property
    def has_diff(self) -> bool:
        """If not, its files are reviewed whole."""
        return self.kind not in ("files", "import")

    def describe(self) -> str:
        if self.pull:
            return f"pull request {self.pull.rpartition('/')[2]}"
        return {
            "diff": "uncommitted changes",
            "branch": f"branch since {self.base_name}",
            "files": "whole files",
            "commit": f"commit {(self.commit or '')[:7]}",
            "import": "imported review",
        }[self.kind]


class Limits(NamedTuple):
    rounds: int
    minutes: float | None = None
    cost: float | None = None


class Settings(NamedTuple):
    kind: str
    workflow: Workflow
    mode: Mode
    gate: Severity
    target: Target
    checkout: str
    branch: str | None
    limits: Limits
    timeout: float
    parallel: int
    token_price: float  # USD per million tokens, for agents that report no cost
    reviewer: str | None = None
    author: str | None = None
    verifier: str | None = None
    asker: str | None = None  # the live session that asked, which learns the outcome
    rounds_given: bool = False
    docs: tuple[str, ...] = ()
    spec: str = ""  # a blob
    purpose: str = ""
    language: str = ""
    notes: tuple[str, ...] = ()  # warnings and skipped axes, repeated in the report
    ignore_repo_config: bool = False
    checkout_id: str = ""  # unlike the checkout's path, it outlasts a move
    exclude: tuple[str, ...] = ()
    focus: str = ""
    locale: str = ""  # gives the agents' language where none is configured
    repairs: int = 0
    stall: float = 0  # seconds of an agent's silence before a warning; 0 is never
    approved_before: str = ""  # the id of the review that last approved this branch

    @property
    def first_agents(self) -> Agents:
        return Agents(*map(named, (self.reviewer, self.author, self.verifier)))
