"""Templates and saved views. A template's `templateData` has the keys of `IssueCreateInput`."""

import json

from lql.sandbox import refusals
from lql.sandbox.graph import Fields, Graph
from lql.sandbox.lookup import as_uuid, find
from lql.sandbox.mutations import labels
from lql.sandbox.mutations.common import new_slug


def prepare(graph: Graph, fields: Fields) -> Fields:
    data = fields["templateData"]
    try:
        data = json.loads(data) if isinstance(data, str) else data
    except ValueError:
        data = None
    if not isinstance(data, dict):
        raise refusals.bad_value("templateData", "isObject", "must be a JSON object")
    return fields | {"templateData": data, "creatorId": graph.viewer.id}


def prepare_view(graph: Graph, fields: Fields) -> Fields:
    return fields | {"slugId": new_slug(), "creatorId": graph.viewer.id, "ownerId": graph.viewer.id}


def with_template(graph: Graph, given: Fields) -> Fields:
    """Return the input of an issue create with its template's values beneath it. A given null overrides too."""
    own = {name: value for name, value in given.items() if name != "templateId"}
    if not given.get("templateId"):
        return own
    template = find(graph, "Template", as_uuid(given["templateId"], "templateId"))
    if template["type"] != "issue" or template["teamId"] not in (None, given["teamId"]):
        raise refusals.bad_input("The template is not an issue template of this team")
    defaults: Fields = template["templateData"]
    chosen = own.get("labelIds") or []
    taken = {labels.exclusive_group(graph, label) for id_ in chosen if (label := graph.get(id_))} - {None}
    kept = [
        id_
        for id_ in defaults.get("labelIds", [])
        if (label := graph.get(id_)) and labels.exclusive_group(graph, label) not in taken
    ]
    return defaults | own | {"labelIds": kept + chosen, "lastAppliedTemplateId": template.id}
