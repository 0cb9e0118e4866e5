"""A witness: the object of a recent write, read along with other things to show whether their reply trails it."""

from collections.abc import Sequence

from lql.linear.query_builder import Argument, Document, cost, render
from lql.linear.reads import Many, One, Read
from lql.model.references import Reference
from lql.model.results import Json
from lql.model.selections import Nested, Selection
from lql.writes.steps import Action, Step

_MOST_LINKS = 50
_MOST_COST = 80
"""Two witnesses fit in the part of the complexity cap that other reads leave free."""
_IN_EVERY_WORKSPACE = ("issue", "comment", "project", "document")


class Witness(Read):
    """It asks through a filtered list, since a missing object that is asked for by id would null the whole reply.

    plural, uuid  the object to read: that of the step, or the one that lists it under `connection`.
    is_own        the step is of this key's journal. Otherwise only its URL can tell that it is of this workspace.
    """

    def __init__(
        self, step: Step, plural: str, uuid: str, selection: Selection, *, is_own: bool, connection: str = ""
    ) -> None:
        self.step, self.selection = step, selection
        self._plural, self._uuid, self._is_own, self._connection = plural, uuid, is_own, connection

    def add_to(self, document: Document, budget: float) -> tuple[str, float] | None:
        type_name = self._plural[0].upper() + self._plural[1:-1]
        by_id = Argument(f"{type_name}Filter", {"id": {"eq": self._uuid}})
        call = document.call(
            self._plural, first=Argument("Int", 1), includeArchived=Argument("Boolean", True), filter=by_id
        )
        return document.add(f"{call}{{nodes{{{render(self.selection)}}}}}"), cost(self.selection)

    def is_among(self, reads: Sequence[Read]) -> bool:
        """Whether the reads show as much by themselves. One by id cannot vouch for a list, which may trail further."""
        step = self.step
        by_id = (read for read in reads if isinstance(read, One) and read.root == step.kind.root)
        return not any(isinstance(read, Many) for read in reads) and any(
            read.ref in (step.uuid, step.label) and "updatedAt" in read.selection for read in by_id
        )

    def lacks_new_object(self, answer: Json, workspace: str) -> bool:
        """Whether the step made an object that the answer should show, and does not. `workspace` is its URL key."""
        if self.step.action is not Action.CREATE or not (self._is_own or f"/{workspace}/" in (self.step.url or "")):
            return False
        rows = answer["nodes"]
        if rows and self._connection:
            listed = rows[0].get(self._connection)
            if listed is None:  # Linear no longer gives it
                return False
            rows = listed["nodes"] if isinstance(listed, dict) else listed
        return len(rows) < _MOST_LINKS and all(row["id"] != self.step.uuid for row in rows)


def witness_of(step: Step, *, is_own: bool) -> Witness | None:
    """None if the step's object cannot be asked for in this way."""
    kind = step.kind
    if not (is_own or kind.name in _IN_EVERY_WORKSPACE):
        return None
    if not step.only_joins:
        # Not every write moves `updatedAt`, so the fields that it changed are read too.
        changed = kind.selection(kind.fields[name] for name in step.want if name in step.before)
        selection = (*(changed if is_own and cost(changed) <= _MOST_COST else ("id",)), "updatedAt")
        return Witness(step, kind.plural, step.uuid, selection, is_own=is_own) if kind.takes_filter else None
    values = step.after or step.before
    for name, field in kind.fields.items():
        if isinstance(field, Reference) and (field.listed_in or kind.listed_in) and name in values:
            connection = field.listed_in or kind.plural
            listed = f"{connection}{{id}}" if kind.listed_in else Nested(connection, ("id",), _MOST_LINKS)
            if owner := values[name].value:
                return Witness(step, field.names.plural, owner, (listed,), is_own=is_own, connection=connection)
    return None
