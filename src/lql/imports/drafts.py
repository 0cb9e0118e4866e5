"""From a row to the changes that `lql create` would get, using only what the team has."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from itertools import islice

from lql.errors import LqlError
from lql.imports import foot, vocabulary
from lql.imports.backlog import Backlog, Cell, Row
from lql.imports.records import exactly, is_emoji, whole_number, without_emoji
from lql.linear import names, reads
from lql.linear.client import Linear
from lql.model import values
from lql.model.fields import FieldValue
from lql.model.issue import ISSUE
from lql.model.kinds import kind_named
from lql.model.name_rules import (
    ANYWHERE,
    LABEL_NAMES,
    MILESTONE_NAMES,
    PROJECT_NAMES,
    STATE_NAMES,
    TEAM_NAMES,
    USER_NAMES,
    NameRule,
    Scope,
    states_of_type,
)
from lql.model.results import Json
from lql.model.selections import Node, Selection
from lql.model.uuids import derived_uuid
from lql.model.words import fold
from lql.objects.plan.field_changes import FieldChange, errors_name_field
from lql.writes import steps
from lql.writes.steps import Step

_RULES = {"assignee": USER_NAMES, "labels": LABEL_NAMES, "project": PROJECT_NAMES, "milestone": MILESTONE_NAMES}
_ALSO_READ: dict[NameRule, Selection] = {USER_NAMES: ("app",), LABEL_NAMES: ("team{parent{id}}",)}
_FALLBACK_TYPES = {"triage": "backlog", "backlog": "unstarted"}
_LONGEST_LABEL = 80
_NO_NAME = ("unassigned", "none", "-")
_NONE: Node = {"id": None}
UNFIT_LABELS = "unfit labels"
"""The part of a label's cell where making the label would not help."""


class Chosen(names.Lookup):
    """The objects that the drafts name, by UUID. Some are yet to be made."""

    reads = ()

    def __init__(self) -> None:
        self._nodes: dict[str, Node] = {}

    def add(self, node: Node) -> str:
        self._nodes[node["id"]] = node
        return str(node["id"])

    def one(self, word: str, scope: Scope = ANYWHERE) -> Node:
        return self._nodes[word]


