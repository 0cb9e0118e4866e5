"""What the engine must know of issues and their relations, whichever command writes them."""

from collections.abc import Container, Iterator, Sequence
from itertools import dropwhile
from operator import itemgetter

from lql.linear import reads
from lql.linear.client import Linear
from lql.model import authorship, claims, dates, history
from lql.model.issue import ISSUE
from lql.model.members import from_json
from lql.model.name_rules import STATE_NAMES
from lql.model.selections import Nested, Node
from lql.model.values import CLOSED_TYPES
from lql.writes.dependents import Check
from lql.writes.hooks import KindHooks
from lql.writes.steps import Action, Plan, Step

_COMMAND_FOR_STATE = {"completed": "close", "canceled": "cancel", "duplicate": "cancel", "started": "start"}
_HISTORY = Nested("history", history.ENTRY, 20)
_SECONDS_WITHOUT_HISTORY = 180
"""Linear takes the edits that follow a create this closely to be part of it."""


class IssueHooks(KindHooks):
    def has_history_of(self, field: str, age: float) -> bool:
        declared = ISSUE.fields[field]
        new_value = declared.selection_as(f"to{declared.key[0].upper()}{declared.key[1:]}")
        return age > _SECONDS_WITHOUT_HISTORY and (field == "labels" or new_value in history.ENTRY)

    def set_by_links(self, node: Node) -> list[str]:
        """In some teams the state of duplicates has the type canceled."""
        return ["state"] * ("duplicate" in (node["state"]["type"], node["state"]["name"].casefold()))

    def read_history(self, step: Step) -> reads.One:
        return reads.One(ISSUE, step.uuid, ("id", _HISTORY))

    def events_since(self, node: Node, moment: float) -> list[history.Event]:
        return [
            each for each in history.changes(node[_HISTORY.key]["nodes"]) if dates.local(each.at).timestamp() > moment
        ]

    def amounts_to(self, linear: Linear, steps: Sequence[Step], denied: Container[str]) -> Iterator[tuple[Step, str]]:
        for step in steps:
            if (wanted := step.want.get("subscribers")) and step.action is Action.UPDATE:
                was = set(step.before["subscribers"].value)
                will_be = set(from_json(wanted.value).applied_to(was))
                yield from [(step, "subscribe")] * bool(will_be - was) + [(step, "unsubscribe")] * bool(was - will_be)
        if any(command in denied for command in ("reopen", *_COMMAND_FOR_STATE.values())):  # or spare the request
            yield from _transitions(linear, [step for step in steps if "state" in step.want])

    def not_held(self, linear: Linear, refs: Sequence[str], agent: str | None) -> Iterator[str]:
        from lql.issues.held import not_held

        return not_held(linear, refs, agent)


def _transitions(linear: Linear, moves: Sequence[Step]) -> Iterator[tuple[Step, str]]:
    """A state that is set, on a new issue too, is a close, a cancel or a start. Leaving the closed ones is a reopen."""
    uuids = {each["state"].value for step in moves for each in (step.before, step.want) if "state" in each}
    states = {uuid: reads.One(STATE_NAMES, uuid, ("type",)) for uuid in uuids if uuid}
    linear.read(*states.values())
    types = {uuid: read.node["type"] for uuid, read in states.items() if read.node}
    for step in moves:
        was, will_be = (
            types.get(each["state"].value, "") if "state" in each else "" for each in (step.before, step.want)
        )
        if will_be in _COMMAND_FOR_STATE:
            yield step, _COMMAND_FOR_STATE[will_be]
        if was in CLOSED_TYPES and will_be not in CLOSED_TYPES:
            yield step, "reopen"


class CommentHooks(KindHooks):
    repeat_selection = ("postedAt:createdAt", "on:issue{comments(first:5){nodes{body createdAt}}}")

    def is_spent(self, step: Step, node: Node) -> bool:
        """Once another agent has had the issue, or it waits for a person, the same words are a new comment."""
        latest = node["on"]["comments"]["nodes"] if node["on"] else ()
        records = (claims.written_in(each["body"]) for each in latest if each["createdAt"] > node["postedAt"])
        others = (each for each in records if each and not authorship.is_by(step.uuid, each.agent))
        return any(each.holds_back or authorship.is_signed(step.uuid) for each in others)

    def checks_before_removal(self, step: Step, allowed: Container[str]) -> Iterator[Check]:
        """Threads are flat, so the answer to a reply is a later reply to the same comment."""
        root = (step.after or step.before).get("reply_to")
        if not (root and root.value):
            return
        thread = reads.One(step.kind, root.value, ("id", Nested("children", ("id createdAt",), 50)))

        def finding() -> str | None:
            replies = sorted(thread.node["children"]["nodes"] if thread.node else (), key=itemgetter("createdAt"))
            later = dropwhile(lambda uuid: uuid != step.uuid, map(itemgetter("id"), replies))
            return "has been answered since" if any(uuid not in allowed for uuid in list(later)[1:]) else None

        yield Check(thread, finding)


class RelationHooks(KindHooks):
    def check(self, linear: Linear, plan: Plan) -> None:
        from lql.issues import rings

        rings.refuse(linear, plan)

    def also_changes(self, step: Step) -> list[str]:
        """Linear may close an issue that is marked as a duplicate."""
        marks_duplicate = step.action is Action.CREATE and step.want["type"].value == "duplicate"
        return [step.want["from"].value] if marks_duplicate else []

    def checks_before_create(self, step: Step, allowed: Container[str]) -> Iterator[Check]:
        """Two issues have one relation, so a new one replaces the one that they have. Linear keeps an equal one."""
        from lql.issues import relation_steps

        issue = reads.One(ISSUE, step.want["from"].value, ("id identifier", *relation_steps.SELECTION))

        def finding() -> str | None:
            between = relation_steps.between(issue.node, step.want["to"].value) if issue.node else []
            kind, start = step.want["type"].value, step.want["from"].value
            others = (r for r in between if r["type"] != kind or (r["issue"]["id"] != start and kind != "related"))
            newer = (step.kind.label.shown(each) for each in others if each["id"] not in allowed)
            return next((f"would replace {sentence}, which is newer" for sentence in newer), None)

        yield Check(issue, finding)

    def amounts_to(self, linear: Linear, steps: Sequence[Step], denied: Container[str]) -> Iterator[tuple[Step, str]]:
        for step in steps:
            yield step, "relate" if step.action is Action.CREATE else "unlink"
            if self.also_changes(step):
                yield from ((step, "close"), (step, "cancel"))
