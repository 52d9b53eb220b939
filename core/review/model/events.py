"""The events of the ledger. Their names and fields are the stored format.

Events record what was decided, not what to decide, so an old review folds to the same state when
the rules change. A new field needs a default that is empty, zero or None. `prune` keeps the files
of a snapshot only if its field is called `snapshot`.
"""

from typing import Literal, NamedTuple

from reviewtui.core.review.model.claim import Advice, Claim, Verdict
from reviewtui.core.review.model.finding import Anchor as Anchor
from reviewtui.core.review.model.finding import Decision, Opinion, Report
from reviewtui.core.review.model.message import NO_REASON, Message
from reviewtui.core.review.model.patch import Change, Check, Patch, Proof
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.model.settings import Limits, Settings
from reviewtui.core.review.model.task import Failure as Failure
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.model.terms import HeldTerms
from reviewtui.core.review.model.workflows import Workflow

Phase = Literal["opening", "reviewing", "deciding", "closing"]
Outcome = Literal["approved", "converged", "unresolved", "stale", "cancelled"]

PERSON = "you"
ENGINE = "reviewtui"


class Usage(NamedTuple):
    """None is unknown, which is not zero."""

    input_tokens: int | None = None  # without those read from the provider's cache
    output_tokens: int | None = None
    cost: float | None = None
    partial: bool = False
    cached_tokens: int = 0


class LeftOut(NamedTuple):
    """A changed file that the reviewers' diff lacks."""

    path: str
    why: str

    def __str__(self) -> str:
        return f"{self.path} ({self.why})"


class Started(NamedTuple):
    settings: Settings


class RoundOpened(NamedTuple):
    number: int
    snapshot: str  # the user's tree as the round began
    files: tuple[str, ...]
    diff: str = ""  # a blob
    added: int = 0
    removed: int = 0
    left_out: tuple[LeftOut, ...] = ()
    base: str = ""  # set where a rebase, merge or pull has moved it
    unsent: tuple[str, ...] = ()  # source that did not fit into the request
    staged_apart: tuple[str, ...] = ()  # files whose staged version is not the one reviewed
    empty: bool = False
    since: str = ""  # a blob: the diff from the round before
    held: HeldTerms | None = None  # the terms that are the base's in this round


class CallStarted(NamedTuple):
    key: str
    task: str
    role: str
    agent: str
    findings: tuple[int, ...] = ()
    prompt: str = ""  # a blob


class CallEnded(NamedTuple):
    key: str
    reply: str = ""  # a blob
    usage: Usage | None = None
    failure: Failure | None = None
    characters: int = 0  # sent and received; stands in for tokens where none are reported


class Reviewed(NamedTuple):
    role: str
    verdict: Verdict
    summary: str = ""
    examined: str = ""
    not_examined: str = ""
    unstated: bool = False  # the verdict only follows from its findings
    edited: tuple[str, ...] = ()  # files that changed under its hands
    resolved: tuple[int, ...] = ()  # the findings whose fixes it confirms


class Missed(NamedTuple):
    """A reviewer gave no usable reply. Unless this is final, it is asked again."""

    role: str
    failure: Failure
    final: bool = False


class Reported(NamedTuple):
    """A finding arrives. With the number of an earlier one, it is that one again."""

    n: int
    report: Report
    claim: Claim  # as it stands from now on
    anchor: Anchor


class Reworded(NamedTuple):
    """A finding's thread on a pull request has gone on."""

    n: int
    claim: Claim
    anchor: Anchor


class Decided(NamedTuple):
    n: int
    decision: Decision
    redone: bool = False


class Heard(NamedTuple):
    n: int
    opinion: Opinion


class Tested(NamedTuple):
    n: int
    test: Reproduction


class Advised(NamedTuple):
    n: int
    advice: Advice | None  # None: it was for the finding as it stood before


class Noted(NamedTuple):
    """A line for these findings' histories."""

    findings: tuple[int, ...]
    by: str
    act: str
    reason: Message = NO_REASON


class Grouped(NamedTuple):
    """These findings, and no others, are about one cause."""

    findings: tuple[int, ...]
    by: str


class TaskAdded(NamedTuple):
    task: Task


class TaskRequested(NamedTuple):
    """A person asks for what is under way on the side. With `blocks`, the round now waits too."""

    id: int
    blocks: bool = False


