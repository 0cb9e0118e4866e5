"""How a field of a Linear object is declared: its spellings, GraphQL, display and comparison."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from lql.errors import Fault, LqlError
from lql.model import dates, values
from lql.model.members import AdjustMembers, ReplaceMembers, from_json, replace_with
from lql.model.options import Option
from lql.model.results import Json, Row
from lql.model.words import kebab

if TYPE_CHECKING:
    from lql.model.conditions.tree import Condition
    from lql.model.name_rules import NameRule, Scope

Node = dict[str, Any]
"""An object as Linear's API returns it."""


class Nested(NamedTuple):
    """A connection inside an object. It is paged to its end whenever the first `first` rows fill it.

    flags      its Boolean arguments, such as ("includeDisabled", True).
    root_list  the object lacks this connection, so the rows are read afterwards from the list of that type, filtered
               by that key for the object.
    sample_as  an alias. Only the newest `first` rows are read, under that key, and no further page is asked for.
    where      the filter of a sample, as GraphQL. It is a constant of lql's, never a caller's text.
    """

    name: str
    selection: Sequence["str | Nested"]
    first: int
    flags: tuple[tuple[str, bool], ...] = ()
    root_list: tuple["ObjectType", str] | None = None
    sample_as: str = ""
    where: str = ""

    @property
    def key(self) -> str:
        """Where its rows are in the object."""
        return self.sample_as or self.name


Selection = Sequence[str | Nested]


def merged(parts: Iterable[str | Nested]) -> Selection:
    """Each part once, and each connection once with all that anyone wants from it."""
    plain: dict[str, None] = {}
    nested: dict[str, Nested] = {}
    for part in parts:
        if isinstance(part, str):
            plain[part] = None
        elif earlier := nested.get(part.key):
            nested[part.key] = earlier._replace(
                selection=merged((*earlier.selection, *part.selection)), flags=earlier.flags or part.flags
            )
        else:
            nested[part.key] = part
    return [*plain, *nested.values()]


class FieldValue(NamedTuple):
    """A field's value as Linear stores it, and as people read it."""

    value: Json
    shown: Json


Snapshot = dict[str, FieldValue]


class Field:
    """A plain value, stored under `key`.

    explain  the value with what a reader would next look up, for TOON and tables: a blocker with its state.
    option   writes the field; `filters` select by it.
    aliases  other names for it in --fields and --expect; its option's aliases count too.
    tracked  it is read around every write, so that a side effect on it shows in the receipt. So is, by default,
             every field that has an option.
    affects  the fields that Linear may change by itself when this one is written, separated by spaces.
    create_only  only a create can write it, as with a label's team.
    fills    the fields to which Linear gives values of its own when a new object has this one, as for a template.
    filter_key  its dotted path in Linear's filter, such as "state.type", or "" if lql must test the value itself.
                By default it is `key` for a field with `filters`, and "" for any other.
    nullable    whether that filter has `null`; False says that the field is never empty, and None that it is unknown,
                so that lql tests for emptiness itself. A filter flag that takes `none` implies True.
    prefilter   where lql tests the value itself, a filter that every object with a value passes.
    sort_key    its name in Linear's sort.
    parse       reads its value in a condition, when it has no option to do so.
    """

    is_many = False
    """It holds any number of values, as labels do."""
    is_lasting_condition = False
    """A write that relied on it no longer stands once it has changed, as with a claim."""

    def __init__(
        self,
        name: str,
        key: str = "",
        *,
        select: Selection = (),
        show: Callable[[Node], Json] | None = None,
        explain: Callable[[Node], Json] | None = None,
        option: Option[Any] | None = None,
        filters: Sequence[Option[Any]] = (),
        aliases: str = "",
        tracked: bool | None = None,
        affects: str = "",
        create_only: bool = False,
        fills: str = "",
        filter_key: str | None = None,
        nullable: bool | None = None,
        prefilter: Row | None = None,
        sort_key: str = "",
        parse: Callable[[str], Json] | None = None,
    ) -> None:
        self.name, self.key, self.option, self.filters = name, key or name, option, filters
        self.select, self._show, self.tracked = (
            select or (self.key,),
            show,
            bool(option) if tracked is None else tracked,
        )
        self.affects, self.create_only, self.fills = affects.split(), create_only, fills.split()
        self.filter_key = (self.key if filters else "") if filter_key is None else filter_key
        self.prefilter = prefilter or {}
        self.nullable = True if nullable is None and any(each.clears for each in filters) else nullable
        self.sort_key, self.parse, self.explain = sort_key, parse, explain
        self.aliases = [*aliases.split(), *(option.aliases.split() if option else ())]

    def shown(self, node: Node) -> Json:
        """The value as people read it."""
        return self._show(node) if self._show else self.stored(node)

    def stored(self, node: Node) -> Json:
        """The value as it is compared and journalled."""
        value = node[self.key]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    @property
    def input_key(self) -> str:
        """The key of a mutation's input that writes the whole value."""
        return self.key

    def to_input(self, wanted: Json) -> Row:
        """The part of a mutation's input that writes the wanted value."""
        return {self.input_key: wanted}

    def agrees(self, wanted: Json, stored: Json) -> bool:
        return bool(wanted == stored)

    def check(self, wanted: Json, scope: "Scope") -> None:
        """Refuse a value that Linear would not store as it is, for an object in that scope."""

    def check_replacing(self, wanted: Json, stored: Json) -> None:
        """Refuse a change that Linear would ignore."""

    def restoring(self, earlier: Json, stored: Json, *, whole: bool = False) -> Json:
        """The value to want, so that the field holds again what it held earlier."""
        return earlier

    def still_is(self, relied_on: Json, stored: Json) -> bool:
        """Whether the field is still as a conditional write found it."""
        return bool(relied_on == stored)

    def is_adjustment(self, wanted: Json) -> bool:
        """Whether the write leaves room for what others change meanwhile, as adding a label does."""
        return False

    def rebased(self, wanted: Json, stored: Json) -> Json:
        """An adjustment, made again for the value that the field holds now."""
        return wanted


