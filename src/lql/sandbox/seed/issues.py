"""The seed's issues: a row each in `issues.txt`, and here whatever does not fit in a table."""

from pathlib import Path

from lql.sandbox.seed.builder import Builder, id_of, optional_id

_DESCRIPTIONS = {
    "PROD-7": "The link in the reset email says it has expired, even seconds after it was sent.",
    "PROD-15": "Tax on an annual plan is worked out from one month's price. Finance needs the affected invoices.",
    "PROD-23": "The export stops at the first page of results and reports success.",
    "PROD-42": """\
## Problem

With the app open in two tabs, both try to refresh the token at once. The slower tab presents a token that was just \
replaced, and the user is signed out.

## Steps to reproduce

1. Sign in and open a second tab.
2. Wait 15 minutes for the access token to expire.
3. Click anything in both tabs.

## Plan

* [X] Reproduce it locally
* [ ] Take a lock around `refresh_session`
* [ ] Accept the previous token for 30 seconds""",
    "PROD-43": "Customers print reports to share them. A PDF should keep the charts and the page header.",
    "ENG-7": "Services need a lock that works across instances and frees itself when its holder dies.",
}
_RELATIONS = (
    ("ENG-7", "blocks", "PROD-42"),
    ("PROD-42", "related", "PROD-18"),
    ("PROD-8", "blocks", "PROD-27"),
    ("PROD-13", "duplicate", "PROD-12"),
)


def add_issues(builder: Builder) -> None:
    lines = Path(__file__).with_name("issues.txt").read_text(encoding="utf-8").splitlines()
    header, *rows = ([cell.strip() for cell in line.split("|")] for line in lines)
    for cells in rows:
        _add_row(builder, dict(zip(header, cells, strict=True)))
    for issue, type_, other in _RELATIONS:
        ends = {"issueId": id_of("Issue", issue), "relatedIssueId": id_of("Issue", other)}
        builder.add("IssueRelation", f"{issue} {other}", 2, type=type_, **ends)
    builder.amend("Issue", "PROD-44", parentId=id_of("Issue", "PROD-42"))
    builder.amend("Issue", "PROD-3", archivedAt=builder.ago(10))
    _add_activity(builder, id_of("Issue", "PROD-42"))


def _add_row(builder: Builder, row: dict[str, str]) -> None:
    team, number = row["id"].split("-")
    builder.issue(
        team,
        row["title"],
        row["state"],
        age=47 - int(number) if team == "PROD" else 42.5 - 4 * int(number),
        assignee=row["assignee"],
        labels=row["labels"].split(),
        description=_DESCRIPTIONS.get(row["id"]),
        priority=int(row["priority"]),
        estimate=int(row["estimate"]) if row["estimate"] else None,
        dueDate=builder.day(int(row["due"])) if row["due"] else None,
        projectId=optional_id("Project", row["project"]),
        projectMilestoneId=optional_id("ProjectMilestone", row["milestone"] and f"{row['project']}/{row['milestone']}"),
        cycleId=optional_id("Cycle", row["cycle"] and f"{team}/{row['cycle']}"),
    )


def _add_activity(builder: Builder, issue_id: str) -> None:
    alice, bob = id_of("User", "alice"), id_of("User", "bob")
    question = "Three customers reported this today. Is it only on the web?"
    answer = "Yes, the mobile app has a single session. I will pick it up once the lock service is in."
    notice = "Seen 212 times in the last 24 hours."
    thread = builder.add("Comment", "question", 4, issueId=issue_id, body=question, userId=bob)
    builder.add("Comment", "answer", 3.5, issueId=issue_id, body=answer, userId=alice, parentId=thread)
    builder.add("Comment", "notice", 2, issueId=issue_id, body=notice, botActor={"name": "Sentry"})
    pull_request = "https://github.com/example/app/pull/318"
    builder.add("Attachment", "fix", 2, issueId=issue_id, title="Serialise token refreshes", url=pull_request)
    states = {"fromStateId": id_of("WorkflowState", "PROD/Backlog"), "toStateId": id_of("WorkflowState", "PROD/Todo")}
    builder.add("IssueHistory", "planned", 4.5, issueId=issue_id, actorId=bob, **states)
    builder.add("IssueHistory", "assigned", 3.5, issueId=issue_id, actorId=alice, toAssigneeId=alice)
