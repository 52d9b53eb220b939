"""Having a skeptic try a finding, and write a test for it where the project can run one."""

from reviewtui.core.engine import outgoing
from reviewtui.core.engine.effects import calls, prompt_context
from reviewtui.core.engine.effects.calls import Reply
from reviewtui.core.engine.effects.patch_checks import edited
from reviewtui.core.engine.site import Site
from reviewtui.core.engine.tasks import answer
from reviewtui.core.engine.tasks.job import Job
from reviewtui.core.prompts import prompts
from reviewtui.core.prompts.schemas import read_words
from reviewtui.core.prompts.verify_prompts import excerpt_of, verify_prompt
from reviewtui.core.review.checks.fix_checks import tests_in
from reviewtui.core.review.checks.reproduction import kept_tests
from reviewtui.core.review.model.reproduction import Reproduction
from reviewtui.core.review.rules import reproducing
from reviewtui.core.review.rules.answers import Word
from reviewtui.core.review.rules.scheduler import agent_of
from reviewtui.core.text.decode import source_text


def run(job: Job) -> None:
    site, n = job.site, job.finding.n

    def write_prompt(context: prompts.Context) -> str:
        return verify_prompt(job.review, job.task, context, _hunk(job), site.config.can_test)

    reply = calls.ask(site, job.batch, write_prompt)
    said = None if reply.answer.failure else read_words("verify", reply.answer.text, [n]).get(n)
    earlier = job.finding.test if job.task.cause == "repair" else None
    if said and (test := _test_in(site, reply, said)):
        job.finish(job.each(lambda now, task: reproducing.written(now, task, test)), reply)
    elif earlier and not (reply.answer.failure and reply.answer.failure.kind == "limit"):
        unmended = earlier._replace(result="inconclusive")
        job.finish(job.each(lambda now, task: reproducing.ran(now, task, unmended)), reply)
    else:
        answer.finish(job, reply)


def _test_in(site: Site, reply: Reply, said: Word) -> Reproduction | None:
    """Nothing else of the skeptic's work is kept."""
    made = reply.made
    changes = [c for c in made.changes if c.path not in (*made.ignored, *made.spread)]
    plain = (c for c in changes if not any(each and each.is_link for each in (c.before, c.after)))
    files = kept_tests(edited(site.tree, None, list(plain)))
    for each in files:
        site.ledger.masker.learn(each.after or b"")  # now, so that `show` finds it scanned
    kept = tuple(c for c in changes if c.path in {each.path for each in files})
    tests = tests_in(files)
    return Reproduction(kept, tests, reply.by, said.word, said.reason) if tests else None


def _hunk(job: Job) -> str:
    site, finding, claim = job.site, job.finding, job.finding.claim
    denied = calls.denied_paths(site, agent_of(job.review, job.batch))
    if claim.line is None or not finding.anchor.source or denied(claim.file or ""):
        return ""
    diff = prompt_context.readable_diff(site, job.review.round.opened.diff, denied)
    source = outgoing.files(site.checkout)(claim.file or "", site.ledger.get(finding.anchor.source))
    return excerpt_of(claim, claim.line, source_text(source) or "", diff)
