"""Which version of a tool failed, where a log shows it."""

import re

from lql.audit.diagnosis.invocations import Invocation
from lql.audit.diagnosis.verdict import Outcome
from lql.audit.logs.calls import ShellCall

_NUMBER = r"v?(\d{1,4}(?:\.\d{1,4}){1,2}(?:-(?:alpha|beta|rc|dev)[.\d]{0,6})?)(?![\w.]*\w)"
_ASKING = (["--version"], ["-V"], ["-v"], ["version"])
_REPLACES_A_TOOL = re.compile(r"\b(?:install|reinstall|upgrade|self[ -]update|build|(\w*(?:env|vm|mise|asdf) \w+))\b")


class Versions:
    """Follows one log. A version holds for the failures around it, as far as a line that may have replaced the tool."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}
        self._waiting: dict[str, list[Invocation]] = {}

    def note(self, call: ShellCall, invocations: list[Invocation]) -> None:
        if (self._known or self._waiting) and (found := _REPLACES_A_TOOL.search(call.line)):
            for program in (name for name in {*self._known, *self._waiting} if found[1] or name in call.line):
                self._known.pop(program, None)
                self._waiting.pop(program, None)
        for one in invocations:
            if list(one.args[:1]) in _ASKING and one.outcome is Outcome.OK and (version := _printed(one.program, call)):
                self._known[one.program] = version
                for earlier in self._waiting.pop(one.program, ()):
                    earlier.version = version
            elif one.mistake or one.message:
                pinned = re.search(rf"(?<![\w-]){re.escape(one.program)}(?:@|==){_NUMBER}", call.line)
                one.version = pinned[1] if pinned else self._known.get(one.program, "")
                if not one.version:
                    self._waiting.setdefault(one.program, []).append(one)


def _printed(program: str, call: ShellCall) -> str:
    """The number after the program's name, or one that is all that a lone command printed."""
    named = rf"(?im)^(?:{re.escape(program)}(?:[ -]cli)?|client)[ /,:]+(?:version:? )?{_NUMBER}"
    alone = not re.search(r"[;|\n]|&&", call.line) and re.fullmatch(rf"(?i)\s*(?:version:? )?{_NUMBER}\s*", call.output)
    return found[1] if (found := re.search(named, call.output[:2000]) or alone) else ""
