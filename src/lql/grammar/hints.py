"""What to say of a line that cannot run. No hint offers a write that the caller did not ask for."""

import re
from collections.abc import Sequence

from lql.errors import Fault
from lql.grammar import roles, suggest
from lql.grammar.binding import Line, Reading, bind
from lql.grammar.phrases import phrases_of
from lql.grammar.request import Refusal, Request
from lql.grammar.scanning import Problem, Word
from lql.grammar.spellings import Spellings
from lql.grammar.vocabulary import VERBS, looks_like_flag
from lql.model.command import DRY_RUN, IN_TEAM, Aliases, Catalog, Command, Risk
from lql.model.options import Options
from lql.model.words import kebab, nearest, resembles, resembling


def family(noun: str, catalog: Catalog) -> list[Command]:
    canonical = phrases_of(catalog).canonical
    if canonical(noun) == "issue":
        return [command for command in catalog.commands() if command.is_about_issues]
    names = [name for name in catalog.risks() if canonical(name.split()[0]) == canonical(noun)]
    return [command for name in names if (command := catalog.named(name))]


def for_command(phrase: Sequence[str], catalog: Catalog) -> str:
    """The commands of that noun; else the command that is most about those words; else the nearest names."""
    canonical, of_noun = phrases_of(catalog).canonical, family(phrase[0], catalog)
    if of_noun and canonical(phrase[0]) != "issue":
        return f"There are: {', '.join(command.name for command in of_noun)}. Examples: lql help {phrase[0]}"

    words = [canonical(part) for word in phrase for part in kebab(word[:40]).split("-") if canonical(part) != "issue"]
    if best := _most_about(words, catalog):
        summary = best.summary.splitlines()[0].partition(". ")[0].rstrip(".")
        return f"The nearest is {best.name} ({summary[0].lower()}{summary[1:]}): lql {best.name} --help"
    near = resembling("-".join(words), catalog.risks(), 3)
    return f"Nearest: {', '.join(near)}. All commands: lql help all" if near else "lql --help"


def _most_about(words: Sequence[str], catalog: Catalog) -> Command | None:
    """The command whose name, summary or flags hold the most of those words."""
    stems = {word.removesuffix("s") for word in words if len(word) > 2} - VERBS.keys()

    def score(command: Command) -> tuple[int, ...]:
        flags = " ".join(f"{option.name} {option.aliases}" for option in command.own_options)
        return tuple(sum(_has_word(text, stem) for stem in stems) for text in (command.name, command.summary, flags))

    best = max(catalog.commands(), key=score)
    return best if any(score(best)) else None


def _has_word(text: str, stem: str) -> bool:
    return any(word.removesuffix("s") == stem for word in re.findall("[a-z]+", text.lower()))


def for_reading(request: Request, failed: Reading, line: Sequence[str], catalog: Catalog) -> Request:
    """Refuse a line for its first problem. The hint is a whole line only if that keeps all that was typed."""
    first, *others = sorted(failed.problems, key=lambda problem: problem.at is None)
    error, command = first.error, failed.command
    if error.fault is Fault.UNKNOWN_FLAG and not (error.hint or first.endings):
        if as_conditions := _filters_as_conditions(request, failed, line, catalog):
            return as_conditions
        error.hint = _for_flag(error.param or "", request, line, catalog)
    if error.fault is Fault.UNEXPECTED_ARGUMENT and _is_for_several(failed, first, line):
        error.hint = "Run one command for each."
    if first.endings[:1] == [["--id", "ID"]] and not others and (in_bulk := _chosen_by_its_flags(request)):
        error.hint = f"{in_bulk} or {request.line(ending=first.endings[0])}"
    if others and all(each.error.fault is Fault.CONFLICTING_ARGUMENTS for each in failed.problems):
        error.hint = "Run one command for each."
        return request._replace(refusal=Refusal(error))
    if failed.unplaced or not all(len(problem.endings) == 1 for problem in others):
        if failed.unplaced and error.hint is None:
            near = f"Did you mean {' or '.join(error.candidates[:3])}? " if error.candidates else ""
            error.hint = f"{near}All flags: lql {command.name} --help"
        return request._replace(refusal=Refusal(error, () if failed.unplaced else first.endings, first.remark))
    rest = [word for problem in others for word in problem.endings[0] if problem.endings != first.endings]
    endings = [[*ending, *rest] if rest[:1] != ending[:1] else ending for ending in first.endings]
    return request._replace(refusal=Refusal(error, endings, first.remark))


def _is_for_several(failed: Reading, problem: Problem, line: Sequence[str]) -> bool:
    """`update A -s Done B -s Canceled`, and `push a.md b.md`."""
    if not (failed.command.writes and problem.at) or looks_like_flag(line[problem.at]):
        return False
    words = line[problem.at - 1 : problem.at + 1]
    is_twice = any(each.error.fault is Fault.CONFLICTING_ARGUMENTS for each in failed.problems)
    return is_twice or any(each.text == words[0] and suggest.are_several(words, each.option) for each in failed.given)


