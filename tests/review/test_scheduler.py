"""Which work a state calls for, what may run side by side, and what is no longer wanted."""

from reviewtui.core.review.model import events as ev
from reviewtui.core.review.model.claim import Advice
from reviewtui.core.review.model.settings import Limits
from reviewtui.core.review.model.task import Task
from reviewtui.core.review.model.workflows import (
    ADVERSARIAL,
    CONVERGE,
    LOOP,
    ROUNDTRIP,
    SWEEP,
    with_panel,
)
from reviewtui.core.review.rules import fixing, groups, review_actions, scheduler
from tests.review.story import CRASH, LEAK, RACE, REPLACEMENT, Story, names, triage

LIVE = "claude-live:1"
READY = CRASH._replace(edits=REPLACEMENT)


def starts(story, *running):
    return [each for each in names(scheduler.to_start(story.review, running)) if each != "baseline"]


def test_reviewers_start_side_by_side_up_to_the_limit():
    assert starts(Story(CONVERGE)) == ["review code", "review design"]
    story = Story(CONVERGE, parallel=1)
    assert (starts(story), starts(story, story.batch("review"))) == (["review code"], [])


def test_decisions_wait_for_the_reviewer():
    story = triage(CRASH).next_round().decide("fix", 1)
    assert story.due == ["review reviewer"]
    assert story.reply().due == ["fix 1"]


def test_fixes_go_side_by_side_across_files_and_in_turn_within_one():
    story = triage(CRASH, LEAK, RACE).decide("fix", 1, 2, 3)
    assert starts(story) == ["fix 1", "fix 2"]
    assert starts(story, story.batch("fix")) == ["fix 2"]
    assert starts(story.propose(1)) == ["apply 1", "fix 2"]
    assert starts(story.write(1)) == ["fix 2", "fix 3"]


def test_the_tree_has_one_writer_at_a_time():
    story = triage(CRASH, LEAK).decide("fix", 1, 2).propose(1).propose(2)
    assert (starts(story), starts(story, story.batch("apply"))) == (["apply 1"], [])
    assert starts(triage(CRASH, LEAK, author=LIVE).decide("fix", 1, 2)) == ["fix 1"]


def test_nothing_else_writes_while_an_edit_in_place_is_watched():
    story = triage(CRASH, LEAK, author=LIVE).decide("fix", 1, 2).edited_in_place(2)
    assert starts(story) == ["fix 2"]


def test_an_edit_in_place_is_measured_even_after_a_cancel():
    story = triage(CRASH, author=LIVE).decide("fix", 1).edited_in_place(1)
    assert story.apply(review_actions.cancel).due == ["measure 1"]
    assert scheduler.still_wanted(story.review, story.batch("measure"))


def test_the_check_runs_once_for_all_the_fixes_that_are_on_their_way():
    story = triage(CRASH, LEAK).decide("fix", 1, 2).propose(1).write(1)
    assert story.due == ["fix 2"]
    assert story.propose(2).write(2).due == ["check 1 2"]


def test_the_baseline_starts_with_the_first_fix_and_only_the_check_waits_for_it():
    story, baseline = triage(CRASH).decide("fix", 1), scheduler.BASELINE
    fix = [story.batch("fix")]
    assert scheduler.to_start(story.review, []) == [*fix, baseline]
    assert scheduler.to_start(story.review, [baseline]) == fix
    assert starts(story.propose(1), baseline) == ["apply 1"]
    assert (starts(story.write(1), baseline), starts(story)) == ([], ["check 1"])
    assert scheduler.still_wanted(story.review, baseline)
    assert not scheduler.still_wanted(story.decide("undo", 1).review, baseline)
    assert baseline not in scheduler.to_start(
        triage(CRASH).decide("fix", 1).record(ev.Baselined(0)).review, []
    )


def test_the_newest_fix_comes_out_first_even_in_a_cancelled_review():
    story = triage(CRASH, LEAK).fix(1).fix(2).apply(review_actions.cancel).decide("undo", 1, 2)
    assert story.due == ["undo 2", "undo 1"]


def test_a_persons_rebuttals_go_alone_and_the_authors_go_together_to_each_reviewer():
    assert triage(CRASH, LEAK).decide("refute", 1, 2, note="No.").due == ["rule 1", "rule 2"]
    story = Story(with_panel(ROUNDTRIP, ["x", "y"]), "auto").reply(CRASH, LEAK).reply(RACE)
    assert story.due == ["judge 1 2 3"]
    for n in (1, 2, 3):
        story.says(n, "disagree", "No.")
    assert story.due == ["rule 1 2", "rule 3"]
    assert [scheduler.agent_of(story.review, s) for s in scheduler.pending(story.review)] == [*"xy"]


def test_a_workflow_may_put_rulings_before_fixes():
    def judged(workflow):
        story = Story(workflow, "auto").reply(CRASH, LEAK).says(1, "agree", "")
        return story.says(2, "disagree", "No.").due

    assert (judged(LOOP), judged(ROUNDTRIP)) == (["rule 2"], ["rule 2", "fix 1"])


def test_secondary_candidates_are_verified_last():
    story = Story(ADVERSARIAL).reply(CRASH).reply().reply(LEAK).reply()
    assert story.due == ["verify 1"]
    assert story.says(1, "refuted", "No.").due == ["verify 2"]


