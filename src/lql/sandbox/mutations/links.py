"""What an issue points to: other issues and URLs. Creating either a second time yields the first."""

import re

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations import history, issues
from lql.sandbox.mutations.common import editable, new_record_input

_SYMMETRIC = ("related", "similar")


def create_relation(graph: Graph, arguments: Fields) -> Record:
    id_, fields = new_record_input(graph, "IssueRelation", arguments)
    issue, other = editable(graph[fields["issueId"]]), editable(graph[fields["relatedIssueId"]])
    if issue is other:
        raise refusals.bad_input("An issue cannot be related to itself")
    same = _relations(graph, issue, other, fields["type"])
    if fields["type"] in _SYMMETRIC:
        same += _relations(graph, other, issue, fields["type"])
    if same:
        return same[0]
    relation = graph.add("IssueRelation", id_, fields)
    history.record_relation(graph, relation, "added")
    if relation["type"] == "duplicate":
        for state in graph.where("WorkflowState", "teamId", issue["teamId"]):
            if state["name"] == "Duplicate":
                issues.edit(graph, issue, {"stateId": state.id})
    return relation


def record_unlinking(graph: Graph, relation: Record) -> None:
    history.record_relation(graph, relation, "removed")


def create_attachment(graph: Graph, arguments: Fields) -> Record:
    id_, fields = new_record_input(graph, "Attachment", arguments)
    if not re.fullmatch(r"[a-zA-Z][a-zA-Z0-9+.-]*://\S+", fields["url"]):
        raise refusals.bad_value("url", "isUrl", "must be a URL address")
    issue = editable(graph[fields["issueId"]])
    for attachment in graph.where("Attachment", "issueId", issue.id):
        if attachment["url"] == fields["url"]:
            return graph.change(attachment, fields)
    return graph.add("Attachment", id_, fields)


def _relations(graph: Graph, issue: Record, other: Record, type_: str) -> list[Record]:
    outgoing = graph.where("IssueRelation", "issueId", issue.id)
    return [relation for relation in outgoing if (relation["relatedIssueId"], relation["type"]) == (other.id, type_)]
