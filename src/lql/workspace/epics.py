"""Epics, as in Rust lql: an initiative with one project behind it, which holds its issues."""

from collections.abc import Sequence
from functools import partial

from lql.errors import Fault, LqlError
from lql.issues import comments
from lql.linear import names, reads
from lql.linear.client import Linear
from lql.linear.filters import key_is
from lql.model import members
from lql.model.command import FIELDS, Command, Risk
from lql.model.fields import Day, Field, FieldValue, Markdown, Snapshot, Text
from lql.model.issue import DESCRIPTION, ISSUE, TITLE
from lql.model.kind import REMAKEABLE, Kind, Removal, UniqueName
from lql.model.kinds.common import (
    INITIATIVE_STATUS,
    ON_EPIC,
    ON_PROJECT,
    OWN_PROJECTS_ONLY,
    SLUG,
    SUMMARY,
    TARGET_DATE,
    TEAMS,
    TRASHED,
    UUID,
)
from lql.model.kinds.projects import PROJECT_KIND
from lql.model.name_rules import EPIC_NAMES, PROJECT_NAMES, TEAM_NAMES
from lql.model.options import Options
from lql.model.related_fields import Indirect
from lql.model.results import Result, Row
from lql.model.selections import Nested, Node, merged
from lql.objects import display, mutate
from lql.objects.crud import Noun, Verb
from lql.objects.options import IDS, ONLY_BODY, WEB
from lql.objects.plan.field_changes import FieldChange, Resolver
from lql.objects.plan.objects import Targets, Update, creation, plan_each
from lql.objects.plan.taken_names import FORCE
from lql.runtime.session import Session
from lql.workspace.teams import with_team
from lql.writes import steps
from lql.writes.compare.fields import already_so
from lql.writes.steps import Action, Plan, State, Step

_EPIC_PROJECTS = Nested("projects", ("id name", Nested("teams", ("id key",), 10)), 4, OWN_PROJECTS_ONLY)
EPIC = Kind(
    "epic",
    "initiative",
    [
        SLUG,
        UUID,
        Field("title", "name", option=TITLE.but(aliases="name")),
        Field("status", option=INITIATIVE_STATUS),
        Indirect("teams", "projects.some.teams.some", "key", TEAM_NAMES, select=(_EPIC_PROJECTS,), filter_key=""),
        Indirect(
            "projects",
            "projects.some",
            "name",
            PROJECT_NAMES,
            select=(_EPIC_PROJECTS,),
            filter_key="",
            keeps_order=True,
        ),
        Day("target", "targetDate", option=TARGET_DATE, aliases="target-date"),
        Text("summary", "description", option=SUMMARY),
        Markdown("description", "content", can_clear=False, option=DESCRIPTION),
        Field("url"),
        TRASHED,
    ],
    names=EPIC_NAMES,
    unique=UniqueName("title"),
    columns="id status teams title projects target",
    detail="id title status teams projects target trashed url summary description",
    removal=Removal(flag="trashed"),
)
EPIC_LINK = Kind(
    "link",
    "initiativeToProject",
    [
        ON_EPIC,
        ON_PROJECT,
        Field("id", select=("project{name}",), show=lambda link: f"{link['project']['name']} in the epic"),
    ],
    attached=True,
    owners="project",
    view=("project view {project}",),
    removal=REMAKEABLE,
)
_LONGEST_PROJECT_NAME = 80
_PROJECTS = EPIC.fields["projects"].select
_MIRRORED = {"title": "name", "summary": "summary", "target": "target", "description": "description"}
"""The epic's fields that its project repeats, and their names there."""
_EPICS = Noun(EPIC, "Enterprise readiness")
_REF = _EPICS.ref
_ADDED_TO = _REF.but(aliases="")  # --id is the issues'
_ISSUE_COLUMNS = {name: ISSUE.fields[name] for name in ISSUE.columns}


