"""One finding, and one fix, from the command line."""

import pytest

from tests.support.project import ADD, CALC, DIVIDE, FIX_ADD, FIX_DIVIDE

SAID = "It returns 0 now.\nCOMMIT_SUBJECT: Guard divide against zero"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_fix_is_staged_without_the_one_beside_it(project, end):
    code = "x = a - b\ny = 1\nz = a / b\n"
    project.git("config", "core.autocrlf", "true" if "\r" in end else "false")
    project.write({"calc.py": code.replace("\n", end)})
    project.git("add", "-A")
    claims = ({**ADD, "line": 1}, {**DIVIDE, "line": 3})
    project.review(*claims, script={"fix/#1": FIX_ADD, "fix/#2": FIX_DIVIDE})
    project.run("fix", 1)
    project.run("fix", 2)
    project.shell("reviewtui diff --fix 2 | git apply --cached")
    assert project.git("show", ":calc.py") == code.replace("a / b", "a / b if b else 0").strip()
    assert "already holds" in project.text("diff", "--fix", 2).err
    project.shell("reviewtui diff --fix 1 | git apply --cached")
    assert project.git("diff", "--name-only") == ""


def test_one_finding_is_shown_with_its_fix_and_message_and_its_number_is_no_id(project):
    project.review(ADD, DIVIDE, script={"fix": {**FIX_DIVIDE, "reply": SAID}})
    fix = project.run("fix", 2).finding(2)["fix"]
    message = project.text("diff", "--fix", 2, "--message").out
    assert message.startswith("Guard divide against zero\n\nIt returns 0 now.\n")
    assert (fix["commit_message"], fix["explanation"]) == (message, "It returns 0 now.")
    unstaged = project.run("diff", "--fix", 2).json
    assert "+    return a / b if b" in unstaged["diff"] and "index lacks" in unstaged["warnings"][0]
    assert project.run("diff", "--fix", 1).status["code"] == "no_fix"
    shown = project.text("show", "--finding", 2).out
    assert DIVIDE["body"] in shown and "if b else 0" in shown and ADD["title"] not in shown
    one = project.run("show", "--finding", 1).json
    assert [each["n"] for each in one["findings"]] == [1]
    assert "--finding 2" in project.run("show", 2).status["message"]
    assert [project.run("show", one["id"][:length]).code for length in (3, 4)] == [2, 0]
    assert project.read() != CALC
