"""The closed catalogue of everything that can go wrong, and the one exception that carries it."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import Any

EXIT_CODES = {
    "api": 1,
    "not_found": 1,
    "validation": 2,
    "auth": 3,
    "config": 3,
    "network": 4,
    "rate_limit": 4,
    "internal": 5,
    "conflict": 6,
    "unverified": 7,
    "policy": 8,
}


class Fault(Enum):
    """A subtype: its type, what it means, and the hint to give when the raiser has no better one."""

    REFUSED = "api", "Linear refused the request.", "Correct what the message names, then run it again."
    ID_TAKEN = "api", "Linear has, or has had, an object with the id of a new one.", "Run it again."
    BAD_REPLY = "api", "The reply was not what the API promises.", "lql doctor"
    USAGE_LIMIT = (
        "api",
        "The workspace has reached a limit of its subscription.",
        "Ask the user to upgrade Linear's subscription or to make room, as by archiving issues. Then run it again.",
    )
    OUT_OF_DATE = "api", "Linear's API no longer has something that the answer needs.", "lql upgrade"
    PARTIAL_FAILURE = "api", "Some items of a batch failed, for differing reasons.", "Each outcome is on stdout."

    NO_SUCH_OBJECT = "not_found", "Linear has no such issue or other object.", 'lql search "words of its title"'
    NO_SUCH_OP = "not_found", "The journal has no such write.", "lql log"

    UNKNOWN_COMMAND = "validation", "No command has that name.", "lql --help"
    UNKNOWN_FLAG = "validation", "The command has no such flag.", "lql --help"
    AMBIGUOUS_FLAG = "validation", "A word on a write has two plausible readings.", "Spell the flag out."
    MISSING_ARGUMENT = "validation", "Something required was not given.", "lql --help"
    UNEXPECTED_ARGUMENT = "validation", "A word has no place in the command.", "lql --help"
    CONFLICTING_ARGUMENTS = "validation", "Two arguments cannot both hold.", "Keep one of them."
    INVALID_VALUE = "validation", "A value is malformed or out of range.", "lql --help"
    UNKNOWN_NAME = "validation", "No team, state, label, user or the like has that name.", "lql --help"
    AMBIGUOUS_NAME = "validation", "Several things have that name.", "Use the full name."
    OTHER_WORKSPACE = "validation", "A URL is of another workspace.", "Ask the user for a key of that workspace."
    TOO_MANY_MATCHES = "validation", "A bulk change selects more issues than --max allows.", "Narrow the condition."
    RETIRED_TEAM = "validation", "The config retires that team.", "lql teams"
    ALREADY_EXISTS = "validation", "The name or file is taken.", "Choose another name."
    UNREADABLE_FILE = "validation", "A file is missing, too large, or not UTF-8 text.", "Check the path."
    UNWRITABLE_FILE = "validation", "A file cannot be written.", "Choose another path."
    INVALID_PLAN = "validation", "A plan file has faults; nothing was written.", "Correct it and run the line again."
    INVALID_QUERY = "validation", "A GraphQL document or jq expression is wrong.", "Correct it and run it again."
    SECRET_IN_TEXT = "validation", "A write holds the key, or what looks like a token.", "Take it out."
    NOT_REVERSIBLE = "validation", "The write cannot be undone or sent again.", "lql log"
    CANNOT_BRANCH = "validation", "git cannot switch to the issue's branch.", "Mend that, or leave out --branch."
    NOT_AVAILABLE = "validation", "This way of calling lql cannot do that.", "Ask the user to run it in a terminal."

    MISSING_KEY = "auth", "No API key is set.", "Set LINEAR_API_KEY, or log in: lql auth login"
    BAD_KEY = "auth", "Linear does not accept the key.", "Check LINEAR_API_KEY or the login, then run: lql doctor"
    WRONG_WORKSPACE = "auth", "The key is not of the pinned workspace.", "Ask the user for a key of that workspace."
    FORBIDDEN = "auth", "The key may not do this.", "Use a key with that permission; to see whose this is: lql whoami"

    BAD_CONFIG = "config", "A config file or environment variable is invalid.", "Correct it, then run: lql doctor"
    KEY_COMMAND_FAILED = "config", "The [auth] command gave no key.", "Run that command by hand, or set LINEAR_API_KEY."
    BAD_STATE = "config", "The state folder cannot be used.", "Point LQL_STATE_DIR at another folder."
    CHECK_FAILED = "config", "A check of lql doctor failed.", "Each check is on stdout."
    MISSING_EXTRA = "config", "An optional package is not installed.", "Install it as the message says."
    CANNOT_UPGRADE = "config", "This copy cannot be upgraded from its source.", "Reinstall it from a git clone or URL."

    UNREACHABLE = "network", "No connection could be made; nothing was sent.", "Check the network, then run: lql doctor"
    NO_REPLY = "network", "The connection broke or timed out.", "Run it again."
    SERVER_ERROR = "network", "Linear failed on its side.", "Run it again shortly."
    STALE_READ = "network", "Linear's reads have not caught up with what it has done.", "Run it again shortly."

    RATE_LIMITED = "rate_limit", "The quota is used up for longer than lql waits.", "Wait, then run it again."

    BUG = "internal", "A bug in lql.", "Run it again with LQL_DEBUG=1 and report the traceback."

    EXPECTATION_FAILED = "conflict", "The condition of --expect does not hold.", "Read it again before deciding."
    TEXT_MISMATCH = "conflict", "The text to edit was not found exactly once.", "Read the text again."
    CHANGED_SINCE = "conflict", "Linear changed since the pull, or since the write to retry or undo.", "Read it again."
    DUPLICATE = "conflict", "What the line would create exists already.", "Work on the one that exists."
    CLAIMED = "conflict", "Another agent holds the issue, or it is not free to claim.", "lql next --claim"
    NOT_CLAIMED = "conflict", "The issue to release is not held by this agent.", "lql brief"
    TIMED_OUT = "conflict", "What lql wait was waiting for did not happen in time.", "Run it again to go on waiting."
    LOCKED = "conflict", "Another process kept the object locked.", "Run it again."

    NOT_STORED = "unverified", "Linear answered, but does not hold what was asked.", "Read it again."
    OUTCOME_UNKNOWN = "unverified", "A mutation was sent and its effect cannot be read.", "lql log"
    CLAIM_FAILED = (
        "unverified",
        "lql verify found a write or an assertion that does not hold.",
        "Each verdict is on stdout.",
    )

    DENIED = "policy", "The user's policy forbids this write.", "Ask the user. Do not work around the policy."

    def __init__(self, type_: str, meaning: str, hint: str) -> None:
        self.type, self.meaning, self.hint = type_, meaning, hint

    @property
    def subtype(self) -> str:
        return self.name.lower()

    @property
    def retryable(self) -> bool:
        return self.type in ("network", "rate_limit") or self in (Fault.LOCKED, Fault.OUTCOME_UNKNOWN)


class LqlError(Exception):
    """A typed error.

    Layers that know nothing of flags say what is at fault with `field`, `given` and `candidates`; the application
    turns those into `param` and a corrected command. `details` are printed as further fields of the error.
    `needs` has the value with which an option would have passed, by its name. That is never offered as a flag.
    """

    def __init__(
        self,
        fault: Fault,
        message: str,
        *,
        hint: str | None = None,
        param: str | None = None,
        field: str | None = None,
        given: str | None = None,
        candidates: Sequence[str] = (),
        retry_after: int | None = None,
        needs: dict[str, str] | None = None,
        **details: Any,
    ) -> None:
        super().__init__(message)
        self.fault, self.message, self.hint, self.param = fault, message, hint, param
        self.field, self.given, self.candidates = field, given, list(candidates)
        self.retry_after, self.needs, self.details = retry_after, needs or {}, details
        self.data: Any = None
        """From `lql.run`: what the command line would have printed before the error, such as a batch's outcomes."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Let it cross from a worker process, which pickles it."""
        return LqlError, (self.fault, self.message), vars(self)

    @property
    def type(self) -> str:
        return self.fault.type

    @property
    def subtype(self) -> str:
        return self.fault.subtype

    @property
    def retryable(self) -> bool:
        return self.fault.retryable

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.fault.type]

    def fields(self) -> dict[str, Any]:
        """The error as users see it, in the order they see it."""
        fields = {
            "message": self.message,
            "type": self.fault.type,
            "subtype": self.fault.subtype,
            "param": self.param,
            "retryable": self.fault.retryable or None,
            "retry_after_seconds": self.retry_after,
            **self.details,
            "hint": _on_one_line(self.hint or self.fault.hint),
        }
        return {name: value for name, value in fields.items() if value is not None}


class BlanketRefusal(LqlError):
    """A refusal for the key's scope or the workspace's plan. It would meet the rest of a batch too."""


class FieldUnavailable(LqlError):
    """A field was read from an object for which Linear would not give it."""


def _on_one_line(hint: str) -> str:
    """A line break in someone's name must not start a second command when the hint is pasted. Quoted, it is text."""

    def without_break(found: re.Match[str]) -> str:
        return found[0] if found["quoted"] else " ".join(found[0].splitlines()) or " "

    is_one_line = "\n" not in hint and "\r" not in hint
    return hint if is_one_line else re.sub(r"""(?s)(?P<quoted>'[^']*'|"'")|(?<=\s)#.*|[\r\n]""", without_break, hint)