def _mirrored(want: Snapshot) -> Snapshot:
    """The project's values that follow from the epic's. A project's name is shorter, so a long title is cut."""
    repeated = {_MIRRORED[name]: value for name, value in want.items() if name in _MIRRORED}
    if "name" in repeated and len(repeated["name"].value) > _LONGEST_PROJECT_NAME:
        short = repeated["name"].value[: _LONGEST_PROJECT_NAME - 1] + "\N{HORIZONTAL ELLIPSIS}"
        repeated["name"] = FieldValue(short, short)
    return repeated


def _names(titles: Sequence[str]) -> dict[Kind, Sequence[str]]:
    """The names that an epic with such a title takes: its own, and its project's."""
    of_projects = [_mirrored({"title": FieldValue(title, title)})["name"].value for title in titles]
    return {EPIC: titles, PROJECT_KIND: of_projects}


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


def _plan_create(
    linear: Linear, title: str, changes: Sequence[FieldChange], teams: Sequence[str], alongside: Sequence[reads.Read]
) -> Plan:
    of_teams = [FieldChange(PROJECT_KIND.fields["teams"], teams)]
    resolver = Resolver(linear, PROJECT_KIND, of_teams)
    linear.read(*resolver.reads, *alongside)
    epic = creation(EPIC, title, resolver.wanted(changes, {}))
    project = _mirrored(epic.want) | resolver.wanted(of_teams, {})
    return Plan([epic, *_new_project_steps(title, FieldValue(epic.uuid, title), project)], all_or_nothing=True)


def _left_behind(session: Session, project: Node) -> Snapshot:
    """The project's values that should have followed the epic's in the last write to it, had Linear not refused."""
    for op in session.writer.journal.find(about=project["id"], limit=1):
        for step in op.steps if any(step.kind is EPIC for step in op.steps) else ():
            if step.uuid == project["id"] and step.state is State.FAILED:
                return {name: step.before[name] for name in step.want}
    return {}


def _plan_update(session: Session, targets: Targets, update: Update, alongside: Sequence[reads.Read]) -> Plan:
    """Plan the update of an epic, and of the fields that its project repeats. A text of the project's own is kept."""
    linear = session.linear

    def plan_one(epic: Node) -> list[Step]:
        backing, step = _project_of(epic), update.step(epic)
        if backing is None:
            return [step]
        asked = update.asked(epic) | step.want
        want, before = _mirrored(asked), _mirrored(EPIC.snapshot(epic, asked))
        project = names.fetch(linear, PROJECT_KIND, backing["id"], PROJECT_KIND.write_selection(want))

        def has(name: str, value: FieldValue) -> bool:
            field = PROJECT_KIND.fields[name]
            return already_so(field, value.value, field.stored(project))

        want = {name: new for name, new in want.items() if not has(name, new)}
        before |= _left_behind(session, project)
        if "description" in want and project["content"] and not has("description", before["description"]):
            del want["description"]
            session.console.note(f"the project {backing['name']} has a description of its own, which is left as it is")
        if not want:
            return [step, steps.unchanged(PROJECT_KIND, project, step.subject)]
        return [step, steps.changing(PROJECT_KIND, project, Action.UPDATE, want, step.subject)]

    return plan_each(linear, targets, merged([*update.selection, *_PROJECTS]), plan_one, [*update.reads, *alongside])


def _itself_and_its_project(epic: Node) -> list[Row]:
    project = _project_of(epic)
    return [{"epic": epic["id"]}, *([{"project": project["id"]}] if project else [])]


