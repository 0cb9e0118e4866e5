"""A text or a name means in Linear what it meant in the file, or the receipt says how it was kept."""

import json
from zoneinfo import ZoneInfo

import pytest

from lql.imports import jira_markup
from tests.harness import QuickClock
from tests.imports.files import blocks, imported, run
from tests.imports.test_accounts import as_csv

AZURE, JIRA = {"ID": 1, "Work Item Type": "Bug"}, {"Issue key": "J-1", "Issue id": 1}
REASONS = ("COMPLETED", "NOT_PLANNED")


def described(lql, server, text, kind):
    file = as_csv([kind | {"Summary": "Sand", "Description": text}])
    (row,) = run(lql, "a.csv", file).ok().data
    assert "differs" not in run(lql, "a.csv", file).data[0]
    return server.issue(row["id"])["description"], row.get("kept_as_written")


@pytest.mark.parametrize(
    ("html", "markdown", "kept"),
    [
        ("<div>Use <strike>oak</strike> ash</div>", "Use ~~oak~~ ash", None),
        ('<p><span style="color:black; text-decoration: line-through">50</span> 20</p>', "~~50~~ 20", None),
        ('<ul><li><input type="checkbox" checked> a</li><li><input type=checkbox>b</li></ul>', "[ ] b", None),
        ('<p>Oiled <input type="checkbox" checked></p>', "Oiled ☑", None),
        (
            "<pre><code><div>if a:</div><div>&nbsp; b()<br></div><div>```</div></code></pre>",
            "if a:\n  b()\n```\n",
            None,
        ),
        ("<pre>a &lt; b</pre>", "```\na < b\n```", None),
        ("<table><tr><td>A</td></tr><tr><td><img src='https://a.test/b.png'></td></tr></table>", "b.png", None),
        ("<p>10<sup>6</sup> rows</p>", "10`<sup>6</sup>` rows", ["<sup>"]),
        ("<p>A List<String> of <b>ids</b></p>", "List`<String>` of **ids**", ["<String>"]),
        ("<table><tr><td rowspan=2>x</td></tr></table>", "<td rowspan=2>x</td>", ["a table"]),
        ("<ol><li>Oak</li><ol><li>Red</li></ol><li>Ash</li></ol>", "Oak\n   1. Red\n2. Ash", None),
        ("<div><s><p>Oak</p><p>Ash</p></s></div>", "~~Oak~~\n\n~~Ash~~", None),
        ('<p><a href="https://a.test/b c)">Oak</a></p>', "https://a.test/b%20c%29", None),
        ('<p>See <a href="https://a.test/b"></a></p>', "https://a.test/b", None),
        ("<p><code><s>oak</s> ash</code></p>", "<s>oak</s>", ["<s> in code"]),
        ('<ol type="a"><li>Oak</li></ol>', '<ol type="a">', ["type"]),
        ('<p><span style="color:red">Oak</span></p>', "color:red", ["color"]),
    ],
)
def test_html(lql, server, html, markdown, kept):
    description, said = described(lql, server, html, AZURE)
    assert (markdown in description, said) == (True, kept), description


@pytest.mark.parametrize(
    ("jira", "markdown"),
    [
        ("||A||B||\n|Open\nit|* one\n* two|\nthen", "|A|B|\n|---|---|\n|Open<br>it|- one<br>- two|\n\nthen"),
        ("||A|[b|https://a.test]|\n||C| |", "| | |\n|---|---|\n|**A**|[b](https://a.test)|\n|**C**| |"),
        ("||A||\n|{code}\na\n\nb{code}|", "```\n||A||\n|{code}\na\n\nb{code}|\n```"),
        (r"C:\bob\.ssh ^\d+\.\d+$ C:\$Bin \\.\pipe", r"C:\bob\\.ssh ^\d+\\.\d+$ C:\\$Bin \\\\.\pipe"),
        (r"_a\.b_ *c\.d* [e\.f|https://a.test]", r"_a\\.b_ **c\\.d** [e\\.f](https://a.test)"),
        ("\\[x\\] \\*y\\* C:\\\nz", "\\[x\\] \\*y\\* C:\\\\\nz"),
        ("{code:title=A.java}x{code}", "`title=A.java`\n\n```\nx\n```"),
        ("a\n===\n> 5\n+ 1\n\\\\host", "a\n\\===\n\\> 5\n\\+ 1\n\\\\\\\\host"),
    ],
)
def test_jira(jira, markdown):
    assert jira_markup.as_markdown(jira) == markdown


