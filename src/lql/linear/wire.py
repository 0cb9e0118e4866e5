"""What Linear's replies mean: data, or typed errors. A reply of any shape gives one or the other."""

import json
from contextlib import suppress
from typing import NamedTuple

from lql.errors import BlanketRefusal, Fault, LqlError
from lql.host.http import Response
from lql.model.results import Json, Row


class Problem(NamedTuple):
    """One entry of `errors`, with the keys that lead to the field that it concerns, when Linear says."""

    error: LqlError
    path: tuple[str, ...] = ()

    @property
    def alias(self) -> str | None:
        """That of the root field."""
        return self.path[0] if self.path else None


class UnknownCursor(LqlError):
    """Linear may refuse a cursor that it has only just given out."""


class Reply(NamedTuple):
    data: Row | None
    problems: list[Problem]

    def failure(self) -> LqlError:
        """Return every problem as one error, which has the type of the first."""
        first = self.problems[0].error
        first.message = " ".join(dict.fromkeys(problem.error.message for problem in self.problems[:5]))
        return first


_FAULTS = {
    "authentication error": Fault.BAD_KEY,
    "forbidden": Fault.FORBIDDEN,
    "feature not accessible": Fault.FORBIDDEN,
    "usage limit exceeded": Fault.USAGE_LIMIT,
    "ratelimited": Fault.RATE_LIMITED,
    "internal error": Fault.SERVER_ERROR,
    "lock timeout": Fault.SERVER_ERROR,
    "graphql error": Fault.INVALID_QUERY,
}
_CODES = {
    "RATELIMITED": Fault.RATE_LIMITED,
    "USAGE_LIMIT_EXCEEDED": Fault.USAGE_LIMIT,
    "FEATURE_NOT_ACCESSIBLE": Fault.FORBIDDEN,
    "FORBIDDEN": Fault.FORBIDDEN,
    "GRAPHQL_VALIDATION_FAILED": Fault.INVALID_QUERY,
}
_STATUS_FAULTS = {401: Fault.BAD_KEY, 403: Fault.FORBIDDEN, 408: Fault.SERVER_ERROR, 429: Fault.RATE_LIMITED}
_LONGEST_MESSAGE = 2000


def interpret(response: Response, now: float) -> Reply:
    """Read a response. `errors` counts before the status: a rate limit comes as a 400, and a missing issue as a 200."""
    body: Row = {}
    with suppress(ValueError, RecursionError):
        body = _object(json.loads(response.body, parse_constant=int))  # `int` refuses NaN, as JSON does
    data = body["data"] if isinstance(body.get("data"), dict) else None
    status_fault = _STATUS_FAULTS.get(response.status, Fault.SERVER_ERROR if response.status >= 500 else None)
    problems = [_problem(error, status_fault or Fault.REFUSED) for error in _objects(body.get("errors"))]
    if not problems and (response.status != 200 or data is None or body.get("errors")):
        message = f"The API answered HTTP {response.status} without a GraphQL result."
        data, problems = None, [Problem(LqlError(status_fault or Fault.BAD_REPLY, message))]
    for error, _ in problems:
        if error.fault is Fault.RATE_LIMITED:
            from lql.linear.rate_limits import seconds_to_wait

            error.retry_after = seconds_to_wait(response.headers, now)
    return Reply(data, problems)


def _problem(error: Row, fallback: Fault) -> Problem:
    extensions = _object(error.get("extensions"))
    technical = str(error.get("message", "Linear gave no reason."))
    fault = _FAULTS.get(str(extensions.get("type")).lower(), fallback)
    fault = _CODES.get(str(extensions.get("code")), fault)
    if technical.startswith("Entity not found"):  # it has no code of its own
        fault = Fault.NO_SUCH_OBJECT
    elif technical.startswith("conflict on insert"):
        fault = Fault.ID_TAKEN
    details = _objects(extensions.get("validationErrors"))
    constraints = [str(text) for detail in details for text in _object(detail.get("constraints")).values()]
    message = "; ".join(constraints) or str(extensions.get("userPresentableMessage") or technical)
    path = error["path"] if isinstance(error.get("path"), list) else []
    said = f"{technical} {message} {extensions.get('type')} {extensions.get('code')}".lower().replace("_", " ")
    return Problem(_error(fault, message[:_LONGEST_MESSAGE], said), tuple(key for key in path if isinstance(key, str)))


def _error(fault: Fault, message: str, said: str) -> LqlError:
    """`said` is all that Linear says of it, in lower case."""
    if fault is Fault.USAGE_LIMIT:
        return BlanketRefusal(fault, message)
    if fault is Fault.FORBIDDEN and "feature not accessible" in said:
        hint = "The workspace's subscription lacks this. Leave it out, or ask the user to upgrade it."
        return BlanketRefusal(fault, message, hint=hint)
    if fault is Fault.FORBIDDEN and "scope" in said:
        return BlanketRefusal(fault, message, hint="Ask the user for a key with that scope. Whose this is: lql whoami")
    return (UnknownCursor if "cursor not found" in said else LqlError)(fault, message)


def _object(value: Json) -> Row:
    return value if isinstance(value, dict) else {}


def _objects(value: Json) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
