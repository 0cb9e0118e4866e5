"""The two streams: UTF-8 in any locale, never the key, and no escape sequence of someone else's on a terminal."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, TextIO, TypeVar

from lql.errors import Fault, LqlError
from lql.host.stdout import write_all
from lql.model.hidden_text import json_escaped, marked
from lql.output.redaction import redact, redact_within

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def harmless(text: str) -> str:
    """Text that cannot drive a terminal."""
    return text.translate(_CONTROLS)


class Console:
    def __init__(self, stdout: TextIO | None, stderr: TextIO | None, secrets: Callable[[], Iterable[str]]) -> None:
        self._stdout, self._stderr, self._secrets = stdout, stderr, secrets
        self._meter: Progress | None = None
        self.said: dict[tuple[str, str], None] = {}
        """Each note so far, as its prefix and its text."""

    @property
    def is_terminal(self) -> bool:
        return self._stdout is not None and self._stdout.isatty()

    def redacted(self, text: str) -> str:
        return redact(text, *self._secrets())

    def redacted_within(self, value: T) -> T:
        return redact_within(value, *self._secrets())

    def out(self, text: str, *, styled: bool = False) -> None:
        """Print on stdout. `styled` text has escape sequences of our own, around content that is already harmless."""
        try:
            self._write(self._stdout, harmless(text) if self.is_terminal and not styled else text)
        except BrokenPipeError:  # `| head` has seen enough; the exit code still describes the effect
            return
        except OSError as error:
            message = f"Cannot write to stdout: {error.strerror}. What it got is cut short."
            raise LqlError(Fault.UNWRITABLE_FILE, message, hint="Free some space, or send it elsewhere.") from None

    def note(self, text: str, prefix: str = "note") -> None:
        """Say something on stderr, once: a write may be planned several times."""
        line = harmless(" ".join(text.splitlines()))
        if (prefix, line) not in self.said:
            self.said[prefix, line] = None
            self._write_stderr(f"{prefix}: {marked(line)}\n")

    def draw(self, drawing: str) -> None:
        """Show on stderr what is only for the eye, if that is a terminal. Its content is already harmless."""
        if drawing and self._stderr is not None and self._stderr.isatty():
            self._write_stderr(drawing)

    def warn(self, text: str) -> None:
        self.note(text, "warning")

    def pass_on(self, text: str) -> None:
        """Show another program's output. It goes to stderr, since stdout is for the result."""
        self._write_stderr(text)

    def error(self, error: LqlError, *, as_json: bool) -> None:
        fields = error.fields()
        if as_json:
            text = json_escaped(json.dumps({"ok": False, "error": fields}, ensure_ascii=False, separators=(",", ":")))
            self._write_stderr(text.translate({code: f"\\u{code:04x}" for code in range(127, 160)}) + "\n")
            return
        lines = []
        for name, value in fields.items():
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))
            text = text if name == "hint" else marked(text)  # a hint is pasted, and must mean what the line meant
            # Indented, so that a line of someone's text cannot pass for a field of the error.
            indented = f"\n{text}".replace("\n", "\n  ") if "\n" in text and name != "hint" else f" {text}"
            lines.append(f"{'error' if name == 'message' else name}:{indented}\n")
        self._write_stderr(harmless("".join(lines)))

    def traceback(self) -> None:
        from traceback import format_exc

        self._write_stderr(harmless(format_exc()))

    def progress(self, label: str, done: int, total: int | None = None) -> None:
        """Shown on a terminal only, and gone as soon as anything is printed."""
        if self._stderr is None or not self._stderr.isatty():
            return
        if self._meter is not None and self._meter.tasks[0].description != label:
            self.end_progress()
        if self._meter is None:
            from rich import progress
            from rich.console import Console as Screen

            amount = progress.TaskProgressColumn() if total else progress.TextColumn("{task.completed:,}")
            columns = (progress.TextColumn(label), progress.BarColumn(), amount)
            self._meter = progress.Progress(
                *columns,
                console=Screen(file=self._stderr),
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._meter.add_task(label, total=total)
            self._meter.start()
        self._meter.update(self._meter.task_ids[0], completed=done)

    def end_progress(self) -> None:
        if self._meter is not None:
            self._meter.stop()
            self._meter = None

    def _write_stderr(self, text: str) -> None:
        with suppress(OSError):  # there is nowhere left to say so, and the exit code must still be the run's
            self._write(self._stderr, text)

    def _write(self, stream: TextIO | None, text: str) -> None:
        self.end_progress()
        if stream is not None:
            write_all(stream, self.redacted(text).encode(errors="backslashreplace"))
