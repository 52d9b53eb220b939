"""Labelled field blocks: `Severity:`, `Location:`, `Problem:` and the like, titled or not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewtui.core.formats.freeform.outline import Node
from reviewtui.core.formats.freeform.vocabulary import Field, field_named, labelled
from reviewtui.core.formats.severity import take_rating


def field_of(node: Node) -> tuple[Field, str] | None:
    if node.kind == "row" and len(node.cells) == 2:
        name = field_named(node.cells[0][1])
        return (name, node.cells[1][1]) if name else None
    found = labelled(node.head)
    if found and found[0] == "place" and any(child.kind == "heading" for child in node.children):
        return None  # "File: a.py" above further headings is that file's chapter
    if found is None and node.kind in ("heading", "lead") and (name := field_named(node.head)):
        return name, ""
    return found


def fields_in(nodes: Sequence[Node]) -> Iterator[tuple[Field, str]]:
    """The labelled values among `nodes`; a line may hold several."""
    for index, node in enumerate(nodes):
        if found := field_of(node):
            name, value = found
            if not value:
                below = node.children or nodes[index + 1 : index + 4]
                value = "\n".join(part.head for part in below[:20] if not field_of(part))
            value, *others = re.split(r"\s[|·/]?\s?(?=\*\*[\w ]{1,20}(?::\*\*|\*\*:))", value)
            yield name, value
            yield from filter(None, map(labelled, others))
        elif node.kind == "lead" and take_rating(node.head)[0] is None:
            yield from fields_in(node.children)


def field_blocks(nodes: Sequence[Node]) -> list[Node]:
    """`nodes`, with each run of fields that has no title gathered into one item."""
    gathered: list[Node] = []
    run: list[Node] = []
    seen: list[Field] = []
    for node in nodes:
        found = field_of(node) if node.kind != "heading" else None
        name = found[0] if found else None
        again = name in seen and (name in ("severity", "title") or name == seen[0])
        if run and (again or not (name or _continues(run, node))):
            _close(run, seen, gathered)
            run, seen = [], []
        if name or run:
            run.append(node)
            seen += [name] if name else []
            seen += [inner for inner, _ in fields_in(node.children)]
        else:
            gathered.append(node)
    _close(run, seen, gathered)
    return gathered


def _continues(run: Sequence[Node], node: Node) -> bool:
    """Prose and code go with the fields above them; what is rated or numbered opens anew."""
    if node.kind in ("heading", "rule", "row") or take_rating(node.head)[0]:
        return False
    if node.kind == "item":
        return run[0].kind != "item" or bool(re.match(r"\*\*[^*]{1,40}(?::\*\*|\*\*:)", node.head))
    return node.kind != "lead" or node.is_detail


def _close(run: list[Node], names: Sequence[Field], gathered: list[Node]) -> None:
    """Add `run` as a finding of its own, as the details of the item above it, or as it is."""
    given = set(names)
    above = gathered[-1] if gathered else None
    untitled = bool(given & {"place", "severity"}) and not given & {"problem", "title"}
    if (
        untitled
        and above
        and above.kind == run[0].kind == "item"
        and above.head
        and not above.children
    ):
        gathered[-1] = replace(above, children=run, end=run[-1].end)
    elif ("severity" in given and given & {"place", "problem", "title", "suggestion"}) or (
        "place" in given and given & {"problem", "suggestion"}
    ):
        parts = [part for node in run for part in (node, *node.children)]
        gathered.append(Node("item", "", run[0].start, run[-1].end, children=parts))
    else:
        gathered += run
