"""What the sandbox answers with, whether or not a socket is involved."""

import json
from typing import NamedTuple

from lql.sandbox.refusals import Refusal


class Response(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


def json_response(payload: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    # A lone surrogate has no UTF-8 form; its backslash escape happens to be its JSON form.
    body = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
    return Response(status, {"Content-Type": "application/json; charset=utf-8", **(headers or {})}, body)


def text_response(status: int, text: str) -> Response:
    return Response(status, {"Content-Type": "text/plain; charset=utf-8"}, f"{text}\n".encode(errors="replace"))


def refusal_response(refusal: Refusal) -> Response:
    return json_response({"errors": [refusal.formatted]}, refusal.status)
