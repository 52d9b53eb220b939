"""Asking for a word on each finding: from a skeptic, the author or the reviewer."""

from collections.abc import Callable

from reviewtui.core.engine.job import Job
from reviewtui.core.engine.steps import calls
from reviewtui.core.protocol import prompts
from reviewtui.core.protocol.decoding import source_text
from reviewtui.core.protocol.schemas import Ruling, read_rulings
from reviewtui.core.review import events as ev
from reviewtui.core.review.settings import agent_label
from reviewtui.core.review.state import Finding, Review
from reviewtui.core.review.transitions import results

HUNK_MARGIN = 3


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
