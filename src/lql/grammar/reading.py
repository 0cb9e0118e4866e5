"""A reading: one way to account for every word of a line."""

from collections.abc import Sequence
from typing import NamedTuple

from lql.errors import LqlError
from lql.grammar.rules import Sort, Use
from lql.model.command import Command
from lql.model.options import Given


class Problem(NamedTuple):
    """Why a reading cannot work. Each of `endings`, added to what was understood, would make it work."""

    error: LqlError
    endings: Sequence[list[str]] = ()
    remark: str = ""


class Reading(NamedTuple):
    """A command and its values. Each word is in a value, in the use of a rule, or in a problem.

    unplaced  how many words it has no place for, by which failed readings are compared.
    """

    command: Command
    given: tuple[Given, ...]
    uses: tuple[Use, ...] = ()
    problems: tuple[Problem, ...] = ()
    unplaced: int = 0

    @property
    def losses(self) -> list[Use]:
        return [use for use in self.uses if use.rule.sort is Sort.LOSSY]

    @property
    def meaning(self) -> tuple[str, tuple[tuple[str, str], ...]]:
        """Equal for two readings that ask for the same."""
        return self.command.name, tuple(sorted((given.option.name, given.text) for given in self.given))

    def using(self, use: Use) -> "Reading":
        return self._replace(uses=(use, *self.uses))
