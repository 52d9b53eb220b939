"""The JSON replies that we ask for. Their schemas and the prompts' examples both come from here.

Slow to import, so import it only where a reply is asked for or read. A field with a default is
one that we can do without. Replies are not decoded with these structs: one faulty field must not
cost a finding.
"""

import json
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, inspect

Schema = dict[str, Any]
Belief = Literal["confirmed", "refuted", "uncertain"]
Decision = Literal["agree", "disagree", "compromise", "ignore"]
Ruling = Literal["withdraw", "restate", "compromise", "intended"]


def _shown(example: str) -> Meta:
    """What stands for the value in a prompt, as it is written there."""
    return Meta(extra={"shown": example})


class Finding(Struct, kw_only=True):
    severity: Literal["critical", "major", "minor"]
    file: Annotated[str | None, _shown('"path from the repository root"')] = None
    line: int | None = None
    title: Annotated[str, _shown('"the fault in under 60 characters"')]
    body: Annotated[str, _shown('"trigger and consequence"')] = ""
    evidence: Annotated[str, _shown('"`the cited line, quoted`, and what else shows it"')] = ""
    suggestion: Annotated[str, _shown('"what would resolve it"')] = ""
    category: Annotated[str, _shown('"a word or two"')] = ""
    confidence: Literal["confirmed", "plausible"] = "plausible"
    repeats: Annotated[
        int | None, _shown("the number of the earlier finding that this is, or null if it is new")
    ] = None


class Review(Struct, kw_only=True):
    findings: list[Finding]
    resolved: Annotated[
        tuple[int, ...], _shown("[the numbers of earlier findings whose fixes you confirmed]")
    ] = ()
    examined: Annotated[str, _shown('"what you went through"')] = ""
    not_examined: Annotated[str, _shown('"what you did not, or empty"')] = ""
    complete: Annotated[bool, _shown("true, or false if you could not review the whole change")] = (
        True
    )
    summary: Annotated[str, _shown('"one or two sentences"')] = ""
    verdict: Literal["approved", "findings"]


# A reason comes before its conclusion, since a model writes the fields in this order.
class Verified(Struct, kw_only=True):
    reason: str = ""
    verdict: Belief


class Judged(Struct, kw_only=True):
    n: int
    reason: str = ""
    decision: Decision
    plan: Annotated[str, _shown('"how you would fix it, or empty"')] = ""
    alternatives: Annotated[tuple[str, ...], _shown('["another sound way, if there is one"]')] = ()
    same_as: Annotated[
        int | None, _shown("the number of another finding that the same fix resolves, or null")
    ] = None


class Judgement(Struct):
    decisions: list[Judged]


class Ruled(Struct, kw_only=True):
    n: int
    reason: str = ""
    ruling: Ruling
    suggestion: Annotated[str, _shown('"the remedy of a compromise, or empty"')] = ""


class Rulings(Struct):
    rulings: list[Ruled]


class Learnt(Struct, kw_only=True):
    decisions: Annotated[tuple[int, ...], _shown("[the numbers of the decisions behind it]")] = ()
    text: Annotated[str, _shown('"the rule, in one sentence"')]


class Rules(Struct):
    rules: list[Learnt]


REPLIES: dict[str, type[Struct]] = {
    "review": Review,
    "verify": Verified,
    "judge": Judgement,
    "rule": Rulings,
    "learn": Rules,
}
_TYPES: dict[type[inspect.Type], str] = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.BoolType: "boolean",
    inspect.NoneType: "null",
}


def schema(task: str, strict: bool = True) -> Schema:
    """Strict is what OpenAI requires: every property is needed and no other is allowed."""
    return _schema(inspect.type_info(REPLIES[task]), strict)


def example(task: str) -> str:
    return _example(inspect.type_info(REPLIES[task]), "")


def _schema(kind: inspect.Type, strict: bool) -> Schema:
    """msgspec's own schemas hold `$ref`, `default` and untyped enums, which clients refuse."""
    match kind:
        case inspect.Metadata():
            return _schema(kind.type, strict)
        case inspect.StructType():
            return {
                "type": "object",
                "properties": {field.name: _schema(field.type, strict) for field in kind.fields},
                "required": [field.name for field in kind.fields if strict or field.required],
                **({"additionalProperties": False} if strict else {}),
            }
        case inspect.CollectionType():
            return {"type": "array", "items": _schema(kind.item_type, strict)}
        case inspect.LiteralType():
            return {"type": "string", "enum": list(kind.values)}
        case inspect.UnionType():
            return {"type": [_TYPES[type(each)] for each in kind.types]}
    return {"type": _TYPES[type(kind)]}


def _example(kind: inspect.Type, indent: str) -> str:
    match kind:
        case inspect.Metadata(extra={"shown": str(shown)}):
            return shown
        case inspect.StructType():
            inner = indent + " "
            fields = (f'"{field.name}": {_example(field.type, inner)}' for field in kind.fields)
            return "{" + (f",\n{inner}" if len(kind.fields) > 4 else ", ").join(fields) + "}"
        case inspect.CollectionType():
            return f"[{_example(kind.item_type, indent)}]"
        case inspect.LiteralType():
            return json.dumps("|".join(map(str, kind.values)))
        case inspect.StrType():
            return '"..."'
    return "1"
