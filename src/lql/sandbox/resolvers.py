"""Bind the schema to the graph. A field's resolver follows from its place and type, with few exceptions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from graphql import (
    GraphQLField,
    GraphQLObjectType,
    GraphQLResolveInfo,
    GraphQLSchema,
    assert_input_object_type,
    assert_interface_type,
    assert_object_type,
    build_ast_schema,
    get_named_type,
    get_nullable_type,
)

from lql.sandbox import memberships, sdl, search, uploads
from lql.sandbox.connections import Connection, is_connection
from lql.sandbox.fields import read
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.listings import SPECIAL_MEMBERS, Members
from lql.sandbox.lookup import find, find_comment_by_hash
from lql.sandbox.mutations import MUTATIONS
from lql.sandbox.ordering import ordered

Apply = Callable[[Fields], Fields]
"""Runs a root mutation: from its arguments to its payload."""
Interceptor = Callable[[str, Fields, Apply], Fields]
"""Is called in place of a root mutation, with its name, its arguments and the means to run it."""
_Resolver = Callable[..., Any]


@dataclass
class Context:
    graph: Graph
    base_url: str
    interceptor: Interceptor | None
    mutations_applied: int = 0


def _comment(graph: Graph, arguments: Fields) -> Record:
    if hash_ := arguments.get("hash"):
        return find_comment_by_hash(graph, hash_)
    return find(graph, "Comment", arguments.get("id") or "")


_SPECIAL_QUERIES: dict[str, Callable[[Graph, Fields], object]] = {
    "viewer": lambda graph, _: graph.viewer,
    "organization": lambda graph, _: graph.organization,
    "comment": _comment,
    "teamMembership": memberships.find,
    "templates": lambda graph, _: graph.all("Template"),
    "issueVcsBranchSearch": lambda graph, arguments: search.issue_of_branch(graph, arguments["branchName"]),
}
_SEARCHED_KINDS = {"searchIssues": "Issue", "searchDocuments": "Document"}


@cache
def schema() -> GraphQLSchema:
    return _bound_schema()


@cache
def schema_with_nullable_payloads() -> GraphQLSchema:
    """Return the schema with every payload's entity optional, so that an interceptor can answer without one."""
    built = _bound_schema()
    for mutation in assert_object_type(built.mutation_type).fields.values():
        for field in assert_object_type(get_named_type(mutation.type)).fields.values():
            field.type = get_nullable_type(field.type)
    return built


def _bound_schema() -> GraphQLSchema:
    # The tests validate the schema; doing so here would slow every start.
    built = build_ast_schema(sdl.document(), assume_valid=True)
    for type_ in built.type_map.values():
        if isinstance(type_, GraphQLObjectType) and not type_.name.startswith("__"):
            for name, field in type_.fields.items():
                field.resolve = _resolver(type_.name, name, field)
    assert_interface_type(built.type_map["Notification"]).resolve_type = lambda *_: "IssueNotification"
    return built


def _resolver(owner: str, name: str, field: GraphQLField) -> _Resolver:
    type_ = get_named_type(field.type)
    if owner == "Mutation":
        return _mutation(name, assert_object_type(type_))
    if name in _SEARCHED_KINDS:
        return _search(name, field)
    if is_connection(type_):
        return _connection(f"{owner}.{name}", field, _members(owner, name, type_.name.removesuffix("Connection")))
    if owner == "Query":
        fetch = _SPECIAL_QUERIES.get(name, lambda graph, arguments: find(graph, type_.name, arguments["id"]))
        return lambda _, info, **arguments: fetch(info.context.graph, arguments)

    def resolve(source: Record | Fields, info: "GraphQLResolveInfo[Context]") -> Any:
        return read(info.context.graph, source, name) if isinstance(source, Record) else source.get(name)

    return resolve


def _members(owner: str, name: str, kind: str) -> Members:
    if special := SPECIAL_MEMBERS.get(f"{owner}.{name}"):
        return special
    if owner == "Query":
        return lambda graph, *_: graph.all(kind)
    return lambda graph, record, _: read(graph, record, name) or []


def _connection(name: str, field: GraphQLField, members: Members) -> _Resolver:
    filter_type = assert_input_object_type(field.args["filter"].type) if "filter" in field.args else None
    connection = Connection(name, filter_type, ordered)

    def resolve(source: Record | None, info: "GraphQLResolveInfo[Context]", **arguments: Any) -> Fields:
        graph = info.context.graph
        owner = source or graph.organization
        if saved := owner["filterData"]:  # A custom view.
            arguments["filter"] = {"and": [saved, arguments.get("filter") or {}]}
        return connection.page(graph, owner.id, lambda: members(graph, owner, arguments), arguments)

    return resolve


def _search(name: str, field: GraphQLField) -> _Resolver:
    kind = _SEARCHED_KINDS[name]
    connection = Connection(name, assert_input_object_type(field.args["filter"].type), search.in_result_order)

    def resolve(_: None, info: "GraphQLResolveInfo[Context]", **arguments: Any) -> Fields:
        graph = info.context.graph
        found = search.candidates(graph, kind, arguments)
        page = connection.page(graph, graph.organization.id, lambda: found, arguments)
        # Linear counts issues before it applies the filter, and documents after.
        return page | {"totalCount": len(found)} if kind == "Issue" else page

    return resolve


def _mutation(name: str, payload: GraphQLObjectType) -> _Resolver:
    def resolve(_: None, info: "GraphQLResolveInfo[Context]", **arguments: Any) -> Fields:
        context = info.context

        def apply(arguments: Fields) -> Fields:
            with context.graph.mutation():
                entity = _perform(context, name, arguments)
            context.mutations_applied += 1
            # Besides `success`, a payload has one field: the entity under whatever name, or a deleted entity's id.
            return dict.fromkeys(payload.fields, entity) | {"success": True, "entityId": getattr(entity, "id", "")}

        return context.interceptor(name, arguments, apply) if context.interceptor else apply(arguments)

    return resolve


def _perform(context: Context, name: str, arguments: Fields) -> object:
    if name == "fileUpload":
        return uploads.grant(context.graph, context.base_url, arguments)
    return MUTATIONS[name](context.graph, arguments)
