"""A report as one HTML file that needs nothing else: no script, no font, no request."""

from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import jinja2

from lql.audit.report.build import Report
from lql.audit.tokens import ESTIMATOR

_OPENING = "<!doctype html>\n<!-- Written by lql audit, whose next run may replace it. -->\n"


def is_page(path: Path) -> bool:
    """Whether the file is an earlier report, which can be replaced without asking."""
    with suppress(OSError):
        return path.is_file() and path.read_bytes().startswith(_OPENING.encode())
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
        estimator=ESTIMATOR,
    )
