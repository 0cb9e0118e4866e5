"""`lql apply`: create and update the issues of a plan, which may be an edited export."""

from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host import files, stdin
from lql.issues.taken_titles import FORCE
from lql.model import values
from lql.model.command import AGAIN, Command, Risk
from lql.model.issue import TEAM
from lql.model.options import Option, Options, switch
from lql.model.results import Result
from lql.objects.mutate import DETACH_COMMENTS
from lql.runtime.session import Session

FILE = Option("file", values.name, "FILE", "JSON or CSV; - is stdin", aliases="plan from", shared={"f": None})
DEFAULT_TEAM = TEAM.but(help="for items with neither a team nor a parent; with --as-new, for all")
AS_NEW = switch("as-new", "create every row, also one with an id", aliases="copy clone as-copies")
SKIP_MISSING = switch("skip-missing", "with --as-new, leave out a label, user or the like that is not there")
IGNORE = Option("ignore", values.name, "A,B", "leave out these columns or keys", aliases="ignore-column", split=True)


def _apply(session: Session, options: Options) -> Result:
    from lql.sheets import applying, contents

    if SKIP_MISSING in options and AS_NEW not in options:
        message, hint = f"{SKIP_MISSING.flag} needs {AS_NEW.flag}.", "Add --as-new, or correct the names in the file."
        raise LqlError(Fault.MISSING_ARGUMENT, message, param=AS_NEW.flag, hint=hint)
    path = kept_as_file(session, options)
    switches = (option in options for option in (AS_NEW, SKIP_MISSING, AGAIN))
    return applying.apply(session, contents.Request(path, options.get(DEFAULT_TEAM), options.all(IGNORE), *switches))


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
        "Create and update the issues of a JSON or CSV plan, which is checked whole before the first write.",
        _apply,
        ("lql apply plan.json --team PROD", "lql apply prod.csv --dry-run", "lql apply prod.csv --as-new --team ENG"),
        (DEFAULT_TEAM, AS_NEW, SKIP_MISSING, IGNORE, FORCE, DETACH_COMMENTS),
        positional=(FILE,),
        required=(FILE,),
        before_retry=require_same_file,
        risk=Risk.WRITE,
        notes=_NOTES,
    ),
)
