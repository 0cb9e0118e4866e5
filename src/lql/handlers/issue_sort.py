"""The order of a list of issues. Linear sorts a list; a search it cannot, so that is sorted here."""

import re
from typing import Any, NamedTuple

from lql.model import values
from lql.model.fields import Field, Node, Reference
from lql.model.issue import ISSUE
from lql.model.options import Option, Options, switch
from lql.model.results import Json, Row
from lql.runtime.session import Session

# Each field's key in Linear's sort input, and whether its natural order is descending.
_KEYS = {
    "priority": ("priority", True),
    "updated": ("updatedAt", True),
    "created": ("createdAt", True),
    "completed": ("completedAt", True),
    "due": ("dueDate", False),
    "estimate": ("estimate", True),
    "title": ("title", False),
    "state": ("workflowState", False),
    "assignee": ("assignee", False),
}
_SYNONYMS = {"updated": "recent modified", "created": "newest date age id", "due": "deadline", "state": "status"}
_field_name = values.choice({name: f"{key.lower()} {_SYNONYMS.get(name, '')}" for name, (key, _) in _KEYS.items()})
_direction = values.choice({"asc": "ascending", "desc": "descending"})


class Sort(NamedTuple):
    name: str
    direction: str | None = None

    def __str__(self) -> str:
        return ":".join(filter(None, self))


def _sort(text: str) -> Sort:
    if text.lower() == "oldest":
        return Sort("created", "asc")
    found = re.fullmatch(r"(?is)(-?)(.*?)(?:[-:_, ](asc|desc)(?:ending)?)?", text)
    assert found
    return Sort(_field_name(found[2]), found[3].lower() if found[3] else "desc" if found[1] else None)


SORT = Option(
    "sort",
    _sort,
    "FIELD",
    f"{', '.join(_KEYS)}; add :asc or :desc",
    aliases="sort-by order-by",
    shared={"order": values.accepts(_sort)},
    implies={"recent": "updated", "newest": "created", "latest": "created", "oldest": "created:asc"},
    spell=str,
)
DIRECTION = Option(
    "direction",
    _direction,
    "asc|desc",
    aliases="sort-order dir",
    shared={"order": None},
    implies={word: word for word in ("asc", "desc", "ascending", "descending")},
)
REVERSE = switch("reverse", "turn the order around")
OPTIONS = (SORT, DIRECTION, REVERSE)


class Order(NamedTuple):
    field: Field
    descending: bool

    def on_server(self) -> list[Row]:
        how: Row = {"order": "Descending" if self.descending else "Ascending"}
        if self.field.name == "priority":
            how["noPriorityFirst"] = not self.descending
        # Ties are broken by what never changes, so that pages do not overlap.
        ties = [] if self.field.name == "created" else [{"createdAt": {"order": "Descending"}}]
        return [{_KEYS[self.field.name][0]: how}, *ties]

    def applied(self, issues: list[Node]) -> list[Node]:
        ranked = [issue for issue in issues if self._rank(issue) is not None]
        unset = [issue for issue in issues if self._rank(issue) is None]
        return sorted(ranked, key=self._rank, reverse=self.descending) + unset

    def _rank(self, issue: Node) -> Any:
        if self.field.name == "priority":
            return -(issue["priority"] or 5)
        if self.field.name == "state":
            return values.state_rank(issue["state"]["type"]), issue["state"]["name"]
        value: Json = self.field.shown(issue) if isinstance(self.field, Reference) else self.field.stored(issue)
        return value.casefold() if isinstance(value, str) else value


def order_of(session: Session, options: Options, *, searching: bool) -> Order | None:
    """None leaves a search in order of relevance."""
    if searching and not any(option in options for option in OPTIONS):
        return None
    sort = options.get(SORT) or session.configured(SORT, session.settings.config.sort) or Sort("priority")
    direction, descending = options.get(DIRECTION) or sort.direction, _KEYS[sort.name][1]
    if direction and sort.name == "priority":
        # Urgent is both the highest priority and the lowest number, so either word is meant as urgent first.
        session.console.note(f"priority sorts most urgent first; {REVERSE.flag} turns it around")
    elif direction:
        descending = direction == "desc"
    return Order(ISSUE.fields[sort.name], descending != (REVERSE in options))
