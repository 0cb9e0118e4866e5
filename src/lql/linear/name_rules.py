"""How each kind of thing is named: what to ask Linear for a word, and which of the answers it means."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lql.linear.query_builder import Argument
from lql.linear.reads import MAX_PAGE, Many, listing
from lql.model import kinds
from lql.model.fields import Kind, Node, Selection
from lql.model.results import Json, Row
from lql.model.values import STATE_WORDS
from lql.model.words import fold


class Test(NamedTuple):
    """One way for a row to match a word, as a server-side comparison."""

    key: str
    comparator: str
    value: Json

    def passes(self, row: Node) -> bool:
        held = row[self.key]
        if self.comparator == "eqIgnoreCase":
            return held is not None and held.lower() == self.value.lower()
        if self.comparator == "containsIgnoreCase":
            return self.value.lower() in held.lower()
        return bool(held in self.value if self.comparator == "in" else held == self.value)


class Scope(NamedTuple):
    """Where a name must be found. Empty is anywhere."""

    teams: Sequence[Node] = ()
    projects: Sequence[Node] = ()

    def has_team(self, team: Node) -> bool:
        return not self.teams or any(team["id"] == own["id"] for own in self.teams)

    def inherits_from(self, team: Node) -> bool:
        """A sub-team may use its parent's labels and projects."""
        return self.has_team(team) or any(own.get("parent") == {"id": team["id"]} for own in self.teams)

    def __str__(self) -> str:
        return ", ".join(team["key"] for team in self.teams)


class Directory:
    """Things known by a name that is unique in the workspace."""

    kind: Kind
    selection: Selection = ("id name",)
    command = ""
    """Lists them all."""
    shared_names = False
    """A name repeats across teams or projects, so a filter takes every match."""
    page = 100
    name_key = "name"
    with_archived = False
    """A filter by name matches archived ones too, so a look-up for a filter must see them."""

    @property
    def noun(self) -> str:
        return self.kind.name

    def read(self, selection: Selection, where: Row | None, page: int) -> Many:
        if self.with_archived:
            return listing(
                self.kind, [*selection, "archivedAt"], where, {"includeArchived": Argument("Boolean", True)}, page=page
            )
        return listing(self.kind, selection, where, page=page)

    def tests(self, word: str) -> list[Test]:
        return [Test(self.name_key, "eqIgnoreCase", word)]

    def fallbacks(self, word: str) -> list[Test]:
        """What else the word may mean. It is looked up at once, but left out of a list's first guess."""
        return []

    def label(self, row: Node) -> str:
        return str(row[self.name_key])

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        """What the row answers to, in tiers: a match in one tier hides all matches in later ones."""
        return [[row[self.name_key]]]

    def match(self, word: str, rows: list[Node]) -> list[Node]:
        for tier in zip(*map(self.spellings, rows), strict=True):
            for same in (str, str.casefold, fold):
                found = [row for row, names in zip(rows, tier, strict=True) if same(word) in map(same, names)]
                if found and (same is not str or not self.shared_names):
                    return found
        return []

    def holds(self, row: Node, scope: Scope) -> bool:
        return True

    def place(self, scope: Scope) -> str:
        return ""

    def distinguish(self, row: Node) -> str:
        """A spelling that tells the row from its namesakes."""
        return self.label(row)


class _PerTeam(Directory):
    shared_names = True

    def holds(self, row: Node, scope: Scope) -> bool:
        return scope.has_team(row["team"])

    def place(self, scope: Scope) -> str:
        return str(scope)


class Teams(Directory):
    kind, command, name_key = kinds.TEAM_KIND, "lql teams", "key"
    selection = ("id key name parent{id}",)

    def tests(self, word: str) -> list[Test]:
        return [Test(key, "eqIgnoreCase", word) for key in ("key", "name")]

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        return [[row["key"]], [row["name"]]]