class Number(Field):
    """A number."""


class Priority(Number):
    """1 is urgent and 4 is low; 0 is none."""


class Text(Field):
    """A line of text, filtered by what it contains."""

    def stored(self, node: Node) -> Json:
        return node[self.key] or None

    def to_input(self, wanted: Json) -> Row:
        return {self.key: wanted or ""}


class Flag(Field):
    """True when `key` is set. Mutations of their own change it, so it is never part of an input."""

    def stored(self, node: Node) -> Json:
        return bool(node[self.key])

    def to_input(self, wanted: Json) -> Row:
        return {}


class Markdown(Field):
    """Long text. Linear re-serialises it, so it is compared by content and shown as a diff.

    With `can_clear=False` Linear ignores an empty text, and offers no other way to remove one.
    With `is_rewritten=False` Linear stores the text byte for byte, as it does a comment.
    With `has_inline_comments` the object's `comments` may quote passages of this text.
    """

    def __init__(
        self,
        name: str,
        key: str = "",
        *,
        can_clear: bool = True,
        is_rewritten: bool = True,
        has_inline_comments: bool = False,
        **declared: Any,
    ) -> None:
        super().__init__(name, key, **declared)
        self.can_clear, self.is_rewritten, self.has_inline_comments = can_clear, is_rewritten, has_inline_comments

    def stored(self, node: Node) -> Json:
        return node[self.key] or ""

    def shown(self, node: Node) -> Json:
        return node[self.key] or None

    def to_input(self, wanted: Json) -> Row:
        return {self.key: wanted or ""}  # Linear ignores null

    def check_replacing(self, wanted: Json, stored: Json) -> None:
        if not self.can_clear and stored.strip() and not (wanted or "").strip():
            message = f"Linear's API cannot empty this {self.name}: it ignores an empty text. Nothing was written."
            hint = "Replace it with a short text, such as '(none)', or empty it in Linear's app."
            raise LqlError(Fault.INVALID_VALUE, message, field=self.name, hint=hint)


class Day(Field):
    """A calendar day, filtered by periods."""


class Moment(Day):
    """A timestamp, shown in the user's time zone."""

    def __init__(self, name: str, key: str, pattern: str = "%Y-%m-%d", **declared: Any) -> None:
        super().__init__(name, key, **declared)
        self._pattern = pattern

    def shown(self, node: Node) -> Json:
        return node[self.key] and dates.local(node[self.key]).strftime(self._pattern)


class Reference(Field):
    """Another object: written by its id, shown by its `label`, and named by callers as the rule `names` says.

    also     what else to read of the other object.
    within   the field that holds the other object's owner, as `project` does for a milestone.
    resends  when this field changes, Linear drops those fields unless the write sends them again.
    input_key  the key that writes it, if that is not `key` with Id or Ids.
    """

    def __init__(
        self,
        name: str,
        key: str,
        label: str,
        names: "NameRule",
        also: str = "",
        *,
        within: str = "",
        resends: str = "",
        input_key: str = "",
        **declared: Any,
    ) -> None:
        declared.setdefault("select", (f"{key}{{id {label} {also}}}",))
        super().__init__(name, key, **declared)
        self.label, self.names, self.within, self.resends = label, names, within, resends.split()
        self._input_key = input_key

    def name_of(self, other: Node) -> Json:
        label = other[self.label]
        return int(label) if isinstance(label, float) else label

    def value_of(self, other: Node) -> FieldValue:
        return FieldValue(other["id"], self.name_of(other))

    def stored(self, node: Node) -> Json:
        return node[self.key] and node[self.key]["id"]

    def shown(self, node: Node) -> Json:
        return node[self.key] and self.name_of(node[self.key])

    @property
    def input_key(self) -> str:
        return self._input_key or f"{self.key}Id"

    def agrees(self, wanted: Json, stored: Json) -> bool:
        # An issue may be sent by identifier, to save a look-up; Linear then answers with its UUID.
        return bool(wanted == stored or (wanted and stored and not values.is_uuid(wanted)))


