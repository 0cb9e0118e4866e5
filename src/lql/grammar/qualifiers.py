"""GitHub's search syntax, which gh's users put in `list --search`, as flags."""

import re
from collections.abc import Sequence

_QUALIFIER = r"""(?<!\S)(-?)(is|no|state|status|label|assignee|author|team|project|milestone|sort):("[^"]*"|\S+)"""
_FLAGS = ("--search", "-S", "--query")


def as_flags(words: Sequence[str]) -> list[str]:
    """`--search "is:open label:Bug crash"` as `--open --label=Bug --search=crash`."""
    result: list[str] = []
    for word in words:
        flag, equals, text = word.partition("=")
        if not (equals and flag in _FLAGS):
            flag, text = (result[-1], word) if result and result[-1] in _FLAGS else ("", "")
        if not (found := re.findall(_QUALIFIER, text)):
            result.append(word)
            continue
        if text is word:
            result.pop()  # its flag
        result += [_flag(bool(negated), key, value.strip('"')) for negated, key, value in found if value != "issue"]
        rest = " ".join(re.sub(_QUALIFIER, "", text).split())
        if rest:
            result.append(f"--search={rest}")
    return result


def _flag(negated: bool, key: str, value: str) -> str:
    prefix = "--not-" if negated else "--"
    return {"is": f"{prefix}{value}", "no": f"{prefix}no-{value}"}.get(key, f"{prefix}{key}={value}")
