"""Bind the SDL to the graph. A field's resolver follows from its place and type, with few exceptions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from graphql import (
    GraphQLField,
    GraphQLObjectType,
    GraphQLResolveInfo,
    GraphQLSchema,
    assert_input_object_type,
    assert_object_type,
    build_schema,
    get_named_type,
    get_nullable_type,
)

from lql.sandbox import search, uploads
from lql.sandbox.connections import Connection, is_connection
from lql.sandbox.fields import read
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.lookup import find
from lql.sandbox.mutations import MUTATIONS
from lql.sandbox.ordering import ordered

SDL_PATH = Path(__file__).with_name("schema.graphql")

Apply = Callable[[Fields], Fields]
"""From a root mutation's arguments to its payload."""
Interceptor = Callable[[str, Fields, Apply], Fields]
"""Stands between a root mutation, given by name and arguments, and its effect."""
_Resolver = Callable[..., Any]


@dataclass
class Context:
    graph: Graph
    base_url: str
    interceptor: Interceptor | None
    mutations_applied: int = 0


_SPECIAL_QUERIES: dict[str, Callable[[Graph, Fields], Record | None]] = {
    "viewer": lambda graph, _: graph.viewer,
    "issueVcsBranchSearch": lambda graph, arguments: search.issue_of_branch(graph, arguments["branchName"]),
}


@cache
def schema() -> GraphQLSchema:
    return _bound_schema()


@cache
def lax_schema() -> GraphQLSchema:
    """The schema with every payload's entity optional, so that an interceptor can answer without one."""
    lax = _bound_schema()
    for mutation in assert_object_type(lax.mutation_type).fields.values():
        for field in _object_type(mutation).fields.values():
            field.type = get_nullable_type(field.type)
    return lax


def _bound_schema() -> GraphQLSchema:
    # The tests validate the SDL; doing so here would slow every start.
    built = build_schema(SDL_PATH.read_text(encoding="utf-8"), assume_valid=True, no_location=True)
    for type_ in built.type_map.values():
        if isinstance(type_, GraphQLObjectType) and not type_.name.startswith("__"):
            bind = {"Query": _query, "Mutation": _mutation}.get(type_.name, _member)
            for name, field in type_.fields.items():
                field.resolve = bind(name, field)
    return built


def _member(name: str, field: GraphQLField) -> _Resolver:
    if is_connection(get_named_type(field.type)):
        return _connection(name, field, lambda graph, owner: read(graph, owner, name) or [])

    def resolve(source: Record | Fields, info: "GraphQLResolveInfo[Context]") -> Any:
        return read(info.context.graph, source, name) if isinstance(source, Record) else source.get(name)

    return resolve


def _query(name: str, field: GraphQLField) -> _Resolver:
    type_ = _object_type(field)
    if is_connection(type_):
        kind = "Issue" if name == "searchIssues" else _object_type(type_.fields["nodes"]).name
        return _connection(name, field, lambda graph, _: graph.all(kind))
    fetch = _SPECIAL_QUERIES.get(name, lambda graph, arguments: find(graph, type_.name, arguments.get("id") or ""))
    return lambda _, info, **arguments: fetch(info.context.graph, arguments)


def _connection(name: str, field: GraphQLField, members: Callable[[Graph, Record], list[Record]]) -> _Resolver:
    filter_type = assert_input_object_type(field.args["filter"].type) if "filter" in field.args else None
    connection = Connection(name, filter_type, search.by_relevance if name == "searchIssues" else ordered)

    def resolve(source: Record | None, info: "GraphQLResolveInfo[Context]", **arguments: Any) -> Fields:
        graph = info.context.graph
        owner = source or graph.organization
        return connection.page(graph, owner.id, lambda: members(graph, owner), arguments)

    return resolve


def _mutation(name: str, field: GraphQLField) -> _Resolver:
    def resolve(_: None, info: "GraphQLResolveInfo[Context]", **arguments: Any) -> Fields:
        context = info.context

        def apply(arguments: Fields) -> Fields:
            with context.graph.mutation():
                entity = _perform(context, name, arguments)
            context.mutations_applied += 1
            # Besides `success`, a payload has at most one field: the entity, under whatever name.
            return dict.fromkeys(_object_type(field).fields, entity) | {"success": True}

        return context.interceptor(name, arguments, apply) if context.interceptor else apply(arguments)

    return resolve


def _perform(context: Context, name: str, arguments: Fields) -> Record | Fields | None:
    if name == "fileUpload":
        return uploads.grant(context.graph, context.base_url, arguments)
    return MUTATIONS[name](context.graph, arguments)


def _object_type(field: GraphQLField) -> GraphQLObjectType:
    return assert_object_type(get_named_type(field.type))
