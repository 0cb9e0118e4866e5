"""Parse the refused lines with today's grammar, and write aliases for those that it refuses too."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lql.audit.diagnosis.misuse import Mistake
from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import DASHED_OPERAND, NUMBER_AS_FLAG, VARIABLE, Evidence
from lql.audit.findings.tally import Tally
from lql.audit.redact import redact, redact_word
from lql.model.command import Aliases

# Whether a grammar takes these arguments, once these aliases are added to it. It must run nothing.
Accepts = Callable[[Sequence[str], Aliases], bool]

_ALIAS_TABLES = {Pattern.INVENTED_FLAG: "flag-aliases", Pattern.MISSING_OPERATION: "command-aliases"}


@dataclass(frozen=True, slots=True)
class Replayed:
    """The lines that made one mistake. Its text is redacted."""

    example: str
    count: int
    now_work: int


def replay(tally: Tally, accepts: Accepts) -> list[Replayed]:
    """For each mistake, how many of its lines are now understood. Those that still fail come first."""
    rows = []
    for seen in tally.mistakes.values():
        understood = {args for args in seen.lines if accepts(args, Aliases())}
        working = sum(seen.lines[args] for args in understood)
        failing = sum(count for args, count in seen.lines.items() if args not in understood and _is_literal(args))
        if working or failing:
            rows.append(Replayed(redact(seen.example), working + failing, working))
    return sorted(rows, key=lambda row: (row.now_work - row.count, -row.count, row.example))


def alias_config(tally: Tally, accepts: Accepts) -> str:
    """TOML for the flags and commands that are still refused. An alias that cannot be shown to work is a comment."""
    tables: dict[str, dict[str, str]] = {table: {} for table in _ALIAS_TABLES.values()}
    for (mistake, _), seen in sorted(tally.mistakes.items(), key=lambda item: -item[1].tokens):
        has_name = mistake.word not in ("", DASHED_OPERAND, NUMBER_AS_FLAG, VARIABLE)
        if has_name and mistake.pattern in _ALIAS_TABLES and (refused := _still_refused(seen, accepts)):
            lines, name = tables[_ALIAS_TABLES[mistake.pattern]], redact_word(_spelling(mistake), seen.example)
            if lines.get(name, "#").startswith("#"):
                lines[name] = _alias_line(mistake, name, seen, refused, accepts)
    sections = ["\n".join([f"[{table}]", *lines.values()]) for table, lines in tables.items() if lines]
    return "\n\n".join(sections) or "# No flag or command in these logs needs an alias."


def _still_refused(seen: Evidence, accepts: Accepts) -> list[tuple[str, ...]]:
    return [args for args in seen.lines if _is_literal(args) and not accepts(args, Aliases())]


def _is_literal(args: Sequence[str]) -> bool:
    """A line with `$ID` in it may be refused only because no shell expanded it, so that proves nothing."""
    return not any("$" in arg for arg in args)


def _spelling(mistake: Mistake) -> str:
    return mistake.word if mistake.pattern is Pattern.INVENTED_FLAG else f"{mistake.subcommand} {mistake.word}".strip()


def _alias_line(mistake: Mistake, name: str, seen: Evidence, refused: Sequence[Sequence[str]], accepts: Accepts) -> str:
    meaning = redact(seen.commonest_swap)
    line = f"{json.dumps(name, ensure_ascii=False)} = {json.dumps(meaning, ensure_ascii=False)}"
    if not meaning:
        return f"# {line}  # no correction shows what was meant"
    if not seen.replacement:
        return f"# {line}  # too few sessions made this swap"
    alias = Aliases({name: meaning}) if mistake.pattern is Pattern.INVENTED_FLAG else Aliases(commands={name: meaning})
    return line if any(accepts(args, alias) for args in refused) else f"# {line}  # no alias can mend these lines"
