"""A report as one HTML file that needs nothing else: no script, no font, no request."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path

import jinja2

from lql.audit.diagnosis.invocations import OUTPUT_BUDGET
from lql.audit.findings.tally import Cost
from lql.audit.report.build import Report
from lql.audit.tokens import ESTIMATOR

_CHART_WEEKS = 26
_OPENING = "<!doctype html>\n<!-- Written by lql audit, whose next run may replace it. -->\n"


@dataclass(frozen=True, slots=True)
class _Week:
    monday: date
    cost: Cost

    @property
    def misuse_rate(self) -> float:
        return 100 * self.cost.misuse / self.cost.calls if self.cost.calls else 0


def is_page(path: Path) -> bool:
    """Whether the file is an earlier report, which can be replaced without asking."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(_OPENING)) == _OPENING.encode()
    return False


def render_page(report: Report) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["number"] = "{:,}".format
    template = environment.from_string(files("lql.audit.report").joinpath("page.html.j2").read_text(encoding="utf-8"))
    return _OPENING + template.render(
        report=report,
        strong=[fix for fix in report.fixes if fix.is_strong],
        weak=[fix for fix in report.fixes if not fix.is_strong],
        weeks=_recent_weeks(report),
        budget=OUTPUT_BUDGET,
        estimator=ESTIMATOR,
    )


def _recent_weeks(report: Report) -> list[_Week]:
    """Idle weeks are kept, so that the chart's axis is time."""
    if not report.weeks:
        return []
    first, last = date.fromisoformat(min(report.weeks)), date.fromisoformat(max(report.weeks))
    count = min((last - first).days // 7 + 1, _CHART_WEEKS)
    mondays = [last - timedelta(weeks=back) for back in reversed(range(count))]
    return [_Week(monday, report.weeks.get(str(monday), Cost())) for monday in mondays]
