"""Files that a write uploads: `--attach`, which embeds them in its text."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Sequence

from lql.errors import LqlError
from lql.host import archives, files
from lql.host.http import MAX_TRANSFER_BYTES
from lql.model import values
from lql.model.options import Option, Options
from lql.runtime.session import Session
from lql.writes.send.uploads import File, Uploads
from lql.writes.steps import Plan


def is_link(text: str) -> bool:
    return text.lower().startswith(("https://", "http://"))


def _path(text: str) -> str:
    if is_link(text):
        error = values.invalid(text, "is a link, not a file.")
        error.hint = "Put the link in the text. Or attach it to the issue: lql attach ID URL"
        raise error
    return values.name(text)


_NOT_IN_TEXT = rb"[\x01-\x06\x0e-\x1a]"
"""A log may hold zeros, bells and colour codes, but none of these."""
ATTACH = Option(
    "attach",
    _path,
    "FILE",
    "upload a file and show it in the text",
    aliases="attachment upload image",
    many=True,
    plural_splits=True,
)


def read_file(session: Session, typed: str) -> File:
    import mimetypes

    path = session.path(typed)
    try:
        content = files.read_bytes(path, MAX_TRANSFER_BYTES)
    except LqlError as error:
        error.given, error.hint = typed, error.hint or "Check the path. A link starts with https://"
        raise
    option = next((given.option.name for given in session.options if given.value == typed), None)
    for part in filter(_is_text, archives.unpacked(content, MAX_TRANSFER_BYTES)):
        session.leaks.check(part.decode("latin-1"), f"The file {typed}", field=option)
    return File(path.name, mimetypes.guess_type(path.name)[0] or "application/octet-stream", content)


def planner(
    session: Session, options: Options, text: Option[str], plan: Callable[[Options], Plan]
) -> Callable[[], Plan]:
    """Return a planner that gives `plan` the options with each file of --attach at the end of the text."""
    if ATTACH not in options:
        return lambda: plan(options)
    uploads = Uploads(session.writer, [read_file(session, typed) for typed in dict.fromkeys(options.all(ATTACH))])

    def plan_with(urls: Sequence[str]) -> Plan:
        parts = [*options.all(text), *map(_embedded, uploads.files, urls)]
        return plan(options.without(text).adding(text, "\n\n".join(filter(None, parts))))

    return lambda: uploads.plan(plan_with)


def _embedded(file: File, url: str) -> str:
    """Markdown that shows a picture, or links to any other file."""
    label = re.sub(r"[\\\[\]*`<]", r"\\\g<0>", " ".join(file.name.split()))
    return f"{'!' if file.content_type.startswith('image/') else ''}[{label}]({url.replace(' ', '%20')})"


def _is_text(content: bytes) -> bool:
    return not re.search(_NOT_IN_TEXT, content[:1024]) or content.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
