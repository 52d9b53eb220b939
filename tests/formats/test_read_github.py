"""Comments on a pull request, in the layouts of people and bots, with invented words."""

import pytest

from reviewtui.core.formats.github.comment import comment_claim, read_comment
from reviewtui.core.formats.github.review_body import findings_in_body
from reviewtui.core.text.merge import apply_edits

RABBIT = """_🎯 Functional Correctness_ | _🟡 Minor_ | _💤 Low value_

<details>
<summary>🧩 Analysis chain</summary>

**Script executed:** `rg total`

</details>

**The total is charged twice.**

A retry repeats it.

<details>
<summary>Suggested fix</summary>

```diff
-charge()
```
</details>

<!-- suggestion_start -->
<details>
<summary>📝 Committable suggestion</summary>

> ‼️ **IMPORTANT**

```suggestion
once()
```

</details>
<!-- This is an auto-generated
comment by CodeRabbit -->"""
CODEX = (
    "**<sub><sub>![P2 Badge](https://example.com/P2-yellow?style=flat)</sub></sub>  Guard it**\n\n"
    "It wraps.\n\nUseful? React with 👍 / 👎."
)


@pytest.mark.parametrize(
    ("body", "severity", "title"),
    [
        (RABBIT, "minor", "The total is charged twice."),
        ("_⚠️ Potential issue_ | _🔴 Critical_\n\n**It leaks** on errors.", "critical", "It leaks"),
        ("_🧹 Nitpick (assertive)_\n\n**Rename it.**", "minor", "Rename it."),
        ("_⚠️ Potential issue_\n\n**It leaks.**", "unclassified", "It leaks."),
        (CODEX, "major", "Guard it"),
        ("![high](h.svg)\n\nThe handle leaks. Close it.", "critical", "The handle leaks."),
        ("![security-medium](s.svg) ![medium](m.svg)\n\nIt is logged.", "major", "It is logged."),
        ("[nitpick] The name misleads.", "minor", "The name misleads."),
        ("nit: a shorter name?", "minor", "a shorter name?"),
        ("**Major**\n\nThe handle leaks.", "major", "The handle leaks."),
        ("This is on the critical path.", "unclassified", "This is on the critical path."),
        ("**Never** retry here.", "unclassified", "**Never** retry here."),
        ("> an older remark\n\nIt still leaks.", "unclassified", "It still leaks."),
        ("```suggestion\nx = 1\n```", "unclassified", "Suggested change"),
        ("", "unclassified", "Empty comment"),
    ],
)
def test_severity_and_title(body, severity, title):
    for text in (body, body.replace("\n", "\r\n")):
        comment = read_comment(text)
        assert (comment.rating.severity, comment.title) == (severity, title)


def test_boilerplate_goes_and_a_persons_folded_words_stay():
    rabbit = read_comment(RABBIT)
    assert rabbit.body == "A retry repeats it.\n\nSuggested fix\n\n```diff\n-charge()\n```"
    assert (rabbit.category, rabbit.suggestions) == ("Functional Correctness", ("once()\n",))
    assert read_comment(CODEX).body == "It wraps."
    said = "Use `<details>` or `<!--` here.\n\n<details><summary>Log</summary>\nBoom\n</details>"
    assert read_comment(said).body == "Use `<details>` or `<!--` here.\n\nLog\nBoom"


def test_only_the_bots_own_line_marks_a_comment_as_addressed():
    mark = "✅ Addressed in commit 1a2b3c4"
    assert read_comment(f"{RABBIT}\n\n{mark}").addressed
    assert not read_comment(f"Not so:\n> {mark}\n```\n{mark}\n```").addressed


def patched(body, before=b"a\nb\nc\n", lines=(2, 2)):
    edits = comment_claim(read_comment(body), "a.py", *lines).edits
    return apply_edits(before, edits) if edits else None


def test_a_suggestion_replaces_its_whole_range():
    assert patched("```suggestion\nx\n```", lines=(1, 2)) == b"x\nc\n"
    assert patched("Unused.\r\n```suggestion\r\n```") == b"a\nc\n"
    assert patched("```suggestion\n\n```") == b"a\n\nc\n"
    assert patched("```suggestion\n\tx\ny\n```", b"a\r\nb") == b"a\r\n\tx\r\ny"
    assert patched("````suggestion\n```sh\nx\n```\n````") == b"a\n```sh\nx\n```\nc\n"
    assert patched("- Try:\n  ```suggestion\n    x\n  ```") == b"a\n  x\nc\n"
    assert patched("```suggestion\n<!-- x --> <details>\n```") == b"a\n<!-- x --> <details>\nc\n"


