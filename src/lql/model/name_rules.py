"""How callers name each kind of object: what to ask Linear for a word, and which of the answers the word means."""

import re
from collections.abc import Mapping, Sequence
from copy import copy
from typing import NamedTuple, Self

from lql.model.kind import ObjectType
from lql.model.results import Json
from lql.model.selections import Nested, Node, Selection
from lql.model.values import STATE_WORDS
from lql.model.words import fold

TEAM_PARTS = "id key parent{id} issueEstimationType issueEstimationExtended issueEstimationAllowZero"
"""What a write must know of the team that its object is in."""
LABEL_GROUP = "parent{id groupType}"
CYCLE_PHASES = {"current": "isActive", "next": "isNext", "previous": "isPrevious"}
DEFAULT_TEMPLATE_WORDS = ("default", "team-default")


class Comparison(NamedTuple):
    """One way for an object to match a word, as Linear's filters say it: name eqIgnoreCase "bug"."""

    key: str
    comparator: str
    value: Json

    def passes(self, row: Node) -> bool:
        stored = row[self.key]
        if self.comparator == "eqIgnoreCase":
            return stored is not None and stored.lower() == self.value.lower()
        if self.comparator == "containsIgnoreCase":
            return self.value.lower() in stored.lower()
        return bool(stored in self.value if self.comparator == "in" else stored == self.value)


class Scope(NamedTuple):
    """The teams, projects and release pipelines in which a name must be found. With none, it may be anywhere."""

    teams: Sequence[Node] = ()
    projects: Sequence[Node] = ()
    pipelines: Sequence[Node] = ()

    def has_team(self, team: Node) -> bool:
        return not self.teams or any(team["id"] == own["id"] for own in self.teams)

    def has_team_or_its_child(self, team: Node) -> bool:
        """A sub-team may use its parent's labels and projects."""
        return self.has_team(team) or any(own.get("parent") == {"id": team["id"]} for own in self.teams)

    @property
    def team_keys(self) -> str:
        return ", ".join(team["key"] for team in self.teams)


ANYWHERE = Scope()


class Owner(NamedTuple):
    """What an object belongs to, such as a team: the field that names one, and its name."""

    field: str
    name: str


class NameRule(ObjectType):
    """The plainest rule: an object is known by one text, `name_key`, which is unique in the workspace."""

    selection: Selection = ("id name",)
    """What must be read of an object to match it and to show its name."""
    found_by_id = False
    """Linear finds the object from what the caller typed, so no list is read."""
    names_repeat = False
    """Teams or projects may each have one of the same name, so a filter takes every match."""
    auto_archived = False
    """Linear archives these by itself, so a filter or a view finds the archived ones too."""
    archive_flags = "archivedAt"
    lookup_order = 2
    """Names that limit where other names are looked for are resolved first: teams, then projects."""
    page_size = 100
    optional_keys: Sequence[str] = ()
    """Names that an object may lack. A filter against such a name would drop those that lack it."""
    list_flags: Sequence[str] = ()
    """Boolean arguments that the list needs, such as includeDisabled."""
    teams_filter_key = ""
    """The path in Linear's filter to the ids of an object's teams, where `in_scope` is not enough."""

    def __init__(self, name: str, root: str, list_command: str = "", name_key: str = "name", plural: str = "") -> None:
        """`list_command` lists them all, for the hint of an unknown name."""
        super().__init__(name, root, plural)
        self.list_command, self.name_key = list_command, name_key
        self._state_aliases: Mapping[str, str] = {}
        self._filtering = self.only_reads = False

    @property
    def sets_scope(self) -> bool:
        return self.lookup_order < NameRule.lookup_order

    def configured(
        self, state_aliases: Mapping[str, str], *, filtering: bool = False, archived_too: bool = False
    ) -> Self:
        """A copy of the rule for one look-up, which serves a filter, a view (`archived_too`) or a write."""
        rule = copy(self)
        rule._state_aliases, rule._filtering = state_aliases, filtering
        rule.only_reads = archived_too
        if archived_too and self.auto_archived:
            rule.selection = (*self.selection, self.archive_flags)
            rule.list_flags = (*self.list_flags, "includeArchived")
        return rule

    def comparisons(self, word: str) -> list[Comparison]:
        """What the word most likely means, as filters."""
        return [Comparison(self.name_key, "eqIgnoreCase", word)]

    def fallbacks(self, word: str) -> list[Comparison]:
        """What else the word may mean. These are looked up at once, but left out of a list's first filter."""
        return []

    def is_identifier(self, word: str) -> bool:
        """Whether the word has the form of an identifier, such as I-12, which only Linear can match to an object."""
        return False

    def label(self, row: Node) -> str:
        return str(row[self.name_key])

    def unique_name(self, row: Node) -> str:
        """A spelling that tells the object from others of its name."""
        return self.label(row)

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        """The object's names, in tiers: a match in one tier hides all matches in later ones."""
        return [[row[self.name_key]]]

    def match(self, word: str, rows: list[Node]) -> list[Node]:
        """The rows that the word names: spelt exactly, else in any letter case, else with any punctuation."""
        for tier in zip(*map(self.spellings, rows), strict=True):
            for same in (str, str.casefold, fold):
                found = [row for row, names in zip(rows, tier, strict=True) if same(word) in map(same, names)]
                if found and same(word) and (same is not str or not self.names_repeat):
                    return found
        return []

    def preferred(self, matches: list[Node], scope: Scope) -> list[Node]:
        """Of several matches, those that a caller who needs a single one means."""
        return matches

    def in_scope(self, row: Node, scope: Scope) -> bool:
        return True

    def describe_scope(self, scope: Scope) -> str:
        """Where a name was looked for, for a message."""
        return ""

    def narrow(self, scope: Scope, chosen: Sequence[Node]) -> Scope:
        """The scope for other names, once these objects are chosen."""
        return scope

    def owner(self, row: Node) -> Owner | None:
        return None

    def why_unusable(self, row: Node) -> str | None:
        """Why the object cannot be given to a field any more, as a sentence."""
        return None

    def exclusive_group(self, row: Node) -> str | None:
        """The id of the object's group, if a set may hold only one member of that group."""
        return None


