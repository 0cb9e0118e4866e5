"""Generated teams, labels, projects and issues, for trying a large workspace. The same on every run."""

from dataclasses import dataclass
from random import Random

from lql.sandbox.seed.builder import Builder, id_of

_AREAS = ("search", "billing", "exports", "onboarding", "webhooks", "reports", "mobile", "imports", "alerts", "sharing")
_TEAM_KINDS = ("Platform", "Growth", "Quality", "Design", "Data", "Support")
_PROJECT_KINDS = ("redesign", "migration", "hardening", "rollout", "clean-up", "research")
_PARTS = ("settings page", "API", "background job", "email", "cache", "permissions check", "dashboard", "retry queue")
_TITLES = (
    "Fix a timeout in the {area} {part}",
    "Add metrics to the {area} {part}",
    "The {area} {part} ignores the time zone",
    "Speed up the {area} {part} for large accounts",
    "Document the {area} {part}",
    "Crash in the {area} {part} on empty input",
    "Simplify the {area} {part}",
    "Translate the {area} {part}",
    "Stale data in the {area} {part} after a rename",
)
_STATES = ("Backlog",) * 3 + ("Todo",) * 3 + ("In Progress", "In Review", "Done", "Done", "Canceled")
_ASSIGNEES = ("", "", "alice", "bob", "alex.kim", "alex.rivera")
_LABEL_SETS = ("", "", "Bug", "Bug", "Feature", "Feature", "Bug Small", "Feature Large")
_SEED_TEAMS = ["PROD", "ENG"]


@dataclass(frozen=True)
class Extras:
    issues: int = 0
    teams: int = 0
    labels: int = 0
    projects: int = 0


def add_extras(builder: Builder, extras: Extras) -> None:
    for index in range(extras.teams):
        builder.team(f"T{index + 1}", _name(index, _TEAM_KINDS))
    for index in range(extras.labels):
        builder.label(f"{_AREAS[index % len(_AREAS)]}-{index // len(_AREAS) + 1}", "#95a2b3")
    for index in range(extras.projects):
        builder.project(_name(index, _PROJECT_KINDS), ("Planned", "In Progress", "Backlog")[index % 3], _SEED_TEAMS)
    random = Random(0)
    for index in range(extras.issues):
        _add_issue(builder, random, age=1 + 300 * (1 - index / extras.issues))


def _name(index: int, kinds: tuple[str, ...]) -> str:
    """A different name for every index: each area with each kind, then the same again with a number."""
    rest, area = divmod(index, len(_AREAS))
    lap, kind = divmod(rest, len(kinds))
    return f"{_AREAS[area].capitalize()} {kinds[kind]}" + (f" {lap + 1}" if lap else "")


def _add_issue(builder: Builder, random: Random, age: float) -> None:
    area, part = random.choice(_AREAS), random.choice(_PARTS)
    builder.issue(
        random.choice(("PROD", "PROD", "ENG")),
        random.choice(_TITLES).format(area=area, part=part),
        random.choice(_STATES),
        age=age,
        assignee=random.choice(_ASSIGNEES),
        labels=random.choice(_LABEL_SETS).split() + (["backend"] if random.random() < 0.25 else []),
        description=f"Raised by {random.randint(2, 40)} customers who use {area}. Start with the {part}.",
        priority=random.choice((0, 1, 2, 2, 3, 3, 3, 4)),
        estimate=random.choice((None, 1, 2, 3, 5)),
        dueDate=builder.day(random.randint(-10, 60)) if random.random() < 0.15 else None,
        projectId=id_of("Project", "Tokamak") if random.random() < 0.2 else None,
    )
