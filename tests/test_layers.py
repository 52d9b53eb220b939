"""The rules of the design that import-linter cannot state, checked on the source itself."""

import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import get_args

from reviewtui.core.review.model import events

ROOT = Path(__file__).parent.parent
EVENTS = "reviewtui.core.review.model.events"
RULES = "reviewtui.core.review.rules."
OLD_EVENTS = "reviewtui.core.store.old_events"
# These say what a runner saw or did, and choose no state, phase or outcome. The
# rules draw the conclusions. Any event that is not listed here counts as a move.
RECORDS = {
    "Started", "RoundOpened", "RoundClosed", "CallStarted", "CallEnded",
    "EditStarted", "EditEnded", "Baselined", "FixFormatted", "FormattingUndone",
}  # fmt: skip
SQL = re.compile(
    r"\b(SELECT .+ FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|CREATE (TABLE|INDEX))\b"
    r"|^(SELECT|PRAGMA|VACUUM|BEGIN IMMEDIATE)\b"
)


@cache
def modules():
    paths = (path for top in ("core", "hooks", "tui") for path in (ROOT / top).rglob("*.py"))
    return {
        ".".join(("reviewtui", *path.relative_to(ROOT).with_suffix("").parts)): tuple(
            ast.walk(ast.parse(path.read_bytes()))
        )
        for path in paths
    }


@cache
def imports(module):
    """Each name that an import binds, wherever it stands, with the full name that it stands for."""
    found = []
    guards = (
        n
        for n in modules()[module]
        if isinstance(n, ast.If) and ast.unparse(n.test) == "TYPE_CHECKING"
    )
    never_run = {node for guard in guards for node in guard.body}
    for node in (each for each in modules()[module] if each not in never_run):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{module} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            found += [(each.asname or each.name, prefix + each.name) for each in node.names]
    return found


def callers(wanted):
    """The modules that call one of these full names, with the names."""
    found = set()
    for module, nodes in modules().items():
        bound = dict(imports(module))
        for call in (each for each in nodes if isinstance(each, ast.Call)):
            first, dot, rest = ast.unparse(call.func).partition(".")
            if (name := bound.get(first, first) + dot + rest) in wanted:
                found.add((module, name))
    return found


def test_only_rules_build_the_events_that_move_a_finding_a_fix_or_a_review():
    moves = {f"{EVENTS}.{e.__name__}" for e in get_args(events.Event) if e.__name__ not in RECORDS}
    builders = callers(moves)
    assert {name for _, name in builders} >= moves
    assert [each for each in builders if not each[0].startswith((RULES, OLD_EVENTS))] == []


def test_sql_is_only_in_the_store():
    def is_sql(node):
        if isinstance(node, ast.Attribute):
            return node.attr == "query" and ast.unparse(node.value).endswith("ledger")
        return isinstance(node, ast.Constant) and SQL.search(str(node.value))

    holders = {module for module, nodes in modules().items() if any(map(is_sql, nodes))}
    assert {each.rpartition(".")[0] for each in holders} == {"reviewtui.core.store"}, holders


def test_there_is_no_import_circle_not_even_through_a_lazy_import():
    def module_of(name):
        return name if name in modules() else name.rpartition(".")[0]

    graph = {each: {module_of(name) for _, name in imports(each)} for each in modules()}
    TopologicalSorter(graph).prepare()  # its error names the circle


def test_only_the_masker_makes_masked_text_and_only_a_persons_actions_skip_its_scan():
    makers = {module for module, _ in callers({"reviewtui.core.review.model.masks.Masked"})}
    assert makers == {"reviewtui.core.masking.masker"}

    def skips(node):
        return isinstance(node, ast.Attribute) and node.attr == "update_unscanned"

    skipping = {module for module, nodes in modules().items() if any(map(skips, nodes))}
    assert skipping == {"reviewtui.core.store.ledger", "reviewtui.core.engine.api.actions"}


def test_no_new_place_writes_the_files_of_a_tree():
    writers = {module for module, _ in callers({"reviewtui.core.repo.files.write_all"})}
    assert "reviewtui.core.engine.effects.tree_writer" in writers
    assert writers <= {
        "reviewtui.core.engine.effects.tree_writer",
        "reviewtui.core.engine.api.configuring",  # `init` adds to .reviewtui.toml, after a yes
        "reviewtui.core.engine.effects.calls",  # these three write only in copies
        "reviewtui.core.runner.copies",
        "reviewtui.core.repo.scratch",
    }


def test_no_rule_reads_a_history_or_the_words_of_a_message():
    def reads(node):
        return isinstance(node, ast.Attribute) and node.attr in ("history", "values", "at")

    def is_call(module, node):
        return any(isinstance(each, ast.Call) and each.func is node for each in modules()[module])

    rules = (module for module in modules() if module.startswith(RULES))
    assert [m for m in rules for n in modules()[m] if reads(n) and not is_call(m, n)] == []
