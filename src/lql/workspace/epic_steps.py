"""Plans for epics: an initiative, the one project behind it, and the link between them."""

from collections.abc import Callable, Sequence

from lql.errors import Fault, LqlError
from lql.issues import comment_steps
from lql.linear import names
from lql.linear.client import Linear
from lql.model import members
from lql.model.fields import FieldValue, Snapshot
from lql.model.issue import ISSUE
from lql.model.kinds.epics import EPIC, EPIC_LINK
from lql.model.kinds.projects import PROJECT_KIND
from lql.model.selections import Node, merged
from lql.objects.plan.field_changes import FieldChange, Resolver
from lql.objects.plan.objects import Targets, Update, creation, plan_each
from lql.writes import steps
from lql.writes.compare.fields import already_so
from lql.writes.steps import Action, Plan, Step

_LONGEST_PROJECT_NAME = 80
_PROJECTS = EPIC.fields["projects"].select
_MIRRORED = {"title": "name", "summary": "summary", "target": "target", "description": "description"}
"""The epic's fields that its project repeats, and their names there."""


def _mirrored(want: Snapshot) -> Snapshot:
    """The project's values that follow from the epic's. A project's name is shorter, so a long title is cut."""
    repeated = {_MIRRORED[name]: value for name, value in want.items() if name in _MIRRORED}
    if "name" in repeated and len(repeated["name"].value) > _LONGEST_PROJECT_NAME:
        short = repeated["name"].value[: _LONGEST_PROJECT_NAME - 1] + "\N{HORIZONTAL ELLIPSIS}"
        repeated["name"] = FieldValue(short, short)
    return repeated


def _new_project_steps(subject: str, epic: FieldValue, want: Snapshot) -> list[Step]:
    """The steps that create a project with those values and link it to the epic."""
    project = creation(PROJECT_KIND, subject, want, want["name"].value)
    ends = {"epic": epic, "project": FieldValue(project.uuid, project.label)}
    return [project, steps.creating(EPIC_LINK, subject, ends, f"{project.label} in the epic")]


def _project_of(epic: Node) -> Node | None:
    """The epic's one project, if it has one. An initiative with several is refused."""
    projects = epic["projects"]["nodes"]
    if len(projects) > 1:
        message = f"{epic['name']} has {len(projects)} projects: {', '.join(project['name'] for project in projects)}."
        hint = "Work on one of them: lql project update NAME --summary TEXT, or lql update ID --project NAME"
        raise LqlError(Fault.AMBIGUOUS_NAME, message, field="epic", hint=hint)
    return next(iter(projects), None)


def plan_create(linear: Linear, title: str, changes: Sequence[FieldChange], teams: Sequence[str]) -> Plan:
    of_teams = [FieldChange(PROJECT_KIND.fields["teams"], teams)]
    resolver = Resolver(linear, PROJECT_KIND, of_teams)
    linear.read(*resolver.reads)
    epic = creation(EPIC, title, resolver.wanted(changes, {}))
    project = _mirrored(epic.want) | resolver.wanted(of_teams, {})
    return Plan([epic, *_new_project_steps(title, FieldValue(epic.uuid, title), project)], all_or_nothing=True)


def plan_update(linear: Linear, targets: Targets, update: Update, note: Callable[[str], None]) -> Plan:
    """Plan the update of an epic, and of the fields that its project repeats."""

    def plan_one(epic: Node) -> list[Step]:
        backing, step = _project_of(epic), update.step(epic)
        if backing is None:
            return [step]
        # What was asked for, not only what changes: an earlier run may have reached the epic alone.
        want = _mirrored(update.asked(epic) | step.want)
        project = names.fetch(linear, PROJECT_KIND, backing["id"], PROJECT_KIND.write_selection(want))
        stored = PROJECT_KIND.snapshot(project, want)
        if (
            update.edits_text
            and "description" in want
            and stored["description"].value != step.before["description"].value
        ):
            del want["description"]
            note(f"the project {backing['name']} has a text of its own, which is left as it is")
        want = {n: w for n, w in want.items() if not already_so(PROJECT_KIND.fields[n], w.value, stored[n].value)}
        if not want:
            return [step, steps.unchanged(PROJECT_KIND, project, step.subject)]
        return [step, steps.changing(PROJECT_KIND, project, Action.UPDATE, want, step.subject)]

    return plan_each(linear, targets, merged([*update.selection, *_PROJECTS]), plan_one, update.reads)


def plan_comment(linear: Linear, ref: str, body: str) -> Plan:
    epic = names.fetch(linear, EPIC, ref, merged([*EPIC.selection([]), *_PROJECTS]))
    project, subject = _project_of(epic), epic["slugId"]
    on_project = [comment_steps.commenting(subject, body, project=project["id"])] if project else []
    return Plan([comment_steps.commenting(subject, body, epic=epic["id"]), *on_project], all_or_nothing=True)


def plan_add(linear: Linear, ref: str, targets: Targets) -> Plan:
    """Plan to put issues in the epic's project. Every issue must exist before any is moved."""
    found_epic = names.prepare_targets(linear, EPIC, [ref], merged([*EPIC.selection([]), "name", *_PROJECTS]))
    found = names.prepare_targets(linear, ISSUE, targets.refs, ISSUE.write_selection())
    linear.read(*found_epic.reads, *found.reads)
    epic, issues = found_epic.one(ref), {node["id"]: node for node in map(found.one, targets.refs)}
    teams = {issue["team"]["id"]: issue["team"]["key"] for issue in issues.values()}
    first, project = _ready_project(linear, epic, teams)
    moves = [
        steps.unchanged(ISSUE, issue)
        if ISSUE.fields["project"].stored(issue) == project.value
        else steps.changing(ISSUE, issue, Action.UPDATE, {"project": project})
        for issue in issues.values()
    ]
    return Plan([*first, *moves], list(issues.values()))


def _ready_project(linear: Linear, epic: Node, teams: dict[str, str]) -> tuple[list[Step], FieldValue]:
    """The steps after which the epic has a project that those teams are in, and that project."""

    def all_of(teams: dict[str, str]) -> Snapshot:
        return {"teams": FieldValue(members.replace_with(teams).to_json(), sorted(teams.values()))}

    backing, title = _project_of(epic), FieldValue(epic["name"], epic["name"])
    if backing is None:
        made = _new_project_steps(
            epic["slugId"], FieldValue(epic["id"], epic["name"]), _mirrored({"title": title}) | all_of(teams)
        )
        return made, FieldValue(made[0].uuid, made[0].label)
    project_value = FieldValue(backing["id"], backing["name"])
    if set(teams.values()) <= {team["key"] for team in backing["teams"]["nodes"]}:
        return [], project_value
    project = names.fetch(linear, PROJECT_KIND, backing["id"], PROJECT_KIND.write_selection())
    present = {team["id"]: team["key"] for team in project["teams"]["nodes"]}
    return [steps.changing(PROJECT_KIND, project, Action.UPDATE, all_of(present | teams))], project_value
