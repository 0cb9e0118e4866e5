"""The one gate: which reading of a line may run.

A read runs on its likeliest reading. A write runs only if it has one reading, and no lossy rule led to it.
"""

from collections.abc import Iterable, Sequence

from lql.errors import Fault, LqlError
from lql.grammar.invocation import Invocation, flag_words
from lql.grammar.reading import Problem, Reading
from lql.grammar.rules import Rule, Use
from lql.model.command import Risk

_FAULTS = {
    Rule.MENDED_COMMAND: Fault.UNKNOWN_COMMAND,
    Rule.MENDED_FLAG: Fault.UNKNOWN_FLAG,
    Rule.DROPPED_PREFIX: Fault.UNKNOWN_FLAG,
    Rule.DROPPED_VALUE: Fault.INVALID_VALUE,
    Rule.DROPPED_MARK: Fault.INVALID_VALUE,
    Rule.DROPPED_COMMENT: Fault.INVALID_VALUE,
}
_GUESSES_AT_THE_COMMAND = (Rule.MENDED_COMMAND, Rule.OTHER_COMMAND)


def decide(routes: Iterable[Sequence[Reading]]) -> Invocation | None:
    """Take the readings of each route, likeliest first, and return the one to run or why none may. None if no route."""
    seen: list[Sequence[Reading]] = []
    writes: list[Reading] = []
    for readings in routes:
        seen.append(readings)
        if sound := [reading for reading in readings if _may_run(reading)]:
            if not sound[0].command.is_harmless:
                writes += filter(_is_rival, readings)
            elif not writes:
                return Invocation.of(sound[0])
    if len(distinct := _distinct(writes)) == 1:
        return Invocation.of(distinct[0])
    if distinct:
        return _ambiguous(distinct)
    every = [reading for readings in seen for reading in readings]
    return _refused(every) if every else None


def _may_run(reading: Reading) -> bool:
    if reading.problems:
        return False
    if reading.command.is_harmless:
        return all(use.rule is not Rule.OTHER_COMMAND for use in reading.losses)
    return not reading.losses


def _is_rival(reading: Reading) -> bool:
    """Whether the caller may have meant it. In `create -t PROD` that may be the team, with the title forgotten."""
    is_only_incomplete = all(problem.error.fault is Fault.MISSING_ARGUMENT for problem in reading.problems)
    return not reading.problems or (is_only_incomplete and not reading.losses)


def _distinct(readings: Iterable[Reading]) -> list[Reading]:
    first: dict[object, Reading] = {}
    for reading in readings:
        first.setdefault(reading.meaning, reading)
    return list(first.values())


def _ambiguous(readings: Sequence[Reading]) -> Invocation:
    loss = next((use for reading in readings for use in reading.losses), None)
    if loss:
        error = LqlError(Fault.UNEXPECTED_ARGUMENT, f"{_quoted(loss)} has two readings here.", param=loss.typed[:60])
    else:
        differing = (use.typed for reading in readings for use in reading.uses if use.rule is Rule.SHARED_FLAG)
        flag = next(differing, None)
        error = LqlError(Fault.AMBIGUOUS_FLAG, f"{flag or 'The line'} has two readings here.", param=flag)
    return _offering(readings, error)


