"""Turning an error into the caller's own command, corrected."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lql.errors import Fault, LqlError
from lql.grammar.request import Request
from lql.model.options import Given, Option
from lql.model.words import comma_separated


def correct(error: LqlError, request: Request, given: Sequence[Given], env: Mapping[str, str]) -> None:
    """Fill in `param` and `hint`. `given` is the line to build on, with long text already moved to a file."""
    culprit = _culprit(error, given)
    option = culprit.option if culprit else _option_of(error.field, request)
    if option and error.param in (None, option.flag):
        error.param = option.metavar if option in request.command.positional else option.flag
    slots = request.command.positional
    has_other_suspect = any(each.option in request.command.options and not each.option.is_switch for each in given)
    if error.param is None and error.fault.type == "validation" and slots and not has_other_suspect:
        error.param = slots[0].metavar
    if needless := [each for each in given if _overrides_what_is_needed(each.option, error, env)]:
        error.hint = request.line([each for each in given if each not in needless])
    if error.hint:
        return
    refusal = request.refusal
    if refusal and error is refusal.error and refusal.endings:
        lines = " or ".join(request.line(given, ending) for ending in refusal.endings)
        error.hint = refusal.lead + _remarked(lines, refusal.remark)
    elif error.candidates and option and (culprit or error.given is None) and not _is_no_slip(error, option, request):
        best, *others = error.candidates
        mended = [_mended(each, error.given, best) if each is culprit else each for each in given]
        line = request.line(mended if culprit else [*given, Given(option, best, best)])
        error.hint = _remarked(line, f"or {', '.join(others[:4])}" if others else "")
    elif error.candidates:
        error.hint = f"Did you mean {' or '.join(error.candidates[:3])}?"
    elif (
        error.fault is Fault.INVALID_VALUE
        and culprit
        and option
        and not (option.many and request.command.writes and option in request.command.positional)
    ):
        line = request.line([each for each in given if each is not culprit], [option.flag, option.metavar])
        error.hint = _remarked(line, option.help)
    elif error.fault.hint == "lql --help":
        error.hint = f"lql {request.command.name} --help"


def _overrides_what_is_needed(option: Option[Any], error: LqlError, env: Mapping[str, str]) -> bool:
    return option.name in error.needs and env.get(option.variable) == error.needs[option.name]


def _is_no_slip(error: LqlError, option: Option[Any], request: Request) -> bool:
    """Whether the nearest name may be another thing altogether, so that a line with it should not be pasted unread.

    `alice bob` is two people, ADR 8 is not ADR 7, and what a write is about or deletes has to be right.
    """
    if error.fault is not Fault.UNKNOWN_NAME:
        return False
    given, nearest, command = error.given or "", error.candidates[0], request.command
    is_renumbered = re.findall(r"\d+", given) != re.findall(r"\d+", nearest)
    is_target = option in command.positional[:1]
    return (nearest != given and nearest in given.split()) or (command.writes and (is_renumbered or is_target))


def _remarked(line: str, remark: str) -> str:
    """As a shell comment, so that the whole hint can be pasted."""
    return f"{line}  # {remark}" if remark else line


def _culprit(error: LqlError, given: Sequence[Given]) -> Given | None:
    def holds(each: Given) -> bool:
        return (
            error.given in (each.text, each.value)
            or error.given in comma_separated(each.text)
            or each.text.endswith(f"={error.given}")
            or (each.option.metavar == "FILE" and str(error.given).endswith(each.text.lstrip("./~")))
        )

    suspects = [each for each in given if error.given is not None and not each.option.is_switch and holds(each)]
    about = (error.param or error.field or "").strip("-").removesuffix("s")
    return next((each for each in suspects if about in each.option.name), suspects[0] if suspects else None)


def _option_of(field: str | None, request: Request) -> Option[Any] | None:
    names = (field, field and field.removesuffix("s"))
    return next((option for option in request.command.all_options if option.name in names), None)


def _mended(given: Given, wrong: str | None, right: str) -> Given:
    if wrong in (pieces := comma_separated(given.text)):
        others = [each for each in pieces if each == wrong or each not in right.split()]  # `--label good first issue`
        return given._replace(text=",".join(right if piece == wrong else piece for piece in others))
    prefix = given.text.removesuffix(f"={wrong}")
    return given._replace(text=right if prefix == given.text else f"{prefix}={right}")
