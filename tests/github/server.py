"""A stand-in GitHub with one pull request, for the real `gh`.

It puts a `gh` on the project's PATH that talks to this server's socket alone. A push moves the
pull request's head, and threads follow. Every write is logged in `mutations`.
"""

import base64
import functools
import json
import shlex
import shutil
import socketserver
import tempfile
import threading
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from tests.github.graphql import Query, Refused, page, paged
from tests.github.origin import Origin, commit
from tests.github.transport import Handler

HOST, OWNER, NAME, NUMBER, VIEWER = "github.localhost", "acme", "shop", 7, "author"
URL, WHEN = f"http://{HOST}/{OWNER}/{NAME}", "2026-01-01T00:00:00Z"
BOTS = {"coderabbitai", "copilot-pull-request-reviewer"}
# git runs its server through this, and gh asks it for a host's aliases.
SSH = '''for last; do :; done
[ "$1" = -G ] && exec echo hostname "$last"
cd {home} && eval "git ${{last#git-}}"'''


def actor(login):
    return login and {
        "__typename": "Bot" if login in BOTS else "User",
        "id": f"U_{login}",
        "login": login,
        "name": login,
    }


class GitHub(Origin):
    def __init__(self, repo, gh, base="main"):
        self.nodes, self.threads, self.reviews, self.comments = {}, [], [], []
        self.mutations, self.unknown, self.faults, self.lock = [], set(), [], threading.Lock()
        self.home = Path(tempfile.mkdtemp(prefix="gh-"))  # a socket's path must be short
        self.gh = gh
        super().__init__(repo, self.home / OWNER / f"{NAME}.git", base)
        self.git("symbolic-ref", f"refs/pull/{NUMBER}/head", f"refs/heads/{self.branch}")
        config = f'version: "1"\nhttp_unix_socket: {self.home}/socket\n'
        repo.write({self.home / "config/config.yml": config})
        repo.tool("ssh", SSH.format(home=shlex.quote(str(self.home))))
        self.log_in()
        repo.git("remote", "add", "origin", f"git@{HOST}:{OWNER}/{NAME}.git")
        repo.git("push", "-qu", "origin", base, self.branch)
        self.pull = self.node("PullRequest", "PR", self.pull_request())
        self.server = server = socketserver.ThreadingUnixStreamServer(
            str(self.home / "socket"), Handler
        )
        server.github, server.daemon_threads = self, True
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()
        shutil.rmtree(self.home)

    def log_in(self, token="dummy"):
        """None logs out; any token but "dummy" is refused as expired."""
        env = {
            "HOME": self.home,
            "GH_CONFIG_DIR": self.home / "config",
            "PATH": self.repo.bin,
            "GH_NO_UPDATE_NOTIFIER": 1,
            "GH_TELEMETRY": 0,
            **({"GH_HOST": HOST, "GH_TOKEN": token} if token else {}),
        }
        words = shlex.join([*(f"{name}={value}" for name, value in env.items()), self.gh])
        self.repo.tool("gh", f'exec env -i {words} "$@"')

    def thread(self, path, line, body, by="reviewer", start=None, **fields):
        """A thread on lines start..line of the head as it is now, or with line None on the file."""
        made, first = self.head(), start or line
        now = functools.partial(self.moved, path, made, first, line)
        place = {
            "path": path,
            "subjectType": "LINE" if line else "FILE",
            "originalLine": line or 1,
            "originalStartLine": start,
            "line": lambda: now()[1] if line else 1,
            "startLine": lambda: now()[0] if line else None,
        }

        def outdated():
            return bool(line) and not now()[1]

        thread = self.node(
            "PullRequestReviewThread",
            "PRRT",
            {
                **place,
                "isResolved": False,
                "isOutdated": outdated,
                "diffSide": "RIGHT",
                "startDiffSide": start and "RIGHT",
                "viewerCanReply": True,
                "viewerCanResolve": lambda: not thread["isResolved"],
                "resolvedBy": None,
                "pullRequest": self.pull,
                "said": [],
                **fields,
            },
        )
        thread["comments"] = paged(thread["said"])
        thread["shared"] = {
            **place,
            "outdated": outdated,
            "diffHunk": self.hunk(path, made, line),
            "originalCommit": commit(made),
            "commit": lambda: commit(made if outdated() else self.head()),
        }
        self.threads.append(thread)
        self.say(thread, body, by)
        return thread

    def say(self, thread, body, by="reviewer"):
        """A comment in a thread. It joins its writer's pending review, if there is one."""
        pending = [
            each
            for each in self.reviews
            if each["state"] == "PENDING" and each["author"] == actor(by)
        ]
        comment = self.text(
            "PullRequestReviewComment",
            "PRRC",
            body,
            by,
            **thread["shared"],
            state="PENDING" if pending else "SUBMITTED",
            replyTo=next(iter(thread["said"]), None),
            pullRequestReview=pending[0] if pending else self.review("", by),
        )
        thread["said"].append(comment)
        return comment

    def review(self, body, by="reviewer", state="COMMENTED"):
        self.reviews.append(
            self.text(
                "PullRequestReview",
                "PRR",
                body,
                by,
                state=state,
                submittedAt=WHEN,
                commit=commit(self.head()),
            )
        )
        return self.reviews[-1]

    def replies(self, thread):
        return [each["body"] for each in thread["said"] if each["viewerDidAuthor"]]

    def fail(self, word, status=502, answer=None, done=False, headers=()):
        """Answer so to the next request that holds `word`; with `done`, after carrying it out."""
        self.faults.append((word, status, answer or {"message": "Bad Gateway"}, headers, done))

    def node(self, kind, prefix, fields):
        number = 100 + len(self.nodes)
        node = {
            "__typename": kind,
            "id": f"{prefix}_{number}",
            "databaseId": number,
            "fullDatabaseId": str(number),
            **fields,
        }
        return self.nodes.setdefault(node["id"], node)

    def text(self, kind, prefix, body, by, **fields):
        node = self.node(
            kind,
            prefix,
            {
                "body": body,
                "bodyText": body,
                "author": actor(by),
                "viewerDidAuthor": by == VIEWER,
                "isMinimized": False,
                "authorAssociation": "NONE" if by in BOTS else "MEMBER",
                "createdAt": WHEN,
                "updatedAt": WHEN,
                "lastEditedAt": None,
                **fields,
            },
        )
        node["url"] = f"{URL}/pull/{NUMBER}#discussion_r{node['databaseId']}"
        return node

    def find(self, id):
        if id not in self.nodes:
            raise Refused("NOT_FOUND", f"Could not resolve to a node with the global id of '{id}'")
        return self.nodes[id]

    def pull_request(self):
        def commits(**arguments):
            oids = self.git("rev-list", "--reverse", f"{self.base}..{self.branch}").split()
            return page([{"commit": commit(oid)} for oid in oids], **arguments)

        return {
            "number": NUMBER,
            "url": f"{URL}/pull/{NUMBER}",
            "title": "A change",
            "body": "",
            "state": "OPEN",
            "author": actor(VIEWER),
            "viewerDidAuthor": True,
            "isDraft": False,
            "closed": False,
            "merged": False,
            "locked": False,
            "isCrossRepository": False,
            "headRepositoryOwner": actor(OWNER),
            "headRefName": self.branch,
            "headRefOid": self.head,
            "baseRefName": self.base,
            "baseRefOid": lambda: self.head(self.base),
            "commits": commits,
            "repository": self.repository,
            "headRepository": self.repository,
            "baseRepository": self.repository,
            "reviewThreads": paged(self.threads),
            "reviews": paged(self.reviews),
            "comments": paged(self.comments),
        }

    def repository(self, owner=OWNER, name=NAME, **_):
        def pull(number):
            if number != NUMBER:
                raise Refused(
                    "NOT_FOUND", f"Could not resolve to a PullRequest with the number of {number}."
                )
            return self.pull

        if (owner, name) != (OWNER, NAME):
            raise Refused(
                "NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'."
            )
        return {
            "__typename": "Repository",
            "id": "R_1",
            "name": NAME,
            "owner": actor(OWNER),
            "url": URL,
            "parent": None,
            "nameWithOwner": f"{OWNER}/{NAME}",
            "viewerPermission": "WRITE",
            "defaultBranchRef": {"name": self.base},
            "object": self.object,
            "pullRequest": pull,
            "pullRequests": lambda headRefName=None, **more: page(
                [self.pull] * (headRefName in (None, self.branch)), **more
            ),
        }

    def write(self, name, input):
        self.mutations.append((name, input))
        node = self.find(
            input.get("pullRequestReviewThreadId")
            or input.get("threadId")
            or input.get("subjectId")
        )
        if len(input.get("body", "").encode()) > 262_144:
            raise Refused("UNPROCESSABLE", "Body is too long (maximum is 65536 characters)")
        if node.get("viewerCanReply" if "body" in input else "viewerCanResolve") is False:
            raise Refused("FORBIDDEN", "Resource not accessible by personal access token")
        if name == "addPullRequestReviewThreadReply":
            return {"comment": self.say(node, input["body"], VIEWER)}
        node["isResolved"] = name == "resolveReviewThread"
        return {"thread": node}

    def graphql(self, request):
        try:
            query = Query(request["query"], request.get("variables"))
        except (IndexError, ValueError):
            return {"errors": [{"message": "Parse error"}]}
        root = {
            "repository": self.repository,
            "node": self.find,
            "nodes": lambda ids: [*map(self.find, ids)],
            "viewer": actor(VIEWER),
            "rateLimit": {"cost": 1, "limit": 5000, "remaining": 4999, "resetAt": WHEN},
        }
        if query.writes:
            names = (
                "addPullRequestReviewThreadReply",
                "resolveReviewThread",
                "unresolveReviewThread",
            )
            root = {name: functools.partial(self.write, name) for name in names}
            self.mutations += [
                (name, arguments) for _, name, arguments, _ in query.fields if name not in names
            ]
        data = query.answer(root, query.fields)
        self.unknown |= query.unknown
        return {"data": data, **({"errors": query.errors} if query.errors else {})}

    def route(self, method, target, body):
        url, here = urlsplit(target), f"/repos/{OWNER}/{NAME}"
        if url.path == "/graphql":
            return 200, self.graphql(json.loads(body))
        if url.path.startswith(f"{here}/contents/"):
            ref, path = (
                parse_qs(url.query).get("ref", [self.base])[0],
                unquote(url.path.partition("/contents/")[2]),
            )
            if (text := self.git("cat-file", "blob", f"{ref}:{path}")) is not None:
                return 200, {
                    "encoding": "base64",
                    "content": base64.b64encode(text.encode()).decode(),
                }
        return 404, {"message": "Not Found"}

    def serve(self, method, target, authorization, body):
        if not authorization.endswith(" dummy"):
            return 401, {"message": "Bad credentials"}
        fault = next((each for each in self.faults if each[0] in target + body), None)
        if not fault:
            return self.route(method, target, body)
        self.faults.remove(fault)
        if fault[4]:
            self.route(method, target, body)
        return fault[1:4]
