import os
from pathlib import Path

import pytest
from graphql import (
    GraphQLEnumType,
    GraphQLInputObjectType,
    GraphQLObjectType,
    build_ast_schema,
    build_schema,
    get_named_type,
    is_leaf_type,
    is_required_argument,
    parse,
    print_ast,
    validate_schema,
)

from lql.sandbox import sdl
from lql.sandbox.complexity import complexity
from lql.sandbox.connections import is_connection
from lql.sandbox.mutations import MUTATIONS
from lql.sandbox.resolvers import schema


def test_the_sdl_is_valid():
    assert validate_schema(build_ast_schema(sdl.document())) == []


def test_every_mutation_is_implemented():
    assert set(schema().mutation_type.fields) <= {*MUTATIONS, "fileUpload"}


def selection_of_everything(type_, depth):
    parts = []
    for name, field in type_.fields.items():
        inner = get_named_type(field.type)
        if is_leaf_type(inner):
            parts.append(name)
        elif depth and is_connection(inner):
            node = get_named_type(inner.fields["nodes"].type)
            parts.append(f"{name}(first: 3) {{ nodes {{ {selection_of_everything(node, depth - 1)} }} }}")
        elif depth:
            parts.append(f"{name} {{ {selection_of_everything(inner, depth - 1)} }}")
    return " ".join(parts)


def node_type(root):
    return get_named_type(get_named_type(schema().query_type.fields[root].type).fields["nodes"].type)


UNSEEDED = ("customerNeeds", "initiativeUpdates", "initiativeRelations")
LISTS = [name for name, field in schema().query_type.fields.items() if "first" in field.args and name not in UNSEEDED]


@pytest.mark.parametrize("root", LISTS)
def test_the_seed_can_answer_every_field(api, root):
    node = node_type(root)
    term = 'term: "token"' if root.startswith("search") else ""
    assert api.get(f"{{ {root}(first: 8 {term}) {{ nodes {{ {selection_of_everything(node, 1)} }} }} }}")["nodes"]


@pytest.mark.parametrize(
    ("query", "variables", "points"),
    [
        ("{ viewer { name } }", {}, 1.1),
        ("{ viewer { teams { nodes { id key name } } } }", {}, 66),
        ("{ issues(first: 10) { nodes { id } pageInfo { hasNextPage } } }", {}, 22),
        ("query($n: Int = 3) { issues(first: $n) { nodes { id } } }", {}, 3.3),
        ("query($n: Int = 3) { issues(first: $n) { nodes { id } } }", {"n": 20}, 22),
        ("query($n: Int) { issues(first: $n) { nodes { id } } }", {}, 55),
        ("{ issues(first: 2) { nodes { ...F } } } fragment F on Issue { labels { nodes { id } } }", {}, 112),
        ("{ a: viewer { ... on User { id } } b: viewer { __typename } }", {}, 2.2),
    ],
)
def test_complexity_follows_the_documented_formula(query, variables, points):
    assert complexity(schema(), parse(query), variables) == points


def members_of(type_):
    """Each enum value, field and argument of a type, by a printable name."""
    if isinstance(type_, GraphQLEnumType):
        return dict(type_.values)
    members = dict(type_.fields) if isinstance(type_, GraphQLObjectType | GraphQLInputObjectType) else {}
    if isinstance(type_, GraphQLObjectType):
        members |= {f"{name}({arg})": a for name, field in type_.fields.items() for arg, a in field.args.items()}
    return members


def signature(member):
    default = getattr(member.ast_node, "default_value", None)
    return str(getattr(member, "type", "")), default and print_ast(default)


def disagreements(ours, theirs):
    if type(ours) is not type(theirs):
        yield "is not this kind of type in Linear"
        return
    mine, linears = members_of(ours), members_of(theirs)
    for name, member in mine.items():
        if name not in linears or signature(member) != signature(linears[name]):
            yield f"{name} differs"
        elif linears[name].deprecation_reason:
            yield f"{name} is deprecated"
    for name in linears.keys() - mine.keys():
        is_input = isinstance(ours, GraphQLInputObjectType) or name.partition("(")[0] in mine
        if isinstance(ours, GraphQLEnumType) or (is_input and is_required_argument(linears[name])):
            yield f"{name} is missing"


@pytest.mark.skipif(not os.environ.get("LINEAR_SCHEMA"), reason="LINEAR_SCHEMA does not name Linear's SDL")
def test_the_subset_agrees_with_linear():
    text = Path(os.environ["LINEAR_SCHEMA"]).read_text(encoding="utf-8")
    linear = build_schema(text, assume_valid=True, no_location=True)
    ours = {name: type_ for name, type_ in schema().type_map.items() if type_.ast_node}
    assert [(name, fault) for name in ours for fault in disagreements(ours[name], linear.get_type(name))] == []


@pytest.mark.parametrize(
    ("ours", "theirs", "fault"),
    [
        ("type T { a: Int }", "type T { a: Int! }", "a differs"),
        ("type T { a: Int }", "type T { a: Int @deprecated }", "a is deprecated"),
        ("type T { a: Int }", "type T { a(id: ID!): Int }", "a(id) is missing"),
        ("input T { a: Int }", "input T { a: Int, b: Int! }", "b is missing"),
        ("enum T { A }", "enum T { A B }", "B is missing"),
    ],
)
def test_a_disagreement_is_noticed(ours, theirs, fault):
    assert list(disagreements(build_schema(ours).get_type("T"), build_schema(theirs).get_type("T"))) == [fault]
