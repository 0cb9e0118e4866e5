"""What a compressed file holds."""

import io
from collections.abc import Iterator
from contextlib import suppress

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"


def unpacked(content: bytes, most: int) -> Iterator[bytes]:
    """The content itself, and then what it holds if it is a gzip or zip file, up to `most` bytes in all."""
    yield content
    if not content.startswith((_GZIP, _ZIP)):
        return
    import gzip
    import zipfile
    import zlib

    with suppress(OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile):  # damaged, or encrypted
        if content.startswith(_GZIP):
            yield gzip.GzipFile(fileobj=io.BytesIO(content)).read(most)
            return
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.infolist():
                yield (part := archive.open(member).read(most))
                most -= len(part)
