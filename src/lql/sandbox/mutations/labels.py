"""Labels of issues and of projects: groups, the copies that sub-teams inherit, and which labels may be applied."""

import re
import unicodedata

from lql.sandbox import hierarchy, refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations.common import Mutation, new_id, new_record_input

_DEFAULT_COLOR = "#4EA7FC"


def creating(kind: str) -> Mutation:
    def create(graph: Graph, arguments: Fields) -> Record:
        id_, fields = new_record_input(graph, kind, arguments)
        group = graph.get(fields.get("parentId"))
        fields = {"color": group["color"] if group else _DEFAULT_COLOR, "creatorId": graph.viewer.id} | fields
        _check(graph, Record(kind, id_, fields))
        label = graph.add(kind, id_, fields)
        if team := graph.get(label["teamId"]):
            for sub_team in hierarchy.descendants(graph, team):
                copy_to_team(graph, label, sub_team)
        return label

    return create


def copy_to_team(graph: Graph, label: Record, team: Record) -> None:
    """Give a sub-team its own read-only copy of a label: the same name under another id."""
    own = {"teamId": team.id, "inheritedFromId": label["inheritedFromId"] or label.id}
    graph.add(label.kind, new_id(), {**label.fields, **own, "parentId": _group_in_team(graph, label, team.id)})


def revise(graph: Graph, label: Record, changes: Fields) -> Fields:
    _require_original(label)
    after = label.replacing(changes)
    _check(graph, after)
    children = graph.where(label.kind, "parentId", label.id)
    if after["isGroup"] != label["isGroup"] and (children or label["parentId"] or _carriers(graph, label)):
        raise refusals.bad_input("Only an unused label with no parent or children can become or stop being a group")
    if "retiredAt" in changes:
        changes = changes | {"retiredById": graph.viewer.id if changes["retiredAt"] else None}
    for child in children:
        passed_on: Fields = {name: changes[name] for name in ("retiredAt", "retiredById") if name in changes}
        if child["color"] == label["color"]:
            passed_on["color"] = after["color"]
        for each in (child, *_copies(graph, child)):
            graph.change(each, passed_on)
    for copy in _copies(graph, label):
        graph.change(copy, changes | {"parentId": _group_in_team(graph, after, copy["teamId"])})
    return changes


def remove_dependants(graph: Graph, label: Record) -> None:
    """Remove the children and copies of a label that is being deleted, and take them all off their carriers."""
    _require_original(label)
    originals = [label, *graph.where(label.kind, "parentId", label.id)]
    for gone in [*originals, *(copy for each in originals for copy in _copies(graph, each))]:
        for carrier in _carriers(graph, gone):
            graph.change(carrier, {"labelIds": [id_ for id_ in carrier["labelIds"] if id_ != gone.id]})
        if gone is not label:
            graph.remove(gone)


def after_change(current: list[str], asked: Fields) -> list[str]:
    """Return the label ids once `labelIds`, or `removedLabelIds` and `addedLabelIds`, are applied."""
    added, removed = asked.get("addedLabelIds"), asked.get("removedLabelIds")
    if asked.get("labelIds") is not None and (added is not None or removed is not None):
        raise refusals.bad_value("labelIds", "exclusive", "cannot be combined with addedLabelIds or removedLabelIds")
    ids = asked.get("labelIds", current) or []
    if not set(removed or ()) <= set(ids):
        raise refusals.bad_input("Label not on issue")
    return list(dict.fromkeys([id_ for id_ in ids if id_ not in (removed or ())] + (added or [])))


def check_applicable(graph: Graph, team_ids: list[str], old_ids: list[str], new_ids: list[str]) -> None:
    """Refuse labels that an issue or a project of these teams cannot carry."""
    labels = [graph[id_] for id_ in new_ids]
    if any(label["teamId"] not in (None, *team_ids) for label in labels):
        raise refusals.bad_input("LabelIds for incorrect team")
    if any(label["isGroup"] for label in labels):
        raise refusals.bad_input("A label group cannot be applied to an issue")
    if any(label["retiredAt"] and label.id not in old_ids for label in labels):
        raise refusals.bad_input("A retired label cannot be applied")
    groups = [group for label in labels if (group := exclusive_group(graph, label))]
    if len(groups) != len(set(groups)):
        raise refusals.bad_input("labelIds not exclusive child labels", "Only one label of a group can be applied.")


def exclusive_group(graph: Graph, label: Record) -> str | None:
    """Return the id of the label's group, if only one of its labels can be applied."""
    group = graph.get(label["parentId"])
    return group.id if group and group["groupType"] != "multiSelect" else None


def _check(graph: Graph, label: Record) -> None:
    if not re.fullmatch("#[0-9a-fA-F]{6}", label["color"] or ""):
        raise refusals.bad_value("color", "isHexColor", "must be a hexadecimal color")
    if any(unicodedata.category(char) == "So" and char >= "\u2600" for char in label["name"]):
        raise refusals.bad_value("name", "noEmoji", "must not contain emoji")
    group = graph.get(label["parentId"])
    if group and (label["isGroup"] or not group["isGroup"] or group["teamId"] != label["teamId"]):
        raise refusals.bad_input("A label's parent must be a group of the same team, and groups do not nest")
    family = _family(graph, label)
    for other in graph.all(label.kind):
        is_same_label = label.id in (other.id, other["inheritedFromId"])
        is_namesake = not is_same_label and other["name"].lower() == label["name"].lower()
        if is_namesake and (not family or _family(graph, other) in (None, family)):
            raise refusals.bad_input("duplicate label name", f"A label named {other['name']} already exists.")


def _family(graph: Graph, label: Record) -> str | None:
    """Return the id of the topmost team above the label's, within which names are unique. None is the workspace."""
    team = graph.get(label["teamId"])
    return [team, *hierarchy.ancestors(graph, team)][-1].id if team else None


def _group_in_team(graph: Graph, label: Record, team_id: str) -> str | None:
    """Return the id of a sub-team's copy of the label's group."""
    group = graph.get(label["parentId"])
    copies = _copies(graph, graph.get(group["inheritedFromId"]) or group) if group else []
    return next((copy.id for copy in copies if copy["teamId"] == team_id), None)


def _copies(graph: Graph, label: Record) -> list[Record]:
    return graph.where(label.kind, "inheritedFromId", label.id)


def _carriers(graph: Graph, label: Record) -> list[Record]:
    return graph.where(label.kind.removesuffix("Label"), "labelIds", label.id)


def _require_original(label: Record) -> None:
    if label["inheritedFromId"]:
        raise refusals.bad_input("An inherited label must be changed at its source")