def test_a_failed_reviewer_holds_up_the_skeptic_except_in_a_sweep():
    def after_failure(workflow):
        flow = workflow._replace(reviewers=CONVERGE.reviewers)
        return Story(flow).reply(CRASH).fail("review").due

    assert (after_failure(ADVERSARIAL), after_failure(SWEEP)) == ([], ["verify 1"])


def test_a_fix_waits_for_the_seal_of_a_frozen_review():
    story = Story(ADVERSARIAL).reply(CRASH).reply().reply().reply().decide("fix", 1)
    assert story.due == ["seal"]
    assert story.record(review_actions.sealed(True)).due == ["fix 1"]


def spent():
    story = Story(mode="auto", limits=Limits(9, None, 1))
    return story.call("review", usage=ev.Usage(cost=2))


def test_a_budget_stops_only_what_no_person_asked_for():
    story = spent().reply(CRASH, LEAK)
    assert starts(story) == []
    assert starts(story.decide("fix", 2)) == ["fix 2"]


def test_a_budget_stops_the_dashboards_requests_and_not_a_persons():
    story = spent().reply(CRASH, LEAK).record(ev.TaskAdded(Task("advise", (1,))))
    assert starts(story.decide("advise", 2)) == ["advise 2"]


def test_work_on_the_side_gets_only_the_room_that_is_left():
    def wishing(parallel):
        return starts(triage(CRASH, LEAK, parallel=parallel).decide("preview", 1).decide("fix", 2))

    assert (wishing(1), wishing(2)) == (["fix 2"], ["fix 2", "preview 1"])


def test_a_fix_waits_for_its_preview_unless_it_has_a_note():
    for note, wanted in (("", True), ("Otherwise.", False)):
        story = triage(CRASH).decide("preview", 1)
        preview = story.batch("preview")
        assert starts(story.decide("fix", 1, note=note), preview) == ([] if wanted else ["fix 1"])
        assert scheduler.still_wanted(story.review, preview) == wanted


def test_advice_is_not_wanted_once_all_is_decided_or_the_round_is_sent():
    def wanted(then):
        story = triage(CRASH, LEAK).decide("advise", 1, 2)
        batch = story.batch("advise")
        return scheduler.still_wanted(then(story).review, batch)

    assert wanted(lambda story: story.decide("skip", 1))
    assert not wanted(lambda story: story.decide("skip", 1, 2))
    assert not wanted(lambda story: story.apply(review_actions.submit))


def test_a_late_result_is_not_taken_even_if_the_same_work_is_due_again():
    story = triage(CRASH).decide("fix", 1)
    batch = story.batch("fix")
    assert scheduler.current(story.review, batch) == [story.task(1)]
    story.decide("undo", 1).decide("fix", 1)
    assert scheduler.current(story.review, batch) == []
    assert not scheduler.still_wanted(story.review, batch)


def test_a_review_is_wanted_until_it_is_answered_or_cancelled():
    batch = Story().batch("review")
    stories = Story(), Story().reply(), Story().apply(review_actions.cancel)
    assert [scheduler.still_wanted(each.review, batch) for each in stories] == [True, False, False]


def test_a_step_is_called_only_while_its_call_is_open():
    story = triage(CRASH, LEAK).decide("fix", 1, 2).call("fix", 1).call("fix", 2, reply="")
    batches = scheduler.pending(story.review)
    assert [scheduler.is_called(story.review, each) for each in batches] == [True, False]


def test_a_ready_replacement_is_used_unless_something_speaks_against_it():
    def used(story):
        return scheduler.uses_replacement(story.review, story.task(1))

    plain = triage(READY, author=LIVE).decide("fix", 1)
    assert used(plain) and not scheduler.edits_in_place(plain.review, plain.batch("fix"))
    assert not scheduler.needs_agent(plain.review, plain.batch("fix"))
    assert not used(plain.on(1, fixing.conflicted, "a.py"))
    assert not used(triage(READY).decide("fix", 1, note="Otherwise."))
    assert not used(
        triage(READY).record(ev.Advised(1, Advice("compromise", "Less."))).decide("fix", 1)
    )
    assert not used(triage(READY, LEAK).apply(groups.join, [1, 2]).decide("fix", 1))


def test_a_stale_review_calls_for_nothing():
    story = Story(ADVERSARIAL).reply(CRASH).record(review_actions.sealed(False))
    assert (story.due, starts(story)) == ([], [])


def test_advice_that_is_running_does_not_start_again_with_a_newer_one():
    story = triage(CRASH, LEAK).decide("advise", 1)
    running = story.batch("advise")
    assert starts(story.decide("advise", 2), running) == []


def test_no_call_starts_past_a_budget_while_another_is_still_running():
    story = Story(mode="auto", limits=Limits(9, None, 1)).call("verify")
    story.call("review", usage=ev.Usage(cost=2)).reply(CRASH)
    assert (story.due, starts(story)) == (["judge 1"], [])


def test_a_pause_is_wanted_until_the_retry_and_a_proof_until_its_fix_moves():
    story = triage(CRASH).fix(1, tests=("test_a.py",)).record(ev.RetryPlanned(5000))
    batches = story.batch("pause"), story.batch("prove")
    assert [scheduler.still_wanted(story.review, each) for each in batches] == [True, True]
    story.apply(review_actions.retry).decide("undo", 1)
    assert [scheduler.still_wanted(story.review, each) for each in batches] == [False, False]
