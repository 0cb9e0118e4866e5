"""How a field of a Linear object is declared: its spellings, GraphQL, filter, display and comparison."""

from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from lql.model import dates, values
from lql.model.options import Option
from lql.model.results import Json, Row
from lql.model.words import kebab

if TYPE_CHECKING:
    from lql.model.name_rules import NameRule

Node = dict[str, Any]
"""An object as Linear's API returns it."""


class Nested(NamedTuple):
    """A connection inside an object. It is paged to its end whenever the first `first` rows fill it."""

    name: str
    selection: Sequence["str | Nested"]
    first: int


Selection = Sequence[str | Nested]


def merged(parts: Iterable[str | Nested]) -> Selection:
    """Each part once, and each connection once with all that anyone wants from it."""
    plain: dict[str, None] = {}
    nested: dict[str, Nested] = {}
    for part in parts:
        if isinstance(part, str):
            plain[part] = None
        elif earlier := nested.get(part.name):
            nested[part.name] = earlier._replace(selection=merged((*earlier.selection, *part.selection)))
        else:
            nested[part.name] = part
    return [*plain, *nested.values()]


class FieldValue(NamedTuple):
    """A field's value as Linear stores it, and as people read it."""

    value: Json
    shown: Json


Snapshot = dict[str, FieldValue]


class Field:
    """A plain value, stored under `key`.

    option   writes the field; `filters` select by it.
    aliases  other names for it in --fields and --expect; its option's aliases count too.
    tracked  read around every write, so that a side effect on it shows in the receipt.
    filter_key  its dotted path in Linear's filter, such as "state.type". Without one, lql tests the value itself.
    nullable    whether that filter has `null`; False says that the field is never empty, and None that it is unknown.
    sort_key    its name in Linear's sort.
    parse       reads its value in a condition, when it has no option to do so.
    """

    fixable = True
    """A filter on one value leaves only that value in the rows."""

    def __init__(
        self,
        name: str,
        key: str = "",
        *,
        select: Selection = (),
        show: Callable[[Node], Json] | None = None,
        option: Option[Any] | None = None,
        filters: Sequence[Option[Any]] = (),
        aliases: str = "",
        tracked: bool = False,
        filter_key: str = "",
        nullable: bool | None = None,
        sort_key: str = "",
        parse: Callable[[str], Json] | None = None,
    ) -> None:
        self.name, self.key, self.option, self.filters = name, key or name, option, filters
        self.select, self._show, self.tracked = select or (self.key,), show, tracked or option is not None
        self.filter_key, self.nullable = filter_key or (self.key if filters else ""), nullable
        self.sort_key, self.parse = sort_key, parse
        self.aliases = [*aliases.split(), *(option.aliases.split() if option else ())]

    def shown(self, node: Node) -> Json:
        return self._show(node) if self._show else self.stored(node)

    def stored(self, node: Node) -> Json:
        value = node[self.key]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def to_input(self, wanted: Json) -> Row:
        return {self.key: wanted}

    def agrees(self, wanted: Json, stored: Json) -> bool:
        return bool(wanted == stored)

    def clause(self, wanted: Sequence[Json]) -> Row:
        """The filter that matches any of the wanted values; None matches absence."""
        return any_of([{self.key: {"null": True} if value is None else self._comparator(value)} for value in wanted])

    def present(self) -> Row:
        return {self.key: {"null": False}}

    def _comparator(self, value: Json) -> Row:
        return {"eq": value}


class Number(Field):
    """A number."""


class Priority(Number):
    """1 is urgent and 4 is low; 0 is none."""


class Text(Field):
    """A line of text, filtered by what it contains."""

    fixable = False

    def stored(self, node: Node) -> Json:
        return node[self.key] or None

    def to_input(self, wanted: Json) -> Row:
        return {self.key: wanted or ""}

    def _comparator(self, value: Json) -> Row:
        return {"containsIgnoreCase": value}


class Flag(Field):
    """True when `key` is set. Mutations of their own change it, so it is never part of an input."""

    def stored(self, node: Node) -> Json:
        return bool(node[self.key])

    def to_input(self, wanted: Json) -> Row:
        return {}


