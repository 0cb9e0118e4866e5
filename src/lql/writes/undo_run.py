"""The inverse of many recorded writes, as one plan. Unlike the undo of one write, it goes on past what must stay.

Each object is read once and rewound on paper, so several writes to it become one step.
"""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lql.errors import LqlError
from lql.linear import reads
from lql.linear.client import Linear
from lql.model.members import from_json
from lql.model.references import Reference
from lql.model.results import Row
from lql.model.selections import Node
from lql.writes import cascades, dependents, history, receipts, steps, undo
from lql.writes.journal import Journal, Op
from lql.writes.rewind import Part, Rewind
from lql.writes.steps import Action, Plan, Step


class Hold(NamedTuple):
    """Fields of an object that must stay, and why."""

    fields: Collection[str]
    reason: str


class Terms(NamedTuple):
    """What a feature knows of the run that its steps do not show.

    holds         by the UUID of the object.
    restated      by op and UUID, a step to take back in place of the recorded one.
    of_no_weight  the UUIDs of dependents that do not keep an object from being removed.
    together      the fields of a restated step that stay or go back as one.
    """

    holds: dict[str, Hold]
    restated: dict[tuple[int, str], Step]
    of_no_weight: set[str]
    together: Collection[str] = ()


class _Written(NamedTuple):
    op: Op
    step: Step


def is_run_undo(op: Op) -> bool:
    """The undo of a run is filed under the agent, but is no part of its run."""
    return op.intent.argv[0] == "undo" and any(word.startswith("--since") for word in op.intent.argv)


