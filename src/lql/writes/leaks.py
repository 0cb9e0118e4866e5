"""Keeping secrets out of what is sent to Linear, where every member and integration could read them."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple
from urllib.parse import unquote

from lql.errors import Fault, LqlError
from lql.model.command import ALLOW_SECRET
from lql.model.secrets import secrets_in
from lql.model.values import SHORTEST_KEY
from lql.writes.steps import Step


class LeakCheck(NamedTuple):
    """`allows_tokens` is the caller's word that an alarm is false. That cannot be so of lql's own `keys`."""

    keys: Collection[str]
    allows_tokens: bool

    def check_steps(self, steps: Iterable[Step]) -> None:
        for step in (step for step in steps if step.state.unfinished):
            for name, wanted in step.want.items():
                if isinstance(wanted.value, str):
                    stored = str(step.before[name].value) if name in step.before else ""
                    self.check(wanted.value, f"The {name} of the {step.kind_name.replace('_', ' ')}", stored, name)

    def check(self, text: str, what: str, stored: str = "", field: str | None = None) -> None:
        """What the `stored` text holds already is no leak, so an edit beside it goes through."""
        text, stored = _readable(text), _readable(stored)
        if any(len(key) >= SHORTEST_KEY and key in text and key not in stored for key in self.keys):
            message = f"{what} holds the key that lql itself uses. Nothing was written."
            raise LqlError(Fault.SECRET_IN_TEXT, message, hint="Take it out, and run the command again.", field=field)
        for found in () if self.allows_tokens else secrets_in(text):
            if found[0] not in stored:
                line, start = text.count("\n", 0, found.start()) + 1, found[0][: 10 if found[0][0] == "-" else 4]
                message = f"{what} seems to hold a secret, on line {line}: {start}... Nothing was written."
                hint = f"Take it out, and run the command again. If it is no secret, add {ALLOW_SECRET.flag}."
                raise LqlError(Fault.SECRET_IN_TEXT, message, hint=hint, field=field)


def _readable(text: str) -> str:
    """Without what hides a secret from a pattern but not from a reader: escapes, colours and UTF-16's zeros."""
    plain = re.sub(r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[\d;]*[A-Za-z]|\x00|\\(?=_)", "", unquote(text))
    return re.sub(r"\\(?:t|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})", " ", plain)
