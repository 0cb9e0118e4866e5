"""Labels and their groups, and which of them an issue may carry."""

import re

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record


def prepare(graph: Graph, fields: Fields) -> Fields:
    label: Fields = {"color": "#95a2b3", "isGroup": False, "teamId": None} | fields
    if not re.fullmatch("#[0-9a-fA-F]{6}", label["color"]):
        raise refusals.bad_value("color", "isHexColor", "must be a hexadecimal color")
    group = graph.get(label.get("parentId"))
    if group and (label["isGroup"] or not group["isGroup"] or group["teamId"] != label["teamId"]):
        raise refusals.bad_input("A label's parent must be a group of the same team, and groups do not nest")
    for other in graph.all("IssueLabel"):
        shares_scope = not label["teamId"] or other["teamId"] in (None, label["teamId"])
        if shares_scope and other["name"].lower() == label["name"].lower():
            raise refusals.bad_input("duplicate label name", f"A label named {other['name']} already exists.")
    return label


def withdraw(graph: Graph, label: Record) -> None:
    """Take a label that is being deleted off its issues. A group takes its children with it."""
    for child in graph.where("IssueLabel", "parentId", label.id):
        withdraw(graph, child)
        graph.remove(child)
    for issue in graph.where("Issue", "labelIds", label.id):
        graph.change(issue, {"labelIds": [id_ for id_ in issue["labelIds"] if id_ != label.id]})


def after_change(current: list[str], asked: Fields) -> list[str]:
    """An issue's label ids once `labelIds`, `removedLabelIds` and `addedLabelIds` are applied."""
    ids = asked.get("labelIds", current) or []
    removed = asked.get("removedLabelIds") or []
    if not set(removed) <= set(ids):
        raise refusals.bad_input("Label not on issue")
    kept = [id_ for id_ in ids if id_ not in removed]
    return list(dict.fromkeys(kept + (asked.get("addedLabelIds") or [])))


def check_applicable(graph: Graph, team_id: str, label_ids: list[str]) -> None:
    labels = [graph[id_] for id_ in label_ids]
    if any(label["teamId"] not in (None, team_id) for label in labels):
        raise refusals.bad_input("LabelIds for incorrect team")
    if any(label["isGroup"] for label in labels):
        raise refusals.bad_input("A label group cannot be applied to an issue")
    groups = [label["parentId"] for label in labels if label["parentId"]]
    if len(groups) != len(set(groups)):
        raise refusals.bad_input("labelIds not exclusive child labels", "Only one label of a group can be applied.")
