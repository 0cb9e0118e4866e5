"""From what a caller asked for, by name, to the values that Linear stores."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import names
from lql.linear.client import Linear
from lql.linear.reads import Read, listing
from lql.model import values
from lql.model.fields import Field, FieldValue, Kind, Markdown, Node, Reference, References, Snapshot
from lql.model.kinds.projects import PROJECT_KIND
from lql.model.name_rules import (
    ANYWHERE,
    MILESTONE_NAMES,
    STATE_TYPE_NAMES,
    NameRule,
    Scope,
)
from lql.model.results import Json
from lql.model.words import fold, nearest
from lql.writes.compare.fields import already_so, spoken


class Mode(Enum):
    SET = "set"
    ADD = "add"
    REMOVE = "remove"
    FIRST_OF_TYPE = "first state"


class FieldChange(NamedTuple):
    """Values for a field, as the caller named them. None clears it."""

    field: Field
    values: Sequence[Json]
    mode: Mode = Mode.SET


class Resolver:
    """Looks up every name in some wishes, in one request. Names mean different things in different teams."""

    def __init__(self, linear: Linear, wishes: Sequence[FieldChange]) -> None:
        self._linear = linear
        words: dict[NameRule, list[str]] = {}
        for wish in wishes:
            if directory := _directory(wish):
                words.setdefault(directory, []).extend(value for value in wish.values if value is not None)
        self._lookups = {name: names.prepare(linear, name, named) for name, named in words.items() if named}
        self.reads: list[Read] = [read for found in self._lookups.values() for read in found.reads]

    def rows(self, wish: FieldChange, scope: Scope = ANYWHERE, *, every: bool = False) -> list[Node]:
        found = self._lookups.get(rule) if (rule := _directory(wish)) else None
        if found is None:
            return []
        pick = found.every if every else found.each if isinstance(wish.field, References) else None
        with blaming(wish.field.name):
            named = [word for word in wish.values if word is not None]
            return [row for word in named for row in (pick(word, scope) if pick else [found.one(word, scope)])]

    def first(self, wishes: Sequence[FieldChange], name: str, scope: Scope = ANYWHERE) -> Node | None:
        """What the wish for one field names, if there is such a wish."""
        return next((row for wish in wishes if wish.field.name == name for row in self.rows(wish, scope)), None)

    def wanted(self, wishes: Sequence[FieldChange], node: Node, team: Node | None = None) -> Snapshot:
        """What to store in the object `node`, which is empty for a new one, whose `team` is then given."""
        team = self.first(wishes, "team") or team or node.get("team")
        scope = Scope([team] if team else [])
        project = self.first(wishes, "project", scope) or node.get("project")
        _refuse_contradictions(wishes)
        if project is None and team and (owners := self._projects_with_milestone(team)):
            scope = scope._replace(projects=owners)
        elif project:
            scope = scope._replace(projects=[project])
        want: Snapshot = {}
        for wish in wishes:
            field = wish.field
            if isinstance(field, References):
                want[field.name] = self._members(field, [w for w in wishes if w.field is field], node, scope)
            elif isinstance(field, Reference) and wish.values[0] is not None:
                (row,) = self.rows(wish, ANYWHERE if field.name == "team" else scope)
                want[field.name] = FieldValue(row["id"], field.name_of(row))
                if field.name == "milestone" and project is None:
                    want.setdefault("project", FieldValue(row["project"]["id"], row["project"]["name"]))
            else:
                want[field.name] = FieldValue(wish.values[0], wish.values[0])
        return want

    def _projects_with_milestone(self, team: Node) -> list[Node]:
        """Where milestones share a name, the team's own projects narrow the choice."""
        milestones = self._lookups[MILESTONE_NAMES].matched if MILESTONE_NAMES in self._lookups else []
        if len(milestones) < 2:
            return []
        ids = [milestone["project"]["id"] for milestone in milestones]
        owners = listing(
            PROJECT_KIND, ("id name",), {"id": {"in": ids}, "accessibleTeams": {"some": {"id": {"eq": team["id"]}}}}
        )
        self._linear.read(owners)
        return owners.nodes

    def _members(self, field: References, wishes: list[FieldChange], node: Node, scope: Scope) -> FieldValue:
        present = {row["id"]: row for row in node[field.key]["nodes"]} if node else {}
        home = Scope([node["team"]]) if "team" in node else scope  # what is removed belongs to the team being left

        def named(mode: Mode, where: Scope = scope) -> dict[str, Node]:
            return {row["id"]: row for wish in wishes if wish.mode is mode for row in self.rows(wish, where)}

        def shown(rows: dict[str, Node]) -> Json:
            return field.shown({field.key: {"nodes": list(rows.values())}})

        added, removed = named(Mode.SET) | named(Mode.ADD), named(Mode.REMOVE, home)
        if both := added.keys() & removed.keys():
            raise _clash(f"{field.name_of(added[both.pop()])} is both added and removed.", field)
        groups = _groups(field, added)
        if not node or any(wish.mode is Mode.SET for wish in wishes):
            return FieldValue(sorted(added), shown(added))
        # A group allows one label, so a new one pushes its sibling out in the same write.
        leaving = [
            key for key, row in present.items() if key in removed or (_group(field, row) in groups and key not in added)
        ]
        final = {key: row for key, row in (present | added).items() if key not in leaving}
        adjustment = {"add": [key for key in added if key not in present], "remove": leaving}
        if {team["id"] for team in home.teams} != {team["id"] for team in scope.teams}:
            # The move takes the old team's labels off first, and Linear refuses to remove one that is gone.
            adjustment["lapse"] = [key for key in leaving if removed.get(key, {}).get("team")]
            adjustment["remove"] = [key for key in leaving if key not in adjustment["lapse"]]
        return FieldValue(adjustment, shown(final))

    def holds(self, wish: FieldChange, node: Node) -> bool:
        """Whether the object has the value that an expectation names."""
        field, (expected,) = wish.field, wish.values
        if expected is None:
            return field.shown(node) in (None, [], 0)
        if not isinstance(field, Reference):
            if field.option:
                return already_so(field, expected, field.stored(node))
            return fold(expected) == fold(spoken(field.shown(node)))
        scope = Scope([node["team"]] if node.get("team") and field.name not in ("team", "project") else [])
        ids = {row["id"] for row in self.rows(wish, scope, every=True)}
        return ids <= set(field.stored(node)) if isinstance(field, References) else field.stored(node) in ids


