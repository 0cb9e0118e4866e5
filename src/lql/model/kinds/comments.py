"""Comments."""

from lql.model.fields import Field, Flag, Kind, Markdown, Reference
from lql.model.kinds.common import BODY, ON_EPIC, ON_ISSUE, ON_PROJECT
from lql.model.name_rules import COMMENT_NAMES

COMMENT = Kind(
    "comment",
    "comment",
    [
        Field("id"),
        ON_ISSUE,
        ON_PROJECT,
        ON_EPIC,
        Reference("reply_to", "parent", "id", COMMENT_NAMES, tracked=True),
        Markdown("body", option=BODY),
        Flag("resolved", "resolvedAt", tracked=True),
        Field("url"),
    ],
    names=COMMENT_NAMES,
    attached=True,
)
