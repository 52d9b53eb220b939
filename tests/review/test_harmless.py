"""A post pings nobody and starts no bot, and its code and addresses stay usable."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from reviewtui.core.formats.reply import read_import
from reviewtui.core.pulls.harmless import harmless
from reviewtui.core.pulls.publishing import _worded
from reviewtui.core.review.model.claim import Claim
from reviewtui.core.views.markdown import markdown
from reviewtui.core.views.models import ReviewView
from tests.review.story import triage

JOINER = "\u2060"
render = MarkdownIt().enable("table").render


def pinged(text):
    prose = re.sub(r"<(code|a)\b.*?</\1>", " ", render(text), flags=re.S)
    return re.findall(r"(?<![A-Za-z0-9])@\w+", re.sub(r"<[^>]*>", " ", prose))


@pytest.mark.parametrize(
    "text",
    [
        "Use `@property` and `/tmp`, or ``a ` @b``.",
        "```python\n@dataclass\nclass A: ...  # <!-- /x\n```",
        "- In a list:\n\n  ```\n  @cache\n  ```",
        "Indented:\n\n    @cache\n    def f(): ...",
        "See https://gitlab.com/a/b/-/issues/3, https://a.org/#/top and /etc/hosts.",
        "Write to kim@example.com about react@18, or clone git@example.com:a/b.git.",
    ],
)
def test_code_and_addresses_stay_as_they_are(text):
    assert harmless(text) == text


def test_an_at_sign_in_an_address_is_percent_encoded():
    text = "https://www.npmjs.com/package/@types/node or npmjs.com/package/@types/node"
    assert harmless(text) == text.replace("@", "%40")


@pytest.mark.parametrize(
    "text",
    [
        "Say `@claude fix *it*` there.",
        "```yaml\nif: contains(body, '@claude')\n  <b>&</b>\n```",
        "> ```\n> /review\n> ```",
        "Write to ops@claude.ai.",
        "/review this, or /gemini review",
    ],
)
def test_a_bots_name_leaves_the_raw_text_and_the_page_shows_the_same(text):
    posted = harmless(text)
    assert not re.search("@claude|/review|/gemini", posted) and JOINER not in posted

    def shown(each):
        page = re.sub(r"&#(\d+);", lambda found: chr(int(found[1])), render(each))
        return re.sub(r"\s|&(?:amp|lt|gt|quot);|[&<>]", "", page)

    assert shown(posted) == shown(text)


@pytest.mark.parametrize("text", ["`` a `b` c `@kim`", "`a\n<div> @kim`", "|`a|@kim`|\n|-|-|"])
def test_code_that_github_may_take_for_prose_becomes_html(text):
    assert "&#64;kim</code>" in harmless(text)


def test_a_package_becomes_code():
    posted = harmless("Add @types/node.")
    assert ">@types/node</code>." in render(posted) and JOINER not in posted


PIECES = ["@kim", "@claude", "@a/b", "&#64;kim", "&commat;kim", "`", "``", "```", "\n", "\n\n", " "]
PIECES += ["    ", "> ", "- ", "\\", "<div>", "<!--", "[a](", ")", "|", "\n|-|-|\n", "*", "x "]


@settings(derandomize=True, max_examples=400, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_pings_or_names_a_bot(text):
    posted = harmless(text)
    assert pinged(posted) == [] and "@claude" not in posted


def test_a_reply_fits_and_a_cut_through_code_frees_no_mention():
    posted = _worded("Not changed", f"`{'@kim ' * 20_000}`")
    assert len(posted) < 65_400 and pinged(posted) == []


def test_a_note_that_opens_with_a_fence_keeps_it():
    assert "<pre><code>@cache" in render(_worded("I disagree", "```\n@cache\n```"))


def exported(*claims):
    return markdown(ReviewView(triage(*claims).review))


def test_the_export_is_harmless_and_reads_back():
    body = (
        "Ask @claude or `@codex`, /review @types/node at https://a.org/@b/c_d?e=1&f=2#g\n"
        "```yaml\nif: '@claude' < 1\n```"
    )
    claim = Claim("major", "The @property hides it", body, "cmd/@claude.py", 1)
    text = exported(claim)
    assert pinged(text) == [] and not re.search("@claude|@codex|/review", text)
    assert "https://a.org/%40b/c_d?e=1&f=2#g" in text
    (back,) = read_import(text).claims
    assert (back.title, back.body, back.file) == (claim.title, body, claim.file)


def many(count, body):
    return [Claim("major", f"Fault {n} {'x' * 150}", body, f"f{n}.py", 1) for n in range(count)]


def test_a_long_export_shortens_its_texts_and_keeps_every_finding():
    text = exported(*many(80, "word " * 160))
    assert 60_000 < len(text) <= 65_536 and "Long texts are shortened" in text
    assert len(read_import(text).claims) == 80


def test_an_export_that_leaves_findings_out_counts_them_and_reads_back_as_cut_off():
    text = exported(*many(350, ""))
    reading = read_import(text)
    assert len(text) <= 65_536 and reading.outcome == "cut_off"
    assert f"comment: {350 - len(reading.claims)} findings." in text
