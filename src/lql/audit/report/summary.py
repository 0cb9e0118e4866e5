"""A report as plain data: whole, or cut down to what an agent should have to read."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

import toons

from lql.audit.findings.compare import Comparison
from lql.audit.findings.proposals import Proposal
from lql.audit.findings.tally import Cost
from lql.audit.report.build import Report
from lql.audit.tokens import ESTIMATOR, most_tokens
from lql.model.results import Row

_TOKEN_LIMIT = 900  # leaves room for the line that names the HTML page
_FIXES = 10
_MIN_FIXES = 3  # weak findings are shown only to make up this many
_FIRST_ROWS = {"programs": 6, "trims": 2, "output": 3, "replay": 3}
_LAST_ROWS = {"months": 3, "weeks": 4}
_EXAMPLE_CHARS, _TEXT_CHARS = 60, 130


def whole(report: Report) -> Row:
    data = _figures(report)
    data["proposals"] = [_proposal_row(proposal) for proposal in (*report.fixes, *report.trims)]
    if report.comparisons is not None:
        data["comparison"] = [_comparison_row(one) for one in report.comparisons]
    return data | _tables(report)


def brief(report: Report) -> Row:
    """The findings worth acting on and the head of each other table, within the token limit."""
    figures = {name: _without_zeros(one) if isinstance(one, dict) else one for name, one in _figures(report).items()}
    figures["tokens"].pop("estimator")
    shown = min(_FIXES, max(_MIN_FIXES, sum(fix.is_strong for fix in report.fixes)))
    if report.comparisons is None:
        findings = {"proposals": [_short_proposal_row(fix) for fix in report.fixes[:shown]]}
    else:
        findings = {"comparison": [_short_comparison_row(one) for one in report.comparisons[:shown]]}
    trims = [_short_proposal_row(trim) for trim in report.trims if trim.is_strong]
    others = {"trims": trims, **_tables(report)}
    if report.tool:
        del others["programs"]
    row_count = len(report.fixes) + len(report.trims) - len(trims) + _count_rows(others)
    others |= {name: others[name][:count] for name, count in _FIRST_ROWS.items() if name in others}
    others |= {name: others[name][-count:] for name, count in _LAST_ROWS.items()}
    data = next(one for one in _shortened(figures | findings | others) if most_tokens(_as_text(one)) <= _TOKEN_LIMIT)
    data = {name: value for name, value in data.items() if value not in (None, [], {})}
    return data | {"more": "add --all"} if _count_rows(data) < row_count else data


def _shortened(data: Row) -> Iterator[Row]:
    """Ever shorter forms of the report, giving up what matters least first."""
    tables = [rows for rows in data.values() if isinstance(rows, list)]
    findings = data.get("proposals") or data.get("comparison") or []
    _clip(tables, _TEXT_CHARS)
    yield data
    for name in ("weeks", "months", "output"):
        data[name].clear()
        yield data
    for row in (*findings, *data["trims"]):
        row.pop("example", None)
    yield data
    for width in (100, 80):
        _clip(tables, width)
        yield data
    while any(tables):
        max(tables, key=lambda rows: len(rows) / (3 if rows is findings else 1)).pop()
        yield data
    yield {}


def _clip(tables: Sequence[list[Row]], width: int) -> None:
    for row in (row for rows in tables for row in rows):
        for name, cell in row.items():
            limit = _EXAMPLE_CHARS if name == "example" else width
            if isinstance(cell, str) and len(cell) > limit + 1:
                row[name] = cell[:limit] + "…"


def _as_text(data: Row) -> str:
    return toons.dumps({name: value for name, value in data.items() if value})


def _count_rows(data: Row) -> int:
    return sum(len(rows) for rows in data.values() if isinstance(rows, list))


def _figures(report: Report) -> Row:
    cost = report.cost
    return {
        "tool": report.tool,
        "period": f"{report.first_day} to {report.last_day}" if report.first_day else None,
        **({"compared_at": report.compared_at.isoformat(timespec="minutes")} if report.compared_at else {}),
        "totals": asdict(report.totals),
        "outcomes": {outcome.value: count for outcome, count in report.outcomes.items()},
        "patterns": {pattern.value: count for pattern, count in report.patterns.items()},
        "retries": report.retries,
        "corrections": report.corrections,
        "tokens": {
            "wasted": cost.wasted_tokens,
            "wasted_per_month": report.wasted_per_month,
            "misuse": cost.misuse_tokens,
            "retries": cost.retry_tokens,
            "help": cost.help_tokens,
            "other_failures": cost.other_failure_tokens,
            "output": cost.output_tokens,
            "unknown": cost.unknown_tokens,
            "toon_saves": sum(output.toon_saves for output in report.outputs),
            "estimator": ESTIMATOR,
        },
    }


def _tables(report: Report) -> Row:
    tables: Row = {
        "programs": [
            {
                "program": name,
                "sessions_affected": report.sessions_affected[name],
                **_cost_row(cost),
                "help": cost.help_tokens,
                "other_failures": cost.other_failure_tokens,
                "output": cost.output_tokens,
            }
            for name, cost in report.programs.items()
        ],
        "output": [asdict(output) for output in report.outputs],
        "months": [{"month": month, **_cost_row(cost)} for month, cost in report.months.items()],
        "weeks": [{"week": week, **_cost_row(cost)} for week, cost in report.weeks.items()],
    }
    if report.replayed is not None:
        tables["replayed"] = sum(row.count for row in report.replayed)
        tables["now_work"] = sum(row.now_work for row in report.replayed)
        tables["replay"] = [asdict(row) for row in report.replayed]
    return tables


def _cost_row(cost: Cost) -> Row:
    return {"calls": cost.calls, "misuse": cost.misuse, "wasted": cost.wasted_tokens}


def _short_proposal_row(proposal: Proposal) -> Row:
    return {name: getattr(proposal, name) for name in ("command", "advice", "sessions", "count", "tokens", "example")}


def _proposal_row(proposal: Proposal) -> Row:
    names = ("command", "advice", "tokens", "count", "inferred", "sessions", "example")
    return {
        "change": proposal.change.value,
        **{name: getattr(proposal, name) for name in names},
        "taught_by": proposal.taught_by or None,
        "evidence": "strong" if proposal.is_strong else "weak",
    }


def _short_comparison_row(one: Comparison) -> Row:
    row = {"command": one.proposal.command, "advice": one.proposal.advice}
    return row | {"sessions_before": str(one.before), "sessions_after": str(one.after), "verdict": one.trend.value}


def _comparison_row(one: Comparison) -> Row:
    row: Row = {"command": one.proposal.command, "advice": one.proposal.advice}
    for side, rate in (("before", one.before), ("after", one.after)):
        row[f"{side}_affected"], row[f"{side}_sessions"] = rate
        row[f"{side}_rate"] = None if rate.share is None else round(rate.share, 3)
    return row | {"p_value": float(f"{one.p_value:.2g}"), "verdict": one.trend.value}


def _without_zeros(figures: Row) -> Row:
    return {name: figure for name, figure in figures.items() if figure}
