"""Link a failure to what the agent did next: the same again, a look at the help, or something that worked."""

import re
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from lql.audit.diagnosis.invocations import Invocation, Role
from lql.audit.diagnosis.misuse import Mistake, flags_and_values
from lql.audit.diagnosis.verdict import Outcome
from lql.audit.diagnosis.wording import Pattern
from lql.audit.logs.calls import ShellCall
from lql.audit.shell.programs import is_flag, runs_checks
from lql.model.words import resembles

# An agent that has run this many other lines since a failure has moved on.
_MAX_LINES_BETWEEN = 5
_MAX_REMEMBERED = 32  # failures of one program
_SYNONYMS = (
    {"ls", "list"},
    {"describe", "get", "info", "inspect", "read", "show", "view"},
    {"add", "create", "new"},
    {"change", "edit", "modify", "set", "update"},
    {"del", "delete", "remove", "rm"},
    {"find", "query", "search"},
)
_REHEARSALS = {"dry-run", "dry", "preview", "check", "simulate", "what-if"}
_OPPOSITES = (
    ({"approve", "accept", "allow"}, {"reject", "decline", "deny", "request-changes"}),
    ({"open", "opened", "reopen"}, {"close", "closed", "merged"}),
    ({"add", "create", "include", "enable", "start"}, {"remove", "delete", "exclude", "disable", "stop"}),
    ({"public"}, {"private"}),
    ({"asc", "first", "oldest"}, {"desc", "last", "newest"}),
)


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
            if invocation.has_failed:
                self._failures.setdefault(key, []).append(_Failure(invocation, call))


def _link(later: Invocation, call: ShellCall, failures: list[_Failure]) -> None:
    """Link `later` to the latest failure that it answers, and forget that one unless it is still unresolved."""
    for index, failure in reversed(list(enumerate(failures))):
        if call.issued <= failure.call.answered:  # made in parallel, before the failure was known
            continue
        failed = failure.invocation
        if role := _role(failed, later):
            _record(role, failed, later)
            if role is not Role.HELP:
                del failures[index]
            return
        # Any operation could pass for the correction of a missing one, so only the next to work is considered.
        if failed.pattern is Pattern.MISSING_OPERATION and later.outcome is Outcome.OK:
            del failures[index]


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
    return Role.CORRECTION if _does_the_same(failed, later) else None


def _record(role: Role, failed: Invocation, later: Invocation) -> None:
    later.role, later.follows_misuse = role, failed.mistake is not None
    if not later.has_failed:  # a second failure bears its own cost
        failed.recovery_tokens += later.command_tokens + (later.output_tokens if role is Role.HELP else 0)
    if role is Role.RETRY:
        failed.worked_on_retry = later.outcome is Outcome.OK
    elif role is Role.CORRECTION:
        failed.corrected_by = later.typed if _is_same_operation(failed, later) else ""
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


def _does_the_same(failed: Invocation, later: Invocation) -> bool:
    """Whether it is the same command on the same things. The next step of a job shares a program, and maybe a group."""
    refused = failed.mistake.word if failed.mistake else None
    words = tuple(word for word in failed.words if word != refused)
    if later.words[: len(words)] != words or len(later.subcommand) > len(failed.subcommand):
        return False
    given = set(_values(later.args))
    pairs = [pair for pair in flags_and_values(failed.args) if pair[1] != refused and pair[1] not in words]
    operands = {part for flag, value in pairs if not flag for part in value.split(",")}
    values = {part for _, value in pairs for part in value.split(",") if part and part != refused and "$" not in part}
    return operands <= given and 2 * len(values & given) >= len(values) and not _is_opposite(failed.args, later.args)


def _is_opposite(before: Sequence[str], after: Sequence[str]) -> bool:
    """After `--reject` is refused, `--approve` works and does something else. So does a real run after a dry one."""
    old, new = ({re.sub("^-+|=.*", "", arg) for arg in a if arg not in b} for a, b in permutations((before, after)))
    negates = [any(word.startswith(("no-", "remove-", "disable-")) for word in words) for words in (old, new)]
    if (old and new and negates[0] != negates[1]) or bool(old & _REHEARSALS) != bool(new & _REHEARSALS):
        return True
    return any(old & one and new & other for pair in _OPPOSITES for one, other in permutations(pair))


def _keeps_the_rest(failed: Invocation, later: Invocation) -> bool:
    """Whether it differs only by what was refused. With another flag or value exchanged, the agent changed its mind."""
    gone, come = (
        {part for arg in one.args if arg not in other.args for part in re.split("[=,]", arg)}
        for one, other in permutations((failed, later))
    )
    lost = {part for part in gone - come if "$" not in part} - {"", failed.mistake.word if failed.mistake else ""}
    return not (lost and come - gone)


def _is_same_operation(failed: Invocation, later: Invocation) -> bool:
    """`view 7` does what `show 7` was to do. After `undo 7` it is only what the agent did next."""
    if not failed.mistake or failed.mistake.pattern is not Pattern.MISSING_OPERATION:
        return _keeps_the_rest(failed, later)
    before, after = set(failed.words) - set(later.words), set(later.words) - set(failed.words)
    # In get-plan and show-plan, only the parts that differ say what is done.
    old, new = ({part for word in words for part in word.split("-")} for words in (before, after))
    pairs = [(one, other) for one in old - new for other in new - old]
    return not pairs or any(resembles(*pair) or any(set(pair) <= alike for alike in _SYNONYMS) for pair in pairs)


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
        old, new = ([arg.partition("=")[0] for arg in args if is_flag(arg)] for args in (before, after))
        flag, name = _swap(old, new, mistake.word), mistake.word.lstrip("-")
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


def _values(args: Sequence[str], flag: str | None = None) -> list[str]:
    pairs = flags_and_values(args)
    return sorted(part for given_to, value in pairs if flag in (None, given_to) for part in value.split(","))
