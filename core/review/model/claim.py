"""What a reviewer says, before it has a number or a state."""

from typing import Literal, NamedTuple

from reviewtui.core.text.edit import Edit

Severity = Literal["critical", "major", "minor", "unclassified"]
Verdict = Literal["approved", "findings"]

SEVERITIES: tuple[Severity, ...] = ("critical", "major", "minor", "unclassified")


def at_least(severity: Severity, threshold: Severity) -> bool:
    """Unclassified reaches no threshold but its own: it is for a person to rate."""
    return SEVERITIES.index(severity) <= SEVERITIES.index(threshold)


class Posting(NamedTuple):
    """Where on a pull request a finding was made, as that was last seen."""

    key: str  # a thread's id; for a finding in a review's body, a name made from its words
    url: str
    author: str
    has_thread: bool
    heard: tuple[str, ...]  # a mark for each version of each comment that the finding holds
    state: Literal["open", "closed", "reopened"]


class Claim(NamedTuple):
    severity: Severity
    title: str
    body: str = ""
    file: str | None = None
    line: int | None = None
    end_line: int | None = None
    label: str = ""  # the reviewer's own word for the severity
    confidence: Literal["confirmed", "plausible"] | None = None
    category: str = ""  # a rule id, defect class or the like
    evidence: str = ""
    suggestion: str = ""
    edits: tuple[Edit, ...] = ()  # a ready replacement, which needs no author
    repeats: int | None = None  # the earlier finding that the reviewer says this is
    is_new: bool = False  # the reviewer says that it is none of the earlier findings
    posting: Posting | None = None
    quoted: str = ""  # the code that the reviewer saw, down to the last cited line; not stored
    snippet: str = ""  # text that a tool's report shows within the cited lines; not stored
    linter: str = ""  # the tool that made `edits`, where its report says so

    @property
    def more_lines(self) -> int:
        """How many lines it covers after its first."""
        return max((self.end_line or 0) - (self.line or 0), 0)


def is_worse(new: Claim, old: Claim) -> bool:
    """A decision on a lesser claim does not cover one that is now rated more severe."""
    return old.severity != "unclassified" and not at_least(old.severity, new.severity)


class Advice(NamedTuple):
    """What the author would do about a finding. It decides nothing."""

    decision: Literal["agree", "disagree", "compromise", "ignore"]
    reason: str
    plan: str = ""
    alternatives: tuple[str, ...] = ()
    by: str = ""

    @property
    def action(self) -> Literal["fix", "refute", "skip"]:
        if self.decision in ("agree", "compromise"):
            return "fix"
        return "refute" if self.decision == "disagree" else "skip"


class Reading(NamedTuple):
    """What a reply holds.

    `verdict` is set only where the reply states one: a verdict line, or the verdict field or
    completion mark of a structured form. `outcome` is the reader's conclusion with or without it.
    """

    outcome: Literal["findings", "approved_with_findings", "clean", "unreadable", "cut_off"]
    verdict: Verdict | None = None
    claims: tuple[Claim, ...] = ()
    summary: str = ""
    examined: str = ""
    not_examined: str = ""
    complete: bool = True  # false: the reviewer says so, or says that it examined nothing
    resolved: tuple[int, ...] = ()  # earlier findings whose fixes the reviewer confirms
    # Where relative paths start: a tool's at its own folder, GitHub's and ours at the root.
    paths_from: Literal["folder", "root"] | None = None
    wide_columns: bool = False  # its edits may count a character beyond U+FFFF as two columns
    written: float | None = None  # when the tool's run ended, where its report says so