def expected(kind: Kind, expectation: values.Expectation) -> FieldChange:
    """`field=value` as a wish, its value parsed as the field's own flag would."""
    field, text = kind.find(expectation.field), expectation.value
    if field is None:
        near = [f"{name}={text}" for name in nearest(expectation.field, kind.fields, 3)]
        message = f"There is no field {expectation.field!r}."
        raise LqlError(Fault.INVALID_VALUE, message, field="expect", given="=".join(expectation), candidates=near)
    if text.lower() in (*values.NONE_WORDS, "unassigned"):
        return FieldChange(field, [None])
    with blaming("expect"):
        return FieldChange(field, [field.option.parse(text) if field.option and not field.option.is_switch else text])


def holding(field: Field, node: Node) -> str:
    return "another text" if isinstance(field, Markdown) else spoken(field.shown(node))


@contextmanager
def blaming(field: str) -> Iterator[None]:
    try:
        yield
    except LqlError as error:
        error.field = error.field or field
        raise


def _refuse_contradictions(wishes: Sequence[FieldChange]) -> None:
    cleared = {wish.field.name for wish in wishes if None in wish.values}
    for wish in wishes:
        if any(value is not None for value in wish.values):
            if None in wish.values:
                raise _clash(f"The {wish.field.name} cannot be both none and something.", wish.field)
            if wish.field.name == "milestone" and "project" in cleared:
                raise _clash("A milestone needs its project.", wish.field)


def _directory(wish: FieldChange) -> NameRule | None:
    if wish.mode is Mode.FIRST_OF_TYPE:
        return STATE_TYPE_NAMES
    return wish.field.names if isinstance(wish.field, Reference) else None


def _group(field: References, row: Node) -> str | None:
    return field.names.exclusive_group(row)


def _groups(field: References, added: dict[str, Node]) -> set[str]:
    taken: dict[str, Node] = {}
    for row in added.values():
        group = _group(field, row)
        if group and taken.setdefault(group, row) is not row:
            raise _clash(f"{taken[group]['name']} and {row['name']} are in one group, which allows one.", field)
    return set(taken)


def _clash(message: str, field: Field) -> LqlError:
    return LqlError(Fault.CONFLICTING_ARGUMENTS, message, field=field.name)
