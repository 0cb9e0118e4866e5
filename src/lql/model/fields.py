"""How a field of a Linear object is declared, and the types of field that hold a plain value."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, date, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from lql.errors import Fault, LqlError
from lql.model import dates, values
from lql.model.conditions.tree import ORDERINGS, Condition, Operator, Term, all_of, during, equals, negation
from lql.model.options import Option
from lql.model.results import Json, Row
from lql.model.selections import Node, Selection
from lql.model.words import fold

if TYPE_CHECKING:
    from lql.model.features import Feature
    from lql.model.name_rules import NameRule, Scope

_COMPARATORS = {"~": "containsIgnoreCase", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}


class FieldValue(NamedTuple):
    """A field's value as Linear stores it, and as people read it."""

    value: Json
    shown: Json


Snapshot = dict[str, FieldValue]


class Emptiness(NamedTuple):
    """Linear's filters on a field: an empty one passes one of `empty`, and any other all of `present`."""

    empty: Sequence[Row] = ()
    present: Sequence[Row] = ()


class Field:
    """A short text such as a name, stored under `key`. Every other type of field overrides what differs.

    show     computes the value from what `select` reads, for a field that is not simply `key`.
    explain  the value with what a reader would next look up, for TOON and tables: a blocker with its state.
    option   writes the field; `filters` select by it.
    aliases  other names for it in lists of fields and in conditions; its option's aliases count too.
    tracked  it is read around every write, so that a side effect on it shows in the receipt. So is, by default,
             every field that has an option.
    affects  the fields that Linear may change by itself when this one is written, separated by spaces.
    create_only  only a create can write it, as with a label's team; `update_only`, only an update.
    fills    the fields to which Linear gives values of its own when a new object has this one, as for a template.
    filter_key  its dotted path in Linear's filter, such as "state.type", or "" if lql must test the value itself.
                By default it is `key` for a field with `filters`, and "" for any other.
    nullable    whether that filter has `null`; False says that the field is never empty, and None that it is unknown,
                so that lql tests for emptiness itself. A filter flag that takes `none` implies True.
    prefilter   where lql tests the value itself, a filter that every object with a value passes.
    sort_key    its name in Linear's sort.
    parse       reads its value in a condition, when it has no option to do so.
    feature     what a workspace must have for it. It is then read only when it is asked for.
    """

    is_many = False
    """It holds any number of values, as labels do."""
    is_text = False
    """Free text: a filter flag looks inside it, and a comma in it separates nothing."""
    is_long_text = False
    is_rewritten = False
    is_number = False
    is_summable = False
    is_date = False
    is_past = False
    """A date that records when something happened, so that a bare `7d` or `friday` points back."""
    is_yes_or_no = False
    """Its name alone is a condition: `archived`, `not blocked`."""
    is_ordered = False
    """`<` and `A..B` mean something for it."""
    is_table = False
    """It shows rows or parts, rather than values."""
    is_place = False
    """Any change to it drops the values of the fields that it `affects`, unless they are valid in the new place."""
    is_worth_a_column = False
    """A list that selects by it shows it too."""
    descends = False
    """Its natural order has the largest first."""
    always_first = ""
    """What comes first under both `asc` and `desc`, where people mean the same by either."""
    metavar = "VALUE"
    names: "NameRule | None" = None
    """How callers name its values, if they are other objects."""
    within = apart_by = ""
    resends: Sequence[str] = ()
    removing: Option[Any] | None = None
    replacing: Option[Any] | None = None
    of_named_issues: Selection = ()
    """What to read of the issues that a term names, if `settled` needs them."""
    needs_sub_issues = False
    """`settled` needs all that is below a named issue too, which it finds under `below`."""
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
        update_only: bool = False,
        fills: str = "",
        filter_key: str | None = None,
        nullable: bool | None = None,
        prefilter: Row | None = None,
        sort_key: str = "",
        parse: Callable[[str], Json] | None = None,
        feature: "Feature | None" = None,
    ) -> None:
        self.name, self.key, self.option, self.filters = name, key or name, option, filters
        self.select, self._show, self._is_computed = select or (self.key,), show, bool(select and show)
        self.feature = feature
        self.tracked = bool(option and not feature) if tracked is None else tracked
        self.affects, self.fills = affects.split(), fills.split()
        self.create_only, self.update_only = create_only, update_only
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
        value = self._show(node) if self._show and self._is_computed else node[self.key]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def value_in(self, node: Node) -> FieldValue:
        return FieldValue(self.stored(node), self.shown(node))

    def as_column(self, spelling: str) -> "Field":
        """What a column of that name shows."""
        return self

    def in_words(self, shown: Json) -> Json:
        """How a receipt gives the value to a reader, who may have had another scale in mind."""
        return shown

    def name_of(self, other: Node) -> Json:
        """How it shows one of the objects that `names` finds."""
        return other["id"]

    def selection_as(self, key: str) -> str:
        """What `shown` needs, where Linear has such a value under another key, as in an issue's history."""
        return key

    # Writing

    @property
    def input_key(self) -> str:
        """The key of a mutation's input that writes the whole value."""
        return self.key

    def to_input(self, wanted: Json) -> Row:
        """The part of a mutation's input that writes the wanted value."""
        return {self.input_key: wanted}

    def agrees(self, wanted: Json, stored: Json) -> bool:
        """Whether the stored value is known to be the wanted one. One that cannot be compared is not."""
        return bool(wanted == stored)

    def as_answered(self, wanted: Json, node: Node) -> Json:
        """The wanted value in the form that is stored, where only Linear's answer `node` can tell."""
        return wanted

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

    # Reading a condition. A comparison that would mean nothing is refused.

    @property
    def parser(self) -> Callable[[str], Json]:
        """How a value is read: as the declaration says, else as the field's flags do."""
        option = self.filters[0] if self.filters else self.option
        return self.parse or (option.parse if option and not option.is_switch else self._usual_parser())

    def _usual_parser(self) -> Callable[[str], Json]:
        return values.name

    @property
    def takes_issues(self) -> bool:
        """Whether it is compared with references to issues, as `parent` is."""
        return self.parser is values.issue

    def is_empty(self) -> Condition:
        return equals(self, None)

    def is_set(self) -> Condition:
        return negation(self.is_empty())

    def equal_to(self, text: str) -> Condition:
        value = self.parser(text)
        if self.takes_issues and value.isdigit():
            raise values.invalid(text, "lacks its team: give the whole identifier, such as PROD-42.")
        return equals(self, value)

    def containing(self, text: str) -> Condition:
        if self.is_ordered or self.is_yes_or_no or self.takes_issues or self.parse:
            raise self._no_such_operator("~")
        return Term(self, Operator.CONTAINS, (text,))

    def ordered(self, operator: str, text: str) -> Condition:
        """The condition for `<`, `<=`, `>` or `>=`."""
        if not self.is_ordered:
            raise self._no_such_operator(operator)
        return Term(self, Operator(operator), (self._number(text),))

    def between(self, first: str, last: str) -> Condition:
        """Both ends are included, and may come in either order."""
        if not self.is_ordered:
            raise self._no_such_operator("between")
        low, high = sorted(map(self._number, (first, last)))
        return all_of([Term(self, Operator.AT_LEAST, (low,)), Term(self, Operator.AT_MOST, (high,))])

    def _number(self, text: str) -> float:
        if not re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]{1,9})?", text):
            raise values.invalid(text, "is not a number.")
        return float(text) if "." in text and not float(text).is_integer() else int(float(text))

    def _no_such_operator(self, operator: str) -> LqlError:
        message = f"{self.name} cannot be compared with {operator}; use =, != or in (A, B)."
        return LqlError(Fault.INVALID_VALUE, message)

    def settled(self, term: Term, issue_named: Callable[[str], Node]) -> Condition:
        """What the term asks, now that `of_named_issues` has been read."""
        return term

    # Testing an object here

    def passes(self, term: Term, node: Node, ids: Collection[str]) -> bool:
        """Whether the object passes the term. `ids` are the objects that the term's names were found to mean."""
        held = [self.comparable(each) for each in self._held(node) if each not in (None, "")]
        if not held:
            return None in term.values
        return any(self._compares(each, term.operator, self.comparable(one)) for each in held for one in term.given)

    def _held(self, node: Node) -> list[Json]:
        shown = self.shown(node)
        return shown if self.is_many else [shown]

    def comparable(self, value: Json) -> Json:
        """A stored value or a term's, in the one form in which they are compared here and sent in a filter."""
        return value

    def _compares(self, held: Json, operator: Operator, wanted: Json) -> bool:
        if operator is Operator.EQUALS:
            return bool(held == wanted or str(held).lower() == str(wanted).lower())
        if operator is Operator.CONTAINS:
            # A name is found with any accents and dashes, unless Linear tests it too: the two must agree.
            is_loose = not (self.filter_key or self.is_text or self.is_table) and fold(wanted)
            same = fold if is_loose else str.lower
            return same(wanted) in same(str(held))
        return ORDERINGS[operator](held, wanted)

    # Testing in Linear

    def filter_path(self, operator: Operator, *, negated: bool) -> list[str]:
        """Where in Linear's filter the comparison goes."""
        return self.filter_key.split(".")

    def comparators(self, term: Term) -> list[tuple[str, Json]]:
        """Linear's comparators and their values, of which a field that passes the term passes one."""
        given = [self.comparable(value) for value in term.given]
        if term.operator is not Operator.EQUALS:
            return [(_COMPARATORS[term.operator], value) for value in given]
        if self.is_text:
            return [("eqIgnoreCase", value) for value in given]
        return [("in", given) if len(given) > 1 else ("eq", given[0])]

    def emptiness(self) -> Emptiness | None:
        """None if Linear cannot tell whether it is empty."""
        if self.nullable is None or self.is_many:
            return None
        if not self.nullable:
            return Emptiness()
        if self.is_text:
            return Emptiness([{"null": True}, {"eq": ""}], [{"null": False}, {"neq": ""}])
        return Emptiness([{"null": True}], [{"null": False}])

    # Sorting

    def rank(self, node: Node) -> Any:
        """What the object is sorted by. None goes last."""
        return self.rank_of(self.shown(node))

    def rank_of(self, shown: Json) -> Any:
        """A text's numbers are padded, so that ENG-9 comes before ENG-10 and 9% before 45%."""
        if shown in (None, "", [], {}):
            return None
        if isinstance(shown, int | float):
            return shown
        return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), str(shown).casefold())

    def sort_input(self, *, descending: bool) -> Row:
        """Its entry in Linear's sort."""
        return {"order": "Descending" if descending else "Ascending"}


