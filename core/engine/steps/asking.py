"""The steps in which an agent reads and answers: review, verify, judge, rule, ask and split."""

from collections.abc import Callable
from functools import cache

from reviewtui.core.engine.job import Decide, Job
from reviewtui.core.engine.steps import calls, locate_findings
from reviewtui.core.engine.workspace import Workspace
from reviewtui.core.errors import UserError
from reviewtui.core.protocol import prompts
from reviewtui.core.protocol.decoding import source_text
from reviewtui.core.protocol.schemas import Ruling, read_rulings
from reviewtui.core.review import events as ev
from reviewtui.core.review import fold
from reviewtui.core.review.claims import Reading
from reviewtui.core.review.scheduler import current, unanswered
from reviewtui.core.review.settings import agent_label
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.transitions import results
from reviewtui.core.review.workflows import is_live

HUNK_MARGIN = 3


def review(job: Job) -> None:
    workspace, began, role = job.workspace, job.review, job.step.role
    reviewer = next(each for each in began.workflow.reviewers if each.role == role)
    agent = calls.required(began.agent_of(role), "reviewer")
    read = locate_findings.round_reader(workspace, began)
    memories = [
        each for each, _ in locate_findings.standing_memories(workspace, began, began.files, read)
    ]
    said = calls.ask(
        job,
        agent,
        role,
        lambda context: prompts.review_prompt(began, reviewer, context, memories, is_live(agent)),
    )
    reading = said.answer.failure or usable_reading(said.answer.text, is_live(agent))
    failure = reading if isinstance(reading, ev.Failure) else None
    follows_tree = is_live(agent) and began.settings.target.kind in ("diff", "branch")
    edited = tuple(path for path in said.edited if follows_tree or path in began.files)
    take = taking_reply(workspace, began, role, reading, edited)
    calls.conclude(job, said, lambda now: take(now) if role in unanswered(now) else [], failure)


def usable_reading(text: str, needs_verdict_line: bool) -> Reading | ev.Failure:
    # Slow to import, and a worker that only fixes never needs it.
    from reviewtui.core.protocol.readers.reply import read_reply

    try:
        reading = read_reply(text)
        why = results.unusable(reading, needs_verdict_line)
    except UserError as error:
        return ev.Failure("too_large", error.message)
    if why:
        start = " ".join(text[:400].split())[:200]
        shown = f"It began: {start}" if start else "It was empty."
        return ev.Failure(
            "bad_reply", f"{why} Retry, or read it with `reviewtui show --raw`. {shown}"
        )
    return reading


def taking_reply(
    workspace: Workspace,
    began: Review,
    role: str,
    reading: Reading | ev.Failure,
    edited: tuple[str, ...] = (),
) -> Decide:
    if isinstance(reading, ev.Failure):
        return lambda now: [results.missed(now, role, reading)]
    admit = _admitting(
        workspace, began, role, reading, locate_findings.round_reader(workspace, began)
    )

    def events(now: Review) -> list[ev.Event]:
        arrived = admit(now)
        return [*arrived, results.reviewed(fold.after(now, arrived), role, reading, edited)]

    return events


def _admitting(
    workspace: Workspace, began: Review, role: str, reading: Reading, read: locate_findings.Reader
) -> Callable[[Review], list[ev.Event]]:
    resolve = locate_findings.resolver(workspace, began.files)
    located = locate_findings.locate(workspace, reading.claims, resolve, read)
    # A replacement goes in with no author, so it must not reach beyond what was under review.
    scope = set(began.files)
    located = [
        each if each.claim.file in scope else each._replace(claim=each.claim._replace(edits=()))
        for each in located
    ]
    return locate_findings.taking_in(workspace, began, role, located, read)