class Markdown(Field):
    """Long text. Linear re-serialises it, so it is compared by content and shown as a diff."""

    def stored(self, node: Node) -> Json:
        return node[self.key] or ""

    def shown(self, node: Node) -> Json:
        return node[self.key] or None

    def to_input(self, wanted: Json) -> Row:
        return {self.key: wanted or None}


class Day(Field):
    """A calendar day, filtered by periods."""

    fixable = False

    def _comparator(self, value: dates.Period) -> Row:
        bounds = {"gte": value.start, "lt": value.end}
        return {comparator: self._bound(moment) for comparator, moment in bounds.items() if moment}

    def _bound(self, moment: datetime) -> str:
        return str(moment.date())


class Moment(Day):
    """A timestamp, shown in the user's time zone."""

    def __init__(self, name: str, key: str, pattern: str = "%Y-%m-%d", **declared: Any) -> None:
        super().__init__(name, key, **declared)
        self._pattern = pattern

    def shown(self, node: Node) -> Json:
        return node[self.key] and dates.local(node[self.key]).strftime(self._pattern)

    def _bound(self, moment: datetime) -> str:
        return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Reference(Field):
    """Another object: written by id, shown by its `label`, and named by callers as the rule `names` says."""

    def __init__(self, name: str, key: str, label: str, names: "NameRule", also: str = "", **declared: Any) -> None:
        declared.setdefault("select", (f"{key}{{id {label} {also}}}",))
        super().__init__(name, key, **declared)
        self.label, self.names = label, names

    def name_of(self, other: Node) -> Json:
        label = other[self.label]
        return int(label) if isinstance(label, float) else label

    def stored(self, node: Node) -> Json:
        return node[self.key] and node[self.key]["id"]

    def shown(self, node: Node) -> Json:
        return node[self.key] and self.name_of(node[self.key])

    def to_input(self, wanted: Json) -> Row:
        return {f"{self.key}Id": wanted}

    def agrees(self, wanted: Json, stored: Json) -> bool:
        # An issue may be sent by identifier, to save a look-up; Linear then answers with its UUID.
        return bool(wanted == stored or (wanted and stored and not values.is_uuid(wanted)))

    def absent(self) -> Row:
        return {self.key: {"null": True}}

    def matching(self, other: Row) -> Row:
        return {self.key: other}

    def avoiding(self, negated: Row) -> Row:
        # Linear's negative comparators drop rows where the field is unset.
        can_be_unset = self.option is not None and self.option.clears
        return any_of([self.absent(), {self.key: negated}]) if can_be_unset else {self.key: negated}


class References(Reference):
    """A set of other objects. A write replaces it (a list) or adjusts it ({"add": ids, "remove": ids}).

    An adjustment's "lapse" are ids that must go too, as a side effect of the write.
    """

    fixable = False

    def __init__(self, name: str, key: str, label: str, names: "NameRule", also: str = "", **declared: Any) -> None:
        declared["select"] = (Nested(key, (f"id {label} {also}",), 10),)
        super().__init__(name, key, label, names, **declared)

    def stored(self, node: Node) -> Json:
        return sorted(other["id"] for other in node[self.key]["nodes"])

    def shown(self, node: Node) -> Json:
        return sorted((self.name_of(other) for other in node[self.key]["nodes"]), key=str.casefold)

    def to_input(self, wanted: Json) -> Row:
        ids = f"{self.key.removesuffix('s')}Ids"
        if isinstance(wanted, list):
            return {ids: wanted}
        adjustments = {"added": wanted["add"], "removed": wanted["remove"]}
        return {f"{verb}{ids[0].upper()}{ids[1:]}": members for verb, members in adjustments.items() if members}

    def agrees(self, wanted: Json, stored: Json) -> bool:
        if isinstance(wanted, list):
            return set(wanted) == set(stored)
        return set(wanted["add"]) <= set(stored) and {*wanted["remove"], *wanted.get("lapse", ())}.isdisjoint(stored)

    def absent(self) -> Row:
        return {self.key: {"length": {"eq": 0}}}

    def present(self) -> Row:
        return {self.key: {"length": {"gt": 0}}}

    def matching(self, other: Row) -> Row:
        return {self.key: {"some": other}}

    def avoiding(self, negated: Row) -> Row:
        return any_of([self.absent(), {self.key: {"every": negated}}])


