"""An issue's history, as Linear recorded it."""

from collections.abc import Iterator

from lql.handlers import display
from lql.handlers.options import ALL, ID, LIMIT, hidden
from lql.linear import names
from lql.model import dates
from lql.model.command import Command
from lql.model.fields import Nested, Node, Reference
from lql.model.issue import ISSUE
from lql.model.options import Options
from lql.model.results import Json, Result, Row
from lql.model.threads import author
from lql.runtime.session import Session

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


_HISTORY = Nested(
    "history",
    (
        "createdAt actor{displayName} botActor{name} addedLabels{name} removedLabels{name} updatedDescription",
        "archived trashed relationChanges{identifier type}",
        *(
            f"{key}{{{field.label}}}" if isinstance(field, Reference) else key
            for field in _TRACED
            for key in _keys(field.key)
        ),
    ),
    100,
)


def _changes(entry: Node) -> Iterator[tuple[str, Json, Json]]:
    for field in _TRACED:
        before, after = (field.shown({field.key: entry[key]}) for key in _keys(field.key))
        if before != after:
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


def _row(stamp: str, who: str | None, field: str, before: Json, after: Json) -> Row:
    return {
        "at": dates.local(stamp).strftime("%Y-%m-%d %H:%M"),
        "by": who,
        "field": field,
        "before": before,
        "after": after,
    }


def _history(session: Session, options: Options) -> Result:
    creator = ISSUE.fields["creator"]
    issue = names.fetch(session.linear, ISSUE, options[ID], [*ISSUE.selection([creator]), "createdAt", _HISTORY])
    rows = [_row(issue["createdAt"], creator.shown(issue), "issue", None, "created")]
    for entry in sorted(issue["history"]["nodes"], key=lambda entry: entry["createdAt"]):
        rows += [_row(entry["createdAt"], author(entry, "actor"), *change) for change in _changes(entry)]
    limit = display.limit_of(options, None) or len(rows)
    return display.table("history", rows[-limit:], options, above={"issue": issue["identifier"]}, cut=limit < len(rows))


COMMANDS = (
    Command(
        "history",
        "Show who changed what in an issue, oldest first. Linear records nothing in an issue's first three minutes.",
        _history,
        ("lql history PROD-42",),
        (LIMIT.but(help="the latest N alone"), *hidden(ALL)),
        positional=(ID,),
        required=(ID,),
        also=("activity", "timeline", "view history"),
    ),
)
