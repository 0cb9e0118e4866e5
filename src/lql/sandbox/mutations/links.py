"""An issue's links to the outside."""

from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.mutations.common import editable, new_record_input


def create_attachment(graph: Graph, arguments: Fields) -> Record:
    """Add an attachment, or update the issue's attachment with the same URL."""
    id_, fields = new_record_input(graph, "Attachment", arguments)
    issue = editable(graph[fields["issueId"]])
    for attachment in graph.where("Attachment", "issueId", issue.id):
        if attachment["url"] == fields["url"]:
            return graph.change(attachment, fields)
    return graph.add("Attachment", id_, fields | {"creatorId": graph.viewer.id})
