"""One object's values as they would be without some recorded steps, apart from what others have changed since.

Nothing here reads or writes.
"""

from collections.abc import Collection, Iterable, Sequence

from lql.model.fields import FieldValue, Snapshot
from lql.model.results import Json
from lql.model.words import in_sentence
from lql.writes import steps
from lql.writes.steps import Step
from lql.writes.undo import changes_of, flags_of

Part = tuple[str, str | None]
"""A field, or one member of a set."""


class Rewind:
    """Takes steps back on paper, newest first.

    values  the object without the steps taken back so far.
    kept    the parts that stay as they are, each with the reason. No older step is taken back there either.
    """

    def __init__(self, stored: Snapshot, history: Sequence[Step]) -> None:
        """`history` is all that the run did to the object, oldest first, even if that has been undone."""
        self.stored, self.values, self._history = stored, dict(stored), history
        self.kept: dict[Part, str] = {}

    def take_back(self, step: Step, set_again: Collection[Part], together: Collection[str]) -> list[str]:
        """Return why any of the step stays. `set_again` is what others' later writes changed, even if back again."""
        after, parts = step.after or {}, changes_of(step, list(step.before))
        in_order = sorted(parts, key=lambda part: ([*step.kind.fields].index(part[0]), str(part[1])))
        reasons: list[str] = []
        for names in _groups(step, {name for name, _ in parts}, together):
            own = [part for part in in_order if part[0] in names]
            reason = next(filter(None, (self._obstacle(part, after, set_again) for part in own)), None)
            beside = [name for name in together if name not in names] if names & {*together} else []
            reason = reason or next((self._now(n) for n in beside if self.values[n].value != after[n].value), None)
            reason = reason or steps.newer_loss(step.kind, _placing(step, names), after, self.values)
            if not reason:
                self.values |= {name: self._without(step, name) for name in names}
                continue
            self.kept |= {part: reason for part in own if part not in self.kept}
            is_wanted = any(_is_writable(step, part[0]) and self._still_matters(part) for part in own)
            reasons += [reason] * is_wanted
        return reasons

    def pass_through(self, undone: Iterable[Step]) -> None:
        """Do not bring back what another run's steps had set, now that they have been undone. Newest first."""
        rewound = dict(self.values)
        for step in undone:
            for part in changes_of(step, list(self.values.keys() & step.before.keys())):
                is_brought_back = _value(part, rewound) != _value(part, self.stored)
                if is_brought_back and _value(part, self.values) == _value(part, step.after or {}):
                    self.values[part[0]] = self._without(step, part[0])

    def changed_since_made(self, made: Step, ignoring: Collection[str]) -> str | None:
        """Why a new object is no longer only what the step made of it, once the later steps are taken back."""
        body = made.kind.body
        was = ({body.name: FieldValue("", None)} if body else {}) | (made.after or {})
        names = (name for name in was if name not in (*flags_of(made), *ignoring))
        return next((self._now(name) for name in names if self.values[name].value != was[name].value), None)

    def _obstacle(self, part: Part, after: Snapshot, set_again: Collection[Part]) -> str | None:
        if kept := self.kept.get(part):
            return kept
        if _value(part, self.values) != _value(part, after):
            return self._now(part[0])
        return f"has had its {part[0]} set by a later write" if part in set_again else None

    def _now(self, name: str) -> str:
        shown = self.stored[name].shown
        is_long = self._history[0].kind.fields[name].is_long_text
        return f"has a {name} that was edited since" if is_long else f"has changed: {name} is now {in_sentence(shown)}"

    def _still_matters(self, part: Part) -> bool:
        """Not if the run left the part as it found it, or it is back there, or is about to be."""
        changing = [step for step in self._history if part in changes_of(step, list(step.before))]
        return _value(part, changing[0].before) not in (
            _value(part, changing[-1].after or {}),
            _value(part, self.stored),
            _value(part, self.values),
        )

    def _without(self, step: Step, name: str) -> FieldValue:
        """A set keeps the members that others have given it."""
        before, after = step.before[name], (step.after or {})[name]
        if not step.kind.fields[name].is_many or self.values[name].value == after.value:
            return before
        sides = zip(self.values[name], before, after, strict=True)
        return FieldValue(*(sorted({*now} - ({*new} - {*old}) | ({*old} - {*new})) for now, old, new in sides))


def _value(part: Part, snapshot: Snapshot) -> Json:
    name, member = part
    return snapshot[name].value if member is None else member in snapshot[name].value


def _is_writable(step: Step, name: str) -> bool:
    return bool(step.kind.fields[name].option) or name in step.want


def _placing(step: Step, names: Collection[str]) -> list[str]:
    return [name for name in names if step.kind.fields[name].is_place]


def _groups(step: Step, names: set[str], together: Collection[str]) -> list[set[str]]:
    """A field stays or goes with those that it affects: a state means nothing in another team."""
    groups: list[set[str]] = []
    for name in sorted(names):
        group = {name, *step.kind.fields[name].affects, *(together if name in together else ())} & names
        groups = [each for each in groups if not each & group] + [group.union(*(e for e in groups if e & group))]
    return groups
