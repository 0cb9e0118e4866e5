"""Link a failure to what the agent did next: the same again, a look at the help, or something that worked."""

from collections.abc import Sequence
from typing import NamedTuple

from lql.audit.diagnosis.invocations import Invocation, Role
from lql.audit.diagnosis.misuse import Mistake, flags_and_values
from lql.audit.diagnosis.usage_text import mentions
from lql.audit.diagnosis.verdict import Outcome
from lql.audit.diagnosis.wording import Pattern
from lql.audit.logs.calls import ShellCall
from lql.audit.shell.programs import TEXT_TOOLS, is_flag, runs_checks

# An agent that has run this many other lines since a failure has moved on.
_MAX_LINES_BETWEEN = 5
_MAX_REMEMBERED = 32  # failures of one program


class _Failure(NamedTuple):
    invocation: Invocation
    call: ShellCall


class FollowUps:
    """Follows the calls of one file in the order of their results, and notes each link on both invocations."""

    def __init__(self) -> None:
        self._failures: dict[tuple[str, str, str], list[_Failure]] = {}

    def link(self, call: ShellCall, invocations: Sequence[Invocation]) -> None:
        for invocation in invocations:
            key = (call.session, call.thread, invocation.program)
            if key in self._failures:
                recent = [
                    one for one in self._failures.pop(key) if call.issued - one.call.answered <= _MAX_LINES_BETWEEN
                ]
                if invocation.outcome is not Outcome.NOT_RUN:
                    _link(invocation, call, recent)
                if recent:
                    self._failures[key] = recent[-_MAX_REMEMBERED:]
            if invocation.has_failed or invocation.possible_mistakes:
                self._failures.setdefault(key, []).append(_Failure(invocation, call))


def _link(later: Invocation, call: ShellCall, failures: list[_Failure]) -> None:
    """Link `later` to the latest failure that it answers, and forget that one unless it is still unresolved."""
    for index, failure in reversed(list(enumerate(failures))):
        if call.issued <= failure.call.answered:  # made in parallel, before the failure was known
            continue
        failed = failure.invocation
        if confirmed := next((one for one in failed.possible_mistakes if _confirms(one, failed, later, call)), None):
            failed.set_mistake(confirmed, failure.call)
            failed.possible_mistakes = ()
        if role := _role(failed, later):
            _record(role, failed, later)
            if role is not Role.HELP:
                del failures[index]
            return
        # Any operation could pass for the correction of a missing one, so only the next to work is considered.
        if failed.pattern is Pattern.MISSING_OPERATION and later.outcome is Outcome.OK:
            del failures[index]


def _confirms(mistake: Mistake, failed: Invocation, later: Invocation, call: ShellCall) -> bool:
    """Whether the agent treated the word as the fault: it read a help that lacks it, or swapped it and succeeded."""
    if later.is_help:
        is_right_help = (
            later.words == tuple(mistake.subcommand.split()) or later.words == failed.words[: len(later.words)] != ()
        )
        return (
            is_right_help
            and len(failed.possible_mistakes) == 1
            and later.output_tokens > 0
            and not mentions(call.output, mistake.word)
        )
    if later.outcome is not Outcome.OK or mistake.word in later.args:
        return False
    if mistake.pattern is Pattern.MISSING_OPERATION:
        return bool(_swap(failed.args, later.args, mistake.word))
    # After a usage text with no message, dropping the one flag is as telling as swapping it.
    is_dropped = not failed.message and [arg for arg in failed.args if arg != mistake.word] == list(later.args)
    return is_dropped or (later.words == failed.words and bool(_replacement(failed, later, mistake)))


def _role(failed: Invocation, later: Invocation) -> Role | None:
    mistake = failed.mistake
    if later.args == failed.args:
        return Role.RETRY
    if later.is_help:
        return Role.HELP if mistake else None
    # A linter that finds fault with the code has accepted its arguments.
    has_checked = bool(mistake) and not (later.mistake or later.message) and runs_checks(later.program, later.args)
    if later.outcome is not Outcome.OK and not (has_checked and later.outcome is Outcome.FAILED):
        return None
    if mistake and mistake.pattern is Pattern.MISSING_OPERATION:
        return Role.CORRECTION if _other_operation(failed, later, mistake) else None
    own = tuple(failed.subcommand.split())
    is_same_command = later.words[: len(own)] == own and len(later.subcommand) <= len(failed.subcommand)
    return Role.CORRECTION if is_same_command and _has_same_purpose(failed, later) else None


