"""From the changes that a caller asked for, by name, to the values that Linear stores."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.linear import names
from lql.linear.client import Linear
from lql.linear.filters import key_is
from lql.linear.reads import Read, matching
from lql.model import dates, members
from lql.model.conditions.tree import all_of
from lql.model.fields import Field, FieldValue, Snapshot
from lql.model.hidden_text import restored
from lql.model.kind import Kind
from lql.model.linked import LinkChange, LinkedReferences
from lql.model.name_rules import ANYWHERE, NameRule, Scope
from lql.model.references import Reference, References
from lql.model.results import Json
from lql.model.selections import Node


class Mode(Enum):
    """What a change does with its values. Only a set can be added to or removed from, and only a day shifted."""

    SET = auto()
    ADD = auto()
    REMOVE = auto()
    SHIFT = auto()


class FieldChange(NamedTuple):
    """Values for a field, as the caller named them. None clears the field.

    names    how to look the values up, if not as the field does.
    skip_if  whether an existing object needs no such change, although its value may differ.
    """

    field: Field
    values: Sequence[Json]
    mode: Mode = Mode.SET
    names: NameRule | None = None
    skip_if: Callable[[Node], bool] | None = None

    @property
    def rule(self) -> NameRule | None:
        return self.names or self.field.names

    @property
    def words(self) -> list[Json]:
        return [value for value in self.values if value is not None]


class Resolver:
    """Looks up every name in some changes, in one request. Send `reads` before asking it anything.

    `own` are look-ups to use in place of the usual ones.
    """

    def __init__(
        self, linear: Linear, kind: Kind, changes: Sequence[FieldChange], own: Mapping[NameRule, names.Lookup] = {}
    ) -> None:
        self._linear, self._kind = linear, kind
        words: dict[NameRule, list[str]] = {}
        for change in changes:
            if change.rule and change.words:
                words.setdefault(change.rule, []).extend(change.words)
        self._lookups = {rule: own.get(rule) or names.prepare(linear, rule, named) for rule, named in words.items()}
        self.reads: list[Read] = [read for lookup in self._lookups.values() for read in lookup.reads]

    def objects(self, change: FieldChange, scope: Scope = ANYWHERE, *, every: bool = False) -> list[Node]:
        """The objects that a change names. With `every`, a name that several share gives them all."""
        if change.rule is None or not change.words:
            return []
        lookup = self._lookups[change.rule]
        with errors_name_field(change.field.name):
            if every or change.field.is_many:
                find = lookup.every if every else lookup.each
                return [row for word in change.words for row in find(word, scope)]
            return [lookup.one(word, scope) for word in change.words]

    def object_for(self, changes: Sequence[FieldChange], name: str, scope: Scope = ANYWHERE) -> Node | None:
        """The object that the change to one field names, if there is such a change."""
        found = (row for change in changes if change.field.name == name for row in self.objects(change, scope))
        return next(found, None)

    def wanted(self, changes: Sequence[FieldChange], node: Node, scope: Scope = ANYWHERE) -> Snapshot:
        """The values to store in the object `node`. For a new object `node` is empty, and `scope` may give its team."""
        _refuse_contradictions(changes)
        scope = self.scope_after(changes, node, scope)
        want: Snapshot = {}
        for change in changes:
            field, value = change.field, change.values[0]
            if isinstance(field, LinkedReferences):
                continue
            if isinstance(field, References):
                want[field.name] = self._set_change(field, changes, node, scope)
            elif isinstance(field, Reference) and value is not None:
                want |= self._reference(field, change, node, scope, changes)
            else:
                if change.mode is Mode.SHIFT:
                    value = self._shifted(field, node, value)
                if node and field.is_text and isinstance(value, str):
                    value = restored(value, field.stored(node) or "")
                if value is not None and not (node and value == field.stored(node)):
                    field.check(value, scope)
                want[field.name] = FieldValue(value, value)
        return want

    def _shifted(self, field: Field, node: Node, by: str) -> str:
        if not (day := field.stored(node)):
            message = f"{self._kind.label.shown(node)} has no {field.name} date to shift."
            raise LqlError(
                Fault.INVALID_VALUE, message, hint=f"Give it one with {field.option} DATE.", field=f"shift-{field.name}"
            )
        return dates.shifted(day, by)

    def link_changes(self, changes: Sequence[FieldChange], node: Node) -> list[LinkChange]:
        """The members to link and unlink, for each set that is kept as links and so is no part of `wanted`."""
        found = []
        for field in dict.fromkeys(change.field for change in changes):
            if isinstance(field, LinkedReferences):
                present = {row["id"]: row for row in field.members(node)} if node else {}
                added, removed = self._added_and_removed(field, changes, ANYWHERE, ANYWHERE)
                if field.has_creator and not node:
                    present = {key: row for key, row in added.items() if row["isMe"]}
                if _replaces(field, changes):
                    removed = {key: row for key, row in present.items() if key not in added}
                to_add = [field.value_of(row) for key, row in added.items() if key not in present]
                to_remove = [field.value_of(row) for key, row in removed.items() if key in present]
                found.append(LinkChange(field, to_add, to_remove))
        return found

    def scope_after(self, changes: Sequence[FieldChange], node: Node, scope: Scope = ANYWHERE) -> Scope:
        """The team and project that the object will be in, where its other names are looked for."""
        for field in self._kind.scope_fields:
            if chosen := self.object_for(changes, field.name, scope) or node.get(field.key):
                scope = field.names.narrow(scope, [chosen])
        return scope

    def _reference(
        self, field: Reference, change: FieldChange, node: Node, scope: Scope, changes: Sequence[FieldChange]
    ) -> Snapshot:
        """The value of a field that names one object. A milestone also sets the project of an issue that has none."""
        owner = self._kind.reference(field.within) if field.within else None
        if owner is None or node.get(owner.key) or any(other.field is owner for other in changes):
            (row,) = self.objects(change, scope)
            _refuse_unusable(field, [row] if not node or field.stored(node) != row["id"] else [])
            meant = field.meant_for(row)
            if meant is not field and any(
                each.field is meant and self.objects(each, scope) != [row] for each in changes
            ):
                raise _conflict(f"An app cannot be the {field.name}, so `me` already sets the {meant.name}.", field)
            return {meant.name: meant.value_of(row)}
        (row,) = self.objects(change, self._scope_of_owners(field, owner, scope))
        return {field.name: field.value_of(row), owner.name: owner.value_of(row[owner.key])}

    def _scope_of_owners(self, field: Reference, owner: Reference, scope: Scope) -> Scope:
        """Where several milestones share a name, those of the team's own projects are meant."""
        namesakes = self._lookups[field.names].matched
        if len(namesakes) < 2 or not scope.teams:
            return scope
        among = key_is("id", *(row[owner.key]["id"] for row in namesakes))
        in_scope = key_is(owner.names.teams_filter_key, *(team["id"] for team in scope.teams))
        owners = matching(owner.names, (f"id {owner.label}",), all_of([among, in_scope]))
        self._linear.read(owners)
        return owner.names.narrow(scope, owners.nodes)

    def _added_and_removed(
        self, field: References, changes: Sequence[FieldChange], scope: Scope, old_scope: Scope
    ) -> tuple[dict[str, Node], dict[str, Node]]:
        """The members that the changes put into a set and take out of it, by id."""

        def named(*modes: Mode, where: Scope) -> dict[str, Node]:
            own = (change for change in changes if change.field is field and change.mode in modes)
            return {row["id"]: row for change in own for row in self.objects(change, where)}

        added, removed = named(Mode.SET, Mode.ADD, where=scope), named(Mode.REMOVE, where=old_scope)
        if both := added.keys() & removed.keys():
            raise _conflict(f"{field.name_of(added[both.pop()])} is both added and removed.", field)
        return added, removed

    def _set_change(self, field: References, changes: Sequence[FieldChange], node: Node, scope: Scope) -> FieldValue:
        """The change to one set, and the names that it will then hold."""
        present = {row["id"]: row for row in field.members(node)} if node else {}
        old_scope = self.scope_after([], node) if node else scope  # what is removed belongs to the team being left
        added, removed = self._added_and_removed(field, changes, scope, old_scope)
        _refuse_unusable(field, [row for key, row in added.items() if key not in present])
        groups = _exclusive_groups(field, added)
        filler = next((change.field for change in changes if field.name in change.field.fills and change.words), None)
        if filler and not added and not field.gains_members:
            message = (
                f"Linear always adds the {filler.name}'s {field.name}, so a new {self._kind.name} cannot have none."
            )
            hint = f"Leave out the {field.name} here, and empty them with an update afterwards."
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, field=field.name, hint=hint)
        if not node and (field.gains_members or filler):
            at_least = members.AdjustMembers(frozenset(added), others=frozenset())
            return FieldValue(at_least.to_json(), field.names_of(added.values()))
        if not node or _replaces(field, changes):
            return FieldValue(members.replace_with(added).to_json(), field.names_of(added.values()))

        # A label pushes the others of its single-select group out, in the same write.
        pushed_out = {key for key, row in present.items() if field.names.exclusive_group(row) in groups} - added.keys()
        leaving = frozenset(pushed_out | (removed.keys() & present.keys()))
        moves = [team["id"] for team in old_scope.teams] != [team["id"] for team in scope.teams]
        dropped = frozenset(key for key in leaving if moves and key in removed and field.names.owner(removed[key]))
        adjustment = field.adjustment(added.keys() - present.keys(), leaving - dropped, present)
        shown = field.names_of(row for key, row in (present | added).items() if key not in leaving)
        return FieldValue(adjustment._replace(dropped_by_move=dropped).to_json(), shown)


