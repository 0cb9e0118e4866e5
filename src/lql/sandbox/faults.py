"""Faults that tests order from the server: which request gets one, and what it does inside the workspace."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from enum import StrEnum, auto
from typing import Any

from graphql import DocumentNode, FieldNode, GraphQLResolveInfo, TypeInfo, TypeInfoVisitor, Visitor, visit

from lql.sandbox import refusals
from lql.sandbox.graph import Fields
from lql.sandbox.resolvers import Apply, schema

_OTHER_TARGETS = ("upload", "asset", "oauth")
_TEXT_INPUTS = ("description", "content", "body")


class Kind(StrEnum):
    DROP_BEFORE = auto()
    DROP_AFTER = auto()
    HTTP_BEFORE = auto()
    HTTP_AFTER = auto()
    HANG_BEFORE = auto()
    HANG_AFTER = auto()
    DELAY = auto()
    RATE_LIMIT = auto()
    REDIRECT = auto()
    PARTIAL = auto()
    IGNORE_FIELD = auto()
    TRUNCATE_TEXT = auto()
    SUCCESS_FALSE = auto()
    NULL_NODE = auto()
    REFUSE = auto()
    USAGE_LIMIT = auto()
    READ_ONLY = auto()
    DROP_FIELD = auto()
    FORBID_FIELD = auto()
    NO_FEATURES = auto()
    STALE_READ = auto()
    UNKNOWN_CURSOR = auto()
    MERGE_HISTORY = auto()
    SAME_TIMESTAMP = auto()
    LOOSE_SEARCH = auto()


_ALTERING_MUTATIONS = (Kind.IGNORE_FIELD, Kind.TRUNCATE_TEXT, Kind.SUCCESS_FALSE, Kind.NULL_NODE)
_REQUIRED_OPTIONS = dict.fromkeys((Kind.IGNORE_FIELD, Kind.DROP_FIELD, Kind.FORBID_FIELD), "field") | {
    Kind.REDIRECT: "location"
}
_DEFAULTS: dict[Kind, Fields] = {
    Kind.HTTP_BEFORE: {"status": 500},
    Kind.REDIRECT: {"status": 307},
    Kind.RATE_LIMIT: {"seconds": 1},
}


@dataclass
class Fault:
    kind: Kind
    match: str = "graphql"
    times: int = 1
    skip: int = 0
    status: int = 502
    seconds: float = 30
    field: str = ""
    location: str = ""
    retry_after: bool = True
    after: int = 0

    @classmethod
    def from_json(cls, given: Fields) -> "Fault":
        """Read a fault. Raises ValueError if it is misspelt, since it would otherwise never fire."""
        kind = Kind(given.get("kind", ""))
        types: dict[str, Any] = {option.name: option.type for option in fields(cls)}
        types |= {"kind": str, "seconds": int | float}
        for name, value in given.items():
            if not isinstance(value, types.get(name, ())):
                raise ValueError(f"{name}={value!r} is not an option of a fault")
        if (required := _REQUIRED_OPTIONS.get(kind)) and not given.get(required):
            raise ValueError(f"{kind} needs `{required}`")
        options: Fields = {**_DEFAULTS.get(kind, {}), **given, "kind": kind}
        fault = cls(**options)
        roots = [name for root in (schema().query_type, schema().mutation_type) if root for name in root.fields]
        if fault.match not in ("graphql", "query", "mutation", *_OTHER_TARGETS, *roots):
            raise ValueError(f"no request matches {fault.match!r}")
        return fault

    @property
    def alters_mutation(self) -> bool:
        """Whether it acts inside a mutation rather than on the wire."""
        return self.kind in _ALTERING_MUTATIONS

    def fires_on(self, tags: Collection[str]) -> bool:
        """Return whether a request with these tags gets the fault. One that matches counts down `skip` or `times`."""
        if self.times == 0 or self.match not in tags or (self.alters_mutation and "mutation" not in tags):
            return False
        if self.kind is Kind.STALE_READ and "mutation" in tags:
            return False
        if self.skip > 0:
            self.skip -= 1
            return False
        if self.times > 0:
            self.times -= 1
        return True

    def check(self, document: DocumentNode) -> None:
        """Refuse a document that selects a dropped field, as validation would."""
        types, dropped = TypeInfo(schema()), self.field

        class Check(Visitor):
            def enter_field(self, node: FieldNode, *_: object) -> None:
                owner, name = types.get_parent_type(), node.name.value
                if f"{owner}.{name}" == dropped:
                    raise refusals.bad_query(f'Cannot query field "{name}" on type "{owner}".')

        if self.kind is Kind.DROP_FIELD:
            visit(document, TypeInfoVisitor(types, Check()))

    def resolve(
        self, resolver: Callable[..., Any], source: Any, info: "GraphQLResolveInfo[Any]", /, **given: Any
    ) -> Any:
        """Resolve one field of a request that has the fault, or refuse to."""
        owner, name = info.parent_type.name, info.field_name
        if self.kind is Kind.FORBID_FIELD and f"{owner}.{name}" == self.field:
            raise refusals.not_in_plan(name)
        if self.kind is Kind.NO_FEATURES and name in ("customersEnabled", "releasesEnabled"):
            return False
        if self.kind is Kind.NO_FEATURES and str(info.return_type).startswith(("Customer", "Release")):
            raise refusals.not_in_plan(name)
        if owner == "Mutation" and (refusal := self._refusal_of(name)):
            self.after -= 1
            if self.after < 0:
                raise refusal
        value = resolver(source, info, **given)
        if self.kind is Kind.DROP_FIELD and (owner, name) == ("__Type", "fields") and value:
            return [each for each in value if f"{source.name}.{each[0]}" != self.field]
        return value

    def _refusal_of(self, mutation: str) -> refusals.Refusal | None:
        if self.kind is Kind.USAGE_LIMIT and mutation == "issueCreate":
            return refusals.usage_limit()
        if self.kind is Kind.REFUSE and self.match in ("graphql", "mutation", mutation):
            return refusals.bad_input("That is not allowed here.")
        return refusals.no_scope("write") if self.kind is Kind.READ_ONLY else None

    def intercept(self, name: str, arguments: Fields, apply: Apply) -> Fields:
        if self.match not in ("graphql", "mutation", name):
            return apply(arguments)
        if self.kind in (Kind.SUCCESS_FALSE, Kind.NULL_NODE):
            return {"success": self.kind is Kind.NULL_NODE}
        given = arguments.get("input", {})
        if self.kind is Kind.IGNORE_FIELD:
            given = {key: value for key, value in given.items() if key != self.field}
        else:
            given = given | {key: text[: len(text) // 2] for key in _TEXT_INPUTS if (text := given.get(key))}
        return apply(arguments | {"input": given})
