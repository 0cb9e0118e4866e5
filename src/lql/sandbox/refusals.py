"""Linear's errors, in the shapes that clients have to recognise."""

from typing import Any

from graphql import GraphQLError


class Refusal(GraphQLError):
    """An entry of `errors`. Its `status` is the HTTP status only if it ends the request before execution."""

    def __init__(self, message: str, type_: str, code: str, status: int, shown: str = "", **details: Any) -> None:
        extensions = {
            "type": type_,
            "code": code,
            "statusCode": status,
            "userError": status < 500,
            "userPresentableMessage": shown or message,
        }
        super().__init__(message, extensions=extensions | details)
        self.status = status


def bad_input(message: str, shown: str = "") -> Refusal:
    return Refusal(message, "invalid input", "INPUT_ERROR", 400, shown)


def not_found(kind: str) -> Refusal:
    return bad_input(f"Entity not found: {kind}", f"Could not find referenced {kind}.")


def id_taken(kind: str, id_: str) -> Refusal:
    return bad_input(f"conflict on insert of {kind}", f"Entity {kind} with id {id_} already exists.")


def bad_value(argument: str, constraint: str, problem: str) -> Refusal:
    shown = f"{argument} {problem}"
    details = [{"property": argument, "constraints": {constraint: shown}}]
    return Refusal("Argument Validation Error", "invalid input", "INVALID_INPUT", 400, shown, validationErrors=details)


def bad_query(message: str) -> Refusal:
    return Refusal(message, "graphql error", "GRAPHQL_VALIDATION_FAILED", 400)


def too_complex(points: float, cap: int) -> Refusal:
    return bad_input("Query too complex", f"The query costs {points:g} points; the limit is {cap}.")


def forbidden(message: str) -> Refusal:
    return Refusal(message, "forbidden", "FORBIDDEN", 403)


def no_scope(scope: str) -> Refusal:
    return forbidden(f"Invalid scope: `{scope}` required")


def usage_limit() -> Refusal:
    shown = "You've exceeded the free issue limit for this workspace."
    return Refusal("usage limit exceeded", "usage limit exceeded", "USAGE_LIMIT_EXCEEDED", 400, shown)


def not_in_plan(feature: str) -> Refusal:
    return Refusal(f"{feature} needs the Enterprise plan.", "feature not accessible", "FEATURE_NOT_ACCESSIBLE", 400)


def unknown_cursor() -> Refusal:
    return bad_input("cursor not found", "Could not find cursor.")


def unauthenticated() -> Refusal:
    return Refusal("Authentication required, not authenticated", "authentication error", "AUTHENTICATION_ERROR", 401)


def rate_limited() -> Refusal:
    return Refusal("Rate limit exceeded. Only 2500 requests are allowed per hour.", "ratelimited", "RATELIMITED", 429)


def internal(message: str = "Internal server error") -> Refusal:
    return Refusal(message, "internal error", "INTERNAL_SERVER_ERROR", 500)
