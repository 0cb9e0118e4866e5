"""Relations between issues. A pair of issues has at most one."""

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations import history, issues
from lql.sandbox.mutations.common import editable, new_record_input

_SYMMETRIC = ("related", "similar")


def create(graph: Graph, arguments: Fields) -> Record:
    """Return the same relation if there is one. Otherwise add it, in place of any other between the pair."""
    id_, fields = new_record_input(graph, "IssueRelation", arguments)
    issue, other = editable(graph[fields["issueId"]]), editable(graph[fields["relatedIssueId"]])
    if issue is other:
        raise refusals.bad_input("An issue cannot be related to itself")
    existing = _from_to(graph, issue, other) + _from_to(graph, other, issue)
    for relation in existing:
        if relation["type"] == fields["type"] and (relation["issueId"] == issue.id or fields["type"] in _SYMMETRIC):
            return relation
    for relation in existing:
        record_removal(graph, relation)
        graph.remove(relation)
    relation = graph.add("IssueRelation", id_, fields)
    history.record_relation(graph, relation, added=True)
    if relation["type"] == "duplicate":
        for state in graph.where("WorkflowState", "teamId", issue["teamId"]):
            if state["name"] == "Duplicate":
                issues.edit(graph, issue, {"stateId": state.id})
    return relation


def record_removal(graph: Graph, relation: Record) -> None:
    history.record_relation(graph, relation, added=False)


def _from_to(graph: Graph, issue: Record, other: Record) -> list[Record]:
    return [each for each in graph.where("IssueRelation", "issueId", issue.id) if each["relatedIssueId"] == other.id]
