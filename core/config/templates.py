"""Criteria, prompts and workflows: the package's, unless the repository replaces them."""

import os
import re
import tomllib

from reviewtui.core import prompts
from reviewtui.core.config.load import Config, Table
from reviewtui.core.config.values import nearest
from reviewtui.core.disk import names_in
from reviewtui.core.errors import UserError
from reviewtui.core.repo.files import read_bytes
from reviewtui.core.review.model.patch import OWN_TEXTS
from reviewtui.core.review.model.terms import text_in_force
from reviewtui.core.review.model.workflows import BUILT_IN, Reviewer, Workflow, contradiction
from reviewtui.core.text.decode import decode

PACKAGE_DATA = os.path.join(os.path.dirname(os.path.realpath(prompts.__file__)), "data")


def text(config: Config, name: str) -> str:
    """`name` is such as "criteria/code" or "prompts/fix"."""
    path = f"{OWN_TEXTS}/{name}.md"
    if (own := _own_text(config, path)) is not None:
        return decode(own, path)
    if (shipped := read_bytes(PACKAGE_DATA, f"{name}.md")) is None:
        raise UserError("bad_workflow", f"There is no prompt `{name}`. Write it in {path}.")
    return shipped.decode()


def _own_text(config: Config, path: str) -> bytes | None:
    if not config.root:
        return None
    now = read_bytes(config.root, path)
    # Where the disk ignores case, a file in another spelling is read under this name too.
    held = next((each for name, each in config.held.items() if name.lower() == path.lower()), None)
    return text_in_force(held, now) if held else now


def replaced(config: Config) -> list[str]:
    """The texts in force that the repository supplies itself."""
    root, folders = config.root, (f"{OWN_TEXTS}/{each}" for each in ("criteria", "prompts"))
    present = [f"{at}/{name}" for at in folders if root for name in names_in(f"{root}/{at}")]
    held = (path for path in config.held if path.startswith(f"{OWN_TEXTS}/"))
    return sorted(path for path in {*present, *held} if _own_text(config, path) is not None)


def workflow_names(config: Config) -> list[str]:
    return list({**BUILT_IN, **config.workflows})


def workflow(config: Config, name: str) -> Workflow:
    """A workflow ready to run, or the reason why it cannot."""
    names = workflow_names(config)
    if name not in names:
        raise UserError(
            "unknown_workflow",
            f"There is no workflow `{name}`.{nearest(name, names)} "
            f"The workflows: {', '.join(names)}.",
        )
    chosen = (
        _customised(name, config.workflows[name]) if name in config.workflows else BUILT_IN[name]
    )
    if chosen.per_class:
        shipped = tomllib.loads((read_bytes(PACKAGE_DATA, "defects.toml") or b"").decode())
        classes = {**shipped, **config.defects}.items()
        each_class = (
            chosen.reviewers[0]._replace(role=role, focus=focus) for role, focus in classes
        )
        chosen = chosen._replace(reviewers=tuple(each for each in each_class if each.focus))
    if cause := contradiction(chosen):
        raise _refusal(name, cause)
    for reviewer in chosen.reviewers:
        if not re.fullmatch(r"[\w.-]+", reviewer.role) or reviewer.role == "import":
            raise _refusal(name, f"`{reviewer.role}` cannot be a role; use letters, digits and -")
        text(config, f"prompts/{reviewer.prompt}")
    return chosen


def _customised(name: str, table: Table) -> Workflow:
    settings = dict(table)
    parent = settings.pop("extends", name)
    if parent not in BUILT_IN:
        raise _refusal(name, f"`extends` must name one of {', '.join(BUILT_IN)}")
    base = BUILT_IN[parent]
    if "gate" in settings and (base.threshold or "threshold" in settings):
        raise _refusal(name, "it fixes what reaches its threshold, so it cannot have a gate too")
    if settings.get("gate") == "none":
        settings["gate"] = "unclassified"
    if "reviewers" in settings:
        if base.per_class and len(settings["reviewers"]) > 1:
            raise _refusal(name, "it has a reviewer for each defect class, so list only one")
        settings["reviewers"] = tuple(_reviewer(name, base, each) for each in settings["reviewers"])
    return base._replace(name=name, **settings)


def _reviewer(name: str, base: Workflow, table: Table) -> Reviewer:
    if "role" not in table:
        raise _refusal(name, "each of its reviewers needs a role")
    like = next((each for each in base.reviewers if each.role == table["role"]), None)
    return (like or Reviewer(table["role"], base.reviewers[0].prompt))._replace(**table)


def _refusal(name: str, cause: str) -> UserError:
    return UserError(
        "bad_workflow", f"The workflow `{name}` cannot run: {cause}. See [workflows.{name}]."
    )
