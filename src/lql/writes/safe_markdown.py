"""Markdown that Linear is known to damage when it saves it: respelt so that it survives, or else refused."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from lql.errors import Fault, LqlError
from lql.model.fields import FieldValue, Markdown
from lql.model.sections import CODE_SPAN
from lql.writes.steps import Plan, Step

if TYPE_CHECKING:
    from markdown_it.token import Token

    from lql.writes.compare.markdown_parser import Definitions

_PIPE_IN_CELL = r"\\\||&#0*124;|&#[xX]0*7[cC];|&(?:vert|verbar|VerticalLine);"
_LONE_NUMBER = r"(?<=\n)([ \t>]*\d{1,9})([.)])$"
_ENTITY_AS_TEXT = r"(?:&amp;|\\&)(#?\w{1,32};)"
_RELATIVE_DEFINITION = r"\]:\s*+<?+(?![a-zA-Z][\w+.-]*:)"
_REFERENCE = r"(?<!\\)\[([^\[\]]+)\](?:\[([^\[\]]*)\]|(?!\())"
_TABLE_RULE = r"\|[ \t]*:?-|-:?[ \t]*\|"


class SafeText(NamedTuple):
    """A text that survives saving, and a sentence for each change that this took."""

    text: str
    changes: list[str]


def protected(plan: Plan, warn: Callable[[str], None]) -> Plan:
    """Return the plan with every text that Linear will rewrite made safe, and warn of each change."""
    return plan._replace(steps=[_protected_step(step, warn) for step in plan.steps])


def _protected_step(step: Step, warn: Callable[[str], None]) -> Step:
    for name, wanted in step.want.items():
        field = step.kind.fields[name]
        if isinstance(field, Markdown) and field.is_rewritten and wanted.value:
            safe = made_safe(wanted.value, f"the {name} of {step.label}")
            for change in safe.changes:
                warn(change)
            edit = step.edit and partial(_edited_safely, step.edit, f"the {name} of {step.label}")
            step = step._replace(want=step.want | {name: FieldValue(safe.text, safe.text)}, edit=edit)
    return step


def _edited_safely(edit: Callable[[str], str], what: str, text: str) -> str:
    return made_safe(edit(text), what).text


def made_safe(text: str, what: str) -> SafeText:
    """Return the text as it should be sent. `what` names it in messages."""
    signs = (_TABLE_RULE, _LONE_NUMBER, _ENTITY_AS_TEXT, _RELATIVE_DEFINITION)
    if not any(re.search(sign, text.replace("\r", ""), re.MULTILINE) for sign in signs):
        return SafeText(text, [])  # the usual case, without loading the parser
    from lql.writes.compare import markdown_parser

    source = markdown_parser.with_unix_newlines(text)
    repair = _Repair(source, markdown_parser.link_definitions(source), what)
    markdown_parser.visit_blocks(source, repair.visit)
    safe = repair.finish()
    return safe if safe.text != source else SafeText(text, [])


def tables_with_pipes(text: str) -> list[list[int]]:
    """The first line and the end of each table that `made_safe` refuses."""
    if not (re.search(_PIPE_IN_CELL, text) and re.search(_TABLE_RULE, text)):
        return []
    from lql.writes.compare import markdown_parser

    source, tables = markdown_parser.with_unix_newlines(text), []

    def visit(token: "Token") -> None:
        if token.type == "table_open" and token.map:
            tables.append(token.map)  # the parser fills in its end later

    markdown_parser.visit_blocks(source, visit)
    lines = source.split("\n")
    return [table for table in tables if re.search(_PIPE_IN_CELL, "\n".join(lines[slice(*table)]))]


class _Repair:
    """Changes the lines of a text block by block, so that code blocks are never touched."""

    def __init__(self, source: str, definitions: "Definitions", what: str) -> None:
        self._lines: list[str | None] = list(source.split("\n"))
        self._what = what
        self._relative = {
            label: each for label, each in definitions.items() if not re.match(r"[\w+.-]+:", each["href"])
        }
        self._inlined: set[str] = set()
        self._changes: dict[str, None] = {}
        self._header_line = self._columns = self._widest_row = 0
        self._in_table = False

    def finish(self) -> SafeText:
        for label, definition in self._relative.items():
            first, end = definition["map"]
            if label in self._inlined:
                self._lines[first:end] = [None] * (end - first)
            else:  # a note such as `[TODO]: rollback`, which would be dropped as a link that nothing uses
                self._lines[first] = (self._lines[first] or "").replace("[", "\\[", 1)
        text = "\n".join(line for line in self._lines if line is not None)
        return SafeText(text, [f"in {self._what}, {change}" for change in self._changes])

    def visit(self, token: "Token") -> None:
        if token.type == "table_open" and token.map:
            self._in_table, self._header_line, self._columns, self._widest_row = True, token.map[0], 0, 0
        elif token.type == "table_close":
            self._in_table = False
            self._widen_table()
        elif token.type == "tr_open" and token.map:
            self._check_row(token.map[0])
            self._repair_prose(*token.map)
        elif token.type == "inline" and token.map and not self._in_table:
            self._repair_prose(*token.map)

    def _check_row(self, number: int) -> None:
        from lql.writes.compare.markdown_parser import row_cells

        line = self._lines[number] or ""
        if re.search(_PIPE_IN_CELL, line):
            message = (
                f"Line {number + 1} of {self._what} has a pipe inside a table cell. Linear drops its escape, which "
                "splits the cell, and the next save loses the row's last cell. Nothing was written."
            )
            hint = 'Reword the cell without a pipe ("int or str"), or move that text out of the table.'
            raise LqlError(Fault.INVALID_VALUE, message, hint=hint, line=line[:200])
        if not self._columns or line.count("|") >= self._columns:
            cells = row_cells(line)
            self._columns = self._columns or len(cells)
            self._widest_row = max([self._widest_row, *(number for number, cell in enumerate(cells, 1) if cell)])

    def _widen_table(self) -> None:
        """Give the header a column for each cell of the longest row, since Linear drops the cells that have none."""
        if (missing := self._widest_row - self._columns) <= 0:
            return
        for number, cell in ((self._header_line, "  |"), (self._header_line + 1, " -- |")):
            self._lines[number] = (
                (self._lines[number] or "").rstrip().removesuffix("|").rstrip() + " |" + cell * missing
            )
        self._changes["a table row had more cells than its header, which was widened to keep them"] = None

    def _repair_prose(self, first: int, end: int) -> None:
        prose = "\n".join(line or "" for line in self._lines[first:end])
        patterns = [CODE_SPAN, r"\]\([^()\s]*\)|https?://\S+", f"(?P<number>{_LONE_NUMBER})"]
        patterns += [f"(?P<entity>(?:{_ENTITY_AS_TEXT})+)", *[f"(?P<reference>{_REFERENCE})"] * bool(self._relative)]
        self._lines[first:end] = re.sub("|".join(patterns), self._respelt, prose, flags=re.MULTILINE).split("\n")

    def _respelt(self, found: re.Match[str]) -> str:
        if found.lastgroup == "number":  # `404.` alone on a wrapped line would become an empty numbered item
            return f"{found[0][:-1]}\\{found[0][-1]}"
        if found.lastgroup == "entity":
            self._changes["an HTML entity meant as text was put in a code span, since each save would decode it"] = None
            return "`" + re.sub(_ENTITY_AS_TEXT, r"&\1", found[0]) + "`"
        if found.lastgroup == "reference":
            return self._inline_link(found[0])
        return found[0]

    def _inline_link(self, reference: str) -> str:
        """Turn `[plan][1]` into `[plan](../plan.md)`: Linear stores a reference to a relative path as plain text."""
        from markdown_it.common.utils import normalizeReference

        text, _, label = reference[1:-1].partition("][")
        label = normalizeReference(label or text)
        if label not in self._relative:
            return reference
        self._inlined.add(label)
        definition = self._relative[label]
        title = ' "{}"'.format(definition["title"].replace('"', '\\"')) if definition["title"] else ""
        return f"[{text}](<{definition['href']}>{title})"
