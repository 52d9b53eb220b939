"""Who will review and fix here, and so which of doctor's warnings concern this user."""

from typing import NamedTuple

from reviewtui.core.agents import hook_entries
from reviewtui.core.agents.base import Diagnosis
from reviewtui.core.agents.registry import CLIENTS
from reviewtui.core.config import templates
from reviewtui.core.config.load import Config
from reviewtui.core.engine import role_choice
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.agent_names import LINT, LIVE_CLIENTS, named
from reviewtui.hooks import setup

_INSTALL = "run " + " or ".join(f"`{CLIENTS[each].install}`" for each in LIVE_CLIENTS)


class Use(NamedTuple):
    roles: tuple[Diagnosis, ...] = ()
    unused: frozenset[str] = frozenset()  # the names of checks, or their first words

    def concerns(self, check: Diagnosis) -> bool:
        """A failure always does, since it decides doctor's exit code."""
        names = {check.name, check.name.partition(" ")[0]}
        return check.status == "failed" or self.unused.isdisjoint(names)


def find(cwd: str) -> Use:
    """Where that cannot be known, as outside a repository, every check concerns the user."""
    try:
        checkout = Checkout.open(cwd)
        config = checkout.config()
        workflow = templates.workflow(config, config.workflow)
        chooser = role_choice.RoleChooser(checkout, config, None, repairs_hooks=False)
    except (UserError, OSError):
        return Use()  # doctor's other checks name the fault
    try:
        cast = chooser.cast(workflow, None, None, None)
    except UserError as error:
        passing = error.code in ("no_session", "untrusted")
        detail = "no review can start yet"
        return Use(
            (Diagnosis("agents", "warning" if passing else "failed", detail, error.message),)
        )
    reviewers = [each.agent or cast.reviewer for each in cast.workflow.reviewers]
    agents = [each for each in (*reviewers, cast.author, cast.verifier) if each]
    roles = (_reviewer(reviewers, config), _author(cast.author))
    return Use(roles, _unused(config, agents))


def _reviewer(reviewers: list[str | None], config: Config) -> Diagnosis:
    names = ", ".join(dict.fromkeys(named(each).label for each in reviewers))
    if names == LINT and not config.reviewer:
        remedy = f"For an AI review, {_INSTALL}."
        return Diagnosis("reviewer", "warning", "lint will review, with no AI", remedy)
    return Diagnosis("reviewer", "ok", f"{names} will review")


def _author(author: str | None) -> Diagnosis:
    if author:
        return Diagnosis("author", "ok", f"{named(author).label} will fix")
    remedy = "Install an agent, or name one as `author` in your configuration."
    return Diagnosis("author", "warning", "no agent will fix, so that is left to you", remedy)


def _has_hooks(client: str) -> bool:
    try:
        return setup.has_plugin(client) or hook_entries.condition(client) != "absent"
    except (UserError, OSError):
        return True  # the check of the hooks names the fault


def _unused(config: Config, agents: list[str]) -> frozenset[str]:
    names: set[str] = {named(each).headless for each in agents}
    names |= {each.partition(":")[0] for each in names}
    names |= {str(config.agents[each].get("client", "")) for each in names & config.agents.keys()}
    live = {named(each).headless for each in agents if named(each).is_live}
    hooked = {*live, *filter(_has_hooks, LIVE_CLIENTS)}
    unused = {*CLIENTS, *config.agents} - names - hooked
    unused |= {f"{client} hooks" for client in LIVE_CLIENTS if client not in hooked}
    unused |= {f"{client} session" for client in LIVE_CLIENTS if client not in live}
    unused |= {"notifications"}  # the terminal's bell serves without them
    if not hooked:
        unused.add("terminal")
    if not (config.check or config.test):
        unused.add("sandbox")
    return frozenset(unused)
