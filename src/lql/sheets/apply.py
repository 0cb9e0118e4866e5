"""`lql apply`: create and update the issues of a plan, which may be an edited export."""

from pathlib import Path
from typing import TYPE_CHECKING

from lql.errors import Fault, LqlError
from lql.host import files, stdin
from lql.issues.taken_titles import FORCE
from lql.model import values
from lql.model.command import AGAIN, Command, Risk
from lql.model.issue import PARENT, PROJECT, TEAM
from lql.model.options import Option, Options, switch
from lql.model.results import Result
from lql.objects import display
from lql.objects.mutate import DETACH_COMMENTS
from lql.runtime.session import Session

if TYPE_CHECKING:
    from lql.sheets.contents import Request

FILE = Option("file", values.name, "FILE", "JSON, CSV or Markdown; - is stdin", aliases="plan from", shared={"f": None})
DEFAULT_TEAM = TEAM.but(help="for items with neither a team nor a parent; with --as-new, for all")
AS_NEW = switch("as-new", "create every row, also one with an id", aliases="copy clone as-copies")
SKIP_MISSING = switch("skip-missing", "with --as-new, leave out a label, user or the like that is not there")
IGNORE = Option("ignore", values.name, "A,B", "leave out these columns or keys", aliases="ignore-column", split=True)
DEFAULT_PARENT = PARENT.but(help="for new items that have none", parse=values.named_issue, clears=False)
DEFAULT_PROJECT = PROJECT.but(help="for new items that have none", clears=False)
NEW_PROJECT = Option(
    "new-project", values.line(80), "NAME", "make one for them; headings are its milestones", aliases="create-project"
)
HEADINGS = Option("headings", values.count, "LEVEL", "in Markdown, each heading of this level is an issue")
SAME_PLAN = switch("same-plan", "in Markdown, the items in doubt are the earlier issues, and the others are new")
NEW_PLAN = switch("new-plan", "in Markdown, no unmarked item is an earlier issue")
WHICH_PLAN = (SAME_PLAN, NEW_PLAN)
PLACES = (DEFAULT_PARENT, DEFAULT_PROJECT, NEW_PROJECT, HEADINGS)


def check_which_plan(options: Options, *, is_markdown: bool) -> None:
    given = [option for option in WHICH_PLAN if option in options]
    if given and not is_markdown:
        message = f"{given[0].flag} is for a Markdown plan."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param=given[0].flag, hint="Leave it out.")
    if len(given := given + [AGAIN] * (AGAIN in options)) > 1:
        raise display.conflict(given[0], given[1])


def request_for(path: Path, options: Options) -> "Request":
    from lql.sheets.contents import Request

    if DEFAULT_PROJECT in options and NEW_PROJECT in options:
        raise display.conflict(DEFAULT_PROJECT, NEW_PROJECT)
    return Request(
        path,
        options.get(DEFAULT_TEAM),
        options.all(IGNORE),
        as_new=AS_NEW in options,
        skip_missing=SKIP_MISSING in options,
        again=AGAIN in options,
        parent=options.get(DEFAULT_PARENT),
        project=options.get(DEFAULT_PROJECT),
        new_project=options.get(NEW_PROJECT),
        headings=options.get(HEADINGS),
    )


def _apply(session: Session, options: Options) -> Result:
    from lql.sheets import applying

    if SKIP_MISSING in options and AS_NEW not in options:
        message, hint = f"{SKIP_MISSING.flag} needs {AS_NEW.flag}.", "Add --as-new, or correct the names in the file."
        raise LqlError(Fault.MISSING_ARGUMENT, message, param=AS_NEW.flag, hint=hint)
    path = kept_as_file(session, options)
    return applying.apply(session, request_for(path, options))


def kept_as_file(session: Session, options: Options) -> Path:
    """Return the plan's path. A pipe is read only once, so its text is first saved as a draft.

    The draft's name is made from its text, so that the same plan is known again.
    """
    if options[FILE] == "-":
        text = stdin.read(session.host.stdin, files.MAX_PLAN_BYTES)
    elif files.is_stream(path := session.path(options[FILE])):
        text = files.read_text(path, files.MAX_PLAN_BYTES)
    else:
        return path.resolve()
    session.piped_draft = session.state.save_draft(text)
    session.options = options.without(FILE).adding(FILE, str(session.piped_draft))
    return session.piped_draft.resolve()


_NOTES = """\
    [{"ref": "sso", "title": "Single sign-on", "team": "PROD", "priority": "high"},
     {"title": "Accept SAML", "parent": "sso", "labels": ["backend"], "blocked_by": ["ENG-7"]},
     {"id": "PROD-42", "state": "Done"}]

An item has the flags of create, and a `ref` by which others name it. One with an `id` has those of update. Of a \
file from lql export, only the edited cells are written. Applying a plan again completes it. \
--again sets anew the values that the file has set before; a file that only adds then adds a second time."""


def require_same_file(session: Session) -> None:
    """The recorded steps may hold an edit that has since been taken out. A file that is gone says nothing."""
    if not session.host.confined and (path := session.path(session.options[FILE])).is_file():
        session.writer.carries(files.read_text(path, files.MAX_PLAN_BYTES).encode(), defines_write=False)


COMMANDS = (
    Command(
        "apply",
        "Create and update the issues of a JSON, CSV or Markdown plan, which is checked whole first.",
        _apply,
        ("lql apply plan.json --team PROD", "lql apply prod.csv --dry-run", "lql apply prod.csv --as-new --team ENG"),
        (DEFAULT_TEAM, *PLACES, AS_NEW, SKIP_MISSING, IGNORE, *WHICH_PLAN, FORCE, DETACH_COMMENTS),
        positional=(FILE,),
        required=(FILE,),
        before_retry=require_same_file,
        risk=Risk.WRITE,
        notes=_NOTES,
    ),
)