class Number(Field):
    is_number = is_ordered = is_summable = is_worth_a_column = descends = True
    metavar = "N"

    def equal_to(self, text: str) -> Condition:
        return equals(self, self._number(text))

    def _number(self, text: str) -> float:
        size = self.parser(text) if values.accepts(self.parser)(text) else None  # such as XL, or 3pts
        return size if isinstance(size, int) else super()._number(text)


class Count(Number):
    """How many there are of something, so that none is 0."""

    def is_empty(self) -> Condition:
        return equals(self, 0)


class Position(Number):
    """A place in an order that people arrange by hand. The number means nothing by itself."""

    is_summable = is_worth_a_column = descends = False

    def _number(self, text: str) -> float:
        return float(text) if re.fullmatch(r"-?[0-9]{1,20}(\.[0-9]{1,20})?", text) else super()._number(text)


class Percent(Number):
    """A share, which is shown and compared in whole percent. `scale` turns Linear's number into that."""

    is_summable = descends = False

    def __init__(self, name: str, scale: int = 100, **declared: Any) -> None:
        super().__init__(name, show=lambda node: f"{round(node[name] * scale)}%", **declared)

    def is_empty(self) -> Condition:
        return equals(self, 0)

    def _number(self, text: str) -> float:
        number = super()._number(text.removesuffix("%"))
        if 0 < number < 1 and not text.endswith("%"):
            raise values.invalid(text, "could be a share or a percentage.", f"{number * 100:g}%")
        return number

    def _held(self, node: Node) -> list[Json]:
        return [int(self.shown(node).removesuffix("%"))]


