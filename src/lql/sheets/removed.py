"""What a file gave its issues and someone has taken away since, for `import` and for a `sync` that has no marker.

This machine's journal knows best, since it alone can tell an undo. Else the issue's history tells.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from lql.issues.relation_steps import pair_of
from lql.linear import reads
from lql.linear.client import Linear
from lql.model.issue import ISSUE
from lql.model.kinds.links import RELATION
from lql.model.selections import Nested
from lql.writes.history import undo_in_force
from lql.writes.journal import Journal
from lql.writes.steps import Action, Step

_HISTORY = Nested("history", ("fromParent{id} fromTitle updatedDescription relationChanges{identifier type}",), 10)
_IN_HISTORY = {"parent": "fromParent", "title": "fromTitle", "description": "updatedDescription"}
_CODE_OF_REMOVAL = {"blocks": "rx", "related": "rr", "duplicate": "rd"}


class Removed:
    """Ask only about what is missing: the first question reads the journal. What was undone does not count."""

    def __init__(self, linear: Linear, journal: Journal) -> None:
        self._linear, self._journal = linear, journal

    def given_before(self, planned: Sequence[Step]) -> list[Step]:
        """The steps that would bring back a relation, or one field of an issue, that it has had."""
        unknown = {_holder(step) for step in planned if _link(step) not in self._made}
        found = {uuid: reads.One(ISSUE, uuid, ("id", _HISTORY)) for uuid in unknown}
        self._linear.read(*found.values())

        def was_removed(step: Step) -> bool:
            if _link(step) in self._made:
                return self._made[_link(step)]
            entries = found[_holder(step)].require()[_HISTORY.key]["nodes"]
            if step.kind is ISSUE:
                ((name, new),) = step.want.items()
                earlier = [entry[_IN_HISTORY[name]] for entry in entries]
                return new.value in earlier if name == "title" else any(earlier)
            removal = {"identifier": step.want["to"].shown, "type": _CODE_OF_REMOVAL[step.want["type"].value]}
            return any(removal in (entry["relationChanges"] or ()) for entry in entries)

        return [*filter(was_removed, planned)]

    def written(self) -> Iterator[tuple[Step, bool]]:
        """Each step of this machine's imports and syncs, the latest run first, and whether no undo took it back."""
        for op in self._journal.one_by_one(None, None, None, -1):
            if {"import", "sync"}.intersection(op.intent.argv):
                stands = not undo_in_force(self._journal, op)
                yield from ((step, stands) for step in op.steps if step.wrote)

    @cached_property
    def _made(self) -> dict[object, bool]:
        """For each link or value that was given from here, whether it was neither undone nor replaced from here."""
        made, replaced = dict[object, bool](), set[object]()
        for step, stands in self.written():
            fields = (step._replace(want={name: new}) for name, new in step.want.items() if name in _IN_HISTORY)
            for part in fields if step.kind is ISSUE else [step] * (step.kind is RELATION):
                slot = (part.uuid, *part.want) if part.kind is ISSUE else part.uuid
                if part.kind is ISSUE or part.action is Action.CREATE:
                    made.setdefault(_link(part), stands and slot not in replaced)
                replaced.update([slot] * stands)
        return made


def _holder(step: Step) -> str:
    """The issue whose history would show the link's removal."""
    return str(step.want["from"].value if step.kind is RELATION else step.uuid)


def _link(step: Step) -> object:
    if step.kind is ISSUE:
        return step.uuid, *((name, new.value) for name, new in step.want.items())
    kind = step.want["type"].value
    return pair_of(step) if kind == "related" else (step.want["from"].value, kind, step.want["to"].value)
