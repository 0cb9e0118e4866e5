"""A GraphQL request: read and checked without touching the workspace, then executed against it."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    InlineFragmentNode,
    OperationType,
    SelectionSetNode,
    execute_sync,
    get_operation_ast,
    parse,
    validate,
)

from lql.sandbox import refusals
from lql.sandbox.complexity import MAX_COMPLEXITY, complexity
from lql.sandbox.graph import Fields, Graph
from lql.sandbox.refusals import Refusal
from lql.sandbox.resolvers import Context, Interceptor, schema, schema_with_nullable_payloads
from lql.sandbox.responses import Response, json_response


@dataclass(frozen=True)
class Operation:
    query: str
    variables: Fields
    name: str | None
    document: DocumentNode
    is_mutation: bool
    root_fields: list[str]
    complexity: float


@dataclass(frozen=True)
class Result:
    payload: Fields
    status: int
    complexity: float
    mutations_applied: int

    def response(self) -> Response:
        return json_response(self.payload, self.status, {"X-Complexity": str(math.ceil(self.complexity))})


def read_operation(body: bytes) -> Operation:
    """Parse and check a request. Raises the `Refusal` with which Linear would reject it before running it."""
    query, variables, name = _envelope(body)
    document = _valid_document(query)
    definition = get_operation_ast(document, name)
    if not definition or definition.operation is OperationType.SUBSCRIPTION:
        raise refusals.bad_query("The document and operationName must select one query or mutation.")
    points = complexity(schema(), document, variables)
    if points > MAX_COMPLEXITY:
        raise refusals.too_complex(points, MAX_COMPLEXITY)
    is_mutation = definition.operation is OperationType.MUTATION
    root_fields = list(_field_names(document, definition.selection_set))
    return Operation(query, variables, name, document, is_mutation, root_fields, points)


def execute(
    operation: Operation,
    graph: Graph,
    base_url: str,
    interceptor: Interceptor | None,
    middleware: Sequence[object],
) -> Result:
    context = Context(graph, base_url, interceptor)
    result = execute_sync(
        schema_with_nullable_payloads() if interceptor else schema(),
        operation.document,
        context_value=context,
        variable_values=operation.variables,
        operation_name=operation.name,
        middleware=list(middleware) or None,
    )
    errors = result.errors or []
    payload: Fields = {"errors": [_formatted(error) for error in errors]} if errors else {}
    began = not errors or errors[0].path is not None  # Variables of the wrong type stop it before any field.
    if began:
        payload["data"] = _with_plain_numbers(result.data)
    return Result(payload, 200 if began else 400, operation.complexity, context.mutations_applied)


def _envelope(body: bytes) -> tuple[str, Fields, str | None]:
    try:
        request = json.loads(body, parse_constant=int)  # `int` refuses NaN and Infinity, as JSON does.
    except (ValueError, RecursionError):
        raise refusals.bad_query("The request body is not JSON.") from None
    if isinstance(request, dict):
        match request.get("query"), request.get("variables") or {}, request.get("operationName"):
            case str(query), dict(variables), str() | None as name:
                return query, variables, name
    raise refusals.bad_query("The request must be an object with a string `query` and, if any, an object `variables`.")


@lru_cache(maxsize=1024)
def _valid_document(query: str) -> DocumentNode:
    try:
        document = parse(query)
        errors = validate(schema(), document)
    except GraphQLError as error:
        errors = [error]
    except RecursionError:
        raise refusals.bad_query("The document is nested too deeply.") from None
    if errors:
        raise refusals.bad_query(" ".join(error.message for error in errors))
    return document


def _field_names(document: DocumentNode, selections: SelectionSetNode) -> Iterator[str]:
    for node in selections.selections:
        if isinstance(node, FieldNode):
            yield node.name.value
        elif isinstance(node, InlineFragmentNode):
            yield from _field_names(document, node.selection_set)
        elif isinstance(node, FragmentSpreadNode):
            for definition in document.definitions:
                if isinstance(definition, FragmentDefinitionNode) and definition.name.value == node.name.value:
                    yield from _field_names(document, definition.selection_set)


def _formatted(error: GraphQLError) -> Fields:
    cause = error.original_error
    if not isinstance(cause, Refusal):
        # With a path, a resolver failed, which is a fault of the sandbox; without, the variables are wrong.
        cause = (
            refusals.internal(f"Sandbox fault: {error.message}") if error.path else refusals.bad_query(error.message)
        )
    return {**error.formatted, **cause.formatted}


def _with_plain_numbers(value: Any) -> Any:
    """Linear's server is JavaScript, which writes the Float 2 as `2`, never `2.0`."""
    if isinstance(value, dict):
        return {key: _with_plain_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_plain_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
