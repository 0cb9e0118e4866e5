"""What links an issue to something else: relations and attachments."""

from lql.model.fields import Field
from lql.model.kind import REMAKEABLE, Kind
from lql.model.kinds.common import ON_ISSUE
from lql.model.name_rules import ISSUE_NAMES
from lql.model.references import Reference
from lql.model.selections import Node
from lql.model.tables import Parts


def _relation_sentence(relation: Node) -> str:
    verb = {"duplicate": "duplicate-of"}.get(relation["type"], relation["type"])
    return f"{relation['issue']['identifier']} {verb} {relation['relatedIssue']['identifier']}"


RELATION = Kind(
    "relation",
    "issueRelation",
    [
        Field("id", select=("type issue{identifier} relatedIssue{identifier}",), show=_relation_sentence),
        Field("type", tracked=True),
        Reference("from", "issue", "identifier", ISSUE_NAMES, "trashed", tracked=True, listed_in="relations"),
        Reference(
            "to", "relatedIssue", "identifier", ISSUE_NAMES, "trashed", tracked=True, listed_in="inverseRelations"
        ),
    ],
    attached=True,
    view=("view {from}",),
    write_hooks="lql.issues.write_hooks:RelationHooks",
    removal=REMAKEABLE,
)
ATTACHMENT = Kind(
    "attachment",
    "attachment",
    [
        Field("id"),
        ON_ISSUE,
        Field("link", "url", tracked=True),
        Field("title", tracked=True),
        # lql sets neither. Undo must see that an integration has, and put them back after `detach`.
        Field("subtitle", tracked=True),
        Parts("metadata", tracked=True),
    ],
    label="link",
    attached=True,
    owners="issue",
    view=("view {issue}",),
    removal=REMAKEABLE,
)
