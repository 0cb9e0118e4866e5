"""Turn the evidence into changes that a maintainer could make."""

from dataclasses import dataclass
from enum import StrEnum

from lql.audit.misuse import Mistake, flags_and_values
from lql.audit.redact import redact, redact_word
from lql.audit.shell.programs import RELAYS
from lql.audit.tally import OUTPUT_BUDGET, Evidence, MistakeTally, Tally
from lql.audit.wording import Pattern
from lql.model.words import resembles


class Change(StrEnum):
    ALIAS = "alias"
    ADD_FLAG = "add_flag"
    ADD_VALUE = "add_value"
    ADD_OPERATION = "add_operation"
    DEFAULT = "default"
    TRIM = "trim"


@dataclass(frozen=True, slots=True)
class Proposal:
    """All of its text is redacted."""

    change: Change
    command: str
    advice: str
    tokens: int
    count: int
    inferred: int
    sessions: int
    example: str


def propose(tally: Tally) -> list[Proposal]:
    """Dearest first."""
    proposals = [
        _proposal(*_remedy(mistake, seen), mistake.program, mistake.subcommand, seen, seen.inferred)
        for mistake, seen in tally.mistakes.items()
        if not _is_unknown_name(mistake, seen)
    ]
    proposals += [
        _proposal(Change.TRIM, f"trim output to {OUTPUT_BUDGET} tokens", program, subcommand, output.excess, 0)
        for (program, subcommand), output in tally.outputs.items()
        if output.excess.count and program not in RELAYS  # those print just what they are asked for
    ]
    return sorted(proposals, key=lambda proposal: (-proposal.tokens, proposal.command, proposal.advice))


def command_name(program: str, subcommand: str) -> str:
    return redact(f"{program} {subcommand}".strip())


def _proposal(change: Change, advice: str, program: str, subcommand: str, seen: Evidence, inferred: int) -> Proposal:
    command, example = command_name(program, subcommand), redact(seen.example)
    return Proposal(change, command, advice, seen.tokens, seen.count, inferred, len(seen.sessions), example)


def _is_unknown_name(mistake: Mistake, seen: MistakeTally) -> bool:
    """A label or user that a server lacked is nothing that the tool could accept."""
    return mistake.pattern is Pattern.INVENTED_VALUE and not seen.lines and not seen.replacement


def _may_be_second_best(mistake: Mistake, seen: MistakeTally) -> bool:
    """One swap of a switch for an unlike one may be what the agent settled for, not what it meant."""
    if mistake.pattern is not Pattern.INVENTED_FLAG or seen.replacements[seen.replacement] > 1:
        return False
    has_value = any(flag == mistake.word for args in seen.lines for flag, _ in flags_and_values(args))
    return not (has_value or resembles(mistake.word, seen.replacement))


def _remedy(mistake: Mistake, seen: MistakeTally) -> tuple[Change, str]:
    word = redact_word(mistake.word, seen.example)
    flag = redact(mistake.flag)
    if seen.replacement:
        # Redacted in the place of the word that it replaced, which may be a secret's.
        meant = redact_word(seen.replacement, seen.example.replace(mistake.word, seen.replacement))
        meant = meant.removeprefix(f"{mistake.subcommand} ")
        if _may_be_second_best(mistake, seen):
            return Change.ADD_FLAG, f"add {word}, or accept it as an alias of {meant}"
        return Change.ALIAS, f"accept {flag and f'{flag} '}{word} as an alias of {meant}"
    match mistake.pattern:
        case Pattern.INVENTED_FLAG:
            return Change.ADD_FLAG, f"add the flag {word}"
        case Pattern.INVENTED_VALUE:
            return Change.ADD_VALUE, f"add the value {word} to {flag}" if flag else f"accept the argument {word}"
        case Pattern.MISSING_OPERATION:
            return Change.ADD_OPERATION, f"add the operation {word}"
        case _:
            return Change.DEFAULT, f"give {word or 'the missing argument'} a default"
