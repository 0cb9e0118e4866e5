"""Sets that Linear keeps as link objects, as it does an initiative's projects."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lql.model.fields import FieldValue
from lql.model.kind import Kind
from lql.model.name_rules import NameRule
from lql.model.references import References


class LinkKind(NamedTuple):
    """A kind of object that joins two others.

    `listed_on` is the end whose object lists its links, and `connection` is the name of that list.
    """

    kind: Kind
    listed_on: str
    connection: str


class LinkedReferences(References):
    """A set that no update can write: each member is added by making a link, and removed by deleting that link.

    `own_end` and `member_end` are the link's fields for the object that has the set, and for the member.
    `has_creator` says that Linear makes the user who creates the object a member of it.
    """

    def __init__(
        self,
        name: str,
        label: str,
        names: NameRule,
        link: LinkKind,
        own_end: str,
        member_end: str,
        *,
        has_creator: bool = False,
        **declared: Any,
    ) -> None:
        super().__init__(name, name, label, names, tracked=False, **declared)
        self.link, self.own_end, self.member_end = link, own_end, member_end
        self.has_creator = has_creator


class LinkChange(NamedTuple):
    """The members to link and to unlink."""

    field: LinkedReferences
    added: Sequence[FieldValue]
    removed: Sequence[FieldValue]
