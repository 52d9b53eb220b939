"""`import --pr` and `publish`, through the real gh and a stand-in GitHub."""

from tests.github.conftest import LINES
from tests.tui.driving import dashboard

SUGGESTION = "Too small.\n```suggestion\na3 = 30\n```"


def push(project):
    project.commit()
    project.git("push", "-q")


def test_every_page_of_unresolved_threads_comes_at_its_line_in_the_work_tree(project, hub):
    hub.thread("a.py", 2, "Settled.", isResolved=True)
    long = hub.thread("a.py", 8, "This can go negative.")
    for reply in ("Can it?", "It can.", "On the third page."):
        hub.say(long, reply)
    hub.thread("a.py", 12, "The name misleads.", by=None)
    hub.thread("a.py", None, "This file is in the wrong folder.")
    project.write({"a.py": f"import os\n{LINES}"})
    done = project.run("import", "--pr")
    assert (done.code, [f["line"] for f in done.json["findings"]]) == (1, [9, 13, None])
    assert "On the third page." in done.finding(1)["body"] and not hub.mutations


def test_no_open_thread_is_no_approval(project, hub):
    assert project.run("import", "--pr").status["code"] == "nothing_to_review"


def test_importing_again_keeps_decisions_and_settles_what_was_resolved(project, hub):
    threads = [hub.thread("a.py", n, f"About a{n}.") for n in (3, 9)]
    first = project.run("import", "--pr")
    project.run("skip", 1)
    threads[1]["isResolved"] = True
    hub.thread("a.py", 15, "A new one.")
    again = project.run("import", "--pr", 7)
    assert (again.json["id"], again.states[0], again.states[2]) == (
        first.json["id"],
        "skipped",
        "open",
    )
    assert again.states[1] != "open"


def test_a_fix_is_answered_only_once_it_is_pushed_and_never_twice(project, hub):
    texts = {3: SUGGESTION, 9: "The name misleads.", 15: "Undecided."}
    threads = [hub.thread("a.py", n, text) for n, text in texts.items()]
    project.run("import", "--pr")
    assert project.run("fix", 1).code == 0 and not project.calls()
    project.run("skip", 2, "--note", "public, ask @someone")
    assert "public, ask" in project.text("publish").out and not hub.mutations
    hub.fail("public, ask", done=True)  # it is posted, and the answer is lost
    project.run("publish", "--yes")
    assert [len(hub.replies(each)) for each in threads] == [0, 1, 0]
    assert " @someone" not in hub.replies(threads[1])[0]
    push(project)
    assert [project.run("publish", "--yes").code for _ in range(2)] == [0, 0]
    assert [len(hub.replies(each)) for each in threads] == [1, 1, 0]
    assert [each["isResolved"] for each in threads] == [True, False, False]


def test_a_reply_that_is_refused_is_named_and_stops_no_other(project, hub):
    threads = [hub.thread("a.py", n, f"About a{n}.") for n in (3, 9)]
    project.run("import", "--pr")
    project.run("skip", 1, "--note", "first note")
    project.run("skip", 2, "--note", "second note")
    hub.fail("first note", 200, {"errors": [{"type": "FORBIDDEN", "message": "Locked"}]})
    done = project.run("publish", "--yes")
    assert done.code != 0 and "Locked" in done.json["answers"][0]["error"]
    assert [len(hub.replies(each)) for each in threads] == [0, 1]


def test_a_pending_review_or_an_expired_token_posts_nothing(project, hub):
    hub.thread("a.py", 3, "The name misleads.")
    project.run("import", "--pr")
    project.run("skip", 1, "--note", "public")
    hub.review("", "author", "PENDING")
    refused = project.run("publish", "--yes")
    assert refused.code != 0 and "review" in refused.status["message"]
    hub.log_in("expired")
    expired = project.run("publish", "--yes")
    assert expired.code == 2 and "gh auth login" in expired.status["message"]
    assert not hub.mutations


def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_reported(project, hub):
    thread = hub.thread("a.py", 3, "The name misleads.")
    project.run("import", "--pr")
    project.run("skip", 1, "--note", "it is public")
    limit = {"message": "You have exceeded a secondary rate limit."}
    hub.fail("it is public", 403, limit, headers={"Retry-After": "3600"})
    stopped = project.run("publish", "--yes")
    assert stopped.code == 3 and "60 min" in stopped.json["answers"][0]["error"]
    assert not hub.replies(thread)
    hub.fail("it is public", 403, limit, headers={"Retry-After": "2"})
    done = project.run("publish", "--yes")
    assert (done.code, len(hub.replies(thread))) == (0, 1) and "Waiting 2 s" in done.err


def test_with_no_gh_the_remedy_is_named(project):
    done = project.run("import", "--pr")
    assert done.code == 2 and "cli.github.com" in done.status["message"]


async def test_the_dashboard_offers_the_pull_request_and_asks_before_it_posts(hub, inside):
    thread = hub.thread("a.py", 3, "The name misleads.")
    async with dashboard(inside) as board:
        await board.sees("Work through pull request #7: A change")
        await board.press("N")
        await board.sees("Or import #7")
        await board.pilot.click("#pull")
        await board.reaches("triage", "open")
        await board.press("S", *"public", "enter", "B")
        await board.sees("This would post 1 reply")
        await board.press("enter")
        assert not hub.mutations
        await board.press("B")
        await board.sees("Post this")
        await board.press("j", "enter")
        await board.sees("Posted 1 reply")
    assert len(hub.replies(thread)) == 1


def test_what_is_hidden_is_not_read(project, hub):
    spam, real = hub.thread("a.py", 3, "Buy this."), hub.thread("a.py", 9, "It misleads.")
    spam["said"][0]["isMinimized"] = hub.say(real, "Buy that.")["isMinimized"] = True
    assert [f["body"] for f in project.run("import", "--pr").json["findings"]] == ["It misleads."]


def test_a_correction_withdraws_a_suggestion_and_its_preview(project, hub):
    thread = hub.thread("a.py", 3, SUGGESTION)
    project.script({"fix": {"replace": [["a.py", "a3 = 3\n", "a3 = 33\n"]]}})
    project.run("import", "--pr")
    assert "a3 = 30" in project.run("fix", 1, "--preview").finding(1)["preview"]["diff"]
    hub.say(thread, "Rather:\n```suggestion\na3 = 33\n```", by="another")
    project.run("import", "--pr")
    assert project.run("fix", 1).states == ["fixed"] and "a3 = 33\n" in project.read("a.py")


def test_a_persons_review_outside_the_threads_is_named(project, hub):
    review = hub.review("The migration is missing.", state="CHANGES_REQUESTED")
    assert review["url"] in project.run("import", "--pr").status["message"]
