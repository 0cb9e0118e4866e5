"""Linear's objects, and what to read of them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from lql.model.kind import ObjectType

Node = dict[str, Any]
"""An object as Linear's API returns it."""


class Nested(NamedTuple):
    """A connection inside an object. It is paged to its end whenever the first `first` rows fill it.

    flags      its Boolean arguments, such as ("includeDisabled", True).
    root_list  the object lacks this connection, so the rows are read afterwards from the list of that type, filtered
               by that key for the object.
    sample_as  an alias. Only the newest `first` rows are read, under that key, and no further page is asked for.
    where      the filter of a sample, as GraphQL. It is a constant of lql's, never a caller's text.
    newest_by  the date by which a sample is the newest, if that is not `createdAt`.
    """

    name: str
    selection: Sequence["str | Nested"]
    first: int
    flags: tuple[tuple[str, bool], ...] = ()
    root_list: tuple["ObjectType", str] | None = None
    sample_as: str = ""
    where: str = ""
    newest_by: str = ""

    @property
    def key(self) -> str:
        """Where its rows are in the object."""
        return self.sample_as or self.name


Selection = Sequence[str | Nested]


def merged(parts: Iterable[str | Nested]) -> Selection:
    """Each part once, and each connection once with all that anyone wants from it."""
    plain: dict[str, None] = {}
    nested: dict[str, Nested] = {}
    for part in parts:
        if isinstance(part, str):
            plain[part] = None
        elif earlier := nested.get(part.key):
            nested[part.key] = earlier._replace(
                selection=merged((*earlier.selection, *part.selection)), flags=earlier.flags or part.flags
            )
        else:
            nested[part.key] = part
    return [*plain, *nested.values()]
