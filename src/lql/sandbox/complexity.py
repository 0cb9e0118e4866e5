"""The cost of a document by Linear's documented formula. It works on Linear's own schema as well as on ours."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLNamedType,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    assert_composite_type,
    get_named_type,
    value_from_ast_untyped,
)

from lql.sandbox.connections import DEFAULT_PAGE_SIZE, is_connection

MAX_COMPLEXITY = 10_000

# In tenths of a point, so that sums are exact.
_SCALAR = 1
_OBJECT = 10


def complexity(schema: GraphQLSchema, document: DocumentNode, variables: Mapping[str, Any] | None = None) -> float:
    """Points for a valid document's dearest operation: a scalar 0.1, an object 1, a connection its contents x `first`.

    Fields count as written, even if repeated or under `@skip`, so the result errs on the high side.
    """
    operations = [node for node in document.definitions if isinstance(node, OperationDefinitionNode)]
    return max((_tenths(schema, document, operation, variables or {}) for operation in operations), default=0) / 10


def _tenths(
    schema: GraphQLSchema, document: DocumentNode, operation: OperationDefinitionNode, variables: Mapping[str, Any]
) -> int:
    fragments = {node.name.value: node for node in document.definitions if isinstance(node, FragmentDefinitionNode)}
    defaults = {
        node.variable.name.value: value_from_ast_untyped(node.default_value)
        for node in operation.variable_definitions or ()
        if node.default_value
    }
    values = {**defaults, **variables}

    def selections_cost(parent: GraphQLNamedType | None, selections: SelectionSetNode) -> int:
        total = 0
        for node in selections.selections:
            if isinstance(node, FieldNode):
                total += field_cost(parent, node)
            elif isinstance(node, FragmentSpreadNode):
                total += fragment_cost(node.name.value)
            elif isinstance(node, InlineFragmentNode):
                type_ = schema.get_type(node.type_condition.name.value) if node.type_condition else parent
                total += selections_cost(type_, node.selection_set)
        return total

    @cache
    def fragment_cost(name: str) -> int:
        fragment = fragments[name]
        return selections_cost(schema.get_type(fragment.type_condition.name.value), fragment.selection_set)

    def field_cost(parent: GraphQLNamedType | None, node: FieldNode) -> int:
        if not node.selection_set:
            return _SCALAR
        field = schema.get_field(assert_composite_type(parent), node.name.value)
        type_ = get_named_type(field.type) if field else None
        contents = selections_cost(type_, node.selection_set)
        return contents * _page_size(node, values) if is_connection(type_) else _OBJECT + contents

    return selections_cost(schema.get_root_type(operation.operation), operation.selection_set)


def _page_size(node: FieldNode, variables: dict[str, Any]) -> int:
    for argument in node.arguments or ():
        if argument.name.value == "first":
            size = value_from_ast_untyped(argument.value, variables)
            if isinstance(size, int | float):
                return max(int(size), 0)
    return DEFAULT_PAGE_SIZE
