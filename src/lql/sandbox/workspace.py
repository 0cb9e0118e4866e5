"""The sandbox as its callers see it: requests in, responses out, no socket."""

from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from lql.sandbox import refusals, uploads
from lql.sandbox.faults import Fault, Kind
from lql.sandbox.operations import Operation, Result, execute, read_operation
from lql.sandbox.refusals import Refusal
from lql.sandbox.responses import Response, refusal_response, text_response
from lql.sandbox.seed import DEFAULT_URL_KEY, Extras, seed
from lql.sandbox.store import FileStore, MemoryStore, Store

__all__ = ["GRAPHQL_ROUTE", "Response", "Sandbox"]

GRAPHQL_ROUTE = "/graphql"


class Sandbox:
    """A workspace kept in `folder` and seeded on first use. Threads may share one; processes may share the folder.

    With no folder it is kept in memory. `base_url` is the origin of the upload and asset URLs that it hands out.
    Workspaces with different `url_key`s have the same names and numbers, but their own ids and URLs.
    """

    def __init__(
        self, folder: Path | None, base_url: str = "https://sandbox.invalid", url_key: str = DEFAULT_URL_KEY
    ) -> None:
        first_records = partial(seed, Extras(), url_key)
        self._store: Store = FileStore(folder, first_records) if folder else MemoryStore(first_records)
        self._url_key = url_key
        self._base_url = base_url.rstrip("/")

    def handle(self, method: str, path: str, headers: Mapping[str, str], body: bytes) -> Response:
        """Answer one HTTP request. Raises only `SandboxError`."""
        route = path.partition("?")[0]
        headers = {name.lower(): value for name, value in headers.items()}
        if method == "POST" and route == GRAPHQL_ROUTE:
            try:
                return self.run(read_operation(body)).response()
            except Refusal as refusal:
                return refusal_response(refusal)
        if method == "PUT" and route.startswith(uploads.UPLOAD_ROUTE):
            return uploads.receive(self._store, route.removeprefix(uploads.UPLOAD_ROUTE), headers, body)
        if method == "GET" and route.startswith(uploads.ASSET_ROUTE):
            return uploads.serve(self._store, route.removeprefix(uploads.ASSET_ROUTE), headers)
        return text_response(404, f"No route for {method} {route}.")

    def run(self, operation: Operation, fault: Fault | None = None, user: str | None = None) -> Result:
        """Execute an operation, as the user with that display name if one is given. An unknown one is a `Refusal`."""
        with self._store.graph(write=operation.is_mutation) as graph:
            graph.acting_user = next(iter(graph.where("User", "displayName", user)), None)
            if user and not graph.acting_user:
                raise refusals.unauthenticated()
            graph.mode = fault.kind if fault else ""
            if fault is None:
                return execute(operation, graph, self._base_url, None, ())
            fault.check(operation.document)
            interceptor = fault.intercept if fault.alters_mutation else None
            with graph.as_before_last_write() if fault.kind is Kind.STALE_READ else nullcontext():
                return execute(operation, graph, self._base_url, interceptor, [fault])

    def reset(self, issues: int = 0, teams: int = 0, labels: int = 0, projects: int = 0) -> None:
        """Go back to the seed, with this many generated things on top. Also replaces a file that cannot be read."""
        self._store.reset(seed(Extras(issues, teams, labels, projects), self._url_key))
