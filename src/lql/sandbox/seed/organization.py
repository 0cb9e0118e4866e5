"""Who works in the seed workspace, and how their work is organised."""

from lql.sandbox.seed.builder import Builder, id_of

DEFAULT_URL_KEY = "lql-sandbox"

_PEOPLE: tuple[tuple[str, str, list[str]], ...] = (
    ("alice", "Alice Moreau", ["PROD", "ENG"]),
    ("bob", "Bob Okafor", ["PROD", "ENG"]),
    ("alex.kim", "Alex Kim", ["PROD"]),
    ("alex.rivera", "Alex Rivera", ["ENG"]),
    ("dana", "Dana Whitlock", []),
)
_PROJECT_STATUSES = (
    ("Backlog", "backlog"),
    ("Planned", "planned"),
    ("In Progress", "started"),
    ("Paused", "paused"),
    ("Completed", "completed"),
    ("Canceled", "canceled"),
)
_PROJECT_IDENTIFIERS = {"Tokamak": "P-PROD-1", "Billing Portal": "P-PROD-2", "Observability": "P-ENG-1"}
_TOKAMAK_BRIEF = """\
## Goal

One sign-in service for the web app, the mobile app and the public API.

## Out of scope

* Passkeys
* Changes to billing roles"""
_SESSION_DESIGN = """\
## Tokens

An access token lasts 15 minutes. A refresh token lasts 30 days and is replaced on every use.

## Open questions

* [ ] How long may a replaced refresh token still be used?
* [X] Where do mobile clients keep it? In the system keychain."""


def add_organization(builder: Builder, url_key: str) -> None:
    builder.add("Organization", "", name=url_key.replace("-", " "), urlKey=url_key, viewerId=id_of("User", "alice"))
    _add_teams(builder)
    _add_labels(builder)
    _add_projects(builder)
    _add_tokamak(builder)
    for name, identifier in _PROJECT_IDENTIFIERS.items():
        builder.amend("Project", name, identifier=identifier)


def _add_teams(builder: Builder) -> None:
    builder.team(
        "PROD", "Product", description="The web and mobile apps", cyclesEnabled=True, issueEstimationType="fibonacci"
    )
    builder.team(
        "ENG",
        "Engineering",
        description="Infrastructure and tooling",
        cyclesEnabled=True,
        triageEnabled=True,
        issueEstimationType="linear",
    )
    builder.amend("WorkflowState", "ENG/Duplicate", type="canceled")  # Real workspaces have it either way.
    builder.amend("Cycle", "PROD/4", name="Launch prep")
    for handle, name, teams in _PEOPLE:
        team_ids = [id_of("Team", key) for key in teams]
        email = f"{handle}@example.com"
        builder.add("User", handle, name=name, displayName=handle, email=email, active=bool(teams), teamIds=team_ids)


def _add_labels(builder: Builder) -> None:
    builder.label("Bug", "#eb5757", description="Something that used to work, or should")
    builder.label("Feature", "#bb87fc")
    builder.label("Size", "#95a2b3", isGroup=True)
    builder.label("Small", "#4cb782", group="Size")
    builder.label("Large", "#f2994a", group="Size")
    builder.label("backend", "#26b5ce", team="PROD")
    builder.label("frontend", "#f2c94c", team="PROD")
    builder.label("backend", "#26b5ce", team="ENG")
    builder.label("infra", "#5e6ad2", team="ENG")


def _add_projects(builder: Builder) -> None:
    for position, (name, type_) in enumerate(_PROJECT_STATUSES):
        builder.add("ProjectStatus", name, name=name, type=type_, position=position)
    billing = builder.project("Billing Portal", "Planned", ["PROD"], "bob", description="Self-serve invoices and plans")
    builder.add("ProjectMilestone", "Billing Portal/Beta", name="Beta", projectId=billing, sortOrder=1)
    builder.project("Observability", "In Progress", ["ENG"], "alex.rivera", description="Know before customers do")


def _add_tokamak(builder: Builder) -> None:
    alice = id_of("User", "alice")
    project = builder.project(
        "Tokamak",
        "In Progress",
        ["PROD", "ENG"],
        "alice",
        description="Rebuild sign-in and sessions",
        content=_TOKAMAK_BRIEF,
        priority=2,
        startDate=builder.day(-40),
        targetDate=builder.day(45),
    )
    for order, (name, due) in enumerate((("Alpha", -10), ("Beta", 14), ("Launch", 45)), start=1):
        target = builder.day(due)
        builder.add(
            "ProjectMilestone", f"Tokamak/{name}", name=name, projectId=project, sortOrder=order, targetDate=target
        )
    builder.add(
        "Document", "sessions", 30, title="Session design", content=_SESSION_DESIGN, projectId=project, creatorId=alice
    )
    news = "Alpha is out to staff. Beta waits on the token refresh fix."
    builder.add("ProjectUpdate", "alpha", 3, body=news, health="atRisk", projectId=project, userId=alice)
    initiative = builder.add(
        "Initiative",
        "enterprise",
        name="Enterprise readiness",
        description="What large customers ask for before they sign",
        content="Single sign-on, audit trails and an uptime commitment.",
        status="Active",
        identifier="I-1",
        ownerId=alice,
        targetDate=builder.day(120),
    )
    builder.add("InitiativeToProject", "tokamak", initiativeId=initiative, projectId=project)
