"""A write selects as a list does: beside a condition, a flag that could either select or change is refused."""

from collections.abc import Iterable
from typing import Any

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


def flag_that_changes(option: Option[Any], text: str) -> str:
    verb = "set" if not option.many else "clear" if text == "none" else "add"
    return f"--{verb}-{option.name}"
