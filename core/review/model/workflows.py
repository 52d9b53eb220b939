"""Workflows: frozen values that set the stages which every review shares."""

from collections.abc import Sequence
from itertools import cycle
from typing import Literal, NamedTuple

from reviewtui.core.review.model.agent_names import named
from reviewtui.core.review.model.claim import Severity

Mode = Literal["interactive", "auto-critical", "auto", "report"]


class Reviewer(NamedTuple):
    role: str
    prompt: str  # the name of its role prompt
    agent: str | None = None  # None: the review's reviewer
    focus: str = ""
    needs_spec: bool = False
    secondary: bool = False  # verified after the others, and dropped if it repeats one of them


class Workflow(NamedTuple):
    name: str
    reviewers: tuple[Reviewer, ...]
    target: Literal["diff", "branch"]
    mode: Mode
    rounds: int
    gate: Severity  # what its own automatic mode admits; "unclassified" admits everything
    skeptic: Literal["none", "plausible-critical", "inferred", "all"]
    later_rounds: Literal["report", "independent", "confirm"]
    at_limit: Literal["hold", "end"]
    unrated: Severity  # what a finding with no readable severity counts as
    judge: bool = False  # the author weighs findings before an automatic fix
    threshold: Severity | None = None  # set: it converges when nothing this severe is left
    live: bool = False  # an open session may be the reviewer
    per_class: bool = False  # one reviewer per defect class, each reporting its coverage
    frozen: bool = False  # agents work in a scratch checkout, and any change makes it stale
    confirmed_only: bool = False  # only what a skeptic confirms counts
    merge_by_place: bool = False  # candidates on one line, or with one cause, become one
    rulings_first: bool = False
    retry_failed: bool = False  # a reviewer that fails outright gets a second try
    strict_check: bool = False  # any failure of the project's check stops the loop
    watch_scope: bool = False  # hold when the set of changed files drifts
    base_fallback: bool = False  # with no base branch, use the previous commit
    headline: Literal["status", "completeness", "verdict"] = "status"
    panel: bool = False  # several agents review side by side, and their findings are grouped


ROUNDTRIP = Workflow(
    name="roundtrip",
    reviewers=(Reviewer("reviewer", "reviewer"),),
    target="diff",
    mode="interactive",
    rounds=10,
    gate="major",
    skeptic="none",
    later_rounds="report",
    at_limit="hold",
    unrated="unclassified",
    judge=True,
    live=True,
)
LOOP = ROUNDTRIP._replace(
    name="loop",
    target="branch",
    mode="auto",
    rounds=3,
    gate="unclassified",
    later_rounds="independent",
    rulings_first=True,
    watch_scope=True,
    base_fallback=True,
)
CONVERGE = ROUNDTRIP._replace(
    name="converge",
    reviewers=(Reviewer("code", "code"), Reviewer("design", "design")),
    target="branch",
    mode="auto",
    rounds=4,
    skeptic="plausible-critical",
    later_rounds="confirm",
    at_limit="end",
    unrated="critical",
    judge=False,
    threshold="major",
    live=False,
    retry_failed=True,
    strict_check=True,
    headline="completeness",
)
SWEEP = ROUNDTRIP._replace(
    name="sweep",
    reviewers=(Reviewer("sweep", "sweep"),),
    target="branch",
    mode="report",
    rounds=1,
    skeptic="inferred",
    unrated="critical",
    live=False,
    per_class=True,
)
ADVERSARIAL = ROUNDTRIP._replace(
    name="adversarial",
    reviewers=(
        Reviewer("finder-1", "finder-contracts"),
        Reviewer("finder-2", "finder-boundaries"),
        Reviewer("standards", "standards", secondary=True),
        Reviewer("contract", "contract", needs_spec=True, secondary=True),
    ),
    mode="report",
    rounds=1,
    skeptic="all",
    live=False,
    frozen=True,
    confirmed_only=True,
    merge_by_place=True,
    headline="verdict",
)
BUILT_IN = {each.name: each for each in (ROUNDTRIP, LOOP, CONVERGE, SWEEP, ADVERSARIAL)}


def with_panel(workflow: Workflow, agents: Sequence[str]) -> Workflow:
    """The agents share the roles out. Where the roles are too few, each agent takes them all."""
    roles = workflow.reviewers
    if sum(not each.needs_spec for each in roles) >= len(agents):
        reviewers = [r._replace(agent=agent) for r, agent in zip(roles, cycle(agents))]
        return workflow._replace(reviewers=tuple(reviewers), panel=True)
    labels = [named(each).label for each in agents]
    names = [f"{x}-{i + 1}" if labels.count(x) > 1 else x for i, x in enumerate(labels)]
    reviewers = [
        each._replace(role=f"{each.role}-{name}" if roles[1:] else name, agent=agent)
        for each in roles
        for name, agent in zip(names, agents, strict=True)
    ]
    return workflow._replace(reviewers=tuple(reviewers), panel=True)


def contradiction(workflow: Workflow) -> str | None:
    """Why a customised workflow cannot run, if it cannot."""
    roles = [reviewer.role for reviewer in workflow.reviewers]
    faults = (
        (all(each.needs_spec for each in workflow.reviewers), "it has no reviewers"),
        (len(set(roles)) < len(roles), "two of its reviewers have the same role"),
        (workflow.rounds < 1, "rounds must be at least 1"),
        (
            workflow.confirmed_only and workflow.skeptic != "all",
            'it reports only confirmed findings, so skeptic must be "all"',
        ),
        (
            workflow.mode == "report" and workflow.rounds > 1,
            "it only reports and fixes nothing, so rounds must be 1",
        ),
        (
            workflow.threshold == "unclassified",
            "threshold must be critical, major or minor",
        ),
        (
            not workflow.live and any(named(each.agent).is_live for each in workflow.reviewers),
            "its reviewers need a fresh context, so none can be a live session",
        ),
    )
    return next((cause for found, cause in faults if found), None)


def gate_for(workflow: Workflow, asked: Mode | None) -> Severity:
    """The least severe level that an automatic run fixes."""
    if (asked or workflow.mode) == "auto-critical":
        return "critical"
    if asked == "auto":
        return "major"
    return workflow.threshold or workflow.gate
