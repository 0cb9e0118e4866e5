"""What happened to an issue, from the entries of its history."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lql.model import dates
from lql.model.issue import ISSUE
from lql.model.results import Json, Row
from lql.model.selections import Node, Selection
from lql.model.threads import author

# A history row names each of these as from<Key> and to<Key>.
_TRACED = [
    ISSUE.fields[name]
    for name in (
        "title",
        "team",
        "state",
        "priority",
        "assignee",
        "delegate",
        "project",
        "milestone",
        "cycle",
        "parent",
        "estimate",
        "due",
    )
]
_RELATION_LETTERS = {"x": "blocks", "b": "blocked-by", "r": "related", "d": "duplicate-of", "m": "duplicated-by"}
_BLOCKING_CODES = {
    "br": ("blocked-by", "blocking", "resolved"),
    "bo": ("blocked-by", "resolved", "blocking"),
    "xr": ("blocks", "blocking", "resolved"),
    "xo": ("blocks", "resolved", "blocking"),
}


def _keys(key: str) -> list[str]:
    return [f"{side}{key[0].upper()}{key[1:]}" for side in ("from", "to")]


ENTRY: Selection = (
    "createdAt updatedAt actor{displayName} botActor{name} addedLabels{name} removedLabels{name} updatedDescription",
    "archived trashed relationChanges{identifier type}",
    *(field.selection_as(key) for field in _TRACED for key in _keys(field.key)),
)
"""What to read of an entry of `Issue.history`."""


def is_merged(entry: Node) -> bool:
    """Linear folds a quick second change into the entry of the first, which keeps its `from` values and `createdAt`."""
    return bool(entry["updatedAt"] > entry["createdAt"])


def _changed_values(entry: Node) -> Iterator[tuple[str, Json, Json]]:
    for field in _TRACED:
        before, after = (field.shown({field.key: entry[key]}) for key in _keys(field.key))
        if before != after or (before is not None and is_merged(entry)):  # then it went there and back
            yield field.name, before, after
    removed, added = ([label["name"] for label in entry[key] or ()] for key in ("removedLabels", "addedLabels"))
    if removed or added:
        yield "labels", removed or None, added or None
    if entry["updatedDescription"]:
        yield "description", None, "edited"
    yield from ((flag, not entry[flag], entry[flag]) for flag in ("archived", "trashed") if entry[flag] is not None)
    yield from map(_relation_change, entry["relationChanges"] or ())


def _relation_change(change: Node) -> tuple[str, Json, Json]:
    """Read one of Linear's codes. `ab` adds a blocker, `rb` removes one, and `br` says that one was closed."""
    code, other = change["type"], change["identifier"]
    if code in _BLOCKING_CODES:
        relation, before, after = _BLOCKING_CODES[code]
        return "relation", f"{relation} {other} ({before})", f"{relation} {other} ({after})"
    words = f"{_RELATION_LETTERS[code[1:]]} {other}" if code[1:] in _RELATION_LETTERS else f"{other} ({code})"
    return ("relation", words, None) if code.startswith("r") else ("relation", None, words)


class Event(NamedTuple):
    """One thing that happened. `at` is Linear's timestamp."""

    at: str
    by: str | None
    field: str
    before: Json
    after: Json

    def row(self) -> Row:
        return self._asdict() | {"at": dates.local(self.at).strftime("%Y-%m-%d %H:%M")}


CREATION: Selection = ("createdAt", *ISSUE.fields["creator"].select)


def creation(issue: Node) -> Event:
    """The first event, of an issue that was read with `CREATION`."""
    return Event(issue["createdAt"], ISSUE.fields["creator"].shown(issue), "issue", None, "created")


def changes(entries: Iterable[Node]) -> list[Event]:
    """An event for each changed field, oldest first. A merged entry is dated by its last change."""
    return [
        Event(entry["updatedAt"], author(entry, "actor"), *change)
        for entry in sorted(entries, key=lambda entry: entry["updatedAt"])
        for change in _changed_values(entry)
    ]
