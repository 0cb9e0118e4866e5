"""Initiatives as Linear has them. For an initiative with one project behind it, as in Rust lql, see `epics`."""

from lql.issues import comments
from lql.issues.comment_steps import commenting
from lql.linear import names
from lql.model.kinds.initiatives import INITIATIVE, INITIATIVE_NAME
from lql.model.kinds.status_updates import INITIATIVE_UPDATE
from lql.model.options import Options
from lql.model.results import Result
from lql.objects import mutate
from lql.objects.crud import CrudCommands
from lql.objects.options import COMMENTS
from lql.runtime.session import Session
from lql.workspace import status_updates
from lql.writes.steps import Plan

_INITIATIVES = CrudCommands(INITIATIVE, INITIATIVE_NAME)
_EXAMPLE = '"Enterprise readiness"'


def _comment(session: Session, options: Options) -> Result:
    def plan() -> Plan:
        initiative = names.fetch(session.linear, INITIATIVE, options[_INITIATIVES.ref], INITIATIVE.selection([]))
        return Plan([commenting(initiative["name"], comments.body_of(session, options), epic=initiative["id"])])

    return mutate.receipt(session, session.writer.run(plan, once=True))


COMMANDS = (
    _INITIATIVES.list("List initiatives, the latest changed first.", "--status Active"),
    _INITIATIVES.view("Show an initiative with its projects and latest update.", _EXAMPLE, COMMENTS),
    _INITIATIVES.create(
        "Create an initiative.",
        '"Go global" --owner me --project Tokamak',
    ),
    _INITIATIVES.update(
        "Change an initiative, or its projects.",
        f"{_EXAMPLE} --project Observability",
    ),
    _INITIATIVES.delete("Move an initiative to the trash. Its projects stay.", _EXAMPLE),
    *status_updates.commands(INITIATIVE_UPDATE, _EXAMPLE),
    comments.commenting(
        "initiative comment",
        "Comment on an initiative.",
        _comment,
        f'lql initiative comment {_EXAMPLE} "Agreed"',
        _INITIATIVES.ref,
    ),
)
