"""The served sandbox without its sockets: keys, latency, faults, stats and the routes that control them."""

import gzip
import json
import math
import re
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lql.sandbox import refusals
from lql.sandbox.faults import Fault, Kind
from lql.sandbox.graph import Fields
from lql.sandbox.oauth import OAUTH_ROUTE, Authority
from lql.sandbox.operations import Operation, read_operation
from lql.sandbox.refusals import Refusal
from lql.sandbox.responses import Response, json_response, refusal_response, text_response
from lql.sandbox.seed import Extras
from lql.sandbox.stats import Stats
from lql.sandbox.uploads import ASSET_ROUTE, UPLOAD_ROUTE
from lql.sandbox.workspace import GRAPHQL_ROUTE, Sandbox

_KEY_PREFIXES = ("lin_api_", "Bearer lin_oauth_")
_NAMING_KEY = re.compile(r"lin_api(?:_workspace_([a-z0-9-]+))?(?:_user_([a-z0-9.-]+))?")
_HANDSHAKE_ROUND_TRIPS = 2  # TCP, then TLS.
_MIN_GZIP_BYTES = 256
_HOURLY_REQUESTS = 2500


class Request(NamedTuple):
    method: str
    route: str
    headers: dict[str, str]
    """Names are in lower case."""
    body: bytes
    """Of a GET, its query."""

    @property
    def is_control(self) -> bool:
        return self.route.startswith("/_")


class Service:
    """Answers the server's requests. Tests may also call it directly, with a `wait` that does not really sleep."""

    def __init__(
        self,
        folder: Path | None,
        origin: str = "https://sandbox.invalid",
        latency_ms: int = 0,
        wait: Callable[[float], object] = time.sleep,
    ) -> None:
        self._sandbox = Sandbox(folder, origin)
        self._other_workspaces: dict[str, Sandbox] = {}
        self._origin = origin
        self._authority = Authority()
        self._latency_ms = latency_ms
        self.wait = wait
        self._faults: list[Fault] = []
        self._lock = threading.Lock()
        self.stats = Stats()

    def control(self, request: Request) -> Response:
        try:
            match request.method, request.route:
                case "GET", "/_stats":
                    pending = sum(fault.times != 0 for fault in self._faults)
                    return json_response(self.stats.as_json() | {"pending_faults": pending})
                case "POST", "/_graphql":
                    workspace, user = self._caller(str(_json_object(request.body).get("key", "")))
                    return workspace.run(read_operation(request.body), user=user).response()
                case "POST", "/_reset":
                    self._reset(_json_object(request.body))
                case "POST", "/_expire_tokens":
                    self._authority.expire_tokens()
                case "POST", "/_fault":
                    self._faults.append(Fault.from_json(_json_object(request.body)))
                case _:
                    return text_response(404, f"No control route {request.method} {request.route}.")
        except Refusal as refusal:
            return refusal_response(refusal)
        except ValueError as error:
            return json_response({"error": str(error)}, 400)
        return json_response({"ok": True})

    def answer(self, request: Request, connection_age: float | None = None) -> Response | None:
        """Return the response, or None if the connection is to be closed without one.

        On a connection's first request, `connection_age` is the seconds since it was accepted. Its handshake ran
        meanwhile, so a client that connects early waits only for what is left of it.
        """
        stats, round_trip = self.stats, self._latency_ms / 1000
        is_new = connection_age is not None
        stats.count(connections=is_new, requests=request.route == GRAPHQL_ROUTE, bytes_in=len(request.body))
        if round_trip:
            handshake = 0 if connection_age is None else max(0, _HANDSHAKE_ROUND_TRIPS * round_trip - connection_age)
            self.wait(handshake + round_trip)
        try:
            response = self._route(request, stats)
        except Refusal as refusal:
            response = refusal_response(refusal)
        if response:
            response = _compressed(request, response)
            stats.count(bytes_out=len(response.body))
        return response

    def _route(self, request: Request, stats: Stats) -> Response | None:
        if request.route.startswith(UPLOAD_ROUTE):
            return self._deliver(self._next_fault(["upload"]), stats, lambda: self._upload(request, stats))
        if request.route.startswith(OAUTH_ROUTE):
            stats.count(token_requests=request.route == f"{OAUTH_ROUTE}token")
            answer = partial(self._authority.handle, request.method, request.route, request.body)
            return self._deliver(self._next_fault(["oauth"]), stats, answer)
        key = request.headers.get("authorization", "")
        grant = self._authority.grant_of(key)
        if not (grant or key.startswith(_KEY_PREFIXES)):
            raise refusals.unauthenticated()
        workspace, user = (self._sandbox, grant.app) if grant else self._caller(key)
        if (request.method, request.route) == ("POST", GRAPHQL_ROUTE):
            return self._graphql(read_operation(request.body), workspace, user, stats)
        if request.route.startswith(ASSET_ROUTE):
            return self._deliver(self._next_fault(["asset"]), stats, lambda: _download(workspace, request, stats))
        return workspace.handle(*request)

    def _caller(self, key: str) -> tuple[Sandbox, str | None]:
        """Return the workspace and user that a key names, as in `lin_api_workspace_client_user_bob`."""
        named = _NAMING_KEY.match(key)
        url_key, user = named.groups() if named else (None, None)
        if not url_key:
            return self._sandbox, user
        with self._lock:
            if url_key not in self._other_workspaces:
                self._other_workspaces[url_key] = Sandbox(None, self._origin, url_key)
            return self._other_workspaces[url_key], user

    def _graphql(self, operation: Operation, workspace: Sandbox, user: str | None, stats: Stats) -> Response | None:
        fault = self._next_fault(["graphql", "mutation" if operation.is_mutation else "query", *operation.root_fields])
        stats.record(operation)

        def execute() -> Response:
            result = workspace.run(operation, fault, user)
            stats.count(mutations=result.mutations_applied)
            if fault and fault.kind is Kind.PARTIAL:
                errors = [*result.payload.get("errors", []), refusals.internal().formatted]
                result = replace(result, payload=result.payload | {"errors": errors})
            response = result.response()
            return response._replace(headers=response.headers | _quota(max(1, _HOURLY_REQUESTS - stats.requests)))

        return self._deliver(fault, stats, execute)

    def _upload(self, request: Request, stats: Stats) -> Response:
        """Hand the file to the workspace that granted the upload, which the request has no key to name."""
        for workspace in (self._sandbox, *self._other_workspaces.values()):
            response = workspace.handle(*request)
            if response.status != 404:
                break
        stats.count(uploads=response.status == 200)
        return response

    def _next_fault(self, tags: Collection[str]) -> Fault | None:
        with self._lock:
            return next((fault for fault in self._faults if fault.fires_on(tags)), None)

    def _hang(self, seconds: float, stats: Stats) -> None:
        stats.count(hanging=1)
        self.wait(seconds)
        stats.count(hanging=-1)

    def _deliver(self, fault: Fault | None, stats: Stats, execute: Callable[[], Response]) -> Response | None:
        if not fault:
            return execute()
        if fault.kind is Kind.RATE_LIMIT:
            return _rate_limit_response(fault)
        if fault.kind is Kind.REDIRECT:
            return Response(fault.status, {"Location": fault.location}, b"")
        if fault.kind is Kind.DELAY:
            self._hang(fault.seconds, stats)
        response = None if fault.kind in (Kind.DROP_BEFORE, Kind.HTTP_BEFORE, Kind.HANG_BEFORE) else execute()
        if fault.kind in (Kind.HANG_BEFORE, Kind.HANG_AFTER):
            self._hang(fault.seconds, stats)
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
            self._other_workspaces, self._authority = {}, Authority()
        self._latency_ms = options.get("latency_ms", self._latency_ms)
        self._faults = []
        self.stats = Stats()  # A request still in flight goes on counting into the old one.