class Drafter:
    """Reads the team's states, and the people, labels and projects that there are if the file names any.

    kept        for each drafted row, what went to the foot of its description.
    as_written  for each, the markup that was not converted.
    states      the team's states for each status of the file.
    labels      the steps that make the labels which it lacks, under --create-labels.
    names       what the file calls each object that was chosen, by its part and its name in Linear.
    """

    def __init__(self, linear: Linear, backlog: Backlog, team: str, project: str | None, *, makes_labels: bool) -> None:
        self._source, self._makes_labels = backlog.source, makes_labels
        self._linear, self._rows, self._uuid = linear, backlog.rows, ""
        teams, projects = (
            names.prepare(linear, TEAM_NAMES, [team]),
            names.prepare(linear, PROJECT_NAMES, [project or ""][: bool(project)]),
        )
        linear.read(*teams.reads, *projects.reads)
        with errors_name_field("team"):
            self.team = teams.one(team)
        self._scope = Scope([self.team])
        with errors_name_field("project"):
            self.project = projects.one(project, self._scope) if project else None
        used = [rule for part, rule in _RULES.items() if any(row.all(part) for row in backlog.rows)]
        lists = {rule: _every(rule) for rule in used}
        of_team = {"team": {"id": {"eq": self.team["id"]}}}
        lists[STATE_NAMES] = names.candidates(STATE_NAMES, STATE_NAMES.selection, of_team, 100)
        linear.read(*lists.values())
        self._all: dict[NameRule, list[Node]] = {rule: read.nodes for rule, read in lists.items()}
        self._matches: dict[tuple[NameRule, str, str], list[Node]] = {}
        said = {(part, exactly(cell.text)) for row in backlog.rows for part in _RULES for cell in row.all(part)}
        self._alike = Counter((part, fold(without_emoji(name))) for part, name in said)
        self._has_sizes = any(row.first("estimate").lower() in ("xs", "s", "xl", "xxl") for row in backlog.rows)
        self.names: dict[tuple[str, str], dict[str, str]] = {}
        self.chosen = Chosen()
        self.kept: dict[Row, list[Cell]] = {}
        self.as_written: dict[Row, list[str]] = {}
        self.states: dict[str, dict[str, None]] = {}
        self.labels: dict[str, Step] = {}

    def read_labels_again(self) -> None:
        """Another machine may have begun this import since they were read."""
        cells = (cell for row in self._rows for cell in row.all("labels"))
        if self._makes_labels and not all(self._find("labels", cell.text, self._scope) for cell in cells):
            self._linear.read(read := _every(LABEL_NAMES))
            self._all[LABEL_NAMES], self._matches = read.nodes, {}

    def changes(self, row: Row, uuid: str, parent: Node | None, unmade: Sequence[Cell]) -> list[FieldChange]:
        """`uuid` is that of the row's issue, and `unmade` are the references that it will lack."""
        self.kept[row], self._uuid = [*row.kept, *unmade], uuid
        project = self.project or next(self._named(row, "project", self._scope), None)
        self.kept[row] += [cell.as_remark() for cell in row.all("project") if self.project]
        milestone = next(self._named(row, "milestone", Scope([self.team], [project or _NONE])), None)
        objects = {
            "state": [self._state(row)],
            "assignee": [self._assignee(row)],
            "labels": self._labels(row),
            "project": [project],
            "milestone": [milestone],
            "parent": [parent],
        }
        plain: dict[str, Json] = {"title": row.title, "priority": row.priority or None, "due": row.due}
        plain |= {"estimate": self._estimate(row), "created": row.created and row.created.isoformat()}
        plain["description"], has_pipes = foot.described(row, self.kept[row], self._source)
        self.as_written[row] = [*dict.fromkeys(row.as_written), *["a table with a pipe in a cell"] * has_pipes]
        wanted = {name: [value] for name, value in plain.items() if value is not None}
        wanted |= {name: [self.chosen.add(node) for node in nodes if node] for name, nodes in objects.items()}
        if parent and not project:  # else Linear gives it its parent's
            wanted["project"] = [None]
        return [FieldChange(ISSUE.fields[name], given) for name, given in wanted.items() if given]

    def project_of(self, row: Row) -> str:
        """The UUID of the project that the row's issue would get, if any."""
        named = (node for cell in row.all("project") for node in self._find("project", cell.text, self._scope))
        return str((self.project or next(named, {})).get("id", ""))

    def lacked_by(self, row: Row, issue: Node) -> list[str]:
        """The parts in which the row's earlier issue lacks what importing the row now would give it."""
        trial = copy(self)
        trial.kept, trial.names, trial.labels = {row: []}, {}, {}
        wanted = {
            "assignee": [trial._assignee(row)],
            "labels": trial._labels(row),
            "project": [] if self.project else [*islice(trial._named(row, "project", self._scope), 1)],
            "milestone": [*islice(trial._named(row, "milestone", Scope([self.team], [issue["project"] or _NONE])), 1)],
        }
        held = {
            *issue["labelIds"],
            *((issue[key] or _NONE)["id"] for key in ("assignee", "project", "projectMilestone")),
        }
        lacked = {part: any(node and node["id"] not in held for node in nodes) for part, nodes in wanted.items()}
        lacked["estimate"] = trial._estimate(row) not in (None, issue["estimate"])
        for cell in foot.lacked(issue["description"] or "", trial.kept[row], self._source):
            if cell.part:
                lacked["labels" if cell.part == UNFIT_LABELS else cell.part] = True
        kinds = {state["type"] for state in self._fitting_states(row)}
        is_same = issue["state"]["type"].replace("duplicate", "canceled") in kinds
        lacked["state"] = bool(kinds and row.first("state")) and not is_same
        return [part for part, is_lacked in lacked.items() if is_lacked]

    def _has_rival(self, part: str, text: str) -> bool:
        """Whether the file has another name that only emoji, accents or punctuation tell from this one."""
        return self._alike[part, fold(without_emoji(text))] > 1

    def _name(self, part: str, text: str) -> str:
        """Linear allows no emoji in a label's name. Where they tell labels apart, they are put in words."""
        if part != "labels":
            return text.removeprefix("@")
        is_telling = self._has_rival(part, text) or self._match(LABEL_NAMES, _in_words(text), self._scope)
        return _in_words(text) if is_telling else without_emoji(text)

    def _find(self, part: str, text: str, scope: Scope) -> list[Node]:
        """A name that has a rival must be spelt as Linear has it."""
        rule, name = _RULES[part], self._name(part, text)
        found = self._match(rule, text, scope) or self._match(rule, name, scope)
        if not self._has_rival(part, text):
            return found
        spelt = {exactly(text), exactly(name)}
        return [node for node in found if any(spelt & {*map(exactly, tier)} for tier in rule.spellings(node))]

    def _note(self, part: str, node: Node, text: str) -> None:
        self.names.setdefault((part, node["name"]), {}).setdefault(exactly(text), text)

    def _match(self, rule: NameRule, word: str, scope: Scope) -> list[Node]:
        key = (rule, word, "".join(str(project["id"]) for project in scope.projects))
        if key not in self._matches:
            in_scope = [node for node in self._all[rule] if rule.in_scope(node, scope)]
            self._matches[key] = rule.preferred(rule.match(word, in_scope), scope)
        return self._matches[key]

    def _named(self, row: Row, part: str, scope: Scope) -> Iterator[Node]:
        """The one usable object that each cell names. Any other cell is kept."""
        rule = _RULES[part]
        for cell in row.all(part):
            name, found = self._name(part, cell.text), self._find(part, cell.text, scope)
            also = row.people.get(cell.text, []) if part == "assignee" else []
            if not found and (found := self._called(also)):
                name = found[0]["name"]
            if (
                len(found) == 1
                and not rule.why_unusable(found[0])
                and (part != "assignee" or (_is_meant(found[0], name) and not _is_another(found[0], also)))
            ):
                node = found[0]
            elif part == "labels" and self._makes_labels and not found and self._is_free(name):
                node = self._new_label(name)
            else:
                if part == "labels" and (found or not self._is_free(name)):
                    cell = cell._replace(part=UNFIT_LABELS)
                if cell.text.casefold() not in _NO_NAME:
                    self.kept[row].append(cell._replace(text=f"{cell.text} ({', '.join(also)})") if also else cell)
                continue
            self._note(part, node, cell.text)
            self.kept[row] += [cell.as_remark()] * (part == "labels" and any(map(is_emoji, cell.text)))
            yield node

    def _called(self, said: Sequence[str]) -> list[Node]:
        """The members whose full name the file gives beside a login."""
        full = {fold(name) for name in said if " " in name}
        return [user for user in self._all[USER_NAMES] if fold(user["name"]) in full] if full else []

    def _assignee(self, row: Row) -> Node | None:
        """An issue has one, so the others are kept."""
        users = list(self._named(row, "assignee", self._scope))
        self.kept[row] += [row.all("assignee")[0]._replace(text=user["name"]) for user in users if user != users[0]]
        return next(iter(users), None)

    def _labels(self, row: Row) -> Sequence[Node | None]:
        """Of a group that allows one label, the first counts."""
        by_group: dict[str, Node] = {}
        for label in self._named(row, "labels", self._scope):
            if by_group.setdefault(LABEL_NAMES.exclusive_group(label) or label["id"], label) is not label:
                self.kept[row].append(row.all("labels")[0]._replace(text=label["name"], part=UNFIT_LABELS))
        return list(by_group.values())

    def _is_free(self, name: str) -> bool:
        """Whether a label can be made. A group's name is taken too, and so is that of a sub-team's label."""
        owners = (each["team"] for each in self._all[LABEL_NAMES] if each["name"].casefold() == name.casefold())
        taken = any(not team or self._scope.has_team_or_its_child(team) or self._is_above(team) for team in owners)
        return not taken and 0 < len(name) <= _LONGEST_LABEL and name.casefold() not in _NO_NAME

    def _new_label(self, name: str) -> Node:
        """Its UUID comes from its first issue's, so a machine that imports at the same time makes the very same."""
        key = exactly(name)
        if key not in self.labels:
            want = {"name": FieldValue(name, name), "team": FieldValue(self.team["id"], self.team["key"])}
            step = steps.creating(kind_named("label"), f"label {name}", want, name)
            self.labels[key] = step._replace(uuid=derived_uuid(f"import\n{self._uuid}\nlabel {key}"))
        return {"id": self.labels[key].uuid, "name": self.labels[key].label, "parent": None}

    def _is_above(self, team: Node) -> bool:
        return bool(team["parent"] == {"id": self.team["id"]})

    def _fitting_states(self, row: Row) -> list[Node]:
        """The team's state of the same name, if that is as open or closed as the row; else those of its type."""
        status, kind = row.first("state"), row.state_type
        states = [
            each for each in self._all[STATE_NAMES] if each["type"] != "duplicate" and fold(each["name"]) != "duplicate"
        ]
        alike = [each for each in states if fold(each["name"]) in _spellings(status) and _fits(each["type"], kind)]
        alike.sort(key=lambda each: exactly(each["name"]) != exactly(status))
        if not kind and vocabulary.is_hedged(status):
            alike = [each for each in alike if each["name"].casefold() == status.casefold()]
        while kind and not alike:
            alike, kind = states_of_type(kind, states), _FALLBACK_TYPES.get(kind)
        return alike

    def _state(self, row: Row) -> Node | None:
        status, alike = row.first("state"), self._fitting_states(row)
        if not alike:
            self.kept[row] += row.all("state")
            return None
        if status:
            self.states.setdefault(status, {})[alike[0]["name"]] = None
            self._note("state", alike[0], status)
        is_told = vocabulary.is_usual_state(status) and vocabulary.state_type(status) == row.state_type
        is_told = is_told and not any(map(is_emoji, status))
        if fold(alike[0]["name"]) not in _spellings(status) and not is_told:
            told = vocabulary.state_type(status)
            agrees = told and (told in values.CLOSED_TYPES) == (row.state_type in values.CLOSED_TYPES)
            self.kept[row] += [cell.as_remark() if agrees else cell for cell in row.all("state")]
        return alike[0]

    def _estimate(self, row: Row) -> int | None:
        for cell in row.all("estimate"):
            may_be_level = cell.text.lower() in ("l", "m") and not (self._has_sizes or "size" in cell.heading.lower())
            if not may_be_level:  # as Low and Medium are
                with suppress(LqlError):
                    points = values.estimate(whole_number(cell.text))
                    ISSUE.fields["estimate"].check(points, self._scope)
                    return points
            self.kept[row].append(cell)
        return None


