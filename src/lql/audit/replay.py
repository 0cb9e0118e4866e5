"""Put the refused lines to a grammar, and write aliases for those that it refuses too."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lql.audit.misuse import Mistake
from lql.audit.redact import redact, redact_word
from lql.audit.tally import MistakeTally, Tally
from lql.audit.wording import Pattern

# Whether a grammar takes these arguments. It must run nothing.
Accepts = Callable[[Sequence[str]], bool]

_ALIAS_TABLES = {Pattern.INVENTED_FLAG: "flag-aliases", Pattern.MISSING_OPERATION: "command-aliases"}


@dataclass(frozen=True, slots=True)
class Replayed:
    """The lines that made one mistake. Its text is redacted."""

    example: str
    count: int
    now_work: int


def replay(tally: Tally, accepts: Accepts) -> list[Replayed]:
    """Those that still fail come first."""
    rows = []
    for seen in tally.mistakes.values():
        working = sum(count for args, count in seen.lines.items() if accepts(args))
        failing = sum(seen.lines[args] for args in _still_refused(seen, accepts))
        if working or failing:
            rows.append(Replayed(redact(seen.example), working + failing, working))
    return sorted(rows, key=lambda row: (row.now_work - row.count, -row.count, row.example))


def alias_config(tally: Tally, accepts: Accepts) -> str:
    """TOML for the flags and commands that are still refused. One whose meaning no correction showed is a comment."""
    tables: dict[str, dict[str, str]] = {table: {} for table in _ALIAS_TABLES.values()}
    for mistake, seen in sorted(tally.mistakes.items(), key=lambda item: -item[1].tokens):
        if mistake.pattern in _ALIAS_TABLES and (refused := _still_refused(seen, accepts)):
            aliases, typed = tables[_ALIAS_TABLES[mistake.pattern]], _spelling(mistake)
            mends = seen.replacement and any(accepts(_swapped(args, typed, seen.replacement)) for args in refused)
            name = redact_word(typed, seen.example)
            aliases[name] = aliases.get(name) or (redact(seen.replacement) if mends else "")
    sections = [
        "\n".join([f"[{table}]", *(_alias_line(name, meaning) for name, meaning in aliases.items())])
        for table, aliases in tables.items()
        if aliases
    ]
    return "\n\n".join(sections) or "# No flag or command in these logs needs an alias."


def _still_refused(seen: MistakeTally, accepts: Accepts) -> list[tuple[str, ...]]:
    """A line with `$ID` in it may be refused only because no shell expanded it, so it proves nothing."""
    return [args for args in seen.lines if not any("$" in arg for arg in args) and not accepts(args)]


def _spelling(mistake: Mistake) -> str:
    return mistake.word if mistake.pattern is Pattern.INVENTED_FLAG else f"{mistake.subcommand} {mistake.word}".strip()


def _swapped(args: Sequence[str], typed: str, meaning: str) -> list[str]:
    words = typed.split()
    for start, arg in enumerate(args):
        if list(args[start : start + len(words)]) == words:
            return [*args[:start], *meaning.split(), *args[start + len(words) :]]
        if arg.startswith(f"{typed}="):
            return [*args[:start], meaning + arg.removeprefix(typed), *args[start + 1 :]]
    return list(args)


def _alias_line(name: str, meaning: str) -> str:
    line = f"{json.dumps(name, ensure_ascii=False)} = {json.dumps(meaning, ensure_ascii=False)}"
    return line if meaning else f"# {line}  # no correction shows what was meant"
