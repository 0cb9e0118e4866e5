"""Create a team or a sub-team, so that tests can have one."""

import re

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations import labels
from lql.sandbox.mutations.common import new_id, new_record_input

DEFAULT_STATES = {
    "Triage": "triage",
    "Backlog": "backlog",
    "Todo": "unstarted",
    "In Progress": "started",
    "In Review": "started",
    "Done": "completed",
    "Canceled": "canceled",
    "Duplicate": "duplicate",
}


def create(graph: Graph, arguments: Fields) -> Record:
    id_, fields = new_record_input(graph, "Team", arguments)
    key = (fields.get("key") or fields["name"][:3]).upper()
    if not re.fullmatch("[A-Z][A-Z0-9]*", key) or graph.where("Team", "key", key):
        raise refusals.bad_value("key", "isTeamKey", "must be letters and digits that no other team uses")
    team = graph.add("Team", id_, fields | {"key": key})
    for position, (name, type_) in enumerate(DEFAULT_STATES.items()):
        graph.add("WorkflowState", new_id(), {"name": name, "type": type_, "position": position, "teamId": id_})
    viewer = graph[graph.viewer.id]
    graph.change(viewer, {"teamIds": [*viewer["teamIds"], id_]})
    if team["parentId"]:
        inherited = graph.where("IssueLabel", "teamId", team["parentId"])
        for label in sorted(inherited, key=lambda label: not label["isGroup"]):
            labels.copy_to_team(graph, label, team)
    return team
