"""What a sandboxed session may ask for.

A request comes from a model's message, so it holds only plain values from a short list: never a
command, an agent's definition or a path outside the repository.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from reviewtui.core.agents.registry import CLIENTS
from reviewtui.core.errors import UserError
from reviewtui.core.review.model.agent_names import LINT
from reviewtui.core.review.model.patch import is_inside
from reviewtui.core.review.model.settings import KINDS

_Text = Annotated[str, Meta(pattern=r"\A[^\0]*\Z")]
_Name = Annotated[str, Meta(pattern=r"\A(?!-)[^\0]*\Z")]  # git would take a dash for an option
_Kind = Annotated[str, Meta(pattern=rf"\A({'|'.join(KINDS)})\Z")]
_BUILT_IN = rf"(({'|'.join(CLIENTS)})(-live)?|{LINT})"
_Agent = Annotated[str, Meta(pattern=rf"\A{_BUILT_IN}\Z")]
_Agents = Annotated[str, Meta(pattern=rf"\A{_BUILT_IN}(,{_BUILT_IN})*\Z")]
_Amount = Annotated[float, Meta(gt=0, lt=1e6)]


class Fields(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Most are fields of `start.StartOptions`."""

    resume: _Name | None = None  # a review to continue
    wait: bool = False  # the session goes on to wait for the review
    kind: _Kind = KINDS[0]
    target: Literal["diff", "branch", "files", "commit"] | None = None
    mode: Literal["interactive", "auto-critical", "auto"] | None = None
    workflow: _Name | None = None
    base: _Name | None = None
    commit: _Name = ""
    reviewer: _Agents | None = None
    author: _Agent | None = None
    verifier: _Agent | None = None
    files: tuple[_Text, ...] = ()
    docs: tuple[_Text, ...] = ()
    spec: _Text | None = None
    purpose: _Text = ""
    focus: _Text = ""
    max_rounds: Annotated[int, Meta(gt=0, le=100)] | None = None
    timeout: _Amount | None = None
    max_minutes: _Amount | None = None
    max_cost: _Amount | None = None

    def __post_init__(self) -> None:
        for path in (*self.files, *self.docs, self.spec or "."):
            if path != "." and not is_inside(path):
                raise ValueError(f"{path!r} is not a path inside the repository")

    def for_start(self) -> dict[str, object]:
        given = msgspec.structs.asdict(self)
        del given["resume"], given["wait"]
        implied = "files" if self.files else "commit" if self.commit else None
        return {**given, "target": self.target or implied}


def read(fields: object) -> Fields:
    try:
        return msgspec.convert(fields, Fields)
    except msgspec.ValidationError as error:
        raise UserError(
            "bad_request",
            f"This cannot travel through the hook: {error}. Leave it out, or set it in the "
            "configuration.",
        ) from error
