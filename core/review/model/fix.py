"""A fix: the attempts at one or more findings, where it is now, and the evidence for it."""

from typing import Literal, NamedTuple

from reviewtui.core.review.model.message import NO_REASON, Message
from reviewtui.core.review.model.patch import OF_EXTENT, PROJECT_CHECK, Change, Check, Patch, Proof

Stage = Literal["pending", "applied", "undone", "outdated"]
Evidence = Literal["applied", "checked", "confirmed", "proven"]


class Fix(NamedTuple):
    id: int  # its place among the review's fixes, from 1
    findings: tuple[int, ...]
    note: str = ""  # the instruction that it was begun with
    apply_when_ready: bool = False  # false: it is a preview
    stage: Stage = "pending"
    attempts: tuple[Patch, ...] = ()
    landed: tuple[int, ...] = ()  # the indexes of the attempts that have gone into the tree
    judged: int = 0  # how many attempts it had when it was last judged
    accepted: bool = False  # in the tree and not accepted, it is flagged
    reason: Message = NO_REASON
    kept: Message = NO_REASON  # why a person keeps it although it failed a check
    trial: Check | None = None  # the project's check on the preview, which is no evidence
    proof: Proof | None = None
    confirmed: bool = False
    gone: bool = False  # the user has taken it, or a part of it, out by hand
    snapshot: str = ""  # while it is edited in place: the tree that it is measured from
    write: int = 0  # the id of its writes, from when it last went into the tree
    formatting: tuple[int, ...] = ()  # the ids of the check's writes apart from its own lines
    removed: tuple[Change, ...] = ()  # what would put it back, once it has come out
    undone_at: int = 0  # the number of the event by which it last came out

    @property
    def patch(self) -> Patch:
        """The attempt that went into the tree last, or else the latest."""
        patch = self.attempts[self.landed[-1] if self.landed else -1]
        if self.trial and not self.apply_when_ready:
            return patch._replace(checks=(*patch.checks, self.trial))
        return patch

    @property
    def in_tree(self) -> bool:
        return self.stage == "applied"

    @property
    def is_preview(self) -> bool:
        return self.stage == "pending" and not self.apply_when_ready

    @property
    def proposal(self) -> Patch | None:
        """The latest attempt, unless it has gone into the tree or was given up."""
        waits = self.attempts[self.judged :] and len(self.attempts) - 1 not in self.landed
        return self.attempts[-1] if waits else None

    @property
    def to_write(self) -> tuple[Change, ...]:
        if self.stage == "undone":
            return self.removed or self.patch.changes
        return self.attempts[-1].to_write

    def with_patch(self, patch: Patch) -> "Fix":
        """In place of the attempt that is in the tree."""
        at = self.landed[-1]
        return self._replace(attempts=(*self.attempts[:at], patch, *self.attempts[at + 1 :]))

    def with_checks(self, *checks: Check) -> "Fix":
        """Each takes the place of an earlier one of its name."""
        names = {each.name for each in checks}
        others = (each for each in self.patch.checks if each.name not in names)
        return self.with_patch(self.patch._replace(checks=(*others, *checks)))

    @property
    def project_check(self) -> Check | None:
        return next((each for each in self.patch.checks if each.name == PROJECT_CHECK), None)

    @property
    def evidence(self) -> Evidence | None:
        """The strongest word that the record supports, if any."""
        if not self.in_tree or self.gone:
            return None
        faults = {check.name for check in self.patch.faults}
        if "syntax" in faults or ("scope" in faults and not self.kept):
            return None
        if self.proof and self.proof.proven:
            return "proven"
        if self.confirmed:
            return "confirmed"
        passed = self.project_check and self.project_check.result == "passed"
        return "checked" if passed and faults <= OF_EXTENT else "applied"
