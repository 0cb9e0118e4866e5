"""Read the usage text that a program prints with its help or an error."""

import re
from itertools import takewhile
from typing import NamedTuple

from lql.audit.shell.commands import Command
from lql.audit.shell.programs import TAKES_FILES, is_same_program, leading_words, program_name

_SEARCHED_CHARS = 3000
_USAGE = re.compile(r"\n {0,2}(?:[Uu]sage:|USAGE:?)\s+(?P<program>[\w./-]+)(?P<rest>.*(?:\n {2,}\S.*){0,3})")
_WORDS = re.compile(r"(?: [a-z][\w:-]*(?!\S))*")
_TAKES_COMMAND = re.compile(
    r"(?: (?!\[(?:sub)?command)\[[^\]\n]*\])* (?:[\[<]?(?:sub)?command\b|\{[\w,-]+\} \.\.\.)", re.IGNORECASE
)
_ENDS_IN_FILES = re.compile(r"(?is)(?!.*command).*(?<![\w-])(?:file|path|src)\w*[>\]]* ?\.\.\.\]?\s*")


class Usage(NamedTuple):
    """The usage text of a command that was typed."""

    words: tuple[str, ...]  # the subcommand that it describes
    is_group: bool  # it goes on with a further subcommand
    start: int
    groups: tuple[tuple[str, ...], ...] = ()  # what it shows to have subcommands: `exec` in `ship exec save`


def find_usage(command: Command, output: str) -> Usage | None:
    """The usage text near the start of the output that is about this command, or about a group that it is in."""
    typed = leading_words(command.program, command.args)
    for found in _USAGE.finditer("\n" + output[:_SEARCHED_CHARS]):
        if not is_same_program(command.program, program_name(found["program"])):
            continue
        first, *others = found["rest"].split("\n")
        named = "".join(_WORDS.findall(first)[:1])
        # Some usage lines name their operands in lower case, so only the words that were typed count.
        words = tuple(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(typed, named.split(), strict=False)))
        if named and not words:
            continue
        prefix = " ".join((found["program"], *words))
        forms = [" ".join([found["program"], *found["rest"].split()]), *map(str.strip, others)]  # it may wrap
        is_group = any(form.startswith(prefix) and _TAKES_COMMAND.match(form, len(prefix)) for form in forms)
        groups = tuple(words[:length] for length in range(1, len(words) + is_group))
        takes_files = not (words or is_group) and _ENDS_IN_FILES.fullmatch(found["rest"])
        return Usage(words, is_group, found.start(), (TAKES_FILES,) if takes_files else groups)
    return None


def mentions(text: str, word: str) -> bool:
    """Whether the text has this flag or word whole: `--stat` is not in `--status`, but is in `--[no-]stat`."""
    if word.startswith("--") and f"--[no-]{word[2:].removeprefix('no-')}" in text:
        return True
    return word in text and bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text))
