"""Holding back what the commits under review do to its terms, until the user trusts that."""

import os
from collections.abc import Callable, Collection, Mapping

from reviewtui.core.config import load, rule_folders, trusted
from reviewtui.core.disk import real_path
from reviewtui.core.engine.checkout import Checkout
from reviewtui.core.repo import targets, versions
from reviewtui.core.repo.git import matching
from reviewtui.core.review.model import terms
from reviewtui.core.review.model.patch import SETTINGS_FILE, Entry, blob_key
from reviewtui.core.review.model.review import Review
from reviewtui.core.review.model.settings import Target
from reviewtui.core.review.model.terms import HeldTerms


def held(
    checkout: Checkout,
    target: Target,
    head: str | None,
    ignore_repo_config: bool,
    own: Mapping[str, Entry | None] | None = None,
) -> HeldTerms | None:
    """`own` are the files that were uncommitted as the review began. A commit keeps them so."""
    git, base, tip = checkout.git, target.base, target.commit or head
    if target.pull:
        base = targets.default_fork_point(git)
    elif not target.has_diff:
        return None  # no commit is under review
    if base == tip:
        return None
    changed = git.changed_between(base, tip)

    def untrusted(paths: Collection[str]) -> list[str]:
        listed = sorted(paths)
        sides = zip(listed, *(versions.in_commit(git, c, listed) for c in (base, tip)), strict=True)
        return [
            path
            for path, old, new in sides
            if old != new
            and not trusted.has(checkout.home, trusted.version(path, new, old))
            and not (own and path in own and _is_entry(new, own[path]))
        ]

    paths: list[str] = []
    if not ignore_repo_config:
        links = [SETTINGS_FILE] if _is_link(checkout, SETTINGS_FILE) else []
        paths = untrusted({*filter(terms.is_own_setting, changed), *links})
    config = checkout.config(ignore_repo_config, HeldTerms(tuple(paths), base, head))
    if SETTINGS_FILE in paths and not config.overruled:
        paths.remove(SETTINGS_FILE)
    is_rule = _rule_test(config)
    # A rule file that has not changed may be a link to a file that has.
    applying = {*terms.rule_files(changed), *matching(checkout.root, config.docs)}
    applying.update(rule_folders.present(checkout.root, changed))
    rules = {*filter(is_rule, changed), *(path for path in applying if _is_link(checkout, path))}
    paths += untrusted(rules - {*filter(terms.is_own_setting, rules)})
    return HeldTerms(tuple(paths), base, head) if paths else None


def lint_settings(checkout: Checkout, review: Review) -> tuple[str, ...]:
    """The files in which the commits under review change the settings of ruff."""
    git, target = checkout.git, review.settings.target
    paths = list(filter(terms.may_set_lint, review.files))
    if not (paths and target.kind in ("branch", "commit")):
        return ()
    commits = (review.base, target.commit or git.commit("HEAD"))
    sides = zip(paths, *(versions.in_commit(git, each, paths) for each in commits), strict=True)
    return tuple(p for p, old, new in sides if terms.lint_rules(p, old) != terms.lint_rules(p, new))


def against_default_branch(checkout: Checkout, head: str | None) -> HeldTerms:
    """For the settings that choose the base, and so cannot be taken from it."""
    return HeldTerms((SETTINGS_FILE,), targets.default_tip(checkout.git), head)


def texts(checkout: Checkout, held: HeldTerms | None) -> dict[str, bytes | None]:
    """What is in force for each held rule file. None is no such file."""
    if held is None:
        return {}
    paths = tuple(path for path in held.paths if not terms.is_own_setting(path))
    sides = checkout.versions(held._replace(paths=paths))
    return {path: terms.text_in_force(each, _now(checkout, path)) for path, each in sides.items()}


def trust(checkout: Checkout) -> tuple[load.Table, list[str]]:
    """Trust the commands and the files of terms as they are now. Returns both."""
    git, commands = checkout.git, load.trust(checkout.root, checkout.home)
    head, is_rule = git.commit("HEAD"), _rule_test(checkout.config())
    base = targets.default_fork_point(git)
    known = {*git.files(), *git.changed_between(base, head)}
    paths = tuple(sorted(path for path in known if terms.is_own_setting(path) or is_rule(path)))
    sides = checkout.versions(HeldTerms(paths, base, head))
    for path, (old, committed) in sides.items():
        for data in {committed, _now(checkout, path)}:
            trusted.add(checkout.home, trusted.version(path, data, old))
    return commands, list(paths)


def _rule_test(config: load.Config) -> Callable[[str], bool]:
    """The files besides our own that say how a change is reviewed."""
    programs, matches = load.programs(config), doc_test(config.docs) if config.docs else None
    return lambda path: (
        terms.instructs_agents(path) or path in programs or bool(matches and matches(path))
    )


def doc_test(globs: Collection[str]) -> Callable[[str], bool]:
    """As git reads the globs of `docs`, but for files that may be gone too."""
    from wcmatch import glob

    plain = [os.path.normpath(each) for each in globs]
    patterns = [*plain, *(f"{each}/**" for each in plain if not glob.is_magic(each))]
    return glob.compile(patterns, flags=glob.GLOBSTAR | glob.DOTGLOB).match


def _now(checkout: Checkout, path: str) -> bytes | None:
    return checkout.tree(()).read(real_path(checkout.root, path))


def _is_link(checkout: Checkout, path: str) -> bool:
    return os.path.islink(os.path.join(checkout.root, path))


def _is_entry(data: bytes | None, entry: Entry | None) -> bool:
    return (entry and entry.blob) == (None if data is None else blob_key(data))
