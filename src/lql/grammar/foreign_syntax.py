"""Filters and fields that other tools write inside one argument, as flags."""

import re
from collections.abc import Callable, Sequence

_QUALIFIER = r"""(?<!\S)(-?)(is|no|state|status|label|assignee|author|team|project|milestone|sort):("[^"]*"|\S+)"""
_COMPARISON = r"""([A-Za-z_]+)(?:\.(?:name|key|type))? ?(!=|~=|<=|>=|==|[=:<>]) ?["']?([^"'=]+)["']?"""


def from_search(words: Sequence[str]) -> list[str]:
    """gh's `--search "is:open label:Bug crash"` as `--open --label=Bug --search=crash`."""
    return _translated(words, ("--search", "-S", "--query"), _qualifiers)


def from_filter(words: Sequence[str]) -> list[str]:
    """`--filter "state != Done and due < friday"` as `--not-state=Done --due=<friday`."""
    return _translated(words, ("--filter", "--where", "--jql"), _comparisons)


def from_json(text: str) -> list[str]:
    """`{"state": "Done", "due": null}` as `--state=Done --clear-due`. Anything but such a flat object gives none."""
    if not text.lstrip().startswith("{"):
        return []
    import json

    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        return []
    pairs = [(key, each) for key, value in fields.items() for each in (value if isinstance(value, list) else [value])]
    if [] in fields.values() or any(isinstance(value, dict | list) for _, value in pairs):
        return []
    return [f"--clear-{key}" if value is None else f"--{key}={value}" for key, value in pairs]


def _translated(words: Sequence[str], flags: Sequence[str], translate: Callable[[str], list[str] | None]) -> list[str]:
    result: list[str] = []
    for word in words:
        flag, equals, text = word.partition("=")
        if equals and flag in flags:
            result += translate(text) or [word]
        elif result and result[-1] in flags and (translation := translate(word)):
            result[-1:] = translation
        else:
            result.append(word)
    return result


def _qualifiers(text: str) -> list[str] | None:
    flags = []
    for negated, key, value in re.findall(_QUALIFIER, text):
        prefix, value = "--not-" if negated else "--", value.strip('"')
        if value != "issue":
            flags.append({"is": f"{prefix}{value}", "no": f"{prefix}no-{value}"}.get(key, f"{prefix}{key}={value}"))
    if sum(flag.startswith("--label=") for flag in flags) > 1:
        flags.append("--all-labels")
    rest = " ".join(re.sub(_QUALIFIER, "", text).split())
    return [*flags, f"--search={rest}"] if flags and rest else flags


def _comparisons(text: str) -> list[str] | None:
    flags = []
    for part in re.split(r"(?i) and |[, ] ?(?=\w+[=:])", text):
        if not (found := re.fullmatch(_COMPARISON, part.strip())):
            return None
        key, operator, value = found.groups()
        bound = operator if operator[0] in "<>" else ""
        flags.append(f"--not-{key}={value}" if operator == "!=" else f"--{key}={bound}{value}")
    return flags
