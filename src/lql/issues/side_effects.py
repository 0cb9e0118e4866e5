"""What else a change to an issue means: what blocks it, what it unblocks, and what Linear takes off it."""

from collections.abc import Sequence
from contextlib import suppress

from lql.errors import FieldUnavailable
from lql.issues import foresight
from lql.issues.issue_steps import OUTGOING_SAMPLE
from lql.linear import reads
from lql.model import claims, values
from lql.model.issue import ISSUE, open_blockers, open_blockers_with_states, open_children
from lql.model.kinds.links import RELATION
from lql.model.results import Row
from lql.model.selections import Nested, Node, Selection, merged
from lql.model.words import excerpt
from lql.runtime.session import Session
from lql.writes.steps import Plan, Step
from lql.writes.writer import Outcome

_BLOCKERS = ISSUE.fields["blocked_by"].select
_MOST_NAMED = 5
_OPEN_CHILDREN = open_children(_MOST_NAMED + 1)
_WAITING = (Nested("relations", ("type relatedIssue{id}",), 10),)


class SideEffects:
    """Add `selection` to the read of each issue, pass the plan through `inspect`, and ask `unblocked` afterwards."""

    def __init__(self, session: Session, *, changes_state: bool, disturbs: bool) -> None:
        self._session = session
        self._blocks_nothing: set[str] = set()
        self._as_read: dict[str, Node] = {}
        on_state = (*_BLOCKERS, OUTGOING_SAMPLE, _OPEN_CHILDREN, "description") if changes_state else ()
        on_move = foresight.SELECTION if disturbs and session.writer.dry_run else ()
        self.selection: Selection = (*(claims.RECORDS if disturbs or changes_state else ()), *on_state, *on_move)

    def inspect(self, plan: Plan, *, starts: bool = False) -> Plan:
        """Note which issues block nothing and, if the plan `starts` them, warn of their open blockers.

        Returns the plan in the order to send it, and for a dry run with what can be foreseen.
        """
        issues = {node["id"]: node for node in plan.nodes}
        self._as_read |= issues
        for step in plan.steps:
            if (issue := issues.get(step.uuid)) is None:
                continue
            if starts:
                warn_if_blocked(self._session, issue)
            sample = issue[OUTGOING_SAMPLE.key]["nodes"] if OUTGOING_SAMPLE.key in issue else None
            if (
                sample is not None
                and len(sample) < OUTGOING_SAMPLE.first
                and all(each["type"] != "blocks" for each in sample)
            ):
                self._blocks_nothing.add(issue["id"])
        plan = plan._replace(steps=_states_before_unmarking(plan.steps))
        return foresight.with_losses(self._session.linear, plan) if self._session.writer.dry_run else plan

    def warn_of_loose_ends(self, outcome: Outcome, state_type: str | None) -> None:
        """Name what is still open about each issue that the write closes. A dry run goes by the verb's `state_type`."""
        if outcome.dry_run:
            moved = (step for step in outcome.steps if step.kind is ISSUE and "state" in step.want)
            closed = {step.uuid: state_type for step in moved if state_type in values.CLOSED_TYPES}
        else:
            moved = (step for step in outcome.steps if _has_closed(step, outcome))
            closed = {step.uuid: outcome.nodes[step.uuid]["state"]["type"] for step in moved}
        issues = [self._as_read[uuid] for uuid in closed if _OPEN_CHILDREN.key in self._as_read.get(uuid, ())]
        for issue in issues:
            with suppress(FieldUnavailable):
                ends = _loose_ends(issue, {each["identifier"] for each in issues}, closed[issue["id"]] == "completed")
                for what, found in ends.items():
                    named = ", ".join(found[:_MOST_NAMED]) + " and more" * (len(found) > _MOST_NAMED)
                    self._session.console.warn(f"{issue['identifier']} had {what}: {named}")

    def unblocked(self, outcome: Outcome) -> dict[str, Row]:
        """For each issue that the write has closed: the issues that waited for it, and now have no open blocker."""
        try:
            return self._unblocked(outcome)
        except FieldUnavailable:  # the write stands without this
            return {}

    def _unblocked(self, outcome: Outcome) -> dict[str, Row]:
        closed = [step for step in outcome.steps if _has_closed(step, outcome)]
        blocking = {
            step.label: reads.One(ISSUE, step.uuid, ("id", *_WAITING))
            for step in closed
            if step.uuid not in self._blocks_nothing
        }
        self._session.linear.read(*blocking.values())
        waiting = {label: _blocked_by_it(read.require()) for label, read in blocking.items()}
        selection = merged(["id identifier archivedAt state{type}", *_BLOCKERS])
        others = {uuid: reads.One(ISSUE, uuid, selection) for uuids in waiting.values() for uuid in uuids}
        self._session.linear.read(*others.values())
        just_closed = {step.label for step in closed}
        free = {
            uuid: read.node["identifier"]
            for uuid, read in others.items()
            if read.node and _is_free(read.node, just_closed)
        }
        return {
            step.label: {"unblocked": [free[uuid] for uuid in waiting.get(step.label, ()) if uuid in free]}
            for step in closed
        }


def _loose_ends(issue: Node, closed_too: set[str], is_completed: bool) -> dict[str, list[str]]:
    """For work that is canceled, only its sub-issues still matter."""
    ends = {"open sub-issues": [child["identifier"] for child in issue[_OPEN_CHILDREN.key]["nodes"]]}
    if is_completed:
        ends["open blockers"] = open_blockers(issue)
        if "[ ]" in (issue["description"] or ""):
            from lql.objects.plan.text_edits import unticked

            ends["unticked tasks"] = [f'"{excerpt(task, 60)}"' for task in unticked(issue["description"])]
    still = {what: [each for each in found if each not in closed_too] for what, found in ends.items()}
    return {what: found for what, found in still.items() if found}


def warn_if_blocked(session: Session, issue: Node) -> None:
    if blockers := open_blockers_with_states(issue):
        session.console.warn(f"{issue['identifier']} is blocked by {', '.join(blockers)}")


def _states_before_unmarking(planned: Sequence[Step]) -> list[Step]:
    """Remove a duplicate relation after its issue's state is set. Undo goes backwards, and that state needs it."""
    moved_at = {step.uuid: at for at, step in enumerate(planned) if step.kind is ISSUE and "state" in step.want}

    def place(at: int) -> float:
        step = planned[at]
        is_removal = step.kind is RELATION and step.erases and not step.is_cascade
        unmarks = is_removal and step.before["type"].value == "duplicate"
        return moved_at.get(step.before["from"].value, at) + 0.5 if unmarks else at

    return [planned[at] for at in sorted(range(len(planned)), key=place)]


def _has_closed(step: Step, outcome: Outcome) -> bool:
    if step.kind is not ISSUE or not step.wrote or step.before["state"] == (step.after or step.before)["state"]:
        return False
    return step.uuid in outcome.nodes and outcome.nodes[step.uuid]["state"]["type"] in values.CLOSED_TYPES


def _blocked_by_it(issue: Node) -> list[str]:
    return [each["relatedIssue"]["id"] for each in issue["relations"]["nodes"] if each["type"] == "blocks"]


def _is_free(issue: Node, just_closed: set[str]) -> bool:
    """A read may still show as open what was closed a moment ago."""
    is_open = issue["state"]["type"] not in values.CLOSED_TYPES and not issue["archivedAt"]
    return is_open and just_closed.issuperset(open_blockers(issue))