class Priority(Number):
    """1 is urgent and 4 is low; 0 is none, which is in no range."""

    is_summable = False
    always_first = "most urgent"  # it is both the highest priority and the lowest number
    _RANKED = (1, 2, 3, 4)

    def is_empty(self) -> Condition:
        return equals(self, 0)

    def _number(self, text: str) -> float:
        return values.priority(text)

    def ordered(self, operator: str, text: str) -> Condition:
        """Words compare by urgency and numbers as numbers: `>= high` and `<= 2` are both urgent and high."""
        bound, holds = self._number(text), ORDERINGS[operator]
        if text[:1] in "Pp" and text[1:].isdigit():
            message = f"Above {text} is more urgent to some, and less to others. Compare with a word, such as high."
            raise LqlError(Fault.INVALID_VALUE, message)
        scale = int if text[-1].isdigit() else self.rank_of
        if not (ranked := [number for number in self._RANKED if holds(scale(number), scale(bound))]):
            raise LqlError(Fault.INVALID_VALUE, f"No priority is {operator} {text}. For those without: = none.")
        words = ", ".join(map(self.in_words, ranked))
        note = f"{self.name} {operator} {text} compares numbers, so it is {words}, and leaves out those with none"
        return equals(self, *ranked)._replace(note=note if scale is int else "")

    def between(self, first: str, last: str) -> Condition:
        highest, lowest = sorted(map(self._number, (first, last)))
        if not highest:
            raise LqlError(Fault.INVALID_VALUE, "No priority is in no range; list them, as in: in (none, low).")
        return equals(self, *(number for number in self._RANKED if highest <= number <= lowest))

    def as_column(self, spelling: str) -> Field:
        """To Linear, the label of a priority is its word."""
        return Field(spelling, "priorityLabel") if spelling.lower().endswith(("label", "name")) else self

    def in_words(self, shown: Json) -> Json:
        return None if shown is None else ("none", "urgent", "high", "medium", "low")[int(shown)]

    def rank_of(self, shown: Json) -> Any:
        return -(shown or 5)

    def sort_input(self, *, descending: bool) -> Row:
        return super().sort_input(descending=descending) | {"noPriorityFirst": not descending}


