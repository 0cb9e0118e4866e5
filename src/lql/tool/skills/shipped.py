"""The skills of this version."""

from pathlib import Path

from lql import __version__
from lql.host import files
from lql.tool.skills import FILE_NAME, VERSION_KEY


def text(name: str) -> str:
    """The manual, with the program's version added to its front matter."""
    manual = files.read_text(Path(__file__).with_name("manuals") / name / FILE_NAME)
    return manual.replace("\n---\n", f'\nmetadata:\n  {VERSION_KEY}: "{__version__}"\n---\n', 1)


def description(name: str) -> str:
    return text(name).partition("\ndescription: ")[2].partition("\n")[0]