class IdNames(NameRule):
    """Objects that are known by their id alone."""

    found_by_id = True
    selection: Selection = ("id",)


class IssueNames(IdNames):
    selection = (f"id identifier trashed parent{{id}} team{{{TEAM_PARTS}}}",)

    def why_unusable(self, row: Node) -> str | None:
        return f"{row['identifier']} is in the trash, so nothing can be put there." if row.get("trashed") else None


class TeamNames(NameRule):
    selection = (f"{TEAM_PARTS} name",)
    lookup_order = 0

    def comparisons(self, word: str) -> list[Comparison]:
        return [Comparison(key, "eqIgnoreCase", word) for key in ("key", "name")]

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        return [[row["key"]], [row["name"]]]

    def narrow(self, scope: Scope, chosen: Sequence[Node]) -> Scope:
        return scope._replace(teams=chosen)


class _PerTeamNames(NameRule):
    names_repeat = True

    def in_scope(self, row: Node, scope: Scope) -> bool:
        return scope.has_team(row["team"])

    def describe_scope(self, scope: Scope) -> str:
        return scope.team_keys

    def owner(self, row: Node) -> Owner | None:
        return Owner("team", row["team"]["key"]) if (row["team"] or {}).get("key") else None


class _InheritedNames(_PerTeamNames):
    """Objects of the workspace or of a team, where a sub-team has its own read-only copy of each of its parent's."""

    def in_scope(self, row: Node, scope: Scope) -> bool:
        return row["team"] is None or scope.has_team_or_its_child(row["team"])

    def preferred(self, matches: list[Node], scope: Scope) -> list[Node]:
        """Within a team, its copy hides the original. With no team, the original hides the copies."""
        originals = {row["id"]: row["inheritedFrom"]["id"] for row in matches if row.get("inheritedFrom")}
        if scope.teams:
            return [row for row in matches if row["id"] not in originals.values()]
        ids = {row["id"] for row in matches}
        return [row for row in matches if originals.get(row["id"]) not in ids]


