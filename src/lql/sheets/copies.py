"""Rows that are created again from an export, in another team or another workspace."""

from collections.abc import Collection
from typing import NamedTuple

from lql.issues.checksums import UUID, Checksum
from lql.issues.issue_steps import Draft
from lql.linear import reads
from lql.linear.client import Linear
from lql.model import values
from lql.model.issue import ISSUE
from lql.model.selections import Node
from lql.model.words import fold
from lql.objects.plan.field_changes import FieldChange

_MOST_PROBES = 3


class Original(NamedTuple):
    """The issue that a row was exported from, as far as the row says."""

    identifier: str
    title: str | None
    checksum: Checksum | None
    uuid: str | None

    @property
    def is_issue(self) -> bool:
        """An id such as 1 or 2 is only the row's name."""
        return not self.identifier.isdigit() and values.accepts(values.issue)(self.identifier)

    def is_same_as(self, issue: Node) -> bool:
        if self.checksum:
            return self.checksum.matches(UUID.name, issue["id"])
        return bool(issue["id"] == self.uuid if self.uuid else issue["title"] == self.title)

    def was_in(self, team: Node) -> bool:
        return not self.is_issue or self.identifier.upper().startswith(f"{team['key']}-")


def are_of_this_workspace(linear: Linear, originals: Collection[Original]) -> bool:
    """Whether the rows came from the workspace that they are applied to, judged by the first few."""
    sample = [original for original in originals if original.is_issue][:_MOST_PROBES]
    probes = {reads.One(ISSUE, values.issue(each.identifier), ("id title",)): each for each in sample}
    linear.read(*probes)
    return not probes or any(read.node and original.is_same_as(read.node) for read, original in probes.items())


def without_links_outside(draft: Draft, names: Collection[str]) -> tuple[Draft, list[str]]:
    """Drop the parent and relations that name no row of the file, and return their fields too.

    In another workspace ENG-7 is another issue, or none.
    """
    parents = [c for c in draft.changes if c.field.name == "parent" and c.words and c.words[0] not in names]
    links = [link for link in draft.links if link.other not in names]
    kept = draft._replace(
        changes=[change for change in draft.changes if change not in parents],
        links=[link for link in draft.links if link not in links],
    )
    return kept, [*(f"parent {c.words[0]}" for c in parents), *(f"{link.type} {link.other}" for link in links)]


def with_possible_state(draft: Draft) -> Draft:
    """Linear sets the Duplicate state itself once the relation exists, and refuses it without one."""
    state = ISSUE.fields["state"]
    others = [change for change in draft.changes if change.field is not state]
    if any(link.type == "duplicate-of" for link in draft.links):
        return draft._replace(changes=others)
    if any(
        change.field is state and change.words and fold(change.values[0]) == "duplicate" for change in draft.changes
    ):
        return draft._replace(changes=[*others, FieldChange(state, ["canceled"])])
    return draft
