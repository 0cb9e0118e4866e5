"""What a file gave its issues and someone has taken away since, for `import` and `sync`.

This machine's journal knows best, since it alone can tell an undo. Else the issue's history tells.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from lql.linear import reads
from lql.linear.client import Linear
from lql.model import dates
from lql.model.issue import ISSUE
from lql.model.kinds.links import RELATION
from lql.model.selections import Nested, Node
from lql.model.values import CLOSED_TYPES
from lql.writes.history import undo_in_force
from lql.writes.journal import Journal
from lql.writes.steps import Action, State, Step

_ENTRY = (
    "createdAt fromParent{id} toParent{id} fromTitle updatedDescription fromState{type} toState{type}"
    " relationChanges{identifier type}"
)
_HISTORY = Nested("history", (_ENTRY,), 10)
_FIELDS = ("parent", "title", "description", "state")
_CODE_OF_REMOVAL = {"blocks": "rx", "related": "rr", "duplicate": "rd"}


class Removed:
    """Ask only about what is missing: the first question reads the journal. What was undone does not count.

    A step changes one relation or one field, and its `state` is whether the issue is closed. Times are Linear's, in ms.
    """

    def __init__(self, linear: Linear, journal: Journal) -> None:
        self._linear, self._journal = linear, journal
        self._histories: dict[str, list[Node]] = {}

    def given_before(self, planned: Sequence[Step]) -> list[Step]:
        """The steps that would bring back what an issue has had at any time."""
        return [
            step for step, found in zip(planned, self.had([(step, None) for step in planned]), strict=True) if found
        ]

    def had(self, planned: Sequence[tuple[Step, int | None]]) -> list[bool]:
        """For each step, whether Linear has had its result after that time, if one is known, and has left it."""
        known = [self._by_journal(*each) for each in planned]
        self._read(_holder(step) for (step, _), found in zip(planned, known, strict=True) if found is None)
        return [self._by_history(*each) if found is None else found for each, found in zip(planned, known, strict=True)]

    def latest(self, issues: Sequence[str]) -> list[int]:
        """For each issue, the time of the last edit that `had` can know of."""
        self._read(issues)
        times = {uuid: [_time(entry["createdAt"]) for entry in self._histories[uuid]] for uuid in issues}
        for step, *_ in self._made.values() if issues else ():
            for uuid in times.keys() & ([step.uuid] if step.kind is ISSUE else _ends(step)):
                times[uuid].append(_edited_at(step))
        return [max(times[uuid], default=0) for uuid in issues]

    def _read(self, issues: Iterable[str]) -> None:
        found = {uuid: reads.One(ISSUE, uuid, ("id", _HISTORY)) for uuid in issues if uuid not in self._histories}
        self._linear.read(*found.values())
        self._histories |= {uuid: read.require()[_HISTORY.key]["nodes"] for uuid, read in found.items()}

    def _by_journal(self, step: Step, since: int | None) -> bool | None:
        if _link(step) not in self._made:
            return None
        made, stands, is_replaced = self._made[_link(step)]
        if since is None:
            return stands and not is_replaced
        return stands if _edited_at(made) > since else None

    def _by_history(self, step: Step, since: int | None) -> bool:
        entries = [each for each in self._histories[_holder(step)] if _time(each["createdAt"]) > (since or 0)]
        if step.kind is RELATION:
            # To come back to having it or lacking it, the issue must have lost it once.
            removal = {"identifier": step.want["to"].shown, "type": _CODE_OF_REMOVAL[step.want["type"].value]}
            return any(removal in (each["relationChanges"] or ()) for each in entries)
        ((name, new),) = ((name, each.value) for name, each in step.want.items())
        if name == "description":  # its texts are not kept, but coming back to an agreed one takes two edits
            return sum(bool(each["updatedDescription"]) for each in entries) > (since is not None)
        if name == "state":
            moves = ([each[end] for end in ("fromState", "toState")] for each in entries)
            return any([end["type"] in CLOSED_TYPES for end in move] == [new, not new] for move in moves if all(move))
        if name == "parent":
            return any(each["fromParent"] == {"id": new} if new else each["toParent"] for each in entries)
        return any(each["fromTitle"] == new for each in entries)

    def written(self) -> Iterator[tuple[Step, bool]]:
        """Each step of this machine's imports and syncs, the latest run first, and whether no undo took it back."""
        for op in self._journal.one_by_one(None, None, None, -1):
            if {"import", "sync"}.intersection(op.intent.argv):
                stands = not undo_in_force(self._journal, op)
                yield from ((step, stands) for step in op.steps if step.wrote)

    @cached_property
    def _made(self) -> dict[object, tuple[Step, bool, bool]]:
        """The last step from here that gave each link or value, whether it stands, and whether one replaced it."""
        made, replaced = dict[object, tuple[Step, bool, bool]](), set[object]()
        for step, stands in self.written():
            fields = (step._replace(want={name: new}) for name, new in step.want.items() if name in _FIELDS)
            for part in fields if step.kind is ISSUE else [step] * (step.kind is RELATION):
                slot = (part.uuid, *part.want) if part.kind is ISSUE else part.uuid
                made.setdefault(_link(part), (part, stands, slot in replaced))
                replaced.update([slot] * stands)
        return made


def _time(instant: str) -> int:
    return round(dates.local(instant).timestamp() * 1000) if instant else 0


def _edited_at(step: Step) -> int:
    is_edit = step.state is State.DONE and not (step.kind is ISSUE and step.action is Action.CREATE)
    return (_time(step.updated_at) or round(step.seen_at * 1000)) if is_edit else 0  # a removal has no answer


def _ends(relation: Step) -> list[str]:
    return [(relation.want or relation.before)[end].value for end in ("from", "to")]


def _holder(step: Step) -> str:
    """The issue whose history would show the link's removal."""
    return _ends(step)[0] if step.kind is RELATION else step.uuid


def _link(step: Step) -> object:
    """A tick has two values, so any change of it counts."""
    if step.kind is ISSUE:
        return step.uuid, *((name, name == "state" or new.value) for name, new in step.want.items())
    kind = (step.want or step.before)["type"].value
    return step.action is Action.CREATE, kind, *(sorted(_ends(step)) if kind == "related" else _ends(step))
