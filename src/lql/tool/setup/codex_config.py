"""The variable that Codex's config.toml gives to commands. It is edited as text, so comments and layout stay."""

import re
import tomllib
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.model.results import Row
from lql.runtime.answers import UNASKED_READS
from lql.tool.setup.edits import VARIABLE_ENTRY, Edit, own_variable, text_of

_POLICY = "shell_environment_policy"
_PAIR = f'{UNASKED_READS} = "1"'
_TABLE = f"[{_POLICY}.set]\n{_PAIR}\n"
_PLACES = (
    (rf"(?m)^\[{_POLICY}\.set\].*\n", f"{_PAIR}\n"),
    (r"\bset *= *\{(?=\s*\})", _PAIR),
    (r"\bset *= *\{", f"{_PAIR}, "),
)
"""Where a config may set other variables already, and what to put in there."""


def of_config(path: Path, *, remove: bool) -> Edit:
    before = text_of(path)
    try:
        value, others = _variable_and_others(before)
        is_passed_on = _is_passed_on(others[_POLICY])
    except (ValueError, AttributeError, TypeError) as error:
        raise _refusal(path, f"is not valid settings: {error}", "Mend that file") from None
    if not remove and (own := own_variable(value)):
        return Edit(path, before, [], own)
    if not (remove or is_passed_on):
        raise _refusal(path, f"keeps {UNASKED_READS} from commands", f"Include it under [{_POLICY}]")
    if (value == "1") != remove:
        return Edit(path, before, [])
    for text in _without_variable(before) if remove else _with_variable(before):
        with suppress(tomllib.TOMLDecodeError):
            if _variable_and_others(text) == (None if remove else "1", others):
                return Edit(path, text, [VARIABLE_ENTRY])
    by_hand = f"Take {_PAIR} out of {_POLICY}.set" if remove else f"Put {_PAIR} in {_POLICY}.set"
    raise _refusal(path, "has a layout that lql cannot edit", by_hand)


def _with_variable(text: str) -> list[str]:
    places = ((found.end(), added) for pattern, added in _PLACES for found in re.finditer(pattern, text))
    return [f"{text}\n{_TABLE}" if text else _TABLE, *(text[:at] + added + text[at:] for at, added in places)]


def _without_variable(text: str) -> list[str]:
    return [text.replace(added, "") for added in (f"\n{_TABLE}", _TABLE, f"{_PAIR}\n", f"{_PAIR}, ", _PAIR)]


def _variable_and_others(text: str) -> tuple[object, Row]:
    config = tomllib.loads(text)
    return config.setdefault(_POLICY, {}).setdefault("set", {}).pop(UNASKED_READS, None), config


def _is_passed_on(policy: Row) -> bool:
    """A list of the variables to include also applies to those that the config sets."""
    filters = policy.get("filters", {})
    included = [*policy.get("include_only", ()), *(name for name, action in filters.items() if action == "include")]
    return not included or any(fnmatchcase(UNASKED_READS, pattern.upper()) for pattern in included)


def _refusal(path: Path, problem: str, remedy: str) -> LqlError:
    message = f"{path} {problem}. Nothing was changed."
    return LqlError(Fault.UNREADABLE_FILE, message, hint=f"{remedy}, then run this again.")
