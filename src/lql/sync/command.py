"""`lql sync`: keep a Markdown plan and its issues in step."""

from lql.issues.taken_titles import FORCE
from lql.model.command import Command, Risk
from lql.model.options import Options
from lql.model.results import Result
from lql.objects.mutate import DETACH_COMMENTS
from lql.runtime.session import Session
from lql.sheets import apply

FILE = apply.FILE.but(help="a Markdown task list")
_TEAM = apply.DEFAULT_TEAM.but(help="for new items that have no parent")


def _sync(session: Session, options: Options) -> Result:
    from lql.sync.syncing import sync

    apply.check_which_plan(options, is_markdown=True)
    return sync(session, apply.request_for(session.path(options[FILE]), options))


_NOTES = """\
Each checkbox is an issue, whose identifier is written beside it in a comment. Commit the file: it holds all that a \
later sync needs. Titles, descriptions, nesting, blockers and ticks go to Linear, and what is closed there is ticked. \
If both sides changed one thing, that is exit 6 and nothing is written. An item that left the file is only reported. \
--again gives the copy of a synced plan issues of its own."""

COMMANDS = (
    Command(
        "sync",
        "Keep a Markdown task list and its issues in step, and write each identifier beside its item.",
        _sync,
        ("lql sync plan.md --team PROD", "lql sync tasks.md --parent PROD-43", "lql sync plan.md --dry-run"),
        (_TEAM, *apply.PLACES, *apply.WHICH_PLAN, FORCE, DETACH_COMMENTS),
        positional=(FILE,),
        required=(FILE,),
        before_retry=apply.require_same_file,
        risk=Risk.WRITE,
        notes=_NOTES,
    ),
)
