"""The bounds that a user sets on what lql may write."""

from typing import NamedTuple

DESTRUCTIVE = "destructive"
"""In `deny`, every command and step that takes something away."""


class Policy(NamedTuple):
    """One [policy] table. A write must pass every table that applies, so the strictest wins.

    source     the file or variable that set it, for the refusal to name.
    teams      the keys of the teams where writes may go, in capitals; None is anywhere.
    deny       names of commands, or `destructive`.
    max_batch  the most objects that one write may change.
    max_writes_per_hour  the most writes in any hour, by all who share the state folder.
    only_claimed  of the existing issues, an agent may write only to those that it holds, and their sub-issues.
    """

    source: str
    read_only: bool = False
    teams: frozenset[str] | None = None
    deny: tuple[str, ...] = ()
    max_batch: int | None = None
    max_writes_per_hour: int | None = None
    only_claimed: bool = False

    def allows_team(self, key: str) -> bool:
        return self.teams is None or key.upper() in self.teams

    @property
    def forbids_anything(self) -> bool:
        return self != Policy(self.source)
