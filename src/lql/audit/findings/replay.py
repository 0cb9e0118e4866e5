"""Parse the refused lines with today's grammar, and write aliases for those that it refuses too."""

import json
from collections import Counter
from collections.abc import Callable, Sequence

from lql.audit.diagnosis.wording import Pattern
from lql.audit.findings.evidence import Evidence, commonest
from lql.audit.findings.tally import Words
from lql.model.command import Aliases
from lql.model.results import Row

# Whether a grammar takes these arguments, once these aliases are added to it. It must run nothing.
Accepts = Callable[[Sequence[str], Aliases], bool]

_MAX_LINES = 200  # distinct lines of one mistake: replaying each takes milliseconds
_ALIAS_TABLES = {Pattern.INVENTED_FLAG: "flag-aliases", Pattern.MISSING_OPERATION: "command-aliases"}


def replay(causes: Sequence[Evidence], accepts: Accepts) -> list[Row]:
    """For each mistake, how many of its lines are now understood. Those that still fail come first."""
    rows: list[Row] = []
    for seen in causes:
        lines = _lines(seen)
        understood = {args for args in lines if accepts(args, Aliases())}
        working = sum(lines[args] for args in understood)
        failing = sum(count for args, count in lines.items() if args not in understood and _is_literal(args))
        if working or failing:
            rows.append({"example": seen.example.text, "count": working + failing, "now_work": working})
    return sorted(rows, key=lambda row: (row["now_work"] - row["count"], -row["count"], row["example"]))


def alias_config(causes: Sequence[Evidence], accepts: Accepts) -> str:
    """TOML for the flags and commands that are still refused. An alias that cannot be shown to work is a comment."""
    tables: dict[str, list[str]] = {table: [] for table in _ALIAS_TABLES.values()}
    for seen in sorted(causes, key=lambda seen: -seen.tokens):
        if seen.cause.has_name and (table := _ALIAS_TABLES.get(seen.cause.pattern)):
            refused = [args for args in _lines(seen) if _is_literal(args) and not accepts(args, Aliases())]
            if refused:
                tables[table].append(_alias_line(seen, refused, accepts))
    sections = ["\n".join([f"[{table}]", *lines]) for table, lines in tables.items() if lines]
    return "\n\n".join(sections) or "# No flag or command in these logs needs an alias."


def _lines(seen: Evidence) -> dict[Words, int]:
    lines = Counter(tuple(one.args) for one in seen.invocations if one.mistake and not one.needs_lookup)
    return dict(lines.most_common(_MAX_LINES))


def _is_literal(args: Sequence[str]) -> bool:
    """A line with `$ID` in it may be refused only because no shell expanded it, so that proves nothing."""
    return not any("$" in arg for arg in args)


def _alias_line(seen: Evidence, refused: Sequence[Words], accepts: Accepts) -> str:
    cause, meaning = seen.cause, seen.replacement or commonest(one.replacement for one in seen.invocations)
    path = "" if cause.pattern is Pattern.INVENTED_FLAG else cause.subcommand
    name, meaning = f"{path} {cause.word}".strip(), meaning and f"{path} {meaning}".strip()
    line = f"{json.dumps(name, ensure_ascii=False)} = {json.dumps(meaning, ensure_ascii=False)}"
    if not meaning:
        return f"# {line}  # no correction shows what was meant"
    if not seen.replacement:
        return f"# {line}  # too few sessions made this swap"
    alias = Aliases({name: meaning}) if cause.pattern is Pattern.INVENTED_FLAG else Aliases(commands={name: meaning})
    return line if any(accepts(args, alias) for args in refused) else f"# {line}  # no alias can mend these lines"
