"""Projects and their milestones."""

from lql.issues import comments
from lql.model.kinds.common import (
    IN_PROJECT,
    NAME,
    TEAMS,
)
from lql.model.kinds.projects import MILESTONE_KIND, PROJECT_KIND
from lql.model.options import Options
from lql.model.results import Result
from lql.objects import mutate
from lql.objects.crud import Noun, Verb
from lql.objects.options import INCLUDE_ARCHIVED
from lql.runtime.session import Session
from lql.workspace import status_updates
from lql.workspace.progress import with_progress
from lql.workspace.teams import with_team

_PROJECTS = Noun(PROJECT_KIND, "Tokamak", within=(TEAMS.but(help="where to look for the name"),))
_MILESTONES = Noun(MILESTONE_KIND, "Beta", within=(IN_PROJECT,))


def _view(session: Session, options: Options) -> Result:
    view = _PROJECTS.viewed(session, options)
    return with_progress(view, options, view.source)


def _create(session: Session, options: Options) -> Result:
    return mutate.receipt(session, mutate.create(session, with_team(session, options), PROJECT_KIND, options[NAME]))


COMMANDS = (
    *_PROJECTS.commands(
        list=Verb(
            "List projects, the latest changed first. --archived lists those that are archived or in the trash.",
            "--team PROD",
            options=(INCLUDE_ARCHIVED.but(help="archived projects too"),),
            spare=(TEAMS,),
        ),
        view=Verb("Show a project with its progress, milestones and latest update.", run=_view),
        create=Verb(example='Stellarator --team PROD --lead me -d "Why"', run=_create),
        update=Verb(example='--status "In Progress" --target-date 2027-03-31'),
    ),
    comments.command_on(_PROJECTS, "Kick-off on Monday", lambda project: [{"project": project["id"]}]),
    *status_updates.commands(status_updates.PROJECT_UPDATE, _PROJECTS),
    *_MILESTONES.commands(
        list=Verb("List milestones, in their order.", "--project Tokamak", spare=(IN_PROJECT,)),
        view=Verb(example="--project Tokamak"),
        create=Verb(example="Preview --project Tokamak --target-date 2027-03-31", required=(IN_PROJECT,)),
        update=Verb(example="--project Tokamak --target-date +3w"),
        delete=Verb(example="--project Tokamak"),
    ),
)
