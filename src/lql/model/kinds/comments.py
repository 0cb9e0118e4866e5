"""Comments."""

from lql.model.fields import Field, Flag, Kind, Markdown, Reference, Use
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
        Markdown("body", is_rewritten=False, option=BODY),
        Flag("resolved", "resolvedAt", tracked=True),
        Field("url"),
    ],
    names=COMMENT_NAMES,
    attached=True,
    owners="issue project epic",
    view=("comments {issue}", "project view {project} --comments"),
    uses=[Use("has been answered since", "id", "children")],
    not_found_hint="lql comments ID lists their ids.",
)
