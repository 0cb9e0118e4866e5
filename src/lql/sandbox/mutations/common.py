"""The life cycle that all kinds of record share. A kind's own rules are passed in."""

import uuid
from collections.abc import Callable

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import as_uuid, find
from lql.sandbox.mutations.inputs import accepted

Mutation = Callable[[Graph, Fields], Record]
"""From a root field's arguments to the record that its payload shows."""

RESTORED: Fields = {"archivedAt": None, "trashed": None}


def creating(kind: str, prepare: Callable[[Graph, Fields], Fields]) -> Mutation:
    """Make a create mutation. `prepare` checks the accepted input and returns all the fields of the new record."""

    def create(graph: Graph, arguments: Fields) -> Record:
        id_, fields = new_record_input(graph, kind, arguments)
        return graph.add(kind, id_, prepare(graph, fields))

    return create


def updating(kind: str, revise: Callable[[Graph, Record, Fields], Fields] | None = None) -> Mutation:
    """Make an update mutation. `revise` checks the accepted input and returns it with whatever else must change."""

    def update(graph: Graph, arguments: Fields) -> Record:
        record = editable(find(graph, kind, arguments["id"]))
        changes = accepted(graph, kind, arguments["input"])
        return graph.change(record, revise(graph, record, changes) if revise else changes)

    return update


def deleting(kind: str, clean_up: Callable[[Graph, Record], None] | None = None) -> Mutation:
    def delete(graph: Graph, arguments: Fields) -> Record:
        record = find(graph, kind, arguments["id"])
        if clean_up:
            clean_up(graph, record)
        graph.remove(record)
        return record

    return delete


def archiving(kind: str) -> Mutation:
    return _setting(kind, archived)


def trashing(kind: str) -> Mutation:
    return _setting(kind, trashed)


def restoring(kind: str) -> Mutation:
    return _setting(kind, lambda _graph, _record: RESTORED)


def archived(graph: Graph, record: Record) -> Fields:
    return {"archivedAt": record["archivedAt"] or graph.now}


def trashed(graph: Graph, record: Record) -> Fields:
    return archived(graph, record) | {"trashed": True}


def _setting(kind: str, changes: Callable[[Graph, Record], Fields]) -> Mutation:
    def set_fields(graph: Graph, arguments: Fields) -> Record:
        record = find(graph, kind, arguments["id"])
        return graph.change(record, changes(graph, record))

    return set_fields


def new_record_input(graph: Graph, kind: str, arguments: Fields) -> tuple[str, Fields]:
    """Return the caller's id or a fresh one, and the accepted input without its nulls."""
    given = {name: value for name, value in arguments["input"].items() if value is not None}
    id_ = as_uuid(given["id"], "id") if "id" in given else new_id()
    if uuid.UUID(id_).version != 4:
        raise refusals.bad_value("id", "isUuid", "must be a version 4 UUID")
    if graph.is_taken(id_):
        raise refusals.id_taken(kind, id_)
    return id_, accepted(graph, kind, given)


def new_id() -> str:
    return str(uuid.uuid4())


def new_slug() -> str:
    return new_id()[-12:]


def next_identifier(graph: Graph, kind: str, prefix: str) -> str:
    """Return the next `I-3` or `P-ENG-3`. These records are only ever trashed, so counting them is enough."""
    return f"{prefix}{1 + sum((record['identifier'] or '').startswith(prefix) for record in graph.all(kind))}"


def editable(record: Record) -> Record:
    if record["archivedAt"]:
        raise refusals.bad_input(f"Cannot modify an archived {record.kind}")
    return record


def require_one_of(fields: Fields, names: tuple[str, ...]) -> str:
    """Return which of the inputs is given, and refuse none or several."""
    given = [name for name in names if fields.get(name)]
    if len(given) != 1:
        raise refusals.bad_value(names[0], "exactlyOne", f"or {' or '.join(names[1:])} must be given, and only one")
    return given[0]
