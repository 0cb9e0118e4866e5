"""How text is kept in a spreadsheet's cell, for both the CSV that lql writes and the CSV that it reads."""

import re

SHEET_FORMATS = {"csv": ",", "tsv": "\t"}
"""Each with its separator."""
SHEET_ENCODING = "utf-8-sig"
"""Without a byte order mark, Excel reads a file in the machine's code page."""
LIST_SEPARATOR = "|"
_FORMULA = r"'*(?:\t|\s*[=+\-@])"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"


def printable(text: str) -> str:
    """Return the text with Unix line ends, and with other control characters but the tab spelt out, as `\\x1b`."""
    if text.isprintable():
        return text
    return re.sub(_CONTROL, lambda found: f"\\x{ord(found[0]):02x}", text.replace("\r\n", "\n"))


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    Text that already looks guarded gets one too, so that `unguarded` always gives the text back.
    """
    return f"'{text}" if re.match(_FORMULA, text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and re.match(_FORMULA, cell) else cell
