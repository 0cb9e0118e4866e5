"""Telling what a spreadsheet does to a cell by itself from what a person has typed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from lql.errors import LqlError
from lql.host import files
from lql.model import dates
from lql.model.fields import Field

_CELL_LIMITS = (32_767, 50_000)
"""How much of a cell Excel keeps, and Google Sheets."""
_CODE_PAGES = ("cp1252", "latin-1", "mac-roman", "cp1250", "cp1251", "cp850", "cp437", "cp932", "gbk", "ascii")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_DATE_OR_TIME = rf"(?i)(?:{_MONTH}|[ap]m|[-\d/.,:TZ ]){{3,40}}"
_NUMBER = r"(?i)[-+]?\$?(\d[\d.,]*|\.\d+)(e[-+]?\d+)?%?"
_SIGNS = {
    "a formula's error": r"\A\s*(?:#(?:NAME\?|N/A|[A-Z/0]{3,9}!)|Err:\d+)\s*\Z",
    "characters that were lost": r"\ufffd|(?<![\w?])\?{3}",
    "garbled characters": r"[ÂÃ][\x80-\xbf]|â€|ðŸ|ã[\x81‚ƒ]|‚Ä|√[©®§∂º±]",
    "a spelt-out line end": r"_x000D_",
}
_DAY_ZERO = date(1899, 12, 30)


def line_ends(path: Path, *, are_kept: bool, is_piped: bool) -> list[str]:
    """What saving may have made of a line end in this file. A program changes every one, and a person only some.

    The draft of a pipe no longer has the bytes that show doubling.
    """
    is_doubled = not are_kept if is_piped else b"\r\r\n" in files.read_bytes(path, files.MAX_PLAN_BYTES)
    return ["\n", "_x000D_\n", *[" "] * (not are_kept), *["\n\n"] * is_doubled]


def is_only_damage(field: Field, cell: str, original: str, ends: Sequence[str]) -> bool:
    """Whether a spreadsheet that nobody typed in could have made the cell of the original."""
    cell, original = cell.strip(), original.strip()
    if field.is_date and original in days_meant(cell):
        return True
    if not cell or not original:
        return False
    if _is_same_number(cell, original) or (field.is_text and _is_same_date(cell, original)):
        return True
    if original[0] in "=+-@" and re.search(_SIGNS["a formula's error"], cell):
        return True
    is_cut = _is_at_a_limit(cell)
    forms = (*_with_line_ends(original, ends), *_recoded(original))
    return any(_is_same(cell, form, is_cut=is_cut) for form in forms)


def found_in(cell: str, original: str = "") -> str | None:
    """Name the damage in a cell that was edited too, or that has no original to be compared with."""
    length, whole = _utf16_length(cell), _utf16_length(original)
    is_cut = any(limit < whole and abs(length - limit) < min(abs(length - whole), limit / 10) for limit in _CELL_LIMITS)
    if is_cut or (not original and _is_at_a_limit(cell)):
        return "a text that was cut at a spreadsheet's limit"
    for name, sign in _SIGNS.items():
        if re.search(sign, cell) and not re.search(sign, original):
            return name
    new, lost = _words(cell) - _words(original), " ".join(_words(original) - _words(cell))
    spoilt = (word for form in _recoded(lost) for word in _words(form) & new)
    return "lost or garbled characters" if any("?" in word or not word.isascii() for word in spoilt) else None


def fault(column: str, found: str) -> str:
    return f"{column}: It holds {found}. Export again, and save as CSV UTF-8; or write that text with a command."


def days_meant(text: str) -> list[str]:
    """The days that a spreadsheet could show in that way: 1/2/27, 2-Jan-27, or 46389."""
    text = re.sub(r" 0?0:00(:00)?$| 12:00(:00)? AM$", "", text.strip())
    if re.fullmatch(r"\d{5}", text):
        return [str(_DAY_ZERO + timedelta(int(text)))]
    if not re.fullmatch(_DATE_OR_TIME, text):
        return []
    try:
        return [dates.day(re.sub(r"^(\d+)-([A-Za-z]+)-(\d\d)$", r"\1 \2 20\3", text))]
    except LqlError as error:
        return list(error.candidates)


def _words(text: str) -> set[str]:
    return set(re.split(r"[\s|]+", text))


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _is_at_a_limit(cell: str) -> bool:
    """A line end may have been counted twice, and space at the ends dropped."""
    slack, lengths = cell.count("\n") + 10, (len(cell), _utf16_length(cell))
    return any(limit - slack <= length <= limit for limit in _CELL_LIMITS for length in lengths)


def _is_same(cell: str, form: str, *, is_cut: bool) -> bool:
    """A character that is lost leaves one mark or several, by how it was stored."""
    if "\ufffd" in form:
        cell, form = (re.sub("[?\ufffd]+", "?", text) for text in (cell, form))
    return form.strip() == cell or (is_cut and form.startswith(cell[:-1]))


def _with_line_ends(text: str, ends: Sequence[str]) -> Iterator[str]:
    """Nobody types three empty lines for each one, so that is doubling in any file."""
    yield from (text.replace("\n", end) for end in (*ends, *["\n\n"] * ("\n\n" in text)))


def _recoded(text: str) -> Iterator[str]:
    """The text after it was saved in a code page that lacks some of it, or was read as one though it is UTF-8."""
    if text.isascii():
        return
    yield from (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    for page in _CODE_PAGES:
        lacking = {char for char in set(text) if not char.encode(page, "ignore")}
        for mark in ("?", "\ufffd"):
            yield text.translate({ord(char): mark for char in lacking})
            if page == "cp1252":  # Windows keeps the letter of an accent that it lacks
                yield text.translate({ord(char): _letter(char) or mark for char in lacking})
        misread = text.encode(errors="replace").decode(page, "surrogateescape")
        # A byte that the page leaves out is marked, or on Windows the control character of that number.
        yield re.sub("[\udc80-\udcff]", "\ufffd", misread)
        yield misread.translate({0xDC00 + byte: byte for byte in range(0x80, 0x100)})


def _letter(char: str) -> str:
    return unicodedata.normalize("NFD", char).encode("ascii", "ignore").decode()


def _is_same_number(cell: str, original: str) -> bool:
    """007 becomes 7, 1.10 becomes 1.1 or 1,1, and a long number 1.23457E+16."""
    if not (re.fullmatch(_NUMBER, cell) and re.fullmatch(_NUMBER, original)):
        return cell.upper() == original.upper() in ("TRUE", "FALSE")
    for comma in ("", "."):
        with suppress(ValueError):
            shown, was = (float(re.sub("[$%]", "", text).replace(",", comma)) for text in (cell, original))
            digits = len(re.sub(r"(?i)e.*|\D", "", cell)) if "e" in cell.lower() else 15
            if shown == float(f"{was:.{digits}g}"):
                return True
    return False


def _is_same_date(cell: str, original: str) -> bool:
    """3-4 becomes 4-Mar or 3/4/2027: another shape, which holds the same numbers."""
    if not all(re.fullmatch(_DATE_OR_TIME, text) for text in (cell, original)):
        return False
    shapes = {re.sub(r"(?i)[a-z]+", "a", re.sub(r"\d+", "0", text)) for text in (cell, original)}
    is_date = re.search(rf"(?i){_MONTH}|[/:]|\d\.\d\d?\.\d{{4}}|\d{{4}}-", cell)
    return bool(is_date) and len(shapes) > 1 and len(_numbers(original)) > 1 and _numbers(original) <= _numbers(cell)


def _numbers(text: str) -> set[int]:
    months = {_MONTHS.index(name[:3]) + 1 for name in re.findall(_MONTH, text.lower())}
    return months | {int(digits) % 100 for digits in re.findall(r"\d+", text)}
