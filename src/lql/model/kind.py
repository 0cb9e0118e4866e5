"""How a kind of Linear object is declared."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from lql.errors import FieldUnavailable
from lql.model.fields import Field, FieldValue, Markdown, Snapshot
from lql.model.options import Option
from lql.model.references import Reference
from lql.model.results import Row
from lql.model.selections import Node, Selection, merged
from lql.model.words import kebab

if TYPE_CHECKING:
    from lql.model.conditions.tree import Condition
    from lql.model.name_rules import NameRule


class ObjectType:
    """A type of Linear's API.

    name    what lql calls it.
    root    the query for one object, from which its mutations and input types are named: issueLabel.
    plural  the query for many, if that is not `root` with an s.
    """

    is_paged = True
    """The query for many is a connection, rather than a plain list."""
    takes_filter = True
    not_found_hint: str | None = None
    listed_in: "tuple[ObjectType, str] | None" = None
    """For a type that has no query of its own, as a reaction has none: the type and the field that list it."""

    def __init__(self, name: str, root: str, plural: str = "") -> None:
        self.name, self.root, self.plural = name, root, plural or f"{root}s"

    @property
    def type_name(self) -> str:
        return self.root[0].upper() + self.root[1:]


class Removal(NamedTuple):
    """How an object of a kind is taken away.

    verb            ends the mutation's name.
    flag            the field that marks a removed object, if it stays readable and can be restored.
    returns_object  the mutation's payload holds the object.
    can_remake      it is gone for good, but a new one with the same fields is as good, as with a relation.
    takes_along     the connection of the objects that Linear deletes, archives and restores with it.
    parent_key      where it has no such connection, the key by which their list is filtered for it.
    can_restore     Linear has a mutation that clears the flag.
    """

    verb: str = "Delete"
    flag: str | None = None
    returns_object: bool = False
    can_remake: bool = False
    takes_along: str = ""
    parent_key: str = ""
    can_restore: bool = True


FOR_GOOD = Removal()
TO_TRASH = Removal(flag="trashed", returns_object=True)
REMAKEABLE = Removal(can_remake=True)


UNREAD = "(not readable)"
"""How a field is shown that Linear would not give."""


class Dependents(NamedTuple):
    """Objects that depend on one: undo must not remove that from under them, and a delete names them.

    sentence  what to say of the object, with {} for the `label` of the first of them.
    by        the object's own connection that lists them, or their type, which is then filtered by `where`.
    labels    for a label: the connection in which they have it, or a sub-team's copy of it.
    counts    for issues: which of them matter, going by `archivedAt` and `trashed`.
    """

    sentence: str
    label: str
    by: str | ObjectType
    where: Callable[[Row], Row] = dict
    list_flags: Sequence[str] = ()
    labels: str = ""
    counts: Callable[[Node], bool] | None = None


ITS_COMMENTS = Dependents("has been commented on since", "id", "comments")
ITS_ISSUES = Dependents(
    "now holds {}", "identifier", "issues", list_flags=["includeArchived"], counts=lambda issue: not issue["trashed"]
)


class Listing(NamedTuple):
    """How a kind's list is ordered, and what a team means there.

    order            a sort key, which needs `select`. Such a list is read and shown whole.
    newest_by        without one, the date by which Linear gives the newest first, up to the usual limit.
    in_folders_team  the list keeps to the detected team, unless the line names another.
    shared_by_teams  one with no team is for every team to use, so --team selects it too.
    """

    order: Callable[[Node], Any] | None = None
    select: Selection = ()
    newest_by: str = "updatedAt"
    in_folders_team: bool = False
    shared_by_teams: bool = False


LATEST_CHANGED_FIRST = Listing()


class UniqueName(NamedTuple):
    """Where the name of an object is taken. One that is archived or in the trash takes none.

    within       the fields that say where it is; with none, the name is taken in the whole workspace.
    among        Linear's filter for those that count, if not all do.
    is_enforced  Linear refuses a second, so --force cannot make one.
    """

    field: str = "name"
    within: str = ""
    among: Row = {}
    is_enforced: bool = False


class Kind(ObjectType):
    """A kind of Linear object.

    names     how callers name one. Without a rule, one is known by its UUID.
    unique    where no two may have one name.
    label     the field that names one to people.
    columns   the fields of a list; `detail`, those of a view.
    listing   how its list is ordered, and what a team means there.
    attached  it hangs off another object, so making or deleting one is a single change to that owner.
    owners    the fields that may hold that owner.
    view      the commands that show one, with {label} and fields in braces. The first that can be filled in is used.
    dependents  what may come to depend on one. The first are those that lose it when it is deleted.
    period    the fields of its first and last day.
    linked    the fields that Linear may change when a relation to the object is made.
    shown_on_create  the fields that the receipt of a new one states beside its changes.
    write_hooks  names the class with the rules of its writes, if it has any of its own. See `writes/hooks.py`.
    extra     what else a write reads, for output other than the receipt.
    payload_key  where the payload of a create or an update holds the object, if that is not `root`.
    conditions  conditions that have a name of their own, such as `overdue`.
    """

    declared: ClassVar[dict[str, "Kind"]] = {}
    """Each kind that has been declared so far, by name."""

    def __init__(
        self,
        name: str,
        root: str,
        fields: Iterable[Field],
        *,
        names: "NameRule | None" = None,
        unique: UniqueName | None = None,
        label: str = "id",
        columns: str = "",
        detail: str = "",
        listing: Listing = LATEST_CHANGED_FIRST,
        attached: bool = False,
        owners: str = "",
        view: Sequence[str] = (),
        removal: Removal = FOR_GOOD,
        dependents: Sequence[Dependents] = (),
        period: str = "",
        linked: str = "",
        not_found_hint: str | None = None,
        listed_in: tuple[ObjectType, str] | None = None,
        shown_on_create: str = "",
        write_hooks: str = "",
        extra: Selection = (),
        payload_key: str = "",
        conditions: Mapping[str, Callable[[], "Condition"]] = {},
    ) -> None:
        super().__init__(name, root)
        if names:
            self.is_paged, self.takes_filter = names.is_paged, names.takes_filter
        self.names, self.attached, self.removal, self.extra = names, attached, removal, extra
        self.owners, self.dependents, self.linked = owners.split(), dependents, linked.split()
        self.period = period.split()
        self.not_found_hint, self.conditions, self.listed_in = not_found_hint, conditions, listed_in
        self.shown_on_create, self.write_hooks = shown_on_create.split(), write_hooks
        self.view = view or (f"{name} view {{label}}",)
        self.fields = {field.name: field for field in fields}
        self.label = self.fields[label]
        self.columns, self.detail = columns.split(), (detail or columns).split()
        self.body = next((field for field in self.fields.values() if isinstance(field, Markdown)), None)
        self.listing, self.unique, self.payload_key = listing, unique, payload_key or root
        Kind.declared[name] = self

    @property
    def options(self) -> tuple[Option[Any], ...]:
        """The options that write a field of an existing object."""
        return tuple(field.option for field in self.fields.values() if field.option and not field.create_only)

    @property
    def create_options(self) -> tuple[Option[Any], ...]:
        return tuple(field.option for field in self.fields.values() if field.option and not field.update_only)

    @property
    def name_rule(self) -> "NameRule":
        if self.names is None:
            raise TypeError(f"A {self.name} has no name")
        return self.names

    @property
    def filters(self) -> tuple[Option[Any], ...]:
        return tuple(option for field in self.fields.values() for option in field.filters)

    @property
    def set_options(self) -> tuple[Option[Any], ...]:
        """The options that only an update has: those that take members out of a set, or replace it."""
        changeable = (field for field in self.fields.values() if not field.create_only)
        return tuple(option for field in changeable for option in (field.removing, field.replacing) if option)

    @property
    def scope_fields(self) -> list[Reference]:
        """The fields that say where the names in other fields are looked for: the team, then the project."""
        single = (f for f in self.fields.values() if isinstance(f, Reference) and not f.is_many)
        return sorted((field for field in single if field.names.sets_scope), key=lambda field: field.names.lookup_order)

    def reference(self, name: str) -> Reference:
        field = self.fields[name]
        if not isinstance(field, Reference):
            raise TypeError(f"{self.name}.{name} is not a Reference")
        return field

    def resent_with(self, names: Iterable[str]) -> set[str]:
        """The fields that must be sent again when those change. There are some only when the object moves."""
        return {resent for name in names for resent in self.fields[name].resends}

    def find(self, spelling: str) -> Field | None:
        """The field that a caller means by a name in any spelling."""
        word = kebab(spelling).replace(".", "-").removeprefix("nodes-").replace("-nodes", "")
        for guess in (word, f"{word}s", word.removesuffix("s"), word.removesuffix("-name")):
            if field := self.fields.get(guess.replace("-", "_")) or self._by_alias.get(guess):
                return field
        return None

    @cached_property
    def _by_alias(self) -> dict[str, Field]:
        return {alias: field for field in reversed(self.fields.values()) for alias in field.aliases}

    def selection(self, fields: Iterable[Field]) -> Selection:
        return merged(["id", *(part for field in (self.label, *fields) for part in field.select)])

    def written(self, names: Iterable[str] = ()) -> list[Field]:
        """The fields to read around a write of `names`. Long text is read only when it is written or filled in."""
        named = {each for name in names for each in (name, *self.fields[name].fills)}
        return [f for f in self.fields.values() if f.name in named or (f.tracked and not f.is_long_text)]

    def write_selection(self, names: Iterable[str] = ()) -> Selection:
        url = ["url"] if "url" in self.fields else []
        return merged([*self.selection(self.written(names)), "updatedAt", *url, *self.extra])

    def snapshot(self, node: Node, names: Iterable[str] = ()) -> Snapshot:
        """The values around a write of `names`. Any other field counts as empty if Linear no longer gives it."""
        needed, values = set(names), {}
        for field in self.written(needed):
            try:
                values[field.name] = field.value_in(node)
            except FieldUnavailable:
                if field.name in needed:
                    raise
                values[field.name] = FieldValue([], [UNREAD]) if field.is_many else FieldValue(None, UNREAD)
        return values
