"""How a field of a Linear object is declared, and the types of field that hold a plain value."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from lql.errors import Fault, LqlError
from lql.model import dates
from lql.model.options import Option
from lql.model.results import Json, Row
from lql.model.selections import Node, Selection

if TYPE_CHECKING:
    from lql.model.name_rules import Scope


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
    write_hooks = ""
    """Names the class with the rules that it brings to writes, if it has any. See `writes/hooks.py`."""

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
