"""Comments and their threads, which are one level deep."""

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import find
from lql.sandbox.mutations.common import Mutation, sole_owner
from lql.sandbox.mutations.inputs import require

_OWNERS = ("issueId", "projectId", "initiativeId")


def prepare(graph: Graph, fields: Fields) -> Fields:
    require(fields, "body")
    if parent := graph.get(fields.get("parentId")):
        _require_root(parent)
        if any(fields.get(name, parent[name]) != parent[name] for name in _OWNERS):
            raise refusals.bad_input("A reply must be where its parent comment is")
        fields = fields | {name: parent[name] for name in _OWNERS}
    graph.change(sole_owner(graph, fields, _OWNERS), {})  # A new comment moves its owner's updatedAt.
    return fields | {"userId": graph.viewer.id}


def revise(graph: Graph, comment: Record, changes: Fields) -> Fields:
    if comment["userId"] != graph.viewer.id:
        raise refusals.forbidden("Only its author can edit a comment")
    return changes


def remove_replies(graph: Graph, comment: Record) -> None:
    for reply in graph.where("Comment", "parentId", comment.id):
        graph.remove(reply)


def resolving(*, resolved: bool) -> Mutation:
    def resolve(graph: Graph, arguments: Fields) -> Record:
        comment = find(graph, "Comment", arguments["id"])
        _require_root(comment)
        return graph.change(comment, {"resolvedAt": (comment["resolvedAt"] or graph.now) if resolved else None})

    return resolve


def _require_root(comment: Record) -> None:
    if comment["parentId"]:
        raise refusals.bad_input("The comment is a reply; use the first comment of its thread")
