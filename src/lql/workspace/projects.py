"""Projects and their milestones."""

import re
from collections.abc import Sequence

from lql.errors import Fault, LqlError
from lql.issues import comments
from lql.linear.reads import Read
from lql.model import dates, values
from lql.model.fields import FieldValue
from lql.model.kinds.common import (
    IN_PROJECT,
    NAME,
    TEAMS,
)
from lql.model.kinds.projects import MILESTONE_KIND, PROJECT_KIND
from lql.model.options import Option, Options
from lql.model.results import Result
from lql.objects import mutate
from lql.objects.crud import Noun, Verb
from lql.objects.options import INCLUDE_ARCHIVED
from lql.objects.plan.objects import creation, plan_create
from lql.objects.plan.taken_names import plain
from lql.runtime.session import Session
from lql.workspace import status_updates
from lql.workspace.progress import with_progress
from lql.workspace.teams import with_team
from lql.writes.steps import Plan, Step

_PROJECTS = Noun(PROJECT_KIND, "Tokamak", within=(TEAMS.but(help="where to look for the name"),))
_MILESTONES = Noun(MILESTONE_KIND, "Beta", within=(IN_PROJECT,))


def _one_name(text: str) -> str:
    if re.search(r",(?!\s|\d{3}\b)", text):
        raise values.invalid(text, "looks like a list: give --milestone once for each.")
    if re.search(r"\S[:=@]\d{4}-\d\d-\d\d$", text):
        error = values.invalid(text, "looks like a name and a date: give the date with --milestone-date.")
        error.hint = "Give them in pairs: --milestone NAME --milestone-date DATE"
        raise error
    return NAME.parse(text)


_MILESTONE = Option(
    "milestone", _one_name, "NAME", "also make a milestone; repeat it, in their order", many=True, plural_splits=True
)
_MILESTONE_DATE = Option(
    "milestone-date",
    dates.day,
    "DATE",
    "the target date of each, or none",
    clears=True,
    aliases="milestone-target milestone-target-date milestone-due",
    spell=str,
    many=True,
    plural_splits=True,
)


def _view(session: Session, options: Options) -> Result:
    view = _PROJECTS.viewed(session, options)
    return with_progress(view, options, view.source)


def _create(session: Session, options: Options) -> Result:
    name, changes = options[NAME], mutate.changes_of(PROJECT_KIND, with_team(session, options))
    milestones = mutate.paired(options, _MILESTONE, _MILESTONE_DATE)
    if len(set(map(plain, milestones))) < len(options.all(_MILESTONE)):
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, "Two milestones have one name.", param=_MILESTONE.flag)

    def plan(alongside: Sequence[Read]) -> Plan:
        planned = plan_create(session.linear, PROJECT_KIND, name, changes, alongside)
        made = [_milestone(planned.steps[0], at, *each) for at, each in enumerate(milestones.items(), 1)]
        return planned._replace(steps=[*planned.steps, *made])

    return mutate.receipt(session, mutate.run_naming(session, {PROJECT_KIND: [name]}, plan))


def _milestone(project: Step, position: int, name: str, target: str | None) -> Step:
    own = {"name": name, "position": position, "target": target}
    want = {field: FieldValue(value, value) for field, value in own.items()}
    return creation(MILESTONE_KIND, project.subject, want | {"project": FieldValue(project.uuid, project.label)}, name)


COMMANDS = (
    *_PROJECTS.commands(
        list=Verb(
            "List projects, the latest changed first. --archived lists those that are archived or in the trash.",
            "--team PROD",
            options=(INCLUDE_ARCHIVED.but(help="archived projects too"),),
            spare=(TEAMS,),
        ),
        view=Verb("Show a project with its progress, milestones and latest update.", run=_view),
        create=Verb(
            example='Stellarator --team PROD --lead me -d "Why"', run=_create, options=(_MILESTONE, _MILESTONE_DATE)
        ),
        update=Verb(example='--status "In Progress" --target-date 2027-03-31', shifts=("start", "target")),
    ),
    comments.command_on(_PROJECTS, "Kick-off on Monday", lambda project: [{"project": project["id"]}]),
    *status_updates.commands(status_updates.PROJECT_UPDATE, _PROJECTS),
    *_MILESTONES.commands(
        list=Verb("List milestones, in their order.", "--project Tokamak", spare=(IN_PROJECT,)),
        view=Verb(example="--project Tokamak"),
        create=Verb(example="Preview --project Tokamak --target-date 2027-03-31", required=(IN_PROJECT,)),
        update=Verb(example="--project Tokamak --target-date +3w", shifts=("target",)),
        delete=Verb(example="--project Tokamak"),
    ),
)
