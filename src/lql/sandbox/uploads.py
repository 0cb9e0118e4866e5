"""Files: `fileUpload` grants a pre-signed PUT, and the asset is then served to callers with a key."""

import uuid
from collections.abc import Mapping
from datetime import timedelta

from lql.sandbox import clock, refusals
from lql.sandbox.graph import Fields, Graph, Record
from lql.sandbox.responses import Response, refusal_response, text_response
from lql.sandbox.store import Store

UPLOAD_ROUTE = "/upload/"
ASSET_ROUTE = "/asset/"
_URL_LIFETIME = timedelta(minutes=1)


def grant(graph: Graph, base_url: str, arguments: Fields) -> Fields:
    """Reserve an upload and describe it as an `UploadFile`."""
    if arguments["size"] < 0:
        raise refusals.bad_value("size", "min", "must not be negative")
    content_type = arguments["contentType"]
    if not (content_type.isascii() and content_type.isprintable() and "/" in content_type):
        raise refusals.bad_value("contentType", "isMimeType", "must be a MIME type")
    key, size = str(uuid.uuid4()), arguments["size"]
    signed = {"Content-Disposition": "attachment", "x-goog-content-length-range": f"{size},{size}"}
    graph.add("Upload", key, {"size": size, "contentType": content_type, "signedHeaders": signed})
    return {
        "uploadUrl": f"{base_url}{UPLOAD_ROUTE}{key}",
        "assetUrl": f"{base_url}{ASSET_ROUTE}{key}",
        "headers": [{"key": name, "value": value} for name, value in signed.items()],
    }


def receive(store: Store, key: str, headers: Mapping[str, str], body: bytes) -> Response:
    """Store the bytes of a granted upload. Header names are in lower case."""
    if "authorization" in headers:
        return text_response(400, "An upload URL is pre-signed: send no Authorization header.")
    upload = _granted(store, key)
    if not upload:
        return text_response(404, "No such upload.")
    for name, value in {"Content-Type": upload["contentType"], **upload["signedHeaders"]}.items():
        if headers.get(name.lower()) != value:
            return text_response(403, f"The signature needs the header {name}: {value}")
    if clock.now() > clock.shifted(upload["createdAt"], _URL_LIFETIME):
        return text_response(400, "The upload URL has expired.")
    if len(body) != upload["size"]:
        return text_response(400, f"Expected {upload['size']} bytes, got {len(body)}.")
    store.save_file(key, body)
    return Response(200, {}, b"")


def serve(store: Store, key: str, headers: Mapping[str, str]) -> Response:
    if not headers.get("authorization"):
        return refusal_response(refusals.unauthenticated())
    upload = _granted(store, key)
    content = store.load_file(key) if upload else None
    if not upload or content is None:
        return text_response(404, "No such file.")
    return Response(200, {"Content-Type": upload["contentType"], "Content-Disposition": "attachment"}, content)


def _granted(store: Store, key: str) -> Record | None:
    with store.graph(write=False) as graph:
        record = graph.get(key)
    return record if record and record.kind == "Upload" else None