@pytest.mark.parametrize(
    "body",
    [
        "```suggestion\nx\n```\nor\n```suggestion\ny\n```",
        "> ```suggestion\n> x\n> ```\n\nNo.",
        "<!--\n```suggestion\nx\n```\n-->",
        "Fine. <!--\n\n```suggestion\nx\n```\n-->",
        "````md\n```suggestion\nx\n```\n````",
        "```suggestion\nx\n",
        '```suggestion\nRED = "\\^[[31m"\n```',
        '```suggestion\nNAME = "caf\\é"\n```',
    ],
)
def test_a_doubtful_suggestion_is_no_patch(body):
    assert patched(body) is None


def folded(summary, inner):
    return (
        f"<details>\n<summary>{summary}</summary><blockquote>\n\n{inner}\n\n</blockquote></details>"
    )


def brief(claims):
    return [(c.severity, c.file, c.line, c.end_line, c.title) for c in claims]


def test_coderabbits_lists_in_a_review():
    two = "`4-6`: _⚠️ Potential issue_ | _🟠 Major_\n\n**It leaks.**\n\n```diff\n-x\n\n---\n\n"
    two += "`9`: **It races.**\n\n```suggestion\nx\n```"
    outside = folded("⚠️ Outside diff range comments (2)", folded("src/a b.py (2)", two))
    body = "\n\n".join(
        [
            "**Actionable comments posted: 1**\n\n> [!CAUTION]\n> " + outside.replace("\n", "\n> "),
            folded("🧹 Nitpick comments (1)", folded("b.py (1)", "`1-1`: **Rename.**\n\nShorter.")),
            folded("🔇 Additional comments (1)", folded("c.py (1)", "`2-3`: **LGTM!**")),
        ]
    )
    claims = findings_in_body(body)
    assert brief(claims) == [
        ("major", "src/a b.py", 4, 6, "It leaks."),
        ("unclassified", "src/a b.py", 9, None, "It races."),
        ("minor", "b.py", 1, 1, "Rename."),
    ]
    assert (claims[1].edits, claims[2].body) == ((), "Shorter.")


@pytest.mark.parametrize(
    "layout",
    [
        "<details>\n<summary>Comments suppressed due to low confidence (2)</summary>\n\n"
        "{}</details>",
        "<details>\n<summary>Review details</summary>\n\n### Suppressed comments (2)\n\n{}\n"
        "- **Files reviewed:** 3/3\n</details>",
    ],
)
def test_copilots_suppressed_comments(layout):
    entries = "**a.py:3**\n* It leaks.\n```\n# Open\n```\n**b.py:7**\n* [nitpick] Rename it.\n"
    claims = findings_in_body("## Pull request overview\n\n" + layout.format(entries))
    assert brief(claims) == [
        ("unclassified", "a.py", 3, None, "It leaks."),
        ("minor", "b.py", 7, None, "Rename it."),
    ]
    assert claims[1].body == "[nitpick] Rename it."


def test_codexs_findings_in_a_review():
    link = f"https://example.com/acme/shop/blob/{'c' * 40}/src/my%20a.py#L4-L6"
    about = "<details> <summary>ℹ️ About Codex in GitHub</summary>\n<br/>\n\nSay hello.\n</details>"
    claims = findings_in_body(
        f"\n### 💡 Codex Review\n\n{link}\n{CODEX}\n\n---\n\n{CODEX}\n\n{about}"
    )
    assert brief(claims) == [
        ("major", "src/my a.py", 4, 6, "Guard it"),
        ("major", None, None, None, "Guard it"),
    ]
    assert [claim.body for claim in claims] == ["It wraps."] * 2


def test_a_list_in_an_unknown_layout_is_kept_whole_and_a_summary_gives_nothing():
    (claim,) = findings_in_body(folded("🧹 Nitpick comments (2)", "In a.py, rename it."))
    assert (claim.severity, claim.body) == ("unclassified", "In a.py, rename it.")
    assert "2 of 2 could not be read" in claim.title
    assert findings_in_body("## Summary\n\nSee the Nitpick comments (2) in `a.py:3`.") == []
