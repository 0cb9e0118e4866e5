"""The sandbox as a transport, so that the same client reaches it with no network."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from lql.errors import Fault, LqlError
from lql.host.http import Response, Transport
from lql.sandbox.errors import SandboxError

ENDPOINT = "https://sandbox.invalid/graphql"


@contextmanager
def typed_errors() -> Iterator[None]:
    try:
        yield
    except SandboxError as error:
        raise LqlError(Fault.BAD_STATE, str(error), hint="If its data is at fault: lql sandbox reset") from error


def in_process(folder: Path) -> Transport:
    from lql.sandbox.workspace import Sandbox

    sandbox = Sandbox(folder, ENDPOINT.removesuffix("/graphql"))

    def transport(method: str, url: str, headers: Mapping[str, str], body: bytes) -> Response:
        with typed_errors():
            status, answered, content = sandbox.handle(method, urlsplit(url).path, headers, body)
        return Response(status, {name.lower(): value for name, value in answered.items()}, content)

    return transport
