"""Epics, as in Rust lql: an initiative with one project behind it, which holds its issues."""

from collections import Counter

from lql.compat import rust_json, rust_receipts
from lql.issues import comments
from lql.linear import reads
from lql.model.command import FIELDS, Command, Risk
from lql.model.issue import ISSUE, TITLE
from lql.model.kinds.common import TEAMS
from lql.model.kinds.epics import EPIC
from lql.model.kinds.projects import PROJECT_KIND
from lql.model.options import Options
from lql.model.results import Result
from lql.model.selections import Node, Selection, merged
from lql.objects import crud, display, lists, mutate, totals
from lql.objects.crud import CrudCommands
from lql.objects.options import IDS, ONLY_BODY, WEB
from lql.objects.plan.objects import Targets
from lql.runtime.session import Session
from lql.workspace import epic_steps
from lql.workspace.projects import with_teams

EPICS = CrudCommands(EPIC, TITLE.but(aliases="name"))
_REF = EPICS.ref
_ADDED_TO = _REF.but(aliases="")  # --id is the issues'
_CREATED_JSON = [rust_json.WrittenObject(EPIC, rust_json.NEW_EPIC)]
_UPDATED_JSON = [
    rust_json.WrittenObject(EPIC, rust_json.EPIC, "initiative"),
    rust_json.WrittenObject(PROJECT_KIND, rust_json.PROJECT, "project"),
]
_ISSUE_COLUMNS = {name: ISSUE.fields[name] for name in ISSUE.columns}


def _issues_in(session: Session, epic_nodes: list[Node], selection: Selection) -> list[Node]:
    projects = [project["id"] for epic in epic_nodes for project in epic["projects"]["nodes"]]
    issues = reads.listing(ISSUE, merged([*selection, "project{id}"]), {"project": {"id": {"in": projects}}})
    if projects:
        session.linear.read(issues)
    return issues.nodes


def _list(session: Session, options: Options) -> Result:
    teams = EPIC.fields["teams"]
    result, nodes = lists.listed(session, options, EPIC, select=teams.select)
    if not display.wants_rust_json(session, *totals.OPTIONS):
        return result
    counts = Counter(issue["project"]["id"] for issue in _issues_in(session, nodes, ("id",)))
    return result._replace(script=rust_json.epic_lines(nodes, teams, counts))


def _view(session: Session, options: Options) -> Result:
    whole = not any(option in options for option in (FIELDS, ONLY_BODY, WEB))
    scripted = whole and session.scripted
    result, epic = crud.view_one(session, options, EPIC, options[_REF], rust_json.EPIC_VIEW if scripted else ())
    if not whole:
        return result
    issues = _issues_in(session, [epic], rust_json.EPIC_ISSUE if scripted else ISSUE.selection(_ISSUE_COLUMNS.values()))
    if scripted:
        return result._replace(script=rust_json.epic_view(epic, issues))
    rows = {"issues": [display.row(issue, _ISSUE_COLUMNS) for issue in issues]}
    return result._replace(data=result.data | rows, brief=result.brief | rows)


def _create(session: Session, options: Options) -> Result:
    wanted, teams = mutate.changes_of(EPIC, options), with_teams(session, options).all(TEAMS)
    outcome = session.writer.run(
        lambda: epic_steps.plan_create(session.linear, options[TITLE], wanted, teams), once=True
    )
    return rust_receipts.of_object(session, outcome, _CREATED_JSON)


def _update(session: Session, options: Options) -> Result:
    targets, change = EPICS.targets(session, options), mutate.updating(session, options, EPIC)
    outcome = session.writer.run(
        lambda: epic_steps.plan_update(session.linear, targets, change(), session.console.note),
        targets.locks,
        once=mutate.adds_text(options),
    )
    return rust_receipts.of_object(session, outcome, _UPDATED_JSON, mutate.changed_field_names(EPIC, options))


def _add(session: Session, options: Options) -> Result:
    ref, issues = options[_REF], Targets(ISSUE, options.all(IDS))
    outcome = session.writer.run(
        lambda: epic_steps.plan_add(session.linear, ref, issues), [*issues.locks, *Targets(EPIC, [ref]).locks]
    )
    return mutate.receipt(session, outcome, batch=True)


def _comment(session: Session, options: Options) -> Result:
    outcome = session.writer.run(
        lambda: epic_steps.plan_comment(session.linear, options[_REF], comments.body_of(session, options)), once=True
    )
    return mutate.receipt(session, outcome)


_EXAMPLE = '"Enterprise readiness"'

COMMANDS = (
    EPICS.list("List epics, the latest changed first.", "", TEAMS, run=_list),
    EPICS.view("Show an epic and its issues.", _EXAMPLE, run=_view),
    EPICS.create(
        "Create an epic and its project. If a step fails, what was made is deleted.",
        '"Single sign-on" --team PROD -d "Why"',
        TEAMS,
        run=_create,
    ),
    EPICS.update("Change an epic and its project.", f"{_EXAMPLE} --target-date 2027-06-30", run=_update),
    Command(
        "epic add",
        "Put issues in an epic's project, which is made if there is none.",
        _add,
        (f"lql epic add {_EXAMPLE} PROD-43",),
        positional=(_ADDED_TO, IDS),
        required=(_ADDED_TO, IDS),
        risk=Risk.WRITE,
    ),
    comments.commenting(
        "epic comment", "Comment on an epic and its project.", _comment, f'lql epic comment {_EXAMPLE} "On track"', _REF
    ),
)
