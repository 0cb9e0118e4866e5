"""The two ways to change a set, such as an issue's labels: replace it, or add and remove members."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from lql.model.results import Json


class ReplaceMembers(NamedTuple):
    """The set is to be exactly `ids`."""

    ids: frozenset[str]

    def is_met_by(self, stored: Collection[str]) -> bool:
        return self.ids == set(stored)

    def applied_to(self, stored: Collection[str]) -> frozenset[str]:
        return self.ids

    def to_json(self) -> Json:
        return sorted(self.ids)


class AdjustMembers(NamedTuple):
    """The set is to gain `add` and lose `remove`, whatever else it holds.

    dropped_by_move  members that must go too, and that Linear takes off by itself when the issue changes teams.
    others           the members that stay, as last read. It is given where Linear takes only a whole list.
    """

    add: frozenset[str] = frozenset()
    remove: frozenset[str] = frozenset()
    dropped_by_move: frozenset[str] = frozenset()
    others: frozenset[str] | None = None

    def is_met_by(self, stored: Collection[str]) -> bool:
        return self.add.issubset(stored) and (self.remove | self.dropped_by_move).isdisjoint(stored)

    def applied_to(self, stored: Collection[str]) -> frozenset[str]:
        return self.add.union(stored) - self.remove - self.dropped_by_move

    def rebased(self, stored: Collection[str]) -> "AdjustMembers":
        """The same change to a set that now holds `stored`. Linear refuses to remove a label that is not there."""
        others = None if self.others is None else frozenset(stored) - self.remove - self.add
        return self._replace(remove=self.remove.intersection(stored), others=others)

    def to_json(self) -> Json:
        stored = {"add": sorted(self.add), "remove": sorted(self.remove)}
        stored |= {"lapse": sorted(self.dropped_by_move)} if self.dropped_by_move else {}
        return stored | ({} if self.others is None else {"others": sorted(self.others)})


SetChange = ReplaceMembers | AdjustMembers


def replace_with(ids: Iterable[str]) -> ReplaceMembers:
    return ReplaceMembers(frozenset(ids))


def from_json(stored: Json) -> SetChange:
    """A change as the journal keeps it: a list replaces the set, and an object adjusts it."""
    if isinstance(stored, list):
        return replace_with(stored)
    others = frozenset(stored["others"]) if "others" in stored else None
    return AdjustMembers(
        frozenset(stored["add"]), frozenset(stored["remove"]), frozenset(stored.get("lapse", ())), others
    )


def is_sent_whole(journalled: Json) -> bool:
    """Whether Linear is sent the whole list, rather than what to add and remove."""
    change = from_json(journalled)
    return isinstance(change, ReplaceMembers) or change.others is not None
