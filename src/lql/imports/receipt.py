"""What an import says: the issue of each row, and a summary of what was mapped, kept as text or left out."""

from collections import Counter
from collections.abc import Iterable, Mapping

from lql.imports import columns, vocabulary
from lql.imports.accounts import IN_ANOTHER_UNIT
from lql.imports.backlog import Backlog, Cell, Row
from lql.imports.drafts import UNFIT_LABELS
from lql.imports.overlooked import MAY_CLOSE, MAY_LINK
from lql.imports.planner import Planner
from lql.imports.references import UNCERTAIN
from lql.imports.sources import SHEET
from lql.model.issue import ISSUE
from lql.model.results import Json, Result, without_empty
from lql.model.values import CLOSED_TYPES
from lql.model.words import excerpt, in_sentence, some_of
from lql.objects import mutate
from lql.runtime.session import Session
from lql.writes.steps import Action, by_subject
from lql.writes.writer import Outcome

_MOST_NAMED, _MOST_DROPPED = 20, 100
_ADVICE = {
    "labels": " (--create-labels makes those that {team} lacks)",
    UNFIT_LABELS: " (a group allows one label, or the name cannot be used)",
    IN_ANOTHER_UNIT: " (it is not in points; --map HEADING=estimate takes it for that)",
    UNCERTAIN: " (it may not mean rows of this file; --map HEADING=parent says that it does)",
    MAY_CLOSE: " (it may say that a row is finished; --map HEADING=status or HEADING=completed says that it does)",
    MAY_LINK: " (it may link rows; --map HEADING=parent, HEADING=blocked-by or HEADING=blocks says how)",
    "created": " (--date-order settles one that could be either of two days)",
    "state": " (--map OLD=NEW names the state of an unknown status)",
    **dict.fromkeys(("assignee", "priority", "project", "milestone"), " (--map OLD=NEW names another)"),
}


def result(session: Session, backlog: Backlog, planner: Planner | None, outcome: Outcome) -> Result:
    """There is no planner where a retry has finished the recorded steps."""
    written = mutate.receipt(session, outcome, batch=True)
    receipts = dict(zip(by_subject(outcome.steps), zip(written.data, written.brief, strict=True), strict=True))
    earlier, kept = (planner.earlier, planner.drafter.kept) if planner else ({}, {})
    # A write that continues an interrupted one has that one's steps too.
    before = receipts.keys() - planner.subjects if planner and planner.subjects is not None else set()
    rows, brief = [], []
    for row in backlog.rows:
        ref = {"ref": row.name}
        differs = without_empty(
            {"differs": planner.differences(row, earlier[row])} if planner and row in earlier else {}
        )
        if row.name in receipts:
            whole, short = receipts.pop(row.name)
            known = {"id": earlier[row]["identifier"]} if row in earlier else {}
            known |= {"changes": [], "already_imported": True} if known and row.name in before else {}
            at_foot = {
                "kept_in_description": list(dict.fromkeys(cell.heading for cell in kept.get(row, ()))),
                "not_carried_over": [f"{cell.heading}: {cell.text}" for cell in kept.get(row, ()) if cell.part],
                "kept_as_written": planner and planner.drafter.as_written.get(row),
            }
            rows.append(ref | whole | known | differs | without_empty(at_foot))
            shown = ("id", "verified", "error", *["changes"] * (outcome.dry_run or row in earlier))
            brief.append(ref | {key: value for key, value in (short | known).items() if key in shown})
            brief[-1] |= {} if outcome.dry_run else {"title": earlier[row]["title"] if row in earlier else row.title}
        elif row in earlier:
            how = "deleted_in_linear" if earlier[row]["trashed"] else "already_imported"
            rows.append(ref | {"id": earlier[row]["identifier"], "changes": [], how: True} | differs)
    rows += [{"ref": subject} | whole for subject, (whole, _) in receipts.items()]
    sent = (step for step in outcome.steps if step.action is Action.CREATE and (outcome.dry_run or step.wrote))
    uuids = {issue["id"] for issue in earlier.values()}
    made = Counter(step.kind_name for step in sent if step.subject not in before and step.uuid not in uuids)
    above: dict[str, Json] = {
        "from": backlog.source.name,
        "dry_run": outcome.dry_run,
        "to_create" if outcome.dry_run else "created": _listed(
            f"{count} {kind}{'s' * (count > 1)}" for kind, count in made.items()
        ),
        "already_imported": sum(bool(row.get("already_imported")) for row in rows) or None,
    }
    above |= _summary(session, backlog, planner) if planner else {}
    above |= _mapping(backlog, planner) if planner and outcome.dry_run else {}
    if planner and not outcome.dry_run and made and backlog.source is SHEET:
        above["columns"] = _mapping(backlog, planner)["columns"]
        session.console.note(f"the columns were read as: {above['columns']}")
        if closed := sum(row.state_type in CLOSED_TYPES for row in backlog.rows if row not in earlier):
            session.console.note(f"{closed} of the new issues arrive closed")
    if planner and not outcome.dry_run and made and any(map(_is_bare_number, backlog.priorities)):
        above["priorities"] = _mapping(backlog, planner)["priorities"]
        session.console.note(f"numbers were read as priorities: {above['priorities']}")
    return written._replace(data=rows, brief=brief, name="issues", above={**written.above, **without_empty(above)})


