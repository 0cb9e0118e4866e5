"""Things to read. The client packs any number of them into as few requests as the complexity cap allows."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from lql.errors import Fault, FieldUnavailable, LqlError
from lql.linear.filters import exact, key_is
from lql.linear.paging import PagingProgress
from lql.linear.query_builder import Argument, Document, cost, render
from lql.model.conditions.tree import Condition
from lql.model.kind import ObjectType
from lql.model.results import Json
from lql.model.selections import Nested, Node, Selection

MAX_PAGE = 250
ARCHIVED_TOO: Mapping[str, Argument] = {"includeArchived": Argument("Boolean", True)}
_GUESSED_LENGTH = 50
_PAGE_INFO = "pageInfo{hasNextPage endCursor}"


class Read:
    """One root field of a query. The client calls `add_to`, then `accept` with the answer, until it is `done`."""

    done = False
    root = ""
    selection: Selection = ()

    def add_to(self, document: Document, budget: float) -> tuple[str, float] | None:
        """Add the next step, if it fits the budget, and return its alias and cost."""
        raise NotImplementedError

    def nodes_in(self, answer: Json) -> list[Node]:
        raise NotImplementedError

    def accept(self, answer: Json) -> None:
        raise NotImplementedError

    def found_nothing(self, error: LqlError) -> None:
        raise error

    def overflows(self, answer: Json) -> Iterator["Many"]:
        """Return the reads that fetch the rest of each nested connection which came back full."""
        for node in self.nodes_in(answer):
            yield from _overflows(self.root, node, self.selection)


def _overflows(root: str, node: Node, selection: Selection) -> Iterator["Many"]:
    for part in selection:
        if isinstance(part, Nested) and part.root_list:
            listed, owner_key = part.root_list
            rest = matching(listed, part.selection, key_is(f"{owner_key}.id", node["id"]), page=part.first)
            node[part.name] = {"nodes": rest.nodes}
            yield rest
        elif isinstance(part, Nested) and not part.sample_as and _is_given(node, part):
            rows = node[part.name]["nodes"]
            row_root = part.name.removesuffix("s")  # pages a connection inside this one: projects{teams} by project(id)
            if len(rows) >= part.first:
                flags = {flag: Argument("Boolean", value) for flag, value in part.flags}
                rest = Many(part.name, part.selection, flags, root=row_root, within=(root, node["id"]))
                node[part.name]["nodes"] = rest.nodes
                yield rest
            else:
                for row in rows:
                    yield from _overflows(row_root, row, part.selection)


def _is_given(node: Node, connection: Nested) -> bool:
    try:
        node[connection.name]["nodes"]
    except FieldUnavailable:
        return False
    return True


class One(Read):
    """An object by id. It trails a write less than a list does, and it follows an issue that changed teams."""

    def __init__(
        self, kind: ObjectType, ref: str | None, selection: Selection, *, via: tuple[str, str] | None = None
    ) -> None:
        """`via` is another root field that returns this kind, and its argument."""
        self.kind, self.ref, self.root, self.selection = kind, ref, kind.root, selection
        self._field, self._argument = via or (kind.root, "id")
        self.node: Node | None = None

    def add_to(self, document: Document, budget: float) -> tuple[str, float] | None:
        price = cost(self.selection)
        if price > budget:
            return None
        if self.kind.listed_in:
            return document.add(self._through_owner(document, *self.kind.listed_in)), price
        call = document.call(self._field, **({self._argument: Argument("String!", self.ref)} if self.ref else {}))
        return document.add(f"{call}{{{document.spread(self.kind.type_name, self.selection)}}}"), price

    def _through_owner(self, document: Document, owner: ObjectType, field: str) -> str:
        """The query for the owner whose list holds this object, and for that list."""
        holds_it = Argument(f"{owner.type_name}Filter", exact(key_is(f"{field}.some.id", self.ref)))
        call = document.call(owner.plural, first=Argument("Int", 1), **ARCHIVED_TOO, filter=holds_it)
        return f"{call}{{nodes{{{field}{{{document.spread(self.kind.type_name, self.selection)}}}}}}}"

    def nodes_in(self, answer: Json) -> list[Node]:
        if answer and self.kind.listed_in:
            _, field = self.kind.listed_in
            return [node for owner in answer["nodes"] for node in owner[field] if node["id"] == self.ref]
        return [answer] if answer else []

    def accept(self, answer: Json) -> None:
        self.node, self.done = next(iter(self.nodes_in(answer)), None), True

    def found_nothing(self, error: LqlError) -> None:
        self.done = True

    def require(self) -> Node:
        if self.node is None:
            raise LqlError(
                Fault.NO_SUCH_OBJECT, f"{self.ref} not found.", hint=self.kind.not_found_hint, given=self.ref
            )
        return self.node


class Many(Read):
    """A connection, paged to its end or to `limit` rows.

    root    the API's name for one row, needed when the selection nests connections.
    within  the root field and id of the object that owns the connection; None for a root connection.
    keep    a filter that the server cannot apply.
    first_page  a smaller size for the first page, where most of many such reads find nothing.
    """

    def __init__(
        self,
        name: str,
        selection: Selection,
        arguments: Mapping[str, Argument] | None = None,
        *,
        root: str = "",
        within: tuple[str, str] | None = None,
        limit: int | None = None,
        page: int = MAX_PAGE,
        first_page: int | None = None,
        keep: Callable[[Node], bool] | None = None,
        with_total: bool = False,
    ) -> None:
        self._name, self.selection, self._arguments, self.root = name, selection, arguments or {}, root
        self._within, self._limit, self._page, self._keep, self._with_total = within, limit, page, keep, with_total
        self._first_page = first_page or page
        self._cursor: str | None = None
        self._progress = PagingProgress()
        self.nodes: list[Node] = []
        self.has_more, self.total = False, 0

    def add_to(self, document: Document, budget: float) -> tuple[str, float] | None:
        row_price = cost(self.selection) + 1.3  # the page's own fields are multiplied too
        wanted = self._page if self._limit is None or self._keep else min(self._page, self._limit - len(self.nodes))
        first = min(wanted, self._page if self._cursor else self._first_page, int((budget - 1) // row_price))
        if first < 1:
            return None
        after = Argument("String", self._cursor) if self._cursor else None
        call = document.call(self._name, first=Argument("Int", first), after=after, **self._arguments)
        field = f"{call}{{nodes{{{render(self.selection)}}} {_PAGE_INFO}{' totalCount' * self._with_total}}}"
        if self._within:
            field = f"{document.call(self._within[0], id=Argument('String!', self._within[1]))}{{{field}}}"
        return document.add(field), first * row_price + 1

    def _connection(self, answer: Json) -> Json:
        return answer[self._name] if self._within else answer

    def nodes_in(self, answer: Json) -> list[Node]:
        return list(self._connection(answer)["nodes"])

    def accept(self, answer: Json) -> None:
        connection = self._connection(answer)
        self.nodes.extend(filter(self._keep, connection["nodes"]))
        self.total = int(connection.get("totalCount", 0))
        self.has_more, cursor = connection["pageInfo"]["hasNextPage"], connection["pageInfo"]["endCursor"]
        if self.has_more is not False:
            self._progress.check(self._name, connection)
        self._cursor, self.done = cursor, not self.has_more
        if self._limit is None:
            return
        if len(self.nodes) > self._limit:
            del self.nodes[self._limit :]
            self.done = self.has_more = True
        elif len(self.nodes) == self._limit and not self._keep:  # with `keep`, only a further match proves a cut
            self.done = True


class WholeList(Many):
    """A root field that returns every object at once, as `templates` does."""

    def add_to(self, document: Document, budget: float) -> tuple[str, float] | None:
        price = _GUESSED_LENGTH * cost(self.selection)
        return (document.add(f"{self._name}{{{render(self.selection)}}}"), price) if price <= budget else None

    def _connection(self, answer: Json) -> Json:
        return {"nodes": answer, "pageInfo": {"hasNextPage": False, "endCursor": None}}


def listing(
    kind: ObjectType, selection: Selection, where: Json = None, arguments: Mapping[str, Argument] = {}, **paging: Any
) -> Many:
    """The root connection of a kind. `paging` is that of `Many`."""
    if not kind.is_paged:
        return WholeList(kind.plural, selection, root=kind.root, **paging)
    filtered = {**arguments, "filter": Argument(f"{kind.type_name}Filter", where)} if where else arguments
    return Many(kind.plural, selection, filtered, root=kind.root, **paging)


def matching(
    kind: ObjectType, selection: Selection, condition: Condition, *, archived_too: bool = False, **paging: Any
) -> Many:
    """The objects that pass a condition which `filters.exact` can translate. For any other there is `read_matches`."""
    arguments = ARCHIVED_TOO if archived_too else {}
    return listing(kind, selection, exact(condition), arguments, **paging)


def viewer(kind: ObjectType, selection: Selection) -> One:
    return One(kind, None, selection, via=("viewer", ""))
