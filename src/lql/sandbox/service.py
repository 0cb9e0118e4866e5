"""What stands between the server's sockets and the workspace: keys, latency, faults, stats and their control routes."""

import json
import math
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import fields, replace
from typing import NamedTuple

from lql.sandbox import refusals
from lql.sandbox.faults import Fault, Kind
from lql.sandbox.graph import Fields
from lql.sandbox.operations import Operation, read_operation
from lql.sandbox.refusals import Refusal
from lql.sandbox.responses import Response, json_response, refusal_response, text_response
from lql.sandbox.seed import Extras
from lql.sandbox.stats import Stats
from lql.sandbox.uploads import ASSET_ROUTE, UPLOAD_ROUTE
from lql.sandbox.workspace import GRAPHQL_ROUTE, Sandbox

_KEY_PREFIXES = ("lin_api_", "Bearer lin_oauth_")
_HANDSHAKE_ROUND_TRIPS = 2  # TCP, then TLS.


class Request(NamedTuple):
    method: str
    route: str
    headers: dict[str, str]
    """Names are in lower case."""
    body: bytes

    @property
    def is_control(self) -> bool:
        return self.route.startswith("/_")


class Service:
    def __init__(self, sandbox: Sandbox, latency_ms: int, stopping: threading.Event) -> None:
        self._sandbox = sandbox
        self._latency_ms = latency_ms
        self._stopping = stopping
        self._faults: list[Fault] = []
        self._faults_lock = threading.Lock()
        self.stats = Stats()

    def control(self, request: Request) -> Response:
        try:
            match request.method, request.route:
                case "GET", "/_stats":
                    pending = sum(fault.times != 0 for fault in self._faults)
                    return json_response(self.stats.as_json() | {"pending_faults": pending})
                case "POST", "/_graphql":
                    return self._sandbox.handle("POST", GRAPHQL_ROUTE, {}, request.body)
                case "POST", "/_reset":
                    self._reset(_json_object(request.body))
                case "POST", "/_fault":
                    self._faults.append(Fault.from_json(_json_object(request.body)))
                case _:
                    return text_response(404, f"No control route {request.method} {request.route}.")
        except ValueError as error:
            return json_response({"error": str(error)}, 400)
        return json_response({"ok": True})

    def answer(self, request: Request, stats: Stats, *, new_connection: bool) -> Response | None:
        """None means: close the connection without a word."""
        stats.count(connections=new_connection, requests=request.route == GRAPHQL_ROUTE, bytes_in=len(request.body))
        self._stopping.wait(self._latency_ms / 1000 * (1 + new_connection * _HANDSHAKE_ROUND_TRIPS))
        is_upload = request.route.startswith(UPLOAD_ROUTE)
        if not is_upload and not request.headers.get("authorization", "").startswith(_KEY_PREFIXES):
            return refusal_response(refusals.unauthenticated())
        if (request.method, request.route) == ("POST", GRAPHQL_ROUTE):
            return self._graphql(request, stats)
        if is_upload or request.route.startswith(ASSET_ROUTE):
            fault = self._draw(["upload" if is_upload else "asset"])
            return self._deliver(fault, stats, lambda: self._transfer(request, stats, is_upload))
        return self._sandbox.handle(*request)

    def _graphql(self, request: Request, stats: Stats) -> Response | None:
        try:
            operation = read_operation(request.body)
        except Refusal as refusal:
            return refusal_response(refusal)
        fault = self._draw(["graphql", "mutation" if operation.is_mutation else "query", *operation.root_fields])
        stats.record(operation)
        return self._deliver(fault, stats, lambda: self._execute(operation, fault, stats))

    def _execute(self, operation: Operation, fault: Fault | None, stats: Stats) -> Response:
        result = self._sandbox.run(operation, fault.intercept if fault and fault.tampers else None)
        stats.count(mutations=result.mutations_applied)
        if fault and fault.kind is Kind.PARTIAL:
            errors = [*result.payload.get("errors", []), refusals.internal().formatted]
            result = replace(result, payload=result.payload | {"errors": errors})
        return result.response()

    def _transfer(self, request: Request, stats: Stats, is_upload: bool) -> Response:
        response = self._sandbox.handle(*request)
        if response.status == 200:
            stats.count(uploads=is_upload, downloads=not is_upload)
        return response

    def _draw(self, traits: Collection[str]) -> Fault | None:
        with self._faults_lock:
            return next((fault for fault in self._faults if fault.draws(traits)), None)

    def _deliver(self, fault: Fault | None, stats: Stats, execute: Callable[[], Response]) -> Response | None:
        if not fault:
            return execute()
        if fault.kind is Kind.RATE_LIMIT:
            return _rate_limit_response(fault.seconds)
        if fault.kind is Kind.REDIRECT:
            return Response(fault.status, {"Location": fault.location}, b"")
        response = None if fault.kind in (Kind.DROP_BEFORE, Kind.HTTP_BEFORE, Kind.HANG_BEFORE) else execute()
        if fault.kind in (Kind.HANG_BEFORE, Kind.HANG_AFTER):
            stats.count(hanging=1)
            self._stopping.wait(fault.seconds)
            stats.count(hanging=-1)
        if fault.kind in (Kind.HTTP_BEFORE, Kind.HTTP_AFTER):  # As from a gateway, which speaks no GraphQL.
            return Response(fault.status, {"Content-Type": "text/html"}, b"<h1>Error %d</h1>" % fault.status)
        return None if fault.kind is Kind.DROP_AFTER else response

    def _reset(self, options: Fields) -> None:
        sizes = [size.name for size in fields(Extras)]
        for name, value in options.items():
            if name not in ("data", "latency_ms", *sizes) or not isinstance(value, int) or value < 0:
                raise ValueError(f"{name}={value!r} is not an option of a reset")
        if options.get("data", True):
            self._sandbox.reset(**{name: options[name] for name in sizes if name in options})
        self._latency_ms = options.get("latency_ms", self._latency_ms)
        self._faults = []
        self.stats = Stats()  # A request still in flight goes on counting into the old one.


def _json_object(body: bytes) -> Fields:
    value = json.loads(body or b"{}")
    if not isinstance(value, dict):
        raise ValueError("the body must be a JSON object")
    return value


def _rate_limit_response(seconds: float) -> Response:
    headers = {
        "Retry-After": str(math.ceil(seconds)),
        "X-RateLimit-Requests-Limit": "2500",
        "X-RateLimit-Requests-Remaining": "0",
        "X-RateLimit-Requests-Reset": str(round((time.time() + seconds) * 1000)),
    }
    return json_response({"errors": [refusals.rate_limited().formatted]}, 400, headers)
