"""The pictures in what `view` shows, for a caller that can see images but has no files."""

import mimetypes
import re
from collections.abc import Iterator

from lql.errors import LqlError
from lql.host.machine import Image
from lql.linear import storage
from lql.model.results import Json
from lql.runtime.session import Session

_MOST = 4
_MOST_BYTES = 3_750_000
"""In base64 this is 5 MB, the most that Claude takes as one image."""
_SIGNATURES = {"png": rb"\x89PNG", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8[79]a", "webp": rb"(?s)RIFF....WEBP"}


def shown_in(session: Session, data: Json) -> Iterator[Image]:
    """Only files that Linear stores are fetched. One that cannot be had costs a note, never the view."""
    found = (upload for text in _texts(data) for upload in storage.uploads_in(session.linear, text))
    uploads = list({upload.url: upload for upload in found if _may_be_picture(upload.name)}.values())
    count = 0
    for url, name in uploads[:_MOST]:
        try:
            content = storage.download(session.linear, url).body
        except LqlError as error:
            session.console.note(f"{name} is not shown: {error.message}", "image")
            continue
        kind = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, content)), None)
        if kind and len(content) <= _MOST_BYTES:
            count += 1
            session.console.note(f"{count} is {name}", "image")
            yield Image(f"image/{kind}", content)
        else:
            session.console.note(f"{name} is not shown: it is no PNG, JPEG, GIF or WebP of at most 3.75 MB", "image")
    if uploads[_MOST:]:
        advice = "view one issue, one --section, or --fields comments or links"
        session.console.note(f"{len(uploads) - _MOST} more are not shown; {advice}", "image")


def _may_be_picture(name: str) -> bool:
    """A pasted screenshot's name may have no suffix. This spares the download of videos and documents."""
    return (mimetypes.guess_type(name)[0] or "image/").startswith("image/")


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict) and value.keys() >= {"title", "url"} and "id" not in value:  # a link
        yield f"[{value['title']}]({value['url']})"
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
