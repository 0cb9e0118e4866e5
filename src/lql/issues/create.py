"""`lql create`: a new issue."""

from lql.errors import Fault, LqlError
from lql.issues import comment_steps, issue_steps
from lql.issues.destinations import PROJECT_OR_TEAM
from lql.issues.issue_options import CREATE_OPTIONS, draft_of, show_state_name
from lql.issues.taken_titles import FORCE
from lql.model import values
from lql.model.command import AGAIN, Command, Risk, Stdin
from lql.model.issue import DESCRIPTION, ISSUE, TEAM, TEMPLATE, TITLE
from lql.model.kinds.common import BODY
from lql.model.options import Options
from lql.model.results import Result
from lql.objects import attached_files, mutate
from lql.objects.options import DESCRIPTION_FILE
from lql.runtime.session import Session
from lql.writes.steps import Plan

_FILE = DESCRIPTION_FILE.but(aliases=DESCRIPTION_FILE.aliases.removesuffix(" template"))
_COMMENT = BODY.but(name="comment", help="also post a comment", aliases="", short="", shared={}, fits=None)
_TITLE = TITLE.but(
    shared={**TITLE.shared, "s": lambda text: " " in text and not values.is_state_word(text)}
)  # as in jira


def _refuse_replacing_template_text(options: Options) -> None:
    """A file is shown in the description, and any description replaces the template's."""
    if attached_files.ATTACH in options and TEMPLATE in options and DESCRIPTION not in options:
        message = "--attach would replace the template's description with the file alone. Nothing was made."
        hint = "Give the whole text with -d. Or create it without --attach, and then: lql comment ID --attach FILE"
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=attached_files.ATTACH.flag, hint=hint)


def _create(session: Session, options: Options) -> Result:
    _refuse_replacing_template_text(options)
    warn = None if FORCE in options or AGAIN in options else session.console.warn  # a second has the first's title

    def plan(with_files: Options) -> Plan:
        remark = options.get(_COMMENT)
        comment = remark and comment_steps.with_mentions(session.linear, remark, session.console.note)
        return issue_steps.plan_create(session.linear, draft_of(session, with_files)._replace(comment=comment), warn)

    # Of two agents that file one title at once, the second must see the first one's issue.
    locks = [f"title:{title.strip().casefold()}" for title in options.all(TITLE)]
    outcome = session.writer.run(attached_files.planner(session, options, DESCRIPTION, plan), locks)
    show_state_name(session, options, outcome)
    return mutate.receipt(session, outcome)


CREATE = Command(
    "create",
    "Create an issue. It refuses the title of an open one, and reads the description from a pipe.",
    _create,
    (
        'lql create "Fix auth" --team PROD --label Bug --assignee me --due friday -d "Markdown"',
        'lql create "Add a test" --parent PROD-42 --blocked-by ENG-7',
    ),
    (
        *(option for option in CREATE_OPTIONS if option is not TITLE),
        _FILE,
        _COMMENT,
        attached_files.ATTACH,
        FORCE,
        PROJECT_OR_TEAM,
    ),
    positional=(_TITLE,),
    required=(_TITLE,),
    spare=(TEAM,),
    risk=Risk.WRITE,
    kind=ISSUE,
    stdin=Stdin(DESCRIPTION, 0.2, required=False),
)
COMMANDS = (CREATE,)