def _record(role: Role, failed: Invocation, later: Invocation) -> None:
    later.role, later.follows_misuse = role, failed.mistake is not None
    if not later.has_failed:  # a second failure bears its own cost
        failed.recovery_tokens += later.command_tokens + (later.output_tokens if role is Role.HELP else 0)
    if role is Role.RETRY:
        failed.worked_on_retry = later.outcome is Outcome.OK
    elif role is Role.CORRECTION:
        failed.corrected_by = later.text
        failed.replacement = _replacement(failed, later, failed.mistake) if failed.mistake else ""
        if failed.mistake and failed.pattern is Pattern.INVENTED_FLAG and failed.mistake.word in later.args:
            _note_accepted_word(failed, failed.mistake, later.args[: later.args.index(failed.mistake.word)])


def _note_accepted_word(failed: Invocation, mistake: Mistake, before_it: Sequence[str]) -> None:
    """The refused word was right, so no text taught it wrongly. It was an operand, or stood in the wrong place."""
    failed.taught_by = ""
    if "--" in before_it or list(before_it[-1:]) == ["-e"]:
        failed.was_operand = True
    else:
        failed.worked_elsewhere = True


def _has_same_purpose(failed: Invocation, later: Invocation) -> bool:
    """Two searches share a program by chance, so they must also share operands. Two `pr diff` seldom do."""
    if failed.mistake and failed.program not in TEXT_TOOLS:
        return True
    before, after = ({arg for arg in one.args if not is_flag(arg)} for one in (failed, later))
    return 2 * len(before & after) >= len(before | after)


def _other_operation(failed: Invocation, later: Invocation, mistake: Mistake) -> str:
    """The operation that worked, if it was given the same operands, or is a sibling where there were none."""
    if mistake.word not in failed.args:  # it was in a variable
        return ""
    parent = tuple(mistake.subcommand.split())
    is_sibling = bool(parent) and later.words[: len(parent)] == parent
    if later.words == parent:  # `remote -v` for `remote list` names no other operation
        return ""
    operation = " ".join(later.words[: len(parent) + 1]) if is_sibling else later.subcommand
    operands = [arg for arg in failed.args[failed.args.index(mistake.word) + 1 :] if not is_flag(arg)]
    if operands:
        return operation if operands[0] in later.args and mistake.word not in later.args else ""
    return operation if _swap(failed.args, later.args, mistake.word) else ""


def _replacement(failed: Invocation, later: Invocation, mistake: Mistake) -> str:
    """What the later command has in place of the refused word, if nothing else changed."""
    before, after = failed.args, later.args
    if mistake.pattern is Pattern.MISSING_OPERATION:
        return _other_operation(failed, later, mistake)
    if mistake.pattern is Pattern.INVENTED_FLAG:
        flag, name = _swap(_flags(before), _flags(after), mistake.word), mistake.word.lstrip("-")
        if _values(before) == _values(after):
            return flag
        # `--json` for `--format json`.
        is_its_value = (flag, name) in flags_and_values(after) and sorted([*_values(before), name]) == _values(after)
        return f"{flag} {name}" if flag and is_its_value else ""
    if mistake.pattern is Pattern.INVENTED_VALUE:
        return _swap(_values(before, mistake.flag), _values(after, mistake.flag), mistake.word)
    return ""


def _swap(before: Sequence[str], after: Sequence[str], word: str) -> str:
    """What took the word's place, if that is the only change."""
    added = set(after) - set(before)
    return added.pop() if len(added) == 1 and set(before) - set(after) == {word} else ""


def _flags(args: Sequence[str]) -> list[str]:
    return [arg.partition("=")[0] for arg in args if is_flag(arg)]


def _values(args: Sequence[str], flag: str | None = None) -> list[str]:
    pairs = flags_and_values(args)
    return sorted(part for given_to, value in pairs if flag in (None, given_to) for part in value.split(","))
