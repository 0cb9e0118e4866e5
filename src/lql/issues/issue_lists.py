"""A selection of issues as a result: a table, or totals. `list` and `search` share it."""

from collections.abc import Sequence
from typing import Any

from lql.errors import Fault, LqlError
from lql.issues import issue_selection
from lql.issues.issue_selection import IssueSelection
from lql.linear.matches import Matches
from lql.linear.reads import MAX_PAGE
from lql.model import values
from lql.model.command import AGENT, SAVE
from lql.model.conditions.tree import SortKey, Term, conjuncts, equals, fields_in
from lql.model.fields import Field
from lql.model.issue import ISSUE
from lql.model.options import Given, Option, Options
from lql.model.results import Result
from lql.model.spreadsheets import SHEET_FORMATS
from lql.objects import display, limits, selecting, totals
from lql.objects.options import ALL, INCLUDE_ARCHIVED, LIMIT, WITH
from lql.runtime.session import Session

_NEWEST = Option("last-created", values.count, "N", shared={"last": str.isdigit})
"""`--last 4` is the four newest issues, and not the first four of the usual order."""
PLACES = Option(
    "in",
    values.choice({"title": "", "description": "body", "comments": "comment"}),
    "PLACE",
    aliases="match",
    split=True,
)
"""Where a search looks, as in gh. It is the qualifier `in:`."""
OPTIONS: tuple[Option[Any], ...] = (
    *issue_selection.OPTIONS,
    *issue_selection.SORT_OPTIONS,
    WITH,
    LIMIT.without_spellings(("last",)),
    _NEWEST,
    ALL,
    *totals.OPTIONS,
)
_EXPLAINED_BY = {"blocked": "blocked_by", "archived": "trashed"}
"""For a list of issues that all have a flag on, the column that tells them apart."""


def with_newest_first(options: Options) -> Options:
    """Return the options with --last N as the limit and, unless they have one, the order that it stands for."""
    if _NEWEST not in options:
        return options
    if LIMIT in options:
        raise display.conflict(_NEWEST, LIMIT)
    limited, sort = options.adding(LIMIT, options[_NEWEST]), issue_selection.SORT
    return limited if _is_order_asked(options) else limited.adding(sort, sort.parse("created:desc"))


def show(session: Session, options: Options, selection: IssueSelection, order: Sequence[SortKey]) -> Result:
    """Read the selected issues, and return them as the line asks."""
    if AGENT in options:
        session.console.note(
            f"{AGENT.flag} says who is acting, and filters nothing; for its writes: lql log --agent NAME"
        )
    if totals.are_asked(options):
        summary = totals.Totals(session, ISSUE, options, order if _is_order_asked(options) else ())
        found = _read(session, selection, summary.fields)
        if ALL in options and selection.only_open:
            session.console.note("only open issues are counted; --state all includes the closed ones")
        return summary.result(found.nodes, _fixed(selection, found, ()))

    shown = display.columns(ISSUE, options, _usual_columns(session, options, selection, order))
    as_rust = display.wants_rust_json(session)
    if as_rust:
        from lql.compat import rust_json
    limit = limits.row_limit(session, options, session.settings.config.limit)
    found = _read(
        session, selection, [*shown.values()], order=order, limit=limit, select=rust_json.LINE if as_rust else ()
    )
    rows = [display.row(issue, shown, explained=display.is_for_reading(session)) for issue in found.nodes]
    if SAVE in options and session.form in SHEET_FORMATS and ISSUE.label.name in shown:
        from lql.issues.checksums import with_checksum

        rows = list(map(with_checksum, session.console.redacted_within(rows), found.nodes))
    result = limits.table(session, "issues", rows, found.total, _fixed(selection, found, [*shown]))
    if as_rust:
        return result._replace(script=rust_json.issue_lines(found.nodes, display.added_fields(ISSUE, options)))
    return result


def show_search(session: Session, options: Options, words: str) -> Result:
    """Search in all teams and states. The order is Linear's, by relevance, unless the line asks for another."""
    selection = IssueSelection(session, options, closed_too=True, any_team=True, words=words)
    order = issue_selection.order_of(session, options) if _is_order_asked(options) or not words else ()
    result = show(session, options, selection, order)
    if result.data == [] and not fields_in(selection.asked):
        session.console.note("nothing matches; the search covered closed issues too")
    return result


def split_qualifiers(session: Session, options: Options, searching: Option[str]) -> tuple[Options, str]:
    """Turn the qualifiers in a search's text into a condition. Return the options with it, and the other words."""
    from lql.model.conditions.qualifiers import split_search

    places = [f"in:{','.join(options.all(PLACES))}"] * (PLACES in options)
    text = " ".join([*options.all(searching), *places])
    try:
        words, qualifiers = split_search(ISSUE, text)
    except LqlError as error:
        error.param, error.candidates = searching.flag, []
        error.hint = "Correct the qualifier, or to search for it as it is, put it in double quotes: '\"state:x\"'"
        raise
    if qualifiers is None:
        return options, words
    if words or str(qualifiers) != text:
        session.console.note(f"searching {f'for {words!r} ' if words else ''}where {qualifiers}")
    # The text that was typed stays with it, so that a misspelt name in it can be corrected.
    condition = Given(issue_selection.WHERE.but(name=searching.name), qualifiers, text)
    return Options([*options.without(searching), condition]), words


def _is_order_asked(options: Options) -> bool:
    return any(option in options for option in issue_selection.SORT_OPTIONS) or bool(
        selecting.asked_order(ISSUE, options)
    )


def _read(session: Session, selection: IssueSelection, fields: Sequence[Field], **how: Any) -> Matches:
    """Read, and say what may explain a short answer."""
    found = selection.read(fields, **how)
    if not found.nodes and selection.only_open and ISSUE.fields["ready"] not in fields_in(selection.asked):
        session.console.note("no open issue matches; --state all includes the closed ones")
    if found.candidates >= MAX_PAGE and found.total.exact:
        session.console.note(
            f"Linear's search looked at only its {found.candidates} best candidates, so more may match; "
            "for every issue that holds a text: lql list --state all --where 'text ~ WORDS'"
        )
    return found


def _fixed(selection: IssueSelection, found: Matches, shown: Sequence[str]) -> dict[str, Any]:
    fixed = selecting.fixed_fields(selection.condition, found)
    return {name: value for name, value in fixed.items() if name == "team" or name in shown}


def _usual_columns(
    session: Session, options: Options, selection: IssueSelection, order: Sequence[SortKey]
) -> list[str]:
    """The configured columns or the usual ones, then the short fields that the line selects or sorts by."""
    configured = session.settings.config.fields
    if unknown := [name for name in configured if not ISSUE.find(name)]:
        raise LqlError(Fault.BAD_CONFIG, f"In the config, [defaults] fields: there is no field {unknown[0]!r}.")
    selected_by = [field for field in fields_in(selection.asked) if field.name != "team" and field.is_worth_a_column]
    required = [part for part in conjuncts(selection.asked) if isinstance(part, Term)]
    return [
        *(configured or ISSUE.columns),
        *(field.name for field in selected_by),
        *(column for name, column in _EXPLAINED_BY.items() if equals(ISSUE.fields[name], True) in required),
        *(["archived"] if INCLUDE_ARCHIVED in options else []),
        *(key.field.name for key in order if not key.field.is_long_text),
    ]