def _plan_add(linear: Linear, ref: str, targets: Targets, alongside: Sequence[reads.Read]) -> Plan:
    """Plan to put issues in the epic's project. Every issue must exist before any is moved."""
    found_epic = names.prepare_targets(linear, EPIC, [ref], merged([*EPIC.write_selection(_MIRRORED), *_PROJECTS]))
    found = names.prepare_targets(linear, ISSUE, targets.refs, ISSUE.write_selection())
    linear.read(*found_epic.reads, *found.reads, *alongside)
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

    backing = _project_of(epic)
    if backing is None:
        made = _new_project_steps(
            epic["slugId"],
            FieldValue(epic["id"], epic["name"]),
            _mirrored(EPIC.snapshot(epic, _MIRRORED)) | all_of(teams),
        )
        return made, FieldValue(made[0].uuid, made[0].label)
    project_value = FieldValue(backing["id"], backing["name"])
    if set(teams.values()) <= {team["key"] for team in backing["teams"]["nodes"]}:
        return [], project_value
    project = names.fetch(linear, PROJECT_KIND, backing["id"], PROJECT_KIND.write_selection())
    present = {team["id"]: team["key"] for team in project["teams"]["nodes"]}
    return [steps.changing(PROJECT_KIND, project, Action.UPDATE, all_of(present | teams))], project_value


def _view(session: Session, options: Options) -> Result:
    result = _EPICS.viewed(session, options, _PROJECTS)
    if any(option in options for option in (FIELDS, ONLY_BODY, WEB)):
        return result
    issues = _issues_in(session, *result.source)
    rows = {"issues": [display.row(issue, _ISSUE_COLUMNS) for issue in issues]}
    return result._replace(data=result.data | rows, brief=result.brief | rows, source=[*result.source, *issues])


def _issues_in(session: Session, epic: Node) -> list[Node]:
    if not (projects := [project["id"] for project in epic["projects"]["nodes"]]):
        return []
    selection = merged([*ISSUE.selection(_ISSUE_COLUMNS.values()), *session.also_reads(ISSUE)])
    session.linear.read(issues := reads.matching(ISSUE, selection, key_is("project.id", *projects)))
    return issues.nodes


def _create(session: Session, options: Options) -> Result:
    wanted, teams = mutate.changes_of(EPIC, options), with_team(session, options).all(TEAMS)
    planner = partial(_plan_create, session.linear, options[TITLE], wanted, teams)
    return mutate.receipt(session, mutate.run_naming(session, _names([options[TITLE]]), planner))


def _update(session: Session, options: Options) -> Result:
    targets, change = _EPICS.targets(session, options), mutate.updating(session, options, EPIC)
    renamed = _names(options.all(TITLE))
    outcome = mutate.run_naming(
        session, renamed, lambda more: _plan_update(session, targets, change(), more), targets.locks
    )
    return mutate.receipt(session, outcome)


def _add(session: Session, options: Options) -> Result:
    ref, issues = options[_REF], Targets(ISSUE, options.all(IDS))
    planner, locks = partial(_plan_add, session.linear, ref, issues), [*issues.locks, *Targets(EPIC, [ref]).locks]
    outcome = mutate.run_naming(session, {PROJECT_KIND: [ref]}, planner, locks)
    return mutate.receipt(session, outcome, batch=True)


COMMANDS = (
    *_EPICS.commands(
        list=Verb("List epics, the latest changed first.", options=(TEAMS,)),
        view=Verb("Show an epic and its issues.", run=_view),
        create=Verb(
            "Create an epic and its project. If a step fails, what was made is deleted.",
            '"Single sign-on" --team PROD -d "Why"',
            _create,
            (TEAMS,),
        ),
        update=Verb(
            "Change an epic and its project.", "--target-date 2027-06-30", _update, does=("initiative update",)
        ),
        delete=None,
    ),
    Command(
        "epic add",
        "Put issues in an epic's project, which is made if there is none.",
        _add,
        (f"lql epic add {_EPICS.example} PROD-43",),
        (FORCE.but(help="make its project though another has the name"),),
        positional=(_ADDED_TO, IDS),
        required=(_ADDED_TO, IDS),
        risk=Risk.WRITE,
    ),
    comments.command_on(_EPICS, "On track", _itself_and_its_project, _PROJECTS)._replace(
        summary="Comment on an epic and its project."
    ),
)