class StateNames(_PerTeamNames):
    """A state's name, its type, or an alias from the config. In a filter the alias comes first."""

    selection = ("id name type position team{id}",)
    page_size = 250
    _USUAL_NAMES = {fold(n): n for n in ("Triage", "Backlog", "Todo", "In Progress", "In Review", "Done", "Canceled")}

    def comparisons(self, word: str) -> list[Comparison]:
        key = fold(word)
        if key in self._state_aliases:
            return self.fallbacks(self._state_aliases[key]) + ([] if self._filtering else self.fallbacks(word))
        # Most teams keep Linear's own names; asking for those alone makes the first answer exact.
        return super().comparisons(self._USUAL_NAMES[key]) if key in self._USUAL_NAMES else self.fallbacks(word)

    def fallbacks(self, word: str) -> list[Comparison]:
        names = dict.fromkeys((word, word.replace("-", " ").replace("_", " ")))
        by_type = [Comparison("type", "in", types)] if (types := STATE_WORDS.get(fold(word))) else []
        return [Comparison("name", "eqIgnoreCase", name) for name in names] + by_type

    def match(self, word: str, rows: list[Node]) -> list[Node]:
        """Each team is matched by itself: what one calls Done, another may call Shipped."""
        by_team: dict[str, list[Node]] = {}
        for row in rows:
            by_team.setdefault(row["team"]["id"], []).append(row)
        return [state for states in by_team.values() for state in self._match_in_team(word, states)]

    def _match_in_team(self, word: str, rows: list[Node]) -> list[Node]:
        alias = self._state_aliases.get(fold(word))
        aliased = (states_of_type(alias, rows) or super().match(alias, rows)) if alias else []
        named = super().match(word, rows)
        chosen = (aliased or named) if self._filtering else (named or aliased)
        return chosen or states_of_type(word, rows) or super().match(f"in {word}", rows)


class OwnStateNames(_PerTeamNames):
    """A state that is itself to be changed. No alias or type stands for it, since that might be another than meant."""

    selection = ("id name team{id key}",)


class StateTypeNames(_PerTeamNames):
    """A state type, standing for the team's first state of that type."""

    selection, page_size = StateNames.selection, StateNames.page_size

    def comparisons(self, word: str) -> list[Comparison]:
        return [Comparison("type", "eq", word)]

    def match(self, word: str, rows: list[Node]) -> list[Node]:
        return states_of_type(word, rows)[:1]


def states_of_type(word: str, states: list[Node]) -> list[Node]:
    """The states of the type that a word such as `started` names, in their order on the board."""
    types = STATE_WORDS.get(fold(word), ())
    typed = [state for state in states if state["type"] in types]
    if types == ("canceled",):  # older workspaces file Duplicate under this type
        typed = [state for state in typed if fold(state["name"]) != "duplicate"]
    return sorted(typed, key=lambda state: state["position"])


class UserNames(NameRule):
    """`me`, an email, a handle, a full name or a part of one. Active users come before suspended ones."""

    selection = ("id name displayName email active isMe app",)
    list_flags = ("includeDisabled",)

    def comparisons(self, word: str) -> list[Comparison]:
        if word == "me":
            return [Comparison("isMe", "eq", True)]
        exact = [Comparison(key, "eqIgnoreCase", word) for key in ("displayName", "name", "email")]
        return [*exact, Comparison("name", "containsIgnoreCase", f"{word} ")]

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        first, *others = row["name"].split() or [""]
        return [[row["email"], row["displayName"]], [row["name"]], [first], [*others, row["email"].partition("@")[0]]]

    def match(self, word: str, rows: list[Node]) -> list[Node]:
        found = [row for row in rows if row["isMe"]] if word == "me" else super().match(word, rows)
        return [row for row in found if row["active"]] or found


class LabelNames(_InheritedNames):
    """A label's name, alone or as Group/Name."""

    selection = ("id name isGroup parent{id name groupType} team{id key} inheritedFrom{id} retiredBy{id}",)

    def __init__(self, name: str, root: str, list_command: str, *, is_group: bool | None) -> None:
        """`is_group` is whether a match must be a group; None takes either."""
        super().__init__(name, root, list_command)
        self._is_group = is_group

    def matching(self, *, is_group: bool | None) -> "LabelNames":
        """The same rule for groups alone, for labels alone, or with None for both."""
        return LabelNames(self.name, self.root, self.list_command, is_group=is_group)

    def comparisons(self, word: str) -> list[Comparison]:
        names = dict.fromkeys((word, word.rpartition("/")[2].strip()))
        return [Comparison("name", "eqIgnoreCase", name) for name in names]

    def label(self, row: Node) -> str:
        return f"{row['parent']['name']}/{row['name']}" if row["parent"] else str(row["name"])

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        return [[row["name"], self.label(row)]]

    def in_scope(self, row: Node, scope: Scope) -> bool:
        return super().in_scope(row, scope) and self._is_group in (None, row["isGroup"])

    def preferred(self, matches: list[Node], scope: Scope) -> list[Node]:
        matches = super().preferred(matches, scope)
        return [row for row in matches if not row.get("retiredBy")] or matches

    def why_unusable(self, row: Node) -> str | None:
        return f"The label {self.label(row)} is retired, so it cannot be added." if row.get("retiredBy") else None

    def exclusive_group(self, row: Node) -> str | None:
        group = row["parent"]
        return group["id"] if group and group.get("groupType", "multiSelect") != "multiSelect" else None