class States(_PerTeam):
    kind, command, page = kinds.STATE_KIND, "lql states", MAX_PAGE
    selection = ("id name type position team{id}",)
    _USUAL_NAMES = {fold(n): n for n in ("Triage", "Backlog", "Todo", "In Progress", "In Review", "Done", "Canceled")}

    def __init__(self, aliases: Mapping[str, str], *, alias_first: bool) -> None:
        self._aliases, self._alias_first = aliases, alias_first

    def tests(self, word: str) -> list[Test]:
        key = fold(word)
        if key in self._aliases:
            return self._tests(self._aliases[key]) + ([] if self._alias_first else self._tests(word))
        # Most teams keep Linear's own names; asking for those alone makes the first answer exact.
        return super().tests(self._USUAL_NAMES[key]) if key in self._USUAL_NAMES else self._tests(word)

    def _tests(self, word: str) -> list[Test]:
        names = dict.fromkeys((word, word.replace("-", " ").replace("_", " ")))
        types = STATE_WORDS.get(fold(word))
        return [Test("name", "eqIgnoreCase", name) for name in names] + ([Test("type", "in", types)] if types else [])

    def fallbacks(self, word: str) -> list[Test]:
        return self._tests(word)

    def match(self, word: str, rows: list[Node]) -> list[Node]:
        """Team by team: what one calls Done, another may call Shipped."""
        teams = dict.fromkeys(row["team"]["id"] for row in rows)
        return [state for team in teams for state in self._in_team(word, [r for r in rows if r["team"]["id"] == team])]

    def _in_team(self, word: str, rows: list[Node]) -> list[Node]:
        alias = self._aliases.get(fold(word))
        aliased = (of_type(alias, rows) or super().match(alias, rows)) if alias else []
        named = super().match(word, rows)
        chosen = (aliased or named) if self._alias_first else (named or aliased)
        return chosen or of_type(word, rows) or super().match(f"in {word}", rows)


class FirstStates(_PerTeam):
    """A state type, standing for the team's first state of that type."""

    kind, command, page, selection = States.kind, States.command, States.page, States.selection
    noun = "state of type"

    def tests(self, word: str) -> list[Test]:
        return [Test("type", "eq", word)]

    def match(self, word: str, rows: list[Node]) -> list[Node]:
        return of_type(word, rows)[:1]


def of_type(word: str, states: list[Node]) -> list[Node]:
    types = STATE_WORDS.get(fold(word), ())
    typed = [state for state in states if state["type"] in types]
    if types == ("canceled",):  # older workspaces file Duplicate under this type
        typed = [state for state in typed if fold(state["name"]) != "duplicate"]
    return sorted(typed, key=lambda state: state["position"])


class Users(Directory):
    kind, command, name_key = kinds.USER, "lql users", "displayName"
    selection = ("id name displayName email active isMe",)

    def read(self, selection: Selection, where: Row | None, page: int) -> Many:
        return listing(self.kind, selection, where, {"includeDisabled": Argument("Boolean", True)}, page=page)

    def tests(self, word: str) -> list[Test]:
        if word == "me":
            return [Test("isMe", "eq", True)]
        exact = [Test(key, "eqIgnoreCase", word) for key in ("displayName", "name", "email")]
        return [*exact, Test("name", "containsIgnoreCase", f"{word} ")]

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        first, *others = row["name"].split() or [""]
        return [[row["email"], row["displayName"]], [row["name"]], [first], [*others, row["email"].partition("@")[0]]]

    def match(self, word: str, rows: list[Node]) -> list[Node]:
        found = [row for row in rows if row["isMe"]] if word == "me" else super().match(word, rows)
        return [row for row in found if row["active"]] or found


