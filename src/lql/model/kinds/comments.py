"""Comments."""

from lql.model import claims
from lql.model.fields import Field, Flag, Markdown, Moment
from lql.model.kind import Kind, Removal
from lql.model.kinds.common import BODY, ON_EPIC, ON_ISSUE, ON_PROJECT
from lql.model.name_rules import COMMENT_NAMES, IdNames
from lql.model.references import Reference
from lql.model.results import Json
from lql.model.selections import Node


class _OnDocument(Reference):
    """A comment on a document belongs to the record that holds the document's text, which has an id of its own."""

    def name_of(self, other: Node) -> Json:
        return other["document"] and other["document"]["title"]


class _Record(Field):
    """A claim is the same claim once its lease has been renewed."""

    def agrees(self, wanted: Json, stored: Json) -> bool:
        return claims.without_lease(wanted or "") == claims.without_lease(stored or "")

    def stored(self, node: Node) -> Json:
        return claims.without_lease(node["body"])


COMMENT = Kind(
    "comment",
    "comment",
    [
        Field("id"),
        ON_ISSUE,
        ON_PROJECT,
        ON_EPIC,
        _OnDocument("document", "documentContent", "document{title}", IdNames("text", "documentContent"), tracked=True),
        Reference("reply_to", "parent", "id", COMMENT_NAMES, tracked=True),
        Markdown("body", is_rewritten=False, option=BODY),
        Flag("resolved", "resolvedAt", tracked=True),
        Field("url"),
        Moment("created", "createdAt"),
    ],
    names=COMMENT_NAMES,
    attached=True,
    owners="issue project epic document",
    view=(
        "comments {issue}",
        "project view {project} --comments",
        "initiative view {epic} --comments",
        "document view {document} --comments",
    ),
    removal=Removal(takes_along="children"),
    write_hooks="lql.issues.write_hooks:CommentHooks",
    shown_on_create="reply_to",
    not_found_hint="lql comments ID lists their ids.",
)
CLAIM = Kind(
    "claim",
    "comment",
    [
        Field("id", select=("body",), show=lambda comment: comment["body"].partition("\n")[0].replace("`", "")[:-1]),
        ON_ISSUE,
        _Record("body", tracked=True),
    ],
    attached=True,
    write_hooks="lql.queue.claim_hooks:RecordHooks",
    owners="issue",
    view=("view {issue}",),
)
"""A comment that records a claim, a take-over or a release. Its sentence names it."""
