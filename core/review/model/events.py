"""The events of the ledger. Their names and fields are the stored format.

Events record what was decided, not what to decide, so an old review folds to the same state when
the rules change. A new field needs a default that is empty, zero or None.
"""

from typing import Annotated, Literal, NamedTuple

from reviewtui.core.review.model.claim import Advice, Claim, Verdict
from reviewtui.core.review.model.patch import Change, Check, Patch, Preview, Proof
from reviewtui.core.review.model.settings import Limits, Settings
from reviewtui.core.review.model.task import Extra, Todo
from reviewtui.core.review.model.terms import HeldTerms
from reviewtui.core.review.model.workflows import Workflow
from reviewtui.core.review.rules.table import Act, Phase, State

Outcome = Literal["approved", "converged", "unresolved", "stale", "cancelled"]
SnapshotKey = Annotated[str, "a blob that names more blobs, which `prune` must keep too"]

PERSON = "you"
ENGINE = "reviewtui"


class Failure(NamedTuple):
    kind: str  # such as not_logged_in, limit, timeout or bad_reply
    message: str  # the cause and the remedy
    resets: float = 0  # for a limit: when the agent said that it ends, in seconds since 1970


class Usage(NamedTuple):
    """None is unknown, which is not zero."""

    input_tokens: int | None = None  # without those read from the provider's cache
    output_tokens: int | None = None
    cost: float | None = None
    partial: bool = False
    cached_tokens: int = 0


class Anchor(NamedTuple):
    """The code that a finding pointed at when it was raised."""

    source: str = ""  # the blob of the whole file
    code: str = ""


class Started(NamedTuple):
    settings: Settings


class RoundOpened(NamedTuple):
    number: int
    snapshot: SnapshotKey  # the user's tree as the round began
    files: tuple[str, ...]
    diff: str = ""  # a blob
    added: int = 0
    removed: int = 0
    left_out: tuple[str, ...] = ()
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


class Raised(NamedTuple):
    """A finding arrives. With the number of an earlier one, it is that one again."""

    n: int
    role: str
    claim: Claim
    anchor: Anchor
    remembered: str = ""  # the earlier decision that carries over
    words: str = ""  # for a repeat, how it was put this time
    partial: bool = False  # from a reply that broke off


class Refreshed(NamedTuple):
    """A finding's thread on a pull request has gone on. Its state and its work stay as they are."""

    n: int
    claim: Claim
    anchor: Anchor


class Moved(NamedTuple):
    """A step in a finding's life: its state, and the work that it now waits for."""

    n: int
    state: State
    by: str
    act: Act
    reason: str = ""
    todo: Todo | None = None
    note: str = ""  # words for the agent that does `todo`
    suggestion: str = ""
    failure: Failure | None = None
    follows: int = 0  # the finding whose fix is this one's too


class Grouped(NamedTuple):
    """These findings, and no others, are about one cause."""

    findings: tuple[int, ...]
    by: str


class Wished(NamedTuple):
    """Advice or a preview is wanted. Nothing waits for it."""

    n: int
    task: Extra
    by: str
    note: str = ""


class WishEnded(NamedTuple):
    n: int
    task: Extra
    failure: Failure | None = None


class Advised(NamedTuple):
    n: int
    advice: Advice


class Previewed(NamedTuple):
    n: int
    preview: Preview


class Proved(NamedTuple):
    n: int
    proof: Proof


class Watching(NamedTuple):
    """An edit in place begins, measured from this snapshot. With none, it is over."""

    n: int
    snapshot: SnapshotKey = ""


class Proposed(NamedTuple):
    n: int
    patch: Patch


class Written(NamedTuple):
    """The finding's proposed patch went into the tree, or its latest one came out."""

    n: int
    changes: tuple[Change, ...]
    undo: bool = False


class Reformatted(NamedTuple):
    """What the project's check wrote after a fix: on the fix's own lines, or apart from them."""

    n: int
    change: Change
    apart: bool = False


class Unformatted(NamedTuple):
    """Formatting apart from a fix's own lines came out after the fix."""

    n: int
    patch: int
    changes: tuple[Change, ...]


class Baselined(NamedTuple):
    """A run of the project's check that later runs are compared with."""

    code: int | None
    output: str = ""  # a blob
    settings: str = ""  # a hash of the command and of the sandbox's settings


class Checked(NamedTuple):
    findings: tuple[int, ...]
    check: Check


class Sealed(NamedTuple):
    """A frozen round's code is proven unchanged."""


class RoundClosed(NamedTuple):
    changed: bool
    files: tuple[str, ...] = ()  # what the next round would cover
    stray: tuple[str, ...] = ()  # changed files that no fix accounts for
    checks: tuple[Check, ...] = ()  # on those files
    empty: bool = False  # no change is left to review


class Entered(NamedTuple):
    phase: Phase
    reason: str = ""


class TakenOver(NamedTuple):
    """A person goes on from where an automatic or report-only run ended."""


class Switched(NamedTuple):
    workflow: Workflow
    limits: Limits


class Held(NamedTuple):
    cause: Literal["rounds", "minutes", "cost", "scope"]
    reason: str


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
    reason: str


OnFinding = (
    Raised
    | Refreshed
    | Moved
    | Wished
    | WishEnded
    | Advised
    | Previewed
    | Proved
    | Watching
    | Proposed
    | Written
    | Reformatted
    | Unformatted
)
Event = (
    Started
    | OnFinding
    | RoundOpened
    | CallStarted
    | CallEnded
    | Reviewed
    | Missed
    | Grouped
    | Baselined
    | Checked
    | Sealed
    | RoundClosed
    | Entered
    | TakenOver
    | Switched
    | Held
    | Resumed
    | Stalled
    | Retried
    | RetryPlanned
    | Assigned
    | Ended
)