def test_jira_markup_that_markdown_lacks_is_named(lql, server):
    text = "{panel}10^6^{panel} {color:red}not this{color}\n||A||B||\n|a\nb|c|"
    description, said = described(lql, server, text, JIRA)
    assert (said, "10^6^" in description, "In red: not this" in description) == (["{panel}", "^"], True, True)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("**Modes**\n\n| A | B |\n|---|---|\n| `on \\| off` | last |\n\nAfter", {}),
        ("**Modes**\n\n> | A | B |\n> |---|---|\n> | on \\| off | last |\n\nAfter", {}),
        ("<b>Modes</b><table><tr><td>A</td></tr><tr><td>on | off</td></tr></table><p>After</p>", AZURE),
        ("*Modes*\n||A||B||\n|{{on | off}}|last|\nAfter", JIRA),
    ],
)
def test_a_pipe_in_a_cell_sets_only_its_table_as_code(lql, server, text, kind):
    description, said = described(lql, server, text, kind)
    above, table, below = description.split("```")
    assert ("**Modes**" in above, "| off" in table, "After" in below) == (True, True, True)
    assert said == ["a table with a pipe in a cell"]


@pytest.mark.parametrize(
    "names",
    [
        ("Risk 🔴", "Risk 🟢", "Risk"),
        ("effort ⭐", "effort ⭐⭐⭐"),
        ("re sign", "resign"),
        ("Bug ✅", "Bug ❌"),
        ("Risk (red)", "Risk (green)", "(green)", "(red)"),
    ],
)
def test_labels_that_differ_stay_apart(lql, server, names):
    text = "Task,Labels\n" + "".join(f"Job {at},{name}\n" for at, name in enumerate(names))
    made = imported(lql, server, "a.csv", text, "--create-labels").values()
    assert len({label for issue in made for label in issue["labels"]}) == len(names)
    assert not any("differs" in row for row in run(lql, "a.csv", text, "--create-labels").data)


@pytest.mark.parametrize(("part", "own", "other"), [("project", "Tokamak", "Toka-mak"), ("assignee", "bob", "b-ob")])
def test_a_name_is_not_taken_for_another_of_the_file(lql, server, part, own, other):
    made = imported(lql, server, "a.csv", f"Task,{part}\nSand,{other}\nPrime,{own}\n")
    assert [issue[part] for issue in made.values()] == [None, own]


@pytest.mark.parametrize(("part", "names"), [("Status", ("Done 🎉", "Done 👎")), ("Owner", ("bob", "Bob Okafor"))])
def test_names_that_become_one_are_named(lql, part, names):
    done = lql("import - --team PROD", input="Task,{}\nSand,{}\nPrime,{}\n".format(part, *names)).ok()
    assert " + ".join(names) in done.toon["merged"]
    assert " + ".join(names) in done.err


@pytest.mark.parametrize(("old", "other"), [("Risk 🔴", "Risk 🟢"), ("C++", "C"), ("v1.10", "v11.0")])
def test_map_renames_only_the_name_that_it_is_given(lql, server, old, other):
    made = imported(lql, server, "a.csv", f"Task,Labels\nSand,{old}\nPrime,{other}\n", "--map", f"{old}=Bug")
    assert [issue["labels"] for issue in made.values()] == [{"Bug"}, set()]


def test_what_a_github_milestone_or_project_says_is_kept(lql, server):
    milestone = {"number": 71, "title": "v1", "description": "First cut", "dueOn": "2031-02-01T00:00:00Z"}
    items = [{"title": "Roadmap", "status": {"optionId": "f75ad", "name": "Parked"}}]
    row = {"number": 1, "title": "Sand", "state": "OPEN", "milestone": milestone, "projectItems": items}
    text = imported(lql, server, "a.json", json.dumps([row]))["#1"]["description"]
    assert [each in text for each in ("First cut", "2031-02-01", "Parked", "f75ad")] == [True, True, True, False]


def test_notions_links(lql, server):
    text = (
        "Task,Is Blocking,Project\nSand,Prime (https://www.notion.so/1a),Tokamak (https://www.notion.so/2b)\nPrime,,\n"
    )
    sand, prime = imported(lql, server, "a.csv", text).values()
    assert (blocks(sand), sand["project"], "so/2b" in sand["description"]) == ({prime["identifier"]}, "Tokamak", True)


@pytest.mark.parametrize(
    "rest",
    ["Done\nSand,2020-12-20,FALSE", "% Complete\nSand,2020-12-20,40%", "Notes\nSand,2020-12-20,\nOil,2199-01-05,"],
)
def test_a_past_date_of_completion_closes_no_row_that_the_file_shows_to_be_open(lql, server, rest):
    issue = run(lql, "a.csv", f"Task,Completion Date,{rest}\n").data[0]["id"]
    assert server.issue(issue)["state"] != "Done"


