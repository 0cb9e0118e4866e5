"""What is known about how one command of a line went."""

from dataclasses import dataclass
from enum import StrEnum

from lql.audit.diagnosis.misuse import Mistake
from lql.audit.diagnosis.usage_errors import UsageError
from lql.audit.shell.commands import Command


class Outcome(StrEnum):
    OK = "ok"
    FAILED = "failed"
    MASKED = "masked"
    UNKNOWN = "unknown"
    NOT_RUN = "not_run"


@dataclass(slots=True, eq=False)
class Verdict:
    command: Command
    outcome: Outcome | None = None  # None until decided
    message: str = ""  # what the command said was wrong
    mistake: Mistake | None = None
    usage_error: UsageError | None = None  # the refusal, if its wording is in the table
    chain: str = ""  # the commands that the message may be from, if several
