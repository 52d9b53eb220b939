"""The GraphQL that we send, and the shapes that its answers must have."""

from typing import Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")


def _on_pull_request(name: str, selection: str) -> str:
    return (
        f"query {name}($owner:String!,$name:String!,$number:Int!,$after:String)"
        f"{{repository(owner:$owner,name:$name){{pullRequest(number:$number){{{selection}}}}}}}"
    )


_PAGE = "pageInfo{hasNextPage endCursor}"
_TEXT = "id url body viewerDidAuthor isMinimized author{__typename login}"
_COMMENTS = f"{_PAGE} nodes{{{_TEXT} state diffHunk commit{{oid}} originalCommit{{oid}}}}"

THREADS = _on_pull_request(
    "Threads",
    "url title state headRefName headRefOid isCrossRepository headRepositoryOwner{login}"
    " pending:reviews(states:[PENDING],first:1){totalCount}"
    f" page:reviewThreads(first:50,after:$after){{{_PAGE} nodes{{id isResolved isOutdated path"
    " line startLine originalLine originalStartLine diffSide startDiffSide subjectType"
    f" comments(first:50){{{_COMMENTS}}}}}}}",
)
REVIEWS = _on_pull_request(
    "Reviews",
    f"page:reviews(first:50,after:$after){{{_PAGE} nodes{{{_TEXT} state commit{{oid}}}}}}",
)
CONVERSATION = _on_pull_request(
    "Conversation", f"page:comments(first:50,after:$after){{{_PAGE} nodes{{{_TEXT}}}}}"
)
MORE = (
    "query More($id:ID!,$after:String){node(id:$id){...on PullRequestReviewThread"
    f"{{page:comments(first:100,after:$after){{{_COMMENTS}}}}}}}}}"
)
FILE = (
    "query File($owner:String!,$name:String!,$commit:String!,$file:String!)"
    "{repository(owner:$owner,name:$name){commit:object(expression:$commit){oid}"
    " file:object(expression:$file){oid ...on Blob{text isTruncated}}}}"
)
REPLY = (
    "mutation Reply($id:ID!,$body:String!){done:addPullRequestReviewThreadReply("
    "input:{pullRequestReviewThreadId:$id,body:$body}){comment{state}}}"
)
RESOLVE = (
    "mutation Resolve($id:ID!){done:resolveReviewThread(input:{threadId:$id}){thread{isResolved}}}"
)


class Shape(Struct, rename="camel"):
    pass


class PageInfo(Shape):
    has_next_page: bool
    end_cursor: str | None


class Page(Shape, Generic[T]):
    page_info: PageInfo
    nodes: list[T]


class Author(Struct, rename={"kind": "__typename"}):
    kind: str
    login: str


class Commit(Shape):
    oid: str


class Text(Shape):
    id: str
    url: str
    body: str
    viewer_did_author: bool
    is_minimized: bool
    author: Author | None
    state: str = ""
    diff_hunk: str = ""
    commit: Commit | None = None
    original_commit: Commit | None = None


class Thread(Shape):
    id: str
    is_resolved: bool
    is_outdated: bool
    path: str
    line: int | None
    start_line: int | None
    original_line: int | None
    original_start_line: int | None
    diff_side: str
    start_diff_side: str | None
    subject_type: str
    comments: Page[Text]


class Count(Shape):
    total_count: int


class Owner(Shape):
    login: str


class Heading(Shape):
    url: str
    title: str
    state: str
    head_ref_name: str
    head_ref_oid: str
    is_cross_repository: bool
    head_repository_owner: Owner | None


class Threads(Heading):
    pending: Count
    page: Page[Thread]


class Blob(Shape):
    text: str | None = None
    is_truncated: bool = False


class File(Shape):
    commit: Commit | None
    file: Blob | None
