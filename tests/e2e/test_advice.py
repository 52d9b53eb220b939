"""Advice, previews, and a second try."""

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, MEAN, advice

FIXED = CALC.replace("a - b", "a + b")
BREAKS = {"replace": [["calc.py", "a - b", "a + (b"]]}
MENDS = {"replace": [["calc.py", "(b\n", "b\n"]]}


def test_advice_is_one_call_decides_nothing_and_can_be_followed(project):
    script = {"judge": advice("agree", "disagree", "ignore", plan="flip the sign"), "fix": FIX_ADD}
    project.review(ADD, DIVIDE, MEAN, script=script)
    assert not project.calls("judge")
    advised = project.run("advise")
    assert (advised.code, advised.states) == (0, ["open"] * 3)
    assert advised.finding(2)["advice"]["decision"] == "disagree"
    assert project.run("follow", 1, 2, 3).states == ["fixed", "refuted", "skipped"]
    assert len(project.calls("judge")) == 1
    assert "flip the sign" in project.calls("fix")[0]["prompt"]
    assert "reason 2" in project.calls("rule")[0]["prompt"]


def test_advice_that_fails_leaves_the_review_as_it_was(project):
    project.review(ADD, script={"judge": {"exit": 1}})
    failed = project.run("advise")
    assert failed.code != 0 and (failed.status, failed.finding(1)["advice"]) == ("triage", None)
    assert project.run("follow", 1).code != 0 and project.read() == CALC


def test_a_preview_is_applied_with_no_second_call_even_after_the_code_moved(project):
    project.review(ADD, script={"fix": FIX_ADD})
    shown = project.run("fix", 1, "--preview")
    assert "+    return a + b" in shown.finding(1)["preview"]["diff"]
    assert (shown.states, project.read()) == (["open"], CALC)
    project.write({"calc.py": f"{CALC}\n\nMINE = 1\n"})
    assert project.run("fix", 1).states == ["fixed"]
    assert (project.read(), len(project.calls("fix"))) == (f"{FIXED}\n\nMINE = 1\n", 1)


def test_a_preview_of_lines_that_have_changed_is_stale(project):
    project.review(ADD, script={"fix": FIX_ADD})
    project.run("fix", 1, "--preview")
    project.write({"calc.py": (mine := CALC.replace("a - b", "b - a"))})
    done = project.run("fix", 1)
    assert done.code != 0 and "stale" in done.finding(1)["reason"]
    assert (done.states, project.read()) == (["open"], mine)


def test_a_fix_that_fails_the_check_is_repaired_and_one_undo_takes_all_back(project):
    project.configure('repairs = 1\ncheck = "! grep WRONG calc.py"')
    steps = [{"replace": [["calc.py", *pair]]} for pair in (("a - b", "WRONG"), ("WRONG", "a + b"))]
    project.review(ADD, script={"fix": steps})
    fix = project.run("fix", 1).finding(1)["fix"]
    assert (fix["evidence"], project.read()) == ("checked", FIXED)
    assert "return WRONG" in project.calls("fix")[1]["prompt"]
    assert (project.run("undo", 1).states, project.read()) == (["open"], CALC)
    assert (project.run("redo", 1).states, project.read()) == (["fixed"], FIXED)


def test_repairs_run_out_and_a_flagged_fix_is_then_revised_by_hand(project):
    project.configure("repairs = 1")
    still = {"replace": [["calc.py", "a + (b", "b + a + (b"]]}
    project.review(ADD, script={"fix": [BREAKS, still, MENDS]})
    assert (project.run("fix", 1).states, len(project.calls("fix"))) == (["flagged"], 2)
    assert project.run("fix", 1).states == ["fixed"] and "b + a + b\n" in project.read()
    project.run("undo", 1)
    assert project.read() == CALC


def test_a_sound_fix_is_revised_only_with_a_note(project):
    project.review(ADD, script={"fix": [FIX_ADD, {"replace": [["calc.py", "a + b", "b + a"]]}]})
    project.run("fix", 1)
    assert project.run("fix", 1).code == 0 and len(project.calls("fix")) == 1
    assert project.run("fix", 1, "--note", "swap them").code == 0
    assert "b + a" in project.read() and "swap them" in project.calls("fix")[1]["prompt"]


def test_done_takes_a_persons_edit_and_never_their_word_alone(project):
    project.review(ADD, MEAN)
    assert project.run("done", 1).code != 0
    project.write({"calc.py": FIXED.replace("len(values)", "max(len(values), 1)")})
    assert project.run("done", 1).states == ["fixed", "open"]
    project.run("undo", 1)
    assert project.read() == CALC.replace("len(values)", "max(len(values), 1)")


def test_a_later_round_is_given_the_fixes_and_the_branchs_commit_messages(project):
    project.git("switch", "-qc", "topic")
    project.commit(message="Teach the calculator to add")
    project.review(ADD, script={"fix": FIX_ADD}, flags=("--branch", "--focus", "signs"))
    project.run("fix", 1)
    project.run("submit")
    first, second = (each["prompt"] for each in project.calls("review"))
    assert "Teach the calculator to add" in first and "signs" in first
    assert "-    return a - b\n+    return a + b" in second
