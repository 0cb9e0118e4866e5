"""Which version of a tool failed, where a log shows it."""

import re

from lql.audit.diagnosis.invocations import Invocation
from lql.audit.diagnosis.verdict import Outcome
from lql.audit.logs.calls import ShellCall

_NUMBER = r"v?(\d{1,4}(?:\.\d{1,4}){1,2}(?:-(?:alpha|beta|rc|dev)[.\d]{0,6})?)(?![\w.]*\w)"
_ASKING = re.compile(r"--version|-[Vv]|version(?: --client)?")
_PROJECTS_VERSION = re.compile(r"\b(?:bun|hatch|npm|pnpm|rye|yarn) version")
_REPLACES_TOOL = re.compile(r"\b(?:(?:re)?install|upgrade|self[ -]update|build|(?<!-)(\w*(?:env|vm|mise|asdf) \w+))\b")


class Versions:
    """Follows one log. A version holds for the failures after it, as far as a line that may have replaced the tool."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def note(self, call: ShellCall, invocations: list[Invocation]) -> None:
        if self._known and (found := _REPLACES_TOOL.search(call.line)):
            self._known = {name: it for name, it in self._known.items() if not (found[1] or name in call.line)}
        for one in invocations:
            has_asked = _ASKING.fullmatch(" ".join(one.args)) and not _PROJECTS_VERSION.search(one.typed)
            if has_asked and one.outcome is Outcome.OK and (version := _printed(one.program, call)):
                self._known[one.program] = version
            elif one.mistake or one.message:
                pinned = re.search(rf"(?<![\w-]){re.escape(one.program)}(?:@|==){_NUMBER}", call.line)
                one.version = pinned[1] if pinned else self._known.get(one.program, "")


def _printed(program: str, call: ShellCall) -> str:
    """The number after the program's name, or one that is all that a lone command printed."""
    named = rf"(?im)^(?:{re.escape(program)}(?:[ -]cli)?|client)[ /,:]+(?:version:? )?{_NUMBER}"
    alone = not re.search(r"[;|\n]|&&", call.line) and re.fullmatch(rf"(?i)\s*(?:version:? )?{_NUMBER}\s*", call.output)
    return found[1] if (found := re.search(named, call.output[:2000]) or alone) else ""
