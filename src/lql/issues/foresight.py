"""What Linear takes off an issue that changes its team or project, for a dry run to show."""

from lql.linear import reads
from lql.linear.client import Linear
from lql.model import members
from lql.model.fields import FieldValue, Snapshot
from lql.model.issue import ISSUE
from lql.model.name_rules import PROJECT_NAMES
from lql.model.selections import Nested, Node
from lql.writes.steps import Action, Plan, Step

SELECTION = (Nested("labels", ("team{id}",), 10),)

_NOTHING = FieldValue(None, None)


def with_losses(linear: Linear, plan: Plan) -> Plan:
    """The plan as if it asked for those losses too. It is for showing, never for sending."""
    issues = {node["id"]: node for node in plan.nodes}
    updates = [step for step in plan.steps if step.kind is ISSUE and step.action is Action.UPDATE]
    in_doubt = {step.before["project"].value for step in updates if step.want.keys() & {"team", "project"} == {"team"}}
    projects = {uuid: reads.One(PROJECT_NAMES, uuid, PROJECT_NAMES.selection) for uuid in in_doubt if uuid}
    linear.read(*projects.values())
    teams = {uuid: {team["id"] for team in read.require()["teams"]["nodes"]} for uuid, read in projects.items()}

    def foreseen(step: Step) -> Step:
        if step.kind is not ISSUE or step.action is not Action.UPDATE or not step.want:
            return step
        want, project = dict(step.want), step.before["project"].value
        if "team" in want:
            want |= _labels_after_move(step, issues[step.uuid])
            want.setdefault("cycle", _NOTHING)
            if project in teams and want["team"].value not in teams[project]:
                want.setdefault("project", _NOTHING)
        if "project" in want and want["project"].value != project:
            want.setdefault("milestone", _NOTHING)
        return step._replace(want=want)

    return plan._replace(steps=list(map(foreseen, plan.steps)))


def _labels_after_move(step: Step, issue: Node) -> Snapshot:
    """The old team's own labels go, unless the line gives the whole set."""
    wanted = step.want.get("labels", step.before["labels"])
    if "labels" in step.want and members.is_sent_whole(wanted.value):
        return {}
    ids, names = members.from_json(wanted.value).applied_to(step.before["labels"].value), list(wanted.shown)
    lost = [label for label in issue["labels"]["nodes"] if label["team"] and label["id"] in ids]
    for label in lost:
        names.remove(label["name"])
    return {"labels": FieldValue(sorted(ids - {label["id"] for label in lost}), names)}