def _is_bare_number(word: str) -> bool:
    return word[0].isdigit() and vocabulary.named_priority(word) is None


def _summary(session: Session, backlog: Backlog, planner: Planner) -> dict[str, Json]:
    """What may need mending is said on stderr too, since JSON has only the rows."""
    drafter, warn = planner.drafter, session.console.warn
    for reason, ids in backlog.left_out.items():
        warn(f"{len(ids)} left out ({reason}): {_listed(ids)}")
    missed = _not_carried_over(drafter.kept)
    for (heading, part), texts in missed.items():
        advice = _ADVICE.get(part, "").format(team=drafter.team["key"])
        warn(f"not carried over from {heading}, and only kept in the descriptions{advice}: {_listed(texts)}")
    standing = ((row, issue) for row, issue in planner.earlier.items() if row not in planner.deleted)
    found = ((row, issue, planner.differences(row, issue)) for row, issue in standing)
    differing = _listed(
        f"{issue['identifier']} ({', '.join(fields)}) {row.name}" for row, issue, fields in found if fields
    )
    issues = (f"{issue['identifier']} {row.name}" for row, issue in planner.deleted.items())
    deleted = _listed([*issues, *planner.deleted_parts])
    if differing:
        warn(f"imported before, and these fields are left as they are, though the file says otherwise: {differing}")
    if namesakes := _listed(f"{issue['identifier']} {row.title}" for row, issue in planner.namesakes.items()):
        warn(f"taken for new, though an earlier import made an open issue of the same title: {namesakes}")
    if deleted:
        warn(f"deleted in Linear since they were imported, and not made again (--force does): {deleted}")
    if as_written := _listed(f"{row.name} ({', '.join(each)})" for row, each in drafter.as_written.items() if each):
        warn(f"kept as it was written, since Linear has no equal of it: {as_written}")
    several = {name: " + ".join(said.values()) for name, said in drafter.names.items() if len(said) > 1}
    if merged := "; ".join(f"{said} -> {part} {name}" for (part, name), said in several.items()):
        warn(f"different names became one (--map OLD=NEW names another): {merged}")
    around = backlog.dropped if drafter.kept else ()
    headings = dict.fromkeys([*(each for row in drafter.kept for each in row.dropped), *around])
    if dropped := _listed(headings, _MOST_DROPPED):
        session.console.note(f"not kept, as the file's own bookkeeping: {dropped}")
    counts = Counter(heading for cells in drafter.kept.values() for heading in {cell.heading: None for cell in cells})
    return {
        "differs_from_the_file": differing,
        "deleted_in_linear": deleted,
        "not_carried_over": "; ".join(f"{heading}: {_listed(texts)}" for (heading, _), texts in missed.items()),
        "kept_in_description": _listed(f"{heading} ({count})" for heading, count in counts.items()),
        "kept_as_written": as_written,
        "merged": merged,
        "left_out": _listed(f"{len(ids)} {reason}" for reason, ids in backlog.left_out.items()),
        "columns_not_kept": dropped,
    }


def _not_carried_over(kept: Mapping[Row, list[Cell]]) -> dict[tuple[str, str], dict[str, None]]:
    """The texts that a known column could not give to its field, by the column's heading and part."""
    missed: dict[tuple[str, str], dict[str, None]] = {}
    for cell in (cell for cells in kept.values() for cell in cells if cell.part):
        missed.setdefault((_listed([cell.heading]), cell.part), {})[cell.text] = None
    return missed


def _mapping(backlog: Backlog, planner: Planner) -> dict[str, Json]:
    priority = ISSUE.fields["priority"]
    tables: dict[str, Mapping[str, Json]] = {
        "columns": {each: part for each, part in backlog.parts.items() if part not in (columns.KEPT, columns.NOT_KEPT)},
        "states": {status: " or ".join(names) for status, names in planner.drafter.states.items()},
        "priorities": {word: priority.in_words(level) for word, level in sorted(backlog.priorities.items())},
    }
    return {
        name: ", ".join(f"{old} -> {in_sentence(new)}" for old, new in each.items()) for name, each in tables.items()
    }


def _listed(names: Iterable[str], most: int = _MOST_NAMED) -> str:
    return some_of((excerpt(name, 300 if "://" in name else 120) for name in names), most)
