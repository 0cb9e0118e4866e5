"""Documents."""

from lql.model import values
from lql.model.fields import Field, Markdown
from lql.model.issue import DESCRIPTION, TITLE
from lql.model.kind import ITS_COMMENTS, TO_TRASH, Kind, UniqueName
from lql.model.kinds.common import IN_PROJECT, SLUG, TRASHED, UPDATED, UUID
from lql.model.name_rules import DOCUMENT_NAMES, ISSUE_NAMES, PROJECT_NAMES, USER_NAMES
from lql.model.options import Option
from lql.model.references import Reference
from lql.model.selections import Nested
from lql.model.tables import Table
from lql.model.threads import COMMENT_PARTS, threads

_ABOUT_ISSUE = Option("issue", values.issue, "ID", "the issue it belongs to", aliases="attach-to")
DOCUMENT = Kind(
    "document",
    "document",
    [
        SLUG,
        UUID,
        Field("title", option=TITLE.without_spellings(["summary"])),
        Reference(
            "project", "project", "name", PROJECT_NAMES, option=IN_PROJECT, affects="issue", filters=(IN_PROJECT,)
        ),
        Reference(
            "issue", "issue", "identifier", ISSUE_NAMES, option=_ABOUT_ISSUE, affects="project", filters=(_ABOUT_ISSUE,)
        ),
        Reference("creator", "creator", "displayName", USER_NAMES),
        UPDATED,
        TRASHED,
        Field("url"),
        Markdown("description", "content", can_clear=False, has_inline_comments=True, option=DESCRIPTION),
        Table("comments", select=(Nested("comments", COMMENT_PARTS, 100),), show=threads, texts="body"),
    ],
    names=DOCUMENT_NAMES,
    unique=UniqueName("title", within="project issue"),
    label="title",
    columns="id title project updated",
    detail="id title project issue creator updated trashed url description",
    removal=TO_TRASH._replace(takes_along="documents", parent_key="parentDocument"),
    dependents=[ITS_COMMENTS],
)
