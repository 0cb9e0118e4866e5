"""Talking to a sandbox from tests, in process or over HTTP."""

import json
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

import pytest

from lql.sandbox.operations import read_operation
from lql.sandbox.workspace import Response, Sandbox

JSON = {"Content-Type": "application/json"}
KEY = {"Authorization": "lin_api_test"}


def encode(query: str, **variables: Any) -> bytes:
    return json.dumps({"query": query, "variables": variables}).encode()


class Api:
    def __init__(self, sandbox: Sandbox, user: str | None = None) -> None:
        self.sandbox, self._user = sandbox, user

    def acting_as(self, user: str) -> "Api":
        return Api(self.sandbox, user)

    def call(self, mutation: str, id_: str, selection: str = "success") -> Any:
        return self.get(f'mutation {{ {mutation}(id: "{id_}") {{ {selection} }} }}')

    def nodes(self, root: str, selection: str) -> list[Any]:
        return self.get(f"{{ {root} {{ nodes {{ {selection} }} }} }}")["nodes"]

    def send(self, query: str, **variables: Any) -> tuple[int, Any]:
        response = self.sandbox.run(read_operation(encode(query, **variables)), user=self._user).response()
        return response.status, json.loads(response.body)

    def get(self, query: str, **variables: Any) -> Any:
        """The value of the document's only root field."""
        _, answer = self.send(query, **variables)
        assert "errors" not in answer, answer["errors"]
        (value,) = answer["data"].values()
        return value

    def issue(self, identifier: str, selection: str) -> Any:
        return self.get(f"query($id: String!) {{ issue(id: $id) {{ {selection} }} }}", id=identifier)

    def id_of(self, root: str, name: str, team: str = "") -> str:
        in_team = f'team: {{key: {{eq: "{team}"}}}}' if team else ""
        (node,) = self.get(f'{{ {root}(filter: {{name: {{eq: "{name}"}} {in_team}}}) {{ nodes {{ id }} }} }}')["nodes"]
        return node["id"]

    def identifiers(self, arguments: str) -> list[str]:
        nodes = self.get(f"{{ issues(first: 250, {arguments}) {{ nodes {{ identifier }} }} }}")["nodes"]
        return [node["identifier"] for node in nodes]

    def create(self, kind: str, selection: str = "id", /, **given: Any) -> Any:
        return self._write(kind, "Create", "", selection, given)

    def update(self, kind: str, id_: str, selection: str = "id", /, **given: Any) -> Any:
        return self._write(kind, "Update", f'id: "{id_}",', selection, given)

    def _write(self, kind: str, verb: str, target: str, selection: str, given: dict[str, Any]) -> Any:
        declaration = f"$input: {kind[0].upper()}{kind[1:]}{verb}Input!"
        call = f"{kind}{verb}({target} input: $input) {{ {kind} {{ {selection} }} }}"
        return self.get(f"mutation({declaration}) {{ {call} }}", input=given)[kind]


def refused(message: str) -> Any:
    """Expect an error with this message: `Api.get` fails on any error, and quotes it."""
    return pytest.raises(AssertionError, match=message)


def names(connection: Any) -> set[str]:
    return {node["name"] for node in connection["nodes"]}


class Wire:
    """One keep-alive connection to a sandbox server."""

    def __init__(self, url: str) -> None:
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=5)

    def request(self, method: str, url: str, headers: dict[str, str], body: bytes = b"") -> Response:
        self.connection.request(method, urlsplit(url).path, body, headers)
        response = self.connection.getresponse()
        return Response(response.status, dict(response.getheaders()), response.read())

    def graphql(self, query: str, headers: dict[str, str] = KEY) -> Response:
        return self.request("POST", "/graphql", JSON | headers, encode(query))

    def control(self, route: str, **options: Any) -> Any:
        return json.loads(self.request("POST", route, JSON, json.dumps(options).encode()).body)

    def stats(self) -> Any:
        return json.loads(self.request("GET", "/_stats", {}).body)
