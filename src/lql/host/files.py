"""Reading and writing users' files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from lql.errors import Fault, LqlError

MAX_TEXT_BYTES = 5_000_000
MAX_PLAN_BYTES = 40_000_000
NOTE_SUFFIXES = (".md", ".txt")


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return within_limit(stream.read(limit + 1), str(path), limit)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise LqlError(Fault.UNREADABLE_FILE, f"Cannot read {path}: {reason}.", given=str(path)) from None


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe, as /dev/stdin and a shell's <(...) are."""
    with suppress(OSError, ValueError):
        return path.is_fifo()
    return False


def within_limit(content: bytes, name: str, limit: int) -> bytes:
    if len(content) > limit:
        message = f"{name} is over the limit of {limit // 1_000_000} MB."
        raise LqlError(Fault.UNREADABLE_FILE, message, hint="Split it, or send a link to it.", given=name)
    return content


def decode(content: bytes, name: str) -> str:
    """Return UTF-8 text with Unix line ends. Any other encoding is refused rather than guessed."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise _not_text(name, f"is not UTF-8: byte 0x{error.object[error.start]:02x} on line {line}") from None
    if "\0" in text:
        raise _not_text(name, "holds NUL bytes: it is binary or UTF-16, not UTF-8 text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _not_text(name: str, cause: str) -> LqlError:
    hint = (
        "In a spreadsheet, save it as CSV UTF-8. Else convert it from its encoding, such as WINDOWS-1252 or UTF-16: "
        "iconv -f ENCODING -t UTF-8 FILE"
    )
    return LqlError(Fault.UNREADABLE_FILE, f"{name} {cause}.", hint=hint, given=name)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn an OSError into the typed error for a path that cannot be written."""
    try:
        yield
    except OSError as error:
        raise LqlError(Fault.UNWRITABLE_FILE, f"Cannot write {path}: {error.strerror}.", given=str(path)) from None


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file so that readers see the old one or the whole new one, whatever fails."""
    with writing(path):
        path = path.resolve()
        partial = write_new(path.parent, f".{path.name}.partial", content)
        try:
            if path.exists():
                partial.chmod(path.stat().st_mode)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def write_new(folder: Path, name: str, content: bytes, *, flush_to_disk: bool = True) -> Path:
    """Write a file that did not exist, numbering its name if that is taken. A failure leaves no file."""
    first = folder / name
    for number in count(1):
        path = first if number == 1 else first.with_stem(f"{first.stem}-{number}")
        with writing(path), suppress(FileExistsError):
            _create(path, content, flush_to_disk)
            break
    return path


def _create(path: Path, content: bytes, flush_to_disk: bool) -> None:
    stream = path.open("xb")
    try:
        with stream:
            stream.write(content)
            stream.flush()
            if flush_to_disk:
                os.fsync(stream.fileno())
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def check_writable(path: Path, *, overwrite: bool, flag: str = "--overwrite") -> None:
    """Refuse a path that cannot be written, so that a command fails before its work rather than after."""
    with writing(path):
        if path.exists() and not path.is_file():
            raise LqlError(Fault.UNWRITABLE_FILE, f"{path} is not a regular file.", given=str(path))
        if path.exists() and not overwrite:
            hint = f"Add {flag} to replace it, or choose another name."
            raise LqlError(Fault.ALREADY_EXISTS, f"{path} exists.", hint=hint, given=str(path))
        if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise LqlError(Fault.UNWRITABLE_FILE, f"{path.parent} is not a writable folder.", given=str(path))


def safe_name(text: str, fallback: str = "file") -> str:
    """Turn any text into a file name that cannot lead out of its folder."""
    kept = "".join(char if char.isalnum() or char in "._-" else "_" for char in text).strip("._-")
    return kept.encode()[-120:].decode(errors="ignore") or fallback


def note_under(folder: Path, name: str) -> Path | None:
    """Return the .md or .txt file of that name under the folder, if there is one. `@name` must reach no other."""
    with suppress(OSError, ValueError):
        path = (folder / name).resolve()
        if path.suffix.lower() in NOTE_SUFFIXES and path.is_relative_to(folder.resolve()) and path.is_file():
            return path
    return None