def any_of(clauses: Sequence[Row]) -> Row:
    """Linear reads the keys inside one `or` branch as alternatives too, so a branch with several is wrapped."""
    if len(clauses) == 1:
        return clauses[0]
    return {"or": [clause if len(clause) == 1 else {"and": [clause]} for clause in clauses]}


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
            f"{name} on a day, in A..B, or '<DATE'",
            aliases=spellings("", "-at", "-on", "-within", "-in", "-in-last", "-last"),
            clears=ahead,
        ),
        Option(
            f"{name}-after",
            partial(dates.after, ahead=ahead),
            "DATE",
            f"{name} on or after",
            aliases=spellings("-after", "-since", "-from"),
        ),
        Option(
            f"{name}-before",
            partial(dates.before, ahead=ahead),
            "DATE",
            f"{name} before",
            aliases=spellings("-before", "-until", "-to"),
        ),
    )


class ObjectType:
    """A type of Linear's API.

    name    what lql calls it.
    root    the query for one object, from which its mutations and input types are named: issueLabel.
    plural  the query for many, if that is not `root` with an s.
    """

    def __init__(self, name: str, root: str, plural: str = "") -> None:
        self.name, self.root, self.plural = name, root, plural or f"{root}s"

    @property
    def type_name(self) -> str:
        return self.root[0].upper() + self.root[1:]


class Kind(ObjectType):
    """A kind of Linear object.

    names     how callers name one. Without a rule, one is known by its UUID.
    label     the field that names one to people.
    columns   the fields of a list; `detail`, those of a view.
    attached  it hangs off another object, so making or deleting one is a single change to that owner.
    removal   the mutation that takes one away, and the flag that then stays readable, if it can be restored.
    extra     what else a write reads, for output other than the receipt.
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
        removal: tuple[str, str | None] = ("Delete", None),
        extra: Selection = (),
    ) -> None:
        super().__init__(name, root)
        Kind.declared[name] = self
        self.names, self.attached, self.removal, self.extra = names, attached, removal, extra
        self.fields = {field.name: field for field in fields}
        self.label = self.fields[label]
        self.columns, self.detail = columns.split(), (detail or columns).split()
        self.body = next((field for field in self.fields.values() if isinstance(field, Markdown)), None)

    @property
    def options(self) -> tuple[Option[Any], ...]:
        return tuple(field.option for field in self.fields.values() if field.option)

    @property
    def filters(self) -> tuple[Option[Any], ...]:
        return tuple(option for field in self.fields.values() for option in field.filters)

    def find(self, spelling: str) -> Field | None:
        """The field that a caller means by a name in any spelling."""
        word = kebab(spelling).replace(".", "-").removeprefix("nodes-").replace("-nodes", "")
        for guess in (word, f"{word}s", word.removesuffix("s"), word.removesuffix("-name")):
            by_name = self.fields.get(guess.replace("-", "_"))
            if field := by_name or next((field for field in self.fields.values() if guess in field.aliases), None):
                return field
        return None

    def selection(self, fields: Iterable[Field]) -> Selection:
        return merged(["id", *(part for field in (self.label, *fields) for part in field.select)])

    def written(self, names: Iterable[str] = ()) -> list[Field]:
        """The fields to read around a write of `names`. Long text is read only when it is among them."""
        named = set(names)
        return [f for f in self.fields.values() if f.name in named or (f.tracked and not isinstance(f, Markdown))]

    def write_selection(self, names: Iterable[str] = ()) -> Selection:
        return merged([*self.selection(self.written(names)), *(["url"] if "url" in self.fields else []), *self.extra])

    def snapshot(self, node: Node, names: Iterable[str] = ()) -> Snapshot:
        return {field.name: FieldValue(field.stored(node), field.shown(node)) for field in self.written(names)}
