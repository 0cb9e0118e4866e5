"""Keeping a write's texts on disk for as long as the run lasts, so that even a kill loses none."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lql.errors import LqlError


class SafetyCopies:
    """Files in the drafts folder. A run that ends by itself discards them: Linear or a draft has the text by then."""

    def __init__(self, drafts_folder: Callable[[], Path]) -> None:
        self._drafts_folder = drafts_folder
        self.paths: list[Path] = []

    def add(self, text: str) -> None:
        """Copy a text. A folder that cannot take it does not stop the write, which is the better place for the text."""
        from lql.host import files

        name, content = f"interrupted-{os.urandom(4).hex()}.md", text.encode(errors="surrogateescape")
        with suppress(LqlError):
            self.paths.append(files.write_new(self._drafts_folder(), name, content, flush_to_disk=False))

    def discard(self) -> None:
        while self.paths:
            with suppress(OSError):
                self.paths.pop().unlink()