class Text(Field):
    """A line of text, filtered by what it contains."""

    is_text = is_worth_a_column = True

    def stored(self, node: Node) -> Json:
        return node[self.key] or None

    def to_input(self, wanted: Json) -> Row:
        return {self.key: wanted or ""}


class YesNo(Field):
    """True when `key` is set. If it is `nullable`, that is a date which may be there, such as archivedAt."""

    is_yes_or_no = True
    _truth = staticmethod(values.choice({"true": "yes 1", "false": "no 0"}))

    def stored(self, node: Node) -> Json:
        return bool(super().stored(node))

    def is_empty(self) -> Condition:
        return equals(self, False)

    def is_set(self) -> Condition:
        return equals(self, True)

    def equal_to(self, text: str) -> Condition:
        return equals(self, self._truth(text) == "true")

    def comparators(self, term: Term) -> list[tuple[str, Json]]:
        return [("null", not on) if self.nullable else ("eq", on) for on in term.given]

    def emptiness(self) -> Emptiness | None:
        return Emptiness()


class Flag(YesNo):
    """Mutations of their own change it, so it is never part of an input."""

    def to_input(self, wanted: Json) -> Row:
        return {}


class Markdown(Field):
    """Long text. Linear re-serialises it, so it is compared by content and shown as a diff.

    With `can_clear=False` Linear ignores an empty text, and offers no other way to remove one.
    With `is_rewritten=False` Linear stores the text byte for byte, as it does a comment.
    With `has_inline_comments` the object's `comments` may quote passages of this text.
    """

    is_text = is_long_text = True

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

    is_date = is_ordered = is_worth_a_column = True
    metavar = "WHEN"

    def equal_to(self, text: str) -> Condition:
        return during(self, dates.within(text, ahead=not self.is_past, to_the_instant=self.is_past))

    def ordered(self, operator: str, text: str) -> Condition:
        return during(self, dates.compared(operator, text, ahead=not self.is_past))

    def between(self, first: str, last: str) -> Condition:
        return self.equal_to(f"{first}..{last}")

    def day_in(self, node: Node) -> date | None:
        """The day that it shows, in the user's time zone."""
        return date.fromisoformat(shown[:10]) if (shown := self.shown(node)) else None

    def _held(self, node: Node) -> list[Json]:
        return [self.stored(node)]

    def comparable(self, value: datetime | str) -> Json:
        return value if isinstance(value, str) else str(value.date())

    def rank(self, node: Node) -> Any:
        return self.stored(node)


class Moment(Day):
    """A timestamp, shown in the user's time zone. A day that is written to it means that day's start there."""

    is_past = descends = True

    def __init__(self, name: str, key: str = "", pattern: str = "%Y-%m-%d", **declared: Any) -> None:
        super().__init__(name, key, **declared)
        self._pattern = pattern

    def shown(self, node: Node) -> Json:
        return (stamp := self.stored(node)) and dates.local(stamp).strftime(self._pattern)

    def comparable(self, value: datetime | str) -> Json:
        moment = dates.local(value) if isinstance(value, str) else value
        return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def to_input(self, wanted: Json) -> Row:
        return super().to_input(wanted and self.comparable(wanted))

    def agrees(self, wanted: Json, stored: Json) -> bool:
        return super().agrees(wanted and self.comparable(wanted), stored and self.comparable(stored))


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
            aliases=spellings("-before"),
        ),
    )
