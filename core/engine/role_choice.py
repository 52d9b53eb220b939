"""Which agent, or which open session, takes each part in a review."""

import os
import shutil
from typing import NamedTuple

from reviewtui.core.agents import hook_entries, lint, session_status
from reviewtui.core.agents.base import AgentSpec, not_installed
from reviewtui.core.agents.installed import find_client
from reviewtui.core.agents.registry import CLIENTS
from reviewtui.core.config.load import Config
from reviewtui.core.engine.agent_choice import spec
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.agent_names import LINT, AgentName, named
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.workflows import Workflow, with_panel
from reviewtui.core.store import lobby, mailbox, sessions

SESSION_VARIABLES = ("CODEX_THREAD_ID", "CLAUDE_CODE_SESSION_ID")


class Roles(NamedTuple):
    reviewer: str | None
    author: str | None
    verifier: str | None
    workflow: Workflow  # with each named reviewer's agent checked and bound
    notes: tuple[str, ...]


def open_sessions(checkout: Checkout) -> list[sessions.Session]:
    with checkout.ledger.connection() as db:
        lobby.admit(db, checkout.home)
        return sessions.open_in(db, checkout.root)


def _is_occupied(checkout: Checkout, session: sessions.Session) -> bool:
    """Whether a message would have to wait: for a turn, for other mail, or for the user."""
    with checkout.ledger.connection() as db:
        if session.state == "paused" or mailbox.first_awaited(db, session.id):
            return True
    # Some turns end with no hook, and then only the client's own files say so.
    turn = session_status.latest(session.client, session.transcript, session.pid)
    return session.state == "busy" and turn.at <= session.seen


def after_restarts(checkout: Checkout, review: Review) -> tuple[list[str], str | None]:
    """The reviewers and the author, with an open session of its client for each that has ended.

    A session that has another part is not taken, and among several the user must choose.
    """
    parts = [*review.reviewers, review.agents.author]
    if not any(each.is_live for each in parts):
        return [], None
    spare = open_sessions(checkout)
    with checkout.ledger.connection() as db:
        bound = {each: sessions.find(db, each.session) for each in parts if each.is_live}
        asker = sessions.find(db, review.asker.session) if review.asker else None
    taken = {each.id for each in (*bound.values(), asker) if each}
    ended = [name for name, each in bound.items() if not (each and sessions.is_alive(each))]

    def successor(agent: AgentName) -> str:
        new = [s.agent for s in spare if s.client == agent.headless and s.id not in taken]
        lost = [each for each in ended if each.headless == agent.headless]
        return new[0] if lost == [agent] and len(new) == 1 else agent

    return [successor(each) for each in review.reviewers], successor(review.agents.author) or None


def calling_session(checkout: Checkout) -> sessions.Session | None:
    """The live session in whose shell this command runs, if any."""
    with checkout.ledger.connection() as db:
        ids = [each for each in map(os.environ.get, SESSION_VARIABLES) if each]
        for each in ids:
            lobby.admit(db, checkout.home, only=each)
        found = (sessions.find(db, each) for each in ids)
        return next((each for each in found if each and each.state != "gone"), None)