@contextmanager
def errors_name_field(field: str) -> Iterator[None]:
    """An error raised inside says that it is about this field, unless it names one already."""
    try:
        yield
    except LqlError as error:
        error.field = error.field or field
        raise


def _replaces(field: References, changes: Sequence[FieldChange]) -> bool:
    return any(change.field is field and change.mode is Mode.SET for change in changes)


def _refuse_contradictions(changes: Sequence[FieldChange]) -> None:
    """Refuse `--label Bug --label none`, and `--milestone Beta --project none`."""
    cleared = {change.field.name for change in changes if None in change.values}
    for change in changes:
        field = change.field
        if change.words and None in change.values:
            raise _conflict(f"The {field.name} cannot be both none and something.", field)
        if change.words and field.within in cleared:
            raise _conflict(f"A {field.name} needs its {field.within}.", field)


def _refuse_unusable(field: Reference, rows: Sequence[Node]) -> None:
    for row in rows:
        if reason := field.names.why_unusable(row):
            hint = f"Choose another: {field.names.list_command or 'lql list'}"
            raise LqlError(Fault.INVALID_VALUE, reason, field=field.name, hint=hint)


def _exclusive_groups(field: References, added: dict[str, Node]) -> set[str]:
    """The single-select groups of the new members. Two members of one group are refused."""
    taken: dict[str, Node] = {}
    for row in added.values():
        group = field.names.exclusive_group(row)
        if group and taken.setdefault(group, row) is not row:
            first, second = field.name_of(taken[group]), field.name_of(row)
            raise _conflict(f"{first} and {second} are in one group, which allows one.", field)
    return set(taken)


def _conflict(message: str, field: Field) -> LqlError:
    return LqlError(Fault.CONFLICTING_ARGUMENTS, message, field=field.name)
