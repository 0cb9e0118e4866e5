"""A report as plain data: whole, or cut down to what an agent should have to read."""

from collections.abc import Iterator

import toons

from lql.audit.findings.compare import Comparison, Trend
from lql.audit.findings.proposals import Proposal
from lql.audit.report.build import Report
from lql.audit.tokens import ESTIMATOR, most_tokens
from lql.model.results import Row

_TOKEN_LIMIT = 900  # leaves room for the line that names the HTML page
_FIXES, _REFUSED_ONCE = 10, 3
_FIRST_ROWS = {"programs": 6, "replay": 3}
_SHORT_COLUMNS = ("id", "command", "advice", "sessions", "count", "tokens", "last_seen", "example")
_COMPARED_COLUMNS = ("id", "command", "advice", "setting", "verdict", "reason", "sessions_before", "sessions_after")
_WIDTHS = {"example": 60, "command": 80, "program": 80, "advice": 200}


def whole(report: Report) -> Row:
    data = _figures(report)
    data["proposals"] = [_proposal_row(proposal) for proposal in report.fixes]
    if report.comparisons is not None:
        data["comparison"] = [_compared(one) for one in report.comparisons]
    return data | _tables(report)


def brief(report: Report) -> Row:
    """The findings worth acting on and the head of each other table, within the token limit."""
    figures = _figures(report)
    figures["tokens"].pop("estimator")
    others = _tables(report)
    if report.comparisons is None:
        strong = (_proposal_row(fix) for fix in report.fixes if fix.is_strong)
        name, rows = "proposals", [{column: row[column] for column in _SHORT_COLUMNS} for row in strong][:_FIXES]
    else:  # what changed was asked for, so it is cut last
        figures = {name: figures[name] for name in ("tool", "period", "compared_at", "failures", "dismissed")}
        shown = (one for one in report.comparisons if one.proposal.is_strong or one.trend is Trend.WORSE)
        full = (_compared(it) | {"sessions_before": str(it.before), "sessions_after": str(it.after)} for it in shown)
        name, rows = "comparison", [{column: row[column] for column in _COMPARED_COLUMNS} for row in full]
    guesses = (fix for fix in report.fixes if len(fix.evidence.sessions) == 1 and fix.evidence.cause.has_name)
    words = [f"{it.command} {it.evidence.cause.word}"[: _WIDTHS["example"]] for it in guesses if "add_" in it.change]
    findings = {name: rows} if rows else {"refused_once": ", ".join(words[:_REFUSED_ONCE])}  # these may yet recur
    if report.tool or report.comparisons:
        del others["programs"]
    row_count = len(report.comparisons or report.fixes) + _count_rows(others)
    others |= {name: others[name][:count] for name, count in _FIRST_ROWS.items() if name in others}
    forms = (_filled(one) for one in _shortened(figures | findings | others))
    data = next(one for one in forms if most_tokens(toons.dumps(one)) <= _TOKEN_LIMIT)
    return data | {"more": "add --all"} if _count_rows(data) < row_count else data


def _shortened(data: Row) -> Iterator[Row]:
    """Ever shorter forms of the report, giving up what matters least first."""
    tables = [rows for rows in data.values() if isinstance(rows, list)]
    findings = data.get("proposals") or data.get("comparison") or []
    for row in (row for rows in tables for row in rows):
        row |= {name: row[name][:most] + "…" for name, most in _WIDTHS.items() if len(row.get(name, "")) > most + 1}
    yield data
    for row in findings:
        row.pop("example", None)
    yield data
    while any(tables):
        max(tables, key=lambda rows: len(rows) / (3 if rows is findings else 1)).pop()
        yield data
    yield {}


def _count_rows(data: Row) -> int:
    return sum(len(rows) for rows in data.values() if isinstance(rows, list))


def _figures(report: Report) -> Row:
    cost = report.cost
    return {
        "tool": report.tool,
        "period": f"{report.first_day} to {report.last_day}" if report.first_day else None,
        **({"compared_at": report.compared_at.isoformat(timespec="minutes")} if report.compared_at else {}),
        "totals": report.totals,
        "outcomes": {outcome.value: count for outcome, count in report.outcomes.items()},
        "failures": report.failures,
        "patterns": {pattern.value: count for pattern, count in report.patterns.items()},
        "dismissed": len(report.dismissed),
        "tokens": {
            "wasted": cost.wasted_tokens,
            "wasted_per_month": report.wasted_per_month,
            "misuse": cost.misuse_tokens,
            "retries": cost.retry_tokens,
            "help": cost.help_tokens,
            "other_failures": cost.other_failure_tokens,
            "output": cost.output_tokens,
            "unknown": cost.unknown_tokens,
            "estimator": ESTIMATOR,
        },
    }


def _tables(report: Report) -> Row:
    programs = [
        {
            "program": name,
            "sessions_affected": report.sessions_affected[name],
            "calls": cost.calls,
            "misuse": cost.misuse,
            "wasted": cost.wasted_tokens,
            "help": cost.help_tokens,
            "other_failures": cost.other_failure_tokens,
            "output": cost.output_tokens,
        }
        for name, cost in report.programs.items()
    ]
    tables: Row = {"programs": programs}
    if report.replayed is not None:
        tables["replayed"] = sum(row["count"] for row in report.replayed)
        tables["now_work"] = sum(row["now_work"] for row in report.replayed)
        tables["replay"] = report.replayed
    return tables


def _proposal_row(proposal: Proposal) -> Row:
    seen = proposal.evidence
    return {
        "id": seen.id,
        "change": proposal.change.value,
        "command": proposal.command,
        "advice": proposal.advice,
        "tokens": seen.tokens,
        "count": len(seen.failures),
        "sessions": len(seen.sessions),
        "ci_sessions": seen.ci_sessions,
        "local_sessions": len(seen.sessions) - seen.ci_sessions,
        "first_seen": min(seen.days, default=None),
        "last_seen": max(seen.days, default=None),
        "versions": seen.versions,
        "example": seen.example.text,
        "crashed_in": seen.example.for_report(" ".join(seen.example.site.split(" ")[1:3]).strip()) or None,
        "taught_by": ", ".join(seen.sources) or None,
        "evidence": "strong" if proposal.is_strong else "weak",
    }


def _compared(one: Comparison) -> Row:
    fix = one.proposal
    row: Row = {"id": fix.evidence.id, "command": one.command, "advice": fix.advice, "setting": one.setting}
    for side, rate in (("before", one.before), ("after", one.after)):
        row[f"{side}_affected"], row[f"{side}_sessions"] = rate
        row[f"{side}_rate"] = None if rate.share is None else round(rate.share, 3)
    row["last_seen"] = one.last_seen and one.last_seen.isoformat()
    row["later_session"] = one.later and one.later[0].session
    row["later_line"] = one.later and one.later[1].for_report(one.later[1].context[0])
    return row | {"p_value": float(f"{one.p_value:.2g}"), "verdict": one.trend.value, "reason": one.reason or None}


def _filled(data: Row) -> Row:
    filled = {name: _filled(value) if isinstance(value, dict) else value for name, value in data.items()}
    return {name: value for name, value in filled.items() if value}