def _json_object(body: bytes) -> Fields:
    value = json.loads(body or b"{}")
    if not isinstance(value, dict):
        raise ValueError("the body must be a JSON object")
    return value


def _download(workspace: Sandbox, request: Request, stats: Stats) -> Response:
    response = workspace.handle(*request)
    stats.count(downloads=response.status == 200)
    return response


def _compressed(request: Request, response: Response) -> Response:
    """Compress a GraphQL answer if the client accepts that. Files are sent as they are, like a storage host's."""
    wanted = request.route == GRAPHQL_ROUTE and "gzip" in request.headers.get("accept-encoding", "")
    if not wanted or len(response.body) < _MIN_GZIP_BYTES:
        return response
    body = gzip.compress(response.body, compresslevel=3)
    return Response(response.status, response.headers | {"Content-Encoding": "gzip"}, body)


def _quota(remaining: int) -> dict[str, str]:
    return {"X-RateLimit-Requests-Limit": str(_HOURLY_REQUESTS), "X-RateLimit-Requests-Remaining": str(remaining)}


def _rate_limit_response(fault: Fault) -> Response:
    headers = _quota(0) | {"X-RateLimit-Requests-Reset": str(round((time.time() + fault.seconds) * 1000))}
    if fault.retry_after:
        headers["Retry-After"] = str(math.ceil(fault.seconds))
    return json_response({"errors": [refusals.rate_limited().formatted]}, 400, headers)
