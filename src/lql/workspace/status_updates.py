"""Status updates of projects and initiatives: posting one, and listing the past ones."""

from lql.issues import comments
from lql.linear.matches import Source
from lql.linear.query_builder import Argument
from lql.model.command import Command
from lql.model.conditions.tree import equals
from lql.model.kind import Kind
from lql.model.kinds.status_updates import HEALTH
from lql.model.options import Options
from lql.model.results import Result
from lql.objects import lists, mutate
from lql.objects.options import named
from lql.runtime.session import Session
from lql.workspace.status_update_steps import plan_post
from lql.writes.steps import Plan


def commands(kind: Kind, example: str) -> tuple[Command, Command]:
    """`NOUN post` and `NOUN updates`, where `example` names a project or an initiative."""
    (noun,) = kind.owners
    ref = named(noun)

    def post(session: Session, options: Options) -> Result:
        def plan() -> Plan:
            body = comments.body_of(session, options)
            return plan_post(session.linear, kind, options[ref], body, options.get(HEALTH))

        return mutate.receipt(session, session.writer.run(plan, once=True))

    def past(session: Session, options: Options) -> Result:
        of_one = [equals(kind.fields[noun], word) for word in options.all(ref)]
        newest_first = Source(kind, arguments={"orderBy": Argument("PaginationOrderBy", "createdAt")})
        return lists.listed(session, options, kind, also=of_one, source=newest_first)[0]

    posting = comments.commenting(
        f"{noun} post",
        f"Post a status update on the {noun}.",
        post,
        f'lql {noun} post {example} "Beta is out" --health onTrack',
        ref,
        HEALTH,
    )
    listing = Command(
        f"{noun} updates",
        f"List the status updates of one {noun} or of all, the newest first.",
        past,
        (f"lql {noun} updates {example}",),
        positional=(ref,),
        kind=kind,
    )
    return posting, lists.list_command(listing)
