"""A write selects as a list does: beside a condition, a flag that could either select or change is refused."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

from lql.grammar.spellings import Spelling
from lql.model.command import Command
from lql.model.options import Given, Option, Role


def has_condition(command: Command, given: Iterable[Given]) -> bool:
    """Whether the line is a write that chooses its objects by a condition, rather than by naming them."""
    return command.writes and any(each.option.instead_of and each.option.role is Role.SELECT for each in given)


def is_also_a_filter(command: Command, option: Option[Any]) -> bool:
    """Whether the option changes a field here, while a list selects by a flag of the same name."""
    filters = command.kind.filters if command.kind else ()
    return command.role_of(option) is Role.CHANGE and any(each.name == option.name for each in filters)


def could_select(command: Command, option: Option[Any]) -> bool:
    """Whether even the option's own flag has two readings beside a condition.

    On `update`, whose whole job is to set fields, it has one. A set is the exception, since --label does not say
    "add", and so is the team, which elsewhere says where the issues are.
    """
    is_plain_update = bool(command.one_of) and not option.many and option.name != "team"
    return is_also_a_filter(command, option) and not is_plain_update


def with_two(
    command: Command, changes: Sequence[tuple[str, Spelling]], terms: Container[str], *, has_own_change: bool
) -> tuple[str, Option[Any]] | None:
    """The first of the changes beside a condition that could as well select, as `--mine` and `close --label Bug` do.

    So could the `terms`, words such as `assignee:bob` that a condition without its quotes leaves bare.
    """
    is_only_change = bool(command.one_of) and not has_own_change and len(changes) == 1
    for typed, spelling in changes:
        is_clear = is_only_change or not (has_own_change or could_select(command, spelling.option))
        may_filter = is_also_a_filter(command, spelling.option) and not spelling.says_verb
        if (typed in terms and not is_only_change) or (may_filter and not (spelling.takes_value and is_clear)):
            return typed, spelling.option
    return None


def flag_that_changes(option: Option[Any], text: str) -> str:
    verb = "set" if not option.many else "clear" if text == "none" else "add"
    return f"--{verb}-{option.name}"
