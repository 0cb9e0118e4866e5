"""Find the text that taught a mistake: a skill, instruction file or prompt with the refused word beside the tool."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from lql.audit.diagnosis.misuse import Mistake
from lql.audit.diagnosis.wording import Pattern
from lql.audit.logs.instructions import PROMPT, Instruction
from lql.audit.shell.programs import is_flag

_NEARBY_CHARS = 400
_MAX_MENTIONS = 50  # looked at in one text

# No list of warnings is whole, so a text must also tell its reader to run the line, or give it as code.
_TELLS = re.compile(r"(?i)\b(?:run|use|call|pass|try|with|using|via|execute|example|usage)s?\b")
_WARNS = re.compile(
    r"(?i)(?:n't|(?<![\w-])(?:never|avoid|instead of|rather than|not|no|wrong|bad|mistakes?|fails|unsupported"
    r"|deprecated|(?:is|was|been) (?:now|removed|renamed|replaced|invalid)|unknown|implement))(?![\w-]| forget)|❌"
)
_LEAD_IN = re.compile(r"^ *#.*|^.*: *$", re.MULTILINE)  # a heading, a comment, or what introduces a list
_NEXT_CLAUSE = r"(?:(?<=\w)[,.]| (?:and|then|or|but|with|before|after|using)) (?!-|with -)"
_ARGUMENTS = rf"""(?>"[^"\n]*"|'[^'\n]*'|(?!&&| \| |{_NEXT_CLAUSE})[^`;\n])*?"""  # the rest of one command
_LINE_START = r"(?:^\s*(?:\d+[→\t:]\s*)?(?:\$ )?|\$\(|[&|] )"  # a file that was read has line numbers
_COMMAND_END = r" *(?:$|\d?>|[|&;)])"
_PROSE = r"[^`\n]{0,80}"


def find_source(mistake: Mistake, words: Sequence[str], typed: str, instructions: Sequence[Instruction]) -> str:
    """The source of the first text that showed the mistake; a file counts before a prompt.

    `typed` is the refused command, and `words` are the bare words that its arguments start with.
    """
    is_left_out = mistake.pattern is Pattern.MISSING_REQUIRED and not (mistake.empty and is_flag(mistake.word))
    # What a text left out shows only where it has the whole command.
    sought = typed if is_left_out else mistake.word
    candidates = [one for one in instructions if sought and sought in one.text and mistake.program in one.text]
    if not candidates:
        return ""
    use = re.compile(f"{_LINE_START}{re.escape(typed)}{_COMMAND_END}") if is_left_out else _use_of(mistake, words)
    sources = [one.source for one in candidates if any(_tells(use, *at) for at in _lines(one.text, sought))]
    return next((source for source in sources if source != PROMPT), "".join(sources[:1]))


def _use_of(mistake: Mistake, words: Sequence[str]) -> re.Pattern[str]:
    """A pattern for the mistake as a text would show it."""
    path = "".join(rf"(?: +-\S+(?: [^\s`-]\S*)?)*? +{re.escape(word)}" for word in mistake.subcommand.split())
    tool, end = rf"(?<![\w.-]){re.escape(mistake.program)}", r"(?![\w-])"
    command, word = f"{tool}{path}{end}", f"{re.escape(mistake.word)}{end}"
    if mistake.pattern is not Pattern.MISSING_OPERATION and (further := words[len(mistake.subcommand.split()) :]):
        command += f"(?! (?!{re.escape(further[0])}{end})[a-z])"  # it may be a subcommand, whose siblings differ
    if mistake.empty:
        return re.compile(rf"""{command}{_ARGUMENTS} {word}(?:[ =](?:"?\$|"["<]|'')|=?(?:{_COMMAND_END}|`| +--))""")
    if mistake.pattern is Pattern.INVENTED_FLAG:
        # Also in prose: "run `ship save` with `--id`", "pass `--id` to `ship save`", "ship's `--id`".
        named = f"(?:{command}[^`\n]*|{tool})`"
        forms = [
            f"{command}{_ARGUMENTS}[ \\[]{word}",
            f"{named}{_PROSE}`{word}",
            f"{tool}(?:'s)?(?: with)? `?{word}",
            f"(?:`{word}[^`\n]*`{_PROSE}`|(?<![\\w-]){word} (?:to|for|with) ){command}",
        ]
        return re.compile("|".join(forms))
    if mistake.flag:
        return re.compile(rf"{command}{_ARGUMENTS} {re.escape(mistake.flag)}[ =]['\"]?(?:[\w-]+,)*{word}")
    # A bare word has to be written as a command: "make sure" teaches nobody to run `make sure`.
    return re.compile(rf"(?:^\s*|[`(\"/]|\$ |&& |\b(?:[Rr]un|[Uu]se|[Cc]all):? ){command} +{word}")


def _lines(text: str, word: str) -> Iterator[tuple[str, str]]:
    """What leads in to each line that has the word, and that line, joined to those that it continues."""
    for found in islice(re.finditer(re.escape(word), text), _MAX_MENTIONS):
        before = text[max(0, found.start() - _NEARBY_CHARS) : found.start()].replace("\\\n", " ")
        after = text[found.start() : found.end() + _NEARBY_CHARS].replace("\\\n", " ")
        above, _, start = before.rpartition("\n")
        yield "".join(_LEAD_IN.findall(above)[-1:]), start + after.partition("\n")[0]


def _tells(use: re.Pattern[str], lead_in: str, line: str) -> bool:
    if not (found := use.search(line)):
        return False
    clause = re.split(r"[.;] ", line[: found.start() + 1])[-1] + re.split(r"[.;] ", line[found.start() + 1 :])[0]
    is_code = not re.search(r"`|^\|", line) and re.search(f"{_LINE_START}$", line[: found.start()])
    is_told = _TELLS.search(f"{lead_in} {line[: found.end()]}")
    return bool(is_code or is_told) and not _WARNS.search(f"{lead_in} {clause}")
