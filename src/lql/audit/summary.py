"""A report as plain data: whole, or cut down to what an agent should have to read."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import islice

from lql.audit.proposals import Change, Proposal
from lql.audit.report import Report
from lql.audit.tally import Cost
from lql.audit.tokens import ESTIMATOR
from lql.model.results import Row

# Rows of each table, and bytes of text in all cells together, that keep the brief report under 1,000 tokens.
_PROGRAMS, _FIXES, _TRIMS, _OUTPUTS, _REPLAYED, _WEEKS, _MONTHS = 6, 5, 2, 3, 3, 4, 3
_TEXT_BYTES = 840
_CELL_BYTES = range(64, 0, -4)


def whole(report: Report) -> Row:
    cost = report.cost
    data: Row = {
        "tool": report.tool,
        "period": f"{report.first_day} to {report.last_day}" if report.first_day else None,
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
            "other_failures": cost.other_failure_tokens,
            "output": cost.output_tokens,
            "unknown": cost.unknown_tokens,
            "toon_saves": sum(output.toon_saves for output in report.outputs),
            "estimator": ESTIMATOR,
        },
        "programs": [
            {**_cost_row("program", name, one), "other_failures": one.other_failure_tokens, "output": one.output_tokens}
            for name, one in report.programs.items()
        ],
        "proposals": [{**asdict(proposal), "change": proposal.change.value} for proposal in report.proposals],
        "output": [asdict(output) for output in report.outputs],
        "months": [_cost_row("month", month, one) for month, one in report.months.items()],
        "weeks": [_cost_row("week", week, one) for week, one in report.weeks.items()],
    }
    if report.replayed is not None:
        data["replayed"] = sum(row.count for row in report.replayed)
        data["now_work"] = sum(row.now_work for row in report.replayed)
        data["replay"] = [asdict(row) for row in report.replayed]
    return data


def brief(report: Report) -> Row:
    """The head of each ranking and the end of each trend, without what is zero or said twice."""
    data = whole(replace(report, proposals=_leading(report.proposals)))
    lengths = {table: len(rows) for table, rows in data.items() if isinstance(rows, list)}
    lengths["proposals"] = len(report.proposals)
    for table, rows in {"programs": _PROGRAMS, "output": _OUTPUTS, "replay": _REPLAYED}.items():
        data[table] = data.get(table, [])[:rows]
    data["weeks"], data["months"] = data["weeks"][-_WEEKS:], data["months"][-_MONTHS:]
    is_cut = any(len(data[table]) < length for table, length in lengths.items())
    if report.tool:
        del data["programs"]
    for proposal in data["proposals"]:
        del proposal["change"]
    _clip_cells([row for table in data.values() if isinstance(table, list) for row in table])
    data = {name: _without_zeros(value) if isinstance(value, dict) else value for name, value in data.items()}
    data = {name: value for name, value in data.items() if value not in (None, [], {})}
    return data | {"more": "add --all"} if is_cut else data


def _cost_row(column: str, name: str, cost: Cost) -> Row:
    return {column: name, "calls": cost.calls, "misuse": cost.misuse, "wasted": cost.wasted_tokens}


def _leading(proposals: Sequence[Proposal]) -> list[Proposal]:
    """Long output nearly always costs more than misuse, and would crowd it out of one short list."""
    fixes = islice((proposal for proposal in proposals if proposal.change is not Change.TRIM), _FIXES)
    trims = islice((proposal for proposal in proposals if proposal.change is Change.TRIM), _TRIMS)
    return sorted([*fixes, *trims], key=lambda proposal: -proposal.tokens)


def _without_zeros(figures: Row) -> Row:
    return {name: figure for name, figure in figures.items() if figure}


def _clip_cells(rows: Sequence[Row]) -> None:
    """Cut the longest texts until all of them fit."""
    cells = [(row, name, cell.encode()) for row in rows for name, cell in row.items() if isinstance(cell, str)]
    width = next(width for width in _CELL_BYTES if sum(min(len(text), width) for *_, text in cells) <= _TEXT_BYTES)
    for row, name, text in cells:
        if len(text) > width:
            row[name] = text[:width].decode(errors="ignore") + "…"
