"""`lql import`."""

from lql.errors import Fault, LqlError
from lql.host import files
from lql.issues.taken_titles import FORCE
from lql.model import values
from lql.model.command import Command, Risk
from lql.model.issue import PROJECT, TEAM
from lql.model.options import Option, Options, switch
from lql.model.results import Result
from lql.runtime.session import Session
from lql.sheets import apply
from lql.writes.steps import Plan

_SOURCES = {
    "linear": "linearcsv",
    "jira": "jiracsv",
    "github": "gh githubjson githubissues",
    "beads": "bd",
    "task-master": "",
    "sheet": "csv tsv spreadsheet",
    "markdown": "md speckit kiro",
}


def _renaming(text: str) -> tuple[str, str]:
    old, _, new = map(str.strip, text.rpartition("="))
    if not (old and new):
        raise values.invalid(text, "is not OLD=NEW, such as Erledigt=Done or Problem=title.")
    return old, new


FILE = apply.FILE.but(help="CSV, JSON or Markdown; - is stdin", aliases="")
INTO_TEAM = TEAM.but(help="the team of the new issues", aliases="into to")
INTO_PROJECT = PROJECT.but(help="put them all in this project", clears=False)
FROM = Option(
    "from", values.choice(_SOURCES), "SOURCE", f"insist on {', '.join(_SOURCES)}", aliases="source", spell=str
)
CREATE_LABELS = switch("create-labels", "make the labels that the team lacks", aliases="create-missing-labels")
MAP = Option("map", _renaming, "OLD=NEW", "read a heading, status, person or label as another", many=True)
DATE_ORDER = Option(
    "date-order",
    values.choice({"dmy": "dayfirst", "mdy": "monthfirst", "ymd": "yearfirst"}),
    "dmy|mdy|ymd",
    "how to read 01/02/27",
)
_FORCE = FORCE.but(help="also create the rows that are like an earlier issue, or whose issue was deleted")


def _import(session: Session, options: Options) -> Result:
    from lql.imports import reading, receipt
    from lql.imports.drafts import Drafter
    from lql.imports.planner import Planner

    team = session.in_service(options[INTO_TEAM]) if INTO_TEAM in options else session.detected_team()
    if not team:
        raise LqlError(
            Fault.MISSING_ARGUMENT,
            "Into which team?",
            param=INTO_TEAM.flag,
            hint="Add --team KEY. To see the keys: lql teams",
        )
    path = apply.kept_as_file(session, options)
    content = files.read_text(path, files.MAX_PLAN_BYTES)
    session.writer.carries(content.encode(), defines_write=False)
    maps = dict(options.all(MAP))
    how = reading.Reading(path, options.get(FROM), maps, options.get(DATE_ORDER), options.get(apply.HEADINGS))
    backlog, faults = reading.read(content, how, session)
    apply.check_which_plan(options, is_markdown=bool(backlog.tasks))
    planner = None

    def plan() -> Plan:
        nonlocal planner
        drafter = Drafter(
            session.linear, backlog, team, options.get(INTO_PROJECT), makes_labels=CREATE_LABELS in options
        )
        planner = Planner(session, path, backlog, drafter, faults)
        return planner.make()

    outcome = session.writer.run(plan, [f"import:{team.casefold()}"])
    return receipt.result(session, backlog, planner, outcome)


_NOTES = """\
It reads the CSV of Linear or Jira, GitHub issues as JSON, beads, task-master, a spreadsheet, or a Markdown task list. \
It overwrites nothing, and takes no id in the file for one of ours. What has no place in Linear is kept at the \
foot of the description. Importing again, from any machine, adds only what is missing."""

COMMANDS = (
    Command(
        "import",
        "Create issues from another tracker's export, a spreadsheet or a Markdown plan.",
        _import,
        ("lql import jira.csv --team PROD --dry-run", "lql import issues.json --team PROD --create-labels"),
        (INTO_TEAM, INTO_PROJECT, FROM, CREATE_LABELS, MAP, DATE_ORDER, apply.HEADINGS, *apply.WHICH_PLAN, _FORCE),
        positional=(FILE,),
        required=(FILE,),
        spare=(INTO_TEAM,),
        before_retry=apply.require_same_file,
        risk=Risk.WRITE,
        notes=_NOTES,
    ),
)
