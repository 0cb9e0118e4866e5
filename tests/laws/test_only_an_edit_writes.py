"""Law 8: applying a file sends what its author changed, never what time, a colleague or a spreadsheet did."""

import csv
import io
import random
import re
import unicodedata
from datetime import date

import pytest

from lql.issues.checksums import COLUMNS, RelationColumn
from lql.issues.update import UPDATE
from lql.model.issue import ISSUE
from lql.model.words import kebab
from tests.laws.cases import sample, snapshot

EDITED, OTHER = "PROD-42", "PROD-43"
BOTH = ["--where", f"id in ({EDITED}, {OTHER})", "--state", "all"]
WRITABLE = [field for field in COLUMNS.values() if field is not ISSUE.label]
each_column = pytest.mark.parametrize("field", WRITABLE, ids=lambda field: field.name)
WORDS = ["日本語", "Café", "naïve", "Łódź", "🚀", "Привет", "—", "“so”", "why?", "plain", "words", "=1+1", "a|b"]


def rows_of(lql):
    return {row["id"]: row for row in csv.DictReader(io.StringIO((lql.cwd / "sheet.csv").read_text("utf-8-sig")))}


def saved(lql, command="export", *more):
    lql(command, *BOTH, "--save", "sheet.csv", "--overwrite", *more).ok()
    return rows_of(lql)