def _every(rule: NameRule) -> reads.Many:
    return names.candidates(rule, (*rule.selection, *_ALSO_READ.get(rule, ())), None, 250)


def _spellings(status: str) -> tuple[str, str]:
    return fold(status), fold(f"in {status}")


def _in_words(label: str) -> str:
    """`Risk 🔴` as `Risk (large red circle)`."""
    signs = Counter(char for char in label if is_emoji(char) and unicodedata.category(char) in ("So", "Sk"))
    said = ", ".join(f"{count} " * (count > 1) + unicodedata.name(sign).lower() for sign, count in signs.items())
    return f"{without_emoji(label)} ({said})".strip() if said else without_emoji(label)


def _is_meant(user: Node, name: str) -> bool:
    """A login elsewhere that happens to be a member's surname is someone else. An app is never the assignee."""
    own = (user["email"], user["email"].partition("@")[0], user["displayName"], user["name"], *user["name"].split()[:1])
    return bool(user["active"] and not user["app"] and (fold(name) in map(fold, own) or name == "me"))


def _is_another(user: Node, said: Sequence[str]) -> bool:
    """Whether a name or an email that the file gives beside a login is not this member's. An email decides."""
    if emails := [each.casefold() for each in said if "@" in each]:
        return user["email"].casefold() not in emails
    own = {fold(word) for word in f"{user['name']} {user['displayName']}".split()} if said else set()
    return any(not own.issuperset(map(fold, name.split())) for name in said)


def _fits(state_type: str, wanted: str | None) -> bool:
    return wanted in (None, state_type) or not {state_type, wanted} & set(values.CLOSED_TYPES)
