"""From what a caller may pass as an id to the record it names."""

import re

from lql.sandbox import refusals
from lql.sandbox.graph import Graph, Record

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def as_uuid(value: str, argument: str) -> str:
    if not _UUID.fullmatch(value):
        raise refusals.bad_value(argument, "isUuid", "must be a UUID")
    return value.lower()


def find(graph: Graph, kind: str, reference: str) -> Record:
    """Look up by UUID, by an issue's present or former identifier, or by a slug. Archived records are found too."""
    record = graph.get(reference.lower())
    if record and record.kind == kind:
        return record
    if kind == "Issue":
        matches = issues_identified_by(graph, reference)
    else:
        matches = graph.where(kind, "slugId", reference.rpartition("-")[2])
    if not matches:
        raise refusals.not_found(kind)
    return matches[0]


def issues_identified_by(graph: Graph, identifier: str) -> list[Record]:
    identifier = identifier.upper()
    return graph.where("Issue", "identifier", identifier) or graph.where("Issue", "previousIdentifiers", identifier)
