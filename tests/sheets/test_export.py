"""Out and back: an export that is applied again writes just the edited cells, however the file was saved."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest


def exported(lql, *filters):
    return list(csv.DictReader(io.StringIO(lql("export", "--team", "PROD", *filters).ok().out)))


def save(lql, rows, *, delimiter=",", above="", header=str, encoding="utf-8"):
    sheet = io.StringIO()
    writer = csv.writer(sheet, delimiter=delimiter)
    writer.writerow(map(header, rows[0]))
    writer.writerows(row.values() for row in rows)
    (lql.cwd / "sheet.csv").write_bytes((above + sheet.getvalue()).encode(encoding))


def row_of(rows, identifier):
    return next(row for row in rows if row["id"] == identifier)


def test_an_export_has_every_match_in_every_state(lql):
    assert len(exported(lql)) == lql.json("list --team PROD --state all --count").data["count"]


@pytest.mark.parametrize("flags", ["", "--format json", "--format tsv", "--json", "--format toon"])
def test_untouched_rows_write_nothing_even_if_their_issues_have_changed(lql, server, flags):
    text = lql(f"export --team PROD {flags}").ok().out
    server.set("PROD-43", title="Theirs")
    server.forget()
    lql("apply -", input=text).ok()
    assert (server.stats["requests"], server.issue("PROD-43")["title"]) == (0, "Theirs")


@pytest.mark.parametrize(
    "saved",
    [
        {},
        {"delimiter": ";"},
        {"delimiter": "\t"},
        {"encoding": "utf-8-sig"},
        {"header": str.upper},
        {"above": "Backlog review\r\n\r\n"},
    ],
    ids=str,
)
def test_edited_cells_are_written_and_a_row_with_no_id_is_created(lql, server, saved):
    rows = exported(lql)
    row_of(rows, "PROD-43").update(title="=Renamed; café", priority="1.0", labels="Bug|Feature")
    rows.append(dict.fromkeys(rows[0], "") | {"title": "New", "team": "ENG", "blocks": "PROD-43"})
    save(lql, rows, **saved)
    assert sorted(lql.json("apply sheet.csv").ids) == ["ENG-11", "PROD-43"]
    issue = server.issue("PROD-43")
    assert (issue["title"], issue["priority"], issue["labels"]) == ("=Renamed; café", 1, {"Bug", "Feature"})
    server.forget()
    lql("apply sheet.csv").ok()
    assert server.stats["mutations"] == 0


def test_an_edited_row_whose_issue_has_changed_is_a_conflict(lql, server):
    rows = exported(lql)
    for identifier in ("PROD-42", "PROD-43"):
        row_of(rows, identifier)["title"] = "Mine"
    save(lql, rows)
    server.set("PROD-43", title="Theirs")
    server.forget()
    run = lql("apply sheet.csv")
    assert (run.code, server.stats["mutations"], "PROD-43" in run.error["conflicts"]) == (6, 0, True)


def test_as_new_copies_the_rows_with_their_parents(lql, server):
    save(lql, exported(lql, "--where", "id in (PROD-42, PROD-44)"))
    lql("apply sheet.csv --as-new --team ENG --skip-missing").ok()
    child = server.titled(server.issue("PROD-44")["title"])
    assert {issue["team"]: issue["parent"][:3] for issue in child} == {"PROD": "PRO", "ENG": "ENG"}


def test_the_rows_of_a_list_can_be_applied(lql, server):
    lql("apply -", input=lql("list --team PROD --json").out).ok()
    assert server.stats["mutations"] == 0


def test_linears_own_export_is_read(lql, server):
    header = "ID,Team,Title,Status,Priority,Project ID,Project,Creator,Cycle Number,Cycle Name,Due Date"
    due = "Thu Jun 25 2031 23:00:00 GMT+0000 (GMT)"
    run = lql("apply -", input=f"{header}\nPROD-43,Product,Retitled,Todo,High,,,bob,,,{due}\n").ok()
    issue = server.issue("PROD-43")
    assert [issue[name] for name in ("title", "state", "priority", "dueDate")] == ["Retitled", "Todo", 2, "2031-06-26"]
    assert run.err.count("Creator") == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"title,due\nA,01/02/2031\n", "2031-02-01"),
        ("title\nCafé\n".encode("cp1252"), "UTF-8"),
        (b"title,Due,dueDate\nA,,\n", "twice"),
        (b'[{"title": "A", "due": "friday", "dueDate": "monday"}]', "twice"),
        (b'[{"title": "A", "title": "B"}]', "twice"),
    ],
)
def test_a_file_with_two_readings_names_the_cause(lql, server, content, cause):
    run = lql("apply - --team PROD", input=content)
    assert (run.code, cause in run.err, server.stats["mutations"]) == (2, True, 0)


def test_a_cell_that_is_put_back_after_it_was_applied_is_written(lql, server):
    rows = exported(lql)
    for priority in ("1", "3"):
        row_of(rows, "PROD-43")["priority"] = priority
        save(lql, rows)
        lql("apply sheet.csv").ok()
        assert server.issue("PROD-43")["priority"] == int(priority)


@pytest.mark.parametrize("fact", ["url", "uuid"])
def test_a_row_of_another_workspace_does_not_change_its_namesake(lql, server, fact):
    client = {"LINEAR_API_KEY": "lin_api_workspace_client"}
    theirs = lql.json(f"view PROD-43 --fields {fact}", env=client).data[fact]
    refused = lql("apply -", input=f"id,title,{fact}\nPROD-43,Theirs,{theirs}\n")
    assert "checksum" not in refused.error["hint"]
    assert server.issue("PROD-43")["title"] != "Theirs"


def test_a_parent_and_its_child_can_change_places(lql, server):
    lql("apply -", input="id,parent\nPROD-42,PROD-44\nPROD-44,none\n").ok()
    assert [server.issue(each)["parent"] for each in ("PROD-42", "PROD-44")] == ["PROD-44", None]


def test_a_date_that_a_spreadsheet_has_shortened_is_no_edit(lql, server):
    server.set("PROD-43", dueDate="2031-01-02")
    rows = exported(lql)
    row_of(rows, "PROD-43")["due"] = "1/2/31"
    save(lql, rows)
    assert lql.json("apply sheet.csv").data == []
    row_of(rows, "PROD-43")["due"] = "1/3/31"
    save(lql, rows)
    assert "ambiguous" in lql("apply sheet.csv").err


def test_the_copy_of_a_sub_issue_does_not_gain_its_parents_project(lql, server):
    lql("update PROD-44 --project none").ok()
    save(lql, exported(lql, "--where", "id in (PROD-42, PROD-44)"))
    lql("apply sheet.csv --as-new").ok()
    assert [each["project"] for each in server.titled(server.issue("PROD-44")["title"])] == [None, None]


def test_an_emptied_cell_clears_and_a_shortened_one_takes_away(lql, server):
    lql("update PROD-42 --blocks PROD-43,PROD-41 --subscriber dana,bob").ok()
    rows = exported(lql)
    row_of(rows, "PROD-42").update(labels="Bug", blocks="PROD-41", assignee="", description="", subscribers="dana")
    save(lql, rows)
    lql("apply sheet.csv").ok()
    row = row_of(exported(lql), "PROD-42")
    assert [row[name] for name in ("labels", "blocks", "assignee", "description", "subscribers")] == [
        "Bug",
        "PROD-41",
        "",
        "",
        "dana",
    ]


def test_what_release_0_2_wrote_from_an_export_is_remembered(lql, server):
    """It kept the row's checksum after the write, under the exported one."""
    rows = exported(lql)
    save(lql, rows)
    lql("update PROD-43 --priority 1").ok()
    kept = (
        (lql.cwd / "sheet.csv").resolve().as_uri(),
        *(row_of(each, "PROD-43")["checksum"] for each in (rows, exported(lql))),
    )
    with closing(sqlite3.connect(next(lql.home.rglob("v2/journal.sqlite")))) as journal, journal:
        journal.execute("INSERT INTO plan_items VALUES (?, ?, ?)", kept)
    lql("apply sheet.csv").ok()
    assert str(server.issue("PROD-43")["priority"]) == row_of(rows, "PROD-43")["priority"]


