"""A fix as a value: one attempt at a finding, its stage, and the evidence for it."""

from typing import Literal, NamedTuple

from reviewtui.core.review.model.patch import PROJECT_CHECK, Change, Patch, Proof

Stage = Literal["editing", "made", "applied", "revised", "undone"]
Evidence = Literal["applied", "checked", "confirmed", "proven"]


class Fix(NamedTuple):
    patch: Patch
    stage: Stage = "made"
    id: int = 0  # of its writes, from when it last went into the tree
    snapshot: str = ""  # while it is edited in place: the tree that it is measured from
    removed: tuple[Change, ...] = ()  # what would put it back, once it has come out
    formatting: tuple[int, ...] = ()  # the ids of the check's writes apart from its own lines
    kept: str = ""  # why a person keeps it although it failed a check
    confirmed: bool = False
    proof: Proof | None = None
    gone: bool = False  # the user has taken it out by hand; read from the files, never recorded

    def with_proof(self, proof: Proof) -> "Fix":
        patch = self.patch._replace(checks=(*self.patch.checks, *proof.faults))
        return self._replace(patch=patch, proof=proof, kept="" if proof.failing else self.kept)

    @property
    def is_checked(self) -> bool:
        """Whether the step that runs the project's check has ended on it, with any result."""
        return any(check.name == PROJECT_CHECK for check in self.patch.checks)

    @property
    def evidence(self) -> Evidence | None:
        """The evidence gate: the strongest word that the record supports, if any."""
        faults = {check.name for check in self.patch.faults}
        if self.stage != "applied" or self.gone:
            return None
        if "syntax" in faults or ("scope" in faults and not self.kept):
            return None
        if self.proof and self.proof.proven:
            return "proven"
        if self.confirmed:
            return "confirmed"
        passed = any(c.name == PROJECT_CHECK and c.result == "passed" for c in self.patch.checks)
        return "checked" if passed and faults <= {"scope"} else "applied"
