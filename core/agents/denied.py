"""The paths that a client's own settings deny to it."""

from collections.abc import Callable

from reviewtui.core.agents import claude_files, claude_rules, codex_files, codex_rules
from reviewtui.core.agents.base import AgentSpec
from reviewtui.core.review.file_kinds import nothing_denied


def denied_to(spec: AgentSpec, checkout: str, repo_config: bool) -> Callable[[str], bool]:
    """A test of whether the user's or the project's settings deny a relative path to an agent.

    It raises `UserError` if a settings file cannot be read.
    """
    tests: list[Callable[[str], bool]] = []
    if spec.client == "claude":
        tests = claude_rules.denied(claude_files.sources(checkout, repo_config), checkout)
    elif spec.client == "codex":
        rules = codex_rules.of(codex_files.configs(checkout, repo_config), checkout)
        tests = codex_rules.denied(rules, checkout)
    if not tests:
        return nothing_denied
    return lambda path: any(test(path) for test in tests)
