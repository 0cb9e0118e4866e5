"""How text is kept in a spreadsheet's cell, for both the CSV that lql writes and the CSV that it reads."""

import re

LIST_SEPARATOR = "|"
_FORMULA = re.compile(r"'*(?:\t|\s*[=+\-@])")


def guarded(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    Text that already looks guarded gets one too, so that `unguarded` always gives the text back.
    """
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
