"""What the engine must know of issues and their relations, whichever command writes them."""

from collections.abc import Container, Iterator, Sequence

from lql.linear import reads
from lql.linear.client import Linear
from lql.model.issue import ISSUE
from lql.model.name_rules import STATE_NAMES
from lql.writes.dependents import Check
from lql.writes.hooks import KindHooks
from lql.writes.steps import Action, Step

_COMMAND_FOR_STATE = {"completed": "close", "canceled": "cancel", "duplicate": "cancel", "started": "start"}


class IssueHooks(KindHooks):
    def amounts_to(self, linear: Linear, steps: Sequence[Step], denied: Container[str]) -> Iterator[tuple[Step, str]]:
        """A change of state is a close, a cancel or a start. Its type is read only if that matters."""
        if not any(command in denied for command in _COMMAND_FOR_STATE.values()):
            return
        moves = [(s, s.want["state"].value) for s in steps if s.action is Action.UPDATE and "state" in s.want]
        states = {uuid: reads.One(STATE_NAMES, uuid, ("type",)) for _, uuid in moves}
        linear.read(*states.values())
        for step, uuid in moves:
            if command := _COMMAND_FOR_STATE.get(states[uuid].require()["type"]):
                yield step, command


class RelationHooks(KindHooks):
    def also_changes(self, step: Step) -> list[str]:
        """Linear may close an issue that is marked as a duplicate."""
        marks_duplicate = step.action is Action.CREATE and step.want["type"].value == "duplicate"
        return [step.want["from"].value] if marks_duplicate else []

    def checks_before_create(self, step: Step, allowed: Container[str]) -> Iterator[Check]:
        """Two issues have one relation, so a new one replaces the one that they have."""
        from lql.issues import relation_steps

        issue = reads.One(ISSUE, step.want["from"].value, ("id identifier", *relation_steps.SELECTION))

        def finding() -> str | None:
            between = relation_steps.between(issue.node, step.want["to"].value) if issue.node else []
            newer = (step.kind.label.shown(each) for each in between if each["id"] not in allowed)
            return next((f"would replace {sentence}, which is newer" for sentence in newer), None)

        yield Check(issue, finding)

    def amounts_to(self, linear: Linear, steps: Sequence[Step], denied: Container[str]) -> Iterator[tuple[Step, str]]:
        for step in steps:
            yield step, "relate" if step.action is Action.CREATE else "unlink"
            if self.also_changes(step):
                yield from ((step, "close"), (step, "cancel"))
