"""What has been built on an object, and would be lost or emptied if that were removed."""

from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from lql.linear import reads
from lql.linear.query_builder import Argument
from lql.model.kind import Dependents
from lql.model.linked import LinkedReferences
from lql.model.results import Row
from lql.model.selections import Nested, Node
from lql.writes.steps import Step


class Check(NamedTuple):
    """A read, and what it shows against a step once it is done, as the end of a sentence about the step's object."""

    read: reads.Read
    finding: Callable[[], str | None]


def read_of(step: Step, dependents: Dependents, limit: int | None = None) -> reads.Many:
    """The read of the objects that depend on the step's own in that way."""
    flags = {flag: Argument("Boolean", True) for flag in dependents.list_flags}
    selection = (f"id {dependents.label}", *["archivedAt trashed"] * bool(dependents.counts))
    paging: Row = {"first_page": limit or 2, "limit": limit}
    if isinstance(dependents.by, str):
        within = (step.kind.root, step.uuid)
        return reads.Many(dependents.by, selection, flags, within=within, keep=dependents.counts, **paging)
    if not (key := dependents.labels):
        return reads.listing(dependents.by, selection, dependents.where({"id": {"eq": step.uuid}}), flags, **paging)

    def has_it(node: Node) -> bool:
        own = ((each["id"], (each["inheritedFrom"] or {}).get("id")) for each in node[key]["nodes"])
        return any(step.uuid in uuids for uuids in own) and (not dependents.counts or dependents.counts(node))

    # No filter finds the copies by their original, but they have its name.
    named, labels = {key: {"some": {"name": {"eq": step.label}}}}, Nested(key, ("id inheritedFrom{id}",), 10)
    return reads.listing(dependents.by, (*selection, labels), named, flags, keep=has_it, **paging)


def checks_for_dependents(step: Step, allowed: Container[str]) -> Iterator[Check]:
    """That nothing depends on the step's object, apart from the objects whose UUIDs are `allowed`."""

    def check(dependents: Dependents) -> Check:
        read = read_of(step, dependents)

        def finding() -> str | None:
            others = (node for node in read.nodes if node["id"] not in allowed)
            return next((dependents.sentence.format(node[dependents.label]) for node in others), None)

        return Check(read, finding)

    yield from map(check, step.kind.dependents)
    yield from step.hooks.checks_before_removal(step, allowed)
    for field in step.kind.fields.values():
        if isinstance(field, LinkedReferences) and field.link.listed_on == field.member_end:
            yield _check_for_links(step, field, allowed)


def _check_for_links(step: Step, field: LinkedReferences, allowed: Container[str]) -> Check:
    """For links that only their other end lists, as a project does those to its initiatives."""
    connection, own_end = field.link.connection, field.link.kind.fields[field.own_end]
    selection = (f"id {field.label}", Nested(connection, ("id", *own_end.select), 10))
    within = (step.kind.root, step.uuid)
    read = reads.Many(field.key, selection, root=field.names.root, within=within, first_page=2)

    def finding() -> str | None:
        for member in read.nodes:
            if any(
                own_end.stored(link) == step.uuid and link["id"] not in allowed for link in member[connection]["nodes"]
            ):
                return f"now has the {field.member_end} {member[field.label]}"
        return None

    return Check(read, finding)


def check_for_text(step: Step) -> Iterator[Check]:
    """That an object which was made without a text still has none. There is no text on record to compare."""
    kind, body = step.kind, step.kind.body
    if body and body.name not in (step.after or {}):
        text = reads.One(kind, step.uuid, kind.selection([body]))
        yield Check(text, lambda: f"has been given a {body.name} since" if body.stored(text.require()) else None)
