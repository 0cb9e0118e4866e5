"""Progress over time, which a terminal draws under the view of a cycle or a project."""

from collections.abc import Sequence
from datetime import date, timedelta

from lql.model import dates, values
from lql.model.command import FIELDS
from lql.model.kinds.common import counts_as_work
from lql.model.options import Options
from lql.model.results import Chart, Result, Row
from lql.model.selections import Node

_MOST_STEPS = 10


def with_progress(view: Result, options: Options, owners: Sequence[Node]) -> Result:
    """The view with a chart for each of its objects whose issues were read, unless the line chose its fields."""
    charts = []
    for owner in owners:
        if FIELDS not in options and "issues" in owner and (rows := _over_time(owner)):
            whose = f" in {owner['team']['key']}" if len(owners) > 1 else ""
            charts.append(Chart(rows, "done", "issues", f"progress over time{whose}"))
    return view._replace(charts=charts)


def _over_time(owner: Node) -> list[Row]:
    """Of the issues that it has now, how many there were by the end of some days, and how many of those were done."""
    types = ("completed", *values.OPEN_TYPES)
    issues = [issue for issue in owner["issues"]["nodes"] if counts_as_work(issue) and issue["state"]["type"] in types]
    if not issues:
        return []
    created = [_day(issue["createdAt"]) for issue in issues]
    done = [_day(issue["completedAt"]) for issue in issues if issue["completedAt"]]
    first, last = _day(owner["startsAt"]) if "startsAt" in owner else min(created), dates.now().date()
    if "endsAt" in owner:
        last = min(last, _day(owner["endsAt"]))
    elif len(done) == len(issues):
        last = max(done)
    length = (last - first).days
    days = sorted({first + timedelta(length * step // _MOST_STEPS) for step in range(_MOST_STEPS + 1)})
    return [
        {"day": str(day), "done": sum(each <= day for each in done), "issues": sum(each <= day for each in created)}
        for day in days
        if length >= 0
    ]


def _day(stamp: str) -> date:
    return dates.local(stamp).date()
