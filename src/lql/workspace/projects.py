"""Projects and their milestones."""

from lql.compat import rust_json, rust_receipts
from lql.issues import comments, issue_steps
from lql.issues.comment_steps import commenting
from lql.linear import names
from lql.model.kinds.common import IN_PROJECT, NAME, TEAMS
from lql.model.kinds.projects import MILESTONE_KIND, PROJECT_KIND
from lql.model.kinds.status_updates import PROJECT_UPDATE
from lql.model.options import Options
from lql.model.results import Result
from lql.model.selections import Node
from lql.objects import crud, display, lists, mutate
from lql.objects.crud import CrudCommands
from lql.objects.options import COMMENTS, INCLUDE_ARCHIVED, ONLY_BODY
from lql.runtime.session import Session
from lql.workspace import status_updates
from lql.writes.steps import Plan

_IN_TEAM = TEAMS.but(help="where to look for the name")
PROJECTS = CrudCommands(PROJECT_KIND, NAME)
_EXISTING = CrudCommands(PROJECT_KIND, NAME, within=(_IN_TEAM,))
MILESTONES = CrudCommands(MILESTONE_KIND, NAME, within=(IN_PROJECT,))
_REF = PROJECTS.ref
_CREATED_JSON = [rust_json.WrittenObject(PROJECT_KIND, rust_json.NEW_PROJECT)]
_UPDATED_JSON = [rust_json.WrittenObject(PROJECT_KIND, rust_json.PROJECT, "project")]


def with_teams(session: Session, options: Options) -> Options:
    """Return the options with a new project's team: those named, else the detected one, else the user's only one."""
    if TEAMS in options:
        return options
    if (team := session.detected_team()) is None:
        finder = issue_steps.TeamFinder(needed=True)
        session.linear.read(*finder.reads)
        team = finder.find()["key"]
    return options.adding(TEAMS, team)


def _view(session: Session, options: Options) -> Result:
    scripted = display.wants_rust_json(session, ONLY_BODY)
    select = rust_json.PROJECT_VIEW if scripted else ()
    result, node = crud.view_one(session, options, PROJECT_KIND, options[_REF], select)
    return result._replace(script=rust_json.project_view(node)) if scripted else result


def _create(session: Session, options: Options) -> Result:
    outcome = mutate.create(session, with_teams(session, options), PROJECT_KIND, options[NAME])
    return rust_receipts.of_object(session, outcome, _CREATED_JSON)


def _update(session: Session, options: Options) -> Result:
    outcome = mutate.update(session, options.without(TEAMS), _EXISTING.targets(session, options))
    return rust_receipts.of_object(session, outcome, _UPDATED_JSON, mutate.changed_field_names(PROJECT_KIND, options))


def _find(session: Session, options: Options) -> Node:
    return names.fetch(session.linear, PROJECT_KIND, options[_REF], PROJECT_KIND.selection([]))


def _comment(session: Session, options: Options) -> Result:
    def plan() -> Plan:
        project = _find(session, options)
        return Plan([commenting(project["name"], comments.body_of(session, options), project=project["id"])])

    return mutate.receipt(session, session.writer.run(plan, once=True))


def _milestones(session: Session, options: Options) -> Result:
    def place(milestone: Node) -> tuple[str, float]:
        return milestone["project"]["name"].casefold(), milestone["sortOrder"]

    return lists.listed(session, options, MILESTONE_KIND, order=place, select=("project{name} sortOrder",))[0]


COMMANDS = (
    PROJECTS.list(
        "List projects, the latest changed first. --archived lists those that are archived or in the trash.",
        "--team PROD",
        INCLUDE_ARCHIVED.but(help="archived projects too"),
        spare=(TEAMS,),
    ),
    PROJECTS.view(
        "Show a project with its progress, milestones and latest update.",
        "Tokamak",
        COMMENTS,
        run=_view,
    ),
    PROJECTS.create("Create a project.", 'Stellarator --team PROD --lead me -d "Why"', run=_create),
    _EXISTING.update(
        "Change a project.",
        'Tokamak --status "In Progress" --target-date 2027-03-31',
        run=_update,
    ),
    _EXISTING.delete("Move a project to the trash.", "Observability"),
    comments.commenting(
        "project comment", "Comment on a project.", _comment, 'lql project comment Tokamak "Kick-off on Monday"', _REF
    ),
    *status_updates.commands(PROJECT_UPDATE, "Tokamak"),
    MILESTONES.list(
        "List milestones, in their order.",
        "--project Tokamak",
        run=_milestones,
        spare=(IN_PROJECT,),
    ),
    MILESTONES.view("Show a milestone.", "Beta --project Tokamak"),
    MILESTONES.create(
        "Create a milestone.",
        "Preview --project Tokamak --target-date 2027-03-31",
    ),
    MILESTONES.update("Change a milestone.", "Beta --project Tokamak --target-date +3w"),
    MILESTONES.delete("Delete a milestone for good.", "Beta --project Tokamak"),
)
