"""The schemas, the prompts' examples and the readers agree on what a reply looks like."""

import json
import subprocess
import sys

import jsonschema
import pytest

from reviewtui.core.formats.reply import read_reply
from reviewtui.core.prompts import shapes
from reviewtui.core.prompts.schemas import read_words, schema_of

LEAST = {
    "review": {"verdict": "findings", "findings": [{"severity": "major", "title": "It leaks"}]},
    "verify": {"verdict": "refuted"},
    "judge": {"decisions": [{"n": 1, "decision": "agree"}]},
    "rule": {"rulings": [{"n": 1, "ruling": "withdraw"}]},
    "learn": {"rules": [{"text": "Amounts are in cents."}]},
}


def parts(schema):
    yield schema
    for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
        yield from parts(inner)


def filled(schema):
    if "properties" in schema:
        return {name: filled(inner) for name, inner in schema["properties"].items()}
    if "items" in schema:
        return [filled(schema["items"])]
    if "enum" in schema:
        return schema["enum"][0]
    return "words" if "string" in schema["type"] else 2 if "integer" in schema["type"] else False


@pytest.mark.parametrize("task", shapes.REPLIES)
def test_a_strict_schema_is_closed_and_plain(task):
    jsonschema.validate(filled(schema_of(task)), schema_of(task))
    for part in parts(schema_of(task)):
        assert set(part) - {"properties", "required", "additionalProperties", "items", "enum"} == {
            "type"
        }
        if part["type"] == "object":
            assert part["required"] == list(part["properties"])
            assert part["additionalProperties"] is False
            assert all(f'"{name}": ' in shapes.example(task) for name in part["properties"])


@pytest.mark.parametrize("task", shapes.REPLIES)
def test_a_lenient_schema_asks_only_for_the_essentials(task):
    valid = jsonschema.Draft202012Validator(schema_of(task, strict=False)).is_valid
    assert valid(LEAST[task] | {"extra": 1}) and not valid({})
    assert not jsonschema.Draft202012Validator(schema_of(task)).is_valid(LEAST[task])


def test_the_readers_take_every_field_of_a_review():
    review = filled(schema_of("review")) | {"resolved": [5]}
    reading = read_reply(json.dumps(review))
    (finding,) = review.pop("findings")
    assert {name: getattr(reading.claims[0], name) for name in finding} == finding
    assert {name: getattr(reading, name) for name in review} == review | {"resolved": (5,)}


@pytest.mark.parametrize(
    ("task", "word"), [("verify", "refuted"), ("judge", "agree"), ("rule", "withdraw")]
)
def test_a_ruling_is_read_but_not_its_example(task, word):
    assert read_words(task, json.dumps(LEAST[task]), [1])[1].word == word
    assert read_words(task, shapes.example(task), [1]) == {}


def test_an_echoed_example_is_no_pass():
    assert read_reply(shapes.example("review")).outcome in ("unreadable", "cut_off")


def test_a_fix_loads_neither_the_shapes_nor_the_readers():
    script = (
        "import sys; from reviewtui.core.prompts import prompts, schemas\n"
        "assert schemas.schema_of('fix') is None and schemas.json_object('{}') == {}\n"
        "assert not [name for name in sys.modules if 'msgspec' in name or '.readers' in name]"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