def applied(lql, rows, *more):
    with (lql.cwd / "sheet.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(next(iter(rows.values()))))
        writer.writeheader()
        writer.writerows(rows.values())
    return lql("apply", "sheet.csv", *more)


def held(lql, identifier):
    return lql.json("export", "--where", f"id = {identifier}").data[0]


def change_of(field):
    """The column's flag, and another value than the issue has."""
    name = kebab(field.name) if isinstance(field, RelationColumn) else field.option.name
    option = next(each for each in UPDATE.options if each.name == name)
    return option.flag, sample(UPDATE, option)


@pytest.fixture(autouse=True)
def _unlike_the_samples(server):
    server.set(EDITED, cycleId=None, estimate=2)


def _days(form):
    return lambda cell: re.sub(r"^\d{4}-\d\d-\d\d$", lambda day: form(date.fromisoformat(day[0])), cell)


SPREADSHEETS = {
    "saved as Windows-1252": lambda cell: cell.encode("cp1252", "replace").decode("cp1252"),
    "saved as ASCII, by UTF-16 units": lambda cell: re.sub(
        r"[^\0-\x7f]", lambda c: "?" * (1 + (c[0] > "\uffff")), cell
    ),
    "read as Windows-1252": lambda cell: cell.encode().decode("cp1252", "replace"),
    "read as Latin-1": lambda cell: cell.encode().decode("latin-1"),
    "read as Mac Roman": lambda cell: cell.encode().decode("mac-roman"),
    "decomposed": lambda cell: unicodedata.normalize("NFD", cell),
    "American dates": _days(lambda day: f"{day.month}/{day.day}/{day.year % 100}"),
    "German dates": _days(lambda day: f"{day:%d.%m.%Y}"),
    "dates with names": _days(lambda day: f"{day.day}-{day:%b-%y}"),
    "dates as numbers": _days(lambda day: str((day - date(1899, 12, 30)).days)),
    "decimals": lambda cell: re.sub(r"^\d$", r"\g<0>,00", cell),
    "Windows line ends": lambda cell: cell.replace("\n", "\r\n"),
    "doubled line ends": lambda cell: cell.replace("\n", "\r\r\n"),
    "cut": lambda cell: cell[:32_767],
}


@pytest.mark.parametrize("name", SPREADSHEETS)
def test_what_a_spreadsheet_does_is_never_written(lql, server, name):
    choose = random.Random(name).choices
    lql("labels", "create", "Größe 日本").ok()
    for identifier, lines in ((EDITED, 3), (OTHER, 900 if name == "cut" else 2)):
        text = "\n\n".join("So " + " ".join(choose(WORDS, k=9)) for _ in range(lines))
        title = "Ship " + " ".join(choose(WORDS, k=8)) + " Café 日本"
        lql("update", identifier, "--title", title, "--label", "Größe 日本", "--due", "2031-01-02").ok()
        server.set(identifier, description=text)
    before = {identifier: held(lql, identifier) for identifier in (EDITED, OTHER)}
    rows = saved(lql, "export", "--with", "created,url,archived")
    spoilt = {key: {column: SPREADSHEETS[name](cell) for column, cell in row.items()} for key, row in rows.items()}
    assert spoilt != rows
    spoilt[EDITED]["estimate"] = "8"
    applied(lql, spoilt).ok()
    assert held(lql, OTHER) == before[OTHER]
    assert {key for key, value in held(lql, EDITED).items() if value != before[EDITED][key]} == {"estimate", "checksum"}


@pytest.mark.parametrize("name", [name for name in SPREADSHEETS if name.startswith(("saved", "read", "cut"))])
@pytest.mark.parametrize("field", [field for field in WRITABLE if field.is_text], ids=lambda field: field.name)
def test_an_edit_of_a_damaged_text_is_refused(lql, server, name, field):
    text = "Fix the Café in 日本語" + "\n\nA line of the text" * (2000 if name == "cut" and field.is_long_text else 0)
    server.set(EDITED, **{field.key: text})
    rows = saved(lql)
    rows[EDITED][field.name] = SPREADSHEETS[name](text).replace("Fix", "Mend")
    is_damaged = SPREADSHEETS[name](text) != text
    assert applied(lql, rows).code == (2 if is_damaged else 0)
    assert held(lql, EDITED)[field.name] == (text if is_damaged else text.replace("Fix", "Mend"))


@pytest.mark.parametrize(
    ("title", "cell", "is_edit"),
    [
        ("007", "7", False),
        ("1.10", "1.1", False),
        ("12345678901234567", "1.23457E+16", False),
        ("3-4", "4-Mar", False),
        ("2031-01-02", "1/2/2031", False),
        ("true", "TRUE", False),
        ("-x fails", "#NAME?", False),
        ("1.10", "1.11", True),
        ("2031-01-02", "2031-02-01", True),
        ("Café", "Cafe", True),
        ("Café", "Why?", True),
        ("日本語", "中文", True),
        ("Ship 🚀", "Ship", True),
        ("A long title", "A long", True),
    ],
)
def test_a_title_that_was_reformatted_is_told_from_an_edit(lql, server, title, cell, is_edit):
    server.set(EDITED, title=title)
    rows = saved(lql)
    rows[EDITED]["title"] = cell
    applied(lql, rows).ok()
    assert server.issue(EDITED)["title"] == (cell if is_edit else title)


@each_column
@pytest.mark.parametrize("command", ["export", "list"])
def test_an_untouched_row_keeps_what_a_colleague_did(lql, field, command):
    rows = saved(lql, command, *["--with", field.name] * (field.name in ISSUE.fields))
    moved = lql.json("update", EDITED, *change_of(field)).data["id"]
    theirs = held(lql, moved)
    rows[OTHER]["title"] = "Mine"
    applied(lql, rows).ok()
    assert (held(lql, moved), held(lql, OTHER)["title"]) == (theirs, "Mine")


@each_column
def test_an_edit_that_was_undone_is_neither_made_again_nor_left_out_unasked(lql, field):
    rows, before = saved(lql), held(lql, EDITED)
    rows[EDITED][field.name] = change_of(field)[1]
    op = re.search(r"op: (\d+)", applied(lql, rows).ok().out)[1]
    assert held(lql, lql.json("view", EDITED).data["id"])[field.name] != before[field.name]
    lql("undo", op).ok()
    rows[OTHER]["title"] = "Another edit"
    assert "undo" in applied(lql, rows).error["message"]
    assert held(lql, lql.json("view", EDITED).data["id"])[field.name] == before[field.name]
    applied(lql, rows, "--again").ok()
    assert held(lql, lql.json("view", EDITED).data["id"])[field.name] != before[field.name]
    assert held(lql, OTHER)["title"] == "Another edit"


@pytest.mark.parametrize("is_export", [True, False])
def test_a_file_that_would_only_redo_an_edit_needs_again(lql, server, is_export):
    rows = saved(lql) if is_export else {EDITED: {"id": EDITED}}
    rows[EDITED]["priority"] = "low"
    applied(lql, rows).ok()
    server.set(EDITED, priority=2)
    assert (applied(lql, rows).code, server.issue(EDITED)["priority"]) == (6, 2)
    assert (applied(lql, rows, "--again").code, server.issue(EDITED)["priority"]) == (0, 4)


@pytest.mark.parametrize("form", ["--json", "--format=json", "--format=csv", "--format=toon"])
def test_a_printed_list_does_not_reopen_what_was_closed_since(lql, server, form):
    text = lql("list", *BOTH, form).ok().out
    lql("close", EDITED).ok()
    before = snapshot(server)
    assert (lql("apply -", input=text).code, snapshot(server)) == (6, before)


@pytest.mark.parametrize(
    "field", [field for field in ISSUE.fields.values() if field.name not in COLUMNS], ids=lambda field: field.name
)
def test_a_read_only_column_writes_nothing_and_its_edit_is_refused(lql, server, field):
    if lql("list", "--fields", field.name, "--limit", "1").code:
        pytest.skip("It can only be selected by.")
    rows, before = saved(lql, "export", "--with", field.name), snapshot(server)
    applied(lql, rows).ok()
    rows[EDITED][field.name] = "Edited"
    assert (applied(lql, rows).code, snapshot(server)) == (2, before)


@pytest.mark.parametrize("text", ["Ship ??? now", "CafÃ©"])
@pytest.mark.parametrize("place", ["new row", "comment", "copy"])
def test_damage_to_a_text_with_no_original_is_refused(lql, server, text, place):
    rows, before = {key: row | {"comment": ""} for key, row in saved(lql).items()}, snapshot(server)
    if place == "new row":
        rows["new"] = {"title": text, "team": "PROD"}
    else:
        rows[EDITED]["title" if place == "copy" else "comment"] = text
    run = applied(lql, rows, *["--as-new"] * (place == "copy"))
    assert ("characters" in run.error["faults"], snapshot(server)) == (True, before)


def test_a_saved_sheet_tells_excel_that_it_is_utf8(lql):
    saved(lql)
    assert (lql.cwd / "sheet.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")


def test_a_copied_row_that_keeps_its_id_is_a_fault(lql, server):
    rows, before = saved(lql), snapshot(server)
    run = applied(lql, rows | {"copy": rows[EDITED] | {"title": "Meant as a new issue"}})
    assert (run.code, "has this id too" in run.err, snapshot(server)) == (2, True, before)
