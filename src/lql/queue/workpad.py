"""`lql workpad`: an agent's one progress comment on an issue, edited in place."""

from lql.errors import Fault, LqlError
from lql.issues import comment_steps, comments
from lql.linear import comment_lookup, names
from lql.model import authorship
from lql.model.command import AGENT
from lql.model.issue import ISSUE
from lql.model.kinds.comments import COMMENT
from lql.model.options import Options
from lql.model.results import Result
from lql.model.selections import Nested
from lql.objects import mutate
from lql.objects.options import ID
from lql.objects.plan.field_changes import FieldChange
from lql.objects.plan.objects import Targets, Update, plan_update
from lql.runtime.session import Session
from lql.writes.steps import Plan, lock_key

_SELECTION = ("id identifier", Nested("comments", ("id body createdAt user{isMe}",), 100))


def _workpad(session: Session, options: Options) -> Result:
    linear, agent = session.linear, session.settings.agent
    if agent is None:
        message, hint = "A workpad is one agent's, and this one has no name.", "Add --agent NAME, or set LQL_AGENT."
        raise LqlError(Fault.MISSING_ARGUMENT, message, param=AGENT.flag, hint=hint)
    heading = authorship.workpad_heading(agent)

    def plan() -> Plan:
        issue = names.fetch(linear, ISSUE, options[ID], _SELECTION)
        body = f"{heading}\n\n{comments.body_of(session, options)}"
        own = (each for each in issue["comments"]["nodes"] if comment_lookup.is_own(each, agent))
        if pads := [each for each in own if each["body"].startswith(heading)]:
            pad = Targets(COMMENT, [min(pads, key=lambda each: each["createdAt"])["id"]])
            return plan_update(linear, pad, Update(linear, COMMENT, [FieldChange(COMMENT.fields["body"], [body])]))
        return Plan([comment_steps.commenting(issue["identifier"], body, issue=issue["id"])])

    return mutate.receipt(session, session.writer.run(plan, [lock_key(ISSUE, options[ID])]))


COMMANDS = (
    comments.commenting(
        "workpad",
        "Keep this agent's one progress comment on an issue. Each call replaces its text.",
        _workpad,
        'lql workpad PROD-42 "Tests pass; docs are next" --agent api',
        ID,
        AGENT.but(help="this agent's name; or set LQL_AGENT"),
    ),
)
