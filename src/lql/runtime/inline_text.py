"""A text that was given inline, but may not be the text itself: the name of a file, or lines joined by a typed \\n."""

import os
import re
from pathlib import Path

from lql.errors import Fault, LqlError
from lql.host import files
from lql.model.options import Given
from lql.runtime.session import Session

_LONGEST_PATH = 1024
_AT_PATH = r"@(-|(?:[/~]|\.\.?/|[A-Za-z]:\\).*|\S+\.(?i:md|markdown|txt|json|log|html|graphql|rst))"
_NOTE_PATH = r"(?:[A-Za-z]:)?[\w.~/\\-]+\.(?i:md|markdown|txt|log)|(?:~|\.{0,2})/\S+\.\w{1,5}"
_STANDS_FOR_BREAKS = r"(?<!\\)\\n(?:\\n| {0,8}(?:[-*+] |\d{1,3}[.)] |#{1,6} ))"
_OTHER_BACKSLASH = r"\b[A-Za-z]:\\|\\[A-Za-mo-z]"
"""In a text with a Windows path or the like, a lone \\n may start a name."""
_CODE_SPAN = r"(?<!`)`[^`]+`(?!`)"


def note_named_by(session: Session, text: str) -> Path | None:
    """The file that `@notes.md` stands for. Only a .md or .txt file under the working folder is read that way."""
    is_note = text.startswith("@") and text.lower().endswith(files.NOTE_SUFFIXES) and "\n" not in text
    return files.note_under(session.path("."), text[1:]) if is_note else None


def path_in(text: str, session: Session | None) -> str | None:
    """The path that the text is a mere reference to: `@PATH`, `@-`, `file://PATH` or, given a session, a real file."""
    text = text.strip()
    if len(text) > _LONGEST_PATH or "\n" in text or "\0" in text:
        return None
    if found := re.fullmatch(_AT_PATH, text) or re.fullmatch(r"file://(\S+)", text):
        return found[1]
    if session and re.fullmatch(_NOTE_PATH, text):  # whether it exists or not, since the folder may be the wrong one
        return text
    if session is None or session.host.confined or not text:
        return None
    path = text.removeprefix("@")
    return path if os.path.isfile(session.path(path)) else None  # noqa: PTH113  Path.is_file raises for a long name


def refuse_reference(session: Session, given: Given) -> None:
    """Refuse a text that only names a file. The hint is the same line, with the flag that reads one."""
    file_flag = next(
        (o for o in session.command.all_options if o.file_of and o.file_of.name == given.option.name), None
    )
    path = path_in(given.text, session if file_flag else None)
    if path is None:
        return
    message = f"{given.text.strip()!r} names a file, and would be stored as the {given.option.name} itself."
    hint = f"Send the text on stdin: {given.option.flag} -"
    if session.host.confined:
        hint = f"lql mcp reads no files. Give the text itself in args, or {given.option.flag} - with it in stdin."
    elif file_flag:
        others = [each for each in session.request.options if each is not given]
        line = session.request.line(others, [file_flag.flag, path])
        hint = f"{line}  # to store the name itself, send it on stdin"
    raise LqlError(Fault.INVALID_VALUE, message, param=given.option.flag, hint=hint)


def with_line_breaks(session: Session, given: Given) -> Given:
    """Turn each \\n of a one-line text into a line break, if one is doubled or comes before a list item or heading."""
    text = given.text
    if given.option.metavar != "TEXT" or "\n" in text or "\\n" not in text:
        return given
    is_json = text.lstrip().startswith(("{", '["'))
    if is_json or not re.search(_STANDS_FOR_BREAKS, re.sub(_CODE_SPAN, "", text)):
        return given
    session.console.note(f"\\n in the {given.option.name} was taken for a line break; stdin keeps a text as it is")
    breaks = _STANDS_FOR_BREAKS if re.search(_OTHER_BACKSLASH, re.sub(_CODE_SPAN, "", text)) else r"(?<!\\)\\n"
    broken = re.sub(
        f"{_CODE_SPAN}|({breaks})", lambda found: found[0].replace("\\n", "\n") if found[1] else found[0], text
    )
    return Given(given.option, broken, broken)