class TemplateNames(_InheritedNames):
    """Linear lists every template at once, the archived ones too."""

    selection = (f"id name type archivedAt team{{{TEAM_PARTS}}} inheritedFrom{{id}}",)
    is_paged = takes_filter = False

    def __init__(self, name: str, of_type: str | None = None) -> None:
        super().__init__(name, "template", "lql templates")
        self._type = of_type

    def in_scope(self, row: Node, scope: Scope) -> bool:
        return super().in_scope(row, scope) and not row["archivedAt"] and self._type in (None, row["type"])

    def preferred(self, matches: list[Node], scope: Scope) -> list[Node]:
        """A team's own template hides the workspace's of the same name."""
        matches = super().preferred(matches, scope)
        return [row for row in matches if scope.teams and row["team"]] or matches


class CycleNames(_PerTeamNames):
    """A cycle's number, its name, or current, next or previous."""

    selection = ("id number name isActive isNext isPrevious team{id key}",)
    auto_archived = True
    optional_keys = ("name",)

    def comparisons(self, word: str) -> list[Comparison]:
        if word in CYCLE_PHASES:
            return [Comparison(CYCLE_PHASES[word], "eq", True)]
        return [Comparison("number", "eq", int(word)) if word.isdecimal() else Comparison("name", "eqIgnoreCase", word)]

    def fallbacks(self, word: str) -> list[Comparison]:
        """`Sprint 3` is the third cycle, unless one has that name."""
        numbered = re.fullmatch(r"(?i)(?:cycle|sprint) (\d{1,9})", word)
        return [Comparison("number", "eq", int(numbered[1]))] if numbered else []

    def label(self, row: Node) -> str:
        return str(int(row["number"]))

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        number, phases = self.label(row), (word for word, key in CYCLE_PHASES.items() if row[key])
        return [[number, *phases], [row["name"] or ""], [f"cycle {number}", f"sprint {number}"]]


class MilestoneNames(NameRule):
    selection = ("id name project{id name}",)
    names_repeat = True

    def in_scope(self, row: Node, scope: Scope) -> bool:
        return not scope.projects or any(row["project"]["id"] == project["id"] for project in scope.projects)

    def describe_scope(self, scope: Scope) -> str:
        return ", ".join(project["name"] for project in scope.projects)

    def owner(self, row: Node) -> Owner | None:
        return Owner("project", row["project"]["name"])


class SlugNames(NameRule):
    """A name, or the slug id at the end of a URL, which tells objects of one name apart."""

    page_size = 20

    def __init__(self, name: str, root: str, list_command: str, name_key: str = "name", identifier: str = "") -> None:
        """`identifier` is the pattern of this kind's identifiers, if it has any."""
        super().__init__(name, root, list_command, name_key)
        self._identifier = identifier
        self.selection = (f"id {name_key} slugId",)

    def comparisons(self, word: str) -> list[Comparison]:
        return [*super().comparisons(word), Comparison("slugId", "eq", word.rpartition("-")[2])]

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        return [[row["slugId"]], [row[self.name_key]], [f"{row[self.name_key]}-{row['slugId']}"]]

    def is_identifier(self, word: str) -> bool:
        return "-" in word and bool(re.fullmatch(self._identifier, word.upper()))

    def unique_name(self, row: Node) -> str:
        return str(row["slugId"])


class DocumentNames(SlugNames):
    _OWNERS = (("project", "name"), ("issue", "identifier"))

    def __init__(self) -> None:
        super().__init__("document", "document", "lql document list", "title")
        self.selection = (*self.selection, *(f"{field}{{id {key}}}" for field, key in self._OWNERS))

    def owner(self, row: Node) -> Owner | None:
        return next((Owner(field, row[field][key]) for field, key in self._OWNERS if row[field]), None)


class ProjectNames(SlugNames):
    auto_archived, archive_flags = True, "archivedAt trashed"
    lookup_order = 1
    teams_filter_key = "accessibleTeams.some.id"

    def __init__(self) -> None:
        super().__init__("project", "project", "lql project list", identifier=r"P-(?:[A-Z0-9]+-)?\d+")
        self.selection = (*self.selection, Nested("teams", (TEAM_PARTS,), 10))

    def in_scope(self, row: Node, scope: Scope) -> bool:
        if row.get("trashed") and not self._filtering:
            return False
        return not scope.teams or any(map(scope.has_team_or_its_child, row["teams"]["nodes"]))

    def describe_scope(self, scope: Scope) -> str:
        return scope.team_keys

    def narrow(self, scope: Scope, chosen: Sequence[Node]) -> Scope:
        return scope._replace(projects=chosen)

    def owner(self, row: Node) -> Owner | None:
        return Owner("team", Scope(row["teams"]["nodes"]).team_keys)