class RoleChooser:
    """Chooses agents and checks that they are there. Nothing is ever swapped without a note."""

    def __init__(
        self, checkout: Checkout, config: Config, asker: str | None, repairs_hooks: bool = True
    ) -> None:
        if repairs_hooks:
            hook_entries.repair()  # a session whose hook is broken cannot show itself
        self._root, self._config, self._asker = checkout.root, config, asker
        found = open_sessions(checkout)
        self._open = [each.agent for each in found]
        self._occupied = {
            each.agent
            for each in found
            if _is_occupied(checkout, each) or sessions.may_be_hidden(each, found)
        }
        self._notes: list[str] = []

    def cast(
        self,
        workflow: Workflow,
        reviewer: str | None,
        author: str | None,
        verifier: str | None,
        needs_reviewer: bool = True,
    ) -> Roles:
        config = self._config
        if reviewer and all(each.agent for each in workflow.reviewers):  # a flag outranks a file
            plain = tuple(each._replace(agent=None) for each in workflow.reviewers)
            workflow = workflow._replace(reviewers=plain)
        if needs_reviewer:
            reviewer = (
                reviewer
                or config.reviewer
                or self._first_named(workflow)
                or self._default_reviewer(workflow)
            )
        panel = self._reviewers(reviewer or "", workflow)
        if panel[1:] and not all(each.agent for each in workflow.reviewers):
            workflow = with_panel(workflow, panel)
        reviewer = panel[0] if panel else None
        own = tuple(
            each._replace(agent=self._reviewer(each.agent, workflow)) if each.agent else each
            for each in workflow.reviewers
        )
        if any((each.agent or reviewer) == LINT for each in own):
            self._notes.append(lint.NOTICE)
        author = author or config.author or self._asker or self._installed("claude", *CLIENTS)
        verifier = verifier or config.verifier
        if LINT in (author, verifier):
            raise UserError("bad_agent", "lint can only review. Name another author or verifier.")
        if not verifier and (talker := next((named(x) for x in panel if x != LINT), None)):
            verifier = self._installed(talker.headless) if talker.is_live else talker
        verifier = verifier or self._installed(*CLIENTS)
        return Roles(
            reviewer,
            author and self._checked(self._apart(author, reviewer)),
            verifier and self._checked(named(verifier).headless),
            workflow._replace(reviewers=own),
            tuple(dict.fromkeys(self._notes)),
        )

    def successors(self, review: Review, reviewer: str | None, author: str | None) -> Roles:
        """Those who are to take parts over. The reviewers are joined by commas."""
        if author == LINT:
            raise UserError("bad_agent", "lint can only review. Name another author.")
        # Whoever types this in a new session is not asking for a review of their own work.
        caller, self._asker = self._asker, review.agents.author
        panel = self._reviewers(reviewer or "", review.workflow)
        self._asker = caller
        reviewing = next(filter(lambda each: named(each).is_live, panel or review.reviewers), None)
        author = author and self._checked(self._apart(author, reviewing))
        return Roles(",".join(panel), author, None, review.workflow, tuple(self._notes))

    def _reviewers(self, names: str, workflow: Workflow) -> list[str]:
        given = [each.strip() for each in names.split(",") if each.strip()]
        panel = [self._reviewer(each, workflow) for each in given]
        if len(set(panel)) < len(panel):
            raise UserError(
                "bad_agent", f"`{names}` names one reviewer twice. Name different ones."
            )
        return panel

    def _apart(self, author: str, reviewer: str | None) -> str:
        """With two sessions of one client, the reviewer's is not also the author's."""
        others = self._candidates(author, but=reviewer) if named(author).is_live else []
        chosen = reviewer and reviewer.startswith(author) and self._asker not in others
        return others[0] if others and chosen else author

    def _installed(self, *clients: str | None) -> str | None:
        return next((each for each in clients if each and find_client(each)), None)

    def _first_named(self, workflow: Workflow) -> str | None:
        own = [each.agent for each in workflow.reviewers]
        return own[0] if all(own) else None

    def _default_reviewer(self, workflow: Workflow) -> str:
        if workflow.live and self._candidates("codex-live", but=self._asker):
            return "codex-live"
        return self._installed(*CLIENTS) or LINT

    def _reviewer(self, agent: str, workflow: Workflow) -> str:
        if agent == LINT and (workflow.per_class or workflow.confirmed_only):
            raise UserError(
                "bad_agent",
                f"`{workflow.name}` needs an AI reviewer, and lint is none. Install Codex or "
                "Claude Code, or name an agent with --reviewer.",
            )
        if named(agent).is_live and not workflow.live:
            agent = named(agent).headless
            self._notes.append(
                f"`{workflow.name}` needs a fresh context, so headless {agent} reviews."
            )
        return self._checked(agent, but=self._asker, reviews=True)

    def _candidates(self, agent: str, but: str | None) -> list[str]:
        return [each for each in self._open if each.startswith(agent) and each != but]

    def _checked(self, agent: str, but: str | None = None, reviews: bool = False) -> str:
        if (name := agent.partition(":")[0]) in self._config.agents and (
            name == LINT or named(name).is_live
        ):
            raise UserError("bad_config", f"`{name}` is built in. Rename [agents.{name}].")
        if named(agent).is_live:
            return self._bound(agent, but, reviews)
        if agent != LINT:
            found = spec(self._config, agent)
            if not self._program(found):
                raise UserError("not_installed", not_installed(found).message)
        return agent

    def _program(self, agent: AgentSpec) -> str | None:
        if agent.client:
            return find_client(agent.client)
        program = agent.command[0]
        return shutil.which(os.path.join(self._root, program) if "/" in program else program)

    def _bound(self, agent: str, but: str | None, reviews: bool) -> str:
        """Any session can review, so a free one does. A fix needs the one that wrote the code."""
        if self._asker and self._asker != but and self._asker.startswith(agent):
            return self._asker
        candidates, client = self._candidates(agent, but), named(agent).headless
        if not candidates:
            other = " other than the one that asked" if but and but.startswith(agent) else ""
            raise UserError(
                "no_session",
                f"No {client} session{other} is open in this checkout. Start {client} here and "
                f"send it any first prompt, or use headless `{client}`. If one is open, "
                "`reviewtui doctor` shows why its hook is silent.",
            )
        chosen = "the most recently active"
        if reviews:
            latest = candidates[0]
            candidates.sort(key=self._occupied.__contains__)
            chosen = chosen if candidates[0] == latest else "one that is free"
        if len(candidates) > 1:
            self._notes.append(
                f"{len(candidates)} {client} sessions are open; {chosen} takes "
                f"part. To pick another, name it: {', '.join(candidates[1:4])}."
            )
        return candidates[0]
