"""Small exports of each kind, and a way to import one and see what it made."""

import json

JIRA = """\
Summary,Issue key,Issue id,Issue Type,Status,Priority,Resolution,Assignee,Assignee Id,Created,Due date,Labels,Labels,\
Description,Inward issue link (Blocks),Outward issue link (Blocks),Custom field (Rank),Comment,Parent,Status Category
Oil the chain,PROD-42,503,Sub-task,Waiting for parts,Lowest,,Bob Okafor,7:b,03/Feb/25 1:05 PM,09/Mar/31 12:00 AM,bug,\
workshop,"h2. Steps
# lift the *back* wheel
# see [the manual|https://example.com/m]",PROD-43,,0|a:,04/Feb/25 9:00 AM;7:b;Ordered; due Friday,501,In Progress
Fit a bell,PROD-43,502,Task,Closed,Highest,Won't Do,Nadia Gone,7:n,03/Feb/25 1:00 PM,,,,,,PROD-42,0|b:,,501,Done
Service the bike,PROD-7,501,Epic,Handed over,Major,Done,,,01/Feb/25 12:30 AM,,,,,OTHER-1,,0|c:,,,Done
"""
LINEAR = """\
ID,Team,Title,Description,Status,Estimate,Priority,Project,Creator,Labels,Archived,Due Date,Parent issue,Blocked by
ENG-7,Home,Paint the fence,'> quoted,In Review,3,No priority,Tokamak,a@example.com,"Bug, outdoors",,\
Thu Jun 26 2031 23:00:00 GMT+0000 (GMT),ENG-9,ENG-8
ENG-8,Home,Buy paint,,Done,,Urgent,Garden,a@example.com,,2025-01-05T10:00:00Z,,,
ENG-9,Home,Forgotten,,Todo,,Low,,a@example.com,,2025-01-05T10:00:00Z,,,
"""
SHEET = """\
Task ID,Task,Status,Priority (P0-P3),Owner,Depends on,Due,Acceptance criteria
1,Book the hall,✅ Done,P0,bob,-,25/03/2031,
2,Send the invitations,Blocked,P1,,#1,01/04/2031,"Printed
Posted"
3,Order the cake,Mulling,P2,,1 and 2; the baker,TBD,
"""


def _rest(number, title, **more):
    url = f"https://github.com/acme/shop/issues/{number}"
    return {"id": 9000 + number, "number": number, "title": title, "html_url": url, "state": "open"} | more


GITHUB = json.dumps(
    [
        _rest(3, "Slow cart", assignees=[{"login": "ghost"}, {"login": "bob"}], comments=2, labels=[{"name": "bug"}]),
        _rest(4, "Speed up the cart", pull_request={"url": "https://api.github.com/repos/acme/shop/pulls/4"}),
    ]
) + json.dumps(
    [
        _rest(1, "Dark mode", state="closed", state_reason="not_planned", created_at="2024-05-06T07:08:09Z"),
        _rest(2, "Slow cart", state="closed", parent_issue_url="https://api.github.com/repos/acme/shop/issues/3"),
    ]
)


def _bead(name, title, *links, **more):
    dependencies = [{"issue_id": name, "depends_on_id": other, "type": kind} for kind, other in links]
    fixed = {"status": "open", "priority": 2, "issue_type": "task", "created_at": "2025-01-02T03:04:05.123456789-05:00"}
    return json.dumps({"id": name, "title": title, "dependencies": dependencies} | fixed | more) + "\n"


BEADS = (
    _bead("x-1", "Dig the pond", ("parent-child", "x-2"), ("blocks", "x-3"), priority=0, owner="bob@example.com")
    + _bead("x-2", "Make a garden", ("discovered-from", "x-3"), comments=[{"author": "ann", "text": "Soon"}])
    + _bead("x-3", "Hire a digger")
    + _bead("x-3", "Hire a digger", status="closed", priority=4)
    + _bead("x-4", "Pave it all", status="tombstone")
)
_STEPS = [{"id": 1, "title": "Knead", "status": "done"}, {"id": 2, "title": "Prove", "dependencies": [1]}]
TASK_MASTER = json.dumps(
    {
        "master": {
            "tasks": [
                {"id": 1, "title": "Buy flour", "status": "cancelled", "details": "Strong\nWhite", "subtasks": []},
                {"id": 2, "title": "Bake", "status": "in-progress", "dependencies": [1], "subtasks": _STEPS},
            ],
            "metadata": {"description": "Bread"},
        },
        "cakes": {"tasks": [{"id": 1, "title": "Whisk"}, {"id": 2, "title": "Fold", "dependencies": ["1"]}]},
    }
)
MARKDOWN = "# Move\n\n## Packing\n\n- [ ] T1 Pack\n  - [x] T2 Buy boxes\n- [ ] T3 Drive (depends on T1)\n"
EACH = {
    "jira.csv": JIRA,
    "linear.csv": LINEAR,
    "sheet.csv": SHEET,
    "github.json": GITHUB,
    "beads.jsonl": BEADS,
    "tasks.json": TASK_MASTER,
    "plan.md": MARKDOWN,
}


def run(lql, name, text=None, *more):
    (lql.cwd / name).write_text(text or EACH[name], encoding="utf-8")
    return lql.json("import", name, "--team", "PROD", *more)


def imported(lql, server, name, text=None, *more):
    """The issues of the file's rows, by ref."""
    return {row["ref"]: server.issue(row["id"]) for row in run(lql, name, text, *more).data if "-" in row["id"]}


def blocks(issue):
    return {other for kind, other in issue["relations"] if kind == "blocks"}