def _chosen_by_its_flags(request: Request) -> str | None:
    """`close --team ENG --label Bug` as a bulk write. Only its plan is offered, since an empty $ID looks the same."""
    from lql.model.conditions.flags import as_condition

    command, options = request.command, request.options
    chosen = [each.option for each in options if each.option is IN_TEAM or roles.is_also_a_filter(command, each.option)]
    takes_condition = any(option.name == "where" for option in command.options) and not command.one_of
    if not takes_condition or all(option.name == "state" for option in chosen):
        return None
    terms = (as_condition(options.only(option).given).removeprefix("in-") for option in dict.fromkeys(chosen))
    return request.line(options.without(*chosen, DRY_RUN).given, ["--where", " and ".join(terms), DRY_RUN.flag])


def _filters_as_conditions(request: Request, failed: Reading, line: Sequence[str], catalog: Catalog) -> Request | None:
    """For a write that takes --where and was given a list's filters: the line with those as its condition."""
    from lql.model.conditions.flags import as_condition

    command, listing = failed.command, catalog.named("list")
    where = next((option for option in command.options if option.name == "where"), None)
    if not (command.writes and where and listing) or any(request.options.all(slot) for slot in command.positional):
        return None
    conditions = []
    for at in failed.unplaced:
        words = [Word(text, at) for text in line[at : at + 2] if text == line[at] or not looks_like_flag(text)]
        filters = bind(Line(listing, words), Aliases())
        if not filters or filters.problems or not filters.given or not (condition := as_condition(filters.given)):
            return None
        conditions.append(condition)
    error = failed.problems[0].error
    error.message = f"{error.param} chooses issues on a list. A write takes that as a condition."
    if not roles.has_condition(command, failed.given) and any(
        roles.is_also_a_filter(command, o) for o, _, _ in failed.given
    ):
        error.hint = f"Choose the issues with --where 'FIELD = VALUE'. All flags: lql {command.name} --help"
    return request._replace(refusal=Refusal(error, [[where.flag, " and ".join(conditions)]]))


def _for_flag(flag: str, request: Request, line: Sequence[str], catalog: Catalog) -> str:
    """Flags like it, or the command that it may belong to. The line without it would ask something else."""
    name, command = kebab(flag.lstrip("-")), request.command
    if command.after_dashes and "--" not in line:
        return f"The {command.after_dashes.name} and its own flags go after --, as in: {command.examples[0]}"
    if other := _owner(name, command, catalog):
        return _line_for(other, request, flag, line)

    words = {word for word in name.split("-") if len(word) > 2}
    own = [option.name for option in command.all_options if not option.hidden]
    similar = nearest(name, (each for each in own if resembles(name, each) or words & set(each.split("-"))), len(own))
    similar.sort(key=lambda each: each not in words)
    lead = f"Nearest: {', '.join(f'--{each}' for each in similar[:3])}. " if similar else ""
    return f"{lead}All flags: lql {command.name} --help"


def _line_for(other: Command, request: Request, flag: str, line: Sequence[str]) -> str:
    """The same arguments for another command, if it takes them all; else its usage."""
    typed = list(line[next((at for at, word in enumerate(line) if word.startswith(flag)), len(line)) :][:2])
    for extra in (typed, typed[:1]) if typed[1:] and not looks_like_flag(typed[1]) else (typed[:1],):
        words = [*request.words()[len(request.command.name.split()) :], *extra]
        reading = bind(Line(other, [Word(text, at) for at, text in enumerate(words)]), Aliases())
        if reading and not reading.problems and extra == typed[: len(extra)] and len(extra) == len(typed):
            return f"Did you mean: {Request(reading.command, Options(reading.given)).line()}"
    return f"That is another command: lql {other.name} {' '.join(slot.metavar for slot in other.positional)}".rstrip()


def _owner(name: str, command: Command, catalog: Catalog) -> Command | None:
    """A related command that the flag is named after, as in --attach, or the only one that has it."""
    related = family("issue" if command.is_about_issues else command.name.split()[0], catalog)
    related = [other for other in related if other.name != command.name and other.is_harmless == command.is_harmless]
    if command.name.endswith(" update"):  # a create would make a second object, named after the one that was meant
        related = [other for other in related if not other.name.endswith("create")]
    stems = (name, name.removesuffix("d"), name.removesuffix("ed"), name.removesuffix("ment"))
    named = [other for other in related if other.name in (f"{command.name} {stem}" for stem in stems)]
    related = [other for other in related if other.risk is not Risk.DESTRUCTIVE]
    named += [other for other in related if other.name.split()[-1] in stems]
    having = [other for other in related if len(name) > 3 and name in Spellings(other).names()]
    return next(iter(named or (having if len(having) == 1 else ())), None)