class RunUndo:
    """Plans the undo of `ops`. Those that have been undone already only tell what their objects once were."""

    def __init__(self, linear: Linear, journal: Journal, ops: Sequence[Op], terms: Terms) -> None:
        self._linear, self._journal, self._terms = linear, journal, terms
        undone = {op.id: op.facts["undone_by"] for op in ops if history.is_undone(journal, op)}
        self._own_ops = {*(op.id for op in ops), *undone.values()}
        self._standing = self._own_ops - {*undone, *undone.values()}
        each_step = (_Written(op, step) for op in ops for step in self._to_take_back(op))
        written = sorted(each_step, key=lambda each: each.step.seen_at)
        self._written = [each for each in written if each.op.id in self._standing]
        self._by_object: dict[str, list[_Written]] = {}
        for each in written:
            if each.step.action is not Action.RAW and not each.step.hooks.is_race:
                self._by_object.setdefault(each.step.uuid, []).append(each)
        self._by_linear = steps.also_changed(each.step for each in written)
        self._spared: list[tuple[_Written, str]] = []
        self._changes: dict[str, list[Step]] = {}
        """What puts each object back, if it is to remain."""
        self._removals: dict[str, tuple[_Written, Step]] = {}
        self._remakes: dict[str, tuple[_Written, Step]] = {}

    def plan(self, also: Sequence[Step] = ()) -> Plan:
        """`also` is sent once the values are back, before anything is removed. The plan's `facts` have `spared`."""
        for each in self._written:
            if each.step.action is Action.RAW:
                self._spared.append((each, "is a raw mutation, which has no inverse"))
        objects = [(uuid, own) for uuid, all_ in self._by_object.items() if (own := self._still_standing(all_))]
        objects.sort(key=lambda pair: -pair[1][0].step.seen_at)  # so what was made last is removed first
        found = {uuid: self._read_of(uuid) for uuid, own in objects if not own[-1].step.erases}
        self._linear.read(*found.values())
        as_read = [(own[-1].step, found[uuid].node) for uuid, own in objects if uuid in found]
        chosen_anew = history.set_again_in_linear(self._linear, self._journal, as_read)
        for uuid, own in objects:
            if uuid in found:
                self._rewind(own, found[uuid].node, chosen_anew[uuid])
            else:
                self._remake(own)
        self._spare_what_is_built_on()

        gone = self._gone()
        changes = [step for uuid, own in self._changes.items() if uuid not in gone for step in own]
        inverse = [
            *(step for step in changes if step.action is Action.UNARCHIVE),
            *(step for step in changes if step.action is not Action.UNARCHIVE),
            *also,
            *(step for _, step in (*self._removals.values(), *self._remakes.values())),
        ]
        inverse = [step for step in inverse if step.state.unfinished]
        inverse = undo.with_cascades(self._linear, inverse, [each.step for each in self._written])
        nodes = [read.node for read in found.values() if read.node]
        if not inverse:
            return Plan([], nodes)
        return Plan(inverse, nodes, undoes=sorted(self._ops_undone()), facts={"spared": self.spared})

    def _ops_undone(self) -> set[int]:
        """The next undo takes up a spared op again, and then needs those that changed the same fields before it."""
        standing = {each.op.id for each, _ in self._spared}
        unsettled: set[tuple[str, Part]] = set()
        for op, step in reversed(self._written):
            parts = {(step.uuid, part) for part in undo.changes_of(step, list(step.before))}
            if op.id in standing or parts & unsettled:
                standing.add(op.id)
                unsettled |= parts
        return {each.op.id for each in self._written} - standing

    @property
    def spared(self) -> list[Row]:
        """Newest first, with each reason once for an object."""
        rows: dict[tuple[str, str], Row] = {}
        for (op, step), reason in sorted(self._spared, key=lambda pair: -pair[0].step.seen_at):
            name = f"op {op.id}" if step.action is Action.RAW else _name(step)
            what = f"its {step.kind_name} " * step.kind.attached
            rows.setdefault((step.uuid or name, reason), {"id": name, "op": op.id, "reason": what + reason})
        return list(rows.values())

    def _to_take_back(self, op: Op) -> Iterator[Step]:
        for step in _named(op):
            if step.action is Action.UPDATE and (restated := self._terms.restated.get((op.id, step.uuid))):
                yield restated
            elif step.wrote:
                yield undo.as_remade(self._journal, step)

    def _still_standing(self, written: Sequence[_Written]) -> list[_Written]:
        return [each for each in written if each.op.id in self._standing]

    def _read_of(self, uuid: str) -> reads.One:
        kind = self._by_object[uuid][0].step.kind
        return reads.One(kind, uuid, kind.write_selection(self._names(uuid)))

    def _names(self, uuid: str) -> list[str]:
        own = [each.step for each in self._by_object[uuid]]
        text = [own[0].kind.body.name] if own[0].kind.body and own[0].action is Action.CREATE else []
        return [
            *text,
            *(name for step in own for name in (*step.before, *(step.after or ())) if name in step.kind.fields),
        ]

    def _remake(self, own: Sequence[_Written]) -> None:
        """For an object that the run deleted for good."""
        erasing = own[-1].step
        if own[0].step.action is Action.CREATE:
            return
        if not erasing.kind.removal.can_remake:
            self._spared.append((own[-1], f"was deleted for good; lql log {own[-1].op.id} shows it"))
            return
        remaking = undo.recreate_step(self._journal, erasing)
        if not self._journal.writes_after(erasing, remaking.uuid):  # else an earlier undo has remade it
            self._remakes[erasing.uuid] = own[-1], remaking

    def _rewind(self, own: Sequence[_Written], node: Node | None, chosen_anew: set[str]) -> None:
        first, last = own[0].step, own[-1].step
        kind, uuid, is_new = first.kind, first.uuid, first.action is Action.CREATE
        was_removed = any(value.value for name, value in (last.after or {}).items() if name == kind.removal.flag)
        if node is None or (steps.is_removed(kind, node) and (is_new or not was_removed)):
            if is_new and node:
                self._removals[uuid] = own[0], steps.unchanged(kind, node)
            elif not is_new and any(each.step.action is not Action.UNARCHIVE for each in own):
                self._spared.append((own[-1], "has been deleted since"))
            return
        rewind = Rewind(kind.snapshot(node, self._names(uuid)), [each.step for each in self._by_object[uuid]])
        hold = self._terms.holds.get(uuid, Hold((), ""))
        rewind.kept |= {(name, None): hold.reason for name in hold.fields}
        later = history.standing_writes_after(self._journal, own[0].op, [first])[uuid]
        others = [step for op, step in later if op not in self._own_ops]
        spared_before = len(self._spared)
        undone, times = self._undone_updates(uuid), [each.step.seen_at for each in own]
        for each in reversed(own[is_new:]):
            newer = (step for step in others if step.seen_at > each.step.seen_at)
            set_again = {part for step in newer for part in undo.changes_of(step, list(step.before))}
            set_again |= {(name, None) for name in chosen_anew}
            together = self._terms.together if (each.op.id, uuid) in self._terms.restated else ()
            reasons = rewind.take_back(each.step, set_again, together)
            self._spared += [(each, why) for why in reasons]
            earlier = times[at - 1] if (at := bisect_left(times, each.step.seen_at)) else 0
            written_over = (step for op, step in undone if op.facts["undone_by"] > each.op.id)
            rewind.pass_through(step for step in written_over if earlier < step.seen_at < each.step.seen_at)
        self._put_back(own[-1], node, rewind)
        if is_new:
            reason = hold.reason or rewind.changed_since_made(first, kind.linked if uuid in self._by_linear else ())
            if reason:
                self._spared.append((own[0], reason))
            else:
                del self._spared[spared_before:]
                removing = steps.removing(kind, node, _name(first, node))
                self._removals[uuid] = own[0], removing._replace(takes_back=True)

    def _undone_updates(self, uuid: str) -> list[_Written]:
        """Others' updates to the object that have been undone, newest first. The run may have written over them."""
        journal = self._journal
        ops = (op for op in journal.find(about=uuid) if op.id not in self._own_ops and history.is_undone(journal, op))
        return [_Written(op, s) for op in ops for s in op.steps if s.uuid == uuid and s.action is Action.UPDATE]

    def _put_back(self, last: _Written, node: Node, rewind: Rewind) -> None:
        """The run's steps on the object amount to one, from the rewound values to the stored ones."""
        step = last.step
        own = [each.step for each in self._by_object[step.uuid]]
        wanted = {name: new for each in own if each.action is Action.UPDATE for name, new in each.want.items()}
        flags = [name for name in undo.flags_of(step) if name not in wanted]  # an update puts back what one set
        net = step._replace(action=Action.UPDATE, want=wanted, before=rewind.values, after=rewind.stored)
        inverse = []
        body = step.kind.body
        try:
            inverse.append(undo.revert_step(net, node, ()))
        except LqlError as error:  # such as a first text, which Linear cannot empty again
            self._spared.append((last, f"cannot be put back in full: {error.message.partition('. ')[0]}"))
            if body and error.field == body.name:
                inverse.append(
                    undo.revert_step(net._replace(before=net.before | {body.name: rewind.stored[body.name]}), node, ())
                )
        if moved := [name for name in flags if name in rewind.stored and rewind.values[name] != rewind.stored[name]]:
            flagging = [each for each in own if any(name in each.want for name in flags)]
            is_set = any(rewind.stored[name].value for name in moved)
            alike = (each for each in reversed(flagging) if any(new.value for new in each.want.values()) == is_set)
            before = {name: old for name, old in net.before.items() if name in flags or name not in undo.flags_of(step)}
            restoring = undo.restore_flags_steps(net._replace(action=next(alike, step).action, before=before), node, ())
            if cascades.cascades(restoring[0]) and restoring[0].action is not Action.UNARCHIVE:
                self._removals[step.uuid] = last, restoring.pop()._replace(subject=_name(step, node))
            if is_set:  # the update follows the restoring, which is then no change of its own
                inverse = [each._replace(before=each.before | {n: rewind.values[n] for n in moved}) for each in inverse]
            inverse += restoring
        self._changes[step.uuid] = [each._replace(subject=_name(step, node)) for each in inverse]

    def _gone(self) -> set[str]:
        """The objects that the run made, and that are to go again. Their values need no putting back."""
        return {uuid for uuid, (written, _) in self._removals.items() if written.step.action is Action.CREATE}

    def _spare_what_is_built_on(self) -> None:
        """An object stays if anything that stays depends on it, which may in turn keep others."""
        removals = {uuid: step for uuid, (_, step) in self._removals.items() if step.state.unfinished}
        allowed: dict[str, set[str]] = {uuid: set() for uuid in (*removals, *self._remakes)}
        checks = {
            uuid: list(dependents.checks_for_dependents(step, allowed[uuid]) if step.takes_back else ())
            for uuid, step in removals.items()
        }
        for uuid, (_, step) in self._remakes.items():
            checks[uuid] = list(step.hooks.checks_before_create(step, allowed[uuid]))
        self._linear.read(*(check.read for own in checks.values() for check in own))
        below = cascades.descendants(self._linear, [step for step in removals.values() if cascades.cascades(step)])
        records = {each.step.uuid for each in self._written if each.step.hooks.is_race} | self._terms.of_no_weight
        made_along = {name for each in self._written for name in undo.made_along_with(each.step)}
        leaving, removed = self._leaving(), self._removals.keys() - removals.keys()

        def finding(uuid: str) -> str | None:
            allowed[uuid].clear()
            allowed[uuid].update(self._removals, records, leaving.get(uuid, ()))
            for node in below.get(uuid, ()):
                taken = None if node["id"] in allowed[uuid] else cascades.taken_along(removals[uuid], node)
                if taken and taken.label not in made_along:
                    return "has been answered since" if taken.erases else f"now has {taken.label} under it"
            return next(filter(None, (check.finding() for check in checks[uuid])), None)

        while findings := {uuid: reason for uuid in checks if (reason := finding(uuid))}:
            for uuid, reason in findings.items():
                del checks[uuid]
                self._spared.append(((self._removals.pop(uuid, None) or self._remakes.pop(uuid))[0], reason))
        for uuid, (written, step) in self._removals.items():
            if uuid in removals and step.takes_back and step.kind.dependents:  # the plan's own steps count anyway
                self._removals[uuid] = written, step._replace(allowed_dependents=sorted(records | removed))

    def _leaving(self) -> dict[str, set[str]]:
        """For each object, those that will no longer refer to it once their values are put back."""
        leaving: dict[str, set[str]] = {}
        for step in (step for own in self._changes.values() for step in own):
            for name, wanted in step.want.items():
                if isinstance(field := step.kind.fields[name], Reference):
                    stored = step.before[name].value
                    lost = set(stored) - from_json(wanted.value).applied_to(stored) if field.is_many else {stored}
                    for uuid in lost:
                        leaving.setdefault(uuid, set()).add(step.uuid)
        return leaving


def _named(op: Op) -> list[Step]:
    """A new object was asked for by its title, and has had an identifier since."""
    made = {step.subject: step.label for step in op.steps if step.action is Action.CREATE and not step.kind.attached}
    return [step._replace(subject=made.get(step.subject, step.subject)) for step in op.steps]


def _name(step: Step, node: Node | None = None) -> str:
    """What hangs off an object goes under that object's name."""
    if step.kind.attached:
        return receipts.name_of(step)
    return str(step.kind.label.shown(node)) if node else step.label
