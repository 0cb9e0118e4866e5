"""The order in which a file's steps are sent, where one depends on another."""

from collections.abc import Sequence

from lql.issues import relation_steps
from lql.writes.steps import Action, Step


def in_order(new: Sequence[Step], related: Sequence[Step], updated: Sequence[Step]) -> list[Step]:
    """New issues, then relations, then updates, since a Duplicate state is refused without its relation.

    But Linear gives a new issue its parent's project, so one waits for a parent that moves. `new` has parents first.
    """
    moving = {step.uuid for step in updated if step.want.keys() & {"team", "project"}}
    children: dict[str, Step] = {}
    for step in (step for step in new if "parent" in step.want):
        if (parent := step.want["parent"].value) in moving or parent in children:
            children[step.uuid] = step
    families = _in_order_of_ancestry([*children.values()], [*children.values(), *updated])
    placed = {step.uuid for step in families}
    rest = [step for step in updated if step.uuid not in placed]

    # A duplicate's relation is removed after its state is set, so the one that takes its place must wait too.
    reopened = {step.uuid for step in updated if "state" in step.want}
    unmarked = (step for step in related if relation_steps.unmarks_duplicate(step) and not step.is_cascade)
    pairs = {relation_steps.pair_of(step) for step in unmarked if step.before["from"].value in reopened}
    at_once: list[Step] = []
    of_children: list[Step] = []
    last: list[Step] = []
    for step in related:
        pair = relation_steps.pair_of(step)
        waits = step.action is Action.CREATE and pair in pairs
        (last if waits else of_children if any(end in children for end in pair) else at_once).append(step)
    others = [step for step in new if step.uuid not in children]
    return [*others, *at_once, *families, *of_children, *_in_order_of_ancestry(rest, rest), *last]


def _in_order_of_ancestry(wanted: Sequence[Step], among: Sequence[Step]) -> list[Step]:
    """Put each issue after the one that becomes its parent. That may still be its child, until its own step."""
    by_uuid = {step.uuid: step for step in among}
    ordered: dict[str, Step] = {}
    for step in wanted:
        ancestry: dict[str, Step] = {}
        above: Step | None = step
        while above and above.uuid not in ordered and above.uuid not in ancestry:
            ancestry[above.uuid] = above
            above = by_uuid.get(above.want["parent"].value) if "parent" in above.want else None
        ordered |= reversed(ancestry.items())
    return list(ordered.values())