class References(Reference):
    """A set of other objects. What a write wants of it is a `SetChange`.

    adjustable  Linear's input can add and remove members, as addedLabelIds does. Otherwise it takes the whole list.
    gains_members  Linear may add members of its own to those that a new object is given.
    removing    the option that takes members out; `replacing`, the one that gives the whole set. `option` adds.
    """

    is_many = True

    def __init__(
        self,
        name: str,
        key: str,
        label: str,
        names: "NameRule",
        also: str = "",
        *,
        adjustable: bool = False,
        gains_members: bool = False,
        removing: Option[Any] | None = None,
        replacing: Option[Any] | None = None,
        **declared: Any,
    ) -> None:
        flags = tuple((flag, True) for flag in names.list_flags)  # a whole list must keep its suspended users
        declared.setdefault("select", (Nested(key, (f"id {label} {also}",), 10, flags),))
        super().__init__(name, key, label, names, **declared)
        self.gains_members = gains_members
        self._adjustable, self.removing, self.replacing = adjustable, removing, replacing

    def members(self, node: Node) -> list[Node]:
        return list(node[self.key]["nodes"])

    def names_of(self, others: Iterable[Node]) -> list[str]:
        return sorted(map(self.name_of, others), key=str.casefold)

    def stored(self, node: Node) -> Json:
        return sorted(other["id"] for other in self.members(node))

    def shown(self, node: Node) -> Json:
        return self.names_of(self.members(node))

    def adjustment(self, add: Iterable[str], remove: Iterable[str], stored: Collection[str]) -> AdjustMembers:
        """The change that adds and removes those members, in a set that holds `stored`."""
        others = None if self._adjustable else frozenset[str]()
        return AdjustMembers(frozenset(add), frozenset(remove), others=others).rebased(stored)

    @property
    def input_key(self) -> str:
        return self._input_key or f"{self.key.removesuffix('s')}Ids"

    def to_input(self, wanted: Json) -> Row:
        wanted, ids = from_json(wanted), self.input_key
        if isinstance(wanted, ReplaceMembers):
            return {ids: sorted(wanted.ids)}
        if wanted.others is not None:
            return {ids: sorted(wanted.others | wanted.add)}
        parts = {"added": wanted.add, "removed": wanted.remove}
        return {f"{verb}{ids[0].upper()}{ids[1:]}": sorted(part) for verb, part in parts.items() if part}

    def agrees(self, wanted: Json, stored: Json) -> bool:
        return from_json(wanted).is_met_by(stored)

    def restoring(self, earlier: Json, stored: Json, *, whole: bool = False) -> Json:
        """The set is adjusted unless `whole`, so that a member which someone adds this very moment survives."""
        if whole:
            return replace_with(earlier).to_json()
        return self.adjustment(set(earlier) - set(stored), set(stored) - set(earlier), stored).to_json()

    def is_adjustment(self, wanted: Json) -> bool:
        return isinstance(from_json(wanted), AdjustMembers)

    def rebased(self, wanted: Json, stored: Json) -> Json:
        change = from_json(wanted)
        return change.rebased(stored).to_json() if isinstance(change, AdjustMembers) else wanted