class ProjectStatusNames(NameRule):
    """A project status's name, its type, or a word for that type."""

    selection = ("id name type",)
    names_repeat, takes_filter = True, False

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        words = [word for word, types in STATE_WORDS.items() if row["type"] in types and word not in ("open", "closed")]
        return [[row["name"]], [row["type"], *words]]


class PipelineNames(NameRule):
    lookup_order = 1

    def narrow(self, scope: Scope, chosen: Sequence[Node]) -> Scope:
        return scope._replace(pipelines=chosen)


class _PerPipelineNames(NameRule):
    selection = ("id name pipeline{id name}",)
    names_repeat = True

    def in_scope(self, row: Node, scope: Scope) -> bool:
        return not scope.pipelines or any(row["pipeline"]["id"] == own["id"] for own in scope.pipelines)

    def describe_scope(self, scope: Scope) -> str:
        return ", ".join(pipeline["name"] for pipeline in scope.pipelines)


class StageNames(_PerPipelineNames):
    def owner(self, row: Node) -> Owner | None:
        return Owner("pipeline", row["pipeline"]["name"])


class ReleaseNames(_PerPipelineNames):
    """A release's name, its version, or the slug id that tells namesakes apart."""

    selection = ("id name version slugId pipeline{id name}",)
    auto_archived, archive_flags = True, "archivedAt trashed"
    optional_keys = ("version",)

    def comparisons(self, word: str) -> list[Comparison]:
        return [Comparison(key, "eqIgnoreCase", word) for key in ("name", "version")]

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        return [[row["slugId"]], [row["name"]], [row["version"] or ""]]

    def in_scope(self, row: Node, scope: Scope) -> bool:
        return super().in_scope(row, scope) and not row.get("trashed")

    def unique_name(self, row: Node) -> str:
        return str(row["slugId"])

    def owner(self, row: Node) -> Owner | None:
        return Owner("pipeline", row["pipeline"]["name"])


class UnfilteredSlugNames(SlugNames):
    """For a kind whose filter has no slug id."""

    def comparisons(self, word: str) -> list[Comparison]:
        return [each for each in super().comparisons(word) if each.key != "slugId"]


ISSUE_NAMES = IssueNames("issue", "issue")
COMMENT_NAMES = IdNames("comment", "comment")
TEAM_NAMES = TeamNames("team", "team", "lql teams", "key")
STATE_NAMES = StateNames("state", "workflowState", "lql states")
OWN_STATE_NAMES = OwnStateNames("state", "workflowState", "lql states")
STATE_TYPE_NAMES = StateTypeNames("state of type", "workflowState", "lql states")
USER_NAMES = UserNames("user", "user", "lql users", "displayName")
LABEL_NAMES = LabelNames("label", "issueLabel", "lql labels", is_group=False)
CYCLE_NAMES = CycleNames("cycle", "cycle", "lql cycle list", "number")
MILESTONE_NAMES = MilestoneNames("milestone", "projectMilestone", "lql milestone list")
PROJECT_NAMES = ProjectNames()
PROJECT_STATUS_NAMES = ProjectStatusNames("project status", "projectStatus", plural="projectStatuses")
DOCUMENT_NAMES = DocumentNames()
EPIC_NAMES = SlugNames("epic", "initiative", "lql epic list", identifier=r"I-\d+")
INITIATIVE_NAMES = SlugNames("initiative", "initiative", "lql initiative list", identifier=r"I-\d+")
PROJECT_LABEL_NAMES = LabelNames("project label", "projectLabel", "lql project labels", is_group=False)
TEMPLATE_NAMES = TemplateNames("template")
ISSUE_TEMPLATE_NAMES = TemplateNames("issue template", of_type="issue")
CUSTOMER_NAMES = UnfilteredSlugNames("customer", "customer", "lql customer list")
PIPELINE_NAMES = PipelineNames("pipeline", "releasePipeline", "lql release pipelines")
STAGE_NAMES = StageNames("stage", "releaseStage", "lql release pipelines")
RELEASE_NAMES = ReleaseNames("release", "release", "lql release list")
