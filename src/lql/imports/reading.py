"""From the text of a file to its backlog: what kind of file it is, and what it holds."""

import re
from collections.abc import Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from shlex import quote
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.imports import columns, overlooked, records, references, rows, sources
from lql.imports.backlog import Backlog, Cell, Row
from lql.output.console import Console
from lql.runtime.session import Session
from lql.sheets import csv_rows, entries
from lql.sheets.faults import Faults

MOST_ROWS = 10_000
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_CHECKBOX = r"(?m)^[ \t]*(?:[-*+]|\d+[.)]) +\[.\]"


class Reading(NamedTuple):
    """What the line says about how to read the file."""

    path: Path
    source: str | None
    maps: Mapping[str, str]
    date_order: str | None
    headings: int | None

    @property
    def renamed(self) -> Mapping[str, str]:
        return records.by_heading(self.maps)


def read(content: str, how: Reading, session: Session) -> tuple[Backlog, Faults]:
    text, name = entries.unfenced(content), how.path.name
    is_json = not entries.is_sheet(text, how.path)
    if how.source == sources.MARKDOWN.name or (not how.source and not is_json and _is_markdown(text, how)):
        if how.maps:
            message = f"--map is for columns and cells, and {name} is read as Markdown, which has none."
            raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param="--map", hint="Leave it out.")
        faults = Faults("line")
        backlog = _of_markdown(text, how, session)
    elif how.headings:
        message = f"--headings is for Markdown, and {name} is not read as that."
        raise LqlError(Fault.CONFLICTING_ARGUMENTS, message, param="--headings", hint="Leave it out.")
    else:
        faults = Faults("item" if is_json else "row")
        around: records.Cells = []
        if is_json:
            found = records.of_json(text, name, faults, around)
        elif header := csv_rows.find_header(text, partial(columns.as_header, renamed=how.renamed)):
            found = records.of_csv(text, name, header, faults, session.console.note)
        else:
            raise _no_titles(name)
        listed = list(islice(found, MOST_ROWS + 1))
        _refuse_too_many(len(listed), name)
        _check_whole(listed, around, name, session.console)
        source = sources.SOURCES[how.source] if how.source else sources.recognised(listed, is_json=is_json)
        backlog = _with_surroundings(rows.read(listed, source, faults, how.maps, how.date_order), around)
        if listed and "title" not in backlog.parts.values():
            raise _no_titles(name)
        _refuse_doubtful_columns(backlog, name, how.renamed)
    _refuse_too_many(len(backlog.rows), name)
    if not (backlog.rows or backlog.left_out):
        faults.raise_any()
        raise LqlError(Fault.INVALID_PLAN, f"{name} has 0 issues, so there is nothing to import.", param="FILE")
    backlog = references.connect(backlog, faults, how.renamed)
    if backlog.source is sources.SHEET:  # a tracker has columns of its own for these things
        overlooked.mark(backlog, how.renamed)
    return backlog, faults


def _check_whole(listed: list[records.Record], around: records.Cells, name: str, console: Console) -> None:
    """A JSON file may be one page of a longer list, or a board in place of its cards."""
    if any(type(record.get("cards")) is type(record.get("lists")) is list for record in listed):
        hint = "Export the board as CSV, and import that."
        raise LqlError(
            Fault.INVALID_PLAN, f"{name} is a Trello board in JSON, which is not read.", param="FILE", hint=hint
        )
    totals = [value for key, value in around if records.plain(key) in ("totalcount", "total") and type(value) is int]
    if max(totals, default=0) > len(listed):
        console.warn(
            f"{name} is cut short: it has {len(listed)} of {max(totals)} items. Export the rest, and import again"
        )


def _with_surroundings(backlog: Backlog, around: records.Cells) -> Backlog:
    """Another list of objects may hold work, whereas a count or a cursor does not."""
    lists = [key for key, value in around if type(value) is list and any(isinstance(each, dict) for each in value)]
    left_out = {"a list beside that of the issues": [*dict.fromkeys(lists)]} if lists else {}
    dropped = [key for key, value in around if key not in lists and records.whole_texts(value)]
    return backlog._replace(left_out={**backlog.left_out, **left_out}, dropped=dropped)


