"""Running another line of lql within this one, so that it meets the same policy, journal and checks as if typed."""

import io
import json
import math
from collections.abc import Callable
from typing import TypeVar

from lql.errors import Fault, LqlError
from lql.model.results import Row
from lql.runtime.session import Session

T = TypeVar("T")
PATIENCE = 300
"""Seconds for which Linear may be out of reach before a worker gives up."""
_LONGEST_PAUSE = 60


def run(session: Session, words: list[str]) -> Row:
    """Return the line's data, or raise its error. Its warnings become this run's."""
    out, err = io.BytesIO(), io.BytesIO()
    stdout, stderr = io.TextIOWrapper(out), io.TextIOWrapper(err)
    host = session.settings.host_for_further_runs()._replace(stdin=None, stdout=stdout, stderr=stderr)
    code = session.run_line([*words, "--format", "json"], host)
    said = err.getvalue().decode().split("\n")[:-1]
    for prefix, _, text in (line.partition(": ") for line in said):
        if prefix == "warning":
            session.console.warn(text)
    if code:
        fields = json.loads(said[-1])["error"]
        told = {"hint": fields["hint"], "param": fields.get("param"), "retry_after": fields.get("retry_after_seconds")}
        raise LqlError(Fault[fields["subtype"].upper()], fields["message"], **told)
    return dict(json.loads(out.getvalue())["data"])


def patiently(session: Session, call: Callable[[], T], seconds: float = PATIENCE) -> T:
    """Call again after a passing fault, for so long. A line that is run again finishes its write."""
    clock, pause = session.host.clock, 1
    end = clock.monotonic() + seconds
    while True:
        try:
            return call()
        except LqlError as error:
            will_pass = error.retryable or (error.retry_after and seconds == math.inf)  # as a policy's hour does
            if not will_pass or clock.monotonic() >= end:
                raise
            session.console.warn(f"{error.message} Trying again.")
            clock.sleep(max(pause, error.retry_after or 0))  # not paced as polls are, since a lease may be running out
            pause = min(pause * 2, _LONGEST_PAUSE)
