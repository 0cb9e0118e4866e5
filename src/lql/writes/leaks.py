"""Keeping secrets out of what is sent to Linear, where every member and integration could read them."""

import re
from base64 import b64decode
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from lql.errors import Fault, LqlError
from lql.model.command import ALLOW_SECRET
from lql.model.secrets import secrets_in
from lql.model.values import SHORTEST_KEY
from lql.writes.steps import Step


class LeakCheck(NamedTuple):
    """`allows_tokens` is the caller's word that an alarm is false. That cannot be so of lql's own `keys`.

    `typed` are the line's values, by the names of their options. A secret is reported where the caller gave it.
    """

    keys: Collection[str]
    allows_tokens: bool
    typed: Sequence[tuple[str, str]] = ()

    def check_steps(self, steps: Iterable[Step]) -> None:
        for step in (step for step in steps if step.state.unfinished):
            for name, wanted in step.want.items():
                if isinstance(wanted.value, str):
                    stored = str(step.before[name].value) if name in step.before else ""
                    self.check(wanted.value, f"The {name} of the {step.kind_name.replace('_', ' ')}", stored, name)

    def check(self, text: str, what: str, stored: str = "", field: str | None = None) -> None:
        """What the `stored` text holds already is no leak, so an edit beside it goes through."""
        text, stored = _readable(text), _readable(stored)
        for key in self.keys:
            if len(key) >= SHORTEST_KEY and key in text and key not in stored:
                what, _, field = self._origin(key) or (what, text, field)
                message = f"{what} holds the key that lql itself uses. Nothing was written."
                raise LqlError(
                    Fault.SECRET_IN_TEXT, message, hint="Take it out, and run the command again.", field=field
                )
        for secret in () if self.allows_tokens else (found[0] for found in secrets_in(text)):
            if secret not in stored:
                what, text, field = self._origin(secret) or (what, text, field)
                line, start = text.count("\n", 0, text.index(secret)) + 1, secret[: 10 if secret[0] == "-" else 4]
                message = f"{what} seems to hold a secret, on line {line}: {start}... Nothing was written."
                hint = f"Take it out, and run the command again. If it is no secret, add {ALLOW_SECRET.flag}."
                raise LqlError(Fault.SECRET_IN_TEXT, message, hint=hint, field=field)

    def _origin(self, secret: str) -> tuple[str, str, str] | None:
        """What to call the typed value that holds the secret, that value, and its option."""
        texts = ((name, _readable(text)) for name, text in self.typed)
        return next(((f"The value for {name}", text, name) for name, text in texts if secret in text), None)


def _readable(text: str) -> str:
    """Without what hides a secret from a pattern but not from a reader: escapes, colours, UTF-16's zeros, base64."""
    plain = re.sub(r"(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[\d;]*[A-Za-z]|\x00|\\(?=_)", "", unquote(text))
    plain = re.sub(r"(?i)(?<=\bbasic )(?:[a-z\d+/]{4}){5,}(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=)?", _decoded, plain)
    return re.sub(r"\\(?:t|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})", " ", plain)


def _decoded(credentials: re.Match[str]) -> str:
    """HTTP's basic authorization, as `curl -v` and git's traces print it."""
    return b64decode(credentials[0]).decode("latin-1")