def _refuse_doubtful_columns(backlog: Backlog, name: str, renamed: Mapping[str, str]) -> None:
    if rivals := columns.rival_titles(backlog, renamed):
        own, rival = rivals
        doubt, ways = f"The titles in {name} could be under {own} or under {rival}", (f"{rival}=title", f"{own}=title")
    elif column := columns.like_a_status(backlog, renamed):
        doubt, ways = f"{column} in {name} may say which rows are finished", (f"{column}=status", f"{column}=text")
    else:
        return
    hint = f"Say which: add --map {quote(ways[0])} or --map {quote(ways[1])}"
    raise LqlError(Fault.INVALID_PLAN, f"{doubt}. Nothing was written.", param="FILE", hint=hint)


def _is_markdown(text: str, how: Reading) -> bool:
    suffix = how.path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return False
    has_tasks = bool(how.headings or re.search(_CHECKBOX, text))
    header = csv_rows.find_header(text, partial(columns.as_header, renamed=how.renamed))
    # The name alone cannot decide, since the text of a pipe is kept as a .md draft.
    if header and len(header.cells) > 1 and (header.number == 1 or not (has_tasks or header.separator == "|")):
        return False
    return has_tasks or (suffix in _MARKDOWN_SUFFIXES and not text.casefold().startswith("title\n"))


def _of_markdown(text: str, how: Reading, session: Session) -> Backlog:
    from lql.sheets import markdown_entries, task_references
    from lql.sheets.contents import Request

    found, synced = [], []
    request = Request(how.path, None, headings=how.headings)
    # An import links to no existing issue, so it need not ask whether a blocker is one.
    tasks = markdown_entries.tasks_of(session, text, request, lambda *_: True, session.console.note)
    leading = {task_references.leading_identifier(task.title) for task in tasks if not task.issue}
    for task, name in markdown_entries.named_issues(tasks):
        if name in leading and not task.issue:
            message = f"On line {task.line}, {name} is both an issue and the start of an item. Nothing was written."
            hint = "For the issue, use apply or sync instead. For the item, cite it by its title."
            raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)
    for task in tasks:
        if task.issue:
            synced.append(task.issue)
            continue
        references = {"alias": [task.ref], "parent": [task.parent or ""], "blocked_by": task.blocked_by}
        references["blocks"] = task.blocks
        section = [Cell("section", task.heading)] if task.heading else []
        sign = [Cell("checkbox", f"[{task.sign}]", "checkbox")] if task.sign and not task.done else []
        found.append(
            Row(
                task.line,
                "" if task.ref.startswith(task.title) else task.ref,
                task.title,
                headings=task.place[:-1],
                description=task.description,
                cells={part: [Cell(part, each, part) for each in said if each] for part, said in references.items()},
                state_type="completed" if task.done else None,
                kept=[*section, *sign, *(Cell("blocked_by", words, "blocked_by") for words in task.unmatched)],
            )
        )
    return Backlog(
        sources.MARKDOWN,
        rows.named(found),
        left_out={"in Linear through lql sync": synced} if synced else {},
        tasks=tasks,
    )


def _no_titles(name: str) -> LqlError:
    message = f"{name} has no column or key of titles, such as title, summary or task."
    hint = "Say which one it is: add --map HEADING=title. From Jira, import its CSV export, not its JSON."
    return LqlError(Fault.INVALID_PLAN, message, param="FILE", hint=hint)


def _refuse_too_many(count: int, name: str) -> None:
    if count > MOST_ROWS:
        message = f"{name} has over {MOST_ROWS:,} issues, which is the most for one import."
        raise LqlError(Fault.INVALID_PLAN, message, param="FILE", hint="Split it into several files.")