def period_filters(name: str, *, ahead: bool = False, aliases: str = "") -> tuple[Option[Any], ...]:
    """--NAME, --NAME-after and --NAME-before. An alias that ends in a dash is one only with an ending."""
    stems = [name, *aliases.split()]

    def spellings(*endings: str) -> str:
        return " ".join(stem.rstrip("-") + end for stem in stems for end in endings if end or stem[-1] != "-")

    return (
        Option(
            name,
            partial(dates.within, ahead=ahead),
            "WHEN",
            "a day, A..B, '<DATE' or 7d; also with -after or -before",
            aliases=spellings("", "-at", "-on", "-within", "-in", "-in-last", "-last"),
            clears=ahead,
        ),
        Option(
            f"{name}-after",
            partial(dates.after, ahead=ahead),
            "DATE",
            "",
            aliases=spellings("-after", "-since", "-from"),
        ),
        Option(
            f"{name}-before",
            partial(dates.before, ahead=ahead),
            "DATE",
            "",
            aliases=spellings("-before", "-until", "-to"),
        ),
    )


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
    """

    verb: str = "Delete"
    flag: str | None = None
    returns_object: bool = False
    can_remake: bool = False
    takes_along: str = ""
    parent_key: str = ""


FOR_GOOD = Removal()
TO_TRASH = Removal(flag="trashed", returns_object=True)
REMAKEABLE = Removal(can_remake=True)


class Dependents(NamedTuple):
    """Objects that depend on one: undo must not remove that from under them, and a delete names them.

    sentence  what to say of the object, with {} for the `label` of the first of them.
    by        the object's own connection that lists them, or their type, which is then filtered by `where`.
    labels    for a label: the connection in which they have it, or a sub-team's copy of it.
    """

    sentence: str
    label: str
    by: str | ObjectType
    where: Callable[[Row], Row] = dict
    list_flags: Sequence[str] = ()
    labels: str = ""


ITS_COMMENTS = Dependents("has been commented on since", "id", "comments")


class Kind(ObjectType):
    """A kind of Linear object.

    names     how callers name one. Without a rule, one is known by its UUID.
    label     the field that names one to people.
    columns   the fields of a list; `detail`, those of a view.
    attached  it hangs off another object, so making or deleting one is a single change to that owner.
    owners    the fields that may hold that owner.
    view      the commands that show one, with {label} and fields in braces. The first that can be filled in is used.
    dependents  what may come to depend on one. The first are those that lose it when it is deleted.
    linked    the fields that Linear may change when a relation to the object is made.
    shown_on_create  the fields that the receipt of a new one states beside its changes.
    is_exclusive  several agents may try to create the one id, and only the winner may go on.
    extra     what else a write reads, for output other than the receipt.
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
        label: str = "id",
        columns: str = "",
        detail: str = "",
        attached: bool = False,
        owners: str = "",
        view: Sequence[str] = (),
        removal: Removal = FOR_GOOD,
        dependents: Sequence[Dependents] = (),
        linked: str = "",
        not_found_hint: str | None = None,
        listed_in: tuple[ObjectType, str] | None = None,
        shown_on_create: str = "",
        is_exclusive: bool = False,
        extra: Selection = (),
        conditions: Mapping[str, Callable[[], "Condition"]] = {},
    ) -> None:
        super().__init__(name, root)
        Kind.declared[name] = self
        if names:
            self.is_paged, self.takes_filter = names.is_paged, names.takes_filter
        self.names, self.attached, self.removal, self.extra = names, attached, removal, extra
        self.owners, self.dependents, self.linked = owners.split(), dependents, linked.split()
        self.not_found_hint, self.conditions, self.listed_in = not_found_hint, conditions, listed_in
        self.shown_on_create, self.is_exclusive = shown_on_create.split(), is_exclusive
        self.view = view or (f"{name} view {{label}}",)
        self.fields = {field.name: field for field in fields}
        self.label = self.fields[label]
        self.columns, self.detail = columns.split(), (detail or columns).split()
        self.body = next((field for field in self.fields.values() if isinstance(field, Markdown)), None)

    @property
    def options(self) -> tuple[Option[Any], ...]:
        """The options that write a field of an existing object."""
        return tuple(field.option for field in self.fields.values() if field.option and not field.create_only)

    @property
    def create_options(self) -> tuple[Option[Any], ...]:
        return tuple(field.option for field in self.fields.values() if field.option)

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
        sets = (field for field in self.fields.values() if isinstance(field, References))
        return tuple(option for field in sets for option in (field.removing, field.replacing) if option)

    @property
    def scope_fields(self) -> list[Reference]:
        """The fields that say where the names in other fields are looked for: the team, then the project."""
        single = (f for f in self.fields.values() if isinstance(f, Reference) and not isinstance(f, References))
        return sorted((field for field in single if field.names.sets_scope), key=lambda field: field.names.lookup_order)

    def reference(self, name: str) -> Reference:
        field = self.fields[name]
        if not isinstance(field, Reference):
            raise TypeError(f"{self.name}.{name} is not a Reference")
        return field

    def resent_with(self, names: Iterable[str]) -> set[str]:
        """The fields that must be sent again when those change. There are some only when the object moves."""
        fields = (self.fields[name] for name in names)
        return {name for field in fields if isinstance(field, Reference) for name in field.resends}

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
        return [f for f in self.fields.values() if f.name in named or (f.tracked and not isinstance(f, Markdown))]

    def write_selection(self, names: Iterable[str] = ()) -> Selection:
        return merged([*self.selection(self.written(names)), *(["url"] if "url" in self.fields else []), *self.extra])

    def snapshot(self, node: Node, names: Iterable[str] = ()) -> Snapshot:
        return {field.name: FieldValue(field.stored(node), field.shown(node)) for field in self.written(names)}
