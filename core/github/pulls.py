"""Finding, reading and answering one pull request.

Pages are followed by hand: gh's own paging follows the first cursor that it meets, and an inner
one loses threads without a word.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from reviewtui.core.errors import UserError
from reviewtui.core.github import schema
from reviewtui.core.github.gh import Gh, Unanswered, complaint, decoded, failure
from reviewtui.core.prompts.schemas import json_object
from reviewtui.core.pulls.pull_request import Heading, PullRequest, Remark, Span, Thread
from reviewtui.core.review.model.masks import Masked

T = TypeVar("T")
_URL = re.compile(r"https?://([^/]+)/([^/]+)/([^/]+)/pull/(\d+)")
_NOT_FOUND = {
    "no pull requests found": "Push the branch and open one, or give its number: --pr NUMBER.",
    "could not determine current branch": "Switch to its branch, or give its number: --pr NUMBER.",
    "no git remotes": "Add the repository on GitHub as a remote.",
    "none of the git remotes": "Add the repository on GitHub as a remote, or run `gh auth login`.",
    "could not resolve to a": "Check the number, and the repository in `gh repo set-default`.",
}


class Unreadable(Exception):
    """A file's content cannot be had: its commit is gone, or it is binary or too large."""


def find(gh: Gh, number: int | None) -> Heading:
    """The pull request of this number, or else the branch's."""
    fields = ",".join(schema.Heading.__struct_encode_fields__)
    done = gh.run("pr", "view", *([str(number)] if number else []), "--json", fields)
    if not done.code:
        return _heading(decoded(json_object(done.stdout), schema.Heading))
    said = complaint(done).rstrip(".")
    for words, remedy in _NOT_FOUND.items():
        if words in said.lower():
            raise UserError("no_pull_request", f"gh found no pull request: {said}. {remedy}")
    raise failure(said)


class Remote:
    def __init__(self, gh: Gh, url: str) -> None:
        if not (parts := _URL.fullmatch(url)):
            raise Unanswered(f"{url} is not the address of a pull request")
        self.gh, self._host, self._number = gh, parts[1], int(parts[4])
        self._repository = {"owner": parts[2], "name": parts[3]}

    def _ask(self, query: str, **variables: object) -> object:
        return self.gh.patiently(lambda: self.gh.graphql(self._host, query, variables))

    def _page(self, query: str, kind: type[T], after: str | None, *path: str) -> T:
        answer = self._ask(query, **self._repository, number=self._number, after=after)
        return decoded(answer, kind, "repository", "pullRequest", *path)

    def read(self) -> PullRequest:
        ask = partial(self._page, schema.THREADS, schema.Threads)
        first = ask(None)
        threads = filter(None, map(self._thread, _all(first.page, lambda after: ask(after).page)))
        return PullRequest(_heading(first), tuple(threads), first.pending.total_count > 0)

    def bodies(self) -> list[Remark]:
        """What reviews and comments say outside the threads, unless it was dismissed or hidden."""

        def texts(query: str) -> list[schema.Text]:
            def ask(after: str | None) -> schema.Page[schema.Text]:
                return self._page(query, schema.Page[schema.Text], after, "page")

            return _all(ask(None), ask)

        return [
            _remark(each)
            for each in (*texts(schema.REVIEWS), *texts(schema.CONVERSATION))
            if each.body and not each.is_minimized and each.state not in ("PENDING", "DISMISSED")
        ]

    def remarks(self, thread: str) -> tuple[Remark, ...]:
        """All of one thread as it is now, the user's drafts included."""
        texts = _all(self._comments(thread, None), lambda after: self._comments(thread, after))
        return tuple(map(_remark, texts))

    def _comments(self, thread: str, after: str | None) -> schema.Page[schema.Text]:
        answer = self._ask(schema.MORE, id=thread, after=after)
        return decoded(answer, schema.Page[schema.Text], "node", "page")

    def _thread(self, node: schema.Thread) -> Thread | None:
        texts = node.comments.nodes
        if not node.is_resolved:
            texts = _all(node.comments, lambda after: self._comments(node.id, after))
        texts = [each for each in texts if each.state != "PENDING"]
        if not texts or texts[0].is_minimized:
            return None
        # Our own replies count even when hidden, or they would be posted again.
        texts = [each for each in texts if each.viewer_did_author or not each.is_minimized]
        return Thread(
            node.id,
            node.path,
            tuple(map(_remark, texts)),
            _span(node, texts[0]),
            texts[0].diff_hunk,
            node.is_resolved,
            node.is_outdated,
            node.subject_type != "FILE" and "LEFT" in (node.diff_side, node.start_diff_side),
        )

    def file(self, commit: str, path: str) -> str | None:
        """A file's text in a commit, or None if it has no such file. Raises Unreadable."""
        answer = self._ask(schema.FILE, **self._repository, commit=commit, file=f"{commit}:{path}")
        found = decoded(answer, schema.File, "repository")
        blob = found.file
        if found.commit is None or (blob and (blob.text is None or blob.is_truncated)):
            raise Unreadable
        return blob.text if blob else None

    def reply(self, thread: str, body: Masked) -> bool:
        """One try only. Returns whether others can see it: a pending review swallows it."""
        answer = self.gh.graphql(self._host, schema.REPLY, {"id": thread, "body": body})
        return decoded(answer, str, "done", "comment", "state") != "PENDING"

    def resolve(self, thread: str) -> None:
        if not decoded(self._ask(schema.RESOLVE, id=thread), bool, "done", "thread", "isResolved"):
            raise Unanswered("the thread is still unresolved")


def _all(page: schema.Page[T], more: Callable[[str], schema.Page[T]]) -> list[T]:
    nodes, seen = list(page.nodes), set()
    while page.page_info.has_next_page:
        if not (cursor := page.page_info.end_cursor) or cursor in seen:
            raise Unanswered("its pages do not go on")
        seen.add(cursor)
        page = more(cursor)
        nodes += page.nodes
    return nodes


def _heading(found: schema.Heading) -> Heading:
    if not _URL.fullmatch(found.url):
        raise Unanswered(f"{found.url} is not the address of a pull request")
    owner = found.head_repository_owner.login if found.head_repository_owner else ""
    fork = owner if found.is_cross_repository else None
    return Heading(
        found.url, found.title, found.state, found.head_ref_name, found.head_ref_oid, fork
    )


def _remark(text: schema.Text) -> Remark:
    author = text.author or schema.Author("", "a deleted user")
    commit = text.commit.oid if text.commit else ""
    return Remark(
        text.id,
        text.url,
        author.login,
        text.body,
        text.viewer_did_author,
        author.kind == "Bot",
        commit,
    )


def _span(node: schema.Thread, first: schema.Text) -> Span | None:
    if node.subject_type == "FILE" or node.diff_side == "LEFT":
        return None
    commit, start, last = first.commit, node.start_line, node.line
    if last is None or commit is None:
        commit, start, last = first.original_commit, node.original_start_line, node.original_line
    if not last:
        return None
    # A range that starts among the removed lines has only its end in the new file.
    start = last if node.start_diff_side == "LEFT" else min(start or last, last)
    return Span(commit.oid if commit else "", start, last)