def test_skip_missing_keeps_the_names_beside_a_missing_one(lql, server):
    lql("apply - --as-new --team PROD --skip-missing", input='id,title,labels\nOLD-1,Copy,"Bug, nonesuch"\n').ok()
    assert server.titled("Copy")[0]["labels"] == {"Bug"}


def test_an_empty_export_says_so(lql):
    assert "no issue matches" in lql("export --where 'title = Nonesuch'").ok().err


def test_an_unedited_export_says_that_it_writes_nothing(lql):
    lql("export --team ENG --save rows.csv").ok()
    assert "no row has an edit" in lql("apply rows.csv").ok().err


def applied(lql, rows, identifier="PROD-42", **cells):
    row_of(rows, identifier).update(cells)
    save(lql, rows)
    return lql("apply sheet.csv")


def saved_list(lql):
    lql("list --team PROD --all --fields id,state,priority --save list.csv --overwrite").ok()
    return list(csv.DictReader((lql.cwd / "list.csv").read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("save", [exported, saved_list])
def test_a_new_export_to_the_same_path_starts_afresh(lql, server, save):
    lql("update PROD-42 --state Todo").ok()
    applied(lql, save(lql), state="Done").ok()
    lql.clock.sleep(60)
    lql("update PROD-42 --state Todo").ok()
    rows = save(lql)
    lql("close PROD-42").ok()
    applied(lql, rows, "PROD-43", priority="1").ok()
    assert (server.issue("PROD-42")["state"], server.issue("PROD-43")["priority"]) == ("Done", 1)


@pytest.mark.parametrize(
    ("column", "cell", "back"),
    [("priority", "1", "update PROD-43 --priority 3"), ("blocks", "ENG-1", "unlink PROD-43 ENG-1")],
)
def test_an_edit_can_be_made_again_in_a_new_export(lql, column, cell, back):
    for _ in range(2):
        applied(lql, exported(lql), "PROD-43", **{column: cell}).ok()
        assert row_of(exported(lql), "PROD-43")[column] == cell
        lql.clock.sleep(60)
        lql(back).ok()


@pytest.mark.parametrize(
    ("other", "cell", "due", "code", "is_named"),
    [
        ("3/25/2031", "9/2/2031", "2031-09-02", 0, False),
        ("25/3/2031", "2/9/31", "2031-09-02", 0, False),
        ("25/3/2031", "9/2/2031", "2031-02-09", 0, False),
        ("2031-03-25", "9/2/2031", "2031-02-09", 0, True),
        ("2031-03-25", "2/9/31", "2031-02-09", 0, True),
        ("3/4/2031", "9/2/2031", "2031-02-09", 2, True),
    ],
)
def test_the_other_dates_tell_a_sheets_order_of_day_and_month(lql, server, other, cell, due, code, is_named):
    server.set("PROD-42", dueDate="2031-02-09")
    server.set("PROD-43", dueDate="2031-03-25" if "25" in other else "2031-03-04")
    rows = exported(lql)
    row_of(rows, "PROD-43")["due"] = other
    run = applied(lql, rows, due=cell)
    assert (server.issue("PROD-42")["dueDate"], run.code, "PROD-42" in run.err) == (due, code, is_named)


@pytest.mark.parametrize(("column", "cell"), [("project", ""), ("team", "ENG")])
def test_what_an_edit_took_along_comes_back_with_it(lql, column, cell):
    def held():
        row = lql.json("export --where", f"uuid = {uuid}").data[0]
        return {name: value for name, value in row.items() if name not in ("id", "checksum")}

    uuid = lql.json("view PROD-42 --fields uuid").data["uuid"]
    rows, before = exported(lql), held()
    original = row_of(rows, "PROD-42")[column]
    for value in (cell, cell, original, original) * 2:
        applied(lql, rows, **{column: value}).ok()
        assert (held() == before) == (value == original)


@pytest.mark.parametrize(
    ("cell", "is_edit"), [("Intro\n\nSecond", True), ("Intro Second", True), ("Intro\r\r\nSecond", False)]
)
def test_a_line_end_that_was_typed_is_an_edit(lql, server, cell, is_edit):
    for identifier in ("PROD-42", "PROD-43"):
        server.set(identifier, description="Intro\nSecond")
    applied(lql, exported(lql), description=cell).ok()
    assert server.issue("PROD-42")["description"] == (cell if is_edit else "Intro\nSecond")


def test_an_emptied_list_of_a_json_export_clears(lql, server):
    row = lql.json("export --where 'id = PROD-42'").data[0]
    lql("apply -", input=json.dumps(row | {"labels": []})).ok()
    assert (bool(row["labels"]), server.issue("PROD-42")["labels"]) == (True, set())


def test_exports_with_nothing_between_them_are_equal(lql):
    applied(lql, exported(lql), priority="1").ok()
    first = exported(lql)
    lql.clock.sleep(3600)
    assert exported(lql) == first


@pytest.mark.parametrize(("near", "far"), [("blocks", "blocked_by"), ("related_to", "related_to")])
def test_a_relation_that_is_moved_to_the_other_row_is_not_lost(lql, server, near, far):
    rows = exported(lql)
    first, second = row_of(rows, "PROD-44"), row_of(rows, "PROD-43")
    first[near] = "PROD-43"
    save(lql, rows)
    lql("apply sheet.csv").ok()
    first[near], second[far] = "", "PROD-44"
    save(lql, rows)
    server.forget()
    assert (lql("apply sheet.csv").code, server.stats["mutations"]) == (2, 0)


def test_a_relation_that_an_edited_cell_only_keeps_can_be_removed_from_its_other_end(lql):
    lql("relate PROD-44 blocks PROD-43").ok()
    rows = exported(lql)
    row_of(rows, "PROD-44")["blocks"] = ""
    row_of(rows, "PROD-43")["blocked_by"] += "|ENG-1"
    save(lql, rows)
    lql("apply sheet.csv").ok()
    assert row_of(exported(lql), "PROD-43")["blocked_by"] == "ENG-1"


@pytest.mark.parametrize("cell", ["#N/A", "#SPILL!", "#DIV/0!"])
def test_a_formulas_error_is_not_written(lql, server, cell):
    assert (applied(lql, exported(lql), title=cell).code, server.stats["mutations"]) == (2, 0)


@pytest.mark.parametrize(
    ("adjusting", "column", "addition"),
    [({"add_label": "Small"}, "labels", "|Feature"), ({"append": "Decided."}, "description", " More.")],
)
def test_a_later_edit_of_a_cell_keeps_what_another_column_did_to_its_field(lql, server, adjusting, column, addition):
    row = row_of(exported(lql), "PROD-42") | adjusting
    save(lql, [row])
    lql("apply sheet.csv").ok()
    save(lql, [row | {column: row[column] + addition}])
    code, stored = lql("apply sheet.csv").code, server.issue("PROD-42")[column]
    assert all(value in stored for value in adjusting.values())
    assert (addition[1:] in stored) == (code == 0)


def test_an_edited_milestone_follows_a_later_edit_of_its_project(lql, server):
    lql("update PROD-43 --project Tokamak --milestone none").ok()
    row = row_of(exported(lql), "PROD-43") | {"milestone": "Beta"}
    for edited in (row, row | {"project": "Billing Portal"}):
        save(lql, [edited])
        lql("apply sheet.csv").ok()
    assert [server.issue("PROD-43")[name] for name in ("project", "projectMilestone")] == ["Billing Portal", "Beta"]
