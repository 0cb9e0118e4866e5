"""The seed's app users, template, saved view, project labels, inbox, customers and releases."""

from lql.sandbox.mutations.releases import DEFAULT_STAGES
from lql.sandbox.seed.builder import Builder, id_of

_BUG_REPORT = "## Steps to reproduce\n\n## Expected\n\n## Actual"


def add_tools(builder: Builder) -> None:
    alice = id_of("User", "alice")
    _add_app(builder, "scout", "Scout", is_agent=True)
    _add_app(builder, "deploybot", "Deploy Bot", is_agent=False)
    builder.add("ProjectLabel", "Customer-facing", name="Customer-facing", color="#4cb782")
    builder.add("ProjectLabel", "Internal", name="Internal", color="#95a2b3")
    defaults = {"title": "New bug", "description": _BUG_REPORT, "priority": 2, "labelIds": [id_of("IssueLabel", "Bug")]}
    product = id_of("Team", "PROD")
    builder.add("Template", "bug", name="Bug report", type="issue", teamId=product, templateData=defaults)
    urgent_bugs = {"and": [{"priority": {"in": [1]}}, {"labels": {"some": {"name": {"eq": "Bug"}}}}]}
    builder.add(
        "CustomView", "bugs", name="Urgent bugs", shared=True, filterData=urgent_bugs, creatorId=alice, ownerId=alice
    )
    _add_inbox(builder)
    builder.add("Customer", "Acme", name="Acme", domains=["acme.example"], revenue=120000)
    builder.add("Customer", "Initech", name="Initech")
    _add_releases(builder)


def _add_releases(builder: Builder) -> None:
    web = builder.add("ReleasePipeline", "Web", name="Web", type="scheduled")
    for position, (name, type_) in enumerate(DEFAULT_STAGES.items()):
        builder.add("ReleaseStage", name, name=name, type=type_, position=position, pipelineId=web)
    stage = id_of("ReleaseStage", "In Progress")
    builder.add("Release", "Spring", name="Spring", version="1.4.0", pipelineId=web, stageId=stage)


def _add_app(builder: Builder, handle: str, name: str, *, is_agent: bool) -> None:
    abilities = {"app": True, "isAssignable": is_agent, "supportsAgentSessions": is_agent}
    email = f"{handle}@apps.example.com"
    builder.add("User", handle, None, name=name, displayName=handle, email=email, active=True, teamIds=[], **abilities)


def _add_inbox(builder: Builder) -> None:
    def add(type_: str, category: str, issue: str, age: float, **fields: object) -> None:
        people = {"userId": id_of("User", "alice"), "actorId": id_of("User", "bob")}
        about = {"type": type_, "category": category, "issueId": id_of("Issue", issue)}
        builder.add("Notification", type_, age, **people, **about, **fields)

    add("issueAssignedToYou", "assignments", "ENG-8", 10, readAt=builder.ago(9))
    add("issueNewComment", "commentsAndReplies", "PROD-42", 4, commentId=id_of("Comment", "question"))
    add("issueMention", "mentions", "ENG-7", 1)
