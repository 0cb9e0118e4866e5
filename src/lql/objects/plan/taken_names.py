"""A write must not give an object the name of another in the same place, since that name would then mean neither."""

from collections.abc import Container, Iterable, Iterator, Sequence

from lql.errors import Fault, LqlError
from lql.linear import reads
from lql.linear.filters import all_clauses, any_clause
from lql.model.fields import Snapshot
from lql.model.kind import Kind, UniqueName
from lql.model.options import switch
from lql.model.results import Json, Row
from lql.model.selections import Node, merged
from lql.model.words import excerpt, some_of
from lql.writes.steps import Action, Step, view_line

FORCE = switch("force", "write it though another has the name", aliases="no-duplicate-check")

_NAMES_PER_READ = 100
_FIRST_PAGE = 100
_MOST_NAMED = 10

_Place = list[Json]


def plain(name: str) -> str:
    return name.strip().casefold()


class TakenNames:
    """Send `reads` in the request that a planner makes anyway, and then give the plan `error` as its `taken`.

    An object's place is not known before that request, so the names are looked for in the whole workspace.
    """

    def __init__(self, kind: Kind, unique: UniqueName, names: Iterable[str]) -> None:
        self._kind, self.unique, self._name = kind, unique, kind.fields[unique.field]
        self._within = [kind.fields[name] for name in unique.within.split()]
        self._id = kind.fields.get("id", kind.label)
        self._asked: set[str] = set()
        self.reads: list[reads.Many] = []
        self._look_for(names)

    def further_reads(self, planned: Sequence[Step]) -> list[reads.Many]:
        """The reads for names that only the plan could tell, as when a document is moved by its id."""
        return self._look_for(name for _, name, _ in self._given(planned))

    def _look_for(self, names: Iterable[str]) -> list[reads.Many]:
        new = {plain(name): name.strip() for name in names if plain(name) not in self._asked}
        self._asked.update(new)
        fields, wanted = (self._id, self._name, *self._within), list(new.values())
        selection = merged(["id", *(part for field in fields for part in field.select)])
        filters = (self._called(wanted[at : at + _NAMES_PER_READ]) for at in range(0, len(wanted), _NAMES_PER_READ))
        added = [reads.listing(self._kind, selection, each, first_page=_FIRST_PAGE) for each in filters]
        self.reads += added
        return added

    def _called(self, names: Sequence[str]) -> Row:
        """Linear has no filter that trims, so a stored name with a space around it is found by what it contains."""
        key = self._name.key
        is_padded = any_clause([{key: {end: " "}} for end in ("startsWith", "endsWith")])
        equal, within = ([{key: {how: name}} for name in names] for how in ("eqIgnoreCase", "containsIgnoreCase"))
        return all_clauses([self.unique.among, any_clause([*equal, all_clauses([is_padded, any_clause(within)])])])

    def _given(self, planned: Sequence[Step]) -> Iterator[tuple[Step, str, _Place]]:
        """Each step that makes, renames or moves an object, with the name and place that it would have."""
        for step in planned:
            if step.kind is self._kind and step.action in (Action.CREATE, Action.UPDATE):
                name, place = self._address_after(step)
                old_name, old_place = self._address(step.before)
                if name and (plain(name), place) != (plain(old_name), old_place):
                    yield step, name, place

    def _address_after(self, step: Step) -> tuple[str, _Place]:
        left = {name for cause in self._within if cause.name in step.want for name in cause.affects}
        return self._address({n: v for n, v in step.before.items() if n not in left} | step.want)

    def _address(self, values: Snapshot) -> tuple[str, _Place]:
        name, *place = (values[f.name].value if f.name in values else None for f in (self._name, *self._within))
        return name or "", place

    def _is_in(self, other: Node, place: _Place) -> bool:
        return self._is_same_place([field.stored(other) for field in self._within], place)

    def _is_same_place(self, own: _Place, place: _Place) -> bool:
        return own == place or (self._kind.listing.shared_by_teams and None in (*own, *place))

    def error(
        self, planned: Sequence[Step], beside: Sequence[Step] = (), nameless: Container[str] = ()
    ) -> LqlError | None:
        """Judge the names as they will be once the whole plan is written.

        The updates `beside` need no free name, but may take or leave one. `nameless` are the UUIDs of the objects that
        will take none, as a closed issue does.
        """
        return self._taken_in_linear(planned, {step.uuid for step in beside}) or self._given_twice(
            [step for step in planned if step.uuid not in nameless],
            [step for step in beside if step.uuid not in nameless],
        )

    def _given_twice(self, planned: Sequence[Step], beside: Sequence[Step]) -> LqlError | None:
        holders: dict[str, list[tuple[Step, _Place]]] = {}
        for step in beside:
            name, place = self._address_after(step)
            holders.setdefault(plain(name), []).append((step, place))
        for step, name, place in self._given(planned):
            namesakes = holders.setdefault(plain(name), [])
            if first := next((other for other, own in namesakes if self._is_same_place(own, place)), None):
                both = " and ".join(f'"{excerpt(each.subject, 80)}"' for each in (first, step))
                message = f'{both} would both have the {self._name.name} "{excerpt(name, 80)}". Nothing was written.'
                return LqlError(Fault.DUPLICATE, message, hint=f"Change or drop one of them. {self._way_on}")
            namesakes.append((step, place))
        return None

    @property
    def _way_on(self) -> str:
        return "Linear allows no second." if self.unique.is_enforced else f"To have both, add {FORCE.flag}."

    def _taken_in_linear(self, planned: Sequence[Step], changing: Container[str]) -> LqlError | None:
        by_name: dict[str, list[Node]] = {}
        for node in (node for read in self.reads for node in read.nodes if node["id"] not in changing):
            by_name.setdefault(plain(self._name.stored(node)), []).append(node)
        found = {
            self._id.shown(other): other
            for step, name, place in self._given(planned)
            for other in by_name.get(plain(name), ())
            if other["id"] != step.uuid and self._is_in(other, place)
        }
        if not found:
            return None
        named = some_of((self._described(ref, other) for ref, other in found.items()), _MOST_NAMED, "; ")
        noun = self._kind.name.replace("_", " ")
        message = f"Another {noun} has this {self._name.name}: {named}. Nothing was written."
        ref, first = next(iter(found.items()))
        shown = Step(ref, self._kind.name, Action.UPDATE, ref, ref, {f.name: f.value_in(first) for f in self._within})
        hint = f"{self._way_on} To see that one: {view_line(shown)}"
        return LqlError(Fault.DUPLICATE, message, hint=hint, existing=list(found))

    def _described(self, ref: str, other: Node) -> str:
        place = ", ".join(filter(None, (field.shown(other) for field in self._within)))
        return f'{ref} "{excerpt(self._name.stored(other), 80)}"' + f" in {place}" * bool(place)
