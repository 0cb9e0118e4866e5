"""What crosses the wire, and what Linear's answers mean."""

import json
import math
from contextlib import suppress
from typing import NamedTuple

from lql.errors import Fault, LqlError
from lql.host.http import Response
from lql.model.results import Json, Row


class Problem(NamedTuple):
    """One entry of `errors`, with the alias of the root field that it concerns, when Linear says."""

    error: LqlError
    alias: str | None


class Reply(NamedTuple):
    data: Row | None
    problems: list[Problem]

    def failure(self) -> LqlError:
        """Every problem in one error, typed by the first."""
        first = self.problems[0].error
        first.message = " ".join(dict.fromkeys(problem.error.message for problem in self.problems[:5]))
        return first


_FAULTS = {
    "authentication error": Fault.BAD_KEY,
    "forbidden": Fault.FORBIDDEN,
    "feature not accessible": Fault.FORBIDDEN,
    "ratelimited": Fault.RATE_LIMITED,
    "internal error": Fault.SERVER_ERROR,
    "lock timeout": Fault.SERVER_ERROR,
    "graphql error": Fault.INVALID_QUERY,
}
_STATUS_FAULTS = {401: Fault.BAD_KEY, 403: Fault.FORBIDDEN, 408: Fault.SERVER_ERROR, 429: Fault.RATE_LIMITED}


def interpret(response: Response, now: float) -> Reply:
    """`errors` decides before the HTTP status does: a rate limit comes as a 400, a missing issue as a 200."""
    body: Json = None
    with suppress(ValueError):
        body = json.loads(response.body)
    fallback = _STATUS_FAULTS.get(response.status, Fault.SERVER_ERROR if response.status >= 500 else None)
    wait = _seconds_to_wait(response, now)
    if isinstance(body, dict):
        errors = [error for error in body.get("errors") or () if isinstance(error, dict)]
        if errors or (response.status == 200 and isinstance(body.get("data"), dict)):
            return Reply(body.get("data"), [_problem(error, fallback, wait) for error in errors])
    message = f"The API answered HTTP {response.status} without a GraphQL result."
    return Reply(None, [Problem(_error(fallback or Fault.BAD_REPLY, message, wait), None)])


def _problem(error: Row, fallback: Fault | None, wait: int) -> Problem:
    extensions = error.get("extensions") or {}
    technical = str(error.get("message", "Linear gave no reason."))
    fault = _FAULTS.get(str(extensions.get("type")).lower(), fallback or Fault.REFUSED)
    if extensions.get("code") == "RATELIMITED":
        fault = Fault.RATE_LIMITED
    elif technical.startswith("Entity not found"):  # it has no code of its own
        fault = Fault.NO_SUCH_OBJECT
    constraints = [
        text for detail in extensions.get("validationErrors") or () for text in detail.get("constraints", {}).values()
    ]
    message = "; ".join(constraints) or extensions.get("userPresentableMessage") or technical
    return Problem(_error(fault, message, wait), next(iter(error.get("path") or ()), None))


def _error(fault: Fault, message: str, wait: int) -> LqlError:
    return LqlError(fault, message, retry_after=wait if fault is Fault.RATE_LIMITED else None)


def _seconds_to_wait(response: Response, now: float) -> int:
    headers = response.headers
    if headers.get("retry-after", "").isdigit():
        return int(headers["retry-after"])
    resets = {
        name.removesuffix("reset"): int(at) for name, at in headers.items() if name.endswith("-reset") and at.isdigit()
    }
    spent = [at for quota, at in resets.items() if headers.get(f"{quota}remaining") == "0"]
    reset = max(spent, default=None) or min(resets.values(), default=None)
    return 60 if reset is None else max(1, math.ceil(reset / 1000 - now))
