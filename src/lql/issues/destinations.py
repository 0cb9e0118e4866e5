"""Flags whose value may name one of several things. The workspace says which."""

import re

from lql.errors import Fault, LqlError
from lql.linear import names
from lql.model import values
from lql.model.issue import CYCLE, PROJECT, STATE, TEAM, is_unmistakable_team
from lql.model.name_rules import PROJECT_NAMES, STATE_NAMES, TEAM_NAMES
from lql.model.options import Given, Option
from lql.objects import display
from lql.runtime.session import Session

_A_CYCLE = r"(?i)(?:the )?(current|this|next|previous) (?:cycle|sprint)"


def _as(session: Session, meant: Option[str], value: str) -> Given:
    """The value for the command's own option of that name."""
    return Given(next(each for each in session.command.options if each.name == meant.name), value, value)


def _project_or_team(session: Session, given: Given) -> list[Given]:
    is_project = names.resolve(session.linear, {PROJECT_NAMES: [given.text]})[PROJECT_NAMES].matched
    return [_as(session, PROJECT if is_project else TEAM, given.text)]


def _destination(session: Session, given: Given) -> list[Given]:
    word = given.value
    cycle = re.fullmatch(_A_CYCLE, word)
    meant = CYCLE if cycle else STATE if values.is_state_word(word) else _place_named(session, given)
    if meant in session.options:
        raise display.conflict(meant, TO)
    return [_as(session, meant, values.cycle(cycle[1]) if cycle else word)]


def _place_named(session: Session, given: Given) -> Option[str]:
    word, places = given.value, {STATE: STATE_NAMES, TEAM: TEAM_NAMES, PROJECT: PROJECT_NAMES}
    found = names.resolve(session.linear, {rule: [word] for rule in places.values()})
    meant, *rivals = [option for option, rule in places.items() if found[rule].matched] or [STATE]
    if rivals:
        others = session.request.options.without(TO).given
        hint = " or ".join(session.request.line([*others, _as(session, each, word)]) for each in (meant, *rivals))
        message = f"{word!r} is both a {meant.name} and a {rivals[0].name}."
        raise LqlError(Fault.AMBIGUOUS_NAME, message, param=TO.flag, hint=hint)
    return meant


PROJECT_OR_TEAM = Option(
    "project-or-team", values.name, "KEY", shared={"p": is_unmistakable_team}, settle=_project_or_team
)
"""In jira, `-p ENG` is the team."""

TO = Option("to", values.name, "STATE|TEAM", aliases="move-to", settle=_destination)
"""`move` means a state in one tool, and a team or a project in another."""