def _rulings(
    job: Job,
    task: str,
    agent: str,
    role: str,
    prompt: Callable[[prompts.Context], str],
    move: Callable[[Review, Finding, str, Ruling], ev.Moved],
) -> None:
    """Ask for a word on each finding. One that gets none has failed; it is never assumed."""
    said, by = calls.ask(job, agent, role, prompt), agent_label(agent)
    answers = {} if said.answer.failure else read_rulings(task, said.answer.text, job.step.findings)
    failure = said.answer.failure or ev.Failure(
        "bad_reply", f"{by} gave no readable answer. Retry, or read it with `reviewtui show --raw`."
    )

    def decide(now: Review, finding: Finding) -> list[ev.Event]:
        if finding.n in answers:
            return [move(now, finding, by, answers[finding.n])]
        return [results.failed(now, finding, by, failure)]

    calls.conclude(job, said, job.for_each(decide), None if answers else failure)


def verify(job: Job) -> None:
    (finding,) = job.findings
    code = _hunk(job, finding)
    _rulings(
        job,
        "verify",
        calls.required(job.review.settings.verifier, "verifier"),
        "skeptic",
        lambda context: prompts.verify_prompt(job.review, finding, context, code),
        lambda now, each, by, said: results.verified(now, each, by, said.word, said.reason),
    )


def _hunk(job: Job, finding: Finding) -> str:
    claim = finding.claim
    if claim.line is None or not finding.anchor.source:
        return ""
    diff = job.ledger.get_text(job.review.round.opened.diff)
    lines = (source_text(job.ledger.get(finding.anchor.source)) or "").split("\n")
    first = max(claim.line - HUNK_MARGIN, 1)
    shown = lines[
        first - 1 : min(max(claim.end_line or 0, claim.line), claim.line + 60) + HUNK_MARGIN
    ]
    numbered = "\n".join(f"{number}: {line[:500]}" for number, line in enumerate(shown, first))
    return f"{numbered}\n\n{prompts.hunk_at(diff, claim.file or '', claim.line)}"


def judge(job: Job) -> None:
    _rulings(
        job,
        "judge",
        calls.required(job.review.settings.author, "author"),
        "author",
        lambda context: prompts.judge_prompt(job.review, job.step.task, job.findings, context),
        lambda now, each, by, said: results.judged(now, each, by, said.word, said.reason),
    )


def rule(job: Job) -> None:
    _rulings(
        job,
        "rule",
        calls.required(job.review.ruler_of(job.findings[0]), "reviewer"),
        job.findings[0].roles[0],
        lambda context: prompts.rule_prompt(job.review, job.findings, context),
        lambda _, each, by, said: results.ruled(each, by, *said),
    )


def ask(job: Job) -> None:
    (finding,) = job.findings
    agent = calls.required(job.review.ruler_of(finding), "reviewer")
    said = calls.ask(
        job, agent, finding.roles[0], lambda c: prompts.ask_prompt(job.review, finding, c)
    )
    by, text = agent_label(agent), said.answer.text.strip()
    failure = said.answer.failure or (
        None if text else ev.Failure("bad_reply", f"{by} said nothing.")
    )

    def decide(now: Review, each: Finding) -> list[ev.Event]:
        return [
            results.failed(now, each, by, failure) if failure else results.answered(each, by, text)
        ]

    calls.conclude(job, said, job.for_each(decide), failure)


def split(job: Job) -> None:
    (finding,) = job.findings
    agent, role = calls.required(job.review.settings.verifier, "verifier"), finding.roles[0]
    said = calls.ask(job, agent, "split", lambda c: prompts.split_prompt(job.review, finding, c))
    reading, by = said.answer.failure or usable_reading(said.answer.text, False), agent_label(agent)
    if isinstance(reading, ev.Failure):
        failure = reading
        calls.conclude(
            job, said, job.for_each(lambda now, f: [results.failed(now, f, by, failure)]), failure
        )
        return
    admit = _admitting(job.workspace, job.review, role, reading, cache(job.tree.read))
    calls.conclude(
        job,
        said,
        lambda now: results.split_up(finding, by, admit(now)) if current(now, job.step) else [],
    )
