"""Read `schema.graphql`, and add the types and arguments that follow one of Linear's naming patterns.

`IssueFilter` is written once, and `NullableIssueFilter` and `IssueCollectionFilter` get its keys. Sharing the parsed
fields also keeps the start of `lql --sandbox` quick.
"""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from graphql import DocumentNode, parse

SDL_PATH = Path(__file__).with_name("schema.graphql")

_PAGING = "type T { f(first: Int, after: String, orderBy: PaginationOrderBy, includeArchived: Boolean): T }"
_PAGED_TYPE = re.compile(r"\w+(Connection|SearchPayload)")
# The pattern of a name, the fields of such a type, and the type whose fields it has besides. X is what the pattern
# captured.
_PATTERNS = (
    (r"(\w+)Connection", "type {name} {{ nodes: [{x}!]!, pageInfo: PageInfo! }}", ""),
    (r"(\w+)Sort", "input {name} {{ order: PaginationSortOrder, nulls: PaginationNulls = last }}", ""),
    (r"(\w+)SearchResult", "type {name}", "{x}"),
    (r"Nullable(\w+)Filter", "input {name} {{ null: Boolean }}", "{x}Filter"),
    (
        r"(\w+)CollectionFilter",
        "input {name} {{ some: {x}Filter, every: {x}Filter, length: NumberComparator }}",
        "{x}Filter",
    ),
)


@cache
def document() -> DocumentNode:
    """Return the whole schema, as if the patterns had been written out."""
    written = {node.name.value: node for node in _definitions(SDL_PATH.read_text(encoding="utf-8"))}
    used = dict.fromkeys(_type_name(member) for node in written.values() for member in _members(node))
    derived = [node for name in used if name not in written and (node := _derive(name, written))]
    return DocumentNode(definitions=tuple(_completed(node) for node in (*written.values(), *derived)))


def _completed(node: Any) -> Any:
    """Add `and` and `or` to a filter, and the paging arguments to each field that is a connection."""
    name = node.name.value
    if name.endswith("Filter"):
        (branches,) = _definitions(f"input T {{ and: [{name}!], or: [{name}!] }}")
        return replace(node, fields=(*node.fields, *branches.fields))
    return replace(node, fields=tuple(map(_with_paging, node.fields))) if _fields(node) else node


def _with_paging(field: Any) -> Any:
    if not _PAGED_TYPE.fullmatch(_type_name(field)):
        return field
    return replace(field, arguments=(*(field.arguments or ()), *_definitions(_PAGING)[0].fields[0].arguments))


def _derive(name: str, written: dict[str, Any]) -> Any:
    for pattern, template, base in _PATTERNS:
        if match := re.fullmatch(pattern, name):
            (node,) = _definitions(template.format(name=name, x=match[1]))
            return replace(node, fields=(*_fields(node), *written[base.format(x=match[1])].fields)) if base else node
    return None  # One of GraphQL's own scalars.


@cache
def _definitions(text: str) -> tuple[Any, ...]:
    return tuple(parse(text, no_location=True).definitions)


def _fields(node: Any) -> tuple[Any, ...]:
    return tuple(getattr(node, "fields", None) or ())


def _members(node: Any) -> list[Any]:
    """Return the fields of a type and their arguments."""
    return [member for field in _fields(node) for member in (field, *(getattr(field, "arguments", None) or ()))]


def _type_name(member: Any) -> str:
    type_ = member.type
    while not hasattr(type_, "name"):
        type_ = type_.type
    return str(type_.name.value)
