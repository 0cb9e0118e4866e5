"""Telling an odd reply from a bug in lql.

Handlers trust a reply to have the shape that Linear's schema promises, and fail in any number of ways when it does not.
Checking every reply would cost each call the import of a GraphQL library. So the replies are only kept, and are checked
against the sandbox's copy of the schema once something has failed unexpectedly.
"""

import json
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from lql.host.http import Response, Transport
from lql.model.results import Json

if TYPE_CHECKING:
    from graphql import GraphQLResolveInfo, GraphQLSchema

_MOST_BYTES_KEPT = 16_000_000
_SCALAR_TYPES: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("String", "ID", "DateTime", "TimelessDate"), str),
    **dict.fromkeys(("Int", "Float"), (int, float)),
    "Boolean": bool,
}


class RecentReplies:
    """The run's latest GraphQL requests, each with its reply."""

    def __init__(self) -> None:
        self._exchanges: deque[tuple[bytes, bytes]] = deque()
        self._size = 0

    def recording(self, transport: Transport) -> Transport:
        """Return a transport that also keeps what passes through it."""

        def send(method: str, url: str, headers: Mapping[str, str], body: bytes) -> Response:
            response = transport(method, url, headers, body)
            if method == "POST" and response.status == 200:
                while self._size > _MOST_BYTES_KEPT:
                    self._size -= sum(map(len, self._exchanges.popleft()))
                self._exchanges.append((body, response.body))
                self._size += len(body) + len(response.body)
            return response

        return send

    def find_oddity(self) -> str | None:
        """Say where a reply breaks the schema, or return None if they all keep to it."""
        if not self._exchanges:
            return None
        schema = known_schema()
        return next(filter(None, (_oddity(schema, *exchange) for exchange in reversed(self._exchanges))), None)


def known_schema() -> "GraphQLSchema":
    """The part of Linear's schema that lql uses."""
    from graphql import build_ast_schema

    from lql.sandbox import sdl

    return build_ast_schema(sdl.document(), assume_valid=True)


def _oddity(schema: "GraphQLSchema", request: bytes, reply: bytes) -> str | None:
    """Execute the request with the reply as its source, so that the library checks every null and list."""
    from graphql import GraphQLError, execute_sync, parse

    with suppress(ValueError, LookupError, TypeError, RecursionError, GraphQLError):  # no data: the client saw to that
        asked, data = json.loads(request), json.loads(reply)["data"]
        result = execute_sync(
            schema, parse(asked["query"]), data, variable_values=asked["variables"], field_resolver=_checked_value
        )
        for error in result.errors or ():
            if data is not None and error.path:
                field = ".".join(map(str, error.path[1:])) or "its top level"
                return f"it has a missing, null or malformed value at {field}"
    return None


def _checked_value(source: Json, info: "GraphQLResolveInfo[None]", **_: Json) -> Json:
    """Return one field of the reply. Raises if it is missing, or is not the scalar that it should be."""
    from graphql import get_nullable_type, is_enum_type

    value, type_ = source[info.path.key], get_nullable_type(info.return_type)
    expected = str if is_enum_type(type_) else _SCALAR_TYPES.get(str(type_), object)
    if value is not None and not isinstance(value, expected):
        return TypeError(info.field_name)  # graphql-core reports a returned exception as a raised one
    if isinstance(value, str):
        value.encode()  # half of a surrogate pair cannot be printed
        if str(type_) in ("DateTime", "TimelessDate"):
            datetime.fromisoformat(value)
    return value