class Labels(_PerTeam):
    kind, command = kinds.LABEL_KIND, "lql labels"
    selection = ("id name isGroup parent{id name} team{id key}",)

    def __init__(self, *, groups: bool | None) -> None:
        """`groups` is whether a match must be a group; None takes either."""
        self._groups = groups

    def tests(self, word: str) -> list[Test]:
        return [Test("name", "eqIgnoreCase", name) for name in dict.fromkeys((word, word.rpartition("/")[2].strip()))]

    def label(self, row: Node) -> str:
        return f"{row['parent']['name']}/{row['name']}" if row["parent"] else str(row["name"])

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        return [[row["name"], self.label(row)]]

    def holds(self, row: Node, scope: Scope) -> bool:
        usable = row["team"] is None or scope.inherits_from(row["team"])
        return usable and self._groups in (None, row["isGroup"])


class Cycles(_PerTeam):
    kind, command, name_key = kinds.CYCLE_KIND, "lql cycle list", "number"
    selection = ("id number name isActive isNext isPrevious team{id key}",)

    def tests(self, word: str) -> list[Test]:
        if word in kinds.CYCLE_PHASES:
            return [Test(kinds.CYCLE_PHASES[word], "eq", True)]
        return [Test("number", "eq", int(word)) if word.isdecimal() else Test("name", "eqIgnoreCase", word)]

    def label(self, row: Node) -> str:
        return str(int(row["number"]))

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        return [[self.label(row), *(word for word, key in kinds.CYCLE_PHASES.items() if row[key])], [row["name"] or ""]]


class Milestones(Directory):
    kind, command, shared_names = kinds.MILESTONE_KIND, "lql milestone list", True
    selection = ("id name project{id name}",)

    def holds(self, row: Node, scope: Scope) -> bool:
        return not scope.projects or any(row["project"]["id"] == project["id"] for project in scope.projects)

    def place(self, scope: Scope) -> str:
        return ", ".join(project["name"] for project in scope.projects)


class _Slugged(Directory):
    """Things that have a slug id, which tells namesakes apart."""

    page = 20

    def tests(self, word: str) -> list[Test]:
        return [*super().tests(word), Test("slugId", "eq", word.rpartition("-")[2])]

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        return [[row["slugId"]], [row[self.name_key]], [f"{row[self.name_key]}-{row['slugId']}"]]

    def distinguish(self, row: Node) -> str:
        return str(row["slugId"])


class Projects(_Slugged):
    kind, command = kinds.PROJECT_KIND, "lql project list"
    selection = ("id name slugId", *kind.fields["teams"].select)

    def holds(self, row: Node, scope: Scope) -> bool:
        return not scope.teams or any(map(scope.inherits_from, row["teams"]["nodes"]))

    def place(self, scope: Scope) -> str:
        return str(scope)


class Documents(_Slugged):
    kind, command, name_key, selection = kinds.DOCUMENT, "lql document list", "title", ("id title slugId",)


class Epics(_Slugged):
    kind, command, selection = kinds.EPIC, "lql epic list", ("id name slugId",)


class ProjectStatuses(Directory):
    kind, selection, shared_names = kinds.PROJECT_KIND, ("id name type",), True
    noun = "project status"

    def read(self, selection: Selection, where: Row | None, page: int) -> Many:
        return Many("projectStatuses", selection, page=page)  # it takes no filter

    def spellings(self, row: Node) -> Sequence[Sequence[str]]:
        words = [word for word, types in STATE_WORDS.items() if row["type"] in types and word not in ("open", "closed")]
        return [[row["name"]], [row["type"], *words]]


def directory(name: str, state_aliases: Mapping[str, str], *, filtering: bool = False) -> Directory:
    """By the name that a field's declaration gives."""
    found = {
        "team": Teams(),
        "state": States(state_aliases, alias_first=filtering),
        "first state": FirstStates(),
        "user": Users(),
        "label": Labels(groups=False),
        "label group": Labels(groups=True),
        "label or group": Labels(groups=None),
        "cycle": Cycles(),
        "milestone": Milestones(),
        "project": Projects(),
        "project status": ProjectStatuses(),
        "document": Documents(),
        "epic": Epics(),
    }[name]
    found.with_archived = filtering and name in ("project", "cycle")  # the two that Linear archives by itself
    return found