class TaskEnded(NamedTuple):
    id: int
    failure: Failure | None = None
    answer: str = ""


class FixBegun(NamedTuple):
    findings: tuple[int, ...]
    note: str = ""


class EditStarted(NamedTuple):
    """The fix is made in the user's own tree, and is measured from this snapshot."""

    fix: int
    snapshot: str


class EditEnded(NamedTuple):
    fix: int


class PatchMade(NamedTuple):
    fix: int
    patch: Patch


class PreviewChecked(NamedTuple):
    fix: int
    check: Check


class PreviewOutdated(NamedTuple):
    fix: int


class FixApplied(NamedTuple):
    fix: int
    changes: tuple[Change, ...]


class FixUndone(NamedTuple):
    fix: int
    changes: tuple[Change, ...]


class TestsWritten(NamedTuple):
    """Skeptics' tests joined a fix in the tree, or left it. `patch` is the whole of it now."""

    fix: int
    changes: tuple[Change, ...]
    patch: Patch


class FixFormatted(NamedTuple):
    """What the project's check wrote after a fix: on the fix's own lines, or apart from them."""

    fix: int
    change: Change
    apart: bool = False


class FormattingUndone(NamedTuple):
    """Formatting apart from a fix's own lines came out after the fix."""

    fix: int
    write: int
    changes: tuple[Change, ...]


class FixProved(NamedTuple):
    fix: int
    proof: Proof


class FixJudged(NamedTuple):
    """How a fix stands from now on."""

    fix: int
    accepted: bool
    reason: Message = NO_REASON
    kept: Message = NO_REASON


class FixDoubted(NamedTuple):
    """Its finding was raised again, or a part of it is `gone` from the files."""

    fix: int
    gone: bool = False


class Baselined(NamedTuple):
    """A run of the project's check that later runs are compared with."""

    code: int | None
    output: str = ""  # a blob
    settings: str = ""  # a hash of the command and of the sandbox's settings


class CheckRan(NamedTuple):
    check: Check
    fix: int = 0  # 0: at the close of a round


class CodeUnchanged(NamedTuple):
    """Under a frozen round's reviewers."""


class NoteLeft(NamedTuple):
    """All that the person has to say to the next round's reviewers."""

    note: str


class RoundClosed(NamedTuple):
    changed: bool
    files: tuple[str, ...] = ()  # what the next round would cover
    stray: tuple[str, ...] = ()  # changed files that no fix accounts for
    checks: tuple[Check, ...] = ()  # on those files
    empty: bool = False  # no change is left to review


class Entered(NamedTuple):
    phase: Phase
    reason: Message = NO_REASON


class TakenOver(NamedTuple):
    """A person goes on from where an automatic or report-only run ended."""


class Switched(NamedTuple):
    workflow: Workflow
    limits: Limits


class Held(NamedTuple):
    cause: Literal["rounds", "minutes", "cost", "scope"]
    reason: Message


class Resumed(NamedTuple):
    limits: Limits


class Stalled(NamedTuple):
    """Our own work failed, such as taking a snapshot."""

    failure: Failure


class Retried(NamedTuple):
    pass


class RetryPlanned(NamedTuple):
    at: float


class Assigned(NamedTuple):
    """Another agent, or another session, takes a part from here on."""

    part: Literal["reviewer", "author", "verifier"]
    agent: str
    instead_of: str


class Ended(NamedTuple):
    outcome: Outcome
    reason: Message


OnFinding = Reported | Reworded | Decided | Heard | Tested | Advised | Noted | Grouped
OnTask = TaskAdded | TaskRequested | TaskEnded
OnTree = FixApplied | FixUndone | TestsWritten | FixFormatted | FormattingUndone
OnFix = (
    FixBegun | EditStarted | EditEnded | PatchMade | PreviewChecked | PreviewOutdated | FixProved
    | FixJudged | FixDoubted
)  # fmt: skip
OnRound = Reviewed | Missed | CheckRan | CodeUnchanged | NoteLeft | RoundClosed
Event = (
    Started | OnFinding | OnTask | OnFix | OnTree | OnRound | RoundOpened | CallStarted | CallEnded
    | Baselined | Entered | TakenOver | Switched | Held | Resumed | Stalled | Retried
    | RetryPlanned | Assigned | Ended
)  # fmt: skip
