"""What happened, summed up in a line for each issue or each person."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lql.model.history import Event
from lql.model.issue import ISSUE
from lql.model.results import Json, Row
from lql.model.selections import Node
from lql.model.words import counted, in_sentence

_DEEDS = {"issue": "created", "state": "moved", "comment": "commented"}
"""The column of a person's line for each field. Any other is `edited`."""


class Happening(NamedTuple):
    issue: Node
    event: Event


def by_issue(happenings: Sequence[Happening]) -> list[Row]:
    """Who changed each issue, and what that came to."""
    return [
        {
            "id": identifier,
            "title": own[0].issue["title"],
            "by": list(dict.fromkeys(each.event.by for each in own if each.event.by)),
            "changes": "; ".join(_changes(own)),
        }
        for identifier, own in _grouped(happenings, lambda each: each.issue["identifier"]).items()
    ]


def by_person(happenings: Sequence[Happening]) -> list[Row]:
    """The issues that each person created, moved to another state, commented on, and otherwise edited."""
    rows = []
    for person, own in _grouped(happenings, lambda each: each.event.by).items():
        deeds: dict[str, dict[str, str]] = {name: {} for name in (*_DEEDS.values(), "edited")}
        for issue, event in own:
            where_to = f" to {event.after}" * (event.field == "state")
            deeds[_DEEDS.get(event.field, "edited")][issue["id"]] = issue["identifier"] + where_to
        counts = {"count": len(own), "issues": len({each.issue["id"] for each in own})}
        rows.append({"by": person, **counts} | {name: list(issues.values()) for name, issues in deeds.items()})
    return sorted(rows, key=lambda row: (row["by"] is None, str(row["by"]).casefold()))


def _grouped(happenings: Sequence[Happening], key: Callable[[Happening], Json]) -> dict[Json, list[Happening]]:
    groups = defaultdict(list)
    for each in happenings:
        groups[key(each)].append(each)
    return groups


def _changes(happenings: Sequence[Happening]) -> Iterator[str]:
    """A field goes from its first value to its last. Of several comments, the last is quoted."""
    for name, own in _grouped(happenings, lambda each: each.event.field).items():
        first, last, field = own[0].event, own[-1].event, ISSUE.fields.get(name)
        if name == "issue":
            yield "created"
        elif name == "comment":
            yield f"{counted(len(own), 'comment')}, the last: {last.after}" if own[1:] else f"comment: {last.after}"
        elif name in ("labels", "relation"):
            sides = (
                (sign, side) for _, event in own for sign, side in (("-", event.before), ("+", event.after)) if side
            )
            yield " ".join(
                [name, *(sign + each for sign, side in sides for each in ([side] if name == "relation" else side))]
            )
        elif field is None or field.is_long_text:
            yield f"{name} {last.after}"
        else:
            yield f"{name} {in_sentence(field.in_words(first.before))} -> {in_sentence(field.in_words(last.after))}"
