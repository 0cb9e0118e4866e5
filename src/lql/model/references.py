"""The types of field that hold other objects."""

from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any

from lql.model import values
from lql.model.conditions.tree import Condition, Operator, Term
from lql.model.fields import Emptiness, Field, FieldValue
from lql.model.members import AdjustMembers, ReplaceMembers, from_json, replace_with
from lql.model.options import Option
from lql.model.results import Json, Row
from lql.model.selections import Nested, Node

if TYPE_CHECKING:
    from lql.model.name_rules import NameRule


class Reference(Field):
    """Another object: written by its id, shown by its `label`, and named by callers as the rule `names` says.

    also     what else to read of the other object.
    within   the field that holds the other object's owner, as `project` does for a milestone.
    apart_by the field that tells apart different objects of one name, as `team` does cycles. By default, `within`.
    resends  when this field changes, Linear drops those fields unless the write sends them again.
    input_key  the key that writes it, if that is not `key` with Id or Ids.
    for_app  the field that `me` goes to when the key's user is an app, which cannot be in this one.
    listed_in  the other object's connection that lists this one, if that is not simply named for its kind.
    """

    is_place = True
    names: "NameRule"
    is_worth_a_column = True

    def __init__(
        self,
        name: str,
        key: str,
        label: str,
        names: "NameRule",
        also: str = "",
        *,
        within: str = "",
        apart_by: str = "",
        resends: str = "",
        input_key: str = "",
        listed_in: str = "",
        for_app: "Reference | None" = None,
        **declared: Any,
    ) -> None:
        declared.setdefault("select", (f"{key}{{id {label} {also}}}",))
        super().__init__(name, key, **declared)
        self.label, self.names, self.within, self.resends = label, names, within, resends.split()
        self.apart_by, self.for_app = apart_by or within, for_app
        self._input_key, self.is_ordered, self.listed_in = input_key, label == "number", listed_in

    def meant_for(self, other: Node) -> "Reference":
        return self.for_app if self.for_app and other.get("isMe") and other.get("app") else self

    def name_of(self, other: Node) -> Json:
        label = other[self.label]
        return int(label) if isinstance(label, float) else label

    def value_of(self, other: Node) -> FieldValue:
        return FieldValue(other["id"], self.name_of(other))

    def stored(self, node: Node) -> Json:
        return node[self.key] and node[self.key]["id"]

    def shown(self, node: Node) -> Json:
        return node[self.key] and self.name_of(node[self.key])

    def selection_as(self, key: str) -> str:
        return f"{key}{{{self.label}}}"

    @property
    def input_key(self) -> str:
        return self._input_key or f"{self.key}Id"

    def as_answered(self, wanted: Json, node: Node) -> Json:
        """An issue may be sent by an identifier that it has or once had, to save a look-up."""
        if not (self.takes_issues and wanted and (other := node[self.key])):
            return wanted
        identifiers = (other["identifier"], *other.get("previousIdentifiers", ()))
        return other["id"] if wanted.upper() in map(str.upper, identifiers) else wanted

    def _usual_parser(self) -> Callable[[str], Json]:
        return values.issue if self.label == "identifier" else values.person if self.names.root == "user" else str

    def containing(self, text: str) -> Condition:
        if self.names.found_by_id:
            raise self._no_such_operator("~")
        return super().containing(text)

    def passes(self, term: Term, node: Node, ids: Collection[str]) -> bool:
        if term.operator is not Operator.EQUALS:
            return super().passes(term, node, ids)
        if not (stored := self.stored(node)):
            return None in term.values
        return any(each in ids for each in (stored if self.is_many else [stored]))

    def filter_path(self, operator: Operator, *, negated: bool) -> list[str]:
        """Names are compared as their rule says, and anything else with the label."""
        return [*self._path_to_other(negated=negated), *([] if operator is Operator.EQUALS else [self.label])]

    def _path_to_other(self, *, negated: bool) -> list[str]:
        return self.filter_key.split(".")


class State(Reference):
    """A workflow state, which is sorted by its type first. Linear's own sort has another order, so it is not used."""

    is_place = False

    def rank(self, node: Node) -> Any:
        return values.state_rank(node[self.key]["type"]), self.shown(node)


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

    def _path_to_other(self, *, negated: bool) -> list[str]:
        return [*self.filter_key.split("."), "every" if negated else "some"]

    def emptiness(self) -> Emptiness | None:
        return Emptiness([{"length": {"eq": 0}}], [{"length": {"gt": 0}}])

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
