"""Divide the tokens of a line's one output among the commands that could have printed them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lql.audit.diagnosis.verdict import Outcome, Verdict
from lql.audit.shell.commands import Command
from lql.audit.shell.programs import is_terse, shows_content
from lql.audit.tokens import estimate_tokens

_USAGE_ERROR_CHARS = 1500  # of a shared output, taken for a usage error and the help that follows it
_TERSE_TOKENS = 100
_BESIDE_CONTENT_TOKENS = 300  # for a command on a line with one that prints a whole file or diff
_TOKENS_PER_LINE = 25
_LINE_COUNT = re.compile(r"(?:-n ?|-)(\d{1,6})")
_DEFAULT_LINES = 10  # of head and tail


class Share(NamedTuple):
    tokens: int
    is_certain: bool  # no other command can have printed much of it


def share_output(verdicts: Sequence[Verdict], output: str) -> list[Share]:
    """A usage error goes to its cause. The rest is split evenly, but no command gets more than it can have printed."""
    tokens = estimate_tokens(output)
    if len(verdicts) == 1:
        return [Share(0 if verdicts[0].outcome is Outcome.NOT_RUN else tokens, True)]
    ran = [index for index, verdict in enumerate(verdicts) if verdict.outcome is not Outcome.NOT_RUN]
    sources = [index for index in ran if verdicts[index].command.prints_to_screen] or ran[-1:]
    refused = {index: verdict.error_start for index, verdict in enumerate(verdicts) if verdict.mistake}
    others = [index for index in sources if index not in refused]
    shares = [0] * len(verdicts)
    if others:
        for index, start in refused.items():
            end = min([start + _USAGE_ERROR_CHARS, *(later for later in refused.values() if later > start)])
            shares[index] = estimate_tokens(output[start:end])
    limits = _limits([verdict.command for verdict in verdicts], others or list(refused), tokens)
    left = max(0, tokens - sum(shares))
    for number, index in enumerate(sorted(limits, key=limits.__getitem__)):
        shares[index] = min(limits[index], left // (len(limits) - number))
        left -= shares[index]
    open_ended = [index for index, limit in limits.items() if limit > _TERSE_TOKENS]
    return [Share(share, len(limits) == 1 or open_ended == [index]) for index, share in enumerate(shares)]


def _limits(commands: Sequence[Command], sources: Sequence[int], tokens: int) -> dict[int, int]:
    """The most that each source can have printed. Some source printed it all, so the loosest limit is lifted."""
    if len(sources) <= 1:
        return dict.fromkeys(sources, tokens)
    limits = {index: min(tokens, _limit(commands, index, tokens)) for index in sources}
    content = [index for index in sources if shows_content(commands[index].program, commands[index].args)]
    if any(limits[index] == tokens for index in content):
        limits |= {index: min(limits[index], _BESIDE_CONTENT_TOKENS) for index in sources if index not in content}
    loosest = max(limits.values())
    return {index: tokens if limit == loosest else limit for index, limit in limits.items()}


def _limit(commands: Sequence[Command], index: int, tokens: int) -> int:
    if is_terse(commands[index].program, commands[index].args):
        return _TERSE_TOKENS
    for later in commands[index + 1 :]:
        if not later.place.filters:
            break
        if later.program == "wc":
            return _TOKENS_PER_LINE
        if later.program in ("head", "tail"):
            count = _LINE_COUNT.fullmatch(" ".join(later.args) or f"-{_DEFAULT_LINES}")
            return int(count[1]) * _TOKENS_PER_LINE if count else tokens
    return tokens
