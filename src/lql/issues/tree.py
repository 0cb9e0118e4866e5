"""`lql tree`: an issue and all that is below it."""

from collections import Counter, defaultdict

from lql.linear import names, sub_issues
from lql.model import values
from lql.model.command import Command
from lql.model.issue import ISSUE
from lql.model.kinds.common import counts_as_work
from lql.model.options import Options
from lql.model.results import Result, Row, Total
from lql.model.selections import Node
from lql.objects import display
from lql.objects.options import ID
from lql.runtime.session import Session

_COLUMNS = {name: ISSUE.fields[name] for name in ("state", "title", "assignee")}
_SELECTION = (*ISSUE.selection([*_COLUMNS.values(), ISSUE.fields["parent"]]), "createdAt archivedAt trashed")


def _tree(session: Session, options: Options) -> Result:
    top = names.fetch(session.linear, ISSUE, options[ID], _SELECTION)
    children: dict[str, list[Node]] = defaultdict(list)
    for issue in sorted(sub_issues.below(session.linear, top, _SELECTION), key=lambda issue: issue["createdAt"]):
        children[issue["parent"]["id"]] += [issue] if counts_as_work(issue) else []

    outline, waiting = [], [(top, 0)]
    while waiting:
        issue, depth = waiting.pop()
        outline.append((issue, depth))
        waiting += [(child, depth + 1) for child in reversed(children[issue["id"]])]

    types_below: dict[str, Counter[str]] = defaultdict(Counter)
    for issue, _ in reversed(outline[1:]):
        types_below[issue["parent"]["id"]].update(types_below[issue["id"]] + Counter([issue["state"]["type"]]))
    rows = [_row(issue, depth, types_below[issue["id"]]) for issue, depth in outline]
    return Result(
        rows, "issues", brief=list(map(_indented, rows)) if session.form == "table" else None, total=Total(len(rows))
    )


def _row(issue: Node, depth: int, types_below: Counter[str]) -> Row:
    """What was canceled is neither done nor still to do."""
    done = types_below["completed"]
    progress = f"{done}/{done + sum(types_below[each] for each in values.OPEN_TYPES)}" if types_below else None
    place = {"id": issue["identifier"], "depth": depth, "parent": ISSUE.fields["parent"].shown(issue)}
    return place | {"progress": progress} | display.row(issue, _COLUMNS)


def _indented(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in ("depth", "parent")} | {
        "title": "  " * row["depth"] + row["title"]
    }


COMMANDS = (
    Command(
        "tree",
        "Show an issue and its sub-issues at every level, closed ones too, with how much below each is done.",
        _tree,
        ("lql tree PROD-42",),
        positional=(ID,),
        required=(ID,),
    ),
)
