"""Link a failure to what the agent did next: the same again, a look at the help, or something that worked."""

from collections.abc import Sequence
from dataclasses import dataclass

from lql.audit.blame import Outcome
from lql.audit.invocations import Invocation, Role, Sequel
from lql.audit.misuse import Mistake, flags_and_values
from lql.audit.readers.ledger import ShellCall
from lql.audit.shell.programs import RELAYS, asks_for_help, is_flag
from lql.audit.wording import Pattern

# An agent that has run this many other lines since a failure has moved on.
_PATIENCE = 5


@dataclass(frozen=True, slots=True)
class _Failure:
    invocation: Invocation
    answered: int


class Sequels:
    """Follows the calls of one file, in the order of their results."""

    def __init__(self) -> None:
        self._failures: dict[tuple[str, str, str], list[_Failure]] = {}

    def link(self, call: ShellCall, invocations: Sequence[Invocation]) -> None:
        for invocation in invocations:
            key = (call.session, call.thread, invocation.program)
            if failures := self._failures.get(key):
                failures[:] = [failure for failure in failures if call.issued - failure.answered <= _PATIENCE]
                _link(invocation, failures, call.issued)
            if invocation.has_failed:
                self._failures.setdefault(key, []).append(_Failure(invocation, call.answered))


def _link(later: Invocation, failures: list[_Failure], issued: int) -> None:
    if later.outcome is Outcome.NOT_RUN:
        return
    for index, failure in reversed(list(enumerate(failures))):
        # A call issued before the failure's result came was made in parallel, and answers nothing.
        if issued > failure.answered and (sequel := _relate(failure.invocation, later)):
            later.sequel = sequel
            if sequel.role is not Role.HELP:
                del failures[index]
            return
        # Any operation could pass for the correction of a missing one, so only the next to work is considered.
        is_missing = failure.invocation.pattern is Pattern.MISSING_OPERATION
        if is_missing and issued > failure.answered and later.outcome is Outcome.OK:
            del failures[index]


def _relate(failed: Invocation, later: Invocation) -> Sequel | None:
    mistake = failed.mistake
    if later.args == failed.args:
        return Sequel(Role.RETRY, mistake)
    if asks_for_help(later.args):
        return Sequel(Role.HELP, mistake) if mistake else None
    if later.outcome is not Outcome.OK:
        return None
    if mistake and mistake.pattern is Pattern.MISSING_OPERATION:
        operation = _other_operation(failed, later, mistake)
        return Sequel(Role.CORRECTION, mistake, operation) if operation else None
    if later.subcommand != failed.subcommand or not _is_same_errand(failed, later):
        return None
    return Sequel(Role.CORRECTION, mistake, _replacement(failed.args, later.args, mistake) if mistake else "")


def _is_same_errand(failed: Invocation, later: Invocation) -> bool:
    """Two searches share a program by chance; two `pr diff` a few lines apart seldom do."""
    if failed.mistake and failed.program not in RELAYS:
        return True
    before, after = ({arg for arg in one.args if not is_flag(arg)} for one in (failed, later))
    return 2 * len(before & after) >= len(before | after)


def _other_operation(failed: Invocation, later: Invocation, mistake: Mistake) -> str:
    """The operation that worked, if it was given the same operands, or is a sibling where there were none."""
    operands = [arg for arg in failed.args[failed.args.index(mistake.word) + 1 :] if not is_flag(arg)]
    if operands:
        return later.subcommand if operands[0] in later.args and mistake.word not in later.args else ""
    return later.subcommand if _swap(failed.args, later.args, mistake.word) else ""


def _replacement(before: Sequence[str], after: Sequence[str], mistake: Mistake) -> str:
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