def _refused(readings: Sequence[Reading]) -> Invocation:
    """Say what is wrong with the likeliest reading. The hint is a whole line only if that keeps all that was typed."""
    own = [each for each in readings if not any(use.rule in _GUESSES_AT_THE_COMMAND for use in each.losses)]
    lossy = _distinct(each for each in own if not each.problems)
    if offers := [each for each in lossy if _may_offer(each)]:
        return _offering(
            [each for each in offers if each.command is offers[0].command], _error_for(offers[0].losses[0])
        )
    if lossy:
        loss = next((use for use in lossy[0].losses if not use.rule.may_offer), lossy[0].losses[0])
        error = _error_for(loss)
        error.hint = loss.advice or f"Values follow a flag. All flags: lql {lossy[0].command.name} --help"
        return Invocation.of(lossy[0], Problem(error))

    failed = min(own, key=lambda reading: (reading.unplaced, len(reading.losses))) if own else None
    other = next((each for each in readings if each not in own and not each.problems and _may_offer(each)), None)
    is_typo = other is not None and other.losses[0].rule is Rule.MENDED_COMMAND
    if other and (is_typo or failed is None or failed.problems[0].error.fault is not Fault.INVALID_VALUE):
        error = failed.problems[0].error if failed and not is_typo else _error_for(other.losses[0])
        return Invocation.of(other, Problem(error, [[]]), lead="" if is_typo else "Did you mean: ")
    failed = failed or readings[0]
    if failed.losses and failed.losses[0].rule in _GUESSES_AT_THE_COMMAND and not failed.command.is_harmless:
        error = _error_for(failed.losses[0])
        error.hint = f"The nearest is {failed.command.name}: lql {failed.command.name} --help"
        return Invocation.of(failed, Problem(error))
    return Invocation.of(failed, _first_problem(failed))


def _may_offer(reading: Reading) -> bool:
    """A guess at what was meant never leads to a command that takes something away, unless it only mends a typo."""
    rules = [use.rule for use in reading.losses]
    is_bold = reading.command.risk is Risk.DESTRUCTIVE and not {*rules} <= {Rule.MENDED_COMMAND, Rule.MENDED_FLAG}
    return not is_bold and all(rule.may_offer for rule in rules)


def _first_problem(reading: Reading) -> Problem:
    """The problem to report. A line is offered for it only if nothing else was left out of that line."""
    first, *others = reading.problems
    targets = [given for given in reading.given if given.option in reading.command.positional[:1]]
    if first.error.fault is Fault.CONFLICTING_ARGUMENTS and reading.command.writes and targets[1:]:
        first.error.hint = first.error.hint or "Run one command for each."  # `update A -s Done B -s Canceled`
    is_whole = not reading.unplaced and (reading.command.is_harmless or _may_offer(reading))
    if not is_whole or not all(len(problem.endings) == 1 for problem in others):
        if not is_whole and first.error.hint is None and first.error.fault is not Fault.UNKNOWN_FLAG:
            near = f"Did you mean {' or '.join(first.error.candidates[:3])}? " if first.error.candidates else ""
            first.error.hint = f"{near}All flags: lql {reading.command.name} --help"
        return first if is_whole else Problem(first.error)
    rest = [word for problem in others for word in problem.endings[0] if problem.endings != first.endings]
    return first._replace(endings=[[*ending, *rest] if rest[:1] != ending[:1] else ending for ending in first.endings])


def _offering(readings: Sequence[Reading], error: LqlError) -> Invocation:
    """Refuse the line, with each reading's line as the hint."""
    readings = [each for each in readings if not each.losses or _may_offer(each)]
    first = readings[0]
    if any(each.command.name != first.command.name for each in readings):
        error.hint = " or ".join(Invocation.of(each).line() for each in readings)
        return Invocation.of(first, Problem(error))
    in_all = set.intersection(*({(given.option.name, given.text) for given in each.given} for each in readings))
    endings = [
        flag_words([given for given in each.given if (given.option.name, given.text) not in in_all])
        + [word for problem in each.problems for ending in problem.endings[:1] for word in ending]
        for each in readings
    ]
    shared = tuple(given for given in first.given if (given.option.name, given.text) in in_all)
    return Invocation.of(first._replace(given=shared), Problem(error, endings))


def _error_for(loss: Use) -> LqlError:
    fault = _FAULTS.get(loss.rule, Fault.UNEXPECTED_ARGUMENT)
    return LqlError(fault, loss.rule.sentence.format(_quoted(loss)), param=loss.typed[:60])


def _quoted(use: Use) -> str:
    return use.typed[:60] if use.typed.startswith("-") and " " not in use.typed else repr(use.typed[:60])
