"""Attaching URLs to an issue. An issue has each URL only once."""

from collections.abc import Mapping

from lql.model.fields import FieldValue
from lql.model.issue import ISSUE
from lql.model.kinds.links import ATTACHMENT
from lql.model.selections import Node
from lql.writes import steps
from lql.writes.steps import Action, Step

SELECTION = ISSUE.fields["links"].select
Urls = Mapping[str, str | None]
"""Each URL with its title, if it was given one."""


def attaching(subject: str, issue: Node, urls: Urls) -> list[Step]:
    """The steps that attach each URL, or retitle the attachment that has it. A new issue has no `url`."""
    is_stored = "url" in issue  # then attachments that cannot be read must not be taken for none
    present = {link["url"]: link for link in issue["attachments"]["nodes"]} if urls and is_stored else {}
    planned = []
    for url, title in urls.items():
        named = {"title": FieldValue(title or url, title or url)}
        if url not in present:
            want = {"issue": FieldValue(issue["id"], issue["identifier"]), "link": FieldValue(url, url), **named}
            planned.append(steps.creating(ATTACHMENT, subject, want, url))
        elif title not in (None, present[url]["title"]):
            planned.append(steps.changing(ATTACHMENT, present[url] | {"issue": issue}, Action.UPDATE, named, subject))
    return planned
