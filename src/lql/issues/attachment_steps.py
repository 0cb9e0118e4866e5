"""Attaching URLs to an issue. An issue has each URL only once."""

from collections.abc import Mapping

from lql.model.fields import FieldValue, Snapshot
from lql.model.kinds.links import ATTACHMENT
from lql.model.selections import Nested, Node
from lql.writes import steps
from lql.writes.steps import Action, Step

SELECTION = (Nested("attachments", ATTACHMENT.write_selection(), 25),)
Urls = Mapping[str, str | None]
"""Each URL with its title, if it was given one."""


def attaching(subject: str, issue: Node, urls: Urls) -> list[Step]:
    """The steps that attach each URL, or retitle the attachment that has it."""
    present = _present(issue) if urls else {}
    planned = []
    for url, title in urls.items():
        named = {"title": FieldValue(title or url, title or url)}
        if url not in present:
            want = {"issue": FieldValue(issue["id"], issue["identifier"]), "link": FieldValue(url, url), **named}
            planned.append(steps.creating(ATTACHMENT, subject, want, url))
        elif title not in (None, present[url]["title"]):
            planned.append(steps.changing(ATTACHMENT, present[url], Action.UPDATE, named, subject))
    return planned


def already(issue: Node, urls: Urls) -> Snapshot:
    """The URLs that need no change, for the receipt."""
    present = _present(issue) if urls else {}
    met = [url for url, title in urls.items() if url in present and title in (None, present[url]["title"])]
    return {"attached": FieldValue(met, met)} if met else {}


def _present(issue: Node) -> dict[str, Node]:
    """A new issue has no `url`. Of any other, attachments that cannot be read must not be taken for none."""
    return {link["url"]: link for link in issue["attachments"]["nodes"]} if "url" in issue else {}
