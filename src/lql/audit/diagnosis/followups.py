"""Link a failure to what the agent did next: the same again, a look at the help, or something that worked."""

import re
from collections.abc import Sequence

from lql.audit.diagnosis.invocations import Invocation, Role
from lql.audit.diagnosis.meaning import means_alike
from lql.audit.diagnosis.misuse import Mistake, flags_and_values
from lql.audit.diagnosis.usage_text import mentions
from lql.audit.diagnosis.verdict import Outcome
from lql.audit.diagnosis.wording import Pattern
from lql.audit.logs.calls import ShellCall
from lql.audit.shell.programs import is_flag

_MAX_LINES_BETWEEN = 5  # an agent that has run so many other lines since a failure has moved on
_MAX_REMEMBERED = 32  # failures of one program

_Failure = tuple[Invocation, ShellCall]


class FollowUps:
    """Follows the calls of one file in the order of their results, and notes each link on both invocations."""

    def __init__(self) -> None:
        self._failures: dict[tuple[str, str, str], list[_Failure]] = {}

    def link(self, call: ShellCall, invocations: Sequence[Invocation]) -> None:
        for invocation in invocations:
            key = (call.session, call.thread, invocation.program)
            earlier = self._failures.pop(key, ())
            recent = [(one, its) for one, its in earlier if call.issued - its.answered <= _MAX_LINES_BETWEEN]
            if recent and invocation.outcome is not Outcome.NOT_RUN:
                _link(invocation, call, recent)
            if invocation.has_failed:
                recent.append((invocation, call))
            if recent:
                self._failures[key] = recent[-_MAX_REMEMBERED:]


def _link(later: Invocation, call: ShellCall, failures: list[_Failure]) -> None:
    """Link `later` to the latest failure that it answers, and forget that one unless it is still unresolved."""
    # A call that was made in parallel with a failure cannot answer it.
    known = [(index, one) for index, (one, its) in enumerate(failures) if call.issued > its.answered]
    for index, failed in reversed(known):
        if later.has_passed and later.words == failed.words and not later.is_help and (flag := _unnamed(failed, later)):
            failed.set_mistake(Mistake(failed.program, failed.subcommand, Pattern.INVENTED_FLAG, flag), call)
        if role := _role(failed, later):
            _record(role, failed, later)
            if role is not Role.HELP:
                del failures[index]
            return


def _unnamed(failed: Invocation, later: Invocation) -> str:
    """The flag at fault where the error named none: only a usage text came, or git tripped on the flag's value."""
    dropped = [part for part in _added(later, failed) if is_flag(part)]
    strays = [flag for flag, value in flags_and_values(failed.args) if f"ambiguous argument '{value}'" in failed.said]
    is_swap = len(failed.parts) == len(later.parts) and len(_added(failed, later)) == 1
    suspects = [flag for flag in dropped if is_swap and (flag in strays or (failed.gist and not failed.said))]
    return suspects[0] if len(suspects) == 1 else ""


def _role(failed: Invocation, later: Invocation) -> Role | None:
    mistake = failed.mistake
    if later.args == failed.args:
        return Role.RETRY
    if later.is_help:
        return Role.HELP if mistake else None
    if later.outcome is not Outcome.OK:
        return None
    if mistake and mistake.pattern is Pattern.MISSING_OPERATION:
        return Role.CORRECTION if _is_other_operation(failed, later, mistake) else None
    return Role.CORRECTION if _does_the_same(failed, later) else None


def _record(role: Role, failed: Invocation, later: Invocation) -> None:
    later.role, later.follows_misuse = role, failed.mistake is not None
    if not later.has_failed:  # a second failure bears its own cost
        failed.recovery_tokens += later.command_tokens + (later.output_tokens if role is Role.HELP else 0)
    if role is Role.RETRY:
        failed.worked_on_retry = later.outcome is Outcome.OK
    elif role is Role.CORRECTION and (mistake := failed.mistake):
        failed.context = (*failed.context, *later.context)
        failed.replacement = _replacement(failed, later, mistake)
        failed.worked = later.typed if not later.is_inferred and _means_the_same(failed, later, mistake) else ""
        if mistake.pattern is Pattern.INVENTED_FLAG and mistake.word in later.parts:
            # The refused word was right, so no text taught it wrongly. It was an operand, or in the wrong place.
            before_it = later.parts[: later.parts.index(mistake.word)]
            failed.was_operand = "--" in before_it or before_it[-1:] == ["-e"]
            failed.worked_elsewhere, failed.taught_by = not failed.was_operand, ""


def _does_the_same(failed: Invocation, later: Invocation) -> bool:
    """Whether it is the same command on the same things. The next step of a job shares a program, and maybe a group."""
    old, new = (sorted(arg.lstrip("-") for arg in one.args) for one in (failed, later))
    if old == new and failed.pattern is Pattern.INVENTED_FLAG:
        return True
    refused = failed.mistake.word if failed.mistake else None
    named = {value for flag, value in flags_and_values(later.args) if flag} - {*later.words, *failed.words[:1]}
    words = tuple(word for word in failed.words if word != refused and word not in named)
    if later.words[: len(words)] != words or len(later.subcommand) > len(failed.subcommand):
        return False
    pairs = [pair for pair in flags_and_values(failed.args) if pair[1] != refused and pair[1] not in words]
    operands = {part for flag, value in pairs if not flag for part in re.split("[=,]", value)}
    values = {part for _, value in pairs for part in value.split(",") if part and part != refused and "$" not in part}
    kept = sum(mentions(" ".join(later.args), value) for value in values)
    return operands <= set(later.parts) and 2 * kept >= len(values)


def _means_the_same(failed: Invocation, later: Invocation, mistake: Mistake) -> bool:
    """`view 7` does what `show 7` was to do. Any change that is not listed here may be what the agent settled for."""
    old, new = " ".join(_added(later, failed)), " ".join(_added(failed, later))
    if not old:  # words were moved, or what was missing was given
        is_named = (new, mistake.word) in flags_and_values(later.args)
        return not new.strip("-") or mistake.pattern is Pattern.MISSING_REQUIRED or is_named
    return bool(new) and means_alike(old, new)


def _is_other_operation(failed: Invocation, later: Invocation, mistake: Mistake) -> bool:
    """Whether it was given the same operands, or differs in one word where there were none."""
    word, parent = mistake.word, tuple(mistake.subcommand.split())
    if word not in failed.args or word in later.args or later.words in ((), parent):  # `remote -v` is no other one
        return False
    operands = [arg for arg in failed.args[failed.args.index(word) + 1 :] if not is_flag(arg)]
    return operands[0] in later.args if operands else len(_added(failed, later)) == len(_added(later, failed)) == 1


def _replacement(failed: Invocation, later: Invocation, mistake: Mistake) -> str:
    """The words in the refused one's place, if the lines are otherwise word for word the same."""
    old, new = failed.parts, later.parts
    if mistake.word not in old or (mistake.pattern is Pattern.MISSING_OPERATION and mistake.word not in failed.words):
        return ""
    start = old.index(mistake.word)
    words = new[start : start + 1 + len(new) - len(old)]
    is_swap = [*old[:start], *words, *old[start + 1 :]] == new and mistake.word not in new
    return " ".join(words) if is_swap and all(mentions(later.text, word) for word in words) else ""


def _added(before: Invocation, after: Invocation) -> list[str]:
    known = set(before.parts)
    return [part for part in after.parts if part not in known]