@pytest.mark.parametrize(("heading", "zone"), [("Created At (UTC)", ""), ("Created", " UTC"), ("Created", " GMT")])
def test_a_time_in_utc_is_that_in_any_zone(lql, server, heading, zone):
    lql.clock = QuickClock(ZoneInfo("Asia/Tokyo"))
    issue = run(lql, "a.csv", f"Title,{heading}\nSand,2020-11-01 23:30:00{zone}\n").data[0]["id"]
    stored = server.gql("query($id:String!){issue(id:$id){createdAt}}", id=issue)["issue"]["createdAt"]
    assert stored.startswith("2020-11-01T23:30")


@pytest.mark.parametrize("zero", ["1/0/1900", "00/01/1900", "1900-01-00", "12/30/1899", "1970-01-01", "1/0/00"])
def test_a_programs_word_for_no_date_closes_nothing(lql, server, zero):
    done = run(lql, "a.csv", f"Task,Date closed\nSand,{zero}\nOil,2020-12-15\n")
    assert [server.issue(row["id"])["state"] for row in done.data] == ["Backlog", "Done"]
    assert "1 of the new issues arrive closed" in done.err


@pytest.mark.parametrize(
    ("heading", "other", "points"), [("Effort", "H", None), ("Effort", "M", None), ("Effort", "XS", 5)]
)
def test_l_is_a_size_only_beside_a_letter_that_no_level_has(lql, server, heading, other, points):
    issue = run(lql, "a.csv", f"Task,{heading}\nSand,L\nOil,{other}\n").data[0]["id"]
    assert server.issue(issue)["estimate"] == points


def test_a_no_under_open_may_say_that_the_row_is_finished(lql):
    assert "may say that a row is finished" in run(lql, "a.csv", "Task,Open?\nSand,Yes\nOil,No\n").err


def test_a_resolved_blocker_of_pivotal_blocks_nothing(lql, server):
    rows = "1,Sand,started,,\n2,Oil,started,#1,resolved\n3,Wax,started,#1,blocked\n"
    made = imported(lql, server, "a.csv", f"Id,Title,Current State,Blocker,Blocker Status\n{rows}")
    assert len(made["1"]["relations"]) == 1


def test_a_later_group_of_mondays_reaches_the_foot(lql, server):
    done = run(lql, "a.csv", "Board,\nTo do,\nName,Status\nSand,Stuck\n,\nDone,\nName,Status\nOil,\n")
    assert "Group: Done" in server.issue(done.data[1]["id"])["description"]
    assert "may say that a row is finished" in done.err


def test_an_indented_title_is_under_the_one_above(lql, server):
    made = imported(lql, server, "a.csv", "Task,Owner\nDoor,\n  Sand,\n    Fine,\n  Oil,\n Gate,\n")
    titles = {issue["identifier"]: issue["title"] for issue in made.values()}
    assert [titles.get(issue["parent"]) for issue in made.values()] == [None, "Door", "Sand", "Door", None]


def test_githubs_sub_issues_are_under_their_holder(lql, server):
    child = {"number": 2, "title": "Sand", "state": "OPEN", "url": "https://github.com/a/b/issues/2"}
    holder = {"number": 1, "title": "Door", "state": "OPEN", "url": "https://github.com/a/b/issues/1"}
    made = imported(lql, server, "a.json", json.dumps([holder | {"subIssues": {"nodes": [child]}}, child]))
    assert made["a/b#2"]["parent"] == made["a/b#1"]["identifier"]


def test_a_column_of_types_says_which_way_a_dependency_goes(lql, server):
    rows = "1,Sand,2,Blocks\n2,Oil,,\n3,Wax,2,Blocked by\n4,Note,2,Relates to\n"
    made = imported(lql, server, "a.csv", f"ID,Task,Dependencies,Dependency type\n{rows}")
    assert [blocks(made[ref]) for ref in "124"] == [{made["2"]["identifier"]}, {made["3"]["identifier"]}, set()]


def test_a_revised_deadline_is_the_due_date(lql, server):
    text = "Task,Deadline,Revised deadline\nSand,2030-01-10,2030-02-10\nOil,2030-01-11,\n"
    assert [issue["dueDate"] for issue in imported(lql, server, "a.csv", text).values()] == ["2030-02-10", "2030-01-11"]


def test_a_dry_run_names_each_state_that_a_status_becomes(lql):
    rows = [{"number": n, "title": why, "state": "CLOSED", "stateReason": why} for n, why in enumerate(REASONS, 1)]
    (lql.cwd / "a.json").write_text(json.dumps(rows))
    assert "CLOSED -> Done or Canceled" in lql("import a.json --team PROD --dry-run").ok().out


@pytest.mark.parametrize("heading", ["Blocker", "Blocking"])
def test_a_column_of_zeros_and_ones_links_no_rows(lql, server, heading):
    made = imported(lql, server, "a.csv", f"ID,Task,{heading}\n1,Sand,0\n2,Oil,1\n3,Wax,1\n")
    assert [issue["relations"] for issue in made.values()] == [set()] * 3
    assert f"{heading}: 1" in made["2"]["description"]
