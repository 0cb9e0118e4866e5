"""The commands of a shell line, each with what the line's exit code can say about it."""

from dataclasses import dataclass
from typing import NamedTuple

from lql.audit.shell.programs import QUIET, TEXT_TOOLS, is_plausible_name, program_name
from lql.audit.shell.syntax import Group, Item, Simple, parse, unquote
from lql.audit.shell.wrappers import inline_script_at, wrapped_at

_MAX_WRAPPERS = 8


class Place(NamedTuple):
    """Where a command stands in its line."""

    sets_status: bool = True  # had it failed, the line would have
    conditional: bool = False  # after `||` or in a branch: it may not have run
    redirected: bool = False  # its output is captured or goes to a file
    filters: bool = False  # it reads from a pipe
    needs: int | None = None  # the command that had to succeed for it to run


@dataclass(slots=True)
class Command:
    program: str
    args: list[str]
    text: str  # as typed, without redirections
    place: Place
    wraps: bool = False  # it only runs the next command; `args` are then its own

    @property
    def prints_to_screen(self) -> bool:
        """Whether it can be the origin of some of the line's output."""
        is_filter = self.place.filters and self.program in TEXT_TOOLS
        return not (self.wraps or is_filter or self.place.redirected or self.program in QUIET)


class _Pipeline(NamedTuple):
    operator: str  # the operator before it
    stages: list[Simple | Group]


def find_commands(line: str) -> list[Command]:
    """Every command, in the order in which they start."""
    finder = _CommandFinder()
    finder.run(parse(line), Place())
    return finder.commands


class _CommandFinder:
    def __init__(self) -> None:
        self.commands: list[Command] = []
        self._errexit = False
        self._pipefail = False
        self._shells = 0

    def run(self, items: list[Item], outer: Place) -> None:
        pipelines = _pipelines(items)
        needs = outer.needs
        for index, (operator, stages) in enumerate(pipelines):
            if not (operator == "&&" or (operator == ";" and self._errexit)):
                needs = outer.needs
            sets_status = outer.sets_status and self._sets_status(pipelines, index)
            before = len(self.commands)
            for position, stage in enumerate(stages):
                place = Place(
                    sets_status and (self._pipefail or position == len(stages) - 1),
                    outer.conditional or operator == "||",
                    outer.redirected or stage.redirected,
                    outer.filters or position > 0,
                    needs,
                )
                self._stage(stage, place)
            if len(self.commands) > before and operator != "||":
                needs = len(self.commands) - 1

    def _sets_status(self, pipelines: list[_Pipeline], index: int) -> bool:
        """True if only `&&` stands between this pipeline and the end of the line."""
        operator = next((one.operator for one in pipelines[index + 1 :] if one.operator != "&&"), "")
        return not operator or (operator == ";" and self._errexit)

    def _stage(self, stage: Simple | Group, place: Place) -> None:
        if isinstance(stage, Group):
            inner = place._replace(
                sets_status=place.sets_status and not stage.hides_status,
                conditional=place.conditional or stage.conditional,
            )
            self.run(stage.items, inner)
            return
        for substitution in stage.substitutions:
            self._stage(substitution, place._replace(redirected=True, filters=False))
        self._command(stage.words, place, wrappers=0)

    def _command(self, words: list[str], place: Place, wrappers: int) -> None:
        if not words:
            return
        program, args = program_name(unquote(words[0])), list(map(unquote, words[1:]))
        if not is_plausible_name(program):
            return
        command = Command(program, args, " ".join(words), place)
        self.commands.append(command)
        if program == "set":
            self._errexit |= any(arg == "errexit" or (arg.startswith("-") and "e" in arg) for arg in args)
            self._pipefail |= "pipefail" in args
        elif wrappers + self._shells >= _MAX_WRAPPERS:
            return
        elif (start := wrapped_at(program, args)) is not None:
            self._command(words[start + 1 :], self._enter(command, start), wrappers + 1)
        elif (start := inline_script_at(program, args)) is not None:
            self._shells += 1
            self.run(parse(args[start]), self._enter(command, start))
            self._shells -= 1

    def _enter(self, wrapper: Command, own_args: int) -> Place:
        wrapper.args, wrapper.wraps = wrapper.args[:own_args], True
        return wrapper.place._replace(needs=len(self.commands) - 1)


def _pipelines(items: list[Item]) -> list[_Pipeline]:
    pipelines: list[_Pipeline] = []
    operator = ";"
    for item in items:
        if operator == "|" and pipelines and not isinstance(item, str):
            pipelines[-1].stages.append(item)
        elif not isinstance(item, str):
            pipelines.append(_Pipeline(operator, [item]))
        operator = item if isinstance(item, str) else ";"
    if operator == "&":  # a line that ends in the background exits 0 whatever happens there
        pipelines.append(_Pipeline(operator, []))
    return pipelines
