"""Connections: filter, order and page a set of records. A cursor is the id of a page's last record."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from graphql import GraphQLInputObjectType, GraphQLNamedType, GraphQLObjectType

from lql.sandbox import refusals
from lql.sandbox.filters import compile_filter
from lql.sandbox.graph import Fields, Graph, Record

DEFAULT_PAGE_SIZE = 50
MAX_PAGE_SIZE = 250
_LISTINGS_KEPT = 32

Order = Callable[[Graph, list[Record], Fields], list[Record]]


def is_connection(type_: GraphQLNamedType | None) -> bool:
    return isinstance(type_, GraphQLObjectType) and "pageInfo" in type_.fields


@dataclass(frozen=True)
class Connection:
    name: str
    filter_type: GraphQLInputObjectType | None
    order: Order

    def page(self, graph: Graph, owner_id: str, members: Callable[[], list[Record]], arguments: Fields) -> Fields:
        size = DEFAULT_PAGE_SIZE if arguments.get("first") is None else arguments["first"]
        if not 1 <= size <= MAX_PAGE_SIZE:
            raise refusals.bad_value("first", "max" if size > 0 else "min", f"must be from 1 to {MAX_PAGE_SIZE}")
        if cursor := arguments.get("after"):
            if graph.mode == "unknown_cursor":
                raise refusals.unknown_cursor()
            listing = self._cached_listing(graph, owner_id, members, arguments)
            start = self._position_after(graph, listing, cursor, arguments)
        else:
            listing, start = self._listing(graph, members(), arguments), 0
            if len(listing) > size:  # Later pages must not come from an older listing: relative dates have moved.
                graph.listings.pop(self._key(graph, owner_id, arguments), None)
        nodes = listing[start : start + size]
        page_info = {"hasNextPage": start + size < len(listing), "endCursor": nodes[-1].id if nodes else None}
        return {"nodes": nodes, "pageInfo": page_info, "totalCount": len(listing)}

    def _listing(self, graph: Graph, records: list[Record], arguments: Fields) -> list[Record]:
        if not arguments.get("includeArchived"):
            records = [record for record in records if not record["archivedAt"]]
        if not arguments.get("includeDisabled"):
            records = [record for record in records if record["active"] is not False]
        if self.filter_type and arguments.get("filter"):
            records = list(filter(compile_filter(graph, self.filter_type, arguments["filter"]), records))
        return self.order(graph, records, arguments)

    def _cached_listing(
        self, graph: Graph, owner_id: str, members: Callable[[], list[Record]], arguments: Fields
    ) -> list[Record]:
        """Reuse the listing between pages, since filtering and sorting for each would take quadratic time."""
        key = self._key(graph, owner_id, arguments)
        if key not in graph.listings:
            if len(graph.listings) >= _LISTINGS_KEPT:
                graph.listings.clear()
            graph.listings[key] = self._listing(graph, members(), arguments)
        return graph.listings[key]

    def _key(self, graph: Graph, owner_id: str, arguments: Fields) -> str:
        unpaged = arguments | {"first": None, "after": None}
        return json.dumps([self.name, graph.viewer.id, owner_id, unpaged], sort_keys=True)

    def _position_after(self, graph: Graph, listing: list[Record], cursor: str, arguments: Fields) -> int:
        last = graph.get(cursor)
        if last and last in listing:
            return listing.index(last) + 1
        if last and all(record.kind == last.kind for record in listing[:1]):
            # It has stopped matching since its page was served: go on from where it would stand.
            with_last = self.order(graph, [*listing, last], arguments)
            if last in with_last:
                return with_last.index(last)
        raise refusals.bad_value("after", "isCursor", "is not a cursor of this listing")
